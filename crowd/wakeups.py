"""Asks for the job that moves a batch on."""

from datetime import timedelta

from django.db.models import F

from crowd.models import Batch, Platform
from jobs import queueing

GATHER = timedelta(seconds=3)  # answers that arrive together are weighed together


def advance_soon(batch: Batch, delay: timedelta = timedelta()) -> None:
    """One batch never has two of these jobs running, which the outside calls rely on."""
    name = "crowd.advance" if batch.platform == Platform.HOSTED else "crowd.exchange"
    queueing.enqueue(name, args={"batch": batch.pk}, key=str(batch.pk), delay=delay)


def mark_stale(batch: Batch) -> None:
    Batch.objects.filter(pk=batch.pk).update(changes=F("changes") + 1)
