import pytest

from annotation import answers, assignments
from annotation.browse.filters import describe, filter_items
from annotation.models import Item, Project
from annotation.review import adjudication
from foundation.errors import Refused
from tests.factories import add_page, add_title, spans

MUG, CAFE, DESK, CAP = "🔥 Acme Mug", "CAFÉ Ковш 100%", "Oak Desk by Acme", "Acme_Works [Cap]"


@pytest.fixture
def shelf(project):
    add_title(project, MUG, spans(MUG, BN="Acme", PC="Mug"), "HG", gold=True, quantity=5)
    add_title(project, CAFE, suggestion=spans(CAFE, PC="Ковш"), confidence=0.3, quantity=9)
    add_title(
        project,
        DESK,
        spans(DESK, ME="Acme"),
        "HG",
        suggestion=spans(DESK, BN="Oak"),
        confidence=0.9,
    )
    add_title(project, CAP, spans(CAP, BN="Acme_Works"))
    add_title(project, "Acme gone", state=Item.State.DELETED)


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({}, [CAP, DESK, CAFE, MUG]),
        ({"q": " ", "state": "", "format": "csv"}, [CAP, DESK, CAFE, MUG]),
        ({"q": "acme OAK"}, [DESK]),
        ({"q": "café ковш"}, [CAFE]),
        ({"q": "%"}, [CAFE]),
        ({"q": "e_"}, [CAP]),
        ({"q": "é*"}, []),
        ({"q": "[cap]"}, [CAP]),
        ({"state": "open"}, [CAFE]),
        ({"state": "deleted"}, ["Acme gone"]),
        ({"type": "BN"}, [CAP, MUG]),
        ({"type": "PC"}, [CAFE, MUG]),
        ({"term": "acme"}, [DESK, MUG]),
        ({"term": "КОВШ"}, [CAFE]),
        ({"term": "acme", "type": "ME"}, [DESK]),
        ({"industry": "HG"}, [DESK, MUG]),
        ({"max_confidence": 0.5}, [CAFE]),
        ({"min_confidence": 0}, [DESK, CAFE]),
        ({"gold": 1}, [MUG]),
        ({"gold": 0}, [CAP, DESK, CAFE]),
        ({"sort": "oldest"}, [MUG, CAFE, DESK, CAP]),
        ({"sort": "clicks"}, [CAFE, MUG, CAP, DESK]),
        ({"sort": "unsure"}, [CAFE, DESK]),
        ({"sort": "sure"}, [DESK, CAFE]),
        ({"sort": "labelled"}, [CAP, DESK, MUG]),
    ],
    ids=str,
)
def test_a_list_and_an_export_choose_the_same_items(project, shelf, listed, params, expected):
    assert listed(**params, page_size=2) == expected
    assert {item.text for item in filter_items(project, params)} == set(expected)


def test_filters_on_peoples_work(project, ana, ben, rui, listed):
    Project.objects.update(overlap_share=1)
    for number, text in enumerate(["Acme Mug", "Acme Cup", "Acme Jug"]):
        add_title(project, text, priority=1 - number / 10)
    brand, nothing = spans("Acme", BN="Acme"), {"spans": []}
    anas, bens = assignments.take(project, ana, 3), assignments.take(project, ben, 3)
    for lease, value in zip([*anas, *bens[:2]], [brand, brand, brand, brand, nothing], strict=True):
        last = answers.submit(project, lease, value)
    answers.flag(bens[2], "A jug?")
    assignments.skip(bens[2])

    assert listed(annotator=ben.pk) == ["Acme Cup", "Acme Mug"]
    assert listed(flagged=1) == listed(skipped=1) == ["Acme Jug"]
    assert listed(state="disputed") == listed(disagreed=1) == ["Acme Cup"]
    adjudication.pick(last, rui)
    assert (listed(state="disputed"), listed(disagreed=1)) == ([], ["Acme Cup"])


def test_pages_are_filtered_by_interest_and_other_projects_stay_out(project, page_project, shelf):
    hiking = add_page(page_project)
    add_page(page_project, interest="baking")
    assert list(filter_items(page_project, {"interest": "hiking"})) == [hiking]
    assert not filter_items(page_project, {"q": "acme"})


@pytest.mark.parametrize(
    "params",
    [
        {"state": "lost"},
        {"min_confidence": "80"},
        {"annotator": "ana"},
        {"q": "a\0"},
        {"sort": "x"},
    ],
    ids=repr,
)
def test_a_bad_filter_is_refused_by_name(project, params):
    with pytest.raises(Refused, match=next(iter(params))):
        filter_items(project, params)


def test_filters_are_described_in_words(ana):
    assert describe({"format": "csv"}) == ""
    assert describe({"q": "mug", "annotator": ana.pk, "max_confidence": "0.5", "gold": "0"}) == (
        "holding “mug”, worked on by ana, with a confidence of 50% or less, not gold"
    )


def test_an_interest_is_found_however_it_is_typed(page_project):
    page = add_page(page_project, interest="home brewing")
    assert list(filter_items(page_project, {"interest": "Home  Brewing"})) == [page]
