import pytest
from django.urls import reverse

from annotation import answers, assignments
from annotation.browse import search
from annotation.editor import terms
from annotation.models import Annotation, Item
from annotation.spans import Span
from tests.factories import add_title, spans


def usage(project, user, term):
    return {use.label: use.titles for use in terms.usage(project, user, term)}


def take(project, user):
    project.refresh_from_db()
    return assignments.take(project, user)[0]


@pytest.mark.parametrize(
    ("text", "term", "found"),
    [
        ("Apple pineapple APPLE", "apple", [(0, 5), (16, 21)]),
        ("🔥 Wi - Fi", "wi-fi", [(2, 9)]),
        ("x x x", "x x", [(0, 3)]),
        ("索尼耳机", "耳机", [(2, 4)]),
        ("Mug", " ", []),
    ],
)
def test_a_term_is_found_on_token_edges_in_any_case(text, term, found):
    assert terms.places(text, term) == found


def test_usage_counts_titles_by_the_type_that_the_term_got(project, ana):
    add_title(project, "ÄPPLE Watch", spans("ÄPPLE Watch", BN="ÄPPLE"))
    add_title(project, "äpple TV", spans("äpple TV", BN="äpple"))
    add_title(project, "Äpple juice", spans("Äpple juice", PC="Äpple juice"))
    add_title(project, "Granatäpple", spans("Granatäpple", PC="Granatäpple"))
    assert usage(project, ana, "Äpple") == {"BN": 2, None: 1}


def test_usage_shows_neither_gold_labels_nor_answers_to_open_items(project, ana, ben):
    add_title(project, "Acme Gold", spans("Acme Gold", PL="Acme"), gold=True)
    project.overlap_share = 1
    project.save()
    add_title(project, "Acme Mug")
    answers.submit(project, take(project, ana), spans("Acme Mug", BN="Acme"))
    assert usage(project, ana, "acme") == {"BN": 1}
    assert usage(project, ben, "acme") == {}


def test_applying_settles_the_spans_and_not_the_rest(project, as_user, ana, ben):
    text = "Blue acme Mug"
    item = add_title(project, text, suggestion=spans(text, PF="Blue acme", PC="Mug"))
    add_title(project, "Acme Jug", spans("Acme Jug", PC="Jug"))
    client, url = as_user(ana), reverse("api-occurrences", args=[project.pk])
    found = client.get(url, {"text": "Acme"}).json()
    assert found == {
        "places": [{"item": item.pk, "text": text, "start": 5, "end": 9}],
        "after": None,
    }
    for _ in range(2):
        assert client.post(url, {"type": "BN", "places": found["places"]}).json() == {"count": 1}
    assert item.annotations.get().kind == Annotation.Kind.PARTIAL
    assert item not in Item.objects.labelled()
    assert client.get(url, {"text": "Acme"}).json()["places"] == []
    assert take(project, ben).prelabel == spans(text, BN="acme", PC="Mug")


def test_with_overlap_a_settled_span_is_shown_to_its_author_alone(project, ana, ben):
    project.overlap_share = 1
    project.save()
    item = add_title(project, "Acme Mug")
    terms.apply(project, ana, [(item.pk, Span(0, 4, "BN"))])
    assert len(terms.occurrences(project, ben, "Acme")[0]) == 1
    assert take(project, ben).prelabel is None
    assert take(project, ana).prelabel == spans("Acme Mug", BN="Acme")


def test_applying_leaves_labelled_titles_and_other_projects_alone(project, outsider, ana):
    done = add_title(project, "Acme Jug", spans("Acme Jug", PC="Jug"))
    foreign = add_title(outsider.memberships.get().project, "Acme Mug")
    assert terms.apply(project, ana, [(i.pk, Span(0, 4, "BN")) for i in (done, foreign)]) == 0
    assert not Item.objects.filter(settled__isnull=False)


def test_a_bad_span_settles_nothing(project, as_user, ana):
    places = [{"item": add_title(project, t).pk, "start": 0, "end": 4} for t in ("Acme Mug", "Ax")]
    url = reverse("api-occurrences", args=[project.pk])
    assert as_user(ana).post(url, {"type": "BN", "places": places}).status_code == 400
    assert not Annotation.objects.exists()


@pytest.mark.parametrize("indexed", [False, True])
def test_occurrences_come_in_stretches_that_miss_nothing(project, ana, monkeypatch, indexed):
    monkeypatch.setattr(terms, "TITLES_READ", 4)
    monkeypatch.setattr(terms, "MOST_TITLES", 2)
    monkeypatch.setattr(search, "BLOCK", 8)
    items = [add_title(project, f"{'Acme' if n % 7 < 3 else 'Other'} {n}") for n in range(30)]
    if indexed:
        search.index(search.newest_id())
    seen, after = [], 0
    while after is not None:
        found, after = terms.occurrences(project, ana, "acme", after)
        seen += [place.item for place in found]
    assert seen == [item.pk for item in items if "Acme" in item.text]
