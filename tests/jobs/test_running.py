from datetime import timedelta

import pytest
from django.utils import timezone

from foundation.errors import Refused
from jobs import leases, queueing, running
from jobs.models import Job
from jobs.queueing import enqueue
from jobs.registry import handler
from jobs.scheduler import Scheduler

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


def abandon(job):
    Job.objects.filter(pk=job.pk).update(lease_until=timezone.now() - timedelta(seconds=1))
    leases.recover(leases.expired())


def test_a_worker_that_lost_its_lease_leaves_its_successors_parts_alone():
    enqueue("test.squares", args={"all": [2]})
    stale = leases.claim(leases.due())
    abandon(stale)
    successor = leases.claim(leases.due())
    enqueue("test.square", args={"n": 2}, parent=successor)
    running.execute(stale)
    assert [child.state for child in successor.children.all()] == ["queued"]


@pytest.mark.parametrize(("attempts", "state"), [(1, "queued"), (3, "failed")])
def test_the_parts_of_a_job_whose_worker_died_are_cancelled(attempts, state):
    parent = enqueue("test.squares", args={"all": [2]})
    Job.objects.update(state="running", attempts=attempts)
    enqueue("test.square", args={"n": 2}, parent=parent)
    abandon(parent)
    assert list(Job.objects.order_by("pk").values_list("state", flat=True)) == [state, "cancelled"]


def test_a_job_that_was_cancelled_while_it_ran_is_not_tried_again():
    job = enqueue("test.flaky")
    claimed = leases.claim(leases.due())
    queueing.cancel(job)
    running.execute(claimed)
    assert Job.objects.get().state == "cancelled"


def test_a_faulty_listener_does_not_keep_a_job_from_ending(monkeypatch):
    heard = []
    monkeypatch.setattr(leases, "listeners", lambda: [lambda job: 1 / 0, heard.append])
    job = ran("test.square", n=3)
    assert (job.state, heard, heard[0].state) == ("done", [job], "done")


@handler("test.quoting", "Quoting")
def quoting(run):
    text = "a\0b\ud800"
    run.progress(0, text)
    run.log(text)
    raise Refused(text)


def test_a_message_may_quote_characters_that_the_database_refuses():
    job = ran("test.quoting")
    assert (job.state, job.stage, job.error) == ("failed", "ab?", "ab?")


def test_work_asked_for_in_a_transaction_is_not_left_to_a_twin_that_started_too_soon(
    django_capture_on_commit_callbacks,
):
    twin = enqueue("test.flaky")
    with django_capture_on_commit_callbacks(execute=True):
        assert enqueue("test.flaky", wake_worker=False) == twin
        leases.claim(leases.due())
    assert list(Job.objects.order_by("pk").values_list("state", flat=True)) == ["running", "queued"]


def test_the_scheduler_says_which_queues_need_a_worker(monkeypatch):
    monkeypatch.setattr("jobs.broker.wake", lambda queue: True)
    scheduler = Scheduler()
    assert "webhooks" not in scheduler.tick()
    enqueue("annotation.webhook", wake_worker=False)
    assert "webhooks" in scheduler.tick()


def test_a_job_whose_project_is_gone_says_so():
    job = enqueue("annotation.fetch", 987654)
    running.drain()
    job.refresh_from_db()
    assert (job.state, job.error) == ("failed", "The project has been deleted.")
