import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts import people
from annotation import answers, assignments, projects
from annotation.codes import TERM_TYPES
from annotation.imports import uploads
from annotation.models import Annotation, ImportRun, Item, Project
from annotation.team import guidelines, removal
from jobs import leases
from jobs.queueing import enqueue
from tests.factories import add_title, spans

MUG = spans("Acme Mug", BN="Acme", PC="Mug")


@pytest.fixture
def api(project):
    return f"/api/projects/{project.pk}/"


def test_only_superusers_create_projects_and_people_list_their_own(ada, outsider, as_user):
    new = {"name": "Toys", "kind": "titles"}
    assert as_user(ada).post("/api/projects/", new).status_code == 403
    root = as_user(people.create("root", None, is_superuser=True))
    assert root.post("/api/projects/", new).json()["role"] == "admin"
    assert projects.named("Toys").term_types.count() == 8
    assert root.post("/api/projects/", new | {"name": "TOYS"}).status_code == 409
    assert [p["name"] for p in as_user(ada).get("/api/projects/").json()["results"]] == [
        "Shop",
        "Lists",
    ]


def test_the_overlap_that_an_admin_sets_is_served(project, api, ada, ana, ben, as_user):
    item = add_title(project, "Acme Mug")
    assert as_user(ada).patch(api, {"overlap_share": 1, "kind": "pages"}).json()["kind"] == "titles"
    project.refresh_from_db()
    assert [assignments.take(project, user)[0].item for user in (ana, ben)] == [item, item]


@pytest.mark.parametrize(
    "change", [{"overlap": 1}, {"overlap_share": 1.5}, {"gold_share": "nan"}, {"name": "lists"}]
)
def test_bad_settings_are_refused(api, ada, as_user, change):
    assert as_user(ada).patch(api, change).status_code in (400, 409)


def test_a_rename_keeps_every_annotation(project, api, ada, as_user):
    add_title(project, "Acme Mug", MUG, industry="HG")
    before, client = list(Annotation.objects.values()), as_user(ada)
    brand, home = project.term_types.get(code="BN"), project.industries.get(code="HG")
    client.patch(f"{api}types/{brand.pk}/", {"name": "maker", "color": "#123456"})
    client.patch(f"{api}industries/{home.pk}/", {"name": "Household", "color": "#654321"})

    assert list(Annotation.objects.values()) == before
    page = client.get(f"/projects/{project.pk}/items/?type=BN&industry=HG").text
    assert all(words in page for words in ("BN maker", "HG Household", "Acme"))
    colors = client.get(f"/projects/{project.pk}/types.css").text
    assert ".type-BN{--type:#123456" in colors
    assert ".industry-HG{--type:#654321" in colors
    assert client.patch(f"{api}types/{brand.pk}/", {"code": "MK"}).status_code == 400


def test_a_new_type_can_be_used_and_older_labels_do_not_deny_it(
    project, api, ada, as_user, run_jobs
):
    old = add_title(project, "Acme Mug", MUG)
    assert as_user(ada).post(f"{api}types/", {"code": "CO", "name": "colour"}).status_code == 201
    new = answers.decide(add_title(project, "Red Mug"), ada, spans("Red Mug", CO="Red"))
    run_jobs()
    assert Annotation.objects.get(item=old).covers == [t.code for t in TERM_TYPES]
    assert Annotation.objects.get(pk=new.pk).covers is None


@pytest.mark.parametrize(
    "entry", [{"code": "bn"}, {"code": "a b"}, {"code": "X{}"}, {"code": "CO", "color": "red"}]
)
def test_a_type_needs_a_plain_unused_code_and_a_colour(api, ada, as_user, entry):
    assert as_user(ada).post(f"{api}types/", {"name": "new", **entry}).status_code in (400, 409)


def test_only_unused_types_and_industries_can_be_removed(project, api, ada, as_user):
    add_title(project, "Acme Mug", MUG, industry="HG")
    add_title(project, "Red Cup", suggestion=spans("Red Cup", PF="Red"))
    client = as_user(ada)
    for entries, path, expected in [
        (project.term_types, "types", {"BN": 400, "PF": 400, "ME": 204}),
        (project.industries, "industries", {"HG": 400, "na": 400, "PT": 204}),
    ]:
        for code, status in expected.items():
            assert client.delete(f"{api}{path}/{entries.get(code=code).pk}/").status_code == status


def test_guidelines_are_markdown():
    html = guidelines.render("# Brands\n\n**Acme** [shop](https://shop.example)\n\n|a|\n|-:|\n|b|")
    assert "<h3>Brands</h3>" in html
    assert '<strong>Acme</strong> <a href="https://shop.example">' in html
    assert "<td>b</td>" in html


@pytest.mark.parametrize(
    "text",
    [
        "<script>go()</script>",
        "<img src=x onerror=go()>",
        "[a](javascript:go())",
        "![a](//x.example)",
    ],
)
def test_guidelines_run_nothing_and_load_nothing(text):
    assert not any(sign in guidelines.render(text) for sign in ("<script", "<img", '"javascript'))


def test_deleting_a_project_needs_its_name_and_spares_the_others(project, api, ada, as_user):
    add_title(project, "Acme Mug", MUG)
    assert as_user(ada).post(f"{api}delete/", {"name": "Lists"}).status_code == 400
    assert as_user(ada).post(f"{api}delete/", {"name": "Shop"}).status_code == 204
    assert [p.name for p in Project.objects.all()] == ["Lists"]
    assert not Annotation.objects.exists()


def test_a_large_project_closes_at_once_and_goes_in_a_job(
    project, api, ada, as_user, run_jobs, monkeypatch
):
    monkeypatch.setattr(removal, "ITEMS_AT_ONCE", 2)
    for number in range(5):
        add_title(project, f"Acme Mug {number}", MUG)
    assert as_user(ada).post(f"{api}delete/", {"name": "Shop"}).status_code == 202
    assert as_user(ada).get(api).status_code == 404
    run_jobs()
    assert not Item.everything.exists()
    assert not Project.objects.filter(pk=project.pk).exists()


def test_a_higher_layer_can_hold_a_deletion_back(api, ada, as_user, monkeypatch):
    monkeypatch.setattr(removal, "_objections", [lambda project: "Workers are owed money."])
    response = as_user(ada).post(f"{api}delete/", {"name": "Shop"})
    assert response.json()["error"]["message"] == "Workers are owed money."


def test_a_refused_deletion_leaves_the_waiting_jobs_alone(project, api, ada, as_user):
    enqueue("annotation.fetch", project.pk)
    leases.claim(leases.due())
    waiting = enqueue("annotation.fetch", project.pk)
    assert "is running" in as_user(ada).post(f"{api}delete/", {"name": "Shop"}).text
    waiting.refresh_from_db()
    assert waiting.state == "queued"


def test_a_deleted_project_leaves_no_upload_behind(project, api, ada, as_user):
    name, place = uploads.store(SimpleUploadedFile("shop.csv", b"title\nOak Desk\n"))
    ImportRun.objects.create(project=project, uploads=[(name, place)])
    assert default_storage.exists(place)
    as_user(ada).post(f"{api}delete/", {"name": "Shop"})
    assert not default_storage.exists(place)
