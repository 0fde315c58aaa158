"""What a model says about a page, and how that is scored. Free of torch."""

from collections.abc import Iterable, Mapping, Sequence, Set
from statistics import fmean
from typing import NamedTuple

from annotation.trees import Page
from learning.pages import rules
from learning.scoring import Counts


class Prediction(NamedTuple):
    """The mappings go from node id to a number from 0 to 1, for every node that has text."""

    probabilities: dict[int, float]  # the mean over the snapshots
    votes: dict[int, float]  # the share of snapshots that say yes
    positives: frozenset[int]
    disagreement: float  # of the nodes that any snapshot picks, the share that some other does not
    rule_disagreement: float  # of those that the model or the rules pick, the share of only one

    @property
    def doubt(self) -> float:
        """How much a person's look is worth. The rules are the weaker witness, so count less."""
        return (2 * self.disagreement + self.rule_disagreement) / 3


def vote(
    page: Page, opinions: Mapping[int, Sequence[float]], threshold: float | None
) -> Prediction:
    """Join the snapshots' probabilities: by majority or, given a threshold, by their mean."""
    cut = 0.5 if threshold is None else threshold
    probabilities = {node: fmean(values) for node, values in opinions.items()}
    votes = {node: fmean([value > cut for value in values]) for node, values in opinions.items()}
    deciding = votes if threshold is None else probabilities
    positives = frozenset(node for node, value in deciding.items() if value > cut)
    picked = [share for share in votes.values() if share > 0]
    ruled = rules.label(page.nodes).keys()
    return Prediction(
        probabilities,
        votes,
        positives,
        disagreement=sum(share < 1 for share in picked) / max(1, len(picked)),
        rule_disagreement=len(ruled ^ positives) / max(1, len(ruled | positives)),
    )


def score(pages: Iterable[Page], positives: Iterable[Set[int]]) -> Counts:
    """Node counts, summed over the pages that are labelled."""
    pairs = zip(pages, positives, strict=True)
    counts = (Counts.of(p.positives, found) for p, found in pairs if p.positives is not None)
    return sum(counts, Counts())
