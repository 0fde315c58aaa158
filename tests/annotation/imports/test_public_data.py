"""Real files import with no options and the right count."""

import pytest

from annotation.exports.formats import export
from annotation.imports import runs
from annotation.models import Item
from tests.annotation.imports.files import bring, column, terms


@pytest.mark.parametrize(
    ("path", "items", "products", "labelled"),
    [
        ("data/feeds/shopify-snowdevil.csv", 222, 278, 0),
        ("data/feeds/shopify-home-and-garden.csv", 20, 20, 0),
        ("data/feeds/shopify-packt.csv", 20, 20, 0),
        ("data/feeds/woocommerce-sample.csv", 18, 18, 0),
        ("data/pools/pricerunner.csv", 30_993, 35_311, 0),
        ("data/pools/goodbooks.csv", 9_964, 10_000, 0),
        ("data/titles/oa-mine-train.jsonl", 1_450, 1_450, 1_450),
        ("data/titles/wdc-pave-train.jsonl", 1_066, 1_066, 1_066),
        ("peers/samples/label_studio.json", 9, 9, 6),
        ("peers/samples/label_studio.min.json", 8, 8, 6),
        ("peers/samples/label_studio.conll", 8, 0, 8),
    ],
)
def test_titles(project, shared, path, items, products, labelled):
    counts = runs.import_now(project, [shared / path]).counts
    assert (counts["added"], counts["products"], counts["labelled"]) == (items, products, labelled)
    assert (counts["refused"], project.items.count()) == (0, items)


def test_pages(page_project, shared):
    files = [shared / "data/webpt", *sorted((shared / "data/pages").iterdir())]
    counts = runs.import_now(page_project, files).counts
    assert (counts["added"], counts["labelled"], counts["refused"]) == (453 + 12, 453, 0)
    labels = filter(None, column(page_project, "label__value"))
    assert sum(len(label["nodes"]) for label in labels) == 12_548


def test_label_studios_sample_keeps_its_spans_through_conll(project, shared):
    runs.import_now(project, [shared / "peers/samples/label_studio.json"])
    before = list(terms(project).values())
    assert [n for n, found in enumerate(before, 1) if found is None] == [6, 7, 9]
    conll = b"".join(export(project, "conll")[1])
    Item.objects.all().delete()
    bring(project, conll, "a.conll")
    assert list(terms(project).values()) == [found for found in before if found is not None]
    assert len(before[2]) == 4
