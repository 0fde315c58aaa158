from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.models import Item, Reason
from crowd import batches, budgets, cycle, questions, reports, serving, simulated, workers
from crowd.advancing import advance
from crowd.models import Answer, Batch, Question, Worker, settings_of
from crowd.quality.levels import Level
from foundation.errors import Conflict, Refused
from termbase import candidates, decisions, editing
from termbase.models import BatchCost, Term
from tests.crowd.helpers import (
    SORTED_OUT,
    add_candidates,
    always_yes,
    contrary,
    hire,
    honest,
    open_batch,
    states,
    truth_of,
    work,
)
from tests.factories import add_page


def run(batch, *crowd):
    for each in crowd:
        worker, answer = each if isinstance(each, tuple) else (each, honest)
        work(worker, answer)
        advance(batch)


def test_a_first_batch_runs_from_candidates_to_the_dictionary(project, ada):
    add_candidates(project)
    batch = open_batch(project, ada)
    run(batch, *hire(project, "A", "B"))
    assert (batch.state, batch.ending, states()) == ("finished", "answered", SORTED_OUT)
    returned = Item.objects.filter(reason=Reason.CROWD_REJECTED)
    assert [item.text[:7] for item in returned] == ["New Bad"] * 2
    decisions.accept(project, Term.objects.filter(state="review").values_list("pk", flat=True), ada)
    assert reports.tally(batch) == reports.Tally(4, 2, 0, added=4, spent_cents=12)
    assert BatchCost.objects.get().cents == 12


def test_the_question_is_the_papers_and_shows_the_term_in_a_title(project):
    add_candidates(project, 1, 0)
    question = open_batch(project).questions.get()
    assert question.claim == "a brand in the Home and garden industry"
    title = (question.title_before, question.title_term, question.title_after)
    assert title == ("New ", question.text, " kettle")


def test_a_product_type_is_asked_about_by_interest_and_its_page_returns(page_project):
    page = add_page(page_project)
    sighting = candidates.Sighting("Bad weather", "PC", "na", page.pk, 0.9, 1, "hiking")
    candidates.add_candidates(page_project, [sighting])
    batch = open_batch(page_project)
    assert batch.questions.get().claim == "something to buy for hiking"
    run(batch, *hire(page_project, "A", "B"))
    assert Item.objects.get().reason == Reason.CROWD_REJECTED


@pytest.mark.parametrize(
    ("levels", "state"),
    [
        ([Level.LIKELY, Level.NO, Level.LIKELY], "review"),
        ([Level.DEFINITELY, Level.MAYBE, Level.MAYBE], "rejected"),
    ],
)
def test_the_papers_rule_asks_three_and_needs_two_yeses(project, levels, state):
    add_candidates(project, 1, 0)
    batch = open_batch(project, rule="paper")
    for worker, level in zip(hire(project, "A", "B", "C"), levels, strict=True):
        assert states() == {"Good": {"asked"}}
        run(batch, (worker, lambda question, level=level: level))
    assert states() == {"Good": {state}}


def test_only_a_question_in_doubt_goes_to_a_third_worker(project):
    add_candidates(project, 6, 4)
    batch = open_batch(project)
    disputed = batch.questions.last()
    a, b, c = hire(project, "A", "B", "C")
    run(batch, a, (b, lambda q: contrary(q) if q == disputed else honest(q)))
    assert work(c) == [disputed]
    advance(batch)
    assert (batch.state, states()) == ("finished", SORTED_OUT)


def test_a_term_that_stays_in_doubt_is_left_to_a_person_and_not_asked_again(project):
    add_candidates(project, 1, 0)
    batch = open_batch(project)
    levels = [Level.LIKELY, Level.LIKELY, Level.NO]
    for worker, level in zip(hire(project, "A", "B", "C"), levels, strict=True):
        run(batch, (worker, lambda question, level=level: level))
    assert (batch.state, batch.questions.get().state) == ("finished", "unsure")
    assert states() == {"Good": {"candidate"}}
    assert not questions.askable(project).exists()


@pytest.mark.parametrize("rule", ["model", "paper"])
def test_a_free_rider_is_blocked_and_paid_and_their_questions_are_asked_again(project, rule):
    add_candidates(project, 16, 24)
    batch = open_batch(project, rule=rule, most_answers=4)
    batches.raise_budget(batch, 500)
    cheat, *others = hire(project, "Cheat", "A", "B", "C")
    run(batch, (cheat, always_yes), *others * 3)
    assert list(Worker.objects.exclude(blocked_at=None)) == [cheat]
    cheat.refresh_from_db()
    assert "40" in cheat.evidence
    assert (batch.state, states()) == ("finished", SORTED_OUT)
    assert cheat.payments.get().cents == 40
    assert not any("Cheat" in str(term.crowd_answers) for term in Term.objects.all())


def test_a_block_withdraws_verdicts_and_undoing_it_restores_them(project):
    add_candidates(project)
    batch = open_batch(project)
    a, b = hire(project, "A", "B")
    work(a), work(b, most=5)
    advance(batch)
    before = list(Term.objects.order_by("pk").values_list("state", flat=True))
    workers.block(b, "Because.")
    advance(batch)
    assert (states(), work(b)) == ({"Good": {"asked"}, "Bad": {"asked"}}, [])
    workers.unblock(b)
    advance(batch)
    assert list(Term.objects.order_by("pk").values_list("state", flat=True)) == before
    assert before.count("asked") == 1


def test_a_later_block_sends_a_finished_batchs_terms_to_the_next_unless_a_person_decided(
    project, ada
):
    add_candidates(project)
    a, b, c = hire(project, "A", "B", "C")
    run(open_batch(project), a, b)
    kept = Term.objects.filter(state="review").first()
    decisions.accept(project, [kept.pk], ada)
    workers.block(b, "Because.")
    again = open_batch(project)
    assert (again.size, work(a)) == (5, [])
    run(again, c)
    assert states() == {"Good": {"review", "accepted"}, "Bad": {"rejected"}}


def test_cancelling_keeps_verdicts_and_answers_and_frees_the_rest(project):
    add_candidates(project)
    batch = open_batch(project)
    a, b = hire(project, "A", "B")
    work(a), work(b, most=2)
    batches.cancel(batch)
    advance(batch)
    assert (batch.state, batch.ending, reports.tally(batch).decided) == ("finished", "cancelled", 2)
    again = open_batch(project)
    assert (work(a), len(work(b))) == ([], 4)
    advance(again)
    assert states() == SORTED_OUT


def test_a_batch_closes_when_its_time_is_up(project):
    add_candidates(project)
    batch = open_batch(project)
    Batch.objects.update(closes_at=timezone.now() - timedelta(seconds=1))
    assert work(*hire(project, "Late")) == []
    advance(batch)
    assert (batch.state, batch.ending) == ("finished", "expired")
    assert questions.askable(project).count() == 6


def test_a_term_that_an_admin_decides_or_retypes_meanwhile_is_asked_no_further(project, ada):
    add_candidates(project, 3, 0)
    batch = open_batch(project)
    decided, retyped, _ = Term.objects.order_by("pk")
    decisions.reject(project, [decided.pk], ada)
    editing.edit(project, retyped, ada, type="PL")
    run(batch, *hire(project, "A", "B"))
    ended = list(Term.objects.order_by("pk").values_list("state", flat=True))
    assert (batch.state, ended) == ("finished", ["rejected", "candidate", "review"])


def test_no_more_titles_go_back_than_the_limit(project):
    add_candidates(project, 0, 6)
    batch = open_batch(project, return_limit=3)
    a, b = hire(project, "A", "B")
    work(a), work(b, most=2)
    advance(batch)
    run(batch, b)
    assert Item.objects.filter(reason=Reason.CROWD_REJECTED).count() == 3


def test_a_batch_never_spends_past_its_budget(project):
    add_candidates(project)
    batch = open_batch(project, pay_cents=2)
    Batch.objects.update(budget_cents=15)
    run(batch, *hire(project, "A", "B", "C"))
    assert (batch.state, batch.ending, budgets.spent(batch)) == ("finished", "spent", 14)


def test_a_draft_shrinks_to_its_budget_and_asks_nothing_until_confirmed(project):
    add_candidates(project, 20, 20)
    batch = batches.draft(project, budget_cents=60, qualifying=False)
    advance(batch)
    assert 0 < batch.size < 40 and batch.budget_cents <= 60
    assert not Question.objects.exists()
    with pytest.raises(Refused, match="Even one term"):
        batches.draft(project, budget_cents=1)


def test_two_drafts_cannot_both_take_the_projects_last_money(project, ada):
    add_candidates(project)
    first, second = batches.draft(project, 3), batches.draft(project, 3)
    batches.change_settings(project, budget_cents=first.budget_cents + 1)
    batches.confirm(first, ada)
    with pytest.raises(Refused, match="left of the project"):
        batches.confirm(second, ada)
    with pytest.raises(Conflict):
        batches.confirm(first, ada)
    with pytest.raises(Refused, match="left of the project"):
        batches.raise_budget(first, first.budget_cents + 2)
    batches.cancel(first)
    advance(first)
    assert budgets.left_in_project(settings_of(project.pk)) == first.budget_cents + 1


def test_a_large_batch_is_loaded_in_parts(project, monkeypatch):
    monkeypatch.setattr(questions, "LOADED_AT_ONCE", 4)
    add_candidates(project, 6, 5)
    batch = open_batch(project, size=10)
    assert (batch.questions.count(), batch.unloaded) == (10, 0)


def test_decided_terms_become_gold_questions_with_both_answers(project, ada):
    add_candidates(project, 6, 0)
    run(open_batch(project), *hire(project, "A", "B"))
    decisions.accept(project, Term.objects.values_list("pk", flat=True), ada)
    add_candidates(project, 10, 10)
    batch = open_batch(project)
    gold = Question.objects.filter(kind="gold")
    assert sorted(gold.values_list("truth", "type")) == [(False, "PF")] * 3 + [(True, "BN")] * 3
    asked = work(*hire(project, "C"))
    assert sum(question.kind == "gold" for question in asked) == 2
    assert (reports.effort(batch).checks, reports.effort(batch).checks_cents) == (2, 2)


def test_simulated_workers_fill_a_batch_and_are_marked(project):
    add_candidates(project, 20, 10)
    batch = open_batch(project)
    simulated.fill(batch, truth_of)
    assert (batch.state, batch.simulated) == ("finished", True)
    assert all(worker.simulated for worker in Worker.objects.all())
    accepted = Term.objects.filter(state="review")
    assert accepted.count() >= 16 and accepted.filter(text__startswith="Bad").count() <= 2
    assert Answer.objects.filter(worker__blocked_at=None).count() <= 2.4 * 30
    assert list(reports.earnings(batch)) == []


def test_a_gold_question_lasts_as_long_as_its_terms_acceptance(project, ada):
    add_candidates(project, 2, 0)
    run(open_batch(project), *hire(project, "A", "B"))
    kept, retired = Term.objects.all()
    decisions.accept(project, [kept.pk, retired.pk], ada)
    questions.renew_gold(project)
    decisions.retire(project, [retired.pk], ada)
    questions.renew_gold(project)
    assert Question.objects.get(kind="gold", state="open").term == kept


def test_two_workers_get_the_clear_verdicts_when_a_third_fails_to_qualify(project):
    add_candidates(project, 2, 0)
    batch = open_batch(project, qualifying=True)
    hedged, disputed = batch.questions.order_by("pk")
    a, b, c = hire(project, "A", "B", "C")
    run(
        batch,
        (c, always_yes),
        (a, lambda q: Level.LIKELY if q == hedged else honest(q)),
        (b, lambda q: {hedged: Level.LIKELY, disputed: Level.NO}.get(q, honest(q))),
    )
    assert cycle.needs_admin(batch) == "Invite more workers to crowd batch 1"
    Batch.objects.update(closes_at=timezone.now())
    advance(batch)
    ended = list(batch.questions.order_by("pk").values_list("state", flat=True))
    assert (batch.state, ended) == ("finished", ["accepted", "withdrawn"])
    assert list(questions.askable(project)) == [disputed.term]


def test_a_batch_whose_terms_an_admin_decides_ends_and_pays_for_the_question_in_hand(project, ada):
    add_candidates(project)
    batch = open_batch(project)
    (worker,) = hire(project, "A")
    lease = serving.take(worker)
    decisions.accept(project, Term.objects.values_list("pk", flat=True), ada)
    advance(batch)
    serving.submit(worker, lease.question_id, Level.NO)
    advance(batch)
    assert (batch.state, budgets.spent(batch)) == ("finished", 1)
    assert states() == {"Good": {"accepted"}, "Bad": {"accepted"}}


def test_a_doubt_that_a_later_batch_takes_over_gets_its_further_answer(project):
    add_candidates(project, 1, 0)
    first = open_batch(project, most_answers=5)
    *earlier, late = hire(project, "A", "B", "C", "D")
    for worker, level in zip(earlier, [Level.LIKELY, Level.LIKELY, Level.NO], strict=True):
        run(first, (worker, lambda question, level=level: level))
    batches.cancel(first)
    advance(first)
    open_batch(project, most_answers=5)
    assert len(work(late)) == 1


def test_a_term_whose_decision_is_undone_is_asked_again_from_its_answers(project, ada):
    add_candidates(project)
    batch = open_batch(project)
    (wendy,) = hire(project, "Wendy")
    (question,) = work(wendy, most=1)
    decisions.accept(project, [question.term_id], ada)
    decisions.restore(project, [question.term_id], ada)
    assert not questions.askable(project).exists()  # no two batches pay for it at once
    advance(batch)
    assert open_batch(project).questions.get().answers.get().worker == wendy
