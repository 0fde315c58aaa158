"""Work that was done is paid. Only an admin rejects."""

from datetime import timedelta

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from crowd import wakeups
from crowd.models import Batch, Payment, locked
from crowd.platforms.base import Marketplace, PlatformError
from foundation.errors import Conflict, Refused

State = Payment.State

HOLD = timedelta(days=3)
TO_SEND = (State.DUE, State.REJECTING)
SHORTEST_REASON = {"mturk": 1, "prolific": 100}


def pay_due(batch: Batch, marketplace: Marketplace) -> None:
    """One payment that fails holds up no other."""
    with locked(batch.project_id):
        if batch.hold_blocked:
            fresh = batch.payments.filter(state=State.DUE, note="")
            fresh.exclude(worker__blocked_at=None).update(
                state=State.HELD, note="The worker is blocked."
            )
        batch.payments.filter(state=State.HELD, created__lt=timezone.now() - HOLD).update(
            state=State.DUE
        )
    failures = []
    for payment in batch.payments.filter(state__in=TO_SEND):
        act = marketplace.pay if payment.state == State.DUE else marketplace.reject
        try:
            batch.payments.filter(pk=payment.pk).update(state=act(payment))
        except PlatformError as error:
            if not error.refused:
                raise
            failures.append(error)
    if failures:
        raise failures[0]


def awaiting_admin(batch: Batch) -> QuerySet[Payment]:
    """A payment that has failed for days is among them, or its batch could never finish."""
    waiting = Q(state__in=[State.HELD, State.UNCERTAIN])
    if batch.problem:
        waiting |= Q(state__in=TO_SEND, created__lt=timezone.now() - HOLD)
    return batch.payments.filter(waiting)


def decide(payment: Payment, decision: str, reason: str = "") -> None:
    """An admin's word on a payment that is held, keeps failing, or may or may not have gone out."""
    batch = payment.batch
    with locked(batch.project_id):
        payment.refresh_from_db()
        row = Payment.objects.filter(pk=payment.pk)
        if (payment.state, decision) == (State.HELD, "reject"):
            if len(reason) < SHORTEST_REASON[batch.platform]:
                raise Refused(
                    f"Give the worker a reason. {batch.get_platform_display()} needs one of at "
                    f"least {SHORTEST_REASON[batch.platform]} characters."
                )
            row.update(state=State.REJECTING, note=reason)
        elif payment.state in (State.HELD, State.UNCERTAIN) and decision == "pay":
            row.update(state=State.DUE, attempt=F("attempt") + 1)
        elif decision == "was_paid" and payment in awaiting_admin(batch).exclude(state=State.HELD):
            row.update(state=State.PAID)
        else:
            raise Conflict(f"That cannot be done: the payment is “{payment.get_state_display()}”.")
        wakeups.advance_soon(batch)
