"""How far annotators agree: pairwise span F1 for titles, Fleiss' kappa for nodes.

Counts are summed over all items, and divided last. Nothing here knows of Django.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

Marks = Set[Any]
"""What one person marked in one item: spans, or node ids."""


@dataclass
class F1:
    """Exact-match F1 between every two answers. It is the same whichever is taken as the truth."""

    items: int = 0
    units: int = 0  # the marks of both sides of each pair
    matched: int = 0

    def add(self, answers: Sequence[Marks], size: int = 0) -> None:
        for first, second in combinations(answers, 2):
            self.units += len(first) + len(second)
            self.matched += 2 * len(first & second)

    @property
    def value(self) -> float | None:
        return self.matched / self.units if self.units else None


@dataclass
class Kappa:
    """Fleiss' kappa for a yes or no on each node. Pages may differ in their number of raters."""

    items: int = 0
    units: int = 0  # nodes
    disagreement: float = 0  # the sum over nodes of the share of pairs that differ
    yes: float = 0  # the sum over nodes of the share of raters who say yes

    def add(self, answers: Sequence[Marks], size: int = 0) -> None:
        raters = len(answers)
        self.units += size
        for votes in Counter(node for answer in answers for node in answer).values():
            self.disagreement += 2 * votes * (raters - votes) / (raters * (raters - 1))
            self.yes += votes / raters

    @property
    def value(self) -> float | None:
        """None if all gave one and the same answer throughout, which chance alone explains."""
        by_chance = 2 * self.yes * (1 - self.yes / self.units) if self.units else 0
        return 1 - self.disagreement / by_chance if by_chance else None


Score = F1 | Kappa


class Rated(NamedTuple):
    """Two or more people's answers to an item, by name. A page has `size` nodes to choose from."""

    answers: Mapping[str, Marks]
    size: int = 0
    interest: str = ""


class Agreement:
    """Overall, by term type or interest, for each person against the others, and by pair."""

    def __init__(self, score: Callable[[], Score]) -> None:
        self.overall = score()
        self.identical = 0
        self.by_group: defaultdict[str, Score] = defaultdict(score)
        self.by_annotator: defaultdict[str, Score] = defaultdict(score)
        self.by_pair: defaultdict[tuple[str, str], Score] = defaultdict(score)

    def add(self, item: Rated, groups: Mapping[str, Sequence[Marks]]) -> None:
        answers = list(item.answers.values())
        self.identical += all(answer == answers[0] for answer in answers)
        _count(self.overall, [answers], item.size)
        for group, parts in groups.items():
            _count(self.by_group[group], [parts], item.size)
        pairs = {
            names: [item.answers[name] for name in names]
            for names in combinations(sorted(item.answers), 2)
        }
        for names, pair in pairs.items():
            _count(self.by_pair[names], [pair], item.size)
        for name in item.answers:
            own = [pair for names, pair in pairs.items() if name in names]
            _count(self.by_annotator[name], own, item.size)


def _count(score: Score, comparisons: Iterable[Sequence[Marks]], size: int) -> None:
    score.items += 1
    for answers in comparisons:
        score.add(answers, size)


def of_titles(titles: Iterable[Rated]) -> Agreement:
    agreement = Agreement(F1)
    for title in titles:
        answers = title.answers.values()
        by_type = {
            code: [{span for span in spans if span.label == code} for spans in answers]
            for code in {span.label for spans in answers for span in spans}
        }
        agreement.add(title, by_type)
    return agreement


def of_pages(pages: Iterable[Rated]) -> Agreement:
    agreement = Agreement(Kappa)
    for page in pages:
        agreement.add(page, {page.interest: list(page.answers.values())})
    return agreement
