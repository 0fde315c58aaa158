"""Tell a file's format from its name and, where the name says little, from its first lines."""

import re
from enum import Enum, auto
from itertools import islice

from annotation.formats import columns, delimited, tagged
from annotation.formats.sources import Source, decode
from annotation.formats.tables import SEPARATORS, key


class Shape(Enum):
    TABLE = auto()
    JSON = auto()
    XML = auto()
    CONLL = auto()
    TEXT = auto()
    HTML = auto()
    WARC = auto()
    UNSUPPORTED = auto()  # may well hold titles, so it is never passed over in silence
    OTHER = auto()


_SUFFIXES = {
    Shape.JSON: ".json .jsonl .ndjson",
    Shape.XML: ".xml .rss .atom",
    Shape.CONLL: ".conll .conllu .iob .iob2 .bio",
    Shape.HTML: ".html .htm .xhtml",
    Shape.WARC: ".warc",
    Shape.UNSUPPORTED: ".xls .xlsb .ods .numbers .parquet .tar .tgz .rar .7z",
    Shape.OTHER: (
        ".pdf .doc .docx .md .css .js .png .jpg .jpeg .gif .webp .avif .svg .ico .woff .woff2 "
        ".ttf .mp4"
    ),
}
_BY_SUFFIX = {suffix: shape for shape, listed in _SUFFIXES.items() for suffix in listed.split()}
_HEAD_BYTES = 16_384
# A title may well start with a bracket: [2 Pack] Phone Case.
_JSON = re.compile(r'\{\s*"[^\n]*?"\s*:|\[\s*(?:\[\s*"|\{\s*"|"(?:[^"\\\n]|\\.)*"\s*(?:,|\]\s*$))')
_HTML = re.compile(r"(?is)(?:<[!?].{0,2000}?)?<(?:!doctype html|html|head|body)\b")
_XML = re.compile(r"<(?:\?xml|rss|feed)\b")
_ABOUT = re.compile(r"(?i)/(?:readme|licen[cs]e)(?:\.\w+)?$")


def shape_of(source: Source) -> Shape:
    if source.suffix in _BY_SUFFIX:
        return _BY_SUFFIX[source.suffix]
    if source.is_workbook:
        return Shape.TABLE
    head = head_of(source)
    if _JSON.match(head):
        return Shape.JSON
    if head.startswith("WARC/"):
        return Shape.WARC
    if _HTML.match(head):
        return Shape.HTML
    if _XML.match(head):
        return Shape.XML
    if source.suffix != ".csv" and tagged.looks_like_conll(head):
        return Shape.CONLL
    if source.suffix in (".csv", ".tsv", ".tab", ".xlsx"):
        return Shape.TABLE
    return Shape.TABLE if any(_is_table(head, each) for each in SEPARATORS) else Shape.TEXT


def takes_encoding(source: Source) -> bool:
    """Whether the file is text that does not say what its encoding is, as XML and xlsx do."""
    is_text = shape_of(source) in (Shape.TABLE, Shape.JSON, Shape.CONLL, Shape.TEXT)
    return is_text and not source.is_workbook


def is_side_file(source: Source) -> bool:
    """Whether this is something like a picture or a README in a zip or a folder."""
    is_member = "/" in source.name
    return is_member and (bool(_ABOUT.search(source.name)) or shape_of(source) == Shape.OTHER)


def head_of(source: Source) -> str:
    """The file's start, cut between two characters whether it is UTF-8 or UTF-16."""
    data = source.data
    ends = (
        end for end in range(_HEAD_BYTES, 0, -2) if not b"\x80" <= data[end : end + 1] < b"\xc0"
    )
    return decode(data[: next(ends, _HEAD_BYTES)], source.encoding).lstrip()


def _is_table(head: str, separator: str) -> bool:
    """Google's feeds and Excel's "Unicode text" are tables called .txt.

    A title such as "Dog Tag, Name, ID" looks like a header too, but the lines below do not fit it.
    """
    filled = (cells for _, cells in delimited.records(head, separator) if "".join(cells).strip())
    rows = list(islice(filled, 20))
    for position, cells in enumerate(rows[:10]):
        known = columns.KNOWN_KEYS.intersection(map(key, cells))
        is_tsv = separator == "\t" and len(cells) > 1
        if len(known) > 1 or (is_tsv and known & columns.TITLE_KEYS):
            below = rows[position + 1 :]
            fitting = sum(len(row) > 1 if is_tsv else len(row) == len(cells) for row in below)
            if len(known) == len(cells) or 2 * fitting >= max(len(below), 1):
                return True
    return False
