import pytest

from annotation import answers, labels, queue
from annotation.models import Item, Product, Reason
from termbase import candidates, decisions, offers
from termbase.candidates import Verdict
from termbase.catalogue import entries, pages
from termbase.catalogue.propose import propose
from termbase.dictionaries import matcher_for
from tests.factories import add_page, add_title


@pytest.fixture
def listing(page_project):
    def add(url, *texts, labelled=True, interest="hiking"):
        nodes = [[0, None, "ROOT", ""], *([i, 0, "li", text] for i, text in enumerate(texts, 1))]
        label = labels.node_value(range(1, len(nodes))) if labelled else None
        return add_page(page_project, nodes, label, interest, url)

    return add


@pytest.fixture
def read(url, page_project, rui, as_user):
    def get(*fields, **query):
        address = url("api-types", of=page_project)
        rows = as_user(rui).get(address, {"interest": "Hiking", **query}).json()["results"]
        return [tuple(row[name] for name in fields) for row in rows]

    return get


@pytest.fixture
def change(url, page_project, rui, as_user):
    def post(key, endpoint="api-types", user=rui, **fields):
        body = {"interest": "hiking", "key": key, **fields}
        return as_user(user).post(url(endpoint, of=page_project), body, format="json")

    return post


def suggest(project, item, scores):
    value = labels.node_value(scores) | {"scores": {str(k): v for k, v in scores.items()}}
    queue.suggest(project, [queue.Suggested(item.pk, value, "model", 0.9)])
    pages.refresh(project)


def test_types_rank_by_independent_sites_not_by_pages(listing, read):
    for address in ("https://www.rei.com/a", "https://shop.rei.com/b", "https://rei.com/c"):
        listing(address, "Compass")
    listing("https://a.blogspot.com/", "1. Water bottles - two")
    listing("https://b.blogspot.com/", "A water bottle")
    listing("https://c.example/", "Racket", interest="tennis")
    assert read("name", "sites", "pages") == [("water bottle", 2, 2), ("compass", 1, 3)]


def test_only_confident_suggestions_count_until_a_person_labels(listing, read, page_project, rui):
    page = listing("https://a.example/", "Tent", "Stove", labelled=False)
    suggest(page_project, page, {1: 1.0, 2: 0.6})
    assert read("name", "labelled_pages") == [("tent", 0)]
    answers.decide(page, rui, labels.node_value([2]))
    assert read("name", "labelled_pages") == [("stove", 1)]
    Item.objects.filter(pk=page.pk).update(state=Item.State.DELETED)
    assert read("name") == []


def test_many_new_pages_are_left_to_a_job(listing, page_project, run_jobs, read):
    for number in range(21):
        listing(f"https://site{number}.example/", "Tent")
    assert pages.catch_up(page_project).name == "termbase.catalogue"
    run_jobs()
    assert read("name", "sites") == [("tent", 21)]


def test_edits_outlive_retraining(listing, read, change, page_project):
    page = listing("https://a.example/", "Canteen", "Flask", "Fun", "Tarp", labelled=False)
    suggest(page_project, page, dict.fromkeys([1, 2, 3, 4], 1.0))
    change("canteen", merge_into="flask")
    change("fun", hidden=True)
    change("tarp", name="Tarpaulin")
    suggest(page_project, page, {})
    suggest(page_project, page, dict.fromkeys([1, 2, 3, 4], 0.9))
    assert read("name", "pages") == [("flask", 1), ("Tarpaulin", 1)]
    assert read("name", hidden="true") == [("fun",)]
    change("canteen", "api-separate")
    assert len(read("name")) == 3


def test_renaming_to_another_entrys_name_merges_and_merges_chain(listing, read, change):
    for site, text in zip("abc", ["Canteen", "Flask", "Bottle"], strict=True):
        listing(f"https://{site}.example/", text)
    read()
    change("canteen", name="flasks")
    change("flask", merge_into="bottle")
    assert read("name", "sites") == [("bottle", 3)]
    assert change("bottle", merge_into="bottle").status_code == 400
    assert change("bottle", merge_into="flask").status_code == 404


def test_a_heading_is_hidden_until_a_page_lists_it_or_a_reviewer_shows_it(
    listing, read, change, page_project
):
    texts = [("h2", "Cookware & Furniture"), ("li", "Pot"), ("li", "Chair"), ("li", "Other gear")]
    nodes = [[0, None, "ROOT", ""], *([i, 0, *each] for i, each in enumerate(texts, 1))]
    add_page(page_project, nodes, labels.node_value([1, 2, 3, 4]), "hiking", "https://a.example/")
    assert read("name") == [("pot",), ("chair",)]
    assert read("name", hidden="true") == [("cookware",), ("furniture",), ("gear",)]
    listing("https://b.example/", "Furniture")
    change("gear", hidden=False)
    assert dict(read("name", "sites")) == {"pot": 1, "chair": 1, "furniture": 1, "gear": 1}


def test_each_interests_card_names_its_top_types(listing, change, url, page_project, rui, as_user):
    listing("https://a.example/", "Fun", "Map", "Tent", "Cup", "Hat", "Tarp", "Rope")
    listing("https://b.example/", "Tent")
    listing("https://c.example/", "Racket", interest="tennis")
    pages.refresh(page_project)
    change("fun", hidden=True)
    shown = as_user(rui).get(url("catalogue", of=page_project)).text
    assert ">tent, map, cup, hat, tarp<" in shown
    assert ">racket<" in shown


def test_a_glance_reads_few_pages_of_a_large_interest(listing, page_project, monkeypatch):
    monkeypatch.setattr(entries, "_GLANCED_PAGES", 3)
    for text in ("Map", "Tent", "Rope"):
        listing("https://a.example/", text)
    listing("https://a.example/", "Racket", interest="tennis")
    pages.refresh(page_project)
    entries.glance(page_project, rows := list(entries.interests(page_project)))
    assert [row["top"] for row in rows] == [["map", "tent"], ["racket"]]


def test_annotators_cannot_edit(listing, change, ana):
    assert change("tent", user=ana, hidden=True).status_code == 403


def test_the_crowd_judges_a_type_for_one_interest(listing, read, page_project, ada):
    hiking = listing("https://a.example/", "Tent", "Piano")
    listing("https://b.example/", "Piano", interest="music")
    assert (propose(page_project), propose(page_project)) == (3, 0)
    claims = {(term.text, term.interest): term.pk for term in candidates.ranked(page_project)}
    verdicts = [Verdict(pk, claim != ("piano", "hiking"), 1) for claim, pk in claims.items()]
    assert candidates.record_verdicts(page_project, verdicts) == 1
    hiking.refresh_from_db()
    assert (hiking.state, hiking.reason) == ("open", Reason.CROWD_REJECTED)
    assert "“piano” as something to buy for hiking" in hiking.reason_detail
    assert read("name", "state") == [("tent", "review")]
    assert entries.entries(page_project, "music")[0].shown

    decisions.accept(page_project, [claims["tent", "hiking"]], ada)
    assert list(matcher_for(page_project)) == [("tent", "PC")]
    decisions.restore(page_project, [claims["tent", "hiking"]], ada)
    assert list(matcher_for(page_project)) == []


def test_an_admin_can_accept_a_renamed_type_directly(listing, read, change, page_project, ada):
    listing("https://a.example/", "Tarp")
    read()
    change("tarp", name="tarpaulin")
    assert change("tarp", "api-accept-type", user=ada).json()["state"] == "accepted"
    assert matcher_for(page_project).types_of("Tarpaulin") == ("PC",)


def test_products_come_only_from_the_viewers_projects(listing, read, project, outsider):
    listing("https://a.example/", "Tents")
    for shop, title in (
        (project, "Dome Tent"),
        (outsider.memberships.get().project, "Secret Tent"),
    ):
        Product.objects.create(project=shop, item=add_title(shop, title))
        offers.index_products(shop)
    assert read("products") == [([{"title": "Dome Tent", "url": "", "brand": ""}],)]


def test_searching_an_interest_shows_its_types_and_exports_them(
    listing, url, page_project, rui, as_user
):
    listing("javascript:alert(1)", "<b>Tent</b>")
    listing("", "Racket", interest="tennis")
    client = as_user(rui)
    assert "Tennis" in client.get(url("catalogue", of=page_project)).text
    page = client.get(url("catalogue", of=page_project), {"q": "HIK"}).text
    assert "tent" in page and "racket" not in page
    key = entries.entries(page_project, "hiking")[0].key
    page = client.get(url("product-type", of=page_project), {"interest": "hiking", "key": key}).text
    assert "&lt;b&gt;Tent" in page and "javascript:" not in page
    export = client.get(url("api-catalogue-export", of=page_project), {"interest": "tennis"})
    assert export.getvalue().decode().splitlines()[1:] == ["tennis,1,racket,1,1,1,"]


def test_titles_are_never_read_as_pages(project, url, as_user, ada):
    add_title(project, "Acme tent")
    for name in ("api-interests", "api-catalogue-export"):
        assert as_user(ada).get(url(name)).status_code == 200
    assert not entries.pages_of(project).exists()


def test_waiting_candidates_follow_a_reviewers_edits(page_project, listing, rui):
    listing("https://a.example/", "Tent", "Watter bottle", "Canteen", "Fun")
    assert propose(page_project) == 4
    keys = {entry.name: entry.key for entry in entries.entries(page_project, "hiking")}
    entries.change(page_project, rui, "hiking", keys["fun"], hidden=True)
    entries.change(page_project, rui, "hiking", keys["watter bottle"], name="water bottle")
    entries.change(page_project, rui, "hiking", keys["canteen"], name="water bottle")
    assert propose(page_project) == 0
    assert {term.text for term in candidates.ranked(page_project)} == {"tent", "water bottle"}
