"""The second half of an import of titles: add a batch of checked rows to the project."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import orjson
from django.db import connection
from django.db.models.expressions import RawSQL

from annotation import queue
from annotation.imports import journal, labelling, products
from annotation.imports.options import Options
from annotation.imports.staging import StagedTitle
from annotation.models import ImportRun, Item, Reason

IMPORTED = "imported"
"""What `Item.suggested_by` starts with when the suggestion came from a file."""

SUGGESTION = ("suggestion", "suggested_by", "confidence", "priority", "reason")

_COLUMNS = ("project_id", "text", "digest", "industry", "source_id", "quantity", *SUGGESTION)
_NEW, _UNCERTAIN = Reason.NEW.value, Reason.UNCERTAIN.value

Placed = list[tuple[int, StagedTitle]]
"""Rows, each with the id of its item."""


class TitleAdder:
    """Adds one run's batches. It can take over from a worker that stopped half way."""

    def __init__(self, run: ImportRun, options: Options) -> None:
        self.run = run
        self.project = run.project
        self.clicks_only = options.clicks_only
        self.own: set[int] = set()
        self.counted: set[int] = set()
        self.original_quantities: dict[int, int] = {}
        for changes in journal.changes_of(run):
            for pk, before, _ in changes.quantities:
                self.original_quantities.setdefault(pk, before)
            self.own.update(changes.added["items"])
            self.counted.update(changes.counted)

    def add(self, content: list[Any], source: int, counts: Counter[str]) -> journal.Changes:
        file = self.run.sources[source]
        rows = list(map(StagedTitle._make, content))
        changes = journal.Changes()
        titles = [row for row in rows if row.text and not self.clicks_only]
        clicks = [row for row in rows if not row.text or self.clicks_only]
        first, again = self._place(titles, changes, counts)
        clicked, unknown = self._match_clicks(clicks, file["id_kind"])
        self._set_quantities(again + clicked, changes, counts)
        self._set_suggestions(again, changes)
        placed = sorted(first + again, key=lambda each: each[1].line)
        in_shop = [(pk, row.product) for pk, row in placed if row.product]
        products.save(self.project, file["id_kind"], in_shop, changes)
        unused = labelling.attach(self.project, list(_labels(placed, file)), changes)
        reason = "Read as a row of a click log, but no product has this id or title."
        refused = [(file["name"], f"{file['unit']} {row.line}", reason) for row in unknown]
        journal.report(self.run, refused + unused)
        counts.update(
            refused=len(refused),
            clicks=len(clicked),
            labels_not_used=len(unused),
            suggested=sum(bool(row.suggestion) for _, row in first) + len(changes.suggestions),
            products_updated=len(changes.products),
        )
        return changes

    def _stored(self, rows: Iterable[StagedTitle]) -> dict[str, dict[str, int]]:
        """The ids of the items with these rows' texts: by digest, then by industry."""
        digests = [row.digest for row in rows] or [""]
        # The ORM takes longer to prepare a list than the database takes to search it.
        listed = RawSQL(", ".join(["%s"] * len(digests)), digests)
        items = Item.everything.filter(project=self.project, digest__in=listed)
        found: dict[str, dict[str, int]] = defaultdict(dict)
        for pk, digest, industry in sorted(items.values_list("pk", "digest", "industry")):
            found[digest][industry] = pk
        return found

    def _place(
        self, rows: Sequence[StagedTitle], changes: journal.Changes, counts: Counter[str]
    ) -> tuple[Placed, Placed]:
        """Add the new titles. Return the rows that did so, and those whose title was there."""
        known = self._stored(rows)
        new, others = [], []
        for row in rows:
            industries = known[row.digest]
            if row.industry in industries or (industries and row.is_guess):
                others.append(row)
            else:
                industries[row.industry] = 0  # until it has an id
                new.append(row)
        last = journal.insert(Item, _COLUMNS, [self._item(row) for row in new])
        inserted = Item.everything.filter(pk__gt=last)
        for pk, owner, digest, industry in inserted.values_list(
            "pk", "project", "digest", "industry"
        ):
            if owner == self.project.pk:
                known[digest][industry] = pk
        first = [(known[row.digest][row.industry], row) for row in new]
        again = [(_item_of(row, known[row.digest]), row) for row in others]

        changes.added["items"] = [pk for pk, _ in first]
        changes.counted = [pk for pk, row in first if row.quantity is not None]
        self.own.update(changes.added["items"])
        self.counted.update(changes.counted)
        held = changes.held["items"] = [pk for pk, _ in again if pk not in self.own]
        deleted = Item.everything.filter(pk__in=held, state=Item.State.DELETED).count()
        counts.update(existing=len(held), repeated=len(again) - len(held), deleted=deleted)
        return first, again

    def _item(self, row: StagedTitle) -> tuple[object, ...]:
        quantity = 1 if row.quantity is None else row.quantity
        if row.suggestion:
            suggestion = _suggestion(row.suggestion, row.digest)
        else:
            suggestion = (None, "", None, queue.first_priority(quantity, row.digest), _NEW)
        source_id = row.product[0] if row.product else ""
        return self.project.pk, row.text, row.digest, row.industry, source_id, quantity, *suggestion

    def _match_clicks(
        self, rows: Sequence[StagedTitle], id_kind: str
    ) -> tuple[Placed, list[StagedTitle]]:
        ids = {row.product[0] for row in rows if row.product and row.product[0]}
        by_id, by_text = products.items_by_id(self.project, id_kind, ids), self._stored(rows)
        matched, unknown = [], []
        for row in rows:
            if row.product and row.product[0] in by_id:
                matched.append((by_id[row.product[0]], row))
            elif by_text[row.digest]:
                matched.append((_item_of(row, by_text[row.digest]), row))
            else:
                unknown.append(row)
        return matched, unknown

    def _set_quantities(
        self, placed: Placed, changes: journal.Changes, counts: Counter[str]
    ) -> None:
        """An import's rows for one title add up, and their sum replaces the earlier quantity."""
        totals: Counter[int] = Counter()
        for pk, row in placed:
            if row.quantity is not None:
                totals[pk] += row.quantity
        updates = []
        stored = Item.everything.filter(pk__in=list(totals)).values_list("pk", "quantity", "digest")
        for pk, before, digest in stored:
            after = totals[pk] + (before if pk in self.counted else 0)
            if after != before:
                updates.append((pk, after, digest))
                if pk not in self.own:
                    changes.quantities.append([pk, before, after])
                    original = self.original_quantities.setdefault(pk, before)
                    counts["quantities"] += (after != original) - (before != original)
        changes.counted += totals
        self.counted.update(totals)
        set_quantities(updates)

    def _set_suggestions(self, placed: Placed, changes: journal.Changes) -> None:
        wanted = {
            pk: _suggestion(row.suggestion, row.digest) for pk, row in placed if row.suggestion
        }
        waiting = Item.everything.filter(pk__in=list(wanted), state=Item.State.OPEN)
        for pk, value, *rest in waiting.values_list("pk", *SUGGESTION):
            before = [value and journal.encode(value).decode(), *rest]
            if value != orjson.loads(wanted[pk][0]):
                changes.suggestions.append([pk, before, list(wanted[pk])])
        set_suggestions([(pk, after) for pk, _, after in changes.suggestions])


def _item_of(row: StagedTitle, by_industry: dict[str, int]) -> int:
    return by_industry.get(row.industry) or next(iter(by_industry.values()))


def _suggestion(suggestion: tuple[str, float, str], digest: str) -> tuple[Any, ...]:
    """The least sure come first, as with a model's own ranking; equals are shuffled."""
    value, confidence, model = suggestion
    priority = queue.RANKED + 0.999 * (1 - confidence) + int(digest[:8], 16) / 2**32 / 1e6
    name = f"{IMPORTED}: {model}"[:80] if model else IMPORTED
    return value, name, confidence, priority, _UNCERTAIN


def _labels(placed: Placed, file: dict[str, Any]) -> Iterable[labelling.NewLabel]:
    for pk, row in placed:
        if row.label is None:
            continue
        covers = file["covers"] if row.covers == [] else row.covers
        if covers != []:
            place = f"{file['unit']} {row.line}"
            yield labelling.NewLabel(pk, row.label, covers, file["name"], place)


def set_quantities(rows: Sequence[tuple[int, int, str]]) -> None:
    """Rows of id, quantity and digest. Titles that no model has ranked move with their clicks."""
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {Item._meta.db_table} SET quantity = %s, priority = "
            f"CASE WHEN priority < {queue.RANKED} THEN %s ELSE priority END WHERE id = %s",
            [
                (count, queue.first_priority(count, digest), pk)
                for pk, count, digest in sorted(rows)
            ],
        )


def set_suggestions(rows: Sequence[tuple[int, Sequence[Any]]]) -> None:
    """Rows of id and the SUGGESTION columns. What a person has put first stays first."""
    moves = f"CASE WHEN priority < {queue.SECOND_LOOK} THEN %s"
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {Item._meta.db_table} "
            "SET suggestion = %s, suggested_by = %s, confidence = %s, "
            f"priority = {moves} ELSE priority END, reason = {moves} ELSE reason END WHERE id = %s",
            [(*values, pk) for pk, values in sorted(rows)],
        )
