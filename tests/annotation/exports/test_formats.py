import csv
import io
import json
import random
import tracemalloc

import lxml.html
import openpyxl
import pytest
from django.urls import reverse

from annotation import answers, labels, projects
from annotation.exports import rows
from annotation.exports.formats import TITLE_FORMATS, export
from annotation.models import Item
from annotation.spans import Span, check_spans
from foundation.errors import Refused
from tests.annotation.imports.files import PAGE, bring, column, terms
from tests.factories import add_title, spans

EXACT = ["jsonl", "csv", "xlsx", "prodigy", "label-studio", "doccano"]
FACTS = ("text", "industry", "quantity", "label__value", "label__covers")
AWKWARD = {
    "🔥 Mug": {"PC": "Mug"},
    "Oak\r\nDesk\nLamp": {"PC": "Desk"},
    "AX-200-Pro": {"PI": "AX-200", "PL": "Pro"},
    "山风牌不锈钢保温杯500ml": {"BN": "山风牌", "PF": "不锈钢", "PC": "保温杯", "PI": "500ml"},
    '=Acme, 27" Stand ': {"BN": "Acme", "PF": '27"'},
    " Gift note": {},
    "-Mug +1 @home": {"PC": "Mug"},
}


def content(project, name):
    return b"".join(export(project, name)[1])


def records(project, name="jsonl"):
    return [json.loads(line) for line in content(project, name).splitlines()]


def copy(project, name):
    """A new project, filled from this one's export."""
    filename, chunks = export(project, name)
    other = projects.create("Copy", project.kind)
    run = bring(other, b"".join(chunks), filename)
    assert (run.error, run.problems.count()) == ("", 0)
    return other


@pytest.fixture
def shop(project):
    for number, (text, words) in enumerate(AWKWARD.items()):
        add_title(project, text, spans(text, **words), "HG", quantity=number)
    bring(project, [{"text": "Bolt Pan", **spans("Bolt Pan", BN="Bolt")}])
    guess = {"spans": [{"start": 0, "end": 4, "label": "BN", "confidence": 0.75}]}
    add_title(project, "Acme Cup", suggestion=guess, confidence=0.75, suggested_by="v3")
    return project


def add_random_titles(project):
    rng = random.Random(0)
    for number in range(60):
        text = "".join(rng.choices("ab1 -,'\"=\t\n;#é🔥山\u0301\u200d\u2028", k=12)) + f"x{number}"
        edges = sorted(rng.sample(range(len(text) + 1), 4))
        found = [Span(*edges[:2], "BN"), Span(*edges[2:], "BN")]
        found = check_spans(text, [s for s in found if text[s.start : s.end].strip()], None)
        add_title(project, text, labels.span_value(found))


@pytest.mark.parametrize("name", EXACT)
def test_titles_labels_and_their_coverage_survive_a_round_trip(shop, name):
    add_random_titles(shop)
    assert column(copy(shop, name), *FACTS) == column(shop, *FACTS)


def test_hugging_face_keeps_the_labelled_titles_exactly(shop):
    add_random_titles(shop)
    labelled = [row for row in column(shop, *FACTS) if row[3] is not None]
    assert column(copy(shop, "huggingface"), *FACTS) == labelled


def test_conll_keeps_every_span_and_leaves_unlabelled_titles_out(shop):
    labelled = [found for found in terms(shop).values() if found is not None]
    assert list(terms(copy(shop, "conll")).values()) == labelled
    assert "AX-200\tB-PI\n-\tO\nPro\tB-PL\n\n" in content(shop, "conll").decode()


@pytest.mark.parametrize("name", ["jsonl", "label-studio"])
def test_suggestions_come_back_as_suggestions(shop, name):
    facts = ("suggestion", "confidence", "label")
    assert column(copy(shop, name), *facts)[-1] == column(shop, *facts)[-1]


@pytest.mark.parametrize("name", EXACT)
def test_a_projects_own_export_adds_nothing_to_it(project, name):
    bring(project, "Handle,Title,Vendor\nmug,Mug,Acme\n")
    filename, chunks = export(project, name)
    counts = bring(project, b"".join(chunks), filename).counts
    assert (counts["added"], counts["products"], counts["products_updated"]) == (0, 0, 0)


def test_exported_offsets_slice_the_exported_text(shop):
    for record, words in zip(records(shop), AWKWARD.values(), strict=False):
        assert {s["label"]: record["text"][s["start"] : s["end"]] for s in record["spans"]} == words


def test_an_unlabelled_or_disputed_title_has_null_spans(project):
    add_title(project, "Mug")
    disputed = add_title(project, "Pan", spans("Pan", PC="Pan"))
    Item.objects.filter(pk=disputed.pk).update(state=Item.State.DISPUTED)
    add_title(project, "Gone", state=Item.State.DELETED, slots=0)
    assert [(row["text"], row["spans"]) for row in records(project)] == [
        ("Mug", None),
        ("Pan", None),
    ]
    assert content(project, "conll") == b""


def test_each_tool_gets_offsets_as_it_counts_them(shop):
    assert records(shop, "doccano")[0]["label"] == [[3, 6, "PC"]]
    code = records(shop, "prodigy")[2]
    assert [(span["token_start"], span["token_end"]) for span in code["spans"]] == [(0, 2), (4, 4)]


def test_the_catalogue_has_a_row_for_each_product_and_says_who_said_so(project, rui):
    bring(
        project, "id,title,brand\n007,Acme Red Tall Mug,Acme\n008,Acme Red Tall Mug,=cmd\n9,Cup,\n"
    )
    mug, cup = Item.objects.order_by("pk")
    words = [Span(0, 4, "BN"), Span(5, 8, "PF"), Span(9, 13, "PF")]
    answers.decide(mug, rui, labels.span_value(words))
    Item.objects.filter(pk=cup.pk).update(suggestion=spans("Cup", PC="Cup"), confidence=0.6)
    names = (
        "id",
        "shop brand",
        "product feature (PF)",
        "product category (PC)",
        "confidence",
        "source",
    )
    table = csv.DictReader(io.StringIO(content(project, "catalogue-csv").decode("utf-8-sig")))
    assert [tuple(row[name] for name in names) for row in table] == [
        ("007", "Acme", "Red; Tall", "", "1", "person"),
        ("008", "'=cmd", "Red; Tall", "", "1", "person"),
        ("9", "", "", "Cup", "0.6", "model"),
    ]
    sheet = openpyxl.load_workbook(io.BytesIO(content(project, "catalogue-xlsx"))).active
    assert (sheet["A2"].value, sheet["D3"].value, sheet["D3"].data_type) == ("007", "=cmd", "s")


@pytest.mark.parametrize("name", TITLE_FORMATS)
def test_an_empty_project_exports_without_titles(project, name):
    filename, chunks = export(project, name)
    assert bring(project, b"".join(chunks), filename).state == "failed"


def test_an_unknown_format_lists_the_known_ones(page_project):
    with pytest.raises(Refused, match="jsonl, webpt"):
        export(page_project, "conll")


def test_peak_memory_does_not_grow_with_the_number_of_titles(project):
    def peak(count):
        bring(project, "\n".join(f"Acme Mug {n} " + "x" * 200 for n in range(count)), "a.txt")
        tracemalloc.start()
        for _ in export(project, "label-studio")[1]:
            pass
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(3 * rows.BATCH) * 1.2 > peak(12 * rows.BATCH)


@pytest.fixture
def lists(page_project, rui):
    bring(page_project, PAGE, "a.html", interest="camping")
    bring(page_project, "<p>=Ball</p><p>Tee</p>", "b.html", interest="golf")
    item = Item.objects.get(interest="camping")
    chosen = [node.id for node in item.body.tree if node.text in ("Stove and fuel", "Café mug")]
    answers.decide(item, rui, {"nodes": chosen})
    return page_project


def test_each_locator_finds_exactly_the_labelled_node_in_the_exported_page(lists):
    labelled, unlabelled = records(lists)
    document = lxml.html.document_fromstring(labelled["html"])
    found = [
        "".join(part if isinstance(part, str) else part.text_content() for part in parts)
        for parts in (
            document.xpath(node["locator"]) for node in labelled["nodes"] if node["label"]
        )
    ]
    assert found == ["Stove and fuel", "Café mug"]
    assert {(node["text"], node["label"]) for node in unlabelled["nodes"]} >= {("Tee", None)}


@pytest.mark.parametrize("name", ["jsonl", "webpt"])
def test_pages_survive_a_round_trip(lists, name):
    facts = ["interest", "digest", "body__nodes", "label__value"]
    facts += ["text", "body__locators"] if name == "jsonl" else []
    assert column(copy(lists, name), *facts) == column(lists, *facts)


def test_the_download_streams_the_data_browsers_filter(shop, ada, rui, as_user):
    path = reverse("api-export", args=[shop.pk])
    response = as_user(ada).get(path, {"format": "jsonl", "q": "acme", "state": "open"})
    assert response.streaming
    assert response["Content-Disposition"] == 'attachment; filename="shop.jsonl"'
    assert [json.loads(line)["text"] for line in response.getvalue().splitlines()] == ["Acme Cup"]
    assert as_user(ada).get(path, {"format": "pdf"}).status_code == 400
    assert as_user(rui).get(path).status_code == 403
    page = as_user(ada).get(reverse("exports", args=[shop.pk]), {"q": "acme"})
    assert "?q=acme&amp;format=conll" in page.content.decode()
