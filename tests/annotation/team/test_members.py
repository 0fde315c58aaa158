import pytest
from django.contrib.auth.models import User

from annotation import answers, assignments
from annotation.models import Project, Role
from annotation.team import members
from tests.factories import add_page, add_title, spans


@pytest.fixture
def url(project):
    return lambda user=None: (
        f"/api/projects/{project.pk}/members/" + (f"{user.pk}/" if user else "")
    )


def test_a_new_role_holds_at_once(project, url, ada, ana, as_user):
    assert as_user(ana).get(f"/projects/{project.pk}/review/").status_code == 403
    assert as_user(ada).patch(url(ana), {"role": "reviewer"}).json()["role"] == "reviewer"
    assert as_user(ana).get(f"/projects/{project.pk}/review/").status_code == 200


def test_an_admin_cannot_leave_the_project_without_one(url, ada, as_user):
    assert as_user(ada).patch(url(ada), {"role": "annotator"}).status_code == 400
    assert as_user(ada).patch(url(ada), {"is_active": False}).status_code == 400
    assert as_user(ada).delete(url(ada)).status_code == 400


def test_removal_keeps_the_work_and_frees_the_items_in_hand(project, url, ada, ana, ben, as_user):
    add_title(project, "Acme Mug", quantity=99)
    held = add_title(project, "Oak Desk")
    first, _ = assignments.take(project, ana, 2)
    answers.submit(project, first, spans("Acme Mug", BN="Acme"))
    assert as_user(ada).delete(url(ana)).status_code == 204
    project.refresh_from_db()
    assert project.items.labelled().get().label.author == ana
    assert assignments.take(project, ben)[0].item == held
    assert ana in members.workers_of(project)
    assert as_user(ana).get(f"/api/projects/{project.pk}/").status_code == 404


def test_an_admin_resets_and_deactivates_someone_who_is_in_her_projects_only(
    url, ada, ana, as_user, client
):
    link = as_user(ada).post(url(ana) + "reset/").json()["url"]
    assert "A new password for ana" in client.get(link).text
    assert not as_user(ada).patch(url(ana), {"is_active": False}).json()["is_active"]
    assert client.get(link).status_code == 404


@pytest.mark.parametrize("right", ["another project", "superuser"])
def test_an_admin_cannot_take_over_an_account_with_rights_elsewhere(
    project, url, ada, ana, outsider, as_user, right
):
    if right == "superuser":
        User.objects.filter(pk=ana.pk).update(is_superuser=True)
    else:
        members.add(Project.objects.get(name="Elsewhere"), ana, Role.ANNOTATOR)
    assert as_user(ada).post(url(ana) + "reset/").status_code == 403
    assert as_user(ada).patch(url(ana), {"is_active": False}).status_code == 403
    assert "A superuser resets this" in as_user(ada).get(f"/projects/{project.pk}/team/").text


def test_a_reset_link_ends_when_its_account_gains_a_right(url, ada, ana, outsider, as_user, client):
    link = as_user(ada).post(url(ana) + "reset/").json()["url"]
    members.add(Project.objects.get(name="Elsewhere"), ana, Role.ADMIN)
    assert client.get(link).status_code == 404


def test_an_admin_adds_only_people_from_her_own_projects(project, url, ada, ana, outsider, as_user):
    project.memberships.filter(user=ana).delete()
    assert as_user(ada).post(url(), {"username": "otto", "role": "admin"}).status_code == 400
    assert as_user(ada).post(url(), {"username": "ANA", "role": "reviewer"}).status_code == 201
    assert [row["username"] for row in as_user(ada).get(url()).json()["results"]] == ["ada", "ana"]


@pytest.mark.parametrize("change", [None, {"role": "reviewer"}, {"is_active": False}])
def test_an_admin_who_goes_cannot_come_back_by_a_reset_link_that_they_made(
    url, ada, member, as_user, client, change
):
    other = member("alan", Role.ADMIN)
    link = as_user(other).post(url(ada) + "reset/").json()["url"]
    assert client.get(link).status_code == 200
    as_user(ada).patch(url(other), change) if change else as_user(ada).delete(url(other))
    assert client.get(link).status_code == 404


def test_deactivation_frees_the_items_in_hand_in_every_project(
    page_project, url, ada, ana, as_user
):
    item = add_page(page_project)
    assignments.take(page_project, ana)
    as_user(ada).patch(url(ana), {"is_active": False})
    page_project.refresh_from_db()
    assert assignments.take(page_project, ada)[0].item == item
