import pytest
from rest_framework.test import APIClient

from accounts import tokens
from accounts.models import ApiToken


def program(secret, scheme="Bearer"):
    return APIClient(enforce_csrf_checks=True, HTTP_AUTHORIZATION=f"{scheme} {secret}")


@pytest.mark.parametrize("scheme", ["Bearer", "Token"])
def test_a_token_acts_as_its_user_until_it_is_revoked(ana, as_user, scheme):
    made = as_user(ana).post("/api/account/tokens/", {"name": "script"}).json()
    client = program(made["token"], scheme)
    assert client.get("/api/account/").json()["username"] == "ana"
    assert client.get("/api/account/tokens/").json()["results"][0]["last_used"]
    assert client.delete(f"/api/account/tokens/{made['id']}/").status_code == 204
    assert client.get("/api/account/").status_code == 401


def test_a_token_is_neither_stored_nor_shown_again(ana, as_user):
    _, secret = tokens.create(ana, "script")
    assert secret not in str(list(ApiToken.objects.values()))
    assert secret not in as_user(ana).get("/api/account/tokens/").text
    assert secret not in as_user(ana).get("/account/").text


def test_a_token_cannot_make_tokens_or_change_the_password(ana):
    client = program(tokens.create(ana, "script")[1])
    assert client.post("/api/account/tokens/", {"name": "spare"}).status_code == 403
    change = {"current": "correct horse battery", "password": "a lantern in the fog"}
    assert client.post("/api/account/password/", change).status_code == 403


def test_nobody_revokes_another_persons_token(ana, ada, as_user):
    token, _ = tokens.create(ana, "script")
    assert as_user(ada).delete(f"/api/account/tokens/{token.pk}/").status_code == 404


@pytest.mark.parametrize("secret", ["", "wrong", "é ü"])
def test_an_unknown_token_is_told_so(db, secret):
    response = program(secret).get("/api/account/")
    assert response.status_code == 401
    assert "unknown or revoked" in response.json()["error"]["message"]


def test_a_token_cannot_make_invitations_or_reset_links(project, ada, ana, as_user):
    ada.is_superuser = True
    ada.save()
    client = program(tokens.create(ada, "script")[1])
    for path in (
        f"/api/projects/{project.pk}/invitations/",
        f"/api/projects/{project.pk}/members/{ana.pk}/reset/",
        f"/api/people/{ana.pk}/reset/",
    ):
        assert client.post(path, {"role": "admin"}).status_code == 403
        assert as_user(ada).post(path, {"role": "admin"}).status_code == 201
