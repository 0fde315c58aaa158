import json

import pytest

from annotation.formats.categories import default_industry
from annotation.formats.columns import UnclearColumns
from annotation.formats.rows import Layout, Problem
from annotation.formats.sources import Source
from annotation.formats.titles import open_titles, read_titles
from annotation.spans import Title
from foundation.errors import Refused


def source(name, content):
    if not isinstance(content, str):
        content = "\n".join(json.dumps(record) for record in content)
    return Source(name, content.encode())


def rows(name, content, **layout):
    return list(open_titles(source(name, content), Layout(**layout)).rows)


def texts(name, content):
    return [title.text for title in read_titles(source(name, content))]


def terms(row):
    return None if row.spans is None else [(row.text[s:e], label) for s, e, label in row.spans]


def products(name, content):
    return [(r.source_id, r.text, r.url, r.brand, r.category) for r in rows(name, content)]


def test_plain_text_is_a_title_a_line_whatever_the_titles_look_like():
    titles = ["[2 Pack] Phone Case", '"27 Monitor', "Mug, Blue, 12 oz", "Kryptonite U-Lock"] * 2
    assert texts("a.txt", "\n\n".join(titles)) == titles


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "title\nMug, Blue\nDesk\n"),
        ("a.csv", '"Mug, Blue"\nDesk\n'),
        ("a.txt", "id\tTitle\n1\tMug, Blue\n2\tDesk\n"),
        ("a.json", '["Mug, Blue", "Desk"]'),
        ("a.json", '{\n "products": [\n{"name": "Mug, Blue"}, {"name": "Desk"}]}'),
        ("a.json", '{"text": "Mug, Blue"}\n\n{"Title": "Desk"}'),
        ("stdin", '{"text": "Mug, Blue"}\n{"text": "Desk"}\n'),
    ],
)
def test_titles_are_found_with_no_flags(name, content):
    assert texts(name, content) == ["Mug, Blue", "Desk"]


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.csv", "ware,preis\nMug,3\n"), ("a.jsonl", [{"ware": "Mug", "preis": 3}] * 2)],
)
def test_an_unclear_title_column_is_asked_for_by_name(name, content):
    with pytest.raises(UnclearColumns, match="“ware”, “preis”"):
        rows(name, content)
    assert (
        rows(name, content, columns={"title": "Ware" if name == "a.csv" else "ware"})[0].text
        == "Mug"
    )


def test_a_table_without_a_header_loses_no_row():
    found = rows("a.csv", "1,Mug\n2,Desk\n", columns={"title": "column 2"}, has_header=False)
    assert [row.text for row in found] == ["Mug", "Desk"]


def test_a_list_without_a_header_keeps_the_titles_above_one_that_names_a_column():
    assert texts("a.csv", "Mug\nDesk\nLink\nPan\n") == ["Mug", "Desk", "Link", "Pan"]


def test_the_industry_is_the_rows_own_or_else_guessed_from_its_category():
    table = "title,industry,category\nA,hg,Phones\nB,Books,\nC,,Mobile Phones\nD,,\n"
    assert list(read_titles(source("a.csv", table))) == [
        Title("A", "HG"), Title("B", "BK"), Title("C", "CM"), Title("D", "na")
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("category", "code"),
    [
        ("Electronics > Communications > Telephony > Mobile Phones", "CM"),
        ("Apparel & Accessories > Jewelry > Rings", "JW"),
        ("Sporting Goods > Shoes", "SF"),
        ("Ski Boots", "SF"),
        ("Coffee Tables", "HG"),
        ("Dog Food", "PT"),
        ("Dresses", "FS"),
        ("Watches", "JW"),
        ("Sale", ""),
    ],
)
def test_common_categories_have_a_default_industry(category, code):
    assert default_industry(category) == code


def test_a_bad_row_stops_the_reading_unless_someone_takes_problems():
    file = source("a.jsonl", '{"text": "A"}\n{oops\n{"text": "B"}\n')
    with pytest.raises(Refused, match=r"a\.jsonl, line 2"):
        list(read_titles(file))
    told = []
    assert [title.text for title in read_titles(file, told.append)] == ["A", "B"]
    assert len(told) == 1


@pytest.mark.parametrize("text", ["x" * 2001, "a\0b", "half \ud83d", " ", None, ["a"]])
def test_a_title_that_cannot_be_stored_is_a_problem(text):
    [row] = rows("a.json", json.dumps([{"text": text}]))
    assert isinstance(row, Problem)


@pytest.mark.parametrize("content", ['[{"text": "A"}, {"text"', "[" * 100_000, '["A"] ["B"]'])
def test_a_broken_json_list_is_refused_with_its_place(content):
    with pytest.raises(Refused, match="breaks at line 1"):
        rows("a.json", content)


@pytest.mark.parametrize(
    "header", ["Handle,Title,Vendor,Type,Variant SKU", "URL handle,Title,Vendor,Type,SKU"]
)
def test_shopify_rows_with_one_handle_are_one_product(header):
    table = f"{header}\nmug,Mug,Acme,Kitchen,'01\nmug,,,,'02\nmug-2,Mug,None,,\n"
    assert products("a.csv", table) == [
        ("mug", "Mug", "/products/mug", "Acme", "Kitchen"),
        ("mug-2", "Mug", "/products/mug-2", "None", ""),
    ]


@pytest.mark.parametrize(
    "header", ["ID,Type,SKU,Name,Categories,Brands", "ID,Typ,Artikelnummer,Name,Kategorien,Marken"]
)
def test_woocommerce_variations_belong_to_their_product(header):
    table = (
        f'\ufeff{header}\n4,variable,t,Tee,"Sale, Clothing > Tops\\, Tees",Acme\n'
        '5,variation,t-r,Tee - Red,,\n6,"simple, virtual",a,\'+Plus Album,Music,\n'
    )
    assert products("a.csv", table) == [
        ("4", "Tee", "/?p=4", "Acme", "Clothing > Tops, Tees"),
        ("6", "+Plus Album", "/?p=6", "", "Music"),
    ]


GOOGLE = 'xmlns:g="http://base.google.com/ns/1.0"'
FACTS = (
    "<g:id>001</g:id><g:brand>NA</g:brand><g:shipping><g:id>9</g:id></g:shipping>"
    "<g:google_product_category>Kitchen</g:google_product_category>"
)


@pytest.mark.parametrize(
    ("name", "feed"),
    [
        (
            "feed.txt",
            "id\ttitle\tlink\timage link\tbrand\tproduct_type\tgoogle_product_category\n"
            '001\t12" Pan\thttps://shop.example/1\t\tNA\t\tKitchen\n',
        ),
        (
            "feed.xml",
            f'<rss {GOOGLE}><channel><title>Shop</title><item><title><![CDATA[12" Pan]]></title>'
            f"<link>https://shop.example/1</link>{FACTS}</item></channel></rss>",
        ),
        (
            "feed",
            f'<feed xmlns="http://www.w3.org/2005/Atom" {GOOGLE}><title>Shop</title><entry>'
            f'<g:title>12" Pan</g:title><link href="https://shop.example/1"/>{FACTS}</entry></feed>',
        ),
    ],
)
def test_google_feeds_read_alike_as_tsv_rss_and_atom(name, feed):
    assert products(name, feed) == [("001", '12" Pan', "https://shop.example/1", "NA", "Kitchen")]


def test_xml_entities_neither_read_files_nor_multiply(tmp_path):
    (tmp_path / "own.txt").write_text("private")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for entities in (f'<!ENTITY e9 SYSTEM "{tmp_path}/own.txt">', f'<!ENTITY e0 "ha">{laughs}'):
        feed = f"<!DOCTYPE rss [{entities}]><rss><item><title>&e9;</title></item></rss>"
        with pytest.raises(Refused, match="entit"):
            rows("a.xml", feed)


def region(start, end, label, text=None):
    return {
        "type": "labels",
        "value": {"start": start, "end": end, "labels": [label], "text": text},
    }


def test_label_studio_tasks_are_labelled_only_by_a_submitted_annotation():
    mug = {"result": [region(5, 8, "PC"), region(0, 4, "BN"), {"value": {"choices": ["x"]}}]}
    tasks = [
        {"annotations": [mug], "predictions": [7]},
        {"completions": [{"result": []}]},
        {"annotations": [{"result": [], "was_cancelled": True}]},
        {"annotations": [mug | {"ground_truth": True}, {"result": []}]},
        {"predictions": [mug | {"score": 0.25, "model_version": "v1"}]},
    ]
    found = rows("a.json", json.dumps([{"data": {"ner": "Acme Mug"}, **task} for task in tasks]))
    both = [("Acme", "BN"), ("Mug", "PC")]
    assert [terms(row) for row in found] == [both, [], None, both, None]
    assert found[4].prediction == ([(0, 4, "BN", 0.25), (5, 8, "PC", 0.25)], 0.25, "v1")


def test_label_studio_offsets_are_checked_against_the_text_that_they_quote():
    def task(*value):
        return {"data": {"text": "🔥 Mug Set"}, "annotations": [{"result": [region(*value)]}]}

    tasks = [task(2, 5, "PC", "Mug"), task(3, 6, "PC", "Mug"), task(0, 1, "PC", "Mug")]
    points, units, wrong = rows("a.jsonl", tasks)
    assert terms(points) == terms(units) == [("Mug", "PC")]
    assert "should hold 'Mug'" in wrong.reason


def test_json_min_gives_each_task_its_latest_annotation():
    label = [{"start": 0, "end": 4, "labels": ["BN"]}]
    flat = [
        {"id": 1, "text": "Acme", "annotation_id": 2, "updated_at": "2", "label": label},
        {"id": 1, "text": "Acme", "annotation_id": 1, "updated_at": "1"},
        {"id": 2, "text": "Gift note", "annotation_id": 3},
        {"id": 3, "text": "Desk", "annotation_id": None},
    ]
    assert [terms(row) for row in rows("a.json", json.dumps(flat))] == [[("Acme", "BN")], [], None]


@pytest.mark.parametrize(
    "record",
    [
        {"text": "🔥 Mug Set", "label": [[3, 6, "PC"]]},
        {"data": "🔥 Mug Set", "labels": [[2, 5, "PC"]]},
        {"text": "👩‍🍳 Mug Set", "label": [[2, 5, "PC"]]},
        {"text": "🔥 Mug", "entities": [{"label": "PC", "start_offset": 3, "end_offset": 6}]},
        {"text": "Oak\r\nMug\nSet", "label": [[5, 8, "PC"]]},
        {"text": "🔥 Mug", "entities": [[2, 5, "PC"]]},
    ],
)
def test_doccano_offsets_land_on_the_word_in_whatever_unit_they_count(record):
    assert terms(rows("a.jsonl", [record])[0]) == [("Mug", "PC")]


def test_an_empty_doccano_list_is_no_label():
    assert rows("a.jsonl", [{"id": 1, "text": "Mug", "label": []}])[0].spans is None


def test_only_an_accepted_and_complete_prodigy_row_is_a_label():
    row = {"text": "Acme Mug", "spans": [{"start": 0, "end": 4, "label": "BN"}], "_input_hash": 1}
    extras = [
        {"answer": "accept"},
        {"answer": "reject"},
        {"answer": "ignore"},
        {"answer": "accept", "_view_id": "ner"},
        {},
    ]
    found = rows("a.jsonl", [row | extra for extra in extras])
    assert [terms(each) for each in found] == [[("Acme", "BN")], None, None, None, None]
    assert [bool(each.prediction) for each in found] == [False, False, False, True, True]


def test_a_models_parse_is_a_suggestion_and_no_label():
    span = {"start": 0, "end": 4, "label": "BN", "confidence": 0.8}
    [row] = rows("a.jsonl", [{"text": "Acme Mug", "spans": [span]}])
    assert (row.spans, row.prediction.confidence) == (None, 0.8)


@pytest.mark.parametrize(
    "tags",
    [
        "B-BN I-BN B-BN O B-PC",
        "I-BN I-BN B-BN O I-PC",
        "B-BN L-BN U-BN O U-PC",
        "B-BN E-BN S-BN O S-PC",
    ],
)
def test_every_tagging_scheme_gives_the_same_spans(tags):
    words, tags = ["Le", "Creuset", "Acme", "#", "Mug"], tags.split()
    files = {
        "a.conll": "".join(f"{word}\t{tag}\n" for word, tag in zip(words, tags, strict=True)),
        "a.txt": "-DOCSTART- -X- O\n\n"
        + "".join(f"{word} -X- _ {tag}\n" for word, tag in zip(words, tags, strict=True)),
        "a.json": [{"tokens": words, "ner_tags": tags}],
    }
    for name, content in files.items():
        [row] = rows(name, content)
        assert terms(row) == [("Le Creuset", "BN"), ("Acme", "BN"), ("Mug", "PC")]


def test_tags_that_cannot_be_read_are_problems_with_their_line():
    assert rows("a.conll", "Acme B-BN\n\nOak O\nDesk\n")[1].line == 4
    assert "numbers" in rows("a.json", [{"tokens": ["A"], "ner_tags": [1]}])[0].reason
    assert "2 tags" in rows("a.json", [{"tokens": ["A"], "ner_tags": ["O", "O"]}])[0].reason
