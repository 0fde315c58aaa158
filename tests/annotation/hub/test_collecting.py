import json

import pytest

from annotation.hub import collecting, fetching, search
from annotation.models import HubURL
from foundation.errors import Refused
from jobs import leases, queueing, running
from jobs.models import Job


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(fetching, "PAUSE", 0)
    monkeypatch.setattr(search, "BRAVE_PAUSE", 0)


def listing(*things):
    items = "".join(f"<li>{thing}</li>" for thing in things)
    return 200, {"Content-Type": "text/html"}, f"<h1>Pack</h1><ul>{items}</ul>".encode()


def answer(data):
    return 200, {}, json.dumps(data).encode()


def run_hub_jobs():
    while job := leases.claim(leases.due().filter(name__startswith="annotation.")):
        running.execute(job)


def test_a_search_ends_in_pages_waiting_for_their_pre_labels(
    site, settings, page_project, ada, as_user
):
    settings.SEARXNG_URL = site.url
    found = [{"url": site.url + path} for path in ("/a", "/a#again", "/copy", "/gone")]
    site.routes["/search"] = answer({"results": [*found, {"url": "magnet:?xt=1"}]})
    site.routes["/a"] = site.routes["/copy"] = listing("Tent", "Stove")
    as_user(ada).post(f"/api/projects/{page_project.pk}/hub/", {"interests": ["camping"]})
    run_hub_jobs()

    asked = {request.query["q"] for request in site.requests if request.path == "/search"}
    assert asked == {
        f"camping {s}" for s in ("equipment list", "supply list", "tool list", "checklist")
    }
    assert sorted(HubURL.objects.values_list("state", flat=True)) == [
        "added",
        "duplicate",
        "failed",
    ]
    assert page_project.items.get().interest == "camping"
    assert Job.objects.filter(name="learning.prelabel").exists()
    assert "answered 404" in as_user(ada).get(f"/projects/{page_project.pk}/hub/").text


def test_pasted_addresses_need_no_search_engine(site, page_project, ada, as_user):
    url = f"/api/projects/{page_project.pk}/hub/"
    refusal = as_user(ada).post(url, {"interests": ["camping"]})
    assert "No search engine" in refusal.json()["error"]["message"]
    as_user(ada).post(url, {"interests": ["camping"], "urls": [site.url + "/a"]})
    run_hub_jobs()
    site.routes["/a"] = listing("Tent", "Stove")
    as_user(ada).post(url + "retry/")
    run_hub_jobs()
    assert page_project.items.get().body.url == site.url + "/a"


def test_brave_results_are_merged_by_rank_up_to_a_hundred(site, settings):
    settings.BRAVE_URL, settings.BRAVE_KEY = site.url + "/brave", "dummy"

    def results(request):
        if len(site.requests) == 1:
            return 429, {}, b""
        first = 20 * int(request.query["offset"])
        word = request.query["q"].split()[1]
        return answer({"web": {"results": [{"url": f"{word}{first + n}"} for n in range(20)]}})

    site.routes["/brave"] = results
    urls = search.hub_urls("camping")
    assert urls[:5] == ["equipment0", "supply0", "tool0", "checklist0", "equipment1"]
    assert (len(urls), len(site.requests)) == (100, 9)
    assert site.requests[0].headers["X-Subscription-Token"] == "dummy"


def test_a_searxng_without_json_says_how_to_turn_it_on(site, settings):
    settings.SEARXNG_URL = site.url
    site.routes["/search"] = (403, {}, b"")
    with pytest.raises(Refused, match=r"search\.formats"):
        search.hub_urls("camping")


def collect(project, site, *paths, interest="camping"):
    collecting.request(project, [interest], [site.url + path for path in paths])
    run_hub_jobs()
    return list(HubURL.objects.order_by("pk").values_list("state", flat=True))


def test_a_changed_page_is_not_added_twice_however_its_interest_is_typed(site, page_project):
    for interest, thing in (("Home  Brewing", "Kettle"), ("Home brewing", "Hops")):
        site.routes["/a"] = listing("Yeast", thing)
        states = collect(page_project, site, "/a", interest=interest)
    assert (states, page_project.items.get().interest) == (["duplicate"], "home brewing")


@pytest.mark.parametrize("location", ["http://xn--a/", "//[", "/\\[x"])
def test_a_broken_redirect_fails_its_own_address_alone(site, page_project, monkeypatch, location):
    monkeypatch.setattr(fetching, "MOST_REDIRECTS", 0)
    site.routes.update({"/bad": (302, {"Location": location}, b""), "/a": listing("Tent", "Mat")})
    assert collect(page_project, site, "/bad", "/a") == ["failed", "added"]
    assert "unexpected" not in HubURL.objects.get(state="failed").reason


def test_a_fault_in_reading_one_page_does_not_hold_up_the_rest(site, page_project, monkeypatch):
    site.routes["/a"] = site.routes["/b"] = listing("Tent", "Stove")
    monkeypatch.setattr(collecting, "add_page", lambda *_, **__: 1 / 0)
    assert collect(page_project, site, "/a", "/b") == ["failed", "failed"]


def test_robots_txt_is_read_once_for_all_of_a_sites_pages(site, page_project):
    site.routes["/robots.txt"] = (200, {}, [b"User-agent: *\n"])
    collect(page_project, site, "/a", "/b", "/c", "/d")
    assert [request.path for request in site.requests].count("/robots.txt") == 1


def test_a_slow_fetch_leaves_the_rest_to_later_jobs(site, page_project, monkeypatch):
    monkeypatch.setattr(collecting, "SECONDS_A_JOB", 0)
    site.routes.update({"/a": listing("Tent", "Stove"), "/b": listing("Boots", "Map")})
    assert collect(page_project, site, "/a", "/b") == ["added", "added"]
    assert Job.objects.filter(name="annotation.fetch").count() == 2


def test_pages_that_a_killed_worker_added_get_their_pre_labels(page_project):
    queueing.enqueue("annotation.fetch", page_project.pk)
    leases.claim(leases.due())
    leases.recover(Job.objects.all())
    run_hub_jobs()
    assert Job.objects.filter(name="learning.prelabel").exists()


def test_a_cancelled_fetch_can_be_taken_up_again(site, page_project, ada, as_user):
    site.routes["/a"] = listing("Tent", "Stove")
    queueing.cancel(collecting.request(page_project, ["camping"], [site.url + "/a"]))
    assert "Fetch the waiting ones" in as_user(ada).get(f"/projects/{page_project.pk}/hub/").text
    as_user(ada).post(f"/api/projects/{page_project.pk}/hub/retry/")
    run_hub_jobs()
    assert HubURL.objects.get().state == "added"
