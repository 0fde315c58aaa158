"""The dictionary as a file: tables, JSONL and spaCy patterns."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.db.models import QuerySet

from annotation.formats import sources, writers
from annotation.formats.sources import Source
from annotation.formats.tables import read_table
from annotation.models import Project
from foundation.errors import Refused
from termbase.columns import COLUMNS
from termbase.dictionaries import spelled
from termbase.editing import NewTerm, checker
from termbase.models import Term

HEADER = ["term", "type", "industry", "url"]
FILE_NAMES = {
    "csv": "dictionary.csv",
    "xlsx": "dictionary.xlsx",
    "jsonl": "dictionary.jsonl",
    "spacy": "patterns.jsonl",
}


def read_terms(project: Project, file: Path | Source) -> list[NewTerm]:
    """Read and check a whole file, so that a bad row stops the import before it starts."""
    check, terms = checker(project), []
    for source in sources.unpack(sources.load(file)):
        start = "" if source.is_workbook else sources.decode(source.data[:64]).lstrip()[:1]
        if start == "[" and source.suffix.startswith(".json"):
            raise Refused(f"{source.name} is a JSON list. Save it as JSONL, a term on each line.")
        is_json = start == "{" or source.suffix == ".jsonl"
        for line, row in _json_rows(source) if is_json else _table_rows(source):
            try:
                term = _from_json(row) if isinstance(row, str) else row
                terms.append(check(term._replace(text=spelled(term.text)["text"])))
            except Refused as error:
                raise Refused(f"{source.name}, line {line}: {error}") from None
    if not terms:
        raise Refused(f"{file.name} has no terms.")
    return terms


def _table_rows(source: Source) -> Iterator[tuple[int, NewTerm | str]]:
    required, optional = (
        {name: COLUMNS[name] for name in part} for part in (HEADER[:2], HEADER[2:])
    )
    for line, row in read_table(source, required, optional):
        yield line, NewTerm(*(row[name] for name in HEADER))


def _json_rows(source: Source) -> Iterator[tuple[int, NewTerm | str]]:
    lines = enumerate(sources.lines(sources.text_of(source)), 1)
    return ((line, text) for line, text in lines if text.strip())


def _from_json(text: str) -> NewTerm:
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
        raise Refused("The term, type, industry and URL must be text.")
    return NewTerm(*values)


def _token_text(token: Any) -> str:
    """The word that a token of a spaCy pattern stands for."""
    if isinstance(token, dict) and len(token) == 1:
        ((attribute, word),) = token.items()
        if attribute.upper() in ("LOWER", "ORTH", "TEXT") and isinstance(word, str):
            return word
    raise Refused("Only patterns of plain words (LOWER, ORTH or TEXT) can become terms.")


def export(terms: QuerySet[Term], format: str) -> Iterator[bytes]:
    rows = terms.values_list("text", "type", "industry", "url").iterator(5000)
    if format == "csv":
        return writers.csv_chunks(HEADER, rows, bom=True)
    if format == "xlsx":
        return writers.xlsx_chunks(HEADER, rows)
    if format == "jsonl":
        return writers.jsonl_chunks(dict(zip(HEADER, row, strict=True)) for row in rows)
    # Phrase patterns leave the tokens to spaCy, whose rules differ from ours.
    return writers.jsonl_chunks({"label": label, "pattern": text} for text, label, _, _ in rows)
