"""The formats that a project can be exported in."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.text import slugify

from annotation.exports import pages, titles
from annotation.exports.catalogue import catalogue
from annotation.exports.rows import ExportedTitle, titles_of
from annotation.formats.writers import csv_chunks, json_array_chunks, jsonl_chunks, xlsx_chunks
from annotation.imports.runs import is_half_way
from annotation.models import Item, Project
from foundation.errors import Conflict, Refused

Items = QuerySet[Item]
Writer = Callable[[Project, Items], Iterator[bytes]]


class Format(NamedTuple):
    name: str
    ending: str
    about: str
    write: Writer
    # In these formats a title without a label would read as one without terms.
    labelled_only: bool = False


def _lines(record: Callable[[ExportedTitle], Any]) -> Writer:
    return lambda project, items: jsonl_chunks(map(record, titles_of(project, items)))


def _table(project: Project, items: Items) -> tuple[list[str], Iterator[Any]]:
    return titles.TABLE_HEADER, map(titles.table_row, titles_of(project, items))


_CATALOGUE = "A row for each product, a column for each term type, and who said so."
_TABLE = "A row for each title, with its terms. It can be imported again."

TITLE_FORMATS = {
    "catalogue-xlsx": Format(
        "Enriched catalogue, Excel",
        "-catalogue.xlsx",
        _CATALOGUE,
        lambda project, items: xlsx_chunks(*catalogue(project, items)),
    ),
    "catalogue-csv": Format(
        "Enriched catalogue, CSV",
        "-catalogue.csv",
        _CATALOGUE,
        lambda project, items: csv_chunks(*catalogue(project, items), bom=True),
    ),
    "jsonl": Format(
        "JSONL",
        ".jsonl",
        "Every title with its label or its suggestion. The best choice for programs.",
        _lines(titles.native),
    ),
    "xlsx": Format(
        "Excel", ".xlsx", _TABLE, lambda project, items: xlsx_chunks(*_table(project, items))
    ),
    "csv": Format(
        "CSV", ".csv", _TABLE, lambda project, items: csv_chunks(*_table(project, items), bom=True)
    ),
    "conll": Format(
        "CoNLL",
        ".conll",
        "A word and its IOB2 tag on each line.",
        lambda project, items: titles.conll_chunks(titles_of(project, items)),
        labelled_only=True,
    ),
    "huggingface": Format(
        "Hugging Face",
        "-huggingface.json",
        "Words and tags, to train a token classifier.",
        _lines(titles.hugging_face),
        labelled_only=True,
    ),
    "prodigy": Format(
        "Prodigy and spaCy",
        "-prodigy.jsonl",
        "Spans with their tokens.",
        _lines(titles.prodigy),
    ),
    "label-studio": Format(
        "Label Studio",
        "-label-studio.json",
        "Labels as annotations, and suggestions as predictions.",
        lambda project, items: json_array_chunks(
            map(titles.label_studio, titles_of(project, items))
        ),
    ),
    "doccano": Format(
        "doccano", "-doccano.jsonl", "For a sequence labelling project.", _lines(titles.doccano)
    ),
}

PAGE_FORMATS = {
    "jsonl": Format(
        "JSONL",
        ".jsonl",
        "Every page with its HTML and its nodes, each with its label and its place in the HTML.",
        lambda project, items: jsonl_chunks(pages.page_records(items), rows_per_chunk=1),
    ),
    "webpt": Format(
        "WebPT",
        "-webpt.zip",
        "A CSV of nodes for each page, with splits. Unzipped, “tagshelf pages train” reads it.",
        lambda project, items: pages.webpt_chunks(items),
    ),
}


def formats_of(project: Project) -> dict[str, Format]:
    return TITLE_FORMATS if project.has_titles else PAGE_FORMATS


def export(project: Project, name: str, items: Items | None = None) -> tuple[str, Iterator[bytes]]:
    """A file name, and the chunks of `items` or else of the whole project."""
    formats = formats_of(project)
    if name not in formats:
        raise Refused(
            f"“{name[:40]}” is not a format for {project.kind}. Use one of {', '.join(formats)}."
        )
    if is_half_way(project):
        raise Conflict("An import is half way. Export when it has ended; the Import page shows it.")
    chosen = formats[name]
    items = Item.objects.filter(project=project) if items is None else items
    if chosen.labelled_only:
        items = items.filter(label__isnull=False).exclude(state=Item.State.DISPUTED)
    return (slugify(project.name) or "export") + chosen.ending, chosen.write(project, items)
