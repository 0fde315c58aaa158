"""What the weekly cycle and the dashboard ask of the crowd."""

from typing import NamedTuple

from django.urls import reverse

from annotation.models import Project
from crowd import batches, budgets, payments, platforms, questions, reports
from crowd.models import Batch, CrowdSettings, Platform, Question, locked


class Outcome(NamedTuple):
    finished: bool
    waiting_for: str
    questions: int
    accepted: int
    rejected: int
    unsure: int
    added: int
    cost_cents: int
    currency: str


def open_weekly_batch(
    project: Project, key: str, limit: int = 2000, return_limit: int = 100
) -> Batch | None:
    """The batch for this `key`, made on the first call. None if there is nothing to ask or spend.

    If it would cost money, it stays a draft for an admin, unless there is a standing weekly amount.
    """
    with locked(project.pk) as settings:
        if batch := project.crowd_batches.filter(key=key).first():
            return batch
        if not limit or not questions.askable(project).exists():
            return None
        platforms.check(Batch(currency=settings.currency, **settings.options()))
        money = budgets.left_in_project(settings)
        if settings.weekly_cents:
            money = min(money, budgets.left_this_week(settings))
        if budgets.prices(settings, settings.currency).budget(1) > money:
            return None
        batch = batches.draft(project, limit, money, key=key, return_limit=return_limit)
        if settings.weekly_cents or not _spends_once_open(batch, settings):
            batches.confirm(batch, None)
        return batch


def _spends_once_open(batch: Batch, settings: CrowdSettings) -> bool:
    """On the hosted pages, anyone with a link from an earlier batch can start earning."""
    if batch.platform != Platform.HOSTED:
        return True
    people = batch.project.crowd_workers.filter(
        platform=Platform.HOSTED, blocked_at=None, simulated=False
    )
    return bool(batch.pay_cents) and (bool(settings.shared_link) or people.exists())


def outcome(batch: Batch) -> Outcome:
    batch.refresh_from_db()
    tally = reports.tally(batch)
    return Outcome(
        finished=batch.state == Batch.State.FINISHED,
        waiting_for=needs_admin(batch) or _waits_for_workers(batch, tally),
        questions=batch.size,
        accepted=tally.accepted,
        rejected=tally.rejected,
        unsure=tally.unsure,
        added=tally.added,
        cost_cents=tally.spent_cents,
        currency=batch.currency,
    )


def needs_attention(project: Project) -> list[tuple[str, str]]:
    """Sentences for the dashboard, each with the page on which to act."""
    unfinished = project.crowd_batches.exclude(state=Batch.State.FINISHED).order_by("pk")
    return [
        (sentence, reverse("crowd:batch", args=[project.pk, batch.pk]))
        for batch in unfinished
        if (sentence := needs_admin(batch))
    ]


def needs_admin(batch: Batch) -> str:
    name = f"crowd {batch.name.lower()}"
    if batch.state == Batch.State.DRAFT:
        return f"Confirm or discard {name}"
    if batch.state == Batch.State.FINISHED:
        return ""
    if batch.problem:
        return f"Look at {name}. {batch.problem}"
    if payments.awaiting_admin(batch).exists():
        return f"Decide on a payment in {name}"
    if lacks_workers(batch):
        return f"Invite more workers to {name}"
    return ""


def lacks_workers(batch: Batch) -> bool:
    """Whether an open hosted batch has a question that none of the known workers may answer."""
    if batch.platform != Platform.HOSTED or batch.state != Batch.State.OPEN:
        return False
    crowd = batch.project.crowd_workers.filter(platform=Platform.HOSTED, blocked_at=None)
    if not batch.simulated:
        crowd = crowd.filter(simulated=False)
    return batch.questions.filter(state=Question.State.OPEN, wanted__gt=crowd.count()).exists()


def _waits_for_workers(batch: Batch, tally: reports.Tally) -> str:
    if batch.state == Batch.State.FINISHED:
        return ""
    return f"The crowd has decided {tally.decided:,} of {batch.size:,} terms"
