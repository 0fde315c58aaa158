"""The queries that run for every answer, as SQL that SQLite and PostgreSQL both accept.

Each touches a row or two by an index. Having the ORM build them anew took most of the time of a
request. The rules for when they run are in assignments.py and answers.py.

`annotator_id + 0` keeps a lookup by item from walking a person's history: see `lookups.unindexed`.
"""

import math
from typing import TypeVar

from django.db import connection, models

from annotation.models import Annotation, Assignment, Item

Row = TypeVar("Row", bound=models.Model)


def _select(model: type[Row], rest: str, *values: float | str | None) -> list[Row]:
    return list(model._base_manager.raw(f"SELECT * FROM {model._meta.db_table} {rest}", values))


def _rows(query: str, *values: float | str | None) -> list[tuple[str, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(query, values)
        return cursor.fetchall()


def _update(model: type[models.Model], rest: str, *values: float | str | None) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE {model._meta.db_table} SET {rest}", values)
        return cursor.rowcount > 0


def own_assignment(project_id: int, user_id: int, pk: int) -> Assignment | None:
    where = "WHERE id = %s AND annotator_id = %s AND project_id = %s"
    return next(iter(_select(Assignment, where, pk, user_id, project_id)), None)


def leases(project_id: int, user_id: int) -> list[Assignment]:
    where = "WHERE annotator_id = %s AND project_id = %s AND state = 'leased' ORDER BY id"
    return _select(Assignment, where, user_id, project_id)


def last_answered(project_id: int, user_id: int) -> Assignment | None:
    rest = "WHERE annotator_id = %s AND project_id = %s AND state = 'done' ORDER BY id DESC LIMIT 1"
    return next(iter(_select(Assignment, rest, user_id, project_id)), None)


def lock_item(pk: int) -> Item:
    """Within a transaction. On SQLite, that already holds the only write lock."""
    lock = "FOR UPDATE" if connection.features.has_select_for_update else ""
    return _select(Item, f"WHERE id = %s {lock}", pk)[0]


def annotations_of(item: Item) -> list[Annotation]:
    return _select(Annotation, "WHERE item_id = %s ORDER BY id", item.pk)


def type_codes(project_id: int) -> list[str]:
    query = "SELECT code FROM annotation_termtype WHERE project_id = %s ORDER BY id"
    return [code for (code,) in _rows(query, project_id)]


def brand_and_category(item: Item) -> tuple[str, ...]:
    """Those of one of the item's products, if it has any."""
    query = "SELECT brand, category FROM annotation_product WHERE item_id = %s LIMIT 1"
    return next(iter(_rows(query, item.pk)), ())


def first_waiting(
    project_id: int, user_id: int, lowest: float = -math.inf, highest: float = math.inf
) -> Item | None:
    """The head of `assignments.waiting_for`, between two priorities."""
    rest = """
        AS item WHERE project_id = %s AND slots > 0 AND priority BETWEEN %s AND %s
        AND NOT EXISTS (
            SELECT 1 FROM annotation_assignment
            WHERE item_id = item.id AND annotator_id + 0 = %s AND NOT (state = 'released')
        )
        ORDER BY priority DESC LIMIT 1
    """
    return next(iter(_select(Item, rest, project_id, lowest, highest, user_id)), None)


def take_slot(item: Item, wanted: int) -> bool:
    """Take a free place, unless the item's round or overlap has changed since it was read."""
    rest = """
        wanted = %s, slots = CASE WHEN wanted = 0 THEN %s ELSE slots END - 1
        WHERE id = %s AND round = %s AND wanted = %s AND slots > 0
    """
    return _update(Item, rest, wanted, wanted, item.pk, item.round, item.wanted)


def mark_answered(assignment: Assignment) -> bool:
    """Close the person's place on the item in that round, and say whether they had one."""
    rest = """
        state = 'done'
        WHERE item_id = %s AND annotator_id + 0 = %s AND round = %s AND state IN ('leased', 'done')
    """
    return _update(Assignment, rest, assignment.item_id, assignment.annotator_id, assignment.round)


def close_item(item: Item, state: Item.State, label: Annotation | None) -> None:
    rest = "state = %s, label_id = %s, slots = 0 WHERE id = %s"
    _update(Item, rest, state.value, label.pk if label else None, item.pk)
