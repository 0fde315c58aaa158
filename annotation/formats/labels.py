"""Spans and predictions in the JSON of tagshelf, Prodigy, spaCy and doccano."""

from collections.abc import Sequence
from typing import Any

from annotation.formats import offsets
from annotation.formats.columns import checked_text
from annotation.formats.rows import Prediction, Reading, TitleRow
from annotation.spans import Span, check_spans
from foundation.errors import Refused

Json = dict[str, Any]

UNSTATED_CONFIDENCE = 0.5
UNCONFIRMED = "Spans that no person confirmed as complete, read as suggestions"


def span_of(start: Any, end: Any, label: Any) -> Span:
    if type(start) is not int or type(end) is not int:
        start, end = _offset(start), _offset(end)
    if type(label) is not str or not label.strip():
        raise Refused(f"Span {start}–{end} has no label.")
    if len(label) > 100 or not label.isprintable():
        raise Refused(f"The label of span {start}–{end} is too long or cannot be printed.")
    return Span(start, end, label.strip())


def _offset(value: Any) -> int:
    if str(value).removesuffix(".0").isdecimal() and len(str(value)) < 10:
        return int(float(value))
    raise Refused(f"A span needs a whole number as its start and end, not {value!r:.40}.")


def listed(value: Any, what: str) -> list[Any]:
    if not isinstance(value, list):
        raise Refused(f"“{what}” must be a list.")
    return value


def spans_of(entries: Any, what: str = "spans") -> list[Span]:
    """Read [start, end, label] lists, or objects that name the three."""
    spans = []
    for entry in listed(entries, what):
        if isinstance(entry, dict):
            start = entry.get("start", entry.get("start_offset"))
            end = entry.get("end", entry.get("end_offset"))
            spans.append(span_of(start, end, entry.get("label")))
        elif isinstance(entry, list) and len(entry) >= 3:
            spans.append(span_of(*entry[:3]))
        else:
            raise Refused(f"Each of “{what}” needs a start, an end and a label.")
    return spans


def confidence_of(value: Any, default: float = UNSTATED_CONFIDENCE) -> float:
    return float(value) if type(value) in (float, int) and 0 <= value <= 1 else default


def prediction_of(
    text: str, spans: Sequence[Span], scores: Sequence[Any], score: Any, model: Any
) -> Prediction:
    """A span without a score takes the whole prediction's; the whole takes its weakest span's."""
    default = confidence_of(score)
    checked = check_spans(text, spans, None)
    if any(each is not None for each in scores):
        in_order = sorted(zip(spans, [confidence_of(s, default) for s in scores], strict=True))
        scored = [(*span, each) for span, (_, each) in zip(checked, in_order, strict=True)]
        default = confidence_of(score, min(span[3] for span in scored))
    else:
        scored = [(*span, default) for span in checked]
    return Prediction(
        scored, default, checked_text(model[:100], "model") if type(model) is str else ""
    )


def _scores(entries: list[Any]) -> list[Any]:
    return [e.get("confidence", e.get("score")) if isinstance(e, dict) else None for e in entries]


def read_covers(row: TitleRow, record: Json) -> None:
    if row.spans is not None and record.get("covers") is not None:
        covers = listed(record["covers"], "covers")
        row.covers = frozenset(span_of(0, 0, code).label for code in covers)


def read_spans(row: TitleRow, record: Json, reading: Reading) -> None:
    """Read tagshelf's and Prodigy's rows. Only what a person accepted as complete is a label."""
    if (suggestion := record.get("suggestion")) is not None:
        if not isinstance(suggestion, dict):
            raise Refused("“suggestion” must be an object with “spans”.")
        entries = suggestion.get("spans")
        row.prediction = prediction_of(
            row.text,
            spans_of(entries),
            _scores(listed(entries, "spans")),
            suggestion.get("confidence"),
            suggestion.get("model"),
        )
    answer, entries = record.get("answer"), record.get("spans")
    if answer in ("reject", "ignore"):
        reading.notes["Rejected or ignored in Prodigy, so read as unlabelled"] += 1
        return
    if entries is None and answer != "accept":
        return
    entries = [] if entries is None else entries
    spans, scores = spans_of(entries), _scores(entries)
    unanswered = answer is None and ("_input_hash" in record or any(s is not None for s in scores))
    if unanswered or record.get("_view_id") == "ner":  # "ner" asks yes or no about one span
        reading.notes[UNCONFIRMED] += 1
        row.prediction = prediction_of(row.text, spans, scores, record.get("confidence"), "")
    else:
        row.spans = check_spans(row.text, spans, None)
        read_covers(row, record)


def read_doccano(row: TitleRow, record: Json, name: str) -> None:
    """doccano writes an empty list for a text that nobody has opened, so that is no label."""
    spans = spans_of(record[name], name)
    if not spans and record.get("labelled") is not True:
        return
    if record.get("offsets") == "utf-16":
        spans = offsets.from_utf16(row.text, spans) or spans
    else:
        spans = offsets.from_unknown_units(row.text, spans)
    row.spans = check_spans(row.text, spans, None)
    read_covers(row, record)
