"""The first half of an import of titles: read and check each row, and leave the items alone."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from annotation.formats.detect import is_side_file, takes_encoding
from annotation.formats.labels import UNCONFIRMED
from annotation.formats.pages import holds_pages
from annotation.formats.rows import Problem, Reading, TitleRow
from annotation.formats.sources import WESTERN, NotWestern, Source
from annotation.formats.titles import in_file, open_titles
from annotation.imports import journal, uploads
from annotation.imports.categories import CategoryTable
from annotation.imports.journal import Progress
from annotation.imports.mapping import LabelMapping
from annotation.imports.options import Industries, Options
from annotation.labels import Value
from annotation.models import ImportRun, Item, Project
from foundation.batching import batches
from foundation.errors import Refused, storable

BATCH_TITLES = 2000
# A row costs more to add to large indexes, and annotators wait for a whole batch on SQLite.
HALF_BATCHES_FROM = 200_000

OTHER_ENCODING = "import it with another text encoding"
_READ_AS_WESTERN = (
    "The file is not UTF-8, so it is read as Western text (Windows-1252). If letters look wrong, "
    f"{OTHER_ENCODING}."
)


class StagedTitle(NamedTuple):
    line: int
    text: str  # empty in a click log
    digest: str
    industry: str
    is_guess: bool  # of the industry; such a row joins an equal title in any industry
    quantity: int | None
    product: list[str] | None  # id, URL, brand and category
    label: Value | None
    covers: list[str] | None  # empty: the types that its file uses
    suggestion: tuple[str, float, str] | None  # JSON, confidence and the model's name


class TitleChecker:
    """Fits rows to a project's types and industries."""

    def __init__(self, project: Project, options: Options) -> None:
        self.options = options
        self.mapping = LabelMapping(project, options.labels)
        self.categories = CategoryTable(project)
        self.industries = Industries(project)
        self.types_used: set[str] = set()  # the label names of the file being read
        self.has_spans = False  # in that file, even if only in rows that were refused

    def rows(self, reading: Reading) -> Iterator[StagedTitle | Problem]:
        for row in reading.rows:
            if isinstance(row, Problem):
                yield row
                continue
            if "\ufffd" in row.text:
                reading.notes["Titles with a character that could not be decoded (\ufffd)"] += 1
            try:
                yield self.staged(row)
            except Refused as error:
                yield Problem(row.line, str(error))

    def staged(self, row: TitleRow) -> StagedTitle:
        if self.options.clicks_only and row.quantity is None:
            raise Refused("The row has no number of clicks.")
        stated = self.industries.code(row.industry) if row.industry else self.options.industry
        product = [row.source_id, row.url, row.brand, row.category]
        return StagedTitle(
            row.line,
            row.text,
            Item.digest_of(row.text.encode()),
            stated or self.categories.industry(row.category),
            not stated,
            row.quantity,
            product if any(product) else None,
            self.label(row),
            self.mapping.covers(row.covers) if row.covers else [],
            self.suggestion(row),
        )

    def label(self, row: TitleRow) -> Value | None:
        if row.spans is None:
            return None
        for span in row.spans:
            self.mapping.guess(span.label)  # so that every unknown name is offered for mapping
            self.has_spans = True
        spans = [
            {"start": start, "end": end, "label": code}
            for start, end, name in row.spans
            if (code := self.mapping.code(name))
        ]
        self.types_used.update(span.label for span in row.spans)
        if row.covers and not any(map(self.mapping.guess, row.covers)):
            return None  # it says nothing about this project's types
        return {"spans": spans}

    def file_covers(self, reading: Reading) -> list[str] | None:
        """The types that the file's labels cover: None for all, and empty if they are no labels.

        In a model's output, or where every label is left out, a row without spans does not mean
        that a person found no term.
        """
        has_spans = self.has_spans or UNCONFIRMED in reading.notes
        if has_spans and not any(map(self.mapping.guess, self.types_used)):
            return []
        return None if self.options.all_types else self.mapping.covers(self.types_used)

    def suggestion(self, row: TitleRow) -> tuple[str, float, str] | None:
        if row.prediction is None:
            return None
        spans = [
            {"start": start, "end": end, "label": code, "confidence": confidence}
            for start, end, name, confidence in row.prediction.spans
            if (code := self.mapping.code(name))
        ]
        value = journal.encode({"spans": spans}).decode()
        return value, row.prediction.confidence, row.prediction.model


def title_files(run: ImportRun, options: Options) -> Iterator[Source]:
    return (replace(source, encoding=options.encoding) for source in uploads.sources_of(run))


def open_reading(source: Source, options: Options) -> Reading:
    if holds_pages(source):
        raise Refused(f"{source.name} holds web pages, not titles. Import it into a pages project.")
    try:
        reading = open_titles(source, options.layout)
    except NotWestern as error:
        raise Refused(f"{error} You can also {OTHER_ENCODING}.") from None
    except Refused as error:  # perhaps for no other reason than a garbled header
        if _is_western(source):
            error.args = (f"{error} {_READ_AS_WESTERN}",)
        raise
    if _is_western(source):
        reading.remarks.append(_READ_AS_WESTERN)
    return reading


def _is_western(source: Source) -> bool:
    """Whether the file fell to Windows-1252 unasked. Nearly any bytes pass for that."""
    return not source.encoding and takes_encoding(source) and source.decoded[1] == WESTERN


def stage_titles(run: ImportRun, options: Options, progress: Progress) -> None:
    checker = TitleChecker(run.project, options)
    notes: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    for source in title_files(run, options):
        if is_side_file(source):
            notes["Files that hold no titles, passed over"] += 1
            continue
        try:
            reading = open_reading(source, options)
            _stage_file(run, source, reading, checker, counts, progress)
        except Refused as error:
            raise in_file(source.name, error) from None
        notes += reading.notes
    checker.categories.save_guesses()
    run.counts, run.notes = dict(counts), dict(notes)
    run.unknown_labels = [name for name, code in checker.mapping.seen.items() if code is None]


def _stage_file(
    run: ImportRun,
    source: Source,
    reading: Reading,
    checker: TitleChecker,
    counts: Counter[str],
    progress: Progress,
) -> None:
    checker.types_used, checker.has_spans = set(), False
    lines = max(source.data.count(b"\n"), len(source.data) // 500, 1)
    stored = Item.everything.filter(project=run.project)[HALF_BATCHES_FROM:]
    is_large = counts["rows"] + lines > HALF_BATCHES_FROM or stored.exists()
    for batch in batches(checker.rows(reading), BATCH_TITLES // (2 if is_large else 1)):
        progress(min(1, batch[0].line / lines), f"Reading {source.name}")
        problems = [
            (source.name, f"{reading.unit} {row.line}", row.reason)
            for row in batch
            if isinstance(row, Problem)
        ]
        journal.report(run, problems)
        counts.update(rows=len(batch), refused=len(problems))
        if rows := [tuple(row) for row in batch if not isinstance(row, Problem)]:
            journal.store(run, rows, source=len(run.sources))
    run.sources.append(
        {
            "name": source.name,
            "format": reading.format,
            "unit": reading.unit,
            "remarks": [storable(remark) for remark in reading.remarks],
            "id_kind": reading.id_kind[:40],
            "covers": checker.file_covers(reading),
            "labels": {name: checker.mapping.guess(name) for name in sorted(checker.types_used)},
        }
    )
