import pytest

from foundation.errors import Refused
from jobs.models import Job
from learning import reports
from learning.models import StoredFolder
from learning.retraining import pages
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


def test_interests_that_the_starter_has_seen_give_no_score(page_project):
    stock_pages(page_project, 12, first=100)
    message = run("retrain", page_project).result["message"]
    assert "held back. Too little data to score it" in message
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
