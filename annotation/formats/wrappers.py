"""The records inside a JSON object, as APIs and data frames wrap them."""

import re
from typing import Any

from annotation.formats.columns import TITLE_KEYS
from annotation.formats.tables import key

LIST_KEYS = ("titles", "products", "items", "tasks", "data", "results", "rows", "records", "edges")

# Lists whose entries have names, but are parts of one product or page.
_PARTS = re.compile(
    "variants|variations|options|offers|images|media|categories|tags|labels|brands|attributes|"
    "reviews|nodes|errors"
)
_DEPTH = 4


def records_in(value: Any, is_alone: bool) -> list[Any]:
    """What `value` wraps, or else itself.

    An object that is alone in its file may have a name, such as the shop's, beside its products.
    """
    found = _wrapped(value, is_alone, _DEPTH)
    return [value] if found is None else found


def _wrapped(value: Any, is_alone: bool, depth: int) -> list[Any] | None:
    if not isinstance(value, dict) or not depth or isinstance(value.get("text"), str):
        return None
    if (rows := _rows_of_columns(value)) is not None:
        return rows
    is_named = _is_named(value)
    if is_named and not is_alone:
        return None
    inner = {key(name): each for name, each in value.items()}
    for name in LIST_KEYS:
        entries = inner.get(name)
        if not isinstance(entries, list):
            if (deeper := _wrapped(entries, is_alone and not is_named, depth - 1)) is not None:
                return deeper
        elif name == "edges":  # GraphQL
            return [edge.get("node") if isinstance(edge, dict) else edge for edge in entries]
        elif name in ("titles", "products") or not is_named or any(map(_is_named, entries[:1])):
            return entries
    records = [
        record
        for name, entries in value.items()
        if isinstance(entries, list)
        and not _PARTS.fullmatch(key(name))
        and any(map(_is_named, entries[:1]))
        for record in entries
    ]
    return records or None


def _is_named(value: Any) -> bool:
    return isinstance(value, dict) and any(
        isinstance(each, str) and key(name) in TITLE_KEYS for name, each in value.items()
    )


def _rows_of_columns(value: dict[str, Any]) -> list[Any] | None:
    """pandas writes {"title": {"0": "Mug"}, "id": {"0": 7}} unless it is told otherwise."""
    titles = next((column for name, column in value.items() if key(name) in TITLE_KEYS), None)
    if not isinstance(titles, dict) or not titles or not all(map(str.isdecimal, titles)):
        return None
    if not all(isinstance(each, dict) and each.keys() == titles.keys() for each in value.values()):
        return None
    return [{name: column[row] for name, column in value.items()} for row in titles]
