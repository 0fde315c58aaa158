"""What batches and projects have spent, and what they may still spend."""

from datetime import datetime, time, timedelta

from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from crowd import fees
from crowd.models import Batch, CrowdSettings, Options, Payment


def prices(options: Options, currency: str) -> fees.Prices:
    return fees.Prices(
        options.platform, options.rule, options.pay_cents, currency, options.qualifying
    )


def total(payments: QuerySet[Payment]) -> int:
    """Paid or owed, with the platform's fees."""
    standing = payments.exclude(state=Payment.State.REJECTED)
    return standing.aggregate(cents=Sum(F("cents") + F("fee_cents"), default=0))["cents"]


def spent(batch: Batch) -> int:
    return total(batch.payments.all())


def committed(batches: QuerySet[Batch]) -> int:
    """An active batch holds its whole budget, and a finished one what it spent."""
    real = batches.filter(simulated=False, sandbox=False)
    held = real.filter(state__in=Batch.ACTIVE).aggregate(cents=Sum("budget_cents", default=0))
    finished = real.filter(state=Batch.State.FINISHED)
    return held["cents"] + total(Payment.objects.filter(batch__in=finished))


def left_in_project(settings: CrowdSettings) -> int:
    return settings.budget_cents - committed(Batch.objects.filter(project=settings.project_id))


def left_this_week(settings: CrowdSettings) -> int:
    today = timezone.localdate()
    monday = datetime.combine(today - timedelta(days=today.weekday()), time())
    scheduled = Batch.objects.filter(
        project=settings.project_id, confirmed_at__gte=timezone.make_aware(monday)
    ).exclude(key="")
    return settings.weekly_cents - committed(scheduled)
