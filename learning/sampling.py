"""Which items to label next. Pure ranking: handing an item out is the queue's job."""

import heapq
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from learning.lessons import Guess, Lesson, Taught, lessons

SHORTLIST = 4000
_SPREAD = 0.1  # an industry's scores shrink as its picks to this power
_NEARLY = 0.9  # an item that has kept this much of its last known score is taken as the best


class Candidate(NamedTuple):
    """`key` is the caller's. `disagreement` runs from 0 to 1, and `quantity` is in clicks."""

    key: Any
    text: str
    industry: str
    disagreement: float
    quantity: int = 0
    guesses: Sequence[Guess] = ()


Look = Callable[[list[Candidate]], list[Candidate]]
"""Gives these candidates again, with the model's guesses and its latest doubt."""


class Pick(NamedTuple):
    """A `random` pick was drawn with no regard to any model, so it may serve for evaluation."""

    key: Any
    random: bool


def disagreement(uncertainty: float, corrected: float) -> float:
    """Join the ensemble's doubt with how much annotators have had to correct the model."""
    return 1 - (1 - uncertainty) * (1 - corrected)


def rank(
    candidates: Iterable[Candidate],
    limit: int,
    *,
    look: Look = list,
    labelled: Iterable[str] = (),
    random_share: float = 0.1,
    seed: int = 0,
) -> list[Pick]:
    """The `limit` most useful items, best first, with the random share spread among them.

    It reads the candidates once, and takes a closer `look` at a shortlist alone. `labelled` gives
    the texts that are labelled already.
    """
    if limit <= 0:
        return []
    shortlist, lottery = _draw(candidates, math.ceil(limit * random_share), random.Random(seed))
    size = min(limit, len(shortlist))
    drawn = lottery[: round(size * random_share)]
    by_chance = {item.key for item in drawn}
    shortlist = look([item for item in shortlist if item.key not in by_chance])

    learnt = lessons([(item.text, item.guesses) for item in shortlist])
    taught = Taught(chain(labelled, (item.text for item in drawn)))
    ranked = list(islice(_varied(shortlist, learnt, taught), size - len(drawn)))
    placed = [(n / len(ranked), Pick(item.key, False)) for n, item in enumerate(ranked)]
    placed += [((n + 0.5) / len(drawn), Pick(item.key, True)) for n, item in enumerate(drawn)]
    return [pick for _, pick in sorted(placed, key=lambda row: row[0])]


def _draw(
    candidates: Iterable[Candidate], tickets: int, dice: random.Random
) -> tuple[list[Candidate], list[Candidate]]:
    """A shortlist, drawn from each industry by doubt and clicks, and a lottery among all.

    The most doubted of a large pool are all oddities, or copies of a few. A weighted draw
    (Efraimidis and Spirakis, 2006) favours doubt and still holds the pool's common wording.
    """
    by_industry: dict[str, list[tuple[float, int, Candidate]]] = defaultdict(list)
    lottery: list[tuple[float, int, Candidate]] = []
    for number, item in enumerate(candidates):
        weight = (0.01 + item.disagreement) ** 2 * math.sqrt(1 + max(item.quantity, 0))
        luck = -dice.expovariate(weight)
        _keep_best(by_industry[item.industry], (luck, number, item), SHORTLIST)
        _keep_best(lottery, (dice.random(), number, item), tickets)
    in_turn = zip_longest(*(sorted(heap, reverse=True) for heap in by_industry.values()))
    shortlist = islice(filter(None, chain.from_iterable(in_turn)), SHORTLIST)
    return [row[-1] for row in shortlist], [row[-1] for row in sorted(lottery, reverse=True)]


def _keep_best(heap: list[Any], entry: Any, room: int) -> None:
    if len(heap) < room:
        heapq.heappush(heap, entry)
    else:
        heapq.heappushpop(heap, entry)


def _varied(items: list[Candidate], learnt: list[Lesson], taught: Taught) -> Iterator[Candidate]:
    """Pick greedily by score, discounted for what earlier picks teach, and for the industry.

    Scores are negated for the heaps. Picks lower them, so an item is scored again only when it
    reaches the top of its heap.
    """

    def score(place: int) -> float:
        item = items[place]
        popularity = 1 + math.log10(1 + max(item.quantity, 0))
        return -(0.01 + item.disagreement) * popularity * taught.worth(learnt[place])

    heaps: dict[str, list[tuple[float, int]]] = defaultdict(list)
    for place, item in enumerate(items):
        heapq.heappush(heaps[item.industry], (score(place), place))
    picked = dict.fromkeys(heaps, 0)
    heads = sorted((heap[0][0], industry) for industry, heap in heaps.items())
    while heads:
        _, industry = heapq.heappop(heads)
        heap = heaps[industry]
        last_known, place = heapq.heappop(heap)
        if (now := score(place)) > _NEARLY * last_known:
            heapq.heappush(heap, (now, place))
        else:
            taught.add(learnt[place])
            picked[industry] += 1
            yield items[place]
        if heap:
            heapq.heappush(heads, (heap[0][0] / (1 + picked[industry]) ** _SPREAD, industry))
