"""Titles in tables: plain ones, and the product exports of Shopify, WooCommerce and Google."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any
from urllib.parse import quote

from annotation.formats import columns, labels
from annotation.formats.delimited import Record
from annotation.formats.json_values import parse
from annotation.formats.rows import Layout, Problem, Reading, TitleRow
from annotation.formats.sources import Source
from annotation.formats.tables import Aliases, check_width, find_column, key, open_table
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


def read_catalogue(source: Source, layout: Layout) -> Reading:
    header, rows, rows_above = open_table(source, columns.KNOWN_KEYS, layout.has_header)
    head = list(islice(rows, 20))
    reading = Reading("table", header=header, unit="row" if source.is_workbook else "line")
    if rows_above:
        reading.notes["Rows above the header, passed over"] = rows_above
    fields, adjust = _recognise(reading, head)
    try:
        positions = columns.choose(header, layout.columns, fields)
    except columns.UnclearColumns:
        if len(header) > 1:
            raise
        positions = {"title": 0}
        if layout.has_header:
            reading = read_catalogue(source, Layout({"title": "column 1"}, has_header=False))
            reading.notes["First rows read as a title, as they name no known column"] += 1
            return reading
    reading.columns = {name: header[i] for name, i in positions.items()}
    reading.id_kind = reading.id_kind or key(reading.columns.get("id", ""))
    if "title" not in positions:
        reading.format = "click log"
    reading.rows = _rows(reading, chain(head, rows), positions, adjust)
    return reading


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
                return _WOOCOMMERCE, _woocommerce(i)
    if {"id", "title", "link"} <= set(keys) and {"imagelink", "availability"} & set(keys):
        reading.format = "Google Merchant Center"
    if "spans" in keys:
        return {**columns.FIELDS, "title": ["text", *columns.FIELDS["title"]]}, None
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


def _woocommerce(type_column: int) -> Adjust:
    def adjust(fields: Cells, cells: list[str]) -> str | None:
        if cells[type_column].strip().lower().startswith("variation"):
            return _VARIANT
        for name in fields.keys() & {"brand", "category"}:
            listed = _WOOCOMMERCE_LIST.split(fields[name])
            fields[name] = max(listed, key=lambda path: path.count(">")).replace("\\,", ",")
        if not fields.get("url") and fields.get("id", "").strip().isdecimal():
            fields["url"] = f"/?p={fields['id'].strip()}"
        return None

    return adjust


def _rows(
    reading: Reading, rows: Iterator[Record], positions: dict[str, int], adjust: Adjust | None
) -> Iterator[TitleRow | Problem]:
    header = reading.header
    spans_column = find_column(header, ["spans"])
    covers_column = find_column(header, ["covers"])
    for line, cells in rows:
        try:
            check_width(cells, header)
            fields = {name: cells[i] for name, i in positions.items()}
            if adjust and (note := adjust(fields, cells)):
                reading.notes[note] += 1
                continue
            if fields.get("id", "").startswith("'"):  # typed to keep a code's leading zeros
                fields["id"] = fields["id"][1:]
            text = fields.get("title", "")
            # Offsets count the spaces around a title.
            row = columns.title_row(line, text.strip() if spans_column is None else text, fields)
            if spans_column is not None and cells[spans_column].strip():
                record: dict[str, Any] = {"spans": parse(cells[spans_column])}
                if covers_column is not None:
                    record["covers"] = cells[covers_column].split() or None
                labels.read_spans(row, record, reading)
            yield row
        except Refused as error:
            yield Problem(line, str(error))
