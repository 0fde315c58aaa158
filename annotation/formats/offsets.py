"""Offsets in other tools' units: UTF-16 units, as browsers count, and graphemes."""

from collections.abc import Sequence
from itertools import accumulate

import regex

from annotation.spans import Span, tokenize


def utf16_offsets(text: str) -> list[int]:
    """For each offset in code points, the same place in UTF-16 units."""
    return [0, *accumulate(2 if character > "\uffff" else 1 for character in text)]


def from_utf16(text: str, spans: Sequence[Span]) -> list[Span] | None:
    """None if an offset lies outside the text or inside a character."""
    return _moved(spans, {unit: point for point, unit in enumerate(utf16_offsets(text))})


def from_unknown_units(text: str, spans: list[Span]) -> list[Span]:
    """Read doccano's offsets: UTF-16 units by default, but its files do not say.

    Where the ways of counting differ, the first that puts every span on token edges wins.
    """
    if text.isascii() and "\r\n" not in text:
        return spans
    graphemes = dict(enumerate([0, *(match.end() for match in regex.finditer(r"\X", text))]))
    readings = [each for each in (from_utf16(text, spans), spans, _moved(spans, graphemes)) if each]
    tokens = tokenize(text)
    starts, ends = {start for start, _ in tokens}, {end for _, end in tokens}
    for reading in readings:
        if all(span.start in starts and span.end in ends for span in reading):
            return reading
    return readings[0] if readings else spans


def _moved(spans: Sequence[Span], places: dict[int, int]) -> list[Span] | None:
    if any(span.start not in places or span.end not in places for span in spans):
        return None
    return [Span(places[start], places[end], label) for start, end, label in spans]
