"""Google Merchant Center feeds in RSS or Atom."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

from annotation.formats import columns
from annotation.formats.rows import Layout, Problem, Reading, TitleRow
from annotation.formats.sources import Source
from foundation.errors import Refused

_GOOGLE = "{http://base.google.com/ns/1.0}"
_FIELDS = ["id", "title", "link", "brand", "product_type", "google_product_category", "gtin", "mpn"]


def read_feed(source: Source, layout: Layout) -> Reading:
    positions = columns.choose(_FIELDS, layout.columns)
    reading = Reading("Google Merchant Center", header=_FIELDS)
    reading.columns = {name: _FIELDS[i] for name, i in positions.items()}
    reading.id_kind = reading.columns.get("id", "")
    reading.rows = _rows(source, reading.columns)
    return reading


def _rows(source: Source, chosen: dict[str, str]) -> Iterator[TitleRow | Problem]:
    for line, values in _entries(source):
        if not values.get("product_type"):
            values["product_type"] = values.get("google_product_category", "")
        fields = {name: values.get(column, "") for name, column in chosen.items()}
        try:
            yield columns.title_row(line, fields.get("title", ""), fields)
        except Refused as error:
            yield Problem(line, str(error))


def _entries(source: Source) -> Iterator[tuple[int, dict[str, str]]]:
    from lxml import etree

    entries = etree.iterparse(
        BytesIO(source.data.lstrip()),
        tag=("{*}item", "{*}entry"),
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
    )
    found = False
    try:
        for _, entry in entries:
            dtd = None if found else entry.getroottree().docinfo.internalDTD
            if dtd is not None and dtd.entities():
                raise Refused("The feed declares XML entities, which are not read. Remove them.")
            found = True
            yield entry.sourceline or 0, _values(entry)
            entry.clear()
            while entry.getprevious() is not None:
                del entry.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise Refused(f"The XML is not well formed: {error.msg}.") from error
    if not found:
        raise Refused("The XML holds no RSS <item> and no Atom <entry>.")


def _values(entry: Any) -> dict[str, str]:
    """An entry's own children only, as shipping nests fields of the same names.

    Google's fields win, and those of extensions such as <media:title> come last.
    """
    values: dict[str, str] = {}
    children = [child for child in entry if isinstance(child.tag, str)]
    own = entry.tag.rpartition("}")[0]

    def rank(child: Any) -> tuple[bool, bool]:
        return not child.tag.startswith(_GOOGLE), child.tag.rpartition("}")[0] != own

    for child in sorted(children, key=rank):
        name = child.tag.rpartition("}")[2].lower()
        if name in _FIELDS and not values.get(name) and child.get("rel") in (None, "alternate"):
            # Programs that indent XML also wrap its long lines.
            text = " ".join(map(str.strip, "".join(child.itertext()).strip().split("\n")))
            values[name] = text or child.get("href", "")
    return values
