from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from accounts import links, people, tokens
from accounts.models import Link
from foundation.errors import Conflict

PASSWORD = {"password": "a lantern in the fog", "again": "a lantern in the fog"}


def who(client):
    return client.get("/api/account/").json().get("username")


def test_the_setup_link_creates_a_superuser_and_signs_them_in(db, client):
    assert links.needs_setup()
    client.post(links.setup_link(), {"username": "Ada", **PASSWORD})
    assert who(client) == "Ada"
    assert User.objects.get().is_superuser
    assert not links.needs_setup()


def test_all_setup_links_are_void_once_one_is_used(db, client):
    first, second = links.setup_link(), links.setup_link()
    client.post(first, {"username": "ada", **PASSWORD})
    for path in (first, second, links.setup_link()):
        assert Client().post(path, {"username": "eve", **PASSWORD}).status_code == 404
    assert User.objects.count() == 1


def test_a_superuser_without_a_password_does_not_count_as_set_up(db):
    people.create("demo", None, is_superuser=True)
    assert links.needs_setup()


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"password": "short", "again": "short"}, "too short"),
        ({"password": "password123", "again": "password123"}, "too common"),
        ({"again": "something else again"}, "differ"),
        ({"username": "ada lovelace"}, "no spaces"),
        ({"username": "a\0b"}, "Null characters"),
    ],
)
def test_a_refused_form_says_why_and_leaves_the_link_working(db, client, fields, words):
    path = links.setup_link()
    assert words in client.post(path, {"username": "ada", **PASSWORD, **fields}).text
    assert client.post(path, {"username": "ada", **PASSWORD}).status_code == 302


def test_looking_at_a_link_does_not_use_it(ana, client):
    path = links.signin_link(ana)
    assert client.get(path).status_code == client.head(path).status_code == 200
    assert who(client) is None
    client.post(path)
    assert who(client) == "ana"
    assert Client().post(path).status_code == 404


def test_of_two_who_open_a_link_together_only_one_gets_in(ana):
    secret = links.signin_link(ana).split("/")[2]
    mine, yours = links.find(secret), links.find(secret)
    links.spend(mine)
    with pytest.raises(Conflict):
        links.spend(yours)


def test_links_expire_and_are_stored_hashed(ana, client):
    path = links.signin_link(ana)
    assert path.split("/")[2] not in str(Link.objects.values())
    Link.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert client.post(path).status_code == 404


def test_a_reset_closes_every_other_way_in(ana, client, as_user):
    elsewhere = as_user(ana)
    tokens.create(ana, "script")
    replaced, path = links.reset_link(ana), links.reset_link(ana)
    assert client.post(replaced, PASSWORD).status_code == 404
    client.post(path, PASSWORD)
    ana.refresh_from_db()
    assert ana.check_password(PASSWORD["password"])
    assert (who(client), who(elsewhere), ana.api_tokens.count()) == ("ana", None, 0)
