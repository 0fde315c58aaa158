import pytest
from django.urls import reverse

from termbase.dictionaries import terms_of
from termbase.editing import NewTerm, add_terms


@pytest.fixture
def url(project):
    """`url("api-terms")` is that address in the title project."""
    return lambda name, *args, of=project: reverse(f"termbase:{name}", args=[of.pk, *args])


@pytest.fixture
def accepted(project):
    """`accepted("Ryobi", "BN")` puts a term in the dictionary, and returns it."""

    def add(text, type="PC", industry="na", url=""):
        add_terms(project, [NewTerm(text, type, industry, url)], None)
        return terms_of(project).get(text=text, type=type, industry=industry)

    return add
