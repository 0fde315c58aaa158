from datetime import timedelta

import pytest
from django.utils import timezone

from foundation.errors import Refused
from jobs import leases, queueing, running
from jobs.models import Job
from jobs.queueing import enqueue
from jobs.registry import handler

pytestmark = pytest.mark.django_db


@handler("test.square", "Square")
def square(run):
    if run.args["n"] < 0:
        raise Refused("Negative.")
    run.log("Squaring")
    return run.args["n"] ** 2


@handler("test.squares", "Squares")
def squares(run):
    return run.fan_out("test.square", [{"n": n} for n in run.args["all"]])


@handler("test.cancelled", "Cancelled midway")
def cancelled_midway(run):
    queueing.cancel(Job.objects.get(pk=run.job.pk))
    run.progress(0.5, "Half")
    return "went on"


@handler("test.flaky", "Flaky", attempts=2)
def flaky(run):
    raise running.Retry("The line is busy.", timedelta())


def ran(name, **args):
    job = enqueue(name, args=args)
    running.drain()
    job.refresh_from_db()
    return job


def test_a_job_keeps_its_result_and_log():
    job = ran("test.square", n=3)
    assert (job.state, job.result) == ("done", 9)
    assert job.log.endswith("Squaring\n")


def test_one_worker_is_enough_for_work_that_fans_out():
    assert ran("test.squares", all=[3, 1, 2]).result == [9, 1, 4]


def test_a_failed_part_fails_the_whole_and_cancels_the_rest():
    job = ran("test.squares", all=[-1, 2])
    assert (job.state, job.error) == ("failed", "Negative.")
    assert [child.state for child in job.children.order_by("pk")] == ["failed", "cancelled"]


def test_a_cancelled_job_stops_at_its_next_step():
    job = ran("test.cancelled")
    assert (job.state, job.result) == ("cancelled", None)


def test_a_passing_fault_is_tried_a_limited_number_of_times():
    job = ran("test.flaky")
    assert (job.state, job.attempts) == ("failed", 2)
    assert "The line is busy." in job.error


def test_twins_wait_as_one_and_never_run_together():
    first = enqueue("test.flaky")
    assert enqueue("test.flaky") == first
    assert leases.claim(leases.due()) == first
    assert enqueue("test.flaky") != first
    assert leases.claim(leases.due()) is None


def test_a_worker_that_lost_its_lease_cannot_finish_the_job():
    enqueue("test.square", args={"n": 2})
    stale = leases.claim(leases.due())
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    leases.recover(Job.objects.filter(lease_until__lt=timezone.now()))
    running.drain()
    leases.finish(stale, Job.State.FAILED, error="late")
    assert Job.objects.values_list("state", "result", "attempts").get() == ("done", 4, 2)


def test_a_real_worker_is_woken_through_the_broker(worker):
    assert queueing.wait(enqueue("annotation.release"), 120).state == "done"
