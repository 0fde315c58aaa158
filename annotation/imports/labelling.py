"""Imported labels. They fill in for items that have none, and never replace a person's."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db import connection

from annotation.imports import journal
from annotation.labels import Value
from annotation.models import Annotation, Item, Project


class NewLabel(NamedTuple):
    item_id: int
    value: Value
    covers: list[str] | None
    file: str
    place: str


def attach(
    project: Project, labels: Sequence[NewLabel], changes: journal.Changes
) -> list[journal.Problem]:
    """Label the items that nobody has answered, and list the labels that were not used."""
    if not labels:
        return []
    ids = {label.item_id for label in labels}
    rows = Item.everything.filter(pk__in=ids).select_for_update(of=["self"]).order_by("pk")
    stored = {
        pk: (state, label_id, value)
        for pk, state, label_id, value in rows.values_list("pk", "state", "label", "label__value")
    }
    answers = Annotation.objects.filter(item__in=ids, kind=Annotation.Kind.ANSWER)
    answered = set(answers.values_list("item", flat=True))
    fresh: dict[int, NewLabel] = {}
    unused = []
    for label in labels:
        state, label_id, value = stored[label.item_id]
        if state == Item.State.OPEN and label_id is None and label.item_id not in answered:
            value = fresh.setdefault(label.item_id, label).value
        if value != label.value and state != Item.State.DELETED:
            reason = "It is already there with another label or with answers, which are kept."
            unused.append((label.file, label.place, reason))
        elif label_id is not None:
            changes.held["labels"].append(label_id)
    changes.added["labels"] += _store(project, list(fresh.values()))
    return unused


def _store(project: Project, labels: Sequence[NewLabel]) -> list[int]:
    kind = Annotation.Kind.IMPORTED.value
    rows = [
        (project.pk, item_id, kind, _json(value), covers and _json(covers))
        for item_id, value, covers, *_ in labels
    ]
    last = journal.insert(Annotation, ["project_id", "item_id", "kind", "value", "covers"], rows)
    new = Annotation.objects.filter(pk__gt=last).values_list("pk", "item", "project", "kind")
    pairs = [(pk, item) for pk, item, *whose in new if whose == [project.pk, kind]]
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {Item._meta.db_table} SET label_id = %s, state = '{Item.State.DONE}', "
            "slots = 0 WHERE id = %s",
            pairs,
        )
    return [pk for pk, _ in pairs]


def _json(value: object) -> str:
    return journal.encode(value).decode()
