"""Tables as people save them: find the separator and the header, then give rows by line."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from annotation.formats import delimited, limits, workbooks
from annotation.formats.delimited import Record
from annotation.formats.sources import Source, load, text_of, unpack
from annotation.formats.writers import unescape_formula
from foundation.errors import Refused

Aliases = Mapping[str, Sequence[str]]

SEPARATORS = ",\t;|"

_EXCELS_HINT = re.compile(r'"?sep=([^\r\n"])"?(?=[\r\n])')
_HEAD_ROWS = 30
_HEAD_CHARACTERS = 200_000
_NOT_IN_KEYS = re.compile(r"[\W_]+")
_EXPONENT = re.compile(r"\d(?:[.,]\d{1,18})?[eE]\+?[01]?\d")
_GROUPED = re.compile(r"\+?([1-9]\d{0,2}([,.'’\s])(?:\d{2,3}\2){0,4}\d{3})(?:(?!\2)[.,]0+)?")
_UNGROUPED = re.compile(r"\+?(\d{1,18})(?:[.,]0+)?")


class Table(NamedTuple):
    """`rows` can be read once. None is empty or shorter than the header, but one may be longer."""

    header: list[str]
    rows: Iterator[Record]
    rows_above: int = 0  # such as a report's name and date
    is_set_off: bool = False  # an empty row stands above the header


class _Guess(NamedTuple):
    """Which of a table's first rows is its header. The greater guess is the better."""

    known_names: int
    width: int
    position: int


def key(name: str) -> str:
    """A column's name without case, spaces or punctuation."""
    return _NOT_IN_KEYS.sub("", name).casefold()


def open_table(source: Source, known: Collection[str], has_header: bool = True) -> Table:
    """Open a CSV, TSV or xlsx file. `known` holds the keys of the names that mark its header."""
    known = known if has_header else ()
    if source.is_workbook:
        guess, rows = _best_sheet(source, known)
    else:
        guess, rows = _best_separator(source, known)
    if not guess.width:
        raise Refused(f"{source.name} is empty.")
    if guess.width > limits.MAX_COLUMNS:
        raise Refused(f"{source.name} has more than {limits.MAX_COLUMNS:,} columns.")
    if not has_header:
        head = list(islice(rows, _HEAD_ROWS))
        width = min(limits.MAX_COLUMNS, max(len(cells) for _, cells in head))
        numbered = [f"column {i}" for i in range(1, width + 1)]
        return Table(numbered, _fitted(chain(head, rows), width))
    line, names = next(islice(rows, guess.position, None))
    header = [
        name.strip() or f"column {i}" for i, name in enumerate(names[: limits.MAX_COLUMNS], 1)
    ]
    # Joined exports and printed reports repeat their header.
    rows = (row for row in rows if row[1] != names)
    return Table(header, _fitted(rows, len(header)), guess.position, line > guess.position + 1)


def open_list(source: Source) -> Table:
    """Open a table of one column that has no header."""
    _, rows = (
        _best_sheet(source, ()) if source.is_workbook else _best_separator(source, (), is_list=True)
    )
    return Table(["column 1"], _fitted(rows, 1))


def _best_sheet(source: Source, known: Collection[str]) -> tuple[_Guess, Iterator[Record]]:
    """The sheet with the best header, followed by the other sheets that have the same one."""
    found = []
    for sheet in workbooks.sheets(source):
        rows = _filled(sheet)
        if head := list(islice(rows, _HEAD_ROWS)):
            found.append((_find_header(head, known), head, rows))
    if not found:
        return _Guess(0, 0, 0), iter(())
    best, best_head, best_rows = max(found, key=lambda sheet: sheet[0].known_names)
    continued = [
        chain(head[guess.position + 1 :], rows)
        for guess, head, rows in found
        if rows is not best_rows and head[guess.position][1] == best_head[best.position][1]
    ]
    return best, chain(best_head, best_rows, *continued)


def _best_separator(
    source: Source, known: Collection[str], is_list: bool = False
) -> tuple[_Guess, Iterator[Record]]:
    text = text_of(source)
    if hint := _EXCELS_HINT.match(text):
        text = text[hint.end() :]
    guesses = {}
    for separator in hint[1] if hint else SEPARATORS:
        head = _filled(delimited.records(text[:_HEAD_CHARACTERS], separator))
        guesses[separator] = _find_header(list(islice(head, _HEAD_ROWS)), known)
    separator = max(guesses, key=lambda each: guesses[each][:2])
    guess = guesses[separator]
    rows = _filled(delimited.records(text, separator))
    if guess.width == 1 or (is_list and guess.width):
        rows = _whole_lines(rows, text, guess.position, source.suffix == ".tsv")
    return guess, (
        (line, [unescape_formula(cell) if cell[:1] == "'" else cell for cell in cells])
        for line, cells in rows
    )


def _whole_lines(
    rows: Iterator[Record], text: str, position: int, is_tsv: bool
) -> Iterator[Record]:
    """In a table of one column, a comma belongs to the cell, quoted or not."""
    head = list(islice(rows, position + 1))
    cells = head[-1][1]
    if len(cells) > 1 and not all(map(str.strip, cells)):  # empty columns stand beside it
        return chain(head, rows)
    return _filled(delimited.records(text, "\t" if is_tsv else "\x1f"))


def _find_header(head: Sequence[Record], known: Collection[str]) -> _Guess:
    """The row with the most known names or, with none, the first that is as wide as most are."""
    if not head:
        return _Guess(0, 0, 0)
    widths = [sum(bool(cell.strip()) for cell in cells) for _, cells in head]
    names = [
        len({name for cell in cells if len(cell) < 100 and (name := key(cell)) in known})
        for _, cells in head
    ]
    if any(names):
        # A lone known word, such as a heading "Products", yields to a wider header below it.
        position = max(range(len(head)), key=lambda i: (names[i], min(widths[i], 2)))
    elif 2 * sum(len(cells) == 1 for _, cells in head) > len(head):
        return _Guess(0, 1, 0)  # a list, some of whose entries hold the separator
    else:
        usual = Counter(widths).most_common(1)[0][0]
        position = next(i for i, width in enumerate(widths) if width >= usual)
    return _Guess(names[position], widths[position], position)


def _filled(rows: Iterable[Record]) -> Iterator[Record]:
    return (row for row in rows if any(map(str.strip, row[1])))


def _fitted(rows: Iterable[Record], width: int) -> Iterator[Record]:
    for line, cells in rows:
        if len(cells) < width:
            cells = cells + [""] * (width - len(cells))
        elif len(cells) > width and not any(map(str.strip, cells[width:])):
            cells = cells[:width]
        yield line, cells


def check_width(cells: Sequence[str], header: Sequence[str]) -> None:
    if len(cells) > len(header):
        raise Refused(
            f"The row has {len(cells)} cells, but the header has {len(header)}. "
            "Put quotes around a cell that holds the separator."
        )


def find_column(header: Sequence[str], names: Iterable[str]) -> int | None:
    """The position of the first of `names` that the header has."""
    keys = [key(name) for name in header]
    for name in map(key, names):
        if keys.count(name) > 1:
            raise Refused(f"Two columns are called “{header[keys.index(name)]}”. Rename one.")
        if name in keys:
            return keys.index(name)
    return None


def list_names(header: Sequence[str]) -> str:
    shown = ", ".join(f"“{name[:40]}”" for name in header[:30])
    return shown + (f" and {len(header) - 30} more" if len(header) > 30 else "")


def read_table(
    file: Path | Source, required: Aliases, optional: Aliases | None = None
) -> Iterator[tuple[int, dict[str, str]]]:
    """Give each row's line and its stripped cells. Columns map a name to its other names."""
    wanted = {name: [name, *others] for name, others in {**required, **(optional or {})}.items()}
    known = {key(name) for names in wanted.values() for name in names}
    for source in unpack(load(file)):
        header, rows, *_ = open_table(source, known)
        columns = {name: find_column(header, names) for name, names in wanted.items()}
        if missing := [name for name in required if columns[name] is None]:
            raise Refused(
                f"{source.name} has no column called {list_names(missing)}. "
                f"Its columns are {list_names(header)}."
            )
        for line, cells in rows:
            try:
                check_width(cells, header)
            except Refused as error:
                raise Refused(f"{source.name}, line {line}: {error}") from None
            yield line, {name: "" if i is None else cells[i].strip() for name, i in columns.items()}


def whole_number(cell: str) -> int:
    """Read a count. As counts have no fractions, 1,234 and 1.234 can only mean 1234."""
    cell = cell.strip()
    if _EXPONENT.fullmatch(cell) and (number := Decimal(cell.replace(",", "."))) == int(number):
        return int(number)
    match = _GROUPED.fullmatch(cell) or _UNGROUPED.fullmatch(cell)
    if not match:
        raise Refused(f"“{cell[:40]}” is not a whole number of 0 or more.")
    return int(re.sub(r"\D", "", match[1]))
