"""What Prolific's participants are owed beyond a session's reward."""

from decimal import Decimal
from functools import partial
from math import ceil
from statistics import median

from crowd import budgets, fees
from crowd.models import OutsideCall, Payment, Study
from crowd.platforms.base import Marketplace, PlatformError
from crowd.platforms.prolific_client import ABANDONED, SUBMITTED, Client
from foundation.templatetags.display import money


def owe(study: Study) -> None:
    """Top up to the minimum hourly pay, and pay for the answers of those who left early."""
    batch = study.batch
    paid = batch.visits.filter(status__in=SUBMITTED).exclude(status="REJECTED")
    times = [visit.seconds for visit in paid if visit.seconds is not None]
    fair = fees.least_reward(median(times), batch.currency) if times else 0
    owed = [(visit, fair - study.reward_cents, "Minimum hourly pay.") for visit in paid]
    left = batch.visits.filter(status__in=ABANDONED).exclude(worker__in=paid.values("worker"))
    # Someone who left twice is paid once, on their first visit.
    for visit in {visit.worker_id: visit for visit in left.order_by("-pk")}.values():
        answers = batch.answers.filter(worker=visit.worker).count()
        cents = min(study.reward_cents, ceil(study.reward_cents * answers / study.questions))
        owed.append((visit, cents, f"Left after {answers} answers."))
    for visit, cents, note in owed:
        if cents > 0:
            fee = ceil(cents * (study.place_cents - study.reward_cents) / study.reward_cents)
            batch.payments.get_or_create(
                work=visit.outside_id,
                bonus=True,
                defaults={
                    "worker": visit.worker,
                    "cents": cents,
                    "fee_cents": fee,
                    "note": note,
                },
            )


def pay(prolific: Marketplace, client: Client, payment: Payment) -> str:
    """Each repeat of this call pays again, and nothing tells whether one went through."""
    batch = prolific.batch
    if (spent := budgets.spent(batch)) > batch.budget_cents:
        raise PlatformError(
            f"Prolific’s minimum pay brings this batch to {money(spent, batch.currency)}, "
            "over its budget. Raise the budget, and the participants get what they are owed.",
            refused=True,
        )
    key = f"bonus:{payment.pk}:{payment.attempt}"
    if earlier := OutsideCall.objects.filter(project=batch.project, key=key).first():
        return Payment.State.PAID if earlier.result else Payment.State.UNCERTAIN
    order = {
        "study_id": batch.study.outside_id,
        "csv_bonuses": f"{payment.work},{Decimal(payment.cents) / 100:.2f}",
    }
    bonus = prolific.once(
        f"{key}:order",
        lambda: str(client.call("POST", "submissions/bonus-payments/", order)["id"]),
    )
    try:
        prolific.once(key, partial(client.call, "POST", f"bulk-bonus-payments/{bonus}/pay/"))
    except PlatformError as error:
        if not error.refused:
            return Payment.State.UNCERTAIN
        OutsideCall.objects.filter(project=batch.project, key=key).delete()
        raise
    return Payment.State.PAID
