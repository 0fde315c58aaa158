import pytest
from django.urls import reverse

from annotation import answers
from annotation.labels import node_value
from annotation.models import Annotation
from foundation.errors import Refused
from jobs import running
from jobs.models import Job
from learning import datasets, reports, suspects
from learning.models import Analysis, StoredFolder
from learning.pages import starter
from learning.retraining import pages
from tests.learning.pages.tiny import GEAR
from tests.learning.shop import run, stock_pages

pytestmark = pytest.mark.usefixtures("tiny_starter")


def test_a_page_model_is_scored_on_interests_that_it_never_saw(page_project, monkeypatch):
    monkeypatch.setattr(pages, "PART", 8)
    stock_pages(page_project, 20)
    run("retrain", page_project)
    version = page_project.versions.get()
    assert (version.labels, version.scores["items"]) == (16, 4)
    assert version.state == "live" and "for the starter model" in version.note
    trained_on = page_project.items.filter(label__in=version.detail.annotations)
    assert not trained_on.filter(interest__in=list(version.scores["by_industry"]))
    assert Job.objects.filter(name="learning.embed", state="done").count() == 3
    assert StoredFolder.objects.count() == 1
    assert reports.compare(page_project, version, version)["first"] == version.scores


def test_retraining_draws_the_curve_and_finds_a_label_that_is_wrong(
    page_project, as_user, ada, rui
):
    items = stock_pages(page_project, 20)
    trained_on = datasets.split(page_project, starter.has_seen).training[0].item_id
    careless = next(item for item in items if item.pk == trained_on)
    answers.decide(careless, rui, node_value([]))
    careless.annotations.update(kind=Annotation.Kind.ANSWER)
    run("retrain", page_project)
    running.drain()
    curve = Analysis.objects.get(project=page_project).curve
    assert [size for size, _ in curve] == [0, 4, 8, 16] and curve[-1][1] > 50
    (suspect,) = suspects.listed(page_project)
    first = next(node.text for node in careless.body.tree if node.text in GEAR)
    assert suspect.item == careless and f"The label lacks “{first}”" in suspect.explanation
    shown = {
        name: as_user(ada).get(reverse(f"learning:{name}", args=[page_project.pk])).text
        for name in ("curve", "suspects")
    }
    assert "Labelled pages" in shown["curve"] and "The label lacks" in shown["suspects"]
    assert suspects.send(page_project, [careless.pk]) == 1


def test_interests_that_the_starter_has_seen_give_no_score(page_project):
    stock_pages(page_project, 12, first=100)
    message = run("retrain", page_project).result["message"]
    assert "the starter model stays in use. Too little data to score it" in message
    assert page_project.versions.get().scores is None
    again = run("retrain", page_project).result["message"]
    assert all("further interests" in said and "Promote" in said for said in (message, again))


def test_no_labelled_page_gets_a_plain_message(page_project):
    with pytest.raises(Refused, match="at least one labelled page"):
        run("retrain", page_project)


def test_without_the_encoder_training_says_that_the_rules_carry_on(page_project, no_page_encoder):
    stock_pages(page_project, 2)
    with pytest.raises(Refused, match=r"could not be downloaded.*rules pre-label"):
        run("retrain", page_project)
