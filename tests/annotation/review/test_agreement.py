"""The maths, on cases small enough to do by hand."""

import random

import pytest
from pytest import approx

from annotation.review import agreement
from annotation.review.agreement import Rated
from annotation.review.performance import Performance
from annotation.spans import Span
from tests.factories import spans

ACME, MUG, RED = Span(0, 4, "BN"), Span(9, 12, "PC"), Span(5, 8, "PF")
RED_MUG = Span(5, 12, "PC")


def test_span_f1_sums_counts_over_titles_and_divides_last():
    result = agreement.of_titles(
        [
            Rated({"ana": {ACME, RED, MUG}, "ben": {ACME, RED_MUG}}),
            Rated({"ana": {ACME}, "ben": {ACME}}),
        ]
    )
    assert (result.overall.value, result.overall.items, result.identical) == (approx(4 / 7), 2, 1)
    by_type = {code: (s.value, s.items, s.units) for code, s in result.by_group.items()}
    assert by_type == {"BN": (1, 2, 4), "PC": (0, 1, 2), "PF": (0, 1, 1)}


def test_with_three_people_every_pair_counts():
    result = agreement.of_titles([Rated({"ana": {ACME, MUG}, "ben": {ACME, MUG}, "cleo": {ACME}})])
    assert result.overall.value == approx((4 + 2 + 2) / (4 + 3 + 3))
    assert result.by_annotator["ana"].value == approx(6 / 7)
    assert result.by_annotator["cleo"].value == approx(4 / 6)
    assert result.by_annotator["cleo"].items == 1
    assert result.by_pair["ana", "ben"].value == 1


def test_nothing_to_compare_is_no_score():
    assert agreement.of_titles([Rated({"ana": set(), "ben": set()})]).overall.value is None
    assert agreement.of_pages([Rated({"ana": set(), "ben": set()}, 5)]).overall.value is None
    assert agreement.of_pages([]).overall.value is None


def test_fleiss_kappa_by_hand():
    # Yes-votes 3, 2, 1, 0 of three: agreement (1 + 1/3 + 1/3 + 1) / 4, and chance 1/2.
    page = Rated({"ana": {1, 2, 3}, "ben": {1, 2}, "cleo": {1}}, 4, "hiking")
    result = agreement.of_pages([page])
    assert result.overall.value == approx((2 / 3 - 1 / 2) / (1 - 1 / 2))
    assert result.by_group["hiking"].units == 4
    # They agree on 3 of 4 nodes, and say yes 5 times of 8: chance is 34/64.
    assert result.by_pair["ana", "ben"].value == approx((3 / 4 - 34 / 64) / (1 - 34 / 64))


@pytest.mark.parametrize("seed", range(10))
def test_kappa_equals_the_textbook_formula(seed):
    rng = random.Random(seed)
    raters, nodes = rng.randint(2, 5), 30
    pages = [
        Rated(
            {str(r): set(rng.sample(range(nodes), rng.randint(1, 12))) for r in range(raters)},
            nodes,
        )
        for _ in range(3)
    ]
    yes = [sum(n in chosen for chosen in p.answers.values()) for p in pages for n in range(nodes)]
    observed = sum((y**2 + (raters - y) ** 2 - raters) / (raters * (raters - 1)) for y in yes)
    share = sum(yes) / (raters * len(yes))
    chance = share**2 + (1 - share) ** 2
    expected = (observed / len(yes) - chance) / (1 - chance)
    assert agreement.of_pages(pages).overall.value == approx(expected)


TEXT = "Acme Red Mug"
RIGHT, WRONG = spans(TEXT, BN="Acme", PC="Mug"), spans(TEXT, BN="Acme", PL="Mug")


def test_accuracy_is_the_share_of_gold_items_that_are_wholly_right():
    work = Performance()
    work.check(RIGHT, RIGHT)
    work.check(WRONG, RIGHT)
    assert (work.accuracy, work.gold.value) == (0.5, 0.75)


def test_a_type_that_the_gold_label_did_not_look_for_is_no_mistake_unless_it_clashes():
    work = Performance()
    work.check(spans(TEXT, BN="Acme", PF="Red", PC="Mug"), RIGHT, covers=["BN", "PC"])
    work.check(WRONG, RIGHT, covers=["BN", "PC"])
    assert (work.gold_right, work.gold.units) == (1, 8)


def test_only_wrong_prelabels_count_as_chances_to_accept_one():
    work = Performance()
    for answer, prelabel in [(WRONG, WRONG), (RIGHT, WRONG), (RIGHT, RIGHT), (WRONG, None)]:
        work.tempt(answer, prelabel, RIGHT)
    assert (work.wrong_prelabels, work.accepts_wrong) == (2, 0.5)


def test_a_break_does_not_spoil_the_pace():
    work = Performance()
    work.time([3, 4, 1800])
    assert (work.seconds, work.timed) == (4, 3)
