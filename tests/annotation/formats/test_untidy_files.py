"""Files as shops and people really save them: no title is lost, invented or taken for another."""

import json

import pytest

from annotation.formats.columns import UnclearColumns
from annotation.formats.detect import head_of
from annotation.formats.rows import Layout, Problem
from annotation.formats.sources import Source
from annotation.formats.titles import open_titles, read_titles
from annotation.formats.writers import xlsx_chunks, zip_chunks
from foundation.errors import Refused
from tests.annotation.formats.test_title_files import products, rows, source, terms, texts

MUG, DESK = {"title": "Mug"}, {"title": "Desk"}


@pytest.mark.parametrize(
    "titles",
    [
        ["Oak Desk", "Dog Tag | Name | ID", "Lamp", "Chair"],
        ["Custom Dog Tag, Name, ID, Phone", "Oak Desk"],
        ["Title\tby Acme", "Oak Desk", "Pan"],
        ["Blood Type O"],
        ["Nature Made Vitamin B-Complex", "Solgar Vitamin B-12"],
        ["<NEW> Mug", "Funny <body> T-shirt"],
        ['["Limited"] Mug', "Desk"],
        ["title", "Mug; Blue", "Mug; Blue"],
    ],
)
def test_plain_titles_that_look_like_another_format_stay_a_title_a_line(titles):
    assert texts("a.txt", "\n".join(titles)) == titles


@pytest.mark.parametrize(
    "titles",
    [
        ["Title Boxing Gloves", "Oak Desk"],
        ["Mug", "Desk", "Cup", "Lamp", "Name", "Pan"],
        ["Mug, Blue", "Oak Desk", "Pan"],
    ],
)
def test_a_column_without_a_header_loses_no_title(titles):
    assert texts("a.csv", "\n".join(titles)) == titles
    workbook = b"".join(xlsx_chunks(titles[:1], [[title] for title in titles[1:]]))
    assert [title.text for title in read_titles(Source("a.xlsx", workbook))] == titles


@pytest.mark.parametrize(
    "top",
    ["Product\n", "sep=;\n", "sep=;\r\ntitle\r\n", "Stock\nMay\nname\n", "A\nB\nC\nD\n\nName\n"],
)
def test_what_heads_a_single_column_is_no_title(top):
    assert texts("a.csv", f"{top}Mug, Blue\nDesk\n") == ["Mug, Blue", "Desk"]


@pytest.mark.parametrize(
    "header", ["id,Ware,subtitle", "id,Ware,Meta Title", "1,Title Boxing Gloves,3", "id,name,text"]
)
def test_a_column_that_only_resembles_the_title_is_asked_about(header):
    with pytest.raises(UnclearColumns):
        rows("a.csv", f"{header}\n2,Mug,Nice\n")


@pytest.mark.parametrize("name", ["post_title", "Title (EN)", "bookTitle", "product name"])
def test_a_qualified_title_column_is_found(name):
    assert texts("a.csv", f"id,{name},subtitle\n2,Mug,Nice\n") == ["Mug"]


def test_text_comes_before_title_only_where_offsets_refer_to_it():
    record = {"title": "Mug", "text": "Holds tea"}
    assert texts("a.jsonl", [record, record | {"spans": None}]) == ["Mug", "Holds tea"]


def test_a_long_table_called_txt_keeps_its_accented_header():
    data = ("título\tcategoría\n" + ("é" * 99 + "\tx\n") * 99).encode()
    for shift in range(2):
        assert head_of(Source("a.txt", b"\n" * shift + data)).startswith("título")


@pytest.mark.parametrize(
    ("table", "count", "told"),
    [
        ('title\n"27 Monitor\nStand 12"\n', 1, "stray quote"),
        ('id,title\n1,"27 Monitor\n2,Stand 12"\n', 2, "open a quote"),
    ],
)
def test_quotes_that_can_be_read_in_two_ways_are_told_of(table, count, told):
    reading = open_titles(source("a.csv", table), Layout())
    assert len(list(reading.rows)) == count
    assert told in next(iter(reading.notes))


def test_a_stray_nul_costs_only_its_row():
    assert [type(row) is Problem for row in rows("a.txt", "A\nB\0\nC\n")] == [False, True, False]


def test_ids_that_a_spreadsheet_rounded_do_not_merge_products():
    found = rows("a.csv", "ean;title\n8,71235E+12;Mug\n8,71235E+12;Desk\n")
    assert [(row.source_id, row.text) for row in found] == [("", "Mug"), ("", "Desk")]
    assert "rounded" in rows("a.csv", "ean,clicks\n8.71235E+12,3\n")[0].reason


def test_a_woocommerce_product_without_an_id_goes_by_its_sku():
    assert products("a.csv", "ID,Type,SKU,Name\n,simple,m1,Mug\n") == [("m1", "Mug", "", "", "")]


def test_a_feeds_title_is_its_own_and_on_one_line():
    feed = (
        '<rss xmlns:m="http://search.yahoo.com/mrss/"><channel><item><m:title>Photo</m:title>'
        "<title>Mug\n      Blue</title></item></channel></rss>"
    )
    assert texts("a.xml", feed) == ["Mug Blue"]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"name": "My shop", "catalog": [MUG, DESK], "categories": [{"name": "A"}]}),
        json.dumps({"title": "My shop", "Products": [MUG, DESK]}),
        json.dumps({"data": {"products": [MUG, DESK]}}),
        json.dumps({"data": {"products": {"edges": [{"node": MUG}, {"node": DESK}]}}}),
        json.dumps({"Kitchen": [MUG], "Office": [DESK]}),
        json.dumps({"title": {"0": "Mug", "1": "Desk"}, "price": {"0": 1, "1": 2}}),
        '{"products": [{"title": "Mug"},\n{"title": "Desk"}]}',
        [{"products": [MUG]}, {"products": [DESK]}],
        [MUG | {"price": float("nan")}, DESK],
        [MUG | {"data": {"color": "red"}}, DESK | {"items": [{"name": "Leg"}]}],
        [MUG | {"labels": [{"id": 1, "name": "sale"}]}, DESK],
    ],
)
def test_json_gives_its_products_however_they_are_wrapped(content):
    assert texts("a.json", content) == ["Mug", "Desk"]


@pytest.mark.parametrize("parts", [{"items": ["Lid"]}, {"variants": [{"title": "Red"}]}])
def test_a_single_product_is_not_taken_for_its_parts(parts):
    assert texts("a.json", json.dumps(MUG | parts)) == ["Mug"]


def test_a_products_empty_labels_and_missing_brand_change_nothing():
    record = MUG | {"id": 7, "labels": [], "brand": float("nan")}
    assert products("a.json", json.dumps([record])) == [("7", "Mug", "", "", "")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.conll", "1\tAcme\tB-BN\n2\tName\tO\n"),
        ("a.tsv", "token\ttag\nAcme\tB-BN\nName\tO\n"),
        ("a.txt", "Acme\tB-BN\nName\tO\n"),
        ("a.json", json.dumps([["Acme Name", {"entities": [[0, 4, "BN"]]}]])),
        ("a.json", [{"text": "Acme Name", "ents": [{"start": 0, "end": 4, "label": "BN"}]}]),
        ("a.json", [{"tokens": ["Acme", "Name"], "bio": ["B-BN", "O"]}]),
        (
            "a.csv",
            "text,id,annotator,annotation_id,label\n"
            'Acme Name,1,1,1,"[{""start"":0,""end"":4,""labels"":[""BN""]}]"\n',
        ),
    ],
)
def test_labels_are_found_in_each_tools_other_layouts(name, content):
    [row] = rows(name, content)
    assert (row.text, terms(row), row.source_id) == ("Acme Name", [("Acme", "BN")], "")


def test_reading_titles_alone_gives_one_for_each_row_whatever_the_other_cells_hold():
    table = f"title,qty,url\nMug,-3,\nDesk,2.5,{'x' * 3000}\nMug,1,\n"
    assert texts("a.csv", table) == ["Mug", "Desk", "Mug"]
    with pytest.raises(UnclearColumns):
        texts("a.csv", "id,clicks\n1,2\n")


def zipped(*names):
    return Source("a.zip", b"".join(zip_chunks((name, [name.encode()]) for name in names)))


def test_an_archives_readme_and_pictures_are_passed_over_but_no_file_of_titles_is():
    archive = zipped("README.txt", "a.png", "__MACOSX/._b.txt", "license-plates.txt", "b.txt")
    assert [title.text for title in read_titles(archive)] == ["license-plates.txt", "b.txt"]
    with pytest.raises(Refused, match=r"old\.xls cannot be read"):
        list(read_titles(zipped("b.txt", "old.xls")))
