"""Moves a batch on as far as it can go now. Safe to stop at any point and to repeat."""

from django.utils import timezone

from crowd import batches, payments, platforms, questions, settling
from crowd.models import Batch, Payment, Question, locked
from crowd.platforms.base import Marketplace, PlatformError
from foundation.bulk import write_batches


def advance(batch: Batch) -> None:
    """A platform's failure is shown on the batch, and the next poll tries again."""
    if batch.confirmed_at is None:
        return
    try:
        with platforms.connect(batch) as marketplace:
            _advance(batch, marketplace)
        problem = ""
    except PlatformError as error:
        problem = str(error)
    Batch.objects.filter(pk=batch.pk).exclude(problem=problem).update(problem=problem)
    batch.refresh_from_db()


def _advance(batch: Batch, marketplace: Marketplace) -> None:
    if batch.state == Batch.State.FINISHED:
        marketplace.pass_on_blocks()
        return
    for _ in write_batches(range(batch.unloaded), questions.LOADED_AT_ONCE):
        questions.load(batch)
    # Each of these goes ahead even if another fails: low funds must not stop a cancellation.
    failures = []
    for step in (_collect, _settle, _pass_on_blocks, _pay, _offer, _close):
        batch.refresh_from_db()
        try:
            step(batch, marketplace)
        except PlatformError as error:
            failures.append(error)
    if failures:
        raise failures[0]


def _collect(batch: Batch, marketplace: Marketplace) -> None:
    marketplace.collect()


def _settle(batch: Batch, marketplace: Marketplace) -> None:
    taken_over = batch.questions.filter(state=Question.State.OPEN).exclude(term__state="asked")
    if batch.stale or taken_over.exists():
        settling.settle(batch)


def _pass_on_blocks(batch: Batch, marketplace: Marketplace) -> None:
    marketplace.pass_on_blocks()


def _pay(batch: Batch, marketplace: Marketplace) -> None:
    payments.pay_due(batch, marketplace)


def _offer(batch: Batch, marketplace: Marketplace) -> None:
    if batch.state != Batch.State.OPEN:
        return
    if not batch.unloaded and not batch.questions.filter(state=Question.State.OPEN).exists():
        batches.begin_closing(batch, Batch.Ending.ANSWERED)
    elif batch.closes_at and batch.closes_at <= timezone.now():
        batches.begin_closing(batch, Batch.Ending.EXPIRED)
    elif not marketplace.offer():
        batches.begin_closing(batch, Batch.Ending.SPENT)


def _close(batch: Batch, marketplace: Marketplace) -> None:
    if batch.state != Batch.State.CLOSING or not marketplace.close():
        return
    settling.settle(batch, last=True)
    payments.pay_due(batch, marketplace)
    with locked(batch.project_id):
        batch.refresh_from_db()
        if batch.stale or batch.payments.filter(state__in=Payment.UNSETTLED).exists():
            return
        batch.answers.filter(level=None).delete()
        settling.note_cost(batch)
        batch.state, batch.finished_at = Batch.State.FINISHED, timezone.now()
        batch.save(update_fields=["state", "finished_at"])
