import pytest

from annotation.lookups import HasSpan
from annotation.models import Item
from tests.factories import add_title, spans

MUG = "Acme Mug"


@pytest.mark.parametrize("term", ["", "acme"])
def test_a_runner_up_is_not_a_span_of_the_prelabel(project, term):
    suggestion = spans(MUG, BN="Acme") | {"alternatives": spans(MUG, PL="Acme")["spans"]}
    add_title(project, MUG, suggestion=suggestion)

    def has(code):
        return Item.objects.filter(HasSpan("suggestion", code, "text", term)).exists()

    assert has("BN")
    assert not has("PL")
