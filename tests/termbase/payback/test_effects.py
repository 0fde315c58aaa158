import numpy as np
import pytest

from termbase.payback.effects import ClickLog, break_even

ADDED = {f"new {n}": 8 for n in range(20)}


def simulated(seed, lift, weeks=14):
    """Clicks with a strong season and uneven, noisy terms. Returns the log and the true gain."""
    rng = np.random.default_rng(seed)
    season = np.linspace(1, 2.5, weeks) * rng.uniform(0.7, 1.3, weeks)
    clicks, gain = {}, 0
    for term in [*ADDED, *(f"old {n}" for n in range(60))]:
        rates = rng.lognormal(2.5, 1) * season * rng.gamma(20, 1 / 20, weeks)
        if term in ADDED:
            gain += lift * rates[8:].sum()
            rates[8:] *= 1 + lift
        clicks[term] = dict(enumerate(map(int, rng.poisson(rates))))
    return ClickLog(clicks, ADDED), gain


def test_a_case_small_enough_to_do_by_hand():
    others = {f"old {n}": {0: 10, 1: 10, 2: 10, 3: 20, 4: 30} for n in range(5)}
    log = ClickLog(others | {"new": {0: 4, 1: 4, 2: 4, 3: 108, 4: 112}}, {"new": 3})
    assert log.effect(["new"]).weekly == [(3, pytest.approx(100)), (4, pytest.approx(100))]


def test_a_known_effect_is_found_within_the_margin():
    found = [(log.effect(ADDED), gain) for log, gain in (simulated(n, 0.5) for n in range(100))]
    assert all(effect.is_clear for effect, _ in found)
    assert sum(abs(effect.clicks - gain) <= effect.margin for effect, gain in found) >= 92
    assert np.mean([effect.clicks / gain for effect, gain in found]) == pytest.approx(1, abs=0.04)


def test_a_rising_season_alone_is_no_effect():
    assert sum(simulated(n, 0)[0].effect(ADDED).is_clear for n in range(100)) <= 8


def test_few_other_terms_give_a_wider_margin_and_no_more_false_effects():
    logs = (simulated(n, 0)[0] for n in range(500))
    few = (ClickLog(dict(list(log.clicks.items())[:28]), ADDED) for log in logs)
    assert sum(log.effect(ADDED).is_clear for log in few) <= 35


def test_terms_that_were_added_meanwhile_do_not_set_the_trend():
    log, _ = simulated(0, 0.5)
    later = ClickLog({**log.clicks, "later": {12: 10**6}}, ADDED | {"later": 12})
    assert later.effect(ADDED) == log.effect(ADDED)


@pytest.mark.parametrize(
    ("weeks", "others", "lacking"),
    [
        (range(6, 14), 60, "weeks before"),
        (range(9), 60, "weeks since"),
        (range(14), 4, "other terms"),
    ],
)
def test_too_little_data_gives_no_figure(weeks, others, lacking):
    terms = list(simulated(0, 1)[0].clicks.items())[: 20 + others]
    log = ClickLog({term: {week: series[week] for week in weeks} for term, series in terms}, ADDED)
    effect = log.effect(ADDED)
    assert lacking in effect.lacking and not effect.is_clear and not effect.weekly


def test_break_even_is_reached_or_projected_or_never():
    weekly = [(1, 10), (2, -5), (3, 10), (4, 5)]
    assert break_even(weekly, 8) == (3, False)
    assert break_even(weekly, 32) == (7, True)
    assert break_even([(1, -1)], 0) is None
