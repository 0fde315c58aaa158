import subprocess
import sys

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation import answers
from jobs import queueing, running
from jobs.models import Job
from learning.web import api
from tests.factories import spans
from tests.learning.pages.tiny import GEAR, list_html
from tests.learning.shop import HELD_OUT, TRAINING, run, stock, stock_pages, train_fast

PAGES = ["models", "compare", "curve", "suspects", "try"]


def url(name, project, *args):
    return reverse(f"learning:{name}", args=[project.pk, *args])


@pytest.fixture
def admin(as_user, ada):
    return as_user(ada)


@pytest.fixture
def inline_worker(monkeypatch):
    """The predict queue's worker does its work while the request waits."""
    wait = queueing.wait
    monkeypatch.setattr(queueing, "wait", lambda *args: running.drain("predict") or wait(*args))


@pytest.mark.parametrize("name", PAGES)
def test_model_pages_are_for_admins_and_open_with_no_model(
    name, project, page_project, admin, as_user, rui
):
    assert as_user(rui).get(url(name, project)).status_code == 403
    assert [admin.get(url(name, each)).status_code for each in (project, page_project)] == [200] * 2


def test_pressing_retrain_twice_makes_one_job(project, admin, as_user, rui):
    first, second = (admin.post(url("retrain", project)) for _ in range(2))
    assert (first.status_code, first.data["id"]) == (202, second.data["id"])
    assert as_user(rui).post(url("retrain", project)).status_code == 403


def test_versions_are_inspected_compared_promoted_and_rolled_back(
    project, page_project, admin, rui, tiny_title_starter
):
    stock(project)
    train_fast(project)
    for item in project.items.filter(text__in=TRAINING):
        words = item.text.split()
        answers.decide(item, rui, spans(item.text, PC=words[0], PF=words[1], ME=words[3]))
    train_fast(project)

    listed = admin.get(url("api-versions", project)).data["results"]
    assert [(row["number"], row["state"]) for row in listed] == [(2, "held"), (1, "live")]
    assert listed[1]["scores"]["by_type"]["BN"]["support"] == 20
    assert len(admin.get(url("api-data", project, 1)).data["annotations"]) == 30
    mistakes = admin.get(url("api-confusions", project, 2)).data
    brand = next(row for row in mistakes if row["labelled"] == "BN")
    assert (brand["predicted"], brand["total"]) == ("ME", 20)
    assert brand["examples"][0]["text"] in HELD_OUT
    comparison = admin.get(url("api-compare", project, 1, 2)).data
    assert (comparison["items"], comparison["first_better"]) == (20, 20)
    assert "taken for" in admin.get(url("version", project, 2)).text
    assert "better on 20 of 20" in admin.get(url("compare", project)).text
    assert admin.get(url("api-version", page_project, 1)).status_code == 404

    assert admin.post(url("api-promote", project, 2)).data["promoted_by"] == "ada"
    assert admin.post(url("api-roll-back", project, 1)).status_code == 409
    assert admin.post(url("api-roll-back", project, 2)).data["state"] == "rolled_back"
    assert admin.get(url("api-version", project, 1)).data["state"] == "live"


def test_a_page_models_mistakes_are_shown_by_their_text(page_project, admin, rui, tiny_starter):
    items = stock_pages(page_project, 20)
    run("retrain", page_project)
    for item in items:
        answers.decide(item, rui, {"nodes": [item.body.tree[-1].id]})
    assert "We wish you a good trip." in admin.get(url("version", page_project, 1)).text


def test_titles_are_parsed_in_order_at_code_point_offsets(project, admin, inline_worker):
    titles = [{"text": "🔥 Makita Cordless Drill with Charger", "industry": "HG"}, {"text": "Mug"}]
    answer = admin.post(url("api-parse", project), {"titles": titles}).data
    assert [row["text"] for row in answer["titles"]] == [title["text"] for title in titles]
    first = answer["titles"][0]
    assert "with" in [first["text"][span["start"] : span["end"]] for span in first["spans"]]
    assert answer["model"] == "the starter model"
    assert not Job.objects.exists() and not project.items.exists()


def test_with_no_worker_a_prediction_answers_with_its_job(project, admin, monkeypatch):
    monkeypatch.setattr(api, "PREDICTION_SECONDS", 0)
    response = admin.post(url("api-parse", project), {"titles": [{"text": "Mug"}]})
    assert (response.status_code, response.data["state"]) == (202, "queued")


def test_product_types_are_extracted_from_html_or_a_file(
    page_project, admin, inline_worker, tiny_starter
):
    address, html = url("api-extract", page_project), list_html(1)
    pasted = admin.post(address, {"interest": "camping", "html": html.decode()}).data
    file = SimpleUploadedFile("list.html", html)
    assert admin.post(address, {"interest": "camping", "file": file}, "multipart").data == pasted
    assert pasted["nodes"] and {node["text"] for node in pasted["nodes"]} <= set(GEAR)
    empty = admin.post(address, {"interest": "camping", "html": "<p></p>"})
    assert empty.status_code == 400 and "text" in empty.data["error"]["message"]


@pytest.mark.parametrize(
    ("name", "for_titles", "body", "message"),
    [
        ("api-parse", True, {"titles": [{"text": "Mug", "industry": "XX"}]}, "“XX” is unknown"),
        ("api-parse", True, {"titles": [{"text": "Mug"}] * 1001}, "no more than 1000"),
        ("api-parse", False, {"titles": [{"text": "Mug"}]}, "for projects of titles"),
        ("api-extract", False, {"interest": "camping"}, "either the page's HTML or its file"),
        ("candidates", True, {"limit": 0}, "limit"),
        ("retrain", True, {"slot": "huge"}, "not a valid choice"),
    ],
)
def test_bad_requests_are_explained(name, for_titles, body, message, project, page_project, admin):
    response = admin.post(url(name, project if for_titles else page_project), body)
    assert response.status_code == 400 and message in response.data["error"]["message"]


def test_the_web_process_loads_no_model_library():
    script = (
        "import sys, django; django.setup(); import learning.urls, learning.handlers; "
        "import termbase.urls, termbase.handlers; "
        "print({'torch', 'transformers', 'numpy', 'bs4', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
