"""The dictionary as a file: tables, JSONL and spaCy patterns."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import QuerySet, TextField, Value
from django.db.models.functions import Coalesce, NullIf

from annotation.formats import sources, writers
from annotation.formats.sources import Source
from annotation.formats.tables import read_table
from annotation.models import Project
from foundation.bulk import write_batches
from foundation.errors import Refused
from termbase.columns import COLUMNS
from termbase.dictionaries import spelled, terms_of
from termbase.editing import NewTerm, checker
from termbase.matcher import fold
from termbase.merging import merge
from termbase.models import Term

HEADER = ["term", "type", "industry", "url", "spelling_of"]
FILE_NAMES = {
    "csv": "dictionary.csv",
    "xlsx": "dictionary.xlsx",
    "jsonl": "dictionary.jsonl",
    "spacy": "patterns.jsonl",
}


class Row(NamedTuple):
    """`spelling_of` is the key of the term that this one is merged into, if any."""

    term: NewTerm
    spelling_of: str


def read_terms(project: Project, file: Path | Source) -> list[Row]:
    """Read and check a whole file, so that a bad row stops the import before it starts."""
    check, rows = checker(project), []
    for source in sources.unpack(sources.load(file)):
        start = "" if source.is_workbook else sources.decode(source.data[:64]).lstrip()[:1]
        if start == "[" and source.suffix.startswith(".json"):
            raise Refused(f"{source.name} is a JSON list. Save it as JSONL, a term on each line.")
        is_json = start == "{" or source.suffix == ".jsonl"
        for line, row in _json_rows(source) if is_json else _table_rows(source):
            try:
                text, *fields, main = _from_json(row) if isinstance(row, str) else row
                rows.append(Row(check(NewTerm(spelled(text)["text"], *fields)), fold(main)))
            except Refused as error:
                raise Refused(f"{source.name}, line {line}: {error}") from None
    if not rows:
        raise Refused(f"{file.name} has no terms.")
    return _without_inherited_urls(rows)


def _without_inherited_urls(rows: list[Row]) -> list[Row]:
    """An export repeats a term's URL for its spellings. They should go on following it."""
    mains = {row.spelling_of for row in rows if row.spelling_of}
    urls = {(key, t.type, t.url) for t, _ in rows if t.url and (key := fold(t.text)) in mains}
    return [
        Row(term._replace(url="") if (main, term.type, term.url) in urls else term, main)
        for term, main in rows
    ]


def merge_spellings(project: Project, rows: Sequence[Row], user: User | None) -> None:
    """Merge what a file marks as spellings, where both terms are in the dictionary."""
    groups = defaultdict(set)
    for term, main in rows:
        if main:
            groups[main, term.type, term.industry].add(fold(term.text))
    accepted = terms_of(project).filter(state=Term.State.ACCEPTED, interest="")
    for some in write_batches(groups.items(), 20):
        for (main, label, industry), keys in some:
            spellings = accepted.filter(key__in=keys, type=label, industry=industry)
            senses = accepted.filter(key=main, type=label).exclude(pk__in=spellings)
            ids = list(spellings.values_list("pk", flat=True))
            if ids and (into := senses.filter(industry=industry).first() or senses.first()):
                merge(project, into, ids, user)


def _table_rows(source: Source) -> Iterator[tuple[int, list[str] | str]]:
    required, optional = (
        {name: COLUMNS[name] for name in part} for part in (HEADER[:2], HEADER[2:])
    )
    for line, row in read_table(source, required, optional):
        yield line, [row[name] for name in HEADER]


def _json_rows(source: Source) -> Iterator[tuple[int, list[str] | str]]:
    lines = enumerate(sources.lines(sources.text_of(source)), 1)
    return ((line, text) for line, text in lines if text.strip())


def _from_json(text: str) -> list[str]:
    try:
        row = {name.lower(): value for name, value in json.loads(text).items()}
    except (ValueError, AttributeError, RecursionError):
        raise Refused("The line is not a JSON object.") from None
    values = [
        next((row[name] for name in (column, *COLUMNS[column]) if row.get(name)), "")
        for column in HEADER
    ]
    if isinstance(values[0], list):
        values[0] = re.sub(r" (?=['’-])|(?<=-) ", "", " ".join(map(_token_text, values[0])))
    if not all(isinstance(value, str) for value in values):
        raise Refused(f"These must be text: {', '.join(HEADER)}.")
    return values


def _token_text(token: Any) -> str:
    """The word that a token of a spaCy pattern stands for."""
    if isinstance(token, dict) and len(token) == 1:
        ((attribute, word),) = token.items()
        if attribute.upper() in ("LOWER", "ORTH", "TEXT") and isinstance(word, str):
            return word
    raise Refused("Only patterns of plain words (LOWER, ORTH or TEXT) can become terms.")


def export(terms: QuerySet[Term], format: str) -> Iterator[bytes]:
    blank = Value("", TextField())
    url = Coalesce(NullIf("url", blank), "merged_into__url", blank)
    main = Coalesce("merged_into__text", Value(""))
    rows = terms.values_list("text", "type", "industry", url, main).iterator(5000)
    if format == "csv":
        return writers.csv_chunks(HEADER, rows, bom=True)
    if format == "xlsx":
        return writers.xlsx_chunks(HEADER, rows)
    if format == "jsonl":
        return writers.jsonl_chunks(dict(zip(HEADER, row, strict=True)) for row in rows)
    # Phrase patterns leave the tokens to spaCy, whose rules differ from ours.
    return writers.jsonl_chunks({"label": label, "pattern": text} for text, label, *_ in rows)
