from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.db.models import F

from crowd import batches, budgets, cycle, payments, reports, workers
from crowd.advancing import advance
from crowd.models import Answer, Batch, Payment, Worker
from crowd.platforms import prolific_client
from foundation.errors import Conflict, Refused
from termbase import decisions
from termbase.models import Term
from tests.crowd.fakes.prolific import TOKEN, refuse
from tests.crowd.helpers import (
    SORTED_OUT,
    add_candidates,
    contrary,
    honest,
    kill_at_every_call,
    open_batch,
    states,
    work_by_http,
)


def arrive(client, url):
    parts = urlsplit(url)
    return client.get(f"{parts.path}?{parts.query}")


def take_part(client, prolific, name, answer=honest, seconds=60):
    if started := prolific.start(name):
        row, url = started
        reply = work_by_http(client, arrive(client, url).url, answer)
        code = prolific.study["completion_codes"][0]["code"]
        assert reply["exit"] == f"https://app.prolific.com/submissions/complete?cc={code}"
        prolific.finish(row, seconds)


def finish(client, prolific, batch, step=advance, seconds=60):
    for number in range(8):
        step(batch)
        if batch.state != "open":
            return
        take_part(client, prolific, f"p{number}", seconds=seconds)
    raise AssertionError(f"Still open: {batch.problem}")


def statuses(prolific):
    return [row["status"] for row in prolific.submissions.values()]


def test_a_batch_runs_to_the_dictionary_and_pays_the_minimum_rate(project, ada, prolific, client):
    add_candidates(project, 31, 20)
    batch = open_batch(project, ada, platform="prolific")
    study = prolific.study
    assert (study["status"], study["total_available_places"]) == ("ACTIVE", 3)
    assert (study["reward"], study["estimated_completion_time"]) == (94, 7)
    finish(client, prolific, batch)
    assert (batch.state, states(), study["status"]) == ("finished", SORTED_OUT, "COMPLETED")
    assert set(statuses(prolific)) == {"APPROVED"}
    assert budgets.spent(batch) == 135 * len(prolific.submissions) <= batch.budget_cents
    decisions.accept(project, Term.objects.filter(state="review").values_list("pk", flat=True), ada)
    assert reports.tally(batch).added == 31


def test_dying_before_and_after_every_call_repeats_nothing(
    project, ada, prolific, client, monkeypatch
):
    add_candidates(project)
    batch = batches.draft(project, platform="prolific", qualifying=False)
    batches.confirm(batch, ada)
    dying = kill_at_every_call(monkeypatch, prolific_client.Client)
    dying(batch)
    take_part(client, prolific, "cheat", contrary)
    workers.block(Worker.objects.get(), "Because.")
    finish(client, prolific, batch, dying)
    assert (batch.state, states()) == ("finished", SORTED_OUT)
    assert len(prolific.studies) == len(prolific.groups) == 1
    assert (statuses(prolific), prolific.study["total_available_places"]) == (["APPROVED"] * 3, 3)
    assert [group["members"] for group in prolific.groups.values()] == [["cheat"]]
    assert Answer.objects.count() == 18


def test_throttling_and_lost_responses_repeat_nothing(project, prolific, client):
    add_candidates(project)
    for name in (
        "create_study",
        "create_group",
        "move_study",
        "move_submission",
        "list_submissions",
    ):
        prolific.throttle[name], prolific.lose[name] = 2, 1
    batch = open_batch(project, platform="prolific")
    finish(client, prolific, batch)
    assert (batch.state, len(prolific.studies), len(prolific.groups)) == ("finished", 1, 1)
    assert statuses(prolific) == ["APPROVED"] * 2


def test_only_a_real_running_submission_gets_in(project, prolific, client):
    add_candidates(project)
    open_batch(project, platform="prolific")
    row, url = prolific.start("p1")
    for forged in (
        url.replace("=p1", "=p2"),
        url.replace(row["id"], "f" * 24),
        url.replace(row["id"], "../../users/me"),
        url.partition("?")[0],
    ):
        assert arrive(client, forged).status_code == 403
    assert arrive(client, url.replace("/?", "x/?")).status_code == 404
    row["status"] = "RETURNED"
    assert arrive(client, url).status_code == 403
    assert not Worker.objects.exists()


def test_someone_who_leaves_frees_their_question_and_is_paid_for_their_answers(
    project, prolific, client
):
    add_candidates(project)
    batch = open_batch(project, platform="prolific")
    row, url = prolific.start("leaver")
    link = arrive(client, url).url
    work_by_http(client, link, most=3)
    row["status"] = "RETURNED"
    finish(client, prolific, batch)
    assert (batch.state, states()) == ("finished", SORTED_OUT)
    assert prolific.bonuses == [f"{row['id']},0.20"]


def test_a_slow_study_is_topped_up_to_the_minimum_pay_once_the_budget_allows(
    project, prolific, client
):
    add_candidates(project)
    batch = open_batch(project, platform="prolific")
    finish(client, prolific, batch, seconds=900)
    assert "Raise the budget" in batch.problem and not prolific.bonuses
    batches.raise_budget(batch, 1000)
    advance(batch)
    assert batch.state == "finished"
    assert [line.partition(",")[2] for line in prolific.bonuses] == ["1.60"] * 2


@pytest.mark.parametrize("fault", ["lost", "killed"])
def test_a_bonus_of_unknown_outcome_is_never_sent_again_unasked(
    project, prolific, client, monkeypatch, fault
):
    add_candidates(project)
    batch = open_batch(project, platform="prolific")
    prolific.lose["pay_bonus"] = 2 * (fault == "lost")
    step = advance if fault == "lost" else kill_at_every_call(monkeypatch, prolific_client.Client)
    finish(client, prolific, batch, step, seconds=200)
    advance(batch)
    assert len(prolific.bonuses) == 2 * (fault == "lost")
    assert cycle.needs_admin(batch) == "Decide on a payment in crowd batch 1"
    for payment in Payment.objects.filter(state="uncertain"):
        payments.decide(payment, "was_paid" if fault == "lost" else "pay")
    advance(batch)
    assert (batch.state, len(set(prolific.bonuses)), len(prolific.bonuses)) == ("finished", 2, 2)


def test_a_code_without_answers_is_held_and_then_paid_unless_an_admin_rejects(project, prolific):
    add_candidates(project)
    batch = open_batch(project, platform="prolific")
    for name in ("p1", "p2"):
        prolific.finish(prolific.start(name)[0])
    advance(batch)
    first = Payment.objects.order_by("pk").first()
    with pytest.raises(Refused, match="100 characters"):
        payments.decide(first, "reject", "No work.")
    payments.decide(first, "reject", "You did not answer any question. " * 4)
    advance(batch)
    assert statuses(prolific) == ["REJECTED", "AWAITING REVIEW"]
    Payment.objects.update(created=F("created") - timedelta(days=3))
    advance(batch)
    assert statuses(prolific) == ["REJECTED", "APPROVED"]


def test_places_stay_within_the_budget_when_prolific_adds_tax(project, prolific, client):
    add_candidates(project)
    prolific.fee = 0.7
    batch = batches.draft(project, platform="prolific", qualifying=False)
    Batch.objects.update(budget_cents=130)
    batches.confirm(batch, None)
    finish(client, prolific, batch)
    assert (batch.ending, len(prolific.submissions), budgets.spent(batch)) == ("spent", 1, 68)


def test_cancelling_stops_the_study_and_waits_for_those_at_work(project, prolific, client):
    add_candidates(project)
    batch = open_batch(project, platform="prolific")
    row, url = prolific.start("p1")
    link = arrive(client, url).url
    work_by_http(client, link, most=2)
    batches.cancel(batch)
    advance(batch)
    assert (batch.state, prolific.study["status"]) == ("closing", "COMPLETED")
    assert work_by_http(client, link)["exit"]
    prolific.finish(row)
    advance(batch)
    assert (batch.state, row["status"]) == ("finished", "APPROVED")


@pytest.mark.parametrize(
    ("change", "words"), [({"balance": 5}, "topped up"), ({"currency": "GBP"}, "GBP")]
)
def test_nothing_is_posted_to_a_workspace_that_cannot_pay(project, prolific, change, words):
    add_candidates(project)
    vars(prolific).update(change)
    assert words in open_batch(project, platform="prolific").problem
    assert not prolific.studies


def test_a_token_that_prolific_echoes_is_shown_nowhere(
    project, ada, as_user, prolific, settings, caplog
):
    add_candidates(project)
    settings.PROLIFIC_TOKEN = f"{TOKEN}-old"
    batch = open_batch(project, platform="prolific")
    page = as_user(ada).get(f"/projects/{project.pk}/crowd/batches/{batch.pk}/").text
    assert "Prolific said (401)" in page and TOKEN not in page + caplog.text


def test_a_study_needs_an_address_that_participants_can_reach(project, prolific, settings):
    add_candidates(project)
    settings.PROLIFIC_ENDPOINT = "https://prolific.invalid/api/v1/"
    with pytest.raises(Refused, match="TAGSHELF_PUBLIC_URL"):
        batches.draft(project, platform="prolific")


def test_someone_who_leaves_twice_is_paid_for_their_answers_once(project, prolific, client):
    add_candidates(project)
    batch = open_batch(project, platform="prolific")
    row, url = prolific.start("leaver")
    work_by_http(client, arrive(client, url).url, most=3)
    row["status"] = "RETURNED"
    prolific.submissions["again"] = row | {"id": "again", "status": "TIMED-OUT"}
    finish(client, prolific, batch)
    assert prolific.bonuses == [f"{row['id']},0.20"]


def test_an_admin_can_take_over_a_payment_that_is_refused_for_days(
    project, ada, as_user, prolific, client
):
    add_candidates(project)
    batch = open_batch(project, platform="prolific")
    prolific.order_bonus = lambda body: refuse("The participant has closed their account.")
    finish(client, prolific, batch, seconds=200)
    failing = list(Payment.objects.filter(state="due"))
    with pytest.raises(Conflict):
        payments.decide(failing[0], "was_paid")
    Payment.objects.update(created=F("created") - payments.HOLD)
    page = as_user(ada).get(f"/projects/{project.pk}/crowd/batches/{batch.pk}/").text
    assert page.count("I will pay it myself") == 2
    for payment in failing:
        payments.decide(payment, "was_paid")
    advance(batch)
    assert (batch.state, batch.problem, prolific.bonuses) == ("finished", "", [])
