import csv
import io

import pytest
from django.urls import reverse
from django.utils import timezone

from annotation.models import Product, Project
from crowd import payments, questions, simulated, workers
from crowd.advancing import advance
from crowd.models import Batch, Payment
from crowd.urls import urlpatterns
from termbase.products import propose_from_products
from tests.crowd.helpers import add_candidates, hire, open_batch, work
from tests.factories import add_title

HOSTILE = '=1+1"><script>alert(1)</script>'


def url(name, project, *args):
    return reverse(f"crowd:{name}", args=[project.pk, *args])


def test_a_batch_is_drafted_previewed_confirmed_and_cancelled(project, ada, as_user, run_jobs):
    add_candidates(project)
    client = as_user(ada)
    batch = client.post(url("api-batches", project), {"size": 5, "pay_cents": 2}).json()
    preview = client.get(url("batch", project, batch["id"])).text
    assert f"for at most ${batch['budget_cents'] / 100:.2f}" in preview
    assert "a brand in the Home and garden industry" in preview
    assert client.post(url("api-confirm", project, batch["id"])).json()["state"] == "open"
    assert Batch.objects.get().confirmed_by == ada
    assert client.post(url("api-confirm", project, batch["id"])).status_code == 409
    client.post(url("api-cancel", project, batch["id"]))
    run_jobs()
    assert client.get(url("api-batches", project)).json()["results"][0]["state"] == "finished"


def test_a_draft_takes_the_projects_defaults(project, ada, as_user):
    add_candidates(project)
    client = as_user(ada)
    client.patch(url("api-settings", project), {"rule": "paper", "qualifying": False})
    batch = client.post(url("api-batches", project), {}).json()
    assert (batch["rule"], batch["qualifying"], batch["size"]) == ("paper", False, 6)


def test_money_already_promised_pins_the_budget_and_the_currency(project, ada, as_user):
    add_candidates(project)
    open_batch(project)
    for change in ({"budget_cents": 1}, {"currency": "GBP"}, {"pay_cents": -1}):
        assert as_user(ada).patch(url("api-settings", project), change).status_code == 400


def test_an_invitation_with_a_name_in_use_invites_nobody(project, ada, as_user):
    client = as_user(ada)
    links = client.post(url("api-workers", project), {"names": ["A", "B"]}).json()["links"]
    assert [client.get(link["url"]).status_code for link in links] == [200, 200]
    assert client.post(url("api-workers", project), {"names": ["C", "a"]}).status_code == 409
    assert client.get(url("api-workers", project)).json()["count"] == 2


def test_a_block_shows_its_evidence_and_can_be_undone(project, ada, as_user):
    (worker,) = hire(project, "A")
    client = as_user(ada)
    client.post(url("api-block", project, worker.pk), {})
    assert "Blocked by ada." in client.get(url("workers", project)).text
    assert client.delete(url("api-block", project, worker.pk)).json()["blocked_at"] is None


def test_a_hostile_name_stays_text_on_pages_and_in_the_earnings_file(project, ada, as_user):
    add_candidates(project)
    batch = open_batch(project)
    worker, link = workers.invite(project, HOSTILE)
    work(worker), work(*hire(project, "B"))
    advance(batch)
    client = as_user(ada)
    for page in (
        url("workers", project),
        url("batch", project, batch.pk),
        url("review", project),
        link,
    ):
        text = client.get(page).text
        assert "&lt;script&gt;alert" in text and "<script>alert" not in text
    content = client.get(url("api-earnings", project, batch.pk)).getvalue().decode("utf-8-sig")
    row = next(csv.DictReader(io.StringIO(content)))
    assert (row["worker"], row["answers"], row["amount"]) == (f"'{HOSTILE}", "6", "0.06")
    assert row["completion code"] == workers.completion_code(batch, worker)


def test_the_final_review_has_a_list_for_each_outcome(project, ada, as_user):
    add_candidates(project)
    batch = open_batch(project)
    for worker in hire(project, "A", "B"):
        work(worker)
    advance(batch)
    add_candidates(project, 1, 0)
    pages = {
        name: as_user(ada).get(url("review", project), {"list": name}).text
        for name in ("yes", "no", "unsure", "unasked")
    }
    counts = {name: text.count("data-id=") for name, text in pages.items()}
    assert counts == {"yes": 4, "no": 2, "unsure": 0, "unasked": 1}
    assert pages["yes"].count(">Definitely<") == 8


def test_only_a_demo_project_offers_simulated_workers(project, ada, as_user, run_jobs):
    add_candidates(project)
    batch = open_batch(project)
    assert as_user(ada).post(url("api-simulate", project, batch.pk)).status_code == 400
    simulated.allow(project)
    assert as_user(ada).post(url("api-simulate", project, batch.pk)).status_code == 202
    run_jobs()
    assert "Simulated" in as_user(ada).get(url("batches", project)).text


@pytest.mark.parametrize("page", ["batches", "workers", "settings", "review"])
def test_each_page_opens_in_an_empty_project(project, page_project, ada, as_user, page):
    for each in (project, page_project):
        assert as_user(ada).get(url(page, each)).status_code == 200


def test_nobody_but_this_projects_admin_reaches_its_crowd(project, rui, outsider, as_user):
    add_candidates(project)
    batch = open_batch(project)
    (worker,) = hire(project, "A")
    work(worker)
    ids = {"batch_id": batch.pk, "worker_id": worker.pk, "payment_id": Payment.objects.get().pk}
    elsewhere = Project.objects.get(name="Elsewhere")
    for pattern in urlpatterns:
        names = list(pattern.pattern.converters)
        if "project_id" not in names:
            continue
        view = getattr(pattern.callback, "cls", None)
        method = "get" if view is None or hasattr(view, "get") else "post"
        args = [ids[name] for name in names[1:]]
        own = url(pattern.name, project, *args)
        assert getattr(as_user(rui), method)(own).status_code == 403
        assert getattr(as_user(outsider), method)(own).status_code == 404
        if args:
            theirs = url(pattern.name, elsewhere, *args)
            assert getattr(as_user(outsider), method)(theirs).status_code == 404
    assert Batch.objects.get().state == "open"


def test_a_shops_term_is_shown_with_the_brand_and_category_that_its_title_lacks(project):
    item = add_title(project, "Ambush")
    Product.objects.create(project=project, item=item, brand="Burton", category="Snowboard Boots")
    propose_from_products(project)
    asked = questions.compose(project, list(questions.askable(project).order_by("type")))
    assert [(each.title_before, each.title_term, each.title_after) for each in asked] == [
        ("", "Burton", " Ambush (Snowboard Boots)"),
        ("Burton Ambush (", "Snowboard Boots", ")"),
    ]


def test_the_final_review_opens_on_the_first_list_with_work(project, ada, as_user):
    add_candidates(project)
    page = as_user(ada).get(f"/projects/{project.pk}/final-review/")
    assert page.context["current"] == "unasked" and "Good" in page.text


def test_an_admin_is_never_told_to_pay_for_work_that_the_platform_pays_by_itself(
    project, ada, as_user
):
    add_candidates(project)
    batch = open_batch(project)
    Batch.objects.update(platform="mturk", problem="The balance is too low.")
    long_ago = timezone.now() - payments.HOLD
    batch.payments.create(worker=hire(project, "A1")[0], work="1", cents=10, created=long_ago)
    page = as_user(ada).get(url("batch", project, batch.pk)).text
    assert "Leave it to MTurk" in page and "I will pay it myself" not in page
