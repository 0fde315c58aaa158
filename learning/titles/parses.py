"""What a title model returns. Free of numpy, so that the web process can import it."""

from collections.abc import Collection, Iterable
from operator import attrgetter
from typing import NamedTuple

# F1 is highest when the bar is near half of F1 itself.
SHOW_FROM = 0.38


class Prediction(NamedTuple):
    """`confidence` is the calibrated chance of being right; `votes` is the CRFs' vote share."""

    start: int
    end: int
    label: str
    confidence: float
    votes: float


class Parse(NamedTuple):
    """The spans to show, the model's doubt from 0 to 1, and the runners-up."""

    spans: tuple[Prediction, ...]
    uncertainty: float
    alternatives: tuple[Prediction, ...] = ()


def choose(candidates: Iterable[Prediction], by_vote: bool = False) -> Parse:
    """Take the most confident spans that do not overlap, or those that most CRFs voted for."""
    spans, alternatives = [], []
    taken = 0  # a bit for each character
    expected_errors = 0.0
    for span in sorted(candidates, key=attrgetter("confidence"), reverse=True):
        place = (1 << span.end) - (1 << span.start)
        good = span.votes > 0.5 if by_vote else span.confidence >= SHOW_FROM
        if good and not taken & place:
            taken |= place
            spans.append(span)
            expected_errors += 1 - span.confidence
        else:
            alternatives.append(span)
            expected_errors += span.confidence
    uncertainty = expected_errors / (expected_errors + 3)
    return Parse(tuple(sorted(spans)), uncertainty, tuple(alternatives))


def join(best: Parse, fresh: Parse) -> Parse:
    """Blend a `best` model's parse with that of a `fast` model that has seen newer labels.

    They count equally: less for the fresh one carries fewer corrections, and more costs accuracy.
    """
    blended: dict[tuple[int, int, str], Prediction] = {}
    for parse in (best, fresh):
        for span in (*parse.spans, *parse.alternatives):
            earlier = blended[span[:3]].confidence if span[:3] in blended else 0.0
            blended[span[:3]] = span._replace(confidence=earlier + span.confidence / 2)
    return choose(blended.values())


def retype(parse: Parse, wrong: Collection[Prediction], label: str) -> Parse:
    """Give some spans another type. A runner-up that had it there gets theirs in exchange."""
    exchanged = {span[:3]: label for span in wrong}
    exchanged |= {(span.start, span.end, label): span.label for span in wrong}
    spans, alternatives = (
        tuple(span._replace(label=exchanged.get(span[:3], span.label)) for span in some)
        for some in (parse.spans, parse.alternatives)
    )
    return Parse(spans, parse.uncertainty, alternatives)
