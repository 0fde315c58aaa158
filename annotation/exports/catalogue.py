"""The enriched catalogue: a row for each product, with a column for each term type."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import QuerySet

from annotation.exports.rows import ExportedTitle, title_batches
from annotation.formats.writers import Cell
from annotation.models import Item, Product, Project


def catalogue(project: Project, items: QuerySet[Item]) -> tuple[list[str], Iterator[list[Cell]]]:
    types = dict(project.term_types.values_list("code", "name"))
    header = ["id", "title", "url", "shop brand", "shop category", "industry"]
    header += [f"{name} ({code})" for code, name in types.items()]
    header += ["confidence", "source", "model"]
    return header, _rows(project, items, list(types))


def _rows(project: Project, items: QuerySet[Item], codes: list[str]) -> Iterator[list[Cell]]:
    for titles in title_batches(project, items):
        products = Product.objects.filter(item__in=[title.id for title in titles]).order_by("pk")
        by_item = defaultdict(list)
        for item_id, *facts in products.values_list(
            "item", "source_id", "url", "brand", "category"
        ):
            by_item[item_id].append(facts)
        for title in titles:
            findings = _findings(title, codes)
            for source_id, *facts in by_item[title.id] or [["", "", "", ""]]:
                yield [source_id, title.text, *facts, title.industry, *findings]


def _findings(title: ExportedTitle, codes: list[str]) -> list[Cell]:
    """The terms by type, how sure they are, and who said so."""
    origin: list[Cell] = [None, None, None]
    spans = title.spans
    if spans is not None:
        origin = [1, "imported" if title.is_imported else "person", None]
    elif suggestion := title.suggestion:
        spans, confidence = suggestion["spans"], suggestion["confidence"]
        origin = [confidence and round(confidence, 3), "model", suggestion["model"]]
    terms: dict[str, dict[str, None]] = defaultdict(dict)
    for span in spans or []:
        terms[span["label"]][title.text[span["start"] : span["end"]]] = None
    return [*("; ".join(terms.get(code, ())) for code in codes), *origin]
