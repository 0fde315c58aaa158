"""Hands questions to workers on the hosted pages, and takes their answers."""

import random
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from crowd import budgets, fees, practice, questions, traces, wakeups, workers
from crowd.models import Answer, Batch, Payment, Platform, Question, Worker, locked
from crowd.quality.levels import Level
from foundation.errors import Conflict

LEASE = timedelta(minutes=5)
RECENT_GOLD = 200


@dataclass(frozen=True)
class Turn:
    """What a worker is to do next. Without a question, there is nothing more for now."""

    batch: Batch | None
    question: Question | None = None
    done: int = 0
    total: int = 0


def live_leases() -> Q:
    return Q(level=None, asked_at__gt=timezone.now() - LEASE)


def next_turn(worker: Worker) -> Turn:
    lease = take(worker)
    return _turn(lease.batch, worker, lease.question) if lease else _last_turn(worker)


def take(worker: Worker) -> Answer | None:
    """The question that the worker holds, or else a new one, reserved for them."""
    with locked(worker.project_id):
        worker.refresh_from_db()
        worker.answers.filter(level=None).exclude(
            live_leases(), batch__state=Batch.State.OPEN
        ).delete()
        if held := worker.answers.filter(level=None).first():
            return held
        person = _person(worker)
        Answer.objects.filter(worker__in=person, level=None).delete()  # held by their other link
        for batch in [] if worker.blocked_at else _open_batches(worker):
            if question := _choose(batch, worker, person):
                return Answer.objects.create(batch=batch, question=question, worker=worker)
        return None


def weigh_now(worker: Worker) -> bool:
    """Hurry the weighing for a worker with nothing to do. True if it may bring more questions."""
    stale = list(_open_batches(worker).exclude(settled=F("changes")))
    for batch in stale:
        wakeups.advance_soon(batch)
    return bool(stale) and not worker.blocked_at


def first_batch(worker: Worker) -> Batch | None:
    return _open_batches(worker).first()


def _open_batches(worker: Worker) -> QuerySet[Batch]:
    batches = Batch.objects.filter(
        project=worker.project_id,
        platform=worker.platform,
        state=Batch.State.OPEN,
        closes_at__gt=timezone.now(),
    )
    if worker.platform == Platform.PROLIFIC:
        batches = batches.filter(visits__worker=worker, visits__status="ACTIVE")
    if worker.simulated:
        batches = batches.filter(simulated=True)
    return batches.order_by("pk")


def _choose(batch: Batch, worker: Worker, person: list[Worker]) -> Question | None:
    done = _work_in(batch, worker).count()
    if done >= _quota(batch) or not affords_another(batch):
        return None
    question = _available(batch, person).first()
    if question and batch.qualifying and not any(each.qualified for each in person):
        taken = set(worker.answers.values_list("question", flat=True))
        return next(each for each in practice.questions_of(batch.project) if each.pk not in taken)
    if question and done % fees.GOLD_EVERY == fees.GOLD_EVERY // 2:
        return _unmet_gold(batch, person) or question
    return question


def _person(worker: Worker) -> list[Worker]:
    """Someone with two links is asked each question, and paid for it, only once."""
    return [worker, *traces.twins(worker)]


def _unmet_gold(batch: Batch, person: list[Worker]) -> Question | None:
    """A gold question repeats the one that it was made from, which the worker may have had."""
    gold = list(questions.gold_of(batch).order_by("-pk")[:RECENT_GOLD])
    alike = Answer.objects.filter(
        worker__in=person, question__term__in=[each.term_id for each in gold]
    )
    met = set(alike.values_list("question__term", "question__claim"))
    unmet = [each for each in gold if (each.term_id, each.claim) not in met]
    return random.choice(unmet) if unmet else None


def _available(batch: Batch, person: list[Worker]) -> QuerySet[Question]:
    answers = Answer.objects.filter(question=OuterRef("pk"))
    taken = answers.filter(Q(level__isnull=False) | live_leases(), worker__blocked_at=None)
    count = taken.values("question").annotate(count=Count("*")).values("count")
    return (
        batch.questions.filter(state=Question.State.OPEN)
        .exclude(Exists(answers.filter(worker__in=person)))
        .filter(wanted__gt=Coalesce(Subquery(count), 0))
        .order_by("pk")
    )


def _work_in(batch: Batch, worker: Worker) -> QuerySet[Answer]:
    answered = worker.answers.filter(batch=batch, level__isnull=False)
    return answered.exclude(question__kind=Question.Kind.PRACTICE)


def _quota(batch: Batch) -> float:
    return batch.study.questions if batch.platform == Platform.PROLIFIC else float("inf")


def affords_another(batch: Batch) -> bool:
    """On Prolific the session was paid for as a whole, when its place was opened."""
    if batch.platform != Platform.HOSTED:
        return True
    reserved = batch.answers.filter(live_leases()).count()
    return budgets.spent(batch) + (reserved + 1) * batch.pay_cents <= batch.budget_cents


def _turn(batch: Batch, worker: Worker, question: Question) -> Turn:
    if question.kind == Question.Kind.PRACTICE:
        return Turn(batch, question, len(_marks(worker)) % fees.PRACTICE_ROUND, fees.PRACTICE_ROUND)
    done = _work_in(batch, worker).count()
    total = min(done + 1 + _available(batch, _person(worker)).count(), _quota(batch))
    return Turn(batch, question, done, int(total))


def _last_turn(worker: Worker) -> Turn:
    if visit := worker.visits.order_by("pk").last():
        worker.visits.filter(pk=visit.pk).update(finished=True)
        batch = visit.batch
    elif answer := worker.answers.order_by("pk").last():
        batch = answer.batch
    else:
        return Turn(None)
    done = _work_in(batch, worker).count()
    return Turn(batch, None, done, done)


def submit(worker: Worker, question_id: int, level: Level) -> Answer:
    """Store an answer. Sending it again changes nothing; the latest one may be corrected."""
    with locked(worker.project_id):
        own = worker.answers.select_related("batch", "question")
        answer = own.filter(question=question_id).first()
        if answer and answer.level == level:
            return answer
        if answer is None or not _may_answer(answer):
            raise Conflict("That question closed before your answer arrived.")
        if answer.level is None:
            answer.seconds = (timezone.now() - answer.asked_at).total_seconds()
            _earn(answer)
        answer.level = level
        answer.save(update_fields=["level", "seconds"])
        if answer.question.kind == Question.Kind.PRACTICE:
            _grade(worker)
        wakeups.mark_stale(answer.batch)
        wakeups.advance_soon(answer.batch, wakeups.GATHER)
        return answer


def _may_answer(answer: Answer) -> bool:
    batch = answer.batch
    if answer.level is not None:
        later = answer.worker.answers.filter(pk__gt=answer.pk, level__isnull=False)
        practising = answer.question.kind == Question.Kind.PRACTICE
        return batch.state == Batch.State.OPEN and not practising and not later.exists()
    if batch.state == Batch.State.FINISHED:
        return False
    # A late answer is welcome too, unless its money has since been promised to someone else.
    return batch.answers.filter(live_leases(), pk=answer.pk).exists() or affords_another(batch)


def _earn(answer: Answer) -> None:
    batch = answer.batch
    if batch.platform == Platform.HOSTED:
        payment, _ = batch.payments.get_or_create(
            work=str(answer.worker_id),
            defaults={"worker_id": answer.worker_id, "state": Payment.State.EARNED},
        )
        batch.payments.filter(pk=payment.pk).update(cents=F("cents") + batch.pay_cents)


def _marks(worker: Worker) -> list[bool]:
    answers = worker.answers.filter(question__kind=Question.Kind.PRACTICE)
    rows = answers.order_by("pk").values_list("level", "question__truth")
    return [Level(level).is_yes == truth for level, truth in rows if level is not None]


def _grade(worker: Worker) -> None:
    marks = _marks(worker)
    verdict = practice.passed(marks)
    if verdict:
        Worker.objects.filter(pk=worker.pk).update(qualified=True)
    elif verdict is False:
        evidence = f"Failed the qualifying round twice, with {sum(marks)} of {len(marks)} right."
        workers.block(worker, evidence)
