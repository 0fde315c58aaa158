from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.utils import timezone

from accounts import links, people

RIGHT = "correct horse battery"


def sign_in(client, name, password=RIGHT, query="", **extra):
    return client.post(f"/signin/{query}", {"username": name, "password": password}, **extra)


def test_a_name_works_in_any_letter_case_and_signing_out_ends_the_session(ana, client):
    assert sign_in(client, " ANA ", query="?next=/account/").url == "/account/"
    assert client.get("/account/").status_code == 200
    client.post("/signout/")
    assert client.get("/account/").url == "/signin/?next=/account/"


@pytest.mark.parametrize("target", ["https://shop.example/", "//shop.example", "/\\shop.example"])
def test_signing_in_never_leads_to_another_site(ana, client, target):
    assert sign_in(client, "ana", query=f"?next={target}").url == "/"


def test_wrong_names_and_wrong_passwords_get_the_same_answer(ana, client):
    for response in (sign_in(client, "ana", "wrong"), sign_in(client, "nobody")):
        assert response.status_code == 400
        assert "user name or the password is wrong" in response.text


def lock_out(client):
    for attempt in range(10):
        name = "ANA" if attempt % 2 else "ana"
        sign_in(client, name, "wrong", HTTP_USER_AGENT=f"browser {attempt}")


def test_ten_wrong_passwords_lock_that_name_for_a_while(ana, ben, client):
    lock_out(client)
    assert sign_in(client, "ana").status_code == 429
    assert sign_in(client, "ben").status_code == 302
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert sign_in(client, "ana").status_code == 302


def test_guessed_passwords_are_not_stored(ana, client):
    sign_in(client, "ana", "nearly the right one")
    assert "nearly" not in str(list(AccessAttempt.objects.values()))


def test_a_reset_link_lifts_the_lock(ana, client):
    lock_out(client)
    new = "a lantern in the fog"
    client.post(links.reset_link(ana), {"password": new, "again": new})
    assert sign_in(client, "ana", new).status_code == 302


def test_changing_the_password_needs_the_current_one_and_ends_other_sessions(ana, as_user):
    here, there = as_user(ana), as_user(ana)
    change = {"current": "wrong", "password": "a lantern in the fog"}
    assert here.post("/api/account/password/", change).status_code == 400
    assert here.post("/api/account/password/", change | {"current": RIGHT}).status_code == 204
    assert here.get("/api/account/").status_code == 200
    assert there.get("/api/account/").status_code == 401


def test_guesses_at_the_current_password_are_throttled_too(ana, as_user):
    client, change = as_user(ana), {"current": "wrong", "password": "a lantern in the fog"}
    for _ in range(10):
        client.post("/api/account/password/", change)
    response = client.post("/api/account/password/", change | {"current": RIGHT})
    assert "Too many wrong passwords" in response.json()["error"]["message"]


def test_someone_who_came_by_link_sets_a_first_password(db, as_user, client):
    new = {"password": "a lantern in the fog"}
    assert (
        as_user(people.create("demo", None)).post("/api/account/password/", new).status_code == 204
    )
    assert sign_in(client, "demo", new["password"]).status_code == 302
