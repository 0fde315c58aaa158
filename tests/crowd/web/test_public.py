from urllib.parse import urlsplit

import pytest
from django.core import serializers
from django.test import Client

from crowd import workers
from crowd.models import CrowdSettings, Worker
from crowd.web import limits
from tests.crowd.helpers import add_candidates, open_batch, work_by_http


@pytest.fixture
def link(project):
    add_candidates(project)
    open_batch(project)
    return urlsplit(workers.invite(project, "Wendy")[1]).path


@pytest.fixture
def shared_link(project):
    return urlsplit(workers.open_shared_link(project)).path


@pytest.fixture
def one_minute(monkeypatch):
    monkeypatch.setattr(limits, "minute", lambda: 1)


def test_a_worker_needs_no_account_or_cookie_and_ends_with_a_code(link):
    client = Client(enforce_csrf_checks=True)
    page = client.get(link)
    assert "How it works" in page.text and page["Referrer-Policy"] == "no-referrer"
    reply = work_by_http(client, link)
    assert (reply["done"], reply["earned"], len(reply["code"])) == (6, "$0.06", 8)


def test_no_link_is_stored(link, shared_link):
    stored = serializers.serialize("json", [*Worker.objects.all(), *CrowdSettings.objects.all()])
    for path in (link, shared_link):
        token = path.split("/")[-2]
        assert len(token) >= 40 and token not in stored


def test_a_new_link_ends_the_old(client, link):
    workers.new_token(Worker.objects.get())
    assert client.get(link).status_code == 404


def test_a_blocked_worker_gets_nothing_by_reopening_the_link(link):
    workers.block(Worker.objects.get(), "Because.")
    reply = work_by_http(Client(), link)
    assert reply["blocked"] and "Because" not in str(reply)


def test_the_public_address_serves_the_workers_pages_and_no_others(client, link, project, settings):
    settings.PUBLIC_URL, settings.ALLOWED_HOSTS = "http://crowd.example", ["crowd.example"]
    assert workers.invite(project, "Other")[1].startswith("http://crowd.example/crowd/")
    assert client.get(link, HTTP_HOST="crowd.example").status_code == 200
    assert (
        client.get(f"/projects/{project.pk}/crowd/", HTTP_HOST="crowd.example").status_code == 404
    )


@pytest.mark.parametrize(
    "body",
    ["[", "[1]", "null", '{"question": 1, "level": 5}', '{"question": 1e99, "level": 0}', b"\xff"],
)
def test_a_malformed_answer_is_refused(client, link, body):
    assert client.post(f"{link}step/", body, content_type="application/json").status_code == 400


def test_an_oversized_answer_is_refused(client, link):
    assert (
        client.post(f"{link}step/", " " * 3000, content_type="application/json").status_code == 413
    )


def test_wrong_links_are_limited_without_shutting_out_right_ones(client, link, one_minute):
    codes = [client.get(f"/crowd/work/{n}/").status_code for n in range(limits.WRONG_LINKS + 1)]
    assert (codes[0], codes[-1], client.get(link).status_code) == (404, 429, 200)


def test_a_worker_is_limited(client, link, monkeypatch, one_minute):
    monkeypatch.setattr(limits, "BY_A_WORKER", 2)
    assert [client.get(link).status_code for _ in range(3)] == [200, 200, 429]


@pytest.mark.parametrize(
    ("peer", "forwarded", "address"),
    [
        ("127.0.0.1", "1.1.1.1, 2.2.2.2", "2.2.2.2"),
        ("3.3.3.3", "1.1.1.1", "3.3.3.3"),
        ("127.0.0.1", "nonsense", "127.0.0.1"),
    ],
)
def test_only_our_own_proxy_is_believed_about_an_address(rf, peer, forwarded, address):
    assert (
        limits.address_of(rf.get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)) == address
    )


def test_the_shared_link_makes_one_unverified_worker_for_a_browser(client, shared_link):
    assert client.get(shared_link).status_code == 200 and not Worker.objects.exists()
    own = client.post(shared_link, {"name": "Sam"}).url
    assert client.get(shared_link).url == client.post(shared_link).url == own
    worker = Worker.objects.get()
    assert worker.name.startswith("Sam #") and not worker.verified


def test_clearing_cookies_does_not_get_a_blocked_guest_back_in(shared_link):
    Client().post(shared_link)
    workers.block(Worker.objects.get(), "Because.")
    assert Client().post(shared_link).status_code == 403
    assert Client().post(shared_link, REMOTE_ADDR="10.0.0.9").status_code == 302


def test_a_new_ipv6_address_on_the_same_network_does_not_get_a_blocked_guest_back_in(shared_link):
    Client().post(shared_link, REMOTE_ADDR="2001:db8:0:1::a")
    workers.block(Worker.objects.get(), "Because.")
    assert Client().post(shared_link, REMOTE_ADDR="2001:db8:0:1::b").status_code == 403
    assert Client().post(shared_link, REMOTE_ADDR="2001:db8:0:2::a").status_code == 302


def test_joining_is_limited_and_ends_when_the_link_is_closed(project, shared_link, monkeypatch):
    monkeypatch.setattr(workers, "JOINS_AN_HOUR", 2)
    assert [Client().post(shared_link).status_code for _ in range(3)] == [302, 302, 403]
    workers.close_shared_link(project)
    assert Client().get(shared_link).status_code == 404


def guest_path(client, shared_link, **address):
    return client.post(shared_link, **address).url


@pytest.mark.parametrize("sign", ["browser", "network", "name"])
def test_a_blocked_invited_worker_cannot_join_by_the_shared_link(link, shared_link, sign):
    browser = Client()
    browser.get(link)
    work_by_http(browser, link, most=1)
    workers.block(Worker.objects.get(), "Because.")
    response = (browser if sign == "browser" else Client()).post(
        shared_link,
        {"name": "WENDY" if sign == "name" else "Someone"},
        REMOTE_ADDR="127.0.0.1" if sign == "network" else "10.0.0.9",
    )
    assert response.status_code == 403 and Worker.objects.count() == 1


def test_a_block_covers_every_network_that_a_guest_worked_from_until_it_is_undone(shared_link):
    Client().get(guest_path(Client(), shared_link), REMOTE_ADDR="10.0.0.9")
    guest = Worker.objects.get()
    workers.block(guest, "Because.")
    assert Client().post(shared_link, REMOTE_ADDR="10.0.0.9").status_code == 403
    workers.unblock(guest)
    assert Client().post(shared_link, REMOTE_ADDR="10.0.0.9").status_code == 302


def test_an_invited_worker_is_sent_back_to_their_own_link_without_being_shown_it(link, shared_link):
    browser = Client()
    browser.get(link)
    work_by_http(browser, link, most=1)
    response = browser.post(shared_link)
    assert response.status_code == 403 and "personal link" in response.text
    assert link not in response.text and Worker.objects.count() == 1


@pytest.mark.parametrize("seen_together", ["before the block", "after the block"])
def test_a_guest_in_a_blocked_workers_browser_is_blocked_too(link, shared_link, seen_together):
    browser = Client()
    guest = guest_path(Client(), shared_link, REMOTE_ADDR="10.0.0.9")
    browser.get(link)
    work_by_http(browser, link, most=1)
    if seen_together == "before the block":
        browser.get(guest)
    workers.block(Worker.objects.get(name="Wendy"), "Because.")
    assert work_by_http(browser, guest)["blocked"]
    assert "same browser as Wendy" in Worker.objects.get(verified=False).evidence


def test_a_guest_who_is_invited_later_is_not_paid_twice_for_a_question(link, shared_link):
    browser = Client()
    assert work_by_http(browser, guest_path(browser, shared_link), most=4)["done"] == 4
    assert work_by_http(browser, link)["done"] == 2


def test_invited_workers_may_share_a_browser_and_guests_a_network(project, link, shared_link):
    browser, other = Client(), urlsplit(workers.invite(project, "Olga")[1]).path
    guest = guest_path(Client(), shared_link)
    browser.get(other)
    work_by_http(browser, link)
    workers.block(Worker.objects.get(name="Wendy"), "Because.")
    assert work_by_http(browser, other)["done"] == work_by_http(Client(), guest)["done"] == 6
