"""Asking for a job, waiting for it and cancelling it."""

import time
from collections.abc import Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from jobs.leases import cancel_all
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


def active_or_new(name: str, project_id: int) -> Job:
    """For pages that refresh themselves: `enqueue` would line up another behind a running job."""
    active = Job.objects.filter(name=name, project_id=project_id, state__in=Job.ACTIVE)
    return active.first() or enqueue(name, project_id)


def _store(job: Job) -> Job:
    while True:
        waiting = Job.objects.filter(key=job.key, state=Job.State.QUEUED)
        if job.key and (twin := waiting.first()):
            waiting.filter(run_after__gt=job.run_after).update(run_after=job.run_after)
            if connection.in_atomic_block:
                transaction.on_commit(partial(_store_if_missed, job, twin))
            return twin
        try:
            with transaction.atomic():
                job.save()
            return job
        except IntegrityError:
            if not job.key:
                raise


def _store_if_missed(job: Job, twin: Job) -> None:
    """On PostgreSQL the twin can start before the caller commits, and not see what it wrote."""
    if Job.objects.filter(pk=twin.pk, attempts__gt=twin.attempts).exists():
        _store(job)


def wake(queue: str) -> None:
    from jobs import broker  # Celery takes a while to load, and most requests never need it

    broker.wake(queue)


def cancel(job: Job) -> None:
    """Cancel a waiting job now. A running one stops when it next reports progress."""
    with transaction.atomic():
        cancel_all(Job.objects.filter(pk=job.pk))
        cancel_all(job.children.all())
    job.refresh_from_db()


def wait(job: Job, seconds: float) -> Job:
    """Wait until a worker has ended the job or the time is up, and return it as it then is."""
    deadline, pause = time.monotonic() + seconds, 0.02
    while job.active and time.monotonic() < deadline:
        time.sleep(pause)
        pause = min(pause * 1.3, 0.5)
        job.refresh_from_db()
    return job
