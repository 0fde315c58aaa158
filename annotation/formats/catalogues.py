"""Titles in tables: plain ones, and the product exports of Shopify, WooCommerce and Google."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any
from urllib.parse import quote

from annotation.formats import columns, label_studio, labels
from annotation.formats.delimited import Record
from annotation.formats.json_values import parse
from annotation.formats.rows import Layout, Problem, Reading, TitleRow
from annotation.formats.sources import Source
from annotation.formats.tables import (
    Aliases,
    Table,
    check_width,
    find_column,
    key,
    open_list,
    open_table,
)
from foundation.errors import Refused

Cells = dict[str, str]
# Adjusts a row's fields, given all its cells. Says why, if the row is no product of its own.
Adjust = Callable[[Cells, list[str]], str | None]

_SHOPIFY: Aliases = {
    **columns.FIELDS,
    "id": ["handle", "url handle"],
    "category": ["type", "product type", "custom product type", "product category"],
}
_WOOCOMMERCE: Aliases = {
    **columns.FIELDS,
    "id": ["id", "sku"],
    "url": ["external url"],
    "quantity": [],
}
_WOOCOMMERCE_TYPES = {"simple", "variable", "variation", "grouped", "external"}
_WOOCOMMERCE_LIST = re.compile(r"(?<!\\),")
_VARIANT = "Variants and extra images, counted with their product"
_LABEL_STUDIO = "Label Studio CSV"
# Beside other columns these words may head anything. Alone, they head the titles.
_LONE_HEADERS = {"product", "products", "item", "items", "description", "names", "producttitles"}
_MOST_HEADING_ROWS = 3
_TOTALS = {"total", "totals", "grandtotal", "sum", "summe", "gesamt"}
# What a spreadsheet makes of a barcode. Its last digits are lost, so different ids look equal.
_ROUNDED_ID = re.compile(r"\d[.,]\d{1,5}E\+\d\d")


def read_catalogue(source: Source, layout: Layout) -> Reading:
    table = open_table(source, columns.KNOWN_KEYS, layout.has_header)
    reading = Reading("table", unit="row" if source.is_workbook else "line")
    chosen = layout.columns
    if len(table.header) == 1 and not chosen.get("title"):
        if layout.has_header and not _heads_titles(table):
            table = open_list(source)
            reading.notes["First rows read as a title, as they name no known column"] += 1
        chosen = {"title": table.header[0]}
    if table.rows_above:
        reading.notes["Rows above the header, passed over"] = table.rows_above
    header = reading.header = table.header
    head = list(islice(table.rows, 20))
    fields, adjust = _recognise(reading, head)
    if _has_labels(reading):
        chosen = columns.with_text_as_title(header, chosen)
    positions = columns.choose(header, chosen, fields)
    reading.columns = {name: header[i] for name, i in positions.items()}
    reading.remarks += columns.quantity_remarks(header, chosen, positions)
    reading.id_kind = reading.id_kind or key(reading.columns.get("id", ""))
    if "title" not in positions:
        reading.format = "click log"
    reading.rows = _rows(reading, chain(head, table.rows), positions, adjust)
    return reading


def _heads_titles(table: Table) -> bool:
    """In a single column, a word such as "Name" far down is more likely one more title."""
    [name] = table.header
    if table.rows_above > _MOST_HEADING_ROWS and not table.is_set_off:
        return False
    return key(name) in columns.TITLE_KEYS | _LONE_HEADERS or columns.may_be_title(name)


def _has_labels(reading: Reading) -> bool:
    return reading.format == _LABEL_STUDIO or "spans" in map(key, reading.header)


def _recognise(reading: Reading, head: list[Record]) -> tuple[Aliases, Adjust | None]:
    keys = [key(name) for name in reading.header]
    if {"handle", "urlhandle"} & set(keys) and "title" in keys:
        reading.format = reading.id_kind = "Shopify"
        return _SHOPIFY, _shopify(reading.header)
    # WooCommerce translates its headers, but not the values of its Type column.
    for i, name in enumerate(keys):
        types = [cells[i].partition(",")[0].strip().lower() for _, cells in head]
        if name.startswith(("typ", "tip")) or i == 1:
            matches = sum(each in _WOOCOMMERCE_TYPES for each in types)
            if matches > len(types) / 2:
                reading.format = reading.id_kind = "WooCommerce"
                return _WOOCOMMERCE, _woocommerce(reading.header, i)
    if {"id", "title", "link"} <= set(keys) and {"imagelink", "availability"} & set(keys):
        reading.format = "Google Merchant Center"
    if {"annotationid", "annotator"} <= set(keys):
        reading.format = _LABEL_STUDIO
        return columns.TOOL_FIELDS, None
    return columns.FIELDS, _with_fallback_category(reading.header)


def _with_fallback_category(header: list[str]) -> Adjust | None:
    """A shop that leaves its own product type empty often fills in the standard category."""
    standard = find_column(header, ["product category", "google product category"])
    if standard is None:
        return None

    def adjust(fields: Cells, cells: list[str]) -> None:
        if "category" in fields and not fields["category"].strip():
            fields["category"] = cells[standard]

    return adjust


def _shopify(header: list[str]) -> Adjust:
    fall_back = _with_fallback_category(header)
    handle_column = find_column(header, _SHOPIFY["id"]) or 0
    seen: set[str] = set()

    def adjust(fields: Cells, cells: list[str]) -> str | None:
        handle = cells[handle_column].strip()
        if handle in seen:
            return _VARIANT
        if handle and fields.get("title", "").strip():
            seen.add(handle)
            fields.setdefault("url", f"/products/{quote(handle)}")
        if fall_back:
            fall_back(fields, cells)
        return None

    return adjust


def _woocommerce(header: list[str], type_column: int) -> Adjust:
    sku_column = find_column(header, ["sku"])

    def adjust(fields: Cells, cells: list[str]) -> str | None:
        if cells[type_column].strip().lower().startswith("variation"):
            return _VARIANT
        for name in fields.keys() & {"brand", "category"}:
            listed = _WOOCOMMERCE_LIST.split(fields[name])
            fields[name] = max(listed, key=lambda path: path.count(">")).replace("\\,", ",")
        if not fields.get("url") and fields.get("id", "").strip().isdecimal():
            fields["url"] = f"/?p={fields['id'].strip()}"
        if sku_column is not None and fields.get("id") == "":  # the shop has not numbered it yet
            fields["id"] = cells[sku_column]
        return None

    return adjust


def _rows(
    reading: Reading, rows: Iterator[Record], positions: dict[str, int], adjust: Adjust | None
) -> Iterator[TitleRow | Problem]:
    header = reading.header
    spans_column = find_column(header, ["spans"])
    covers_column = find_column(header, ["covers"])
    has_labels = _has_labels(reading)
    clicks = 0
    for line, cells in rows:
        try:
            check_width(cells, header)
            fields = {name: cells[i] for name, i in positions.items()}
            if adjust and (note := adjust(fields, cells)):
                reading.notes[note] += 1
                continue
            if "id" in fields and not fields["id"].isalnum():
                _repair_id(fields, reading)
            text = fields.get("title", "")
            # Offsets count the spaces around a title.
            row = columns.title_row(line, text if has_labels else text.strip(), fields)
            if clicks and row.quantity == clicks and key(row.text or row.source_id) in _TOTALS:
                reading.notes["Rows that total the clicks above them, passed over"] += 1
                continue
            clicks += row.quantity or 0
            if reading.format == _LABEL_STUDIO:
                values = [parse(cell) if cell.startswith('[{"') else cell for cell in cells]
                label_studio.read_flat_row(row, dict(zip(header, values, strict=True)))
            elif spans_column is not None and cells[spans_column].strip():
                record: dict[str, Any] = {"spans": parse(cells[spans_column])}
                if covers_column is not None:
                    record["covers"] = cells[covers_column].split() or None
                labels.read_spans(row, record, reading)
            if "\n" in row.text:
                reading.notes["Titles over several lines, perhaps joined by a stray quote"] += 1
            # Only in a narrow table can the lines of a real cell pass for complete rows.
            elif len(cells) < 4 and any(c[:1] == '"' and c.count('"') == 1 for c in cells):
                reading.notes["Rows that open a quote, read as one line each"] += 1
            yield row
        except Refused as error:
            yield Problem(line, str(error))


def _repair_id(fields: Cells, reading: Reading) -> None:
    """Deal with what spreadsheets do to codes."""
    fields["id"] = fields["id"].removeprefix("'")  # typed to keep a code's leading zeros
    if _ROUNDED_ID.fullmatch(fields["id"]):
        if "title" not in fields:
            raise Refused(f"A spreadsheet rounded the id to {fields['id']}. Save ids as text.")
        fields["id"] = ""
        reading.notes["Ids that a spreadsheet rounded, such as 8.71235E+12, left out"] += 1
