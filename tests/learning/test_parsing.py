"""A shop that leaves the maker out of its titles, read by the starter model."""

import pytest

from annotation.labels import spans_of
from annotation.models import Product
from termbase.candidates import ranked
from termbase.editing import NewTerm, add_terms
from tests.factories import add_title, spans
from tests.learning.shop import run

TITLE = "Avenger 82 Skis"


def sell(project, text, brand, label=None):
    item = add_title(project, text, label, industry="SF")
    Product.objects.create(project=project, item=item, source_id=text, brand=brand)
    return item


def first_type(project, item):
    run("prelabel", project)
    item.refresh_from_db()
    return spans_of(item.suggestion)[0].label


def proposed(project):
    run("candidates", project)
    return [term.type for term in ranked(project).filter(key="avenger")]


@pytest.mark.parametrize(("other_brand", "expected"), [("Burton", "PL"), ("Nordica", "BN")])
def test_a_models_name_is_no_brand_unless_one_vendor_stands_on_all(project, other_brand, expected):
    item = sell(project, TITLE, "Nordica")
    sell(project, "Mitt", other_brand)
    assert first_type(project, item) == expected
    assert proposed(project) == [expected]


def test_the_dictionary_knows_better(project):
    item = sell(project, TITLE, "Nordica")
    sell(project, "Mitt", "Burton")
    add_terms(project, [NewTerm("avenger", "BN")], None)
    assert first_type(project, item) == "BN"


def test_people_know_better(project):
    sell(project, TITLE, "Nordica", spans(TITLE, BN="Avenger"))
    sell(project, "Mitt", "Burton")
    assert proposed(project) == ["BN"]
