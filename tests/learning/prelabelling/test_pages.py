import pytest

from annotation.models import Reason
from jobs.models import Job
from learning.pages.model import PageModel
from learning.pages.predictions import Prediction
from learning.prelabelling import pages
from tests.factories import add_page
from tests.learning.pages.tiny import GEAR
from tests.learning.shop import run, stock_pages

pytestmark = pytest.mark.usefixtures("tiny_starter")


def marked(item):
    item.refresh_from_db()
    return {node.text for node in item.body.tree if node.id in item.suggestion["nodes"]}


def test_pages_are_read_in_turns_and_then_the_catalogue_is_rebuilt(
    page_project, monkeypatch, run_jobs
):
    monkeypatch.setattr(pages, "PART", 2)
    monkeypatch.setattr(pages, "TURN", 5)
    items = stock_pages(page_project, 7, labelled=False)
    assert "2 more follow" in run("prelabel", page_project).result["message"]
    assert page_project.items.filter(suggested_by="the rules").count() == 2
    run_jobs()
    assert page_project.items.filter(suggested_by="the starter model").count() == 7
    assert marked(items[0]) == {node.text for node in items[0].body.tree} & set(GEAR)
    assert Job.objects.order_by("pk").last().name == "termbase.catalogue"


def test_without_the_encoder_the_rules_prelabel_and_the_job_says_so(page_project, no_page_encoder):
    item = add_page(page_project)
    message = run("prelabel", page_project).result["message"]
    assert "could not be downloaded" in message and "rules pre-label" in message
    assert "Hiking boots" in marked(item)
    assert item.suggested_by == "the rules"


def test_pages_with_disagreement_are_served_first(page_project, monkeypatch):
    doubts = {"calm": (0, 0), "snapshots": (0.6, 0), "rules": (0, 0.6)}

    def predict(self, found, progress):
        return [Prediction({}, {}, frozenset(), *doubts[page.interest]) for page in found]

    monkeypatch.setattr(PageModel, "predict", predict)
    for interest in doubts:
        add_page(page_project, interest=interest)
    run("prelabel", page_project)
    assert list(page_project.items.order_by("-priority").values_list("interest", "reason")) == [
        ("snapshots", Reason.MODELS_DISAGREE),
        ("rules", Reason.RULES_DISAGREE),
        ("calm", Reason.NEW),
    ]
