from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from annotation.models import Invitation, Role
from annotation.team import invitations
from foundation.errors import Conflict

ACCOUNT = {"username": "cleo", "password": "a lantern in the fog", "again": "a lantern in the fog"}


@pytest.fixture
def invite(project, ada, as_user):
    def make(role="annotator"):
        return as_user(ada).post(f"/api/projects/{project.pk}/invitations/", {"role": role}).json()

    return make


def secret_of(invitation):
    return invitation["url"].split("/")[-2]


def role_of(name, project):
    return project.memberships.filter(user__username=name).values_list("role", flat=True).first()


def test_a_newcomer_creates_an_account_and_joins_once(project, invite, client):
    url = invite("reviewer")["url"]
    assert "ada invites you as a reviewer" in client.get(url).text
    assert client.post(url, ACCOUNT).url == f"/projects/{project.pk}/"
    assert role_of("cleo", project) == "reviewer"
    assert not User.objects.get(username="cleo").is_superuser
    assert Client().post(url, ACCOUNT | {"username": "dan"}).status_code == 404


def test_a_taken_name_joins_nobody_and_leaves_the_link_working(project, invite, outsider, client):
    url = invite()["url"]
    assert "is taken" in client.post(url, ACCOUNT | {"username": "otto"}).text
    assert role_of("otto", project) is None
    assert client.post(url, ACCOUNT).status_code == 302


def test_an_existing_account_joins_by_a_click_and_not_by_looking(
    project, invite, outsider, as_user
):
    invitation, client = invite(), as_user(outsider)
    assert "Join as otto" in client.get(invitation["url"]).text
    assert role_of("otto", project) is None
    assert (
        client.post("/api/join/", {"secret": secret_of(invitation)}).json()["role"] == "annotator"
    )


def test_an_admin_who_tries_the_link_neither_uses_it_nor_is_demoted(project, invite, ada, as_user):
    as_user(ada).post("/api/join/", {"secret": secret_of(invite())})
    assert (role_of("ada", project), Invitation.objects.count()) == ("admin", 1)


def test_of_two_who_accept_together_only_one_joins(invite, outsider, ana):
    secret = secret_of(invite("admin"))
    mine, yours = invitations.find(secret), invitations.find(secret)
    invitations.accept(mine, outsider)
    with pytest.raises(Conflict):
        invitations.accept(yours, ana)


def test_invitations_are_stored_hashed_and_end_when_withdrawn_or_old(project, invite, ada, as_user):
    withdrawn, old = invite(), invite()
    listed = as_user(ada).get(f"/api/projects/{project.pk}/invitations/")
    assert secret_of(old) not in listed.text + str(list(Invitation.objects.values()))
    as_user(ada).delete(f"/api/projects/{project.pk}/invitations/{withdrawn['id']}/")
    assert Client().get(withdrawn["url"]).status_code == 404
    Invitation.objects.update(expires=timezone.now() - timedelta(seconds=1))
    assert Client().get(old["url"]).status_code == 404


def test_a_demoted_admins_invitations_end(project, invite, ada, client):
    url = invite("admin")["url"]
    project.memberships.filter(user=ada).update(role=Role.REVIEWER)
    assert client.get(url).status_code == 404
