"""Asking for a job, waiting for it and cancelling it."""

import time
from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils import timezone

from jobs.leases import finish
from jobs.models import Job
from jobs.registry import handlers


def enqueue(
    name: str,
    project_id: int | None = None,
    args: Mapping[str, Any] | None = None,
    *,
    key: str = "",
    delay: timedelta = timedelta(),
    parent: Job | None = None,
    wake_worker: bool = True,
) -> Job:
    """Store a job, and wake a worker once the caller's transaction has committed.

    Jobs with the same name, project and `key` run one after another, and asking while one of them
    waits returns that one. A job without arguments always counts as having a key.
    """
    spec = handlers()[name]
    job = Job(
        name=name,
        label=spec.label,
        queue=spec.queue,
        project_id=project_id,
        args=dict(args or {}),
        key=f"{name}:{project_id}:{key}" if key or not args else "",
        parent=parent,
        run_after=timezone.now() + delay,
    )
    job = _store(job)
    if wake_worker and not delay:
        transaction.on_commit(partial(wake, job.queue))
    return job


def _store(job: Job) -> Job:
    while True:
        waiting = Job.objects.filter(key=job.key, state=Job.State.QUEUED)
        if job.key and (twin := waiting.first()):
            waiting.filter(run_after__gt=job.run_after).update(run_after=job.run_after)
            return twin
        try:
            with transaction.atomic():
                job.save()
            return job
        except IntegrityError:
            if not job.key:
                raise


def wake(queue: str) -> None:
    from jobs import broker  # Celery takes a while to load, and most requests never need it

    broker.wake(queue)


def cancel(job: Job) -> None:
    """Cancel a waiting job now. A running one stops when it next reports progress."""
    family = Job.objects.filter(Q(pk=job.pk) | Q(parent=job), state__in=Job.ACTIVE)
    family.update(cancel_requested=True)
    for waiting in family.filter(state=Job.State.QUEUED):
        finish(waiting, Job.State.CANCELLED)
    job.refresh_from_db()


def wait(job: Job, seconds: float) -> Job:
    """Wait until a worker has ended the job or the time is up, and return it as it then is."""
    deadline, pause = time.monotonic() + seconds, 0.02
    while job.active and time.monotonic() < deadline:
        time.sleep(pause)
        pause = min(pause * 1.3, 0.5)
        job.refresh_from_db()
    return job
