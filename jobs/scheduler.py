"""The scheduler: starts periodic jobs, recovers abandoned ones, and repeats lost wake-ups."""

import time
from datetime import timedelta

from django.db.models import Q
from django.utils import timezone

from jobs import broker, leases
from jobs.models import Job
from jobs.queueing import enqueue
from jobs.registry import handlers

KEEP_JOBS = timedelta(days=90)
WAKE_AGAIN_SECONDS = 3


class Scheduler:
    """Call `tick` about once a second. Several schedulers do no harm: periodic jobs have keys."""

    def __init__(self) -> None:
        self._last: dict[str, float] = {}

    def tick(self) -> set[str]:
        """Do one round, and return the queues in which jobs are waiting."""
        leases.recover(leases.expired())
        for name, spec in handlers().items():
            if spec.every and self._passed(name, spec.every.total_seconds()):
                enqueue(name, wake_worker=False)
        waiting = set(leases.due().values_list("queue", flat=True))
        for queue in waiting:
            if self._passed(f"wake {queue}", WAKE_AGAIN_SECONDS):
                broker.wake(queue)
        if self._passed("tidy", 300):
            _tidy()
        return waiting

    def _passed(self, what: str, seconds: float) -> bool:
        now = time.monotonic()
        if what in self._last and now - self._last[what] < seconds:
            return False
        self._last[what] = now
        return True


def _tidy() -> None:
    now = timezone.now()
    routine = ~Q(queue__in=Job.NOTABLE_QUEUES) | Q(project_id=None) | Q(parent__finished__lt=now)
    Job.objects.filter(
        Q(finished__lt=now - KEEP_JOBS) | (routine & Q(finished__lt=now - timedelta(hours=1)))
    ).delete()
    broker.drop_delivered()
