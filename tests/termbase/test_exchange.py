import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from jobs.models import Job
from termbase import blocking, decisions, merging
from termbase.dictionaries import matcher_for, terms_of

FIELDS = ("text", "type", "industry", "url")


@pytest.fixture
def upload(as_user, ada, url, run_jobs, project):
    def send(data, name="terms.csv", to=project):
        file = SimpleUploadedFile(name, data)
        answer = as_user(ada).post(url("api-import", of=to), {"file": file}, format="multipart")
        run_jobs(may_fail=True)
        return Job.objects.get(pk=answer.json()["id"])

    return send


@pytest.mark.parametrize(("format", "kept"), [("csv", 4), ("xlsx", 4), ("jsonl", 4), ("spacy", 2)])
def test_each_format_survives_a_round_trip(
    accepted, upload, as_user, ada, url, project, page_project, format, kept
):
    accepted("=SUM(A1)", "PI")
    accepted('Müller "Pro", 007', "BN", "HG", "https://s.example/?a=1")
    accepted("NA", "BN")
    data = as_user(ada).get(url("api-export"), {"format": format}).getvalue()
    assert b"\n=SUM" not in data
    assert upload(data, f"terms.{format}", to=page_project).result["added"] == 3
    there, here = (set(terms_of(p).values_list(*FIELDS[:kept])) for p in (page_project, project))
    assert there == here


def test_spacy_token_patterns_become_terms(upload, project):
    upload(b'{"label": "PC", "pattern": [{"LOWER": "t"}, {"ORTH": "-"}, {"LOWER": "shirt"}]}\n')
    assert terms_of(project).get().text == "t-shirt"
    job = upload(b'{"label": "PC", "pattern": [{"IS_DIGIT": true}]}')
    assert "line 1: Only patterns of plain words" in job.error


def test_a_bad_row_stops_the_import_before_anything_is_added(upload, project):
    job = upload(b"term,type\ndrill,PC\nsaw,thing\n")
    assert "terms.csv, line 3: The type “thing” is unknown" in job.error
    assert not terms_of(project).exists()


def test_an_import_does_not_bring_back_what_a_person_took_out(upload, accepted, project, ada):
    decisions.retire(project, [accepted("fax").pk], ada)
    blocking.block(project, ["new"])
    job = upload(b"Type;Term\nPC;Fax\nPF;NEW\nbrand;Ryobi\nBN;ryobi\n")
    assert (job.result["added"], job.result["passed_over"]) == (1, 3)
    assert list(matcher_for(project)) == [("ryobi", "BN")]


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl"])
def test_merged_spellings_are_merged_again_and_follow_their_terms_url(
    format, accepted, upload, as_user, ada, url, project, page_project
):
    shirt = accepted("t-shirt", url="https://s.example/shirts")
    merging.merge(project, shirt, [accepted("T shirt").pk, accepted("tee", industry="FS").pk], ada)
    data = as_user(ada).get(url("api-export"), {"format": format}).getvalue()
    assert format == "xlsx" or data.count(b"https://s.example/shirts") == 3
    fields = (*FIELDS, "state", "merged_into__text")
    before = set(terms_of(project).values_list(*fields))
    for target in (page_project, project):
        upload(data, f"terms.{format}", to=target)
        assert set(terms_of(target).values_list(*fields)) == before
