"""What a draft would import, from the start of its first file. Nothing is written."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import filterfalse, islice
from typing import Any

import orjson

from annotation.formats.columns import UnclearColumns
from annotation.formats.detect import Shape, is_side_file, shape_of, takes_encoding
from annotation.formats.pages import Unreadable
from annotation.formats.rows import Problem
from annotation.imports import staged_pages, staging
from annotation.imports.options import Options
from annotation.models import ImportRun
from foundation.errors import Refused, storable

SHOWN_ROWS = 10
CHECKED_ROWS = 3000


@dataclass
class Preview:
    file: str = ""
    format: str = ""
    error: str = ""  # why the import cannot start as it is
    header: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str | None] = field(default_factory=dict)
    rows: list[dict[str, Any]] = field(default_factory=list)
    problems: list[dict[str, str]] = field(default_factory=list)
    checked: int = 0
    refused: int = 0
    has_labels: bool = False
    is_table: bool = False
    takes_encoding: bool = False
    remarks: list[str] = field(default_factory=list)


def preview(run: ImportRun) -> Preview:
    seen = Preview(file=run.name)
    try:
        (_titles if run.project.has_titles else _pages)(run, Options(**run.options), seen)
        if not seen.checked:
            raise Refused(f"{run.name} holds no {run.project.kind}.")
    except UnclearColumns as error:
        seen.header, seen.error = error.header, str(error)
    except Refused as error:
        seen.error = str(error)
    return replace(seen, error=storable(seen.error), header=list(map(storable, seen.header)))


def _titles(run: ImportRun, options: Options, seen: Preview) -> None:
    source = next(filterfalse(is_side_file, staging.title_files(run, options)), None)
    if source is None:
        return
    checker = staging.TitleChecker(run.project, options)
    seen.is_table = shape_of(source) == Shape.TABLE
    seen.takes_encoding = takes_encoding(source)
    reading = staging.open_reading(source, options)
    rows = list(islice(checker.rows(reading), 500 if source.is_workbook else CHECKED_ROWS))
    good = [row for row in rows if not isinstance(row, Problem)]
    bad = [row for row in rows if isinstance(row, Problem)]
    seen.file, seen.format = source.name, reading.format
    seen.header, seen.remarks = reading.header, list(map(storable, reading.remarks))
    seen.columns = {name: storable(column) for name, column in reading.columns.items()}
    seen.checked, seen.refused = len(rows), len(bad)
    seen.has_labels = any(row.label for row in good)
    seen.rows = [_shown(row) for row in good[:SHOWN_ROWS]]
    first_lines = {reason: line for line, reason in reversed(bad)}
    seen.problems = [
        {"place": f"{reading.unit} {line}", "reason": storable(reason)}
        for reason, line in sorted(first_lines.items(), key=lambda each: each[1])[:5]
    ]
    # A name that first appears further down is known from the last try at the same file.
    earlier = run.project.imports.filter(name=run.name).exclude(pk=run.pk).order_by("pk").last()
    for name in earlier.unknown_labels if earlier else []:
        checker.mapping.guess(name)
    seen.labels = checker.mapping.seen


def _shown(row: staging.StagedTitle) -> dict[str, Any]:
    product = row.product or ["", "", "", ""]
    return {
        "line": row.line,
        "text": row.text,
        "industry": row.industry,
        "quantity": row.quantity,
        **dict(zip(("id", "url", "brand", "category"), product, strict=True)),
        "label": row.label,
        "suggestion": row.suggestion and orjson.loads(row.suggestion[0]),
    }


def _pages(run: ImportRun, options: Options, seen: Preview) -> None:
    seen.format = "web pages"
    notes: Counter[str] = Counter()
    for page in islice(staged_pages.pages_of(run, options, notes, lambda *_: None), SHOWN_ROWS):
        seen.checked += 1
        place = storable(f"{page.file} {page.place}".strip())
        if isinstance(page, Unreadable):
            seen.refused += 1
            seen.problems.append({"place": place, "reason": storable(page.reason)})
        else:
            nodes = len(orjson.loads(page.nodes))
            row = {"text": page.name, "interest": page.interest, "nodes": nodes}
            row |= {"source": storable(page.file), "typed": options.interests.get(page.file, "")}
            seen.has_labels |= page.label is not None
            seen.rows.append({"file": place, "label": page.label, **row})
    if staged_pages.WITHOUT_INTEREST in notes:
        seen.remarks = [staged_pages.OWN_INTERESTS]
