"""A shop's products: added once, and updated when a later file names them again."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from django.db import connection

from annotation.imports import journal
from annotation.models import Item, Product, Project

FIELDS = ("item_id", "url", "brand", "category")


def save(
    project: Project,
    id_kind: str,
    rows: Sequence[tuple[int, Sequence[str]]],
    changes: journal.Changes,
) -> None:
    """Store rows of an item's id and its product's id, URL, brand and category."""
    if not rows:
        return
    wanted = {}
    for item_id, (source_id, url, brand, category) in rows:
        facts = [item_id, url, brand, category]
        wanted[source_id, id_kind if source_id else Item.digest_of(repr(facts).encode())] = facts
    stored = _stored(project, wanted.keys())
    new: list[tuple[Any, ...]] = []
    updates: list[list[Any]] = []
    for (source_id, kind), facts in wanted.items():
        known = stored[source_id] if source_id else stored[kind]
        # The same id on the same title is the same product, whatever its column was called.
        same = [p for p in known if p[1] == kind] or [p for p in known if p[2] == facts[0]]
        if not same:
            new.append((project.pk, source_id, kind, *facts))
            continue
        pk, _, *before = same[0]
        changes.held["products"].append(pk)
        after = [fact or old for fact, old in zip(facts, before, strict=True)]
        if after != before:
            updates.append([pk, before, after])
    last = journal.insert(Product, ["project_id", "source_id", "id_kind", *FIELDS], new)
    added = Product.objects.filter(pk__gt=last).values_list("pk", "project")
    changes.added["products"] += [pk for pk, owner in added if owner == project.pk]
    changes.products += updates
    overwrite([(pk, after) for pk, _, after in updates])


def _stored(project: Project, keys: Collection[tuple[str, str]]) -> dict[str, list[tuple]]:
    """Products by their id or, where they have none, by the digest that stands in for it."""
    own = Product.objects.filter(project=project)
    with_id = own.filter(source_id__in={source_id for source_id, _ in keys if source_id})
    without = own.filter(
        source_id="", id_kind__in=[kind for source_id, kind in keys if not source_id]
    )
    found = defaultdict(list)
    for products in (with_id, without):
        for source_id, *row in products.values_list("source_id", "pk", "id_kind", *FIELDS):
            found[source_id or row[1]].append(tuple(row))
    return found


def overwrite(rows: Sequence[tuple[int, Sequence[Any]]]) -> None:
    assignments = ", ".join(f"{name} = %s" for name in FIELDS)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {Product._meta.db_table} SET {assignments} WHERE id = %s",
            [(*facts, pk) for pk, facts in rows],
        )


def items_by_id(project: Project, id_kind: str, source_ids: Collection[str]) -> dict[str, int]:
    """The item of each product. Where feeds share an id, its kind decides, or else the newest."""
    products = Product.objects.filter(project=project, source_id__in=source_ids)
    rows = sorted(products.values_list("id_kind", "pk", "source_id", "item"), key=lambda r: r[1])
    return {row[2]: row[3] for row in sorted(rows, key=lambda row: row[0] == id_kind)}
