"""Files written as a stream of chunks, so that memory does not grow with their size."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from io import RawIOBase
from itertools import chain, islice
from typing import Any

import orjson

from annotation.formats import limits
from foundation.batching import batches

Cell = str | int | float | None

_CHUNK_ROWS = 500
# Apostrophes in front count too, so that taking one off always gives back the original.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?")
# Spreadsheets in many countries split at semicolons, which would start a new, unguarded cell.
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]|^ ')
# XML forbids these characters or changes them; xlsx spells them _xHHHH_.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_SPREADSHEET = f"{_SCHEMAS}/spreadsheetml/2006/main"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_MEDIA = "application/vnd.openxmlformats-officedocument.spreadsheetml"


def escape_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def csv_chunks(
    header: Sequence[str], rows: Iterable[Sequence[Cell]], bom: bool = False
) -> Iterator[bytes]:
    """UTF-8 CSV. Excel needs the byte-order mark; most other programs are better off without."""
    if bom:
        yield "\ufeff".encode()
    for batch in batches(chain([header], rows), _CHUNK_ROWS):
        yield "".join([",".join(map(_csv_cell, row)) + "\n" for row in batch]).encode()


def _csv_cell(cell: Cell) -> str:
    if not isinstance(cell, str):
        return "" if cell is None else str(cell)
    text = escape_formula(cell)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def jsonl_chunks(records: Iterable[Any], rows_per_chunk: int = _CHUNK_ROWS) -> Iterator[bytes]:
    for batch in batches(records, rows_per_chunk):
        chunk = b"\n".join(map(orjson.dumps, batch)) + b"\n"
        # Some readers of JSONL break lines at these too.
        for character in "\x85\u2028\u2029":
            chunk = chunk.replace(character.encode(), b"\\u%04x" % ord(character))
        yield chunk


def json_array_chunks(records: Iterable[Any]) -> Iterator[bytes]:
    yield b"["
    for number, batch in enumerate(batches(records, _CHUNK_ROWS)):
        yield (b",\n" if number else b"\n") + b",\n".join(map(orjson.dumps, batch))
    yield b"\n]\n"


class _Outlet(RawIOBase):
    """What zipfile has written since the last `take`."""

    def __init__(self) -> None:
        self.written = bytearray()

    def write(self, data: Any) -> int:
        self.written += data
        return len(data)

    def take(self) -> bytes:
        data, self.written = bytes(self.written), bytearray()
        return data


def zip_chunks(files: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, chunks in files:
            with archive.open(name, "w") as member:
                for chunk in chunks:
                    member.write(chunk)
                    yield outlet.take()
    yield outlet.take()


def xlsx_chunks(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    """A workbook whose text cells are typed as text, and so are never formulas.

    openpyxl cannot send a byte before its last row. Rows past Excel's limit go on further sheets.
    """
    return zip_chunks(_workbook_files(header, iter(rows)))


def _workbook_files(
    header: Sequence[str], rows: Iterator[Sequence[Cell]]
) -> Iterator[tuple[str, Iterable[bytes]]]:
    numbers: list[int] = []
    while (first := list(islice(rows, 1))) or not numbers:
        numbers.append(len(numbers) + 1)
        sheet = chain([header], first, islice(rows, limits.SHEET_ROWS - 2))
        yield f"xl/worksheets/sheet{numbers[-1]}.xml", _sheet(sheet)
    for name, xml in _workbook_index(numbers).items():
        yield name, [(_XML + xml).encode()]


def _sheet(rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    yield (
        f'{_XML}<worksheet xmlns="{_SPREADSHEET}"><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        '</sheetView></sheetViews><sheetFormatPr defaultColWidth="22" defaultRowHeight="15"/>'
        "<sheetData>"
    ).encode()
    for batch in batches(rows, _CHUNK_ROWS):
        yield "".join([f"<row>{''.join(map(_xlsx_cell, row))}</row>" for row in batch]).encode()
    yield b"</sheetData></worksheet>"


def _xlsx_cell(cell: Cell) -> str:
    if cell is None or cell == "":
        return "<c/>"
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return f"<c><v>{cell}</v></c>"
    text = _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", str(cell))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return f'<c t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'


def _workbook_index(sheets: Sequence[int]) -> dict[str, str]:
    def each(template: str) -> str:
        return "".join(template.format(number) for number in sheets)

    relationships = f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    return {
        "[Content_Types].xml": (
            f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Override PartName="/xl/workbook.xml" ContentType="{_MEDIA}.sheet.main+xml"/>'
            + each(
                '<Override PartName="/xl/worksheets/sheet{0}.xml" '
                f'ContentType="{_MEDIA}.worksheet+xml"/>'
            )
            + "</Types>"
        ),
        "_rels/.rels": (
            f'{relationships}<Relationship Id="rId1" Type="{_RELATIONS}/officeDocument" '
            'Target="xl/workbook.xml"/></Relationships>'
        ),
        "xl/workbook.xml": (
            f'<workbook xmlns="{_SPREADSHEET}" xmlns:r="{_RELATIONS}">'
            "<bookViews><workbookView/></bookViews><sheets>"
            + each('<sheet name="Sheet{0}" sheetId="{0}" r:id="rId{0}"/>')
            + "</sheets></workbook>"
        ),
        "xl/_rels/workbook.xml.rels": (
            relationships
            + each(
                f'<Relationship Id="rId{{0}}" Type="{_RELATIONS}/worksheet" '
                'Target="worksheets/sheet{0}.xml"/>'
            )
            + "</Relationships>"
        ),
    }
