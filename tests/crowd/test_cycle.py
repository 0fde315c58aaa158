from datetime import timedelta

import pytest
from django.db.models import F

from annotation.team import removal
from crowd import batches, cycle
from crowd.advancing import advance
from crowd.models import Batch
from foundation.errors import Refused
from jobs.models import Job
from jobs.queueing import enqueue
from tests.crowd.helpers import add_candidates, hire, work


def test_a_hosted_batch_opens_once_for_a_key_and_its_jobs_finish_it(project, run_jobs):
    add_candidates(project)
    batches.change_settings(project, qualifying=False)
    batch = cycle.open_weekly_batch(project, "week-1")
    assert cycle.open_weekly_batch(project, "week-1") == batch
    assert cycle.outcome(batch).waiting_for == "Invite more workers to crowd batch 1"
    for worker in hire(project, "A", "B"):
        work(worker)
    Job.objects.all().delete()  # as if they had failed
    enqueue("crowd.poll")
    run_jobs()
    assert cycle.outcome(batch) == cycle.Outcome(True, "", 6, 4, 2, 0, 0, 12, "USD")


def test_there_is_no_batch_without_candidates_or_money(project):
    assert cycle.open_weekly_batch(project, "week-1") is None
    add_candidates(project)
    batches.change_settings(project, budget_cents=3)
    assert cycle.open_weekly_batch(project, "week-1") is None


def test_without_a_standing_amount_nothing_reaches_a_paid_platform(project, mturk, run_jobs):
    add_candidates(project)
    batches.change_settings(project, platform="mturk")
    batch = cycle.open_weekly_batch(project, "week-1")
    enqueue("crowd.poll")
    run_jobs()
    advance(batch)
    assert (batch.state, mturk.calls) == ("draft", {})
    assert [text for text, url in cycle.needs_attention(project)] == [
        "Confirm or discard crowd batch 1"
    ]


def test_a_standing_amount_is_spent_unasked_and_renews_each_week(project, mturk, run_jobs):
    add_candidates(project, 30, 30)
    batches.change_settings(project, platform="mturk", weekly_cents=150)
    first = cycle.open_weekly_batch(project, "a")
    run_jobs()
    assert mturk.hits and first.size < 60
    cycle.open_weekly_batch(project, "b")
    assert sum(Batch.objects.values_list("budget_cents", flat=True)) <= 150
    Batch.objects.update(confirmed_at=F("confirmed_at") - timedelta(days=7))
    assert cycle.open_weekly_batch(project, "c").state == "open"


def test_a_project_that_may_owe_workers_cannot_be_deleted(project):
    add_candidates(project)
    batch = cycle.open_weekly_batch(project, "a")
    work(*hire(project, "A"))
    with pytest.raises(Refused, match="may still owe"):
        removal.delete(project, project.name)
    batches.cancel(batch)
    advance(batch)
    removal.delete(project, project.name)
    assert not Batch.objects.exists()


@pytest.mark.parametrize(
    ("changes", "state"),
    [({}, "draft"), ({"pay_cents": 0}, "open"), ({"weekly_cents": 500}, "open")],
)
def test_workers_who_have_a_link_earn_nothing_that_no_admin_agreed_to(project, changes, state):
    add_candidates(project)
    hire(project, "A")
    batches.change_settings(project, **changes)
    assert cycle.open_weekly_batch(project, "week-1").state == state
