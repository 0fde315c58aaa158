"""Label Studio's JSON and JSON-MIN."""

from collections.abc import Iterator
from typing import Any

from annotation.formats import offsets
from annotation.formats.json_values import Values
from annotation.formats.labels import Json, listed, prediction_of, read_covers, span_of
from annotation.formats.rows import Problem, Reading, TitleRow
from annotation.spans import Span, check_spans
from foundation.errors import Refused

_SEVERAL = "Tasks with several annotations, of which the ground truth or else the latest was read"


def read_task(row: TitleRow, task: Json, reading: Reading) -> None:
    predictions = task.get("predictions")
    if annotations := task.get("annotations") or task.get("completions"):
        done = [
            each
            for each in _objects(annotations, "annotations")
            if not (each.get("was_cancelled") or each.get("skipped"))
        ]
        if len(done) > 1:
            reading.notes[_SEVERAL] += 1
        if done:
            best = max(reversed(done), key=_rank)
            row.spans = check_spans(row.text, _spans(row.text, _regions(best)), None)
            read_covers(row, task["data"])
    # An export lists its predictions as bare ids, which say nothing.
    if predictions and (whole := _objects(predictions, "predictions")):
        prediction = whole[-1]
        regions = _regions(prediction)
        row.prediction = prediction_of(
            row.text,
            _spans(row.text, regions),
            [region.get("score") for region in regions],
            prediction.get("score"),
            prediction.get("model_version"),
        )


def read_flat_row(row: TitleRow, record: Json) -> None:
    """In JSON-MIN only the annotation's id tells "no spans" from "not labelled"."""
    values = [
        value
        for entries in record.values()
        if isinstance(entries, list)
        for value in entries
        if isinstance(value, dict) and "labels" in value
    ]
    if values or record.get("annotation_id") not in (None, ""):
        regions = [{"value": value} for value in values]
        row.spans = check_spans(row.text, _spans(row.text, regions), None)
        read_covers(row, record)


def latest_flat_rows(values: Values, reading: Reading) -> Iterator[tuple[int, Any] | Problem]:
    """JSON-MIN has a row for each annotation, and a task's rows follow one another."""
    held: list[tuple[int, Any]] = []
    for value in values:
        is_flat = not isinstance(value, Problem) and is_flat_row(value[1])
        if held and not (is_flat and _same_task(held[0][1], value[1])):
            yield _latest(held, reading)
            held = []
        if is_flat:
            held.append(value)
        else:
            yield value
    if held:
        yield _latest(held, reading)


def is_flat_row(record: Any) -> bool:
    return isinstance(record, dict) and "annotation_id" in record


def _same_task(first: Json, second: Any) -> bool:
    return first.get("id") is not None and first["id"] == second.get("id")


def _latest(rows: list[tuple[int, Any]], reading: Reading) -> tuple[int, Any]:
    if len(rows) > 1:
        reading.notes[_SEVERAL] += 1
    return max(reversed(rows), key=lambda row: _rank(row[1]))


def _rank(annotation: Json) -> tuple[bool, str]:
    changed = annotation.get("updated_at") or annotation.get("created_at") or ""
    return bool(annotation.get("ground_truth")), str(changed)


def _objects(entries: Any, what: str) -> list[Json]:
    return [entry for entry in listed(entries, what) if type(entry) is dict]


def _regions(annotation: Json) -> list[Json]:
    """A result also holds choices, ratings and relations, which have no offsets."""
    return [
        region
        for region in listed(annotation.get("result") or [], "result")
        if type(region) is dict
        and type(value := region.get("value")) is dict
        and "start" in value
        and region.get("type") not in ("choices", "textarea", "rating")
    ]


def _spans(text: str, regions: list[Json]) -> list[Span]:
    spans = []
    for region in regions:
        value = region["value"]
        names = value.get("labels")
        if type(names) is not list or len(names) != 1:
            raise Refused("A region must have exactly one entry in “labels”.")
        span = span_of(value.get("start"), value.get("end"), names[0])
        quoted = value.get("text")
        if type(quoted) is str and text[span.start : span.end] != quoted:
            span = _relocated(text, span, quoted)
        spans.append(span)
    return spans


def _relocated(text: str, span: Span, quoted: str) -> Span:
    """Older versions count UTF-16 units, and the editor spells a line break as \\n."""
    for start, end, label in [span, *(offsets.from_utf16(text, [span]) or [])]:
        if text[start:end].split() == quoted.replace("\\n", " ").split():
            return Span(start, end, label)
    check_spans(text, [span], None)
    raise Refused(
        f"Span {span.start}–{span.end} should hold {quoted!r:.60}, "
        f"but the title has {text[span.start : span.end]!r:.60} there."
    )
