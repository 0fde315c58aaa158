"""Records of a CSV or TSV text, kept apart even where an inch mark looks like a quote."""

import csv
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

    number, reread = 1, 0
    while line := next_line():
        cells = None
        if '"' in line:
            taken[:] = [line]
            cells = _quoted(record_lines(), separator)
            if cells is None or (separator == "\t" and _are_whole_rows(taken, len(cells))):
                cells = None
                put_back.extendleft(reversed(taken[1:]))
                reread += len(taken) - 1
                if reread > _REREAD_LINES + 10 * number:
                    raise Refused(f"The quote on line {number:,} is never closed. Close it.")
        if cells is None:
            yield number, line.rstrip("\r\n").split(separator)
            number += 1
        else:
            yield number, cells
            number += len(taken)


def _quoted(record_lines: Iterator[str], separator: str) -> list[str] | None:
    try:
        return next(
            csv.reader(record_lines, delimiter=separator, strict=True, skipinitialspace=True)
        )
    except csv.Error:
        return None


def _are_whole_rows(taken: list[str], width: int) -> bool:
    """Unquoted TSV can pair an inch mark with a quote some rows up; each line is then complete."""
    return len(taken) > 1 and all(
        line.count("\t") + 1 == width for line in taken if not line.isspace()
    )
