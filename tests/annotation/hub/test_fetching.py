import gzip
from itertools import pairwise

import pytest

from annotation.hub import fetching
from annotation.hub.fetching import Fetcher
from foundation import outbound
from foundation.errors import Refused

HTML = {"Content-Type": "text/html; charset=windows-1252"}
PAGE = (200, HTML, b"<li>Tent")


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(fetching, "PAUSE", 0)


def test_a_page_comes_with_its_final_address_and_charset(site):
    site.routes.update({"/old": (301, {"Location": "/new#top"}, b""), "/new": PAGE})
    assert Fetcher().fetch(site.url + "/old") == (site.url + "/new", b"<li>Tent", "windows-1252")


def test_by_default_this_machine_is_not_asked(site, settings):
    settings.ALLOWED_NETWORKS = []
    with pytest.raises(Refused, match="not a public address"):
        Fetcher().fetch(site.url)
    assert not site.requests


def test_the_guard_is_asked_again_at_each_redirect(site, monkeypatch):
    site.routes.update({"/old": (302, {"Location": "/new"}, b""), "/new": PAGE})
    monkeypatch.setattr(outbound, "may_connect", lambda *_: len(site.requests) < 2)
    with pytest.raises(Refused, match="not a public address"):
        Fetcher().fetch(site.url + "/old")
    assert [request.path for request in site.requests] == ["/robots.txt", "/old"]


def test_the_address_that_was_judged_is_the_one_connected_to(site, monkeypatch):
    site.routes["/"] = PAGE
    monkeypatch.setattr(outbound, "_resolve", lambda url: ["127.0.0.1"])
    named = site.url.replace("127.0.0.1", "lists.invalid")
    assert Fetcher().fetch(named).html == b"<li>Tent"
    assert site.requests[-1].headers["Host"] == named.removeprefix("http://")


def test_robots_txt_is_obeyed_behind_a_redirect_too(site):
    site.routes["/robots.txt"] = (200, {}, b"User-agent: *\nDisallow: /*private")
    site.routes["/old"] = (302, {"Location": "/a/private"}, b"")
    with pytest.raises(Refused, match="does not allow"):
        Fetcher().fetch(site.url + "/old")
    assert [request.path for request in site.requests] == ["/robots.txt", "/old"]


def test_requests_to_one_host_keep_the_pause_that_it_asks_for(site):
    site.routes.update({"/robots.txt": (200, {}, b"User-agent: *\nCrawl-delay: 0.2"), "/": PAGE})
    fetcher = Fetcher()
    for _ in range(2):
        fetcher.fetch(site.url)
    assert all(b.time - a.time >= 0.2 for a, b in pairwise(site.requests))


@pytest.mark.parametrize(
    ("path", "reply", "reason"),
    [
        ("/", (404, {}, b""), "404 Not Found"),
        ("/", (200, {"Content-Type": "application/pdf"}, b"%PDF"), "application/pdf"),
        ("/", (302, {"Location": "/"}, b""), "redirects more than"),
        ("/", (302, {"Location": "file:///etc/hosts"}, b""), "not an address"),
        ("/", (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(11 * 2**20))), "larger than"),
        ("/", (200, {"Content-Encoding": "gzip, gzip"}, b"x"), "compressed"),
        ("/robots.txt", (503, {}, b""), "could not be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_failure_has_its_reason(site, path, reply, reason):
    site.routes[path] = reply
    with pytest.raises(Refused, match=reason):
        Fetcher().fetch(site.url)


def test_a_site_that_drips_bytes_is_cut_off(site, monkeypatch):
    monkeypatch.setattr(fetching, "SECONDS", 0.5)
    site.routes["/"] = (200, HTML, [b"x"] * 100)
    with pytest.raises(Refused, match="took more than"):
        Fetcher().fetch(site.url)
