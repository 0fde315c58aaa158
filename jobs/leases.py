"""A job's changes of state. Each is a conditional UPDATE, so only one process makes it."""

import logging
import os
import socket
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import IntegrityError, InterfaceError, OperationalError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from foundation.errors import storable
from jobs.models import Job
from jobs.registry import handlers, listeners

logger = logging.getLogger(__name__)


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


def finish(job: Job, state: Job.State, error: str = "", **outcome: Any) -> None:
    with transaction.atomic():
        ended = timezone.now()
        if unchanged(job).update(state=state, finished=ended, error=storable(error), **outcome):
            cancel_all(job.children.all())
            _tell_listeners(Job.objects.get(pk=job.pk))


def _tell_listeners(job: Job) -> None:
    """A faulty listener must not keep the job from ending. A faulty database undoes both."""
    for listener in listeners():
        try:
            with transaction.atomic():
                listener(job)
        except (OperationalError, InterfaceError):
            raise
        except Exception:
            logger.exception("A listener failed at the end of job %s (%s)", job.pk, job.name)


def cancel_all(jobs: QuerySet[Job]) -> None:
    """Cancel the waiting ones now. A running one stops when it next reports progress."""
    if jobs.filter(state__in=Job.ACTIVE).update(cancel_requested=True):
        for waiting in jobs.filter(state=Job.State.QUEUED):
            finish(waiting, Job.State.CANCELLED)


def try_again(job: Job, reason: str, delay: timedelta = timedelta()) -> None:
    """Put an interrupted job back in its queue, or end it if it has had its chances."""
    spec = handlers().get(job.name)
    if not job.cancel_requested and (spec is None or job.attempts >= spec.attempts):
        finish(job, Job.State.FAILED, error=f"{reason} Gave up after {job.attempts} attempts.")
        return
    wanted = unchanged(job).filter(cancel_requested=False)
    stage, run_after = storable(f"{reason} Trying again."), timezone.now() + delay
    try:
        with transaction.atomic():
            if wanted.update(state=Job.State.QUEUED, stage=stage, run_after=run_after):
                cancel_all(job.children.all())  # the next attempt shares its work out anew
            else:
                finish(job, Job.State.CANCELLED)
    except IntegrityError:
        finish(job, Job.State.CANCELLED, stage=storable(f"{reason} A newer job takes over."))


def expired() -> QuerySet[Job]:
    """The running jobs whose worker has not been heard from."""
    return Job.objects.filter(state=Job.State.RUNNING, lease_until__lt=timezone.now())


def recover(abandoned: QuerySet[Job]) -> None:
    """Deal with running jobs whose worker is gone."""
    running = abandoned.filter(state=Job.State.RUNNING)
    for pk in running.values_list("pk", flat=True):
        with transaction.atomic():
            # Read again: its worker may only have been waiting for the same lock as this process.
            if job := running.select_for_update().filter(pk=pk).first():
                try_again(job, "Its worker stopped.")
