"""The records of a JSON or JSONL text, one at a time."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson

from annotation.formats.rows import Problem
from annotation.formats.sources import lines
from annotation.formats.wrappers import LIST_KEYS, records_in
from foundation.errors import Refused

_SPACE = re.compile(r"[\s\ufeff]*")
_AFTER_ENTRY = re.compile(r"\s*(,?)\s*")
_FIRST_LINE = re.compile(r"[^\r\n]*")
# Python and pandas write NaN for an empty cell.
_decoder = json.JSONDecoder(parse_constant=lambda name: None)

Values = Iterator[tuple[int, Any] | Problem]


def parse(text: str) -> Any:
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        if "NaN" in text:
            with suppress(ValueError, RecursionError):
                return _decoder.decode(text)
        raise Refused(f"This is not valid JSON: {error.msg} at character {error.colno}.") from None


def json_values(text: str) -> tuple[str, Values]:
    """Say whether the records are numbered by "line" or by "entry", and give them."""
    start = _skip(text, 0)
    if text.startswith("[", start):
        return "entry", _array(text, start)
    first_line = _FIRST_LINE.match(text, start)
    assert first_line
    # A record spread over several lines opens with a line that does not close it.
    if first_line[0].rstrip().endswith(("{", "[", ",")) and not first_line[0].endswith("},"):
        return "entry", _documents(text, start)
    if _skip(text, first_line.end()) == len(text) and first_line[0]:
        return "entry", _documents(text, start)
    with suppress(Refused):
        if _value(text, start)[1] > first_line.end():
            return "entry", _documents(text, start)
    return "line", _lines(text)


def _lines(text: str) -> Values:
    for number, line in enumerate(lines(text), 1):
        if not line.isspace():
            try:
                value = parse(line.lstrip("\ufeff"))  # joined files keep their marks
            except Refused as error:
                yield Problem(number, str(error))
                continue
            if type(value) is dict and "text" not in value and value.keys() & LIST_KEYS:
                yield from ((number, record) for record in records_in(value, is_alone=False))
            else:
                yield number, value


def _array(text: str, start: int) -> Values:
    """Decode entry by entry: a whole array as objects takes ten times its text's memory."""
    number, position = 0, _skip(text, start + 1)
    while not text.startswith("]", position):
        value, position = _value(text, position)
        number += 1
        yield number, value
        after = _AFTER_ENTRY.match(text, position)
        assert after
        position = after.end()
        if not after[1] and not text.startswith("]", position):
            raise _invalid(text, position, "Expecting “,” or “]”")
    if (position := _skip(text, position + 1)) < len(text):
        raise _invalid(text, position, "Text follows the end of the list")


def _documents(text: str, position: int) -> Values:
    """Objects one after another; one such as {"products": [...]} stands for its list."""
    number = 0
    while position < len(text):
        value, position = _value(text, position)
        position = _skip(text, position)
        for record in records_in(value, is_alone=not number and position == len(text)):
            number += 1
            yield number, record


def _value(text: str, position: int) -> tuple[Any, int]:
    try:
        return _decoder.raw_decode(text, position)
    except json.JSONDecodeError as error:
        raise _invalid(text, error.pos, error.msg) from None
    except (RecursionError, ValueError):
        raise _invalid(text, position, "A value is nested too deeply or is too long") from None


def _skip(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    assert match
    return match.end()


def _invalid(text: str, position: int, reason: str) -> Refused:
    line = text.count("\n", 0, position) + 1
    column = position - text.rfind("\n", 0, position)
    return Refused(f"The JSON breaks at line {line:,}, column {column:,}: {reason}.")
