"""The first half of an import: read and check every row, and change nothing in the project."""

import base64
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from annotation.formats.detect import Shape, shape_of
from annotation.formats.pages import PageRow, Unreadable, holds_pages, read_pages, webpt_index
from annotation.formats.rows import Problem, Reading, TitleRow
from annotation.formats.sources import Source
from annotation.formats.titles import in_file, open_titles
from annotation.imports import journal, uploads
from annotation.imports.categories import CategoryTable
from annotation.imports.mapping import LabelMapping
from annotation.imports.options import NO_INTEREST, Industries, Options, clean_interest
from annotation.labels import Value, node_value
from annotation.models import ImportRun, Item, Project
from foundation.batching import batches
from foundation.errors import Refused, storable

Progress = Callable[[float, str], None]

BATCH_TITLES = 2000
BATCH_PAGE_BYTES = 2 * 2**20

_ABOUT = re.compile(r"(?i)/(?:readme|licen[cs]e)[^/]*$")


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


class StagedPage(NamedTuple):
    file: str
    place: str
    name: str
    digest: str
    interest: str
    source_id: str
    url: str
    nodes: str  # JSON
    locators: str  # JSON
    packed_html: str  # base64
    label: Value | None


class TitleChecker:
    """Fits rows to a project's types and industries."""

    def __init__(self, project: Project, options: Options) -> None:
        self.options = options
        self.mapping = LabelMapping(project, options.labels)
        self.categories = CategoryTable(project)
        self.industries = Industries(project)
        self.types_used: set[str] = set()

    def rows(self, reading: Reading) -> Iterator[StagedTitle | Problem]:
        for row in reading.rows:
            try:
                yield row if isinstance(row, Problem) else self.staged(row)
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
        spans = [
            {"start": start, "end": end, "label": code}
            for start, end, name in row.spans
            if (code := self.mapping.code(name))
        ]
        self.types_used.update(span.label for span in row.spans)
        return {"spans": spans}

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


def is_side_file(source: Source) -> bool:
    """Whether a file in a zip or a folder is something like a picture or a README."""
    return bool(_ABOUT.search(source.name)) or shape_of(source) == Shape.OTHER


def open_reading(source: Source, options: Options) -> Reading:
    if holds_pages(source):
        raise Refused(f"{source.name} holds web pages, not titles. Import it into a pages project.")
    return open_titles(source, options.layout)


def stage_titles(run: ImportRun, options: Options, progress: Progress) -> None:
    checker = TitleChecker(run.project, options)
    notes: Counter[str] = Counter()
    counts: Counter[str] = Counter()
    for source, is_member in uploads.sources_of(run):
        if is_member and is_side_file(source):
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
    checker.types_used = set()
    lines = max(source.data.count(b"\n"), len(source.data) // 500, 1)
    for batch in batches(checker.rows(reading), BATCH_TITLES):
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
    all_types = checker.options.all_types
    run.sources.append(
        {
            "name": source.name,
            "format": reading.format,
            "unit": reading.unit,
            "id_kind": reading.id_kind[:40],
            "covers": None if all_types else checker.mapping.covers(checker.types_used),
            "labels": {name: checker.mapping.guess(name) for name in sorted(checker.types_used)},
        }
    )


def staged_page(page: PageRow, interest: str) -> StagedPage:
    """Pages with equal trees are one page, whatever differs in their scripts and markup."""
    nodes = journal.encode(page.nodes)
    is_labelled = page.positives is not None or page.off_topic
    return StagedPage(
        page.file,
        page.place,
        page.name,
        Item.digest_of(nodes),
        clean_interest(page.interest) or interest or NO_INTEREST,
        storable(page.source_id),
        page.url,
        nodes.decode(),
        journal.encode(page.locators).decode(),
        base64.b64encode(zlib.compress(page.html, 3)).decode() if page.html else "",
        node_value(page.positives or (), page.off_topic) if is_labelled else None,
    )


def pages_of(
    run: ImportRun, options: Options, notes: Counter[str], progress: Progress
) -> Iterator[StagedPage | Unreadable]:
    index: dict[str, tuple[str, str]] = {}
    files = 0
    for source, _ in uploads.sources_of(run):
        index |= webpt_index([source])
        files += 1
    for number, (source, is_member) in enumerate(uploads.sources_of(run)):
        if is_member and is_side_file(source):
            notes["Files that hold no page, passed over"] += 1
            continue
        for page in read_pages(source, index):
            progress(number / files, "Reading the pages")
            if isinstance(page, Unreadable):
                yield page
                continue
            if not (page.interest or options.interest):
                notes[f"Pages without an interest, filed under “{NO_INTEREST}”"] += 1
            try:
                yield staged_page(page, options.interest)
            except Refused as error:
                yield Unreadable(page.file, page.place, str(error))
        index.pop(source.name, None)
    for name in index:
        yield Unreadable(name, "", "meta.csv lists this file, but it is missing.")


def stage_pages(run: ImportRun, options: Options, progress: Progress) -> None:
    notes: Counter[str] = Counter()
    counts = Counter(rows=0, refused=0)
    batch: list[Any] = []
    size = 0
    for page in pages_of(run, options, notes, progress):
        counts["rows"] += 1
        if isinstance(page, Unreadable):
            counts["refused"] += 1
            journal.report(run, [(page.file, page.place, page.reason)])
            continue
        batch.append(page)
        size += len(page.nodes) + len(page.locators) + len(page.packed_html) + 2000
        if size > BATCH_PAGE_BYTES:
            journal.store(run, batch)
            batch, size = [], 0
    if batch:
        journal.store(run, batch)
    run.counts, run.notes = dict(counts), dict(notes)
