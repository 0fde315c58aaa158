from pathlib import Path

import pytest
from django.urls import reverse

from annotation import answers, assignments
from tests.factories import add_title, spans

MUG = "Acme Mug"
SHARED_SCRIPTS = ("api", "controls", "dom", "forms", "keys", "live", "theme")


def test_the_editor_holds_the_guidelines_and_the_definitions(project, as_user, ana):
    project.guidelines = "Sizes are **features**. <script>x</script>"
    project.save()
    page = as_user(ana).get(reverse("label", args=[project.pk])).text
    assert "<strong>features</strong>" in page
    assert "<script>x" not in page
    assert "The company that makes the product." in page


def test_the_days_count_takes_a_corrected_item_once(project, as_user, ana):
    for text in (MUG, "Acme Jug"):
        add_title(project, text)
    (assignment,) = assignments.take(project, ana)
    for _ in range(2):
        answers.submit(project, assignment, {"spans": []})
    config = as_user(ana).get(reverse("label", args=[project.pk])).context["config"]
    assert (config["today"], config["waiting"]) == (1, 1)


@pytest.mark.parametrize("after", ["https://shop.example/", "//shop.example", "javascript:x", ""])
def test_a_reviewer_is_sent_on_only_within_the_site(project, as_user, rui, after):
    url = reverse("edit-item", args=[project.pk, add_title(project, MUG).pk])
    review = as_user(rui).get(url, {"next": after}).context["config"]["review"]
    assert review["next"] == reverse("project", args=[project.pk])


def test_a_reviewer_starts_only_from_an_answer_to_that_item(project, as_user, rui):
    mug = add_title(project, MUG, spans(MUG, BN="Acme"))
    other = add_title(project, "Acme Jug", {"spans": []})
    url = reverse("edit-item", args=[project.pk, mug.pk])
    for wanted in (other.label_id, "x", 10**30):
        assert as_user(rui).get(url, {"from": wanted}).status_code == 404


def test_all_of_the_editors_javascript_is_under_100_kb():
    folder = Path(__file__).parents[3] / "static" / "js"
    base = [folder / f"{name}.js" for name in SHARED_SCRIPTS]
    assert sum(file.stat().st_size for file in [*base, *folder.glob("editor/*.js")]) < 100_000


def test_a_reviewer_starts_from_what_was_applied_to_all(project, as_user, rui):
    mug = add_title(project, MUG, suggestion=spans(MUG, PC="Mug"), settled=spans(MUG, BN="Acme"))
    page = as_user(rui).get(reverse("edit-item", args=[project.pk, mug.pk]))
    assert page.context["config"]["review"]["card"]["prelabel"] == spans(MUG, BN="Acme", PC="Mug")
