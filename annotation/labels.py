"""Between stored JSON values and spans, titles and pages."""

from collections.abc import Iterable, Mapping
from typing import Any

from annotation.spans import Span

Value = dict[str, Any]


def spans_of(value: Mapping[str, Any] | None) -> tuple[Span, ...]:
    """The spans of a label or a suggestion."""
    return tuple(Span(s["start"], s["end"], s["label"]) for s in (value or {}).get("spans", ()))


def span_value(spans: Iterable[Span]) -> Value:
    return {"spans": [span._asdict() for span in spans]}


def node_value(nodes: Iterable[int], off_topic: bool = False) -> Value:
    return {"nodes": [] if off_topic else sorted(set(nodes)), "off_topic": off_topic}


def overlay(under: Value | None, over: Value | None) -> Value | None:
    """The spans of `over`, and those of `under` that touch none of them."""
    if not over or not under:
        return over or under
    kept = [
        span
        for span in under["spans"]
        if all(span["end"] <= top["start"] or top["end"] <= span["start"] for top in over["spans"])
    ]
    return {"spans": sorted([*kept, *over["spans"]], key=lambda span: span["start"])}
