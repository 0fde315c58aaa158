"""Titles in JSON and JSONL. Each record's keys tell which tool wrote it."""

from collections.abc import Iterator, Mapping
from typing import Any

from annotation.formats import columns, label_studio, labels, tagged
from annotation.formats.json_values import Values, json_values
from annotation.formats.labels import Json
from annotation.formats.rows import Layout, Problem, Reading, TitleRow
from annotation.formats.tables import key
from annotation.spans import check_spans
from foundation.errors import Refused

_LABEL_STUDIO = "Label Studio"
_LABEL_STUDIO_MIN = "Label Studio JSON-MIN"
_DOCCANO = "doccano"
_HUGGING_FACE = "Hugging Face"
_PRODIGY = "Prodigy"
_PLAIN = "JSON"

_TAG_KEYS = ("ner_tags", "tags", "labels", "ner")
_SPAN_KEYS = ("label", "labels", "entities", "ents")
_OFFSET_KEYS = frozenset({"start", "end", "start_offset", "end_offset"})
_OWN_LABEL_KEYS = frozenset({"spans", "suggestion", "meta"})
_REMEMBERED_SHAPES = 1_000


def read_json(text: str, layout: Layout) -> Reading:
    unit, values = json_values(text)
    reading = Reading(_PLAIN, unit=unit)
    reading.rows = _Records(reading, layout).rows(values)
    return reading


class _Records:
    def __init__(self, reading: Reading, layout: Layout) -> None:
        self.reading = reading
        self.layout = layout
        self.columns_by_shape: dict[tuple[str, ...], dict[str, str]] = {}

    def rows(self, values: Values) -> Iterator[TitleRow | Problem]:
        unclear = None
        for value in label_studio.latest_flat_rows(values, self.reading):
            if isinstance(value, Problem):
                yield value
                continue
            try:
                yield self.row(*value)
            except columns.UnclearColumns as error:
                unclear = unclear or error
                yield Problem(value[0], "The record has no “text” or “title”.")
            except Refused as error:
                yield Problem(value[0], str(error))
        if unclear and not self.reading.columns:
            raise unclear

    def row(self, line: int, record: Any) -> TitleRow:
        if isinstance(record, str):
            return columns.title_row(line, record)
        if isinstance(record, list) and list(map(type, record)) == [str, dict]:
            record = record[1] | {"text": record[0]}  # spaCy's training pairs
        if not isinstance(record, dict):
            raise Refused("A record must be a title in quotes, or an object with “text”.")
        dialect = _dialect(record)
        if dialect != _PLAIN:
            self.reading.format = dialect
        if dialect == _HUGGING_FACE:
            return self.tagged_row(line, record)
        if dialect == _LABEL_STUDIO:
            row = self.unlabelled_row(line, record["data"], dialect)
            label_studio.read_task(row, record, self.reading)
            return row
        if isinstance(record.get("meta"), dict):
            record = record["meta"] | record
        row = self.unlabelled_row(line, record, dialect)
        if dialect == _LABEL_STUDIO_MIN:
            label_studio.read_flat_row(row, record)
        elif dialect == _DOCCANO:
            _read_listed_spans(row, record)
        else:
            labels.read_spans(row, record, self.reading)
        return row

    def tagged_row(self, line: int, record: Json) -> TitleRow:
        words = tagged.words_of(record["tokens"])
        if not isinstance(record.get("text"), str):
            record = record | {"text": tagged.join_words(words)}
        row = self.unlabelled_row(line, record, _HUGGING_FACE)
        if name := _tag_key(record):
            row.spans = tagged.spans_from_tags(row.text, words, record[name])
            labels.read_covers(row, record)
        return row

    def unlabelled_row(self, line: int, record: Json, dialect: str) -> TitleRow:
        chosen = self.columns_by_shape.get((dialect, *record)) or self.choose(record, dialect)
        text = record[chosen["title"]] if "title" in chosen else ""
        if type(text) is not str:
            if type(text) is not int and text is not None:
                raise Refused(f"“{chosen['title']}” must be text.")
            text = "" if text is None else str(text)
        if len(chosen) == 1:
            return columns.title_row(line, text)
        return columns.title_row(line, text, {name: record[k] for name, k in chosen.items()})

    def choose(self, record: Json, dialect: str) -> dict[str, str]:
        header = list(record)
        # Records may leave out a key that others have.
        wanted: Mapping[str, str] = {
            name: column if column in record else "" for name, column in self.layout.columns.items()
        }
        if dialect == _LABEL_STUDIO and len(header) == 1:
            wanted = {**wanted, "title": header[0]}
        elif dialect != _PLAIN or not _OWN_LABEL_KEYS.isdisjoint(record):
            wanted = columns.with_text_as_title(header, wanted)
        fields = columns.FIELDS if dialect in (_PLAIN, _LABEL_STUDIO) else columns.TOOL_FIELDS
        fields = {**fields, "title": [*fields["title"], "data"]}  # as older doccano files have it
        positions = columns.choose(header, wanted, fields)
        chosen = {name: header[i] for name, i in positions.items()}
        if len(self.columns_by_shape) < _REMEMBERED_SHAPES:
            self.columns_by_shape[dialect, *header] = chosen
            self.reading.header = list(dict.fromkeys(self.reading.header + header))[:200]
            self.reading.columns = chosen | self.reading.columns
            remarks = columns.quantity_remarks(header, wanted, positions)
            self.reading.remarks += [each for each in remarks if each not in self.reading.remarks]
            self.reading.id_kind = key(self.reading.columns.get("id", ""))
        return chosen


def _dialect(record: Json) -> str:
    if type(record.get("data")) is dict and record.keys().isdisjoint(("text", "title", "name")):
        return _LABEL_STUDIO
    if "_input_hash" in record or record.get("answer") in ("accept", "reject", "ignore"):
        return _PRODIGY
    if "spans" in record:
        return _PLAIN
    if label_studio.is_flat_row(record):
        return _LABEL_STUDIO_MIN
    if "tokens" in record and ("text" not in record or _tag_key(record)):
        return _HUGGING_FACE
    if name := _first_list(record, _SPAN_KEYS):
        if not record[name]:  # a shop's products have "labels" too
            return _DOCCANO if "text" in record or "data" in record else _PLAIN
        first = record[name][0]
        if isinstance(first, dict) and "labels" in first:
            return _LABEL_STUDIO_MIN
        if isinstance(first, list) or (isinstance(first, dict) and _OFFSET_KEYS & first.keys()):
            return _DOCCANO
    return _PLAIN


def _read_listed_spans(row: TitleRow, record: Json) -> None:
    name = _first_list(record, _SPAN_KEYS)
    if name == "ents" or (name == "entities" and record[name] and type(record[name][0]) is list):
        # spaCy wrote these, and it counts code points.
        row.spans = check_spans(row.text, labels.spans_of(record[name], name), None)
    else:
        labels.read_doccano(row, record, name)


def _tag_key(record: Json) -> str:
    """The key of the tags: a usual one, or else any whose list holds tags alone."""
    others = (name for name, tags in record.items() if name != "tokens" and tagged.are_tags(tags))
    return _first_list(record, _TAG_KEYS) or next(others, "")


def _first_list(record: Json, names: tuple[str, ...]) -> str:
    return next((name for name in names if isinstance(record.get(name), list)), "")
