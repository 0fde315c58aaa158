"""One title in each format. Every one of these is read back by annotation.formats."""

from collections.abc import Iterable, Iterator
from typing import Any
from xml.sax.saxutils import quoteattr

import orjson

from annotation.exports.rows import ExportedTitle
from annotation.formats.offsets import utf16_offsets
from annotation.formats.tagged import tagged_words
from annotation.formats.writers import Cell
from annotation.labels import Value, spans_of
from annotation.models import Project
from annotation.spans import tokenize
from foundation.batching import batches

Json = dict[str, Any]

TABLE_HEADER = ["text", "industry", "quantity", "source_id", "terms", "spans", "covers"]


def _facts(title: ExportedTitle) -> Json:
    facts: Json = {"industry": title.industry, "quantity": title.quantity}
    if title.source_id:
        facts["source_id"] = title.source_id
    if title.covers:
        facts["covers"] = title.covers
    return facts


def native(title: ExportedTitle) -> Json:
    record = {"text": title.text, "industry": title.industry, "spans": title.spans, **_facts(title)}
    if title.suggestion:
        record["suggestion"] = title.suggestion
    return record


def table_row(title: ExportedTitle) -> list[Cell]:
    """`terms` is for people to read, and `spans` is what an import reads."""
    text, spans = title.text, title.spans
    terms = "; ".join(f"{s['label']}: {text[s['start'] : s['end']]}" for s in spans or [])
    stored = None if spans is None else orjson.dumps(spans).decode()
    covers = " ".join(title.covers or [])
    return [text, title.industry, title.quantity, title.source_id, terms, stored, covers]


def _tagged(title: ExportedTitle) -> tuple[list[str], list[str]]:
    return tagged_words(title.text, spans_of({"spans": title.spans}))


def conll_chunks(titles: Iterable[ExportedTitle]) -> Iterator[bytes]:
    for batch in batches(titles, 500):
        yield "".join(
            "".join(f"{word}\t{tag}\n" for word, tag in zip(*_tagged(title), strict=True)) + "\n"
            for title in batch
        ).encode()


def hugging_face(title: ExportedTitle) -> Json:
    """All rows have the same keys, as the `datasets` loader requires."""
    words, tags = _tagged(title)
    facts = _facts(title) | {"source_id": title.source_id}
    return {"tokens": words, "ner_tags": tags, "text": title.text, **facts}


def prodigy(title: ExportedTitle) -> Json:
    facts = _facts(title)
    record = {"text": title.text, "meta": facts}
    if title.spans is None:
        return record
    text = title.text
    tokens = tokenize(text, spans_of({"spans": title.spans}))
    first = {start: number for number, (start, _) in enumerate(tokens)}
    last = {end: number for number, (_, end) in enumerate(tokens)}
    return record | {
        "tokens": [
            {"text": text[start:end], "start": start, "end": end, "id": number}
            | {"ws": text[end : end + 1].isspace()}
            for number, (start, end) in enumerate(tokens)
        ],
        "spans": [
            span | {"token_start": first[span["start"]], "token_end": last[span["end"]]}
            for span in title.spans
        ],
        "answer": "accept",
    }


def doccano(title: ExportedTitle) -> Json:
    """doccano counts UTF-16 units, and cannot itself tell "no spans" from "not labelled"."""
    units = range(len(title.text) + 1) if title.text.isascii() else utf16_offsets(title.text)
    return {
        "text": title.text,
        "label": [[units[s["start"]], units[s["end"]], s["label"]] for s in title.spans or []],
        "labelled": title.spans is not None,
        "offsets": "utf-16",
        **_facts(title),
    }


def label_studio(title: ExportedTitle) -> Json:
    task: Json = {"data": {"text": title.text, **_facts(title)}}
    if title.spans is not None:
        task["annotations"] = [{"result": _regions(title.text, title.spans)}]
    elif suggestion := title.suggestion:
        prediction = {
            "model_version": suggestion["model"] or "tagshelf",
            "result": _regions(title.text, suggestion["spans"]),
        }
        if suggestion["confidence"] is not None:
            prediction["score"] = suggestion["confidence"]
        task["predictions"] = [prediction]
    return task


def _regions(text: str, spans: list[Value]) -> list[Json]:
    regions = []
    for span in spans:
        start, end = span["start"], span["end"]
        region = {
            "id": f"r{start}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {
                "start": start,
                "end": end,
                "text": text[start:end],
                "labels": [span["label"]],
            },
        }
        if span.get("confidence") is not None:
            region["score"] = span["confidence"]
        regions.append(region)
    return regions


def label_studio_config(project: Project) -> str:
    """The labelling set-up that a Label Studio project needs for this export."""
    labels = "".join(
        f"    <Label value={quoteattr(code)} background={quoteattr(color)}/>\n"
        for code, color in project.term_types.values_list("code", "color")
    )
    return (
        f'<View>\n  <Labels name="label" toName="text">\n{labels}  </Labels>\n'
        '  <Text name="text" value="$text"/>\n</View>'
    )
