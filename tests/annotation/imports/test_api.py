import json

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.urls import reverse
from rest_framework.test import APIClient

from annotation.formats import limits
from annotation.imports import runs
from annotation.models import ImportRun
from tests.annotation.imports.files import PAGE, bring, column, source, terms


@pytest.fixture
def client(as_user, ada):
    return as_user(ada)


def url(name, project, *more):
    return reverse(name, args=[project.pk, *more])


def upload(client, project, content, name="a.csv", **fields):
    file = SimpleUploadedFile(name, source(content).data)
    return client.post(url("api-imports", project), {"files": [file], **fields}, "multipart")


def test_an_upload_runs_as_a_job_and_reports_by_line(client, project, run_jobs):
    started = upload(client, project, "ware,clicks\nMug,3\nPan,x\n", columns='{"title": "ware"}')
    assert (started.status_code, started.data["job"]["state"]) == (202, "queued")
    run_jobs()
    pk = started.data["id"]
    report = client.get(url("api-import", project, pk)).data
    assert (report["state"], report["summary"]) == ("done", "1 added, 0 already there, 1 refused.")
    assert (
        client.get(url("api-import-problems", project, pk)).data["results"][0]["place"] == "line 3"
    )
    assert b"a.csv,line 3" in client.get(url("api-import-problems-csv", project, pk)).getvalue()
    assert client.post(url("api-import-undo", project, pk)).status_code == 202
    run_jobs()
    assert column(project, "text") == []


def test_a_draft_is_previewed_and_changed_before_anything_is_added(client, project, run_jobs):
    rows = [{"ware": "Acme Mug", "spans": [[0, 4, "ORG"]]}]
    pk = upload(client, project, rows, "a.jsonl", draft=True).data["id"]
    draft, preview = url("api-import", project, pk), url("api-import-preview", project, pk)
    assert client.get(preview).data["header"] == ["ware", "spans"]
    client.patch(draft, {"columns": {"title": "ware"}})
    seen = client.get(preview).data
    assert (seen["labels"], seen["refused"]) == ({"ORG": None}, 1)
    assert client.patch(draft, {"labels": {"ORG": "ZZ"}}).status_code == 400
    client.patch(draft, {"labels": {"ORG": "BN"}})
    assert client.get(preview).data["rows"][0]["label"]["spans"][0]["label"] == "BN"
    run_jobs()
    assert terms(project) == {}
    start = url("api-import-start", project, pk)
    assert [client.post(start).status_code for _ in range(2)] == [202, 409]
    assert client.patch(draft, {}).status_code == client.delete(draft).status_code == 409
    run_jobs()
    assert terms(project) == {"Acme Mug": [("Acme", "BN")]}


def test_the_preview_offers_the_encoding_that_puts_a_refused_file_right(client, project):
    pk = upload(client, project, "title\n白い、カップ\n".encode("cp932"), draft=True).data["id"]
    draft, preview = url("api-import", project, pk), url("api-import-preview", project, pk)
    assert "another text encoding" in client.get(preview).data["error"]
    assert "Japanese (Shift-JIS)" in client.get(url("import", project, pk)).content.decode()
    for no_encoding in ("klingon", "unicode_escape", "zlib"):
        assert client.patch(draft, {"encoding": no_encoding}).status_code == 400
    assert client.patch(draft, {"encoding": "shift_jis"}).data["options"]["encoding"] == "Shift-JIS"
    assert client.get(preview).data["rows"][0]["text"] == "白い、カップ"


@pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite keeps no statistics")
def test_the_planner_knows_a_project_as_soon_as_its_import_ends(project):
    bring(project, "\n".join(f"Mug {number}" for number in range(1000)), "a.txt")
    [plan] = json.loads(project.items.explain(format="json"))
    assert plan["Plan"]["Plan Rows"] == pytest.approx(1000, rel=0.2)


def test_uploads_leave_storage_when_discarded_or_imported(
    client, project, django_capture_on_commit_callbacks
):
    drafts = [runs.create(project, [source("title\nMug\n")]) for _ in range(2)]
    places = [draft.uploads[0][1] for draft in drafts]
    assert all(map(default_storage.exists, places))
    assert client.delete(url("api-import", project, drafts[0].pk)).status_code == 204
    with django_capture_on_commit_callbacks(execute=True):
        runs.start(drafts[1], wake_worker=False)
        runs.settle(project)
    assert not any(map(default_storage.exists, places))


def test_titles_can_be_posted_as_json_with_a_session_too(ada, project, run_jobs):
    client = APIClient(enforce_csrf_checks=True)
    client.force_login(ada, backend="django.contrib.auth.backends.ModelBackend")
    token = client.get(url("imports", project)).cookies["csrftoken"].value
    body = ["Mug", {"text": "Desk", "industry": "HG"}]
    assert (
        client.post(url("api-import-json", project), body, HTTP_X_CSRFTOKEN=token).status_code
        == 202
    )
    run_jobs()
    assert column(project, "text", "industry") == [("Mug", "na"), ("Desk", "HG")]


def test_bad_requests_are_refused_and_leave_no_import(client, project, monkeypatch, settings):
    assert client.post(url("api-import-json", project)).status_code == 400
    assert upload(client, project, "title\nA\n", industry="XX").status_code == 400
    assert upload(client, project, "title\nA\n", columns=json.dumps(["x"])).status_code == 400
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 0
    assert "Zip them" in upload(client, project, "title\nA\n").data["error"]["message"]
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 5)
    assert "larger than" in upload(client, project, "title\nA\n").data["error"]["message"]
    assert not ImportRun.objects.exists()


def test_only_a_projects_admins_reach_its_imports(
    as_user, client, rui, outsider, project, page_project
):
    run = bring(project, "title\nMug\n")
    for path in (url("imports", project), url("api-import", project, run.pk)):
        assert [as_user(user).get(path).status_code for user in (rui, outsider)] == [403, 404]
    assert client.post(url("api-import-undo", page_project, run.pk)).status_code == 404


def test_an_admin_edits_the_category_table(client, project, run_jobs):
    bring(project, "title,category\nTent,Outdoor\n")
    table = url("api-categories", project)
    assert client.post(table, {"name": "Outdoor", "industry": "XX"}).status_code == 400
    client.post(table, {"name": "Outdoor", "industry": "SF"})
    run_jobs()
    assert client.get(table).data["results"] == [
        {"name": "Outdoor", "industry": "SF", "is_guess": False}
    ]
    assert column(project, "industry") == ["SF"]


def test_hostile_names_and_titles_stay_text_on_every_page(client, project, page_project):
    evil = "<img src=x>"
    table = f'title,category,{evil},spans\n{evil},{evil},,\nA,,,"[[0,1,""{evil}""]]"\n'
    draft = runs.create(project, [source(table, f"{evil}.csv")])
    page_draft = runs.create(page_project, [source(PAGE, f"{evil}.html")])
    done = bring(project, table, f"{evil}.csv")
    for path in (
        url("imports", project),
        url("categories", project),
        url("import", project, draft.pk),
        url("import", project, done.pk),
        url("import", page_project, page_draft.pk),
    ):
        html = client.get(path).content.decode()
        assert "&lt;img src=x&gt;" in html
        assert evil not in html
