import datetime
import io
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.formats import limits
from annotation.formats.sources import Source
from annotation.formats.tables import read_table, whole_number
from annotation.formats.writers import csv_chunks, jsonl_chunks, xlsx_chunks
from foundation.errors import Refused

CLEAN = 'sku,title\n007,"Café Mug, Blue"\n008,NA\n'
ROWS = [{"sku": "007", "title": "Café Mug, Blue"}, {"sku": "008", "title": "NA"}]


def read(data, name="a.csv"):
    source = Source(name, data.encode() if isinstance(data, str) else data)
    return list(read_table(source, {"sku": [], "title": ["name"]}))


def cells(data, name="a.csv"):
    return [row for _, row in read(data, name)]


def workbook(*sheets, prepare=None):
    book = openpyxl.Workbook()
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet() if number else book.active
        for row in rows:
            sheet.append(row)
    if prepare:
        prepare(book.active)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sku;title\n007;Café Mug, Blue\n008;NA",
        "sep=;\nsku;title\n007;Café Mug, Blue\n008;NA",
        "sku\ttitle\n007\tCafé Mug, Blue\n008\tNA\n",
        "sku|title\n007|Café Mug, Blue\n008|NA\n",
        ' SKU , Name \n007, "Café Mug, Blue"\n008 , NA\n',
        "Our products, May\n\n" + CLEAN,
        "Title,\n,\n" + CLEAN + ",\n\n",
        'sku,title,,\n007,"Café Mug, Blue",,\n\nsku,title,,\n008,NA,,,,\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(data):
    assert cells(data) == ROWS


def test_line_numbers_count_empty_lines_and_breaks_inside_cells():
    assert [line for line, _ in read('Report\nsku,title\n1,"a\nb"\n\n2,c\n')] == [3, 6]


def test_a_missing_column_is_named_beside_those_that_are_there():
    with pytest.raises(Refused, match=r"no column called “title”.*“sku”, “price”"):
        read("sku,price\n1,2\n")


def test_two_columns_of_one_name_are_refused():
    with pytest.raises(Refused, match="Two columns"):
        read("sku,title,Title\n1,a,b\n")


def test_a_row_with_too_many_cells_is_refused_by_line():
    with pytest.raises(Refused, match=r"a\.csv, line 3: The row has 3 cells"):
        read("sku,title\n1,Mug\n2,Mug, Blue\n")


@pytest.mark.parametrize("second", ['Stand 12" Tall', 'Stand 12"', "Stand"])
def test_an_unmatched_inch_mark_does_not_fuse_rows(second):
    rows = cells(f'sku\ttitle\n1\t"27 Monitor\n2\t{second}\n3\t"12"" Pan"\n', "a.tsv")
    assert [row["title"] for row in rows] == ['"27 Monitor', second, '12" Pan']


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("lines", "titles"),
    [
        (['1|24" Monitor|', '2|27" Monitor|'], ['24" Monitor', '27" Monitor']),
        (['1|"24 Monitor|', "2|Mug|", '3|Stand 27"|'], ['"24 Monitor', "Mug", 'Stand 27"']),
        (['1|"Red| Tall"|"24 wide', '2|Stand|fits 27"'], ["Red| Tall", "Stand"]),
        (['1|"24 Monitor|', '2|Stand|27"'], ['"24 Monitor', "Stand"]),
        (['1|Monitor 24|"', '2|Monitor 27|"'], ["Monitor 24", "Monitor 27"]),
        (['"1"|"Monitor 24""|""', '"2"|"A 27" Stand"|""'], ['Monitor 24"', 'A 27" Stand']),
        (['1|Mug|"Blue', 'Pack of 12"', "2|Cup|"], ["Mug", "Cup"]),
    ],
)
def test_inch_marks_on_different_rows_never_join_them(separator, lines, titles):
    table = "\n".join(["sku|title|note", *lines]).replace("|", separator)
    assert [row["title"].replace(separator, "|") for row in cells(table)] == titles


@pytest.mark.parametrize(
    "title",
    [
        "NESCAFÉ® Crème",
        "„Fuß“ Größe",
        "Tastatur ÄÖÜ",
        "«\xa0Café\xa0» à\xa05\xa0€",
        "SÃO JOÃO",
        "Ø½”",
    ],
)
def test_western_text_from_excel_is_read_right(title):
    assert cells(f"sku,title\n1,{title}\n".encode("cp1252"))[0]["title"] == title


@pytest.mark.parametrize("rest", ["白い、カップ".encode("cp932"), b"Mug\x81"])
def test_text_that_is_neither_utf8_nor_western_is_refused_with_its_line(rest):
    with pytest.raises(Refused, match=r"a\.csv, line 3: a character is not UTF-8"):
        read(b"sku,title\r\n1,Mug\r\n2," + rest)


def test_quotes_that_never_close_are_refused_before_they_cost_quadratic_time():
    with pytest.raises(Refused, match="never closed"):
        read("sku,title\n" + 'a","b\n' * 20_000)


def test_a_workbook_keeps_padded_codes_and_reads_every_sheet_with_the_header():
    def pad(sheet):
        sheet["A3"].number_format = "0" * 14

    first = [["Stock list"], ["SKU", "Title"], [12345678905, "Mug"], [], [2.0, 1984]]
    second = [["SKU", "Title"], [3, datetime.datetime(2024, 5, 1)]]
    assert cells(workbook(first, [["Notes"]], second, prepare=pad), "a.xlsx") == [
        {"sku": "00012345678905", "title": "Mug"},
        {"sku": "2", "title": "1984"},
        {"sku": "3", "title": "2024-05-01"},
    ]


def test_a_workbook_that_declares_xml_entities_is_refused():
    plain, changed = zipfile.ZipFile(io.BytesIO(workbook([["sku", "title"], [1, 2]]))), io.BytesIO()
    with zipfile.ZipFile(changed, "w") as archive:
        for name in plain.namelist():
            prefix = b'<!DOCTYPE x [<!ENTITY a "aaaa">]>' if "sheet1" in name else b""
            archive.writestr(name, prefix + plain.read(name))
    with pytest.raises(Refused, match="not a readable xlsx"):
        read(changed.getvalue(), "a.xlsx")


@pytest.mark.parametrize(
    "cell",
    [
        "1200",
        "1,200",
        "1.200",
        "1 200",
        "1200.0",
        " 1.2E+03 ",
        "1,2E+03",
        "1.200,00",
        "1,200.000",
        "1200.0000",
    ],
)
def test_counts_are_read_as_people_write_them(cell):
    assert whole_number(cell) == 1200


@pytest.mark.parametrize("cell", ["12.5", "1,20", "-3", "n/a", "", "1e400", "0.500", "1,234.567"])
def test_what_is_no_count_is_refused(cell):
    with pytest.raises(Refused):
        whole_number(cell)


def test_csv_cells_that_a_spreadsheet_would_run_get_an_apostrophe():
    rows = [["=1+1", "@a", "+A1", "-2+3", " =x", "a;=b", "-1", -1, None]]
    written = b"".join(csv_chunks(["h"], rows)).decode()
    assert written.splitlines()[1] == "'=1+1,'@a,'+A1,'-2+3,' =x,\"a;=b\",-1,-1,"


def test_xlsx_text_is_never_a_formula():
    data = b"".join(xlsx_chunks(["a", "b", "c"], [["=1+1", 2, "#N/A"]]))
    row = openpyxl.load_workbook(io.BytesIO(data)).active[2]
    assert [(cell.value, cell.data_type) for cell in row] == [
        ("=1+1", "s"),
        (2, "n"),
        ("#N/A", "s"),
    ]


def test_rows_past_excels_limit_continue_on_another_sheet(monkeypatch):
    monkeypatch.setattr(limits, "SHEET_ROWS", 3)
    data = b"".join(xlsx_chunks(["sku", "title"], [[n, "Mug"] for n in range(5)]))
    assert len(openpyxl.load_workbook(io.BytesIO(data)).sheetnames) == 3
    assert [row["sku"] for row in cells(data, "a.xlsx")] == list("01234")


def test_jsonl_has_one_line_a_record_for_every_way_of_splitting():
    assert len(b"".join(jsonl_chunks(["a\u2028b\x85c"])).decode().splitlines()) == 1


awkward = st.text("a1 ,;|\t\r\n\"'=+-@<&_x0D\x0bé🔥", max_size=12).map(str.strip)


@pytest.mark.parametrize(("write", "name"), [(csv_chunks, "a.csv"), (xlsx_chunks, "a.xlsx")])
@settings(max_examples=60, derandomize=True, deadline=None)
@given(titles=st.lists(awkward, max_size=5))
def test_what_is_written_is_read_back(write, name, titles):
    data = b"".join(write(["sku", "title"], list(enumerate(titles))))
    assert [row["title"] for row in cells(data, name)] == titles
