"""Taking an import back. Whatever people have worked on stays, and so does what others brought."""

from collections.abc import Collection

import orjson
from django.db import transaction
from django.db.models import Q

from annotation import queue
from annotation.imports import journal, products, titles
from annotation.imports.journal import Progress
from annotation.models import (
    Annotation,
    Assignment,
    Comment,
    ImportBatch,
    ImportRun,
    Item,
    Product,
)
from foundation.bulk import write_batches

Heirs = dict[str, dict[int, ImportRun]]
"""By kind and id, the later import that also holds a thing."""

_ITEMS_AT_ONCE = 500


def take_back(run: ImportRun, progress: Progress) -> None:
    """Undo the batches, last first. Each step can be repeated, so an interrupted undo goes on."""
    for [pk] in write_batches(journal.batch_ids(run, applied=False), 1):
        ImportBatch.objects.filter(pk=pk).delete()
    ids = journal.batch_ids(run, applied=True)[::-1]
    heirs = _heirs(run) if ids else {}
    # Items go last, as products and labels of any batch may rest on them.
    for number, [pk] in enumerate(write_batches(ids, 1)):
        progress(0.2 * number / len(ids), "Taking the import back")
        _undo_all_but_items(run, ImportBatch.objects.get(pk=pk), heirs)
    for number, [pk] in enumerate(write_batches(ids, 1)):
        progress(0.2 + 0.8 * number / len(ids), "Taking the import back")
        _undo_items(run, ImportBatch.objects.get(pk=pk))


def _undo_all_but_items(run: ImportRun, batch: ImportBatch, heirs: Heirs) -> None:
    changes, left = journal.Changes(**journal.decode(batch)), journal.Changes()
    with transaction.atomic():
        _restore_values(changes)
        mine = _bequeath(changes, heirs)
        Product.objects.filter(pk__in=mine["products"]).delete()
        _remove_labels(mine["labels"])
        left.added["items"] = mine["items"]
        batch.content = journal.encode(left)
        batch.save(update_fields=["content"])
        _count(run, kept=len(changes.added["items"]) - len(mine["items"]))
        queue.changed([run.project_id])


def _undo_items(run: ImportRun, batch: ImportBatch) -> None:
    ids = journal.Changes(**journal.decode(batch)).added["items"]
    for some in write_batches(ids, _ITEMS_AT_ONCE):
        with transaction.atomic():
            _remove_items(some)
    with transaction.atomic():
        kept = Item.everything.filter(pk__in=ids).count()
        _count(run, kept=kept, removed=len(ids) - kept)
        batch.delete()


def _count(run: ImportRun, **more: int) -> None:
    run.counts |= {name: run.counts.get(name, 0) + count for name, count in more.items()}
    run.save(update_fields=["counts"])


def _heirs(run: ImportRun) -> Heirs:
    """A later upload of the same file brought nothing of its own, and so keeps nothing alive."""
    heirs: Heirs = {kind: {} for kind in journal.KINDS}
    others = run.project.imports.filter(state=ImportRun.State.DONE).exclude(pk=run.pk)
    for other in others.order_by("-pk"):
        brought = ("added", "labelled", "products", "products_updated", "quantities", "suggested")
        is_later = other.batches.filter(pk__gt=run.batches.order_by("pk").values("pk")[:1]).exists()
        if is_later and any(other.counts.get(name) for name in brought):
            for changes in journal.changes_of(other):
                for kind in journal.KINDS:
                    heirs[kind].update(dict.fromkeys(changes.held[kind], other))
    return heirs


def _bequeath(changes: journal.Changes, heirs: Heirs) -> dict[str, list[int]]:
    """Hand over what later imports hold, so that undoing those removes it. Return the rest."""
    mine: dict[str, list[int]] = {kind: [] for kind in journal.KINDS}
    legacies: dict[ImportRun, journal.Changes] = {}
    for kind in journal.KINDS:
        for pk in changes.added[kind]:
            if heir := heirs[kind].get(pk):
                legacies.setdefault(heir, journal.Changes()).added[kind].append(pk)
            else:
                mine[kind].append(pk)
    for heir, legacy in legacies.items():
        journal.store(heir, legacy, applied=True)
    return mine


def _restore_values(changes: journal.Changes) -> None:
    """Put back each value that nothing has changed since."""
    quantities = {pk: (before, after) for pk, before, after in changes.quantities}
    items = Item.everything.filter(pk__in=list(quantities)).values_list("pk", "quantity", "digest")
    titles.set_quantities(
        [(pk, quantities[pk][0], digest) for pk, now, digest in items if now == quantities[pk][1]]
    )

    stored = Item.everything.filter(pk__in=[pk for pk, *_ in changes.suggestions])
    suggestions = dict(stored.values_list("pk", "suggestion"))
    titles.set_suggestions(
        [
            (pk, before)
            for pk, before, after in changes.suggestions
            if suggestions.get(pk) == orjson.loads(after[0])
        ]
    )

    changed = Product.objects.filter(pk__in=[pk for pk, *_ in changes.products])
    facts = {pk: rest for pk, *rest in changed.values_list("pk", *products.FIELDS)}
    earlier_items = Item.everything.filter(pk__in=[before[0] for _, before, _ in changes.products])
    still_there = set(earlier_items.values_list("pk", flat=True))
    products.overwrite(
        [
            (pk, before)
            for pk, before, after in reversed(changes.products)
            if facts.get(pk) == after and before[0] in still_there
        ]
    )


def _untouched(item_ids: Collection[int]) -> list[int]:
    """Lock the items, and return those that nobody has answered, discussed or has open now."""
    items = Item.everything.filter(pk__in=item_ids)
    ids = list(items.select_for_update().order_by("pk").values_list("pk", flat=True))
    people = Annotation.objects.exclude(kind=Annotation.Kind.IMPORTED)
    leases = Assignment.objects.filter(state=Assignment.State.LEASED)
    touched = set(
        items.filter(Q(gold=True) | Q(settled__isnull=False)).values_list("pk", flat=True)
    )
    for work in (people, leases, Comment.objects.all()):
        touched.update(work.filter(item__in=ids).values_list("item", flat=True))
    return [pk for pk in ids if pk not in touched]


def _remove_labels(label_ids: Collection[int]) -> None:
    labels = Annotation.objects.filter(pk__in=label_ids)
    untouched = _untouched(list(labels.values_list("item", flat=True)))
    items = Item.everything.filter(pk__in=untouched, label__in=label_ids)
    items.filter(state=Item.State.DONE).update(state=Item.State.OPEN, slots=1, wanted=0)
    items.update(label=None)
    labels.filter(item__in=untouched).delete()


def _remove_items(item_ids: Collection[int]) -> None:
    """An item that still has a product keeps it for the import that brought the product."""
    Item.everything.filter(pk__in=_untouched(item_ids), products=None).only("pk").delete()
