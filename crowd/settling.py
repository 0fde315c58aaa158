"""Weighs a batch's answers: blocks free-riders, decides terms, and asks again where in doubt."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from typing import NamedTuple

from django.db.models import F

from crowd import budgets, questions, workers
from crowd.models import Answer, Batch, Question, Rule, Worker, locked
from crowd.quality import asking, rules
from crowd.quality.levels import CLASS_OF_LEVEL, YES, Level
from crowd.quality.votes import Vote, Votes
from foundation.bulk import write_batches
from termbase import candidates
from termbase.costs import record_cost
from termbase.models import BatchCost, Term

State = Question.State

HISTORY = 10_000  # answers of earlier batches from which the model learns
CLEAR = 0.7  # a term that ends under this confidence is left to a person


class Change(NamedTuple):
    question: Question
    state: str


def settle(batch: Batch, last: bool = False) -> None:
    """Bring the batch's verdicts up to date. With `last`, no further answer will come."""
    batch.refresh_from_db()
    yes_chances = _weigh(batch)
    given = defaultdict(list)
    answers = questions.counted(Answer.objects.filter(question__batch=batch)).order_by("pk")
    for question_id, name, level in answers.values_list("question", "worker__name", "level"):
        given[question_id].append((name, Level(level).label))

    asked = list(batch.questions.select_related("term").order_by("pk"))
    for question in asked:
        question.yes_chance = yes_chances.get(question.pk)
    states = {each.pk: _state_of(each, len(given[each.pk]), batch) for each in asked}
    undecided = [each for each in asked if states[each.pk] == State.OPEN]
    further = [] if last else _ask_again(batch, asked, states, given)
    complete = all(len(given[each.pk]) >= each.wanted for each in undecided)
    if last or (complete and not further and not batch.unloaded):
        for question in undecided:
            answered = len(given[question.pk]) >= question.wanted
            states[question.pk] = _verdict(question, batch) if answered else State.WITHDRAWN

    cost = note_cost(batch)
    changes = (Change(each, states[each.pk]) for each in asked)
    due = [change for change in changes if _differs(change, len(given[change.question.pk]))]
    for some in write_batches(due, 100):
        with locked(batch.project_id):
            _apply(batch, some, given, cost)
    with locked(batch.project_id):
        Question.objects.filter(pk__in=further).update(wanted=F("wanted") + 1)
        Batch.objects.filter(pk=batch.pk).update(settled=batch.changes)


def note_cost(batch: Batch) -> BatchCost:
    name = batch.name + " (simulated)" * batch.simulated
    cents = 0 if batch.sandbox else budgets.spent(batch)
    return record_cost(batch.project, f"batch-{batch.pk}", name, cents, batch.currency)


def _weigh(batch: Batch) -> dict[Hashable, float]:
    """Judge the batch's workers, and return each question's chance of a yes."""
    votes = _votes(batch)
    if votes is None:
        return {}
    crowd = Worker.objects.filter(project=batch.project_id)
    pardoned = set(crowd.filter(pardoned=True).values_list("pk", flat=True))
    present = list(crowd.filter(pk__in=batch.answers.values("worker"), blocked_at=None))
    blocked = set(crowd.exclude(blocked_at=None).values_list("pk", flat=True))
    result = rules.aggregate(votes.without(blocked), batch.rule, pardoned)
    judged = [
        (worker, result.workers[worker.pk]) for worker in present if worker.pk in result.workers
    ]
    for worker, judgement in judged:
        worker.quality = judgement.quality
    Worker.objects.bulk_update([worker for worker, _ in judged], ["quality"], batch_size=200)
    caught = [pair for pair in judged if pair[1].evidence and pair[0].pk not in pardoned]
    for worker, judgement in caught:
        workers.block(worker, judgement.evidence)
    if caught:
        return _weigh(batch)
    best, confidence = result.beliefs
    return {
        item: float(sure if side == YES else 1 - sure)
        for item, side, sure in zip(votes.items, best, confidence, strict=True)
    }


def _votes(batch: Batch) -> Votes | None:
    answered = Answer.objects.filter(level__isnull=False).exclude(question__kind="practice")
    fields = ("pk", "question", "worker", "level", "seconds", "question__truth")
    rows = {*answered.filter(question__batch=batch).values_list(*fields)}
    if not rows:
        return None
    if batch.rule == Rule.MODEL:
        alike = Batch.objects.filter(
            project=batch.project_id, simulated=batch.simulated, sandbox=batch.sandbox
        )
        recent = answered.filter(batch__in=alike).order_by("-pk")[: len(rows) + HISTORY]
        rows.update(recent.values_list(*fields))
    gold = {row[1]: int(row[5]) for row in rows if row[5] is not None}
    return Votes.of([Vote(*row[1:5]) for row in sorted(rows)], CLASS_OF_LEVEL, gold)


def _confidence(question: Question) -> float:
    chance = 0.5 if question.yes_chance is None else question.yes_chance
    return max(chance, 1 - chance)


def _verdict(question: Question, batch: Batch) -> str:
    if batch.rule == Rule.MODEL and _confidence(question) < CLEAR:
        return State.UNSURE
    return State.ACCEPTED if (question.yes_chance or 0) > 0.5 else State.REJECTED


def _state_of(question: Question, answers: int, batch: Batch) -> str:
    term = question.term
    if term and term.decided_at and question.state in Question.DECIDED:
        return question.state
    if question.state == State.WITHDRAWN or not _is_ours(question):
        return question.state if question.state in Question.DECIDED else State.WITHDRAWN
    if answers < questions.first_answers(batch):
        return State.OPEN
    verdict = _verdict(question, batch)
    standing = asking.Standing(answers, question.wanted, _confidence(question))
    stands = verdict == question.state and answers >= question.decided_on
    if batch.rule == Rule.PAPER or stands or not asking.in_doubt(standing, batch.most_answers):
        return verdict
    return State.OPEN


def _is_ours(question: Question) -> bool:
    """Not once a person has decided, reopened or reworded its term."""
    term = question.term
    if term is None or term.decided_at or (term.text, term.type) != (question.text, question.type):
        return False
    return question.state == State.UNSURE or term.state != Term.State.CANDIDATE


def _ask_again(
    batch: Batch, asked: list[Question], states: dict[int, str], given: dict[int, list]
) -> list[int]:
    if batch.rule == Rule.PAPER:
        return []
    standings = [
        asking.Standing(len(given[each.pk]), each.wanted, _confidence(each))
        if states[each.pk] == State.OPEN
        else asking.Standing(each.wanted, each.wanted, 1.0)
        for each in asked
    ]
    return [asked[position].pk for position in asking.ask_again(standings, batch.most_answers)]


def _differs(change: Change, answers: int) -> bool:
    question = change.question
    late_answer = change.state in Question.DECIDED and answers != question.decided_on
    return change.state != question.state or (late_answer and _is_ours(question))


def _apply(batch: Batch, changes: list[Change], given: dict[int, list], cost: BatchCost) -> None:
    def terms(before: Collection[str], after: Collection[str]) -> Iterable[int]:
        return [
            question.term_id
            for question, state in changes
            if question.term_id and question.state in before and state in after
        ]

    with_verdict = (State.ACCEPTED, State.REJECTED)
    candidates.withdraw_verdicts(terms(with_verdict, [State.OPEN, State.UNSURE]))
    candidates.mark_asked(terms([State.UNSURE], [State.OPEN, *with_verdict]))
    candidates.release(terms(State.values, [State.UNSURE, State.WITHDRAWN]))
    verdicts = [
        candidates.Verdict(
            question.term_id, state == State.ACCEPTED, _confidence(question), given[question.pk]
        )
        for question, state in changes
        if question.term_id and state in with_verdict
    ]
    room = max(0, batch.return_limit - batch.returned)
    batch.returned += candidates.record_verdicts(batch.project, verdicts, cost, room)
    batch.save(update_fields=["returned"])
    for question, state in changes:
        Question.objects.filter(pk=question.pk).update(
            state=state, yes_chance=question.yes_chance, decided_on=len(given[question.pk])
        )
