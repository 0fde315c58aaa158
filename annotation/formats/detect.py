"""Tell a file's format from its name and, where the name says little, from its first lines."""

import re
from enum import Enum, auto
from itertools import islice

from annotation.formats import columns, tagged
from annotation.formats.sources import Source, decode, lines
from annotation.formats.tables import key


class Shape(Enum):
    TABLE = auto()
    JSON = auto()
    XML = auto()
    CONLL = auto()
    TEXT = auto()
    HTML = auto()
    WARC = auto()
    OTHER = auto()


_SUFFIXES = {
    Shape.JSON: ".json .jsonl .ndjson",
    Shape.XML: ".xml .rss .atom",
    Shape.CONLL: ".conll .conllu .iob .iob2 .bio",
    Shape.HTML: ".html .htm .xhtml",
    Shape.WARC: ".warc",
    Shape.OTHER: (
        ".xls .ods .numbers .pdf .doc .docx .parquet .tar .tgz .rar .7z .md .css .js .png .jpg "
        ".jpeg .gif .webp .avif .svg .ico .woff .woff2 .ttf .mp4"
    ),
}
_BY_SUFFIX = {suffix: shape for shape, listed in _SUFFIXES.items() for suffix in listed.split()}
_HEAD_BYTES = 16_384
# A title may well start with a bracket: [2 Pack] Phone Case.
_JSON = re.compile(r'\{\s*"[^\n]*?"\s*:|\[\s*(?:\{\s*"|"[^"\n]*"\s*[,\]])')
_HTML = re.compile(r"<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_XML = re.compile(r"<(?:\?xml|rss|feed)\b")
_TITLE_KEYS = {key(name) for name in columns.FIELDS["title"]}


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
    if head.startswith("<") and _HTML.search(head[:2000]):
        return Shape.HTML
    if _XML.match(head):
        return Shape.XML
    if _has_header(head):
        return Shape.TABLE
    if source.suffix != ".csv" and tagged.looks_like_conll(head):
        return Shape.CONLL
    return Shape.TABLE if source.suffix in (".csv", ".tsv", ".tab", ".xlsx") else Shape.TEXT


def head_of(source: Source) -> str:
    """The file's start. It may end in half a character, so only its ASCII can be trusted."""
    return decode(source.data[:_HEAD_BYTES]).lstrip().removeprefix("ï»¿")


def _has_header(head: str) -> bool:
    """Google's feeds and Excel's "Unicode text" are tables called .txt."""
    for line in islice(lines(head), 10):
        for separator in "\t,;|":
            keys = [key(cell) for cell in line.split(separator)]
            known = columns.KNOWN_KEYS.intersection(keys)
            if len(known) > 1 or (separator == "\t" and len(keys) > 1 and known & _TITLE_KEYS):
                return True
    return False
