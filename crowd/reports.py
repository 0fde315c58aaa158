"""The figures on the admin's pages."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from django.db.models import Avg, Count, F, OuterRef, Q, QuerySet, Subquery, Sum

from annotation.models import Project
from crowd import budgets, workers
from crowd.models import Answer, Batch, Payment, Question, Worker
from crowd.quality.levels import Level
from termbase.models import Term

IDLE_SECONDS = 120  # an answer that took longer says nothing of a worker's speed
EARNINGS_COLUMNS = [
    "worker",
    "verified",
    "blocked",
    "answers",
    "amount",
    "currency",
    "state",
    "completion code",
]


@dataclass(frozen=True)
class Tally:
    accepted: int
    rejected: int
    unsure: int
    added: int
    spent_cents: int

    @property
    def decided(self) -> int:
        return self.accepted + self.rejected + self.unsure

    @property
    def cents_per_accepted(self) -> float | None:
        return self.spent_cents / self.accepted if self.accepted else None


def tally(batch: Batch) -> Tally:
    added = Q(
        state=Question.State.ACCEPTED, term__state__in=[Term.State.ACCEPTED, Term.State.MERGED]
    )
    counts = batch.questions.aggregate(
        added=Count("pk", filter=added),
        **{state.value: Count("pk", filter=Q(state=state)) for state in Question.DECIDED},
    )
    return Tally(**counts, spent_cents=budgets.spent(batch))


@dataclass(frozen=True)
class Effort:
    answers: int  # about the batch's terms
    discarded: int
    checks: int  # answers to gold and qualifying questions
    checks_cents: float
    agreement: float | None  # the share of pairs of answers to one term that are on the same side


def effort(batch: Batch) -> Effort:
    rows = batch.answers.exclude(level=None).values_list(
        "question", "question__kind", "level", "worker__blocked_at"
    )
    sides: dict[int, Counter[bool]] = defaultdict(Counter)
    answers = discarded = checks = 0
    for question, kind, level, blocked in rows:
        assert level is not None
        if kind != Question.Kind.TERM:
            checks += 1
            continue
        answers += 1
        if blocked:
            discarded += 1
        else:
            sides[question][Level(level).is_yes] += 1
    pairs = sum(side.total() * (side.total() - 1) for side in sides.values())
    agreeing = sum(count * (count - 1) for side in sides.values() for count in side.values())
    checks_cents = budgets.spent(batch) * checks / (answers + checks) if checks else 0
    return Effort(answers, discarded, checks, checks_cents, agreeing / pairs if pairs else None)


class Given(NamedTuple):
    worker: str
    level: Level
    discarded: bool


def answers_to(asked: QuerySet[Question]) -> defaultdict[int, list[Given]]:
    answers = Answer.objects.filter(question__in=asked).exclude(level=None).order_by("pk")
    given = defaultdict(list)
    for question, name, level, blocked in answers.values_list(
        "question", "worker__name", "level", "worker__blocked_at"
    ):
        assert level is not None
        given[question].append(Given(name, Level(level), bool(blocked)))
    return given


def workers_of(project: Project) -> QuerySet[Worker]:
    """Each with `answer_count`, `seconds` and `earned_cents`. Only the rows read are counted."""
    answers = Answer.objects.filter(worker=OuterRef("pk"), level__isnull=False).values("worker")
    timed = answers.filter(seconds__lt=IDLE_SECONDS)
    payments = Payment.objects.filter(worker=OuterRef("pk")).exclude(state=Payment.State.REJECTED)
    return project.crowd_workers.annotate(
        answer_count=Subquery(answers.annotate(value=Count("*")).values("value")),
        seconds=Subquery(timed.annotate(value=Avg("seconds")).values("value")),
        earned_cents=Subquery(
            payments.values("worker").annotate(value=Sum("cents")).values("value")
        ),
    ).order_by(F("blocked_at").desc(nulls_last=True), "-pk")


def earnings(batch: Batch) -> Iterator[list[str | int]]:
    """A row for each real worker and state of payment."""
    counts = dict(batch.answers.exclude(level=None).values_list("worker").annotate(Count("pk")))
    real = batch.payments.filter(worker__simulated=False)
    people = Worker.objects.filter(pk__in=real.values("worker")).in_bulk()
    sums = real.values_list("worker", "state").annotate(Sum("cents")).order_by("worker", "state")
    for worker_id, state, cents in sums:
        worker = people[worker_id]
        yield [
            worker.name,
            int(worker.verified),
            int(bool(worker.blocked_at)),
            counts.get(worker_id, 0),
            f"{Decimal(cents) / 100:.2f}",
            batch.currency,
            state,
            workers.completion_code(batch, worker) if batch.platform == "hosted" else "",
        ]
