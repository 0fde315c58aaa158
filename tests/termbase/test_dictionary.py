import random

import pytest

from annotation.models import Membership, Role
from termbase import decisions, editing
from termbase.candidates import Sighting, add_candidates
from termbase.dictionaries import matcher_for, matcher_for_texts, terms_of
from termbase.editing import NewTerm
from termbase.models import Term
from tests.factories import add_title


@pytest.fixture
def api(as_user, ada, url):
    client = as_user(ada)

    def call(method, name, *args, **body):
        return getattr(client, method)(url(name, *args), body, format="json")

    return call


def texts(response):
    return [row["text"] for row in response.json()["results"]]


def test_the_matcher_follows_every_change_without_a_restart(project, accepted, api):
    assert matcher_for(project) is matcher_for(project)
    term = accepted("drill")
    assert list(matcher_for(project)) == [("drill", "PC")]
    api("patch", "api-term", term.pk, text="Hammer Drill", type="PL")
    assert list(matcher_for(project)) == [("hammer drill", "PL")]
    api("post", "api-blocked", words="HAMMER drill\n\n")
    assert not matcher_for(project)
    api("delete", "api-blocked-word", api("get", "api-blocked").json()["results"][0]["id"])
    assert matcher_for(project)
    api("post", "api-actions", ids=[term.pk], action="retire")
    assert not matcher_for(project)


def test_a_matcher_for_some_texts_finds_what_the_whole_one_does(project):
    rng = random.Random(0)

    def phrase(most):
        return " ".join(rng.choices(["a", "B", "c-d", "É", "e’s"], k=rng.randint(1, most)))

    editing.add_terms(
        project, [NewTerm(phrase(4), rng.choice(["PC", "BN"])) for _ in range(60)], None
    )
    for text in (phrase(8) for _ in range(30)):
        assert matcher_for_texts(project, [text]).find(text) == matcher_for(project).find(text)


def test_one_text_may_have_several_types_but_each_only_once(api, url, as_user, ana):
    assert api("post", "api-terms", text="Apple", type="BN", industry="CE").status_code == 201
    assert api("post", "api-terms", text="apple", type="PC", industry="FD").status_code == 201
    assert api("post", "api-terms", text="APPLE", type="bn", industry="CE").status_code == 409
    hint = as_user(ana).get(url("api-hint"), {"text": "aPPle"}).json()
    assert [term["type"] for term in hint["terms"]] == ["BN", "PC"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"type": "XX"}, "type “XX” is unknown"), ({"url": "ftp://x"}, "must start with http")],
)
def test_a_bad_term_is_refused_with_the_reason(api, fields, message):
    response = api("post", "api-terms", **{"text": "drill", "type": "PC", **fields})
    assert message in response.json()["error"]["message"]
    assert not Term.objects.exists()


def test_search_ignores_case_and_combines_with_filters(accepted, api):
    for term in [("Écran 50%", "PC", "CE"), ("écran", "BN"), ("t-shirt", "PC", "FS")]:
        accepted(*term)
    assert texts(api("get", "api-terms", q="ÉCRAN")) == ["écran", "Écran 50%"]
    assert texts(api("get", "api-terms", q="cran", type="BN")) == ["écran"]
    assert texts(api("get", "api-terms", q="%")) == ["Écran 50%"]
    assert texts(api("get", "api-terms", q="t-sh", industry="FS")) == ["t-shirt"]


def test_merged_spellings_match_for_as_long_as_their_term(project, accepted, api):
    ids = [accepted(text).pk for text in ("t-shirt", "T shirt", "t-shirts")]
    accepted("tshirt", "BN")
    (group,) = api("get", "api-spellings").json()["groups"]
    assert [term["id"] for term in group] == ids
    assert api("post", "api-merge", ids=ids).json() == {"changed": 2}
    assert texts(api("get", "api-terms", type="PC")) == ["t-shirt"]
    assert matcher_for(project).types_of("t shirt") == ("PC",)
    api("patch", "api-term", ids[0], type="PL")
    assert matcher_for(project).types_of("t shirt") == ("PL",)
    api("post", "api-actions", ids=ids[:1], action="retire")
    assert matcher_for(project).types_of("t shirt") == ()
    api("post", "api-actions", ids=ids[1:2], action="unmerge")
    assert matcher_for(project).types_of("t shirt") == ("PL",)


def test_spellings_that_were_kept_apart_are_not_suggested_again(accepted, api):
    ids = [accepted(text).pk for text in ("pant", "pants")]
    api("post", "api-actions", ids=ids, action="keep_apart")
    assert api("get", "api-spellings").json() == {"groups": []}


def test_an_edit_cannot_make_two_equal_terms(accepted, api):
    accepted("drill")
    assert api("patch", "api-term", accepted("dril").pk, text="Drill").status_code == 409


def test_a_term_tells_its_titles_and_its_history(project, api, ada):
    item = add_title(project, "Ryobi <drill>")
    add_candidates(project, [Sighting("drill", "PL", "na", item.pk, 1, 1)])
    term = terms_of(project).get()
    api("patch", "api-term", term.pk, type="PC")
    decisions.accept(project, [term.pk], ada)
    story = api("get", "api-term", term.pk).json()
    assert (story["titles"], story["decided_by"]) == (["Ryobi <drill>"], "ada")
    assert [each["text"] for each in story["history"]] == [
        "Type changed from “PL” to “PC”",
        "Accepted",
    ]
    page = api("get", "term", term.pk).text
    assert "Accepted by ada" in page and "<drill>" not in page


def test_annotators_read_the_dictionary_and_change_nothing(accepted, as_user, ana, outsider, url):
    term = accepted("drill")
    assert "drill" in as_user(ana).get(url("dictionary")).text
    assert as_user(ana).patch(url("api-term", term.pk), {"text": "x"}).status_code == 403
    assert as_user(outsider).get(url("api-hint"), {"text": "drill"}).status_code == 404


def test_sharing_takes_an_admin_of_both_and_shows_no_titles(
    project, accepted, as_user, outsider, url
):
    other = outsider.memberships.get().project
    add_candidates(
        project, [Sighting("mug", "PC", "na", add_title(project, "Secret mug").pk, 1, 1)]
    )
    accepted("drill")
    client, address = as_user(outsider), url("api-sharing", of=other)
    assert client.put(address, {"owner": project.pk}, format="json").status_code == 404
    membership = Membership.objects.create(project=project, user=outsider, role=Role.REVIEWER)
    assert client.put(address, {"owner": project.pk}, format="json").status_code == 403
    membership.role = Role.ADMIN
    membership.save()
    assert client.put(address, {"owner": project.pk}, format="json").status_code == 200
    assert matcher_for(other).types_of("drill") == ("PC",)
    mug = terms_of(other).get(key="mug")
    assert client.get(url("api-term", mug.pk, of=other)).json()["titles"] == []
    client.delete(url("api-borrower", other.pk))
    assert not matcher_for(other)


def test_a_dictionary_goes_with_its_project_unless_it_is_shared(
    project, page_project, accepted, api
):
    accepted("drill")
    editing.add_terms(page_project, [NewTerm("tent", "PC")], None)
    api("put", "api-sharing", owner=page_project.pk)
    page_project.delete()
    assert list(matcher_for(project)) == [("tent", "PC")]
    project.delete()
    assert not Term.objects.filter(key="drill").exists()
