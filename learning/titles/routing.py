"""Melli's composite model: an industry gets a model of its own, or of a pair, where that pays."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from annotation.codes import NO_INDUSTRY
from annotation.spans import Title
from learning.scoring import Counts
from learning.titles.folds import FOLDS, assign_folds, types_in
from learning.titles.model import ALL, Route

MIN_TITLES = 30
SURE = 0.95  # the share of resamples in which a route must beat the model of all titles


def options(titles: Sequence[Title]) -> dict[str, list[Route]]:
    """What to try for each industry: itself, and itself with the one whose labels are most alike.

    Alike means that the types take up similar shares of their titles, as in books and films.
    """
    sizes = Counter(title.industry for title in titles)
    placed = {(t.industry, fold) for t, fold in zip(titles, assign_folds(titles), strict=True)}
    folds = Counter(industry for industry, _ in placed)
    large = [
        industry
        for industry in sorted(sizes)
        if sizes[industry] >= MIN_TITLES and folds[industry] == FOLDS and industry != NO_INDUSTRY
    ]
    types = types_in(titles)
    shares = {industry: np.zeros(len(types)) for industry in large}
    for title in titles:
        for start, end, label in (title.spans or ()) if title.industry in shares else ():
            share = (end - start) / len(title.text) / sizes[title.industry]
            shares[title.industry][types.index(label)] += share
    found = {}
    for industry in large:
        others = [(np.abs(shares[industry] - shares[o]).sum(), o) for o in large if o != industry]
        routes = [(industry,), *([tuple(sorted((industry, min(others)[1])))] if others else [])]
        found[industry] = [route for route in routes if len(route) < len(sizes)]
    return found


def pick(counts: Mapping[Route, Sequence[Counts]]) -> Route:
    """Choose from each route's out-of-fold counts on one industry's titles, by paired bootstrap."""
    tables = {
        route: np.array([(2 * c.tp, 2 * c.tp + c.fp + c.fn) for c in rows])
        for route, rows in counts.items()
    }
    size = len(tables[ALL])
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), 400)
    sums = {route: draws @ table for route, table in tables.items()}
    f1 = {route: total[:, 0] / np.maximum(total[:, 1], 1) for route, total in sums.items()}
    better = [route for route in f1 if (f1[route] > f1[ALL]).mean() >= SURE]
    return max(better, key=lambda route: f1[route].mean(), default=ALL)
