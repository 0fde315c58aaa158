"""What an admin does with a batch: draft it, confirm it, give it more money, cancel it."""

from bisect import bisect_right
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Max
from django.utils import timezone

from annotation.models import Project
from crowd import budgets, platforms, questions, wakeups
from crowd.models import Batch, CrowdSettings, Platform, locked
from foundation.errors import Conflict, Refused
from foundation.templatetags.display import money

LARGEST = 5000
MOST_CENTS = 10**9


def draft(
    project: Project, size: int = 2000, budget_cents: int | None = None, **options: Any
) -> Batch:
    """Price a batch of the best candidates, as many as the money allows. Nothing is posted."""
    with locked(project.pk) as settings:
        batch = Batch(project=project, currency=settings.currency, **settings.options() | options)
        batch.sandbox &= batch.platform == Platform.MTURK
        platforms.check(batch)
        available = questions.askable(project)[: min(size, LARGEST)].count()
        if not available:
            raise Refused("There are no candidate terms to ask about.")
        prices = budgets.prices(batch, batch.currency)
        left = max(0, budgets.left_in_project(settings))
        limit = left if budget_cents is None else min(left, budget_cents)
        batch.size = bisect_right(range(1, available + 1), limit, key=prices.budget)
        if not batch.size:
            source = "is left of the project’s budget" if limit == left else "is the budget given"
            raise Refused(
                f"Even one term needs a budget of {money(prices.budget(1), batch.currency)}, and "
                f"{money(limit, batch.currency)} {source}. Raise that budget, or lower the pay."
            )
        batch.budget_cents = prices.budget(batch.size)
        batch.number = project.crowd_batches.aggregate(last=Max("number", default=0))["last"] + 1
        batch.save()
        return batch


def confirm(batch: Batch, user: User | None) -> None:
    """Open a draft. Without a user, the caller vouches that the schedule may spend this."""
    with locked(batch.project_id) as settings:
        batch.refresh_from_db()
        if batch.state != Batch.State.DRAFT:
            raise Conflict(f"{batch.name} is {batch.get_state_display().lower()} already.")
        platforms.check(batch)
        if batch.currency != settings.currency:
            raise Refused("The project’s currency has changed since this draft. Make a new one.")
        _require(settings, batch.budget_cents)
        batch.state, batch.unloaded = Batch.State.OPEN, batch.size
        batch.confirmed_by, batch.confirmed_at = user, timezone.now()
        batch.closes_at = batch.confirmed_at + timedelta(days=batch.days)
        batch.save()
        if not questions.load(batch):
            raise Refused("The candidates have all been asked or decided since this draft.")
        questions.renew_gold(batch.project)
        wakeups.advance_soon(batch)


def raise_budget(batch: Batch, budget_cents: int) -> None:
    with locked(batch.project_id) as settings:
        batch.refresh_from_db()
        if batch.state not in Batch.ACTIVE:
            raise Conflict("Only a batch that is open or closing can be given more money.")
        if budget_cents < batch.budget_cents:
            raise Refused(
                "A budget cannot go down, because work may have been promised against it. "
                "Cancel the batch to stop spending."
            )
        _require(settings, budget_cents - batch.budget_cents)
        batch.budget_cents = budget_cents
        batch.save(update_fields=["budget_cents"])
        wakeups.advance_soon(batch)


def cancel(batch: Batch) -> None:
    """Stop asking. Work already done is paid, and undecided terms become candidates again."""
    with locked(batch.project_id):
        Batch.objects.filter(pk=batch.pk, state=Batch.State.DRAFT).update(
            state=Batch.State.FINISHED,
            ending=Batch.Ending.CANCELLED,
            size=0,
            finished_at=timezone.now(),
        )
        begin_closing(batch, Batch.Ending.CANCELLED)
        if batch.state == Batch.State.CLOSING:
            wakeups.advance_soon(batch)


def begin_closing(batch: Batch, ending: str) -> None:
    with locked(batch.project_id):
        batch.refresh_from_db()
        if batch.state == Batch.State.OPEN:
            batch.state, batch.ending = Batch.State.CLOSING, ending
            batch.size, batch.unloaded = batch.size - batch.unloaded, 0
            batch.save(update_fields=["state", "ending", "size", "unloaded"])


def change_settings(project: Project, **changes: Any) -> CrowdSettings:
    with locked(project.pk) as settings:
        committed = budgets.committed(project.crowd_batches.all())
        if committed and changes.get("currency", settings.currency) != settings.currency:
            raise Refused(f"This project has spent in {settings.currency}, so it keeps to that.")
        if changes.get("budget_cents", committed) < committed:
            raise Refused(
                f"The budget cannot be under the {money(committed, settings.currency)} that "
                "batches have spent or hold. Cancel open batches to free what they hold."
            )
        for name, value in changes.items():
            setattr(settings, name, value)
        settings.save()
        return settings


def _require(settings: CrowdSettings, cents: int) -> None:
    left = budgets.left_in_project(settings)
    if cents > left:
        raise Refused(
            f"This needs {money(cents, settings.currency)}, and {money(left, settings.currency)} "
            "is left of the project’s budget. Raise it in the crowd settings."
        )
