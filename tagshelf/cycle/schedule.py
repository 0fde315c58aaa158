"""Starting turns at their weekly hour."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from foundation.errors import Refused
from tagshelf.cycle import turns
from tagshelf.models import Cycle, CyclePlan

logger = logging.getLogger(__name__)


def next_start(plan: CyclePlan, after: datetime) -> datetime | None:
    if not plan.scheduled:
        return None
    local = timezone.localtime(after)
    day = local + timedelta(days=(plan.weekday - local.weekday()) % 7)
    start = day.replace(hour=plan.hour, minute=0, second=0, microsecond=0)
    return start if start > after else start + timedelta(weeks=1)


def keep_turning(now: datetime) -> None:
    """Start the turns that are due, and move all on. One still under way costs a week's start."""
    for plan in CyclePlan.objects.filter(next_start__lte=now):
        with transaction.atomic(), suppress(Refused):
            CyclePlan.objects.filter(pk=plan.pk).update(next_start=next_start(plan, now))
            turns.start(plan.project)
    for cycle in Cycle.objects.filter(finished=None):
        try:
            turns.advance(cycle)
        except Exception:  # one project's trouble must not hold up the others
            logger.exception("Turn %s of project %s is stuck", cycle.number, cycle.project_id)
