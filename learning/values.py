"""From what models return to the JSON of labels and suggestions."""

from collections.abc import Iterable, Mapping
from heapq import nlargest
from operator import attrgetter
from statistics import fmean

from annotation.labels import Value, node_value, span_value
from annotation.spans import Span
from learning.lessons import Guess
from learning.titles.parses import Parse

_ALTERNATIVES = 8  # the editor has a key for each
_LEAST_SCORE = 0.05  # most of a page's nodes score next to nothing


def plain_label(parse: Parse) -> Value:
    return span_value(Span(*span[:3]) for span in parse.spans)


def title_suggestion(parse: Parse) -> Value:
    spans = [
        {"start": start, "end": end, "label": label}
        | {"confidence": round(confidence, 3), "votes": round(votes, 2)}
        for start, end, label, confidence, votes in parse.spans
    ]
    runners_up = nlargest(_ALTERNATIVES, parse.alternatives, key=attrgetter("confidence"))
    alternatives = [
        {"start": start, "end": end, "label": label, "confidence": round(confidence, 3)}
        for start, end, label, confidence, _ in runners_up
    ]
    return {"spans": spans, "alternatives": alternatives, "doubt": round(parse.uncertainty, 4)}


def guesses_in(suggestion: Value) -> list[Guess]:
    """The spans that the model considered. Those from the dictionary or the shop are no guesses."""
    spans = [*suggestion["spans"], *suggestion.get("alternatives", ())]
    return [(s["start"], s["end"], s["confidence"]) for s in spans if s.get("confidence")]


def page_suggestion(positives: Iterable[int], scores: Mapping[int, float], doubt: float) -> Value:
    kept = {str(node): round(score, 3) for node, score in scores.items() if score >= _LEAST_SCORE}
    return node_value(positives) | {"scores": kept, "doubt": round(doubt, 4)}


def mean_confidence(suggestion: Value) -> float | None:
    """Over what a model suggests. None if that is nothing."""
    if "spans" in suggestion:
        found = [span["confidence"] for span in suggestion["spans"]]
    else:
        found = [suggestion["scores"].get(str(node)) for node in suggestion["nodes"]]
    known = [confidence for confidence in found if confidence is not None]
    return round(fmean(known), 3) if known else None
