"""A job's changes of state. Each is a conditional UPDATE, so only one process makes it."""

import os
import socket
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from jobs.models import Job
from jobs.registry import handlers, listeners


def worker_name(pid: int | None = None) -> str:
    return f"{socket.gethostname()}:{pid or os.getpid()}"


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.JOB_LEASE_SECONDS)


def unchanged(job: Job) -> QuerySet[Job]:
    """The job's row, unless someone else has moved it on since it was read."""
    return Job.objects.filter(pk=job.pk, state=job.state, attempts=job.attempts)


def due() -> QuerySet[Job]:
    """The jobs that a worker could start now."""
    busy = Job.objects.filter(state=Job.State.RUNNING).exclude(key="").values("key")
    waiting = Job.objects.filter(state=Job.State.QUEUED, run_after__lte=timezone.now())
    return waiting.exclude(key__in=busy).order_by("run_after", "pk")


def claim(jobs: QuerySet[Job]) -> Job | None:
    """Take the first of `jobs` that no other worker takes first."""
    while job := jobs.first():
        try:
            with transaction.atomic():
                taken = unchanged(job).update(
                    state=Job.State.RUNNING,
                    attempts=F("attempts") + 1,
                    worker=worker_name(),
                    lease_until=lease_end(),
                )
        except IntegrityError:
            continue  # its twin has just started
        if taken:
            job.refresh_from_db()
            return job
    return None


def finish(job: Job, state: Job.State, **outcome: Any) -> None:
    with transaction.atomic():
        if unchanged(job).update(state=state, finished=timezone.now(), **outcome):
            job.refresh_from_db()
            for listener in listeners():
                listener(job)


def try_again(job: Job, reason: str, delay: timedelta = timedelta()) -> None:
    """Put an interrupted job back in its queue, or end it if it has had its chances."""
    spec = handlers().get(job.name)
    if job.cancel_requested:
        finish(job, Job.State.CANCELLED)
    elif spec is None or job.attempts >= spec.attempts:
        finish(job, Job.State.FAILED, error=f"{reason} Gave up after {job.attempts} attempts.")
    else:
        try:
            with transaction.atomic():
                unchanged(job).update(
                    state=Job.State.QUEUED,
                    stage=f"{reason} Trying again.",
                    run_after=timezone.now() + delay,
                )
        except IntegrityError:
            finish(job, Job.State.CANCELLED, stage=f"{reason} A newer job takes over.")


def recover(abandoned: QuerySet[Job]) -> None:
    """Deal with running jobs whose worker is gone."""
    for job in abandoned.filter(state=Job.State.RUNNING):
        try_again(job, "Its worker stopped.")
