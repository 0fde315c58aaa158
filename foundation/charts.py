"""Charts as inline SVG, drawn on the server. Their colours come from the stylesheet."""

import math
from collections.abc import Mapping, Sequence

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

Point = tuple[float, float]

WIDTH = 560
# The vertical axis spans at least this share of the highest value, so that noise looks flat.
LEAST_RISE = 0.2


def line_chart(
    title: str,
    series: Mapping[str, Sequence[Point]],
    x_label: str,
    y_label: str,
    marker: tuple[float, str] | None = None,
) -> SafeString:
    """Up to four lines over one pair of axes. `marker` draws a labelled vertical rule at an x."""
    points = [point for line in series.values() for point in line]
    if not points:
        return SafeString()
    left, right, top, bottom = 56, WIDTH - 20, 32, 232
    xs, ys = _ticks([x for x, _ in points]), _ticks([y for _, y in points], LEAST_RISE)

    def place(x: float, y: float) -> Point:
        across, up = (x - xs[0]) / (xs[-1] - xs[0]), (y - ys[0]) / (ys[-1] - ys[0])
        return round(left + across * (right - left), 1), round(bottom - up * (bottom - top), 1)

    parts = [_text(0, 14, y_label, "start"), _text((left + right) / 2, 272, x_label)]
    for y in ys:
        height = place(xs[0], y)[1]
        parts += [
            _rule(left, height, right, height),
            _text(left - 8, height + 4, f"{y:,.10g}", "end"),
        ]
    parts += [_text(place(x, ys[0])[0], bottom + 18, f"{x:,.10g}") for x in xs]
    if marker:
        across = place(marker[0], ys[0])[0]
        parts += [_rule(across, top, across, bottom, "marker"), _text(across, top - 5, marker[1])]
    for number, (name, line) in enumerate(series.items()):
        path = " ".join("{},{}".format(*place(x, y)) for x, y in line)
        parts.append(format_html('<polyline class="series-{}" points="{}"/>', number, path))
        dot = '<circle class="series-{}" cx="{}" cy="{}" r="3"><title>{}</title></circle>'
        parts += [
            format_html(dot, number, *place(x, y), f"{name}: {round(y, 2):,.10g}") for x, y in line
        ]
        if len(series) > 1:
            start = left + 125 * number
            parts.append(_rule(start, 290, start + 20, 290, f"series-{number}"))
            parts.append(_text(start + 25, 294, name, "start"))
    return _svg(title, WIDTH, 300 if len(series) > 1 else 280, parts)


def bar_chart(title: str, bars: Sequence[tuple[str, float, str]], most: float = 0) -> SafeString:
    """Horizontal bars of (name, value, caption). `most` is the value of a full bar."""
    most = most or max((value for _, value, _ in bars), default=0) or 1
    parts = []
    for number, (name, value, caption) in enumerate(bars):
        top, length = 24 * number, round(270 * max(value, 0) / most, 1)
        bar = '<rect class="bar" x="160" y="{}" width="{}" height="16" rx="2"/>'
        parts += [
            _text(152, top + 16, name, "end"),
            format_html(bar, top + 4, length),
            _text(166 + length, top + 16, caption, "start"),
        ]
    return _svg(title, WIDTH, 24 * len(bars), parts) if bars else SafeString()


def heatmap(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    values: Sequence[Sequence[float | None]],
    most: float = 0,
) -> SafeString:
    """A grid of whole numbers, each on a tint that deepens up to `most`. None is a dash."""
    most = most or max((value or 0 for row in values for value in row), default=0) or 1
    left = 16 + 7 * max(map(len, rows), default=0)
    parts = [_text(left + 23 + 48 * i, 14, name) for i, name in enumerate(columns)]
    cell = '<rect class="bar" x="{}" y="{}" width="46" height="26" rx="2" fill-opacity="{}"/>'
    for number, (name, row) in enumerate(zip(rows, values, strict=True)):
        top = 22 + 28 * number
        parts.append(_text(left - 8, top + 17, name, "end"))
        for i, value in enumerate(row):
            tint = round(0.04 + 0.41 * (value or 0) / most, 2)
            parts.append(format_html(cell, left + 48 * i, top, tint))
            words = "–" if value is None else f"{value:.0f}"
            parts.append(_text(left + 23 + 48 * i, top + 17, words))
    return _svg(title, left + 48 * len(columns), 22 + 28 * len(rows), parts)


def _ticks(values: Sequence[float], least_span: float = 0) -> list[float]:
    """Round numbers that enclose the values."""
    high = max(values)
    low = min(*values, high - least_span * abs(high))
    if low == high:
        low, high = low - 1, high + 1
    rough = (high - low) / 5
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    if all(value == round(value) for value in values):
        step = max(step, 1)
    return [i * step for i in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _text(x: float, y: float, words: str, anchor: str = "middle") -> SafeString:
    return format_html('<text x="{}" y="{}" text-anchor="{}">{}</text>', x, y, anchor, words)


def _rule(x1: float, y1: float, x2: float, y2: float, kind: str = "grid") -> SafeString:
    return format_html('<line class="{}" x1="{}" y1="{}" x2="{}" y2="{}"/>', kind, x1, y1, x2, y2)


def _svg(title: str, width: int, height: int, parts: Sequence[SafeString]) -> SafeString:
    return format_html(
        '<svg class="chart" role="img" aria-label="{}" width="{}" viewBox="0 0 {} {}">{}</svg>',
        title,
        width,
        width,
        height,
        mark_safe("".join(parts)),
    )
