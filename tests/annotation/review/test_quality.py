import pytest
from pytest import approx

from annotation.labels import node_value
from annotation.models import Project
from annotation.review import adjudication, samples
from tests.factories import add_page, add_title, spans

TEXT = "Acme Red Mug"
RIGHT, WRONG = spans(TEXT, BN="Acme", PF="Red", PC="Mug"), spans(TEXT, BN="Acme", PC="Mug")


@pytest.fixture
def report(rui, as_user):
    def get(project):
        assert as_user(rui).get(f"/projects/{project.pk}/quality/").status_code == 200
        return as_user(rui).get(f"/api/projects/{project.pk}/quality/").json()

    return get


def test_an_empty_project_has_no_scores(project, report):
    assert report(project)["overall"] == {"value": None, "items": 0, "units": 0}


def test_agreement_is_measured_before_a_reviewer_helps(
    project, shared_items, answer, ana, ben, rui, report
):
    add_title(project, TEXT)
    answer(project, ana, RIGHT)
    adjudication.send_back(answer(project, ben, WRONG), rui, "Red is a feature.")
    answer(project, ben, RIGHT)
    result = report(project)
    assert result["overall"] == {"value": approx(0.8), "items": 1, "units": 5}
    assert {row["name"]: row["value"] for row in result["by_type"]} == {"BN": 1, "PC": 1, "PF": 0}
    assert [row["name"] for row in result["by_annotator"]] == ["ana", "ben"]


def test_kappa_is_over_the_nodes_that_have_text(
    page_project, shared_items, answer, ana, ben, report
):
    add_page(page_project)
    answer(page_project, ana, node_value([3, 4, 5]))
    answer(page_project, ben, node_value([3, 4]))
    result = report(page_project)
    assert result["measure"] == "fleiss_kappa"
    assert result["overall"] == {"value": approx((0.8 - 0.5) / 0.5), "items": 1, "units": 5}


def test_the_sample_is_bounded_and_passes_over_half_answered_items(
    project, shared_items, answer, ana, ben, report, monkeypatch
):
    monkeypatch.setattr(samples, "TITLES", 2)
    for number in range(5):
        add_title(project, f"{TEXT} {number}", priority=1 - number / 10)
    for user in [ana] * 5 + [ben] * 3:
        answer(project, user, RIGHT)
    assert report(project)["overall"]["items"] == 2


def test_hidden_gold_items_measure_accuracy_and_blind_trust(project, answer, ana, ben, report):
    gold = add_title(project, TEXT, RIGHT, gold=True, suggestion=WRONG)
    add_title(project, "Acme Jug")
    Project.objects.update(gold_share=1)
    answer(project, ana, RIGHT)
    answer(project, ben, WRONG)
    people = report(project)["annotators"]
    assert (people["ana"]["accuracy"], people["ana"]["accepts_wrong"]) == (1, 0)
    assert (people["ben"]["accuracy"], people["ben"]["accepts_wrong"]) == (0, 1)
    assert people["ben"]["gold"]["value"] == approx(0.8)
    assert project.items.get(gold=True).label == gold.label


def test_a_reviewers_decision_also_shows_who_accepted_a_wrong_prelabel(
    project, shared_items, answer, ana, ben, rui, report
):
    add_title(project, TEXT, suggestion=WRONG)
    right = answer(project, ana, RIGHT, seconds=9)
    answer(project, ben, WRONG, seconds=1)
    adjudication.pick(right, rui)
    people = report(project)["annotators"]
    assert {
        name: (p["seconds"], p["accepts_wrong"], p["accuracy"]) for name, p in people.items()
    } == {
        "ana": (9, 0, None),
        "ben": (1, 1, None),
    }
