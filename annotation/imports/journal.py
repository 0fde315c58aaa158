"""An import's batches: first the rows that wait, then the record from which to undo them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import orjson
from django.db import connection, models

from annotation.models import ImportBatch, ImportProblem, ImportRun
from foundation import bulk
from foundation.errors import storable

KINDS = ("items", "labels", "products")
MOST_PROBLEMS = 100_000

Progress = Callable[[float, str], None]
Problem = tuple[str, str, str]
"""File, place and reason."""


def _by_kind() -> dict[str, list[int]]:
    return {kind: [] for kind in KINDS}


@dataclass
class Changes:
    """What adding one batch did. Changed values are rows of [id, before, after]."""

    added: dict[str, list[int]] = field(default_factory=_by_kind)
    # What the batch would have added, had an earlier import not. Undoing that one spares these.
    held: dict[str, list[int]] = field(default_factory=_by_kind)
    counted: list[int] = field(default_factory=list)  # items whose quantity this import has set
    quantities: list[list[Any]] = field(default_factory=list)
    suggestions: list[list[Any]] = field(default_factory=list)
    products: list[list[Any]] = field(default_factory=list)


def store(run: ImportRun, content: Any, source: int = 0, applied: bool = False) -> None:
    ImportBatch.objects.create(run=run, source=source, applied=applied, content=encode(content))


def encode(content: Any) -> bytes:
    return orjson.dumps(content, default=tuple, option=orjson.OPT_NON_STR_KEYS)


def decode(batch: ImportBatch) -> Any:
    return orjson.loads(batch.content)


def batch_ids(run: ImportRun, applied: bool) -> list[int]:
    return list(run.batches.filter(applied=applied).order_by("pk").values_list("pk", flat=True))


def changes_of(run: ImportRun) -> Iterator[Changes]:
    for pk in batch_ids(run, applied=True):
        yield Changes(**decode(ImportBatch.objects.get(pk=pk)))


def report(run: ImportRun, problems: Sequence[Problem]) -> None:
    """List problems for the user. Past the limit they are only counted."""
    if problems:
        room = max(0, MOST_PROBLEMS - run.problems.count())
        rows = [(run.pk, *map(storable, problem)) for problem in problems[:room]]
        bulk.insert(ImportProblem, ["run_id", "file", "place", "reason"], rows)


def insert(model: type[models.Model], columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> int:
    """Insert rows with defaults for the other columns. Their ids are above the number returned."""
    last: int = model._base_manager.aggregate(last=models.Max("pk"))["last"] or 0
    rest = {
        each.attname: each.get_db_prep_save(each.get_default(), connection)
        for each in model._meta.concrete_fields
        if each.attname not in columns and not each.primary_key and not each.null
    }
    defaults = tuple(rest.values())
    bulk.insert(model, [*columns, *rest], [(*row, *defaults) for row in rows])
    return last
