"""Deleting items in a way that can be undone: they are hidden, and keep all their history."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery, Sum

from annotation import queue
from annotation.models import Annotation, Assignment, DeletedItem, Deletion, Item, Project
from foundation.bulk import insert


class Loss(NamedTuple):
    """What deleting some items would take with it."""

    items: int
    labelled: int
    gold: int
    annotations: int
    comments: int


def loss(project: Project, chosen: QuerySet[Item]) -> Loss:
    """Choosing the items may read every one of the project, so it is done once."""
    items = chosen.exclude(state=Item.State.DELETED)
    own = Annotation.objects.filter(item=OuterRef("pk")).values("item").annotate(n=Count("*"))
    counts = items.aggregate(
        all=Count("*"),
        labelled=Count("label"),
        golden=Count("pk", filter=Q(gold=True)),
        annotated=Sum(Subquery(own.values("n")), default=0),
    )
    comments = project.comments.filter(Exists(items.filter(pk=OuterRef("item"))))
    return Loss(
        counts["all"],
        counts["labelled"],
        counts["golden"],
        int(counts["annotated"]),
        comments.count(),
    )


def delete(ids: Sequence[int], deletion: Deletion) -> int:
    with transaction.atomic():
        items = Item.objects.filter(pk__in=ids)
        before = list(items.select_for_update().order_by("pk").values_list("pk", "state", "slots"))
        leases = Assignment.objects.filter(item__in=ids, state=Assignment.State.LEASED)
        held = Counter(leases.filter(is_check=False).values_list("item", flat=True))
        leases.update(state=Assignment.State.RELEASED)
        DeletedItem.objects.filter(item__in=items).delete()  # left by an item imported again
        insert(
            DeletedItem,
            ["item_id", "deletion_id", "state", "slots"],
            (
                (pk, deletion.pk, state, slots + held[pk] if state == Item.State.OPEN else 0)
                for pk, state, slots in before
            ),
        )
        items.update(state=Item.State.DELETED, slots=0)
        Deletion.objects.filter(pk=deletion.pk).update(count=F("count") + len(before))
    return len(before)


def restore(ids: Sequence[int]) -> int:
    """Bring deleted items back as they were, to their place in the queue too."""
    before = DeletedItem.objects.filter(item=OuterRef("pk"))
    with transaction.atomic():
        records = DeletedItem.objects.filter(item__in=ids)
        items = Item.everything.filter(pk__in=records.values("item"), state=Item.State.DELETED)
        count = items.update(
            state=Subquery(before.values("state")), slots=Subquery(before.values("slots"))
        )
        records.delete()
        queue.changed(Item.everything.filter(pk__in=ids).values("project"))
    return count
