from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from annotation.models import Item, Reason
from crowd import simulated
from crowd.quality.simulation import CAREFUL
from foundation.errors import Conflict, Refused
from jobs import leases, queueing
from jobs.models import Job
from tagshelf.cycle import schedule, turns
from tagshelf.models import Cycle, CyclePlan
from termbase import candidates, decisions
from termbase.models import Term
from tests.learning import shop

MONDAY_NOON = datetime(2027, 1, 4, 12, tzinfo=UTC)


@pytest.fixture
def stocked(project):
    shop.stock(project, training=12, held_out=5, open_=30)
    shop.train_fast(project)


def turn(project, **options):
    return turns.run_here(project, lambda line: None, **options)


def crowd_rejects(project, text):
    batch = turns.current(project).batch
    simulated.fill(batch, lambda question: question.text != text, [CAREFUL] * 5)


def test_a_turn_waits_for_the_crowd_then_for_annotators_then_retrains(
    project, stocked, ada, ana, as_user
):
    assert "asking the crowd" in turn(project)
    assert "asking the crowd" in turn(project)
    assert (Cycle.objects.count(), project.crowd_batches.count()) == (1, 1)

    crowd_rejects(project, "Zorvik")
    assert "with the annotators" in turn(project)
    returned = Item.objects.filter(reason=Reason.CROWD_REJECTED, state="open").count()
    assert (
        "Label" in as_user(ana).get(f"/api/projects/{project.pk}/overview/").json()["needs_you"][0]
    )
    assert all("Zorvik" in item.text for item in shop.label_next(project, ana, returned))
    assert "done" in turn(project)

    in_review = candidates.counts(project)["review"]
    decisions.accept(
        project, list(Term.objects.filter(state="review").values_list("pk", flat=True))[:2], ada
    )
    (report,) = as_user(ada).get(f"/api/projects/{project.pk}/cycles/").json()["results"]
    assert (report["items"], report["returned"]) == (47, returned)
    assert (report["crowd"]["accepted"], report["crowd"]["added"]) == (in_review, 2)
    assert project.versions.first().labels > 12


def test_the_wait_for_annotators_has_an_end(project, stocked):
    turn(project)
    crowd_rejects(project, "Zorvik")
    turn(project)
    Cycle.objects.update(step_began=timezone.now() - timedelta(days=3))
    assert turns.advance(turns.current(project)).step == Cycle.Step.RETRAIN


def test_the_plan_limits_questions_and_returned_titles(project, stocked):
    CyclePlan.objects.create(project=project, questions=4, returned=1)
    turn(project)
    simulated.fill(turns.current(project).batch, lambda question: False, [CAREFUL] * 5)
    turn(project)
    cycle = turns.current(project)
    assert (cycle.batch.size, cycle.returned) == (4, 1)


def test_a_turn_resumes_after_its_worker_died(project, stocked):
    cycle = turns.advance(turns.start(project))
    leases.claim(leases.due().filter(pk=cycle.job_id))
    Job.objects.update(lease_until=timezone.now())
    assert "asking the crowd" in turn(project)
    assert Cycle.objects.get() == cycle


def test_two_turns_never_run_at_once(project):
    shop.stock(project, 0, 0, open_=1)
    first = turns.advance(turns.start(project))
    with pytest.raises(Conflict):
        turns.start(project)
    queueing.cancel(first.job)
    assert turns.advance(first).step == Cycle.Step.STOPPED
    assert turns.start(project).number == 2


def test_an_empty_project_is_told_to_import(project):
    with pytest.raises(Refused, match="Import some first"):
        turn(project)


@pytest.mark.parametrize(("weekday", "hour", "days"), [(0, 13, 0), (0, 12, 7), (6, 0, 6)])
def test_the_next_start_is_the_next_such_hour(weekday, hour, days):
    plan = CyclePlan(scheduled=True, weekday=weekday, hour=hour)
    expected = (MONDAY_NOON + timedelta(days=days)).replace(hour=hour)
    assert schedule.next_start(plan, MONDAY_NOON) == expected


def test_the_schedule_starts_one_turn_however_long_the_server_was_down(project, ada, as_user):
    shop.stock(project, 0, 0, open_=1)
    as_user(ada).patch(f"/api/projects/{project.pk}/cycle-plan/", {"scheduled": True})
    schedule.keep_turning(timezone.now())
    assert not Cycle.objects.exists()
    later = timezone.now() + timedelta(weeks=3)
    schedule.keep_turning(later)
    turns.stop(Cycle.objects.get())
    schedule.keep_turning(later)
    assert Cycle.objects.count() == 1
