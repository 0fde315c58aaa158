"""Which items to label next. Pure ranking: handing an item out is the queue's job."""

import heapq
import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from statistics import median_low
from typing import Any, NamedTuple

_WORD = re.compile(r"\w+")
_SHORTLIST_FACTOR = 20
_MIN_SHORTLIST = 2000
_STALE_WORTH = 0.05  # what is left of an item's score when none of its wording is new
_COPY_WORTH = 0.2  # and what each near copy among the picks leaves of that
_SPREAD = 0.1  # an industry's scores shrink as its picks to this power


class Candidate(NamedTuple):
    """`key` is the caller's. `disagreement` runs from 0 to 1, and `quantity` is in clicks."""

    key: Any
    text: str
    industry: str
    disagreement: float
    quantity: int = 0


class Pick(NamedTuple):
    """A `random` pick was drawn with no regard to any model, so it may serve for evaluation."""

    key: Any
    random: bool


def disagreement(uncertainty: float, crowd: bool = False, annotator: float = 0.0) -> float:
    """Join the ensemble's doubt with a crowd rejection and annotators' corrections of the model."""
    return 1 - (1 - uncertainty) * (1 - annotator) * (0.1 if crowd else 1)


def rank(
    candidates: Iterable[Candidate],
    limit: int,
    *,
    labelled: Iterable[str] = (),
    random_share: float = 0.1,
    seed: int = 0,
) -> list[Pick]:
    """The `limit` most useful items, best first, with the random share spread among them.

    It reads the candidates once and keeps only a shortlist. `labelled` gives texts that are
    labelled already, whose near copies are worth less.
    """
    if limit <= 0:
        return []
    dice = random.Random(seed)
    room = max(_SHORTLIST_FACTOR * limit, _MIN_SHORTLIST)
    shortlists: dict[str, list[tuple[float, float, int, Candidate]]] = defaultdict(list)
    lottery: list[tuple[float, float, int, Candidate]] = []
    total = 0
    for total, candidate in enumerate(candidates, 1):
        weight = 1 + math.log10(1 + max(candidate.quantity, 0))
        score = (0.01 + candidate.disagreement) ** 2 * weight
        _keep_best(shortlists[candidate.industry], (score, dice.random(), total, candidate), room)
        _keep_best(lottery, (dice.random(), 0, total, candidate), math.ceil(limit * random_share))

    size = min(limit, total)
    drawn = sorted(lottery, reverse=True)[: round(size * random_share)]
    skipped = {number for _, _, number, _ in drawn}
    entries = [
        [(-score, tie, item) for score, tie, number, item in shortlist if number not in skipped]
        for shortlist in shortlists.values()
    ]
    ranked = list(islice(_varied(entries, labelled), size - len(drawn)))
    placed = [(n / len(ranked), Pick(item.key, False)) for n, item in enumerate(ranked)]
    placed += [((n + 0.5) / len(drawn), Pick(row[-1].key, True)) for n, row in enumerate(drawn)]
    return [pick for _, pick in sorted(placed, key=lambda row: row[0])]


def _keep_best(heap: list[Any], entry: Any, room: int) -> None:
    if len(heap) < room:
        heapq.heappush(heap, entry)
    else:
        heapq.heappushpop(heap, entry)


def _wording(text: str) -> set[str]:
    words = _WORD.findall(text.casefold())
    return {*words, *map(" ".join, pairwise(words))} or {text}


def _varied(
    shortlists: list[list[tuple[float, float, Candidate]]], labelled: Iterable[str]
) -> Iterator[Candidate]:
    """Pick greedily by score, discounted for stale wording, near copies and the industry.

    Scores are negated for the heaps. They only ever fall, so an item is looked at again only when
    it reaches the top of its heap.
    """
    used: set[str] = set()
    for text in labelled:
        used |= _wording(text)
    heaps = [sorted((row[0], row[1], row[0], row[2]) for row in rows) for rows in shortlists]
    in_picks: Counter[str] = Counter()
    picked = [0] * len(heaps)
    heads = sorted((heap[0][0], number) for number, heap in enumerate(heaps) if heap)
    while heads:
        _, number = heapq.heappop(heads)
        heap = heaps[number]
        last_known, tie, score, candidate = heapq.heappop(heap)
        wording = _wording(candidate.text)
        new = len(wording - used) / len(wording)
        copies = median_low(in_picks[part] for part in wording)  # picks that share most of it
        worth = score * (_STALE_WORTH + (1 - _STALE_WORTH) * new) * _COPY_WORTH ** min(copies, 6)
        if worth > 0.98 * last_known:  # it has lost more than a trifle, so it queues again
            heapq.heappush(heap, (worth, tie, score, candidate))
        else:
            used |= wording
            in_picks.update(wording)
            picked[number] += 1
            yield candidate
        if heap:
            heapq.heappush(heads, (heap[0][0] / (1 + picked[number]) ** _SPREAD, number))
