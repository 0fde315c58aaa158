"""One page of a list of items, at a cost that does not grow with the project.

A page starts where the last one ended, not at an offset, and nothing is counted. Filters that must
read each item read a bounded stretch: a page may then be short, even empty, and still have a next.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Exists, F, Field, Func, OuterRef, QuerySet, Value
from django.db.models.lookups import GreaterThan, GreaterThanOrEqual, LessThan, LessThanOrEqual

from annotation.browse.filters import Selection, Sort
from annotation.lookups import unindexed
from annotation.models import Comment, Item
from foundation.api import LARGEST_ID
from foundation.errors import Refused

# Most filters fill a page from the first stretch, which is cheap to mark out.
STRETCHES = (5_000, 100_000)
# In any order but that of the ids, items lie all over the table, and cost more to read.
SCATTERED_STRETCHES = (5_000, 25_000)
UNIQUE_KEYS = ("id", "label_id")

Row = dict[str, Any]
Position = tuple[float, int]
"""An item's place in an order: its key, and its id to part equal keys."""

_FIELDS = (
    "id",
    "text",
    "state",
    "industry",
    "interest",
    "quantity",
    "source_id",
    "gold",
    "confidence",
    "suggestion",
    "reason",
)


class Listing(NamedTuple):
    rows: list[Row]
    after: str | None


def rows_of(ids: Sequence[int]) -> list[Row]:
    """What lists show of these items, in this order. A page's body is not among it."""
    flags = Comment.objects.filter(item=OuterRef("pk"), is_flag=True, resolved=False)
    items = Item.everything.filter(pk__in=ids).annotate(flagged=Exists(flags))
    names = (*_FIELDS, "flagged", "label", "labelled_by")
    found = items.values_list(*_FIELDS, "flagged", "label__value", "label__author__username")
    rows = {values[0]: dict(zip(names, values, strict=True)) for values in found}
    return [rows[pk] for pk in ids if pk in rows]


def _position(cursor: str, sort: Sort) -> Position:
    try:
        key, pk = cursor.split("_")
        position = (float if sort.key == "confidence" else int)(key), int(pk)
        if all(0 <= part <= LARGEST_ID and math.isfinite(part) for part in position):
            return position
    except ValueError:
        pass
    raise Refused("This link to a later page is broken. Start again from the first page.")


def _pair(*parts: Any) -> Func:
    return Func(*parts, function="", output_field=Field())


def _compare(lookup: Any, position: Position, sort: Sort) -> Any:
    if sort.key in UNIQUE_KEYS:
        return lookup(F(sort.key), position[0])
    return lookup(_pair(F(sort.key), F("id")), _pair(*map(Value, position)))


def _past(position: Position, sort: Sort) -> Any:
    return _compare(LessThan if sort.descending else GreaterThan, position, sort)


def _up_to(position: Position, sort: Sort) -> Any:
    return _compare(GreaterThanOrEqual if sort.descending else LessThanOrEqual, position, sort)


def _positions(
    items: QuerySet[Item], selection: Selection, after: Position | None
) -> QuerySet[Any]:
    sort = selection.sort
    # A short list is quicker to sort than to pick out of a long index.
    first = unindexed(sort.key) if selection.is_small and sort.key != "id" else F(sort.key)
    keys: list[Any] = [first] if sort.key in UNIQUE_KEYS else [first, F("id")]
    rest = items.filter(_past(after, sort)) if after else items
    order = (key.desc() if sort.descending else key.asc() for key in keys)
    return rest.order_by(*order).values_list(sort.key, "pk")


def page(selection: Selection, cursor: str, size: int) -> Listing:
    sort = selection.sort
    after = _position(cursor, sort) if cursor else None
    found: list[Position] = []
    for stretch in STRETCHES if sort.key == "id" else SCATTERED_STRETCHES:
        items, end = selection.items, None
        if not selection.is_small:
            ahead = _positions(selection.base, selection, after)
            end = next(iter(ahead[stretch - 1 : stretch]), None)
        if end:
            items = items.filter(_up_to(end, sort))
        found += _positions(items, selection, after)[: size + 1 - len(found)]
        after = found[size - 1] if len(found) > size else end
        if len(found) > size or end is None:
            break
    return Listing(rows_of([pk for _, pk in found[:size]]), after and "{}_{}".format(*after))
