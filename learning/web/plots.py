"""The charts of the model pages."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from django.utils.safestring import SafeString
from django.utils.text import Truncator

from annotation.models import Project
from foundation import charts
from learning.evaluation import as_shown
from learning.models import Analysis
from learning.reports import Confused

NOTHING = "none"


def history(project: Project) -> SafeString:
    """Each version's F1 by the number of labels behind it. Two points make no trend."""
    series = defaultdict(list)
    scored = project.versions.filter(scores__isnull=False)[:100]
    for slot, labels, f1 in scored.values_list("slot", "labels", "scores__f1"):
        series[slot].append((labels, f1))
    if all(len(points) < 3 for points in series.values()):
        return SafeString()
    lines = {slot: sorted(points) for slot, points in sorted(series.items())}
    return charts.line_chart("F1 by version", lines, f"Labelled {project.kind} trained on", "F1")


def f1_bars(title: str, rows: Mapping[str, Any], names: Mapping[str, str]) -> SafeString:
    """Largest samples first. What the sample never holds has no score."""
    ranked = sorted(rows.items(), key=lambda row: -row[1]["support"])
    bars = [
        (
            _short(names.get(code, code)),
            row["f1"],
            f"{as_shown(row['f1'])} (n = {row['support']:,})",
        )
        for code, row in ranked
        if row["support"]
    ]
    return charts.bar_chart(title, bars, most=100)


def confusion_grid(confusions: Sequence[Confused]) -> SafeString:
    totals = {(c.labelled or NOTHING, c.predicted or NOTHING): c.total for c in confusions}
    codes = [*sorted({code for pair in totals for code in pair} - {NOTHING}), NOTHING]
    cells = [[totals.get((row, column)) for column in codes] for row in codes]
    return charts.heatmap("Mistakes by labelled and predicted type", codes, codes, cells)


def curve(analysis: Analysis, kind: str) -> SafeString:
    return charts.line_chart("Learning curve", {"F1": analysis.curve}, f"Labelled {kind}", "F1")


def matrix(analysis: Analysis, names: Mapping[str, str]) -> SafeString:
    """Empty while no industry has enough titles for a model of its own."""
    sizes = analysis.sizes
    codes = sorted(analysis.matrix, key=lambda code: -sizes.get(code, analysis.labels + 1))
    if len(codes) < 2:
        return SafeString()
    rows = [
        f"{code} {_short(names[code])} ({sizes[code]:,})"
        if code in names
        else f"{code} ({sizes.get(code, analysis.labels):,})"
        for code in codes
    ]
    cells = [[analysis.matrix[row].get(column) for column in codes] for row in codes]
    return charts.heatmap("F1 by industry trained on and tested on", rows, codes, cells, most=100)


def _short(name: str) -> str:
    return Truncator(name).chars(24)
