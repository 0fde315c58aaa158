"""The clicks that terms gained by entering the dictionary, against the trend of other terms.

A term is expected to keep its earlier share of the clicks on the terms whose standing did not
change. What it gets beyond that is its effect. Weeks are whole numbers.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

WEEKS_BEFORE = 8
MIN_WEEKS_BEFORE = 3
MIN_WEEKS_AFTER = 2
MIN_OTHER_TERMS = 5
MIN_CLICKS = 30

Series = Mapping[int, int]
"""Clicks by week."""


class Effect(NamedTuple):
    """`weekly` holds (week, added clicks). `margin` is half the width of a 95% interval of their
    sum. If there is too little data, `lacking` says what is missing and there is no figure."""

    weekly: Sequence[tuple[int, float]] = ()
    margin: float = 0
    terms: int = 0
    lacking: str = ""

    @property
    def clicks(self) -> float:
        return sum(added for _, added in self.weekly)

    @property
    def is_clear(self) -> bool:
        return not self.lacking and abs(self.clicks) > self.margin


class _Trend(NamedTuple):
    """How the other terms' clicks moved from the weeks before an addition to those after it."""

    before: list[int]
    shares: dict[int, float]  # each later week's clicks over all the earlier ones
    variance: float  # of the sum of the shares
    dispersion: float  # how many times noisier than Poisson a term's clicks are
    drift: float  # the relative variance of one term's growth
    reach: float  # how many standard errors make a 95% interval


class ClickLog:
    """Clicks by term and week, and the week in which each term was added, if it ever was.

    A term with no row in a week for which the log has any row had no clicks that week.
    """

    def __init__(self, clicks: Mapping[str, Series], added: Mapping[str, int]) -> None:
        self.clicks, self.added = clicks, added
        self.weeks = sorted({week for series in clicks.values() for week in series})
        self._trends: dict[int, _Trend | str] = {}

    def effect(self, terms: Iterable[str]) -> Effect:
        cohorts = defaultdict(list)
        for term in terms:
            if term in self.clicks:
                cohorts[self.added[term]].append(self.clicks[term])
        weekly: defaultdict[int, float] = defaultdict(float)
        margin, measured, seen = 0.0, 0, 0
        lacking = "None of its terms has clicks."
        for week, cohort in cohorts.items():
            if week not in self._trends:
                self._trends[week] = self._trend(week)
            trend = self._trends[week]
            if isinstance(trend, str):
                lacking = trend
                continue
            pairs = _before_and_after(cohort, trend.before, trend.shares)
            earlier = sum(before for before, _ in pairs)
            for later, share in trend.shares.items():
                weekly[later] += sum(series.get(later, 0) for series in cohort) - earlier * share
            # Cohorts share the other terms, so their errors are taken to add up in full.
            margin += trend.reach * math.sqrt(_variance(pairs, trend))
            measured += len(cohort)
            seen += sum(map(sum, pairs))
        if not measured:
            return Effect(lacking=lacking)
        if seen < MIN_CLICKS:
            return Effect(lacking=f"Its terms have fewer than {MIN_CLICKS} clicks.")
        return Effect(sorted(weekly.items()), margin, measured)

    def _trend(self, week: int) -> _Trend | str:
        before = [each for each in self.weeks if each < week][-WEEKS_BEFORE:]
        after = [each for each in self.weeks if each >= week]
        if len(before) < MIN_WEEKS_BEFORE:
            return f"It needs clicks from {MIN_WEEKS_BEFORE} weeks before its terms were added."
        if len(after) < MIN_WEEKS_AFTER:
            return f"It needs clicks from {MIN_WEEKS_AFTER} weeks since its terms were added."
        others = [
            series
            for term, series in self.clicks.items()
            if not before[0] <= self.added.get(term, math.inf) <= after[-1]
        ]
        pairs = _before_and_after(others, before, after)
        earlier, later = sum(b for b, _ in pairs), sum(a for _, a in pairs)
        if len(pairs) < MIN_OTHER_TERMS or min(earlier, later) < MIN_CLICKS:
            return f"It needs clicks on at least {MIN_OTHER_TERMS} other terms, to show the trend."
        growth = later / earlier
        # A popular term pulls the trend towards itself, so each is measured against the rest.
        squares = sum(((a - growth * b) * earlier / max(earlier - b, 1)) ** 2 for b, a in pairs)
        counting = later + growth**2 * earlier
        return _Trend(
            before,
            {each: sum(series.get(each, 0) for series in others) / earlier for each in after},
            variance=max(squares, counting) / earlier**2,
            dispersion=max(squares / counting, 1),
            drift=max(squares - counting, 0) / sum((growth * b) ** 2 for b, _ in pairs),
            reach=_student_t([b + a for b, a in pairs]),
        )


def _student_t(sizes: Sequence[int]) -> float:
    """The noise is judged from the other terms, of which a few popular ones outweigh the rest.

    The degrees of freedom are therefore Kish's effective number of terms, less one.
    """
    from scipy.special import stdtrit

    effective = sum(sizes) ** 2 / sum(size**2 for size in sizes)
    return float(stdtrit(max(effective, MIN_OTHER_TERMS) - 1, 0.975))


def _before_and_after(
    terms: Iterable[Series], before: Collection[int], after: Collection[int]
) -> list[tuple[int, int]]:
    pairs = (
        (sum(series.get(week, 0) for week in before), sum(series.get(week, 0) for week in after))
        for series in terms
    )
    return [pair for pair in pairs if any(pair)]


def _variance(pairs: list[tuple[int, int]], trend: _Trend) -> float:
    """The other terms' extra noise may grow with a term's clicks or with their square.

    The log cannot tell which, so the larger of the two counts.
    """
    growth = sum(trend.shares.values())
    earlier = sum(before for before, _ in pairs)
    counting = sum(after for _, after in pairs) + growth**2 * earlier
    drifting = counting + trend.drift * sum((growth * before) ** 2 for before, _ in pairs)
    return max(trend.dispersion * counting, drifting) + earlier**2 * trend.variance


class BreakEven(NamedTuple):
    week: int
    projected: bool


def recent_rate(weekly_value: Sequence[tuple[int, float]]) -> float:
    """The last four weeks' average. Earlier weeks may lack terms that were added since."""
    recent = [value for _, value in weekly_value[-4:]]
    return sum(recent) / len(recent)


def break_even(weekly_value: Sequence[tuple[int, float]], cost: float) -> BreakEven | None:
    """The week from which the summed value stays above the cost, or will at its recent rate."""
    total, since = 0.0, None
    for week, value in weekly_value:
        total += value
        since = None if total < cost or total <= 0 else week if since is None else since
    if since is not None:
        return BreakEven(since, projected=False)
    rate = recent_rate(weekly_value)
    if total <= 0 or rate <= 0:
        return None
    weeks_to_go = math.ceil((cost - total) / rate)
    return BreakEven(weekly_value[-1][0] + weeks_to_go, projected=True)
