import pytest

from learning.datasets import Example
from learning.evaluation import judge
from tests.factories import spans

RIGHT, WRONG = spans("Acme", BN="Acme"), spans("Acme", PL="Acme")
TITLES = [Example(n, n, "Acme", "na", RIGHT, None, True, False) for n in range(20)]


def says(right, items=range(20)):
    return {n: RIGHT if n < right else WRONG for n in items}


@pytest.mark.parametrize(
    ("own", "rival", "goes_live", "reason"),
    [
        (says(16), says(15), True, "F1 80.0 against 75.0 for version 1, on the same 20 titles."),
        (says(15), says(15), True, "F1 75.0 against 75.0"),
        (says(15), says(16), False, "F1 75.0 against 80.0"),
        (says(10), says(0), False, "F1 50.0 on 20 titles does not pass the gate"),
        (says(20), says(0, range(9)), False, "only 9 of them are new to version 1"),
        (says(15), says(16, range(10, 20)), False, "F1 50.0 against 60.0"),
    ],
)
def test_a_version_must_pass_the_gate_and_match_its_rival_on_the_same_titles(
    own, rival, goes_live, reason
):
    verdict = judge(TITLES, own, rival, "version 1", "titles")
    assert verdict.goes_live is goes_live
    assert reason in verdict.reason


def test_a_perfect_score_on_a_handful_of_titles_is_not_reported():
    verdict = judge(TITLES[:9], says(20), says(0), "version 1", "titles")
    assert (verdict.goes_live, verdict.scores) == (False, None)
    assert verdict.reason.startswith("Too little data")


def test_too_few_pages_names_the_interest_that_needs_more():
    page = Example(1, 1, "A list", "new baby", {"nodes": [3]}, None, False, False)
    verdict = judge([page], {1: page.value}, {1: page.value}, "the starter model", "pages")
    assert "Label more pages about “new baby”" in verdict.reason
