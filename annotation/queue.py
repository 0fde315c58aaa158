"""The order of the annotators' queue. Higher layers reach annotators through this module alone.

Priorities fall in bands: imports from 0 to 1, a model's ranking from 1 to 2, and above those
the items that a person or the crowd has asked about.
"""

import json
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db import connection, transaction
from django.db.models import F

from annotation.labels import Value
from annotation.models import Assignment, Item, Project, Reason
from foundation.bulk import write_batches

RANKED = 1.0
SECOND_LOOK = 2.0
CROWD_REJECTED = 3.0
SENT_BACK = 4.0


def first_priority(quantity: int, digest: str) -> float:
    """Where an item stands until a model ranks it: popular ones first, equals shuffled."""
    shuffle = int(digest[:8], 16) / 2**32
    return 1 - 1 / (1 + math.log1p(quantity + shuffle))


def offer(items: Iterable[int], reason: Reason, priority: float, detail: str = "") -> int:
    """Put items (by id) before annotators, and return how many there were.

    An item that is already labelled starts a new round, and keeps its label until that ends.
    Gold items stay as they are.
    """
    offered = 0
    for ids in write_batches(items, 500):
        with transaction.atomic():
            rows = Item.objects.filter(pk__in=ids).exclude(gold=True, state=Item.State.DONE)
            states = dict(rows.select_for_update().order_by("pk").values_list("pk", "state"))
            closed = [pk for pk, state in states.items() if state != Item.State.OPEN]
            rows.filter(pk__in=closed).update(
                state=Item.State.OPEN, round=F("round") + 1, wanted=1, slots=1, priority=0
            )
            Assignment.objects.filter(item__in=closed).update(state=Assignment.State.RELEASED)
            rows.filter(priority__lte=priority).update(
                reason=reason, reason_detail=detail, priority=priority
            )
            changed(rows.values("project"))
        offered += len(states)
    return offered


def count_returned(project: Project) -> int:
    """How many of the items that the crowd sent back are still to be labelled."""
    # Two queries that an index serves, in place of one that would read every open item.
    head = Item.everything.filter(project=project, slots__gt=0, priority__gte=CROWD_REJECTED)
    waiting = head.filter(reason=Reason.CROWD_REJECTED)
    leases = Assignment.objects.filter(project=project, state=Assignment.State.LEASED)
    in_hand = leases.filter(item__slots=0, item__reason=Reason.CROWD_REJECTED, is_check=False)
    return waiting.count() + in_hand.values("item").distinct().count()


class Suggested(NamedTuple):
    """A pre-label for an item and, unless `priority` is None, its new place in the queue."""

    item_id: int
    value: Value
    source: str
    confidence: float | None
    priority: float | None = None
    reason: Reason = Reason.UNCERTAIN


def suggest(project: Project, suggestions: Iterable[Suggested]) -> None:
    """Store pre-labels and rankings. What a person or the crowd has put first stays first."""
    table = Item._meta.db_table
    moves = f"%s AND priority < {SECOND_LOOK} AND state = '{Item.State.OPEN}'"
    statement = (
        f"UPDATE {table} SET suggestion = %s, suggested_by = %s, confidence = %s, "
        f"reason = CASE WHEN {moves} THEN %s ELSE reason END, "
        f"priority = CASE WHEN {moves} THEN %s ELSE priority END WHERE id = %s"
    )
    for batch in write_batches(suggestions):
        rows = []
        for item_id, value, source, confidence, priority, reason in sorted(
            batch, key=lambda row: row.item_id
        ):
            ranked = priority is not None
            place = (ranked, reason.value, ranked, priority or 0.0)
            rows.append((json.dumps(value), source, confidence, *place, item_id))
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.executemany(statement, rows)
            changed([project.pk])


def changed(project_ids: Iterable[Any]) -> None:
    """Note that items have entered these projects' queues, or moved up in them."""
    Project.objects.filter(pk__in=project_ids).update(queue_epoch=F("queue_epoch") + 1)
