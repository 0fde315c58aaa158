"""Scoring stored predictions, and the rule by which a new version goes live."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.template.defaultfilters import floatformat

from annotation.labels import Value, spans_of
from learning.datasets import Example
from learning.scoring import GATE, Counts, Report, count_spans, score_spans

LEAST_TITLES = 10  # a score on fewer items says nothing
LEAST_PAGES = 3
ENOUGH_TITLES = 20  # an evaluation set of this size is used alone

Predictions = Mapping[int, Value]
"""A model's labels, by item id."""


def count(example: Example, prediction: Value) -> Counts:
    if "spans" in example.value:
        return count_spans(example.title, spans_of(prediction))
    return Counts.of(set(example.value["nodes"]), set(prediction["nodes"]))


def report(examples: Sequence[Example], predictions: Predictions) -> Report:
    """Score the examples that have a prediction. Pages' `by_industry` is by interest."""
    scored = [example for example in examples if example.item_id in predictions]
    if not scored or "spans" in scored[0].value:
        found = (spans_of(predictions[example.item_id]) for example in scored)
        return score_spans((example.title for example in scored), found)
    total = Report(items=len(scored))
    for page in scored:
        counts = count(page, predictions[page.item_id])
        total.overall += counts
        total.by_industry[page.group] += counts
    return total


def as_shown(f1: float) -> float:
    """Rounded as pages round a stored score, so that one figure never appears in two forms."""
    return float(floatformat(round(f1, 2), 1))


class Verdict(NamedTuple):
    """`scores` is None if there was too little to measure on."""

    goes_live: bool
    reason: str
    scores: Report | None


def judge(
    examples: Sequence[Example], own: Predictions, rival: Predictions, rival_name: str, noun: str
) -> Verdict:
    """Apply the gate, then compare with the model in use on items that neither has seen.

    `noun` is "titles" or "pages".
    """
    least = LEAST_TITLES if noun == "titles" else LEAST_PAGES
    scores = report(examples, own)
    if scores.items < least or not scores.overall.support:
        reason = (
            f"Too little data to score it: that takes {least} labelled {noun} that it has not "
            f"trained on, and there are {scores.items if scores.overall.support else 0}."
        )
        if noun == "pages":
            reason += f" {_how_to_score(examples)}"
        return Verdict(False, reason, None)
    measured = f"F1 {as_shown(scores.overall.f1)} on {scores.items:,} {noun}"
    if scores.overall.f1 <= GATE:
        return Verdict(False, f"{measured} does not pass the gate of {GATE}.", scores)

    shared = [e for e in examples if e.item_id in own and e.item_id in rival]
    if len(shared) < least:
        reason = (
            f"{measured}, but only {len(shared)} of them are new to {rival_name}, "
            f"and a fair comparison takes {least}."
        )
        return Verdict(False, reason, scores)
    new, old = (as_shown(report(shared, side).overall.f1) for side in (own, rival))
    reason = f"F1 {new} against {old} for {rival_name}, on the same {len(shared):,} {noun}."
    return Verdict(new >= old, reason, scores)


def _how_to_score(pages: Sequence[Example]) -> str:
    if pages:
        wanted = f"Label more pages about “{pages[0].group}”, which is kept for scoring,"
    else:
        wanted = (
            "Pages are kept for scoring once three interests have labels, one of them new to the "
            "starter model. Label pages on further interests"
        )
    return f"{wanted} and retrain. To use it with no score, open it under Models and press Promote."
