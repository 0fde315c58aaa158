"""Files written as a stream of chunks, so that memory does not grow with their size."""

import re
import tempfile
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
    """A workbook, built on disk and then sent. Rows past Excel's limit go on further sheets."""
    from openpyxl import Workbook

    workbook, unwritten = Workbook(write_only=True), iter(rows)
    while (first := list(islice(unwritten, 1))) or not workbook.worksheets:
        sheet = workbook.create_sheet()
        sheet.freeze_panes = "A2"
        sheet.sheet_format.defaultColWidth = 22
        for row in chain([header], first, islice(unwritten, limits.SHEET_ROWS - 2)):
            sheet.append([_text_cell(sheet, c) if isinstance(c, str) else c for c in row])
    with tempfile.TemporaryFile() as file:
        workbook.save(file)
        file.seek(0)
        while chunk := file.read(limits.MEGABYTE):
            yield chunk


def _text_cell(sheet: Any, text: str) -> Any:
    text = _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", text)
    if not text.startswith(("=", "#")):
        return text or None
    from openpyxl.cell import WriteOnlyCell

    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # openpyxl would take it for a formula, or an error such as #N/A
    return cell
