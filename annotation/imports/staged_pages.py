"""The first half of an import of pages: parse and check each, and change nothing in the project."""

import base64
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from annotation.formats.detect import is_side_file
from annotation.formats.pages import PageRow, Unreadable, read_pages, webpt_index
from annotation.imports import journal, uploads
from annotation.imports.journal import Progress
from annotation.imports.options import INTEREST_LENGTH, Options, clean_interest
from annotation.labels import Value, node_value
from annotation.models import ImportRun, Item
from foundation.errors import Refused, storable

BATCH_PAGE_BYTES = 2 * 2**20

WITHOUT_INTEREST = "Pages filed under their own title"
OWN_INTERESTS = (
    "With no interest given, each page is filed under its own title. Give pages on one subject the "
    "same interest, such as hiking: the catalogue counts how many of them list each product type."
)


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


def staged_page(page: PageRow, interest: str) -> StagedPage:
    """Pages with equal trees are one page, whatever differs in their scripts and markup."""
    nodes = journal.encode(page.nodes)
    is_labelled = page.positives is not None or page.off_topic
    return StagedPage(
        page.file,
        page.place,
        page.name,
        Item.digest_of(nodes),
        clean_interest(page.interest) or interest or _own_interest(page),
        storable(page.source_id),
        page.url,
        nodes.decode(),
        journal.encode(page.locators).decode(),
        base64.b64encode(zlib.compress(page.html, 3)).decode() if page.html else "",
        node_value(page.positives or (), page.off_topic) if is_labelled else None,
    )


def _own_interest(page: PageRow) -> str:
    """The page's title or, if it has none, the words of its file's name."""
    file = PurePosixPath(page.file)
    name = re.sub(r"[-_]+", " ", file.stem) if page.name == file.name else page.name
    plain = "".join(each if each.isprintable() else " " for each in name.lower())
    return clean_interest(plain.strip()[:INTEREST_LENGTH]) or "general"


def pages_of(
    run: ImportRun, options: Options, notes: Counter[str], progress: Progress
) -> Iterator[StagedPage | Unreadable]:
    index: dict[str, tuple[str, str]] = {}
    files = 0
    for source in uploads.sources_of(run):
        index |= webpt_index([source])
        files += 1
    for number, source in enumerate(uploads.sources_of(run)):
        if is_side_file(source):
            notes["Files that hold no page, passed over"] += 1
            continue
        for page in read_pages(source, index):
            progress(number / files, "Reading the pages")
            if isinstance(page, Unreadable):
                yield page
                continue
            page.interest = options.interests.get(page.file) or page.interest
            if not (page.interest or options.interest):
                notes[WITHOUT_INTEREST] += 1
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
    batch: list[StagedPage] = []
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
