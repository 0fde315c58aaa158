import pytest

from annotation.models import Product
from annotation.spans import Span
from jobs.queueing import enqueue
from termbase.candidates import mark_asked, ranked
from termbase.dictionaries import terms_of
from termbase.products import product_spans, propose_from_products, terms_of_items, terms_of_product
from tests.factories import add_title


@pytest.mark.parametrize(
    ("brand", "category", "terms"),
    [
        ("NA", "Clothing > Hoodies, Music", ["NA", "Hoodies", "Music"]),
        ("Unbranded", "Food, Beverages & Tobacco > Tea", ["Tea"]),
        ("", "2271", []),
        ("Acme", "Outdoor", ["Acme"]),
        ("", "Clothing > Hoodies > Women, Sale", ["Hoodies"]),
    ],
)
def test_a_product_gives_its_brand_and_its_narrowest_categories(brand, category, terms):
    assert [text for text, _ in terms_of_product(brand, category)] == terms


def test_brands_and_categories_become_candidates_and_pre_labels(project, run_jobs):
    board, mitt = (
        add_title(project, "BURTON Custom Snowboard", quantity=4),
        add_title(project, "Mitt"),
    )
    for item, category in ((board, "Snowboards"), (mitt, "Gloves")):
        Product.objects.create(
            project=project, item=item, source_id=item.pk, brand="Burton", category=category
        )
    enqueue("termbase.from_products", project.pk)
    run_jobs()
    found = [(term.text, term.type, term.quantity) for term in ranked(project)]
    assert found == [("Burton", "BN", 5), ("Snowboards", "PC", 4), ("Gloves", "PC", 1)]
    items = [board, mitt]
    assert product_spans(items, terms_of_items(items)) == {
        board.pk: [Span(0, 6, "BN"), Span(14, 23, "PC")]
    }


def test_the_candidates_of_an_undone_import_go_unless_someone_has_seen_to_them(project):
    for brand in ("Burton", "Neff", "Anon"):
        item = add_title(project, f"{brand} hat")
        Product.objects.create(project=project, item=item, source_id=brand, brand=brand)
    propose_from_products(project)
    mark_asked([ranked(project).get(text="Neff").pk])
    Product.objects.exclude(brand="Anon").delete()
    propose_from_products(project)
    assert sorted(term.text for term in terms_of(project)) == ["Anon", "Neff"]
