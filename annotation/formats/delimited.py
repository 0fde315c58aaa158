"""Records of a CSV or TSV text, kept apart even where an inch mark looks like a quote."""

import csv
import re
from collections import deque
from collections.abc import Iterator

from annotation.formats import limits
from annotation.formats.sources import lines
from foundation.errors import Refused

Record = tuple[int, list[str]]
"""A row's first line, counted from 1, and its cells."""

# Each stray quote makes the lines after it be read again. This keeps the total linear.
_REREAD_LINES = 100_000

csv.field_size_limit(limits.MAX_CELL_CHARACTERS)


def records(text: str, separator: str) -> Iterator[Record]:
    """Read quoted cells where the quotes pair up, and take the line literally where they do not."""
    unread = lines(text)
    put_back: deque[str] = deque()
    taken: list[str] = []

    def next_line() -> str:
        return put_back.popleft() if put_back else next(unread, "")

    def record_lines() -> Iterator[str]:
        yield taken[0]
        while line := next_line():
            taken.append(line)
            yield line

    number, reread, width = 1, 0, 0
    while line := next_line():
        cells = None
        if '"' in line:
            taken[:] = [line]
            cells = _quoted(record_lines(), separator)
            if cells is None or _are_whole_rows(taken, separator, {width, len(cells)}):
                cells = None
                put_back.extendleft(reversed(taken[1:]))
                reread += len(taken) - 1
                if reread > _REREAD_LINES + 10 * number:
                    raise Refused(f"The quote on line {number:,} is never closed. Close it.")
        height = len(taken) if cells else 1
        cells = cells or _line_cells(line, separator)
        yield number, cells
        number += height
        if any(cells):
            width = len(cells)


def _quoted(record_lines: Iterator[str], separator: str) -> list[str] | None:
    try:
        return next(
            csv.reader(record_lines, delimiter=separator, strict=True, skipinitialspace=True)
        )
    except csv.Error:
        return None


def _line_cells(line: str, separator: str) -> list[str]:
    """The cells of a line on its own. Quotes count only where they enclose a whole cell."""
    line = line.rstrip("\r\n")
    if '"' not in line:
        return line.split(separator)
    mark = re.escape(separator)
    # Some programs put quotes around a cell without doubling the inch marks in it.
    cell = rf'(?: *"((?:[^"]|""|(?<=\d)")*?)"|([^{mark}]*)){mark}'
    return [
        quoted.replace('""', '"') or plain for quoted, plain in re.findall(cell, line + separator)
    ]


def _are_whole_rows(taken: list[str], separator: str, widths: set[int]) -> bool:
    """Whether a quote has paired up with an inch mark further down, across complete rows."""
    if len(taken) == 1:
        return False
    found = {len(_line_cells(line, separator)) for line in taken if not line.isspace()}
    if len(found) > 1 or not found <= widths:
        return False
    if separator == "\t":  # text holds no tabs, so these are rows whatever the mark follows
        return True
    # Any lines are complete rows of one column, and a title on two lines may end in a number.
    if found == {1} and len(taken) == 2:
        return False
    return bool(re.search(rf'\d(?: |{re.escape(separator)})?"(?!")', taken[-1]))
