"""The sheets of an xlsx file as rows of text, as the spreadsheet shows them."""

import datetime
import re
import warnings
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from annotation.formats import limits
from annotation.formats.delimited import Record
from annotation.formats.sources import Source
from foundation.errors import Refused

_PADDED = re.compile(r"0{2,}")


def sheets(source: Source) -> list[Iterator[Record]]:
    """The visible sheets. openpyxl parses with defusedxml, which refuses XML entities."""
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            workbook = openpyxl.load_workbook(
                BytesIO(source.data), read_only=True, data_only=True, keep_links=False
            )
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise _unreadable(source) from error
    return [_rows(sheet, source) for sheet in workbook.worksheets if sheet.sheet_state == "visible"]


def _rows(sheet: Any, source: Source) -> Iterator[Record]:
    sheet.reset_dimensions()  # many programs state a wrong size
    try:
        for number, cells in enumerate(sheet.iter_rows(max_row=limits.SHEET_ROWS), 1):
            if cells:
                yield number, [_shown(cell) for cell in cells[: limits.MAX_COLUMNS + 1]]
    except Exception as error:
        raise _unreadable(source) from error


def _shown(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return str(unescape(value))
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, int | float) and value == int(value):
        # A barcode typed as a number keeps its leading zeros only in the cell's format.
        padded = _PADDED.fullmatch(cell.number_format or "")
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    return str(value)


def _unreadable(source: Source) -> Refused:
    return Refused(f"{source.name} is not a readable xlsx file. Open it and save it again.")
