"""Work that was done is paid. Only an admin rejects."""

from datetime import timedelta

from django.db.models import F, Q
from django.utils import timezone

from crowd import wakeups
from crowd.models import Batch, Payment, locked
from crowd.platforms.base import Marketplace, PlatformError
from foundation.errors import Conflict, Refused

State = Payment.State

HOLD = timedelta(days=3)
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
    for payment in batch.payments.filter(Q(state=State.DUE) | Q(state=State.REJECTING)):
        act = marketplace.pay if payment.state == State.DUE else marketplace.reject
        try:
            batch.payments.filter(pk=payment.pk).update(state=act(payment))
        except PlatformError as error:
            if not error.refused:
                raise
            failures.append(error)
    if failures:
        raise failures[0]


def decide(payment: Payment, decision: str, reason: str = "") -> None:
    """An admin's word on a held payment, or on a bonus that may or may not have gone out."""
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
        elif (payment.state, decision) == (State.UNCERTAIN, "was_paid"):
            row.update(state=State.PAID)
        else:
            raise Conflict(f"That cannot be done: the payment is “{payment.get_state_display()}”.")
        wakeups.advance_soon(batch)
