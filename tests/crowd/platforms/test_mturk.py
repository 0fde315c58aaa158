import signal
import subprocess
import sys
from collections import Counter
from decimal import Decimal

import pytest

from crowd import batches, budgets, payments, reports, workers
from crowd.advancing import advance
from crowd.models import Answer, Batch, Payment, Question, Worker
from crowd.platforms import mturk_client
from foundation.errors import Refused
from termbase import candidates, decisions
from termbase.models import Term
from tests.crowd.helpers import (
    SORTED_OUT,
    add_candidates,
    contrary,
    honest,
    kill_at_every_call,
    open_batch,
    states,
)
from tests.factories import add_title


def work(mturk, name, answer=honest):
    for hit in mturk.open_to(name):
        mturk.submit(hit, name, lambda pk: answer(Question.objects.get(pk=pk)).label)


def sloppy(question):
    return contrary(question) if question.pk % 7 == 0 else honest(question)


def finish(mturk, batch, step=advance):
    for _ in range(8):
        step(batch)
        if batch.state == "finished":
            return
        for name, answer in [("A1", honest), ("A2", sloppy), ("A3", honest), ("A4", honest)]:
            work(mturk, name, answer)
    raise AssertionError(f"Still {batch.state}: {batch.problem}")


def assert_all_accounted_for(mturk, batch):
    posted = Counter(hit["RequesterAnnotation"] for hit in mturk.hits.values())
    assert posted == Counter(batch.hits.exclude(outside_id="").values_list("reference", flat=True))
    assert sorted(work for work, _ in mturk.paid) == sorted(mturk.assignments)
    assert sum(cents for _, cents in mturk.paid) == budgets.spent(batch) <= batch.budget_cents
    sent = sum(len(mturk.fields_of(mturk.hits[w["HITId"]])) for w in mturk.assignments.values())
    assert Answer.objects.count() == sent  # so nobody met a question twice either


def test_a_batch_runs_to_the_dictionary_at_half_the_papers_cost(project, ada, mturk):
    add_candidates(project, 30, 20)
    batch = open_batch(project, ada, platform="mturk")
    assert [len(mturk.fields_of(hit)) for hit in mturk.hits.values()] == [10] * 5
    finish(mturk, batch)
    assert states() == SORTED_OUT and len(mturk.hits) > 5
    assert_all_accounted_for(mturk, batch)
    assert budgets.spent(batch) / 50 <= 3
    decisions.accept(project, Term.objects.filter(state="review").values_list("pk", flat=True), ada)
    assert reports.tally(batch).added == 30


def test_dying_before_and_after_every_call_repeats_nothing_and_loses_nothing(
    project, ada, mturk, monkeypatch
):
    add_candidates(project, 8, 6)
    batch = batches.draft(project, platform="mturk")
    batches.confirm(batch, ada)
    dying = kill_at_every_call(monkeypatch, mturk_client.Client)
    mturk.after = lambda operation: mturk.tokens.clear()  # as if a day passed before each restart
    dying(batch)
    work(mturk, "A0")
    dying(batch)
    workers.block(Worker.objects.get(), "Because.", hard=True)
    work(mturk, "A1")
    batches.raise_budget(batch, 200)
    finish(mturk, batch, dying)
    assert states() == SORTED_OUT and mturk.blocked == {"A0"}
    assert mturk.calls["CreateAdditionalAssignmentsForHIT"] == 2
    assert_all_accounted_for(mturk, batch)


@pytest.mark.parametrize("operation", ["CreateHITWithHITType", "ApproveAssignment"])
def test_a_process_killed_as_the_platform_acts_repeats_nothing(
    project, mturk, process_env, settings, monkeypatch, operation
):
    monkeypatch.setattr("jobs.queueing.wake", lambda queue: None)
    add_candidates(project)
    batch = batches.draft(project, platform="mturk")
    batches.confirm(batch, None)
    if operation == "ApproveAssignment":
        advance(batch)
        work(mturk, "A1")
    script = (
        "import django; django.setup(); from crowd import advancing, models; "
        "advancing.advance(models.Batch.objects.get())"
    )
    names = ("MTURK_ENDPOINT", "MTURK_KEY_ID", "MTURK_SECRET")
    env = process_env | {f"TAGSHELF_{name}": getattr(settings, name) for name in names}
    process = subprocess.Popen([sys.executable, "-c", script], env=env)
    mturk.after = lambda done: done == operation and process.kill()
    assert process.wait(120) == -signal.SIGKILL
    finish(mturk, batch)
    assert_all_accounted_for(mturk, batch)


def test_throttling_and_lost_responses_repeat_nothing(project, mturk):
    add_candidates(project, 8, 6)
    for operation in ("CreateHITWithHITType", "CreateQualificationType", "ApproveAssignment"):
        mturk.throttle[operation], mturk.lose[operation] = 7, 2
    batch = open_batch(project, platform="mturk")
    assert "Rate exceeded" in batch.problem
    finish(mturk, batch)
    assert (states(), batch.problem) == (SORTED_OUT, "")
    assert_all_accounted_for(mturk, batch)


def test_nothing_is_posted_until_the_balance_covers_it(project, mturk):
    add_candidates(project)
    mturk.balance = Decimal("0.05")
    batch = open_batch(project, platform="mturk")
    assert "holds $0.05" in batch.problem and not mturk.hits
    mturk.balance = Decimal(5)
    finish(mturk, batch)


def test_a_batch_does_not_finish_while_anyone_is_unpaid(project, mturk):
    add_candidates(project)
    batch = open_batch(project, platform="mturk")
    work(mturk, "A1"), work(mturk, "A2")
    mturk.balance = Decimal(0)
    advance(batch)
    assert batch.state == "closing" and "insufficient funds" in batch.problem
    mturk.balance = Decimal(5)
    finish(mturk, batch)
    assert_all_accounted_for(mturk, batch)


def test_the_budget_limits_the_hits(project, mturk):
    add_candidates(project, 20, 10)
    batch = batches.draft(project, platform="mturk")
    Batch.objects.update(budget_cents=30)
    batches.confirm(batch, None)
    finish(mturk, batch)
    assert batch.ending == "spent"
    assert_all_accounted_for(mturk, batch)


def test_cancelling_expires_hits_and_pays_whoever_was_still_at_work(project, mturk):
    add_candidates(project)
    batch = open_batch(project, platform="mturk")
    (hit,) = mturk.hits.values()
    hit["NumberOfAssignmentsPending"] = 1
    batches.cancel(batch)
    advance(batch)
    assert batch.state == "closing" and not mturk.open_to("A1")
    mturk.submit(hit, "A1", lambda pk: "Likely")
    hit["NumberOfAssignmentsPending"] = 0
    advance(batch)
    assert batch.state == "finished" and len(mturk.paid) == 1


def test_cancelling_finds_a_hit_whose_posting_was_never_confirmed(project, mturk):
    add_candidates(project)
    mturk.lose["CreateHITWithHITType"], mturk.throttle["ListHITs"] = 1, 5
    batch = open_batch(project, platform="mturk")
    assert mturk.open_to("A1") and batch.hits.get().outside_id == ""
    batches.cancel(batch)
    advance(batch)
    assert batch.state == "finished" and not mturk.open_to("A1")


def test_a_block_is_soft_unless_asked_and_can_be_undone(project, mturk, run_jobs):
    add_candidates(project, 10, 10)
    batch = open_batch(project, platform="mturk")
    mturk.submit(mturk.open_to("A1")[0], "A1", lambda pk: "No")
    advance(batch)
    worker = Worker.objects.get()
    workers.block(worker, "Because.")
    run_jobs()
    assert (mturk.open_to("A1"), mturk.blocked) == ([], set())
    workers.block(worker, "Because.", hard=True)
    run_jobs()
    assert mturk.blocked == {"A1"}
    workers.unblock(worker)
    run_jobs()
    assert len(mturk.open_to("A1")) == 1


def test_a_forged_form_counts_for_nothing_and_only_an_admin_rejects_it(project, mturk):
    add_candidates(project)
    batch = open_batch(project, platform="mturk", hold_blocked=True)
    sent = mturk.submit(mturk.open_to("A1")[0], "A1", lambda pk: "<b>7</b>")
    advance(batch)
    payment = Payment.objects.get()
    assert (Answer.objects.count(), payment.state) == (0, "held")
    with pytest.raises(Refused, match="reason"):
        payments.decide(payment, "reject")
    payments.decide(payment, "reject", "No answers.")
    advance(batch)
    assert (sent["AssignmentStatus"], sent["RequesterFeedback"]) == ("Rejected", "No answers.")
    assert budgets.spent(batch) == 0


def test_a_hostile_term_stays_text_in_a_hit(project, mturk):
    text = "]]><script>x</script>"
    item = add_title(project, f"A {text} \x0b kettle")
    candidates.add_candidates(project, [candidates.Sighting(text, "BN", "na", item.pk, 0.9, 1)])
    open_batch(project, platform="mturk")
    (hit,) = mturk.hits.values()
    assert "]]&gt;&lt;script&gt;" in hit["Question"] and "<script>x" not in hit["Question"]


@pytest.mark.parametrize("xml", ["", "<a", '<!DOCTYPE a [<!ENTITY x "y">]><a>&x;</a>'])
def test_broken_answer_xml_holds_no_answers(xml):
    assert mturk_client.read_levels(xml, [1]) == {}


def test_the_endpoint_is_live_sandbox_or_custom(settings):
    settings.MTURK_ENDPOINT = ""
    assert "sandbox" in mturk_client.endpoint(True) and "sandbox" not in mturk_client.endpoint(
        False
    )
    settings.MTURK_ENDPOINT = "http://127.0.0.1:1"
    assert mturk_client.endpoint(False) == "http://127.0.0.1:1"


def test_without_keys_there_is_no_draft(project):
    add_candidates(project)
    with pytest.raises(Refused, match="TAGSHELF_MTURK_KEY_ID"):
        batches.draft(project, platform="mturk")


def test_the_questions_of_a_hit_deleted_by_hand_are_posted_again(project, mturk):
    add_candidates(project)
    batch = open_batch(project, platform="mturk")
    mturk.hits.clear()
    finish(mturk, batch)
    assert states() == SORTED_OUT


def test_a_hit_holds_one_gold_question_and_is_kept_from_those_who_know_it(project, ada, mturk):
    add_candidates(project, 1, 0)
    finish(mturk, open_batch(project, platform="mturk"))
    decisions.accept(project, [Term.objects.get().pk], ada)
    add_candidates(project, 5, 4)
    open_batch(project, platform="mturk")
    (hit,) = mturk.open_to("A3")
    assert f"q{Question.objects.get(kind='gold').pk}" in mturk.fields_of(hit)
    assert (len(mturk.fields_of(hit)), mturk.open_to("A1")) == (10, [])
