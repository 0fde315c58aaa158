import pytest

from accounts import links, people, tokens
from annotation import answers
from foundation.errors import Conflict
from tests.factories import add_title, spans


@pytest.fixture
def root(db):
    return people.create("root", None, is_superuser=True)


def test_names_that_differ_only_in_case_are_one_name(ana):
    with pytest.raises(Conflict, match="taken"):
        people.create("Ana", None)


def test_only_superusers_look_after_accounts(ada, ana, root, as_user):
    client = as_user(ada)
    assert client.get("/people/").status_code == 403
    assert client.post(f"/api/people/{ana.pk}/reset/").status_code == 403
    assert client.patch(f"/api/people/{ada.pk}/", {"is_superuser": True}).status_code == 403
    assert "ana" in as_user(root).get("/people/").text
    assert as_user(root).get("/api/people/").json()["count"] == 3


def test_deactivation_closes_the_account_and_keeps_the_work(project, rui, root, as_user, client):
    item = add_title(project, "Acme Mug")
    answers.decide(item, rui, spans("Acme Mug", BN="Acme"))
    session, link = as_user(rui), links.signin_link(rui)
    tokens.create(rui, "script")
    credentials = {"username": "rui", "password": "correct horse battery"}

    as_user(root).patch(f"/api/people/{rui.pk}/", {"is_active": False})
    assert session.get("/api/account/").status_code == 401
    assert client.post(link).status_code == 404
    assert client.post("/signin/", credentials).status_code == 400
    assert not rui.api_tokens.exists()
    assert project.items.labelled().get().label.author == rui

    as_user(root).patch(f"/api/people/{rui.pk}/", {"is_active": True})
    assert client.post("/signin/", credentials).status_code == 302


@pytest.mark.parametrize("change", [{"is_active": False}, {"is_superuser": False}])
def test_a_superuser_cannot_lock_themselves_out(root, as_user, change):
    assert as_user(root).patch(f"/api/people/{root.pk}/", change).status_code == 400


def test_an_earlier_reset_link_does_not_open_a_new_superusers_account(ana, root, as_user, client):
    url = as_user(root).post(f"/api/people/{ana.pk}/reset/").json()["url"]
    assert client.get(url).status_code == 200
    assert (
        as_user(root).patch(f"/api/people/{ana.pk}/", {"is_superuser": True}).json()["is_superuser"]
    )
    assert client.get(url).status_code == 404
