"""Running jobs: progress, log, heartbeat, cancellation, and work shared out to other workers."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.models import TextField, Value
from django.db.models.functions import Concat, Right
from django.utils import timezone

from foundation import faults
from foundation.errors import Refused, storable
from jobs import leases, queueing
from jobs.models import Job
from jobs.registry import handlers

logger = logging.getLogger(__name__)

LOG_CHARACTERS = 100_000

Echo = Callable[[str], None]


class Cancelled(BaseException):
    """Raised inside a job that must stop. No `except Exception` swallows it."""


class Retry(Exception):
    """Raised by a job that met a passing fault, to run again after `delay`."""

    def __init__(self, reason: str, delay: timedelta) -> None:
        super().__init__(reason)
        self.delay = delay


class Run:
    """What a job's function is given."""

    def __init__(self, job: Job, echo: Echo | None = None) -> None:
        self.job = job
        self.args: dict[str, Any] = job.args
        self._echo = echo
        self._reported = 0.0

    @property
    def project_id(self) -> int:
        assert self.job.project_id is not None, f"{self.job.name} needs a project"
        return self.job.project_id

    def progress(self, share: float, stage: str = "") -> None:
        """Report how far the job is, from 0 to 1. Raises Cancelled if it should stop."""
        stage = storable(stage)
        moved_on = stage not in ("", self.job.stage)
        if not moved_on and time.monotonic() - self._reported < 0.5:
            return
        self._reported = time.monotonic()
        self.job.stage = stage or self.job.stage
        if moved_on and self._echo:
            self._echo(stage)
        wanted = leases.unchanged(self.job).filter(cancel_requested=False)
        if not wanted.update(progress=share, stage=self.job.stage, lease_until=leases.lease_end()):
            raise Cancelled

    def log(self, line: str) -> None:
        if self._echo:
            self._echo(line)
        entry = Value(f"{timezone.localtime():%H:%M:%S}  {storable(line)}\n")
        longer = Concat("log", entry, output_field=TextField())
        leases.unchanged(self.job).update(log=Right(longer, LOG_CHARACTERS))

    def fan_out(
        self,
        name: str,
        parts: Sequence[Mapping[str, Any]],
        between: tuple[float, float] = (0, 1),
    ) -> list[Any]:
        """Run a child job for each of `parts`, and return their results in order.

        Idle workers take some and this one does the rest, so one worker is enough. This job's
        progress moves over `between` meanwhile.
        """
        if not parts:
            return []
        with transaction.atomic():
            if not leases.unchanged(self.job).update(lease_until=leases.lease_end()):
                raise Cancelled  # another worker has taken over, and has parts of its own
            ids = [
                queueing.enqueue(name, self.job.project_id, part, parent=self.job).pk
                for part in parts
            ]
        children = Job.objects.filter(parent=self.job, pk__range=(ids[0], ids[-1]))
        start, end = between
        while left := children.exclude(state=Job.State.DONE).count():
            self.progress(end - (end - start) * left / len(ids))
            if broken := children.exclude(state__in=[Job.State.DONE, *Job.ACTIVE]).first():
                raise Refused(broken.error) if broken.error else Cancelled
            if child := leases.claim(leases.due().filter(parent=self.job)):
                execute(child)
            else:
                time.sleep(0.2)
                leases.recover(leases.expired().filter(parent=self.job))
        results = dict(children.values_list("pk", "result"))
        return [results[pk] for pk in ids]


def execute(job: Job, echo: Echo | None = None) -> None:
    """Run a claimed job to its end, and record how it ended."""
    try:
        with _heartbeat(job):
            result = handlers()[job.name].work(Run(job, echo))
        leases.finish(job, Job.State.DONE, result=result, progress=1)
    except Cancelled:
        leases.finish(job, Job.State.CANCELLED)
    except KeyboardInterrupt:
        leases.finish(job, Job.State.CANCELLED)
        raise
    except Retry as retry:
        leases.try_again(job, str(retry), retry.delay)
    except Refused as refusal:
        leases.finish(job, Job.State.FAILED, error=str(refusal))
    except Exception as error:
        logger.exception("Job %s (%s) failed", job.pk, job.name)
        if message := faults.explain(error):
            leases.try_again(job, message, timedelta(seconds=30))
        else:
            leases.finish(job, Job.State.FAILED, error=faults.unexpected(error))


def drain(queue: str | None = None) -> None:
    """Run the due jobs of one queue, or of all, until none is left."""
    while job := leases.claim(leases.due().filter(queue=queue) if queue else leases.due()):
        execute(job)


def run_here(job: Job, echo: Echo) -> Job:
    """Run a job in this process, or wait for the worker that has it. Raises Refused if it fails."""
    while job.active:
        leases.recover(leases.expired())
        if claimed := leases.claim(leases.due().filter(pk=job.pk)):
            execute(claimed, echo)
        else:
            time.sleep(0.5)
        job.refresh_from_db()
    if job.state != Job.State.DONE:
        raise Refused(job.error or "The job was cancelled.")
    return job


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    """Renew the lease from a thread, so that a long silent step does not look like a death."""
    over = threading.Event()
    row = leases.unchanged(job)

    def beat() -> None:
        while not over.wait(settings.JOB_LEASE_SECONDS / 5):
            with suppress(DatabaseError):  # the next beat tries again
                row.update(lease_until=leases.lease_end())
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        over.set()
