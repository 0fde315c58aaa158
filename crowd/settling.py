"""Decides a batch's terms from their answers, and asks again where they are in doubt."""

from collections.abc import Collection
from dataclasses import dataclass

from crowd import budgets, questions, weighing
from crowd.models import Batch, Question, Rule, locked
from crowd.quality import asking
from crowd.weighing import Weight
from foundation.bulk import write_batches
from termbase import candidates
from termbase.costs import record_cost
from termbase.models import BatchCost, Term

State = Question.State

CLEAR = 0.7  # a term that ends under this confidence is left to a person
WITH_VERDICT = (State.ACCEPTED, State.REJECTED)


@dataclass
class Case:
    """A question as it is stored, and the state that its answers now call for."""

    question: Question
    weight: Weight
    state: str = State.OPEN

    @property
    def answers(self) -> int:
        return len(self.weight.answers)

    @property
    def standing(self) -> asking.Standing:
        wanted = self.question.wanted
        if self.state != State.OPEN:
            return asking.Standing(wanted, wanted, 1.0)
        return asking.Standing(self.answers, wanted, self.weight.confidence)

    @property
    def has_changed(self) -> bool:
        question = self.question
        late_answer = self.state in Question.DECIDED and self.answers != question.decided_on
        return self.state != question.state or (late_answer and _is_ours(question))


def settle(batch: Batch, last: bool = False) -> None:
    """Bring the batch's verdicts up to date. With `last`, no further answer will come."""
    batch.refresh_from_db()
    weights = weighing.weigh(batch)
    asked = batch.questions.select_related("term").order_by("pk")
    cases = [Case(question, weights[question.pk]) for question in asked]
    for case in cases:
        case.state = _state_of(case, batch)

    further = []
    if batch.rule == Rule.MODEL and not last:
        standings = [case.standing for case in cases]
        further = [cases[n] for n in asking.ask_again(standings, batch.most_answers)]
    undecided = [case for case in cases if case.state == State.OPEN]
    complete = all(case.answers >= case.question.wanted for case in undecided)
    if last or (complete and not further and not batch.unloaded):
        for case in undecided:
            case.state = _final_state(case, batch)

    cost = note_cost(batch)
    for some in write_batches([case for case in cases if case.has_changed], 100):
        with locked(batch.project_id):
            _apply(batch, some, cost)
    with locked(batch.project_id):
        # Late answers, or those of an earlier batch, may be more than were wanted.
        for answers in {case.answers for case in further}:
            ids = [case.question.pk for case in further if case.answers == answers]
            batch.questions.filter(pk__in=ids).update(wanted=answers + 1)
        Batch.objects.filter(pk=batch.pk).update(settled=batch.changes)


def note_cost(batch: Batch) -> BatchCost:
    name = batch.name + " (simulated)" * batch.simulated
    cents = 0 if batch.sandbox else budgets.spent(batch)
    return record_cost(batch.project, f"batch-{batch.pk}", name, cents, batch.currency)


def _verdict(weight: Weight, batch: Batch) -> str:
    if batch.rule == Rule.MODEL and weight.confidence < CLEAR:
        return State.UNSURE
    return State.ACCEPTED if weight.yes_chance > 0.5 else State.REJECTED


def _final_state(case: Case, batch: Batch) -> str:
    """If a further answer never came, a clear verdict stands, and a doubt waits for it."""
    if case.answers < questions.first_answers(batch):
        return State.WITHDRAWN
    verdict = _verdict(case.weight, batch)
    cut_short = case.answers < case.question.wanted
    return State.WITHDRAWN if verdict == State.UNSURE and cut_short else verdict


def _state_of(case: Case, batch: Batch) -> str:
    question = case.question
    if question.state == State.WITHDRAWN or not _is_ours(question):
        return question.state if question.state in Question.DECIDED else State.WITHDRAWN
    if case.answers < questions.first_answers(batch):
        return State.OPEN
    verdict = _verdict(case.weight, batch)
    # A verdict is not reopened for every small shift in what the model thinks of its workers.
    stands = verdict == question.state and case.answers >= question.decided_on
    if batch.rule == Rule.PAPER or stands or not asking.in_doubt(case.standing, batch.most_answers):
        return verdict
    return State.OPEN


def _is_ours(question: Question) -> bool:
    """Not once a person has decided, reopened or reworded its term."""
    term = question.term
    if term is None or term.decided_at or (term.text, term.type) != (question.text, question.type):
        return False
    return question.state == State.UNSURE or term.state != Term.State.CANDIDATE


def _apply(batch: Batch, cases: list[Case], cost: BatchCost) -> None:
    batch.refresh_from_db(fields=["state", "returned"])
    if batch.state == Batch.State.FINISHED:
        return

    def terms(before: Collection[str], after: Collection[str]) -> list[int]:
        return [
            case.question.term_id
            for case in cases
            if case.question.term_id and case.question.state in before and case.state in after
        ]

    candidates.withdraw_verdicts(terms(WITH_VERDICT, [State.OPEN, State.UNSURE, State.WITHDRAWN]))
    candidates.mark_asked(terms([State.UNSURE], [State.OPEN, *WITH_VERDICT]))
    candidates.release(terms(State.values, [State.UNSURE, State.WITHDRAWN]))
    verdicts = [
        candidates.Verdict(
            case.question.term_id,
            case.state == State.ACCEPTED,
            case.weight.confidence,
            case.weight.answers,
        )
        for case in cases
        if case.question.term_id and case.state in WITH_VERDICT
    ]
    room = max(0, batch.return_limit - batch.returned)
    batch.returned += candidates.record_verdicts(batch.project, verdicts, cost, room)
    batch.save(update_fields=["returned"])
    for case in cases:
        yes_chance = None if case.state not in Question.DECIDED else case.weight.yes_chance
        batch.questions.filter(pk=case.question.pk).update(
            state=case.state, yes_chance=yes_chance, decided_on=case.answers
        )
