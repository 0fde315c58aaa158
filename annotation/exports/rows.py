"""Items read in batches, so that an export holds neither much memory nor a long transaction."""

from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import orjson
from django.db import connection
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from annotation import labels
from annotation.labels import Value
from annotation.models import Annotation, Item, Project
from foundation.batching import batches

BATCH = 1000
_IMPORTED = Annotation.Kind.IMPORTED.value


class ExportedTitle(NamedTuple):
    """`spans` is None without an agreed label, and only then can there be a `suggestion`."""

    id: int
    text: str
    industry: str
    quantity: int
    source_id: str
    spans: list[Value] | None
    covers: list[str] | None
    is_imported: bool
    suggestion: Value | None  # spans, confidence and model


def id_batches(items: QuerySet[Item], size: int = BATCH) -> Iterator[list[int]]:
    """The filter runs once, at the start, and its ids take 8 bytes each."""
    with _small_cache():
        ids = array("q", items.order_by("pk").values_list("pk", flat=True).iterator(BATCH))
        yield from batches(ids, size)


@contextmanager
def _small_cache() -> Iterator[None]:
    """An export reads each row once, so SQLite's cache would only fill with what is done with."""
    if connection.vendor != "sqlite":
        yield
        return
    with connection.cursor() as cursor:
        [before] = cursor.execute("PRAGMA cache_size").fetchone()
        cursor.execute("PRAGMA cache_size = -2000")
    try:
        yield
    finally:
        with connection.cursor() as cursor:
            cursor.execute(f"PRAGMA cache_size = {before}")


def _raw(name: str) -> Cast:
    """A JSON column as text, which orjson decodes in a fifth of Django's time."""
    return Cast(name, TextField())


def title_batches(project: Project, items: QuerySet[Item]) -> Iterator[list[ExportedTitle]]:
    codes = list(project.term_types.values_list("code", flat=True))
    for ids in id_batches(items):
        rows = Item.everything.filter(pk__in=ids).order_by("pk").values_list(
            "pk", "text", "industry", "quantity", "source_id", "state",
            _raw("label__value"), _raw("label__covers"), "label__kind",
            _raw("suggestion"), _raw("settled"), "confidence", "suggested_by",
        )  # fmt: skip
        yield [_title(row, codes) for row in rows]


def _title(row: tuple[Any, ...], codes: list[str]) -> ExportedTitle:
    state, value, covers, kind, suggestion, settled, confidence, model = row[5:]
    if value and state != Item.State.DISPUTED:
        spans = [
            {"start": span["start"], "end": span["end"], "label": span["label"]}
            for span in orjson.loads(value)["spans"]
        ]
        covered = (covers and orjson.loads(covers)) or codes
        return ExportedTitle._make((*row[:5], spans, covered, kind == _IMPORTED, None))
    proposed = labels.overlay(
        suggestion and orjson.loads(suggestion), settled and orjson.loads(settled)
    )
    if proposed:
        proposed = {"spans": proposed["spans"], "confidence": confidence, "model": model}
    return ExportedTitle._make((*row[:5], None, None, False, proposed or None))


def titles_of(project: Project, items: QuerySet[Item]) -> Iterator[ExportedTitle]:
    for batch in title_batches(project, items):
        yield from batch
