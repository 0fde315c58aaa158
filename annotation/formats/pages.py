"""Read pages from HTML files, WARC archives, WebPT's layout and tagshelf's own JSONL."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from email.message import Message
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any

from annotation.formats import limits
from annotation.formats.columns import checked_text
from annotation.formats.detect import Shape, head_of, shape_of
from annotation.formats.json_values import json_values
from annotation.formats.labels import listed
from annotation.formats.rows import Problem
from annotation.formats.sources import Allowance, Source, text_of
from annotation.formats.tables import read_table
from annotation.trees import Node
from foundation.errors import Refused, storable

_WEBPT_INDEX = re.compile(r"(?i)file[ _-]?id.*concept")
_TREE_KEYS = re.compile(r'"nodes"\s*:\s*\[\s*\{[^{}]*"tag"\s*:')
_HTML_KEY = re.compile(r'"html"\s*:')
_TITLE_KEY = re.compile(r'(?i)"(?:title|name|spans)"\s*:')
_HEAD_BYTES = 200_000
_OWN_URLS = "//link[@rel='canonical']/@href | //meta[@property='og:url']/@content"
_URL = re.compile(r"https?://[\w.-]+(?::\d{1,5})?(?:[/?][!-~]{0,1500})?", re.ASCII)
_WEBPT_SPLIT = re.compile(r"split-\d+\.json")


@dataclass
class PageRow:
    """A page and where it stood. `html` is empty for a page that came as a tree."""

    file: str
    place: str
    name: str
    nodes: list[Node]
    locators: dict[int, str] = field(default_factory=dict)
    html: bytes = b""
    url: str = ""
    source_id: str = ""
    interest: str = ""
    positives: frozenset[int] | None = None
    off_topic: bool = False


@dataclass
class Unreadable:
    file: str
    place: str
    reason: str


def holds_pages(source: Source) -> bool:
    match shape_of(source):
        case Shape.HTML | Shape.WARC:
            return True
        case Shape.JSON:
            head = head_of(source)
            has_only_html = _HTML_KEY.search(head) and not _TITLE_KEY.search(head)
            return bool(_TREE_KEYS.search(head) or has_only_html)
        case Shape.TABLE:
            from annotation.formats import webpt

            return _is_index(source) or webpt.is_node_csv(source)
    return False


def html_page(
    html: bytes, file: str, place: str = "", url: str = "", charset: str | None = None
) -> PageRow:
    from annotation import dom

    document = dom.parse(html, charset)
    if charset and (text := dom.decode(html, charset)) != dom.decode(html):
        html = text.encode()  # the HTTP header is not kept, so the bytes must stand alone
    name = document.title or url or PurePosixPath(file).name
    return PageRow(
        file,
        place,
        storable(name)[: limits.MAX_NAME_CHARACTERS],
        document.nodes,
        document.locators,
        html,
        checked_text(url, "URL", limits.MAX_URL_CHARACTERS) or _stated_url(html),
        source_id=url or file,
    )


def _stated_url(html: bytes) -> str:
    """The address that a saved page gives for itself, by which the catalogue tells sites apart."""
    from lxml import etree

    head = etree.HTML(html[:_HEAD_BYTES])
    stated: Any = [] if head is None else head.xpath(_OWN_URLS)
    return next((url for url in map(str.strip, stated) if _URL.fullmatch(url)), "")


def webpt_index(sources: Iterable[Source]) -> dict[str, tuple[str, str]]:
    """The interest and URL of each node file, by its name, from the meta.csv files."""
    index = {}
    for source in filter(_is_index, sources):
        for _, row in read_table(source, {"file_id": [], "concept": []}, {"url": []}):
            name = _path(source).parent / "csv" / f"{row['file_id']}.csv"
            index[str(name)] = row["concept"], row["url"]
    return index


def read_pages(source: Source, index: dict[str, tuple[str, str]]) -> Iterator[PageRow | Unreadable]:
    """The pages of one unpacked file. One that cannot be read does not stop the others."""
    if _is_index(source) or _WEBPT_SPLIT.fullmatch(_path(source).name):
        return
    try:
        if not holds_pages(source):
            raise Refused("This project holds web pages, and this file is not one.")
        match shape_of(source):
            case Shape.HTML:
                yield html_page(source.data, source.name)
            case Shape.WARC:
                yield from _archived_pages(source)
            case Shape.JSON:
                yield from _json_pages(source)
            case _:
                yield _node_page(source, *index.get(str(_path(source)), ("", "")))
    except Refused as error:
        yield Unreadable(source.name, "", str(error))


def _path(source: Source) -> PurePosixPath:
    return PurePosixPath(source.name)


def _is_index(source: Source) -> bool:
    return _path(source).name == "meta.csv" and bool(_WEBPT_INDEX.search(head_of(source)[:1000]))


def _node_page(source: Source, interest: str, url: str) -> PageRow:
    from annotation.formats import webpt

    page = webpt.read_page(source)
    file_id = _path(source).stem
    return PageRow(
        source.name,
        "",
        _name_of(page.nodes, url or file_id),
        _storable_nodes(page.nodes),
        url=checked_text(url, "URL", limits.MAX_URL_CHARACTERS),
        source_id=file_id,
        interest=interest,
        positives=page.positives,
    )


def _name_of(nodes: Iterable[Node], otherwise: str) -> str:
    heading = next((node.text for node in nodes if node.tag == "h1" and node.text), otherwise)
    return heading[: limits.MAX_NAME_CHARACTERS]


def _storable_nodes(nodes: Iterable[Node]) -> list[Node]:
    nodes = list(nodes)
    for node in nodes:
        checked_text(node.tag, f"tag of node {node.id}")
        checked_text(node.text, f"text of node {node.id}", limits.MAX_CELL_CHARACTERS)
    return nodes


def _archived_pages(source: Source) -> Iterator[PageRow | Unreadable]:
    for number, url, charset, html in _html_records(source):
        place = f"record {number}"
        try:
            yield html_page(html, source.name, place, url, charset)
        except Refused as error:
            yield Unreadable(source.name, place, f"{url[:200]}: {error}")


def _html_records(source: Source) -> Iterator[tuple[int, str, str | None, bytes]]:
    """The HTML that a crawl was served with status 200. Its other records are not pages."""
    from warcio.archiveiterator import ArchiveIterator

    from annotation.dom import MAX_BYTES

    allowance = Allowance(source)  # responses may be compressed too
    number = 0
    try:
        for number, record in enumerate(ArchiveIterator(BytesIO(source.data)), 1):
            http = record.http_headers
            if record.rec_type == "response" and http and http.get_statuscode() == "200":
                content_type = http.get_header("Content-Type", "text/html")
            elif record.rec_type == "resource":
                content_type = record.content_type or ""
            else:
                continue
            header = Message()
            header["Content-Type"] = content_type
            if "html" in header.get_content_subtype():
                html = record.content_stream().read(MAX_BYTES + 1)
                allowance.spend(len(html))
                if len(html) <= MAX_BYTES and record.raw_stream.limit > len(b"0\r\n\r\n"):
                    raise EOFError
                url = record.rec_headers.get_header("WARC-Target-URI", "")
                yield number, url, header.get_content_charset(), html
    except Refused:
        raise
    except Exception as error:  # warcio lets through whatever its parsers raise
        raise Refused(f"The WARC is damaged or cut short from record {number or 1} on.") from error


def _json_pages(source: Source) -> Iterator[PageRow | Unreadable]:
    unit, values = json_values(text_of(source))
    for value in values:
        place = f"{unit} {value[0]}"
        try:
            if isinstance(value, Problem):
                raise Refused(value.reason)
            yield _json_page(source.name, place, value[1])
        except Refused as error:
            yield Unreadable(source.name, place, str(error))


def _json_page(file: str, place: str, record: Any) -> PageRow:
    if not isinstance(record, dict) or not (record.get("nodes") or record.get("html")):
        raise Refused("A page's record needs “html” or “nodes”.")
    html = _text(record, "html", limits.MAX_CELL_CHARACTERS * 2).encode()
    url = _text(record, "url", limits.MAX_URL_CHARACTERS)
    if record.get("nodes"):
        page = _tree_page(file, place, listed(record["nodes"], "nodes"))
        page.html, page.url = html, url
    else:
        page = html_page(html, file, place, url)
    page.name = _text(record, "text") or page.name
    page.source_id = _text(record, "source_id", limits.MAX_URL_CHARACTERS) or page.source_id
    page.interest = _text(record, "interest")
    page.off_topic = record.get("off_topic") is True
    return page


def _tree_page(file: str, place: str, entries: list[Any]) -> PageRow:
    from annotation.dom import MAX_NODES
    from annotation.formats.webpt import in_document_order

    if len(entries) > MAX_NODES:
        raise Refused(f"The page has over {MAX_NODES:,} nodes. Split it into smaller pages.")
    by_id: dict[int, Node] = {}
    locators: dict[int, str] = {}
    for entry in entries:
        number = entry.get("id") if isinstance(entry, dict) else None
        if type(number) is not int or not 0 <= number < 10**9 or number in by_id:
            raise Refused("Each node needs a whole number of its own as “id”.")
        if not (entry.get("parent") is None or type(entry["parent"]) is int):
            raise Refused(f"The “parent” of node {number} must be an id, or null for the root.")
        text = _text(entry, "text", limits.MAX_CELL_CHARACTERS)
        by_id[number] = Node(number, entry.get("parent"), _text(entry, "tag"), text)
        locators[number] = _text(entry, "locator")
    nodes = in_document_order(by_id, "The page")
    page = PageRow(file, place, _name_of(nodes, f"{PurePosixPath(file).name}, {place}"), nodes)
    page.locators = {number: locator for number, locator in locators.items() if locator}
    if any(isinstance(entry.get("label"), bool) for entry in entries):
        page.positives = frozenset(entry["id"] for entry in entries if entry.get("label") is True)
    return page


def _text(record: dict[str, Any], name: str, limit: int = limits.MAX_NAME_CHARACTERS) -> str:
    value = record.get(name) or ""
    if not isinstance(value, str):
        raise Refused(f"“{name}” must be text.")
    return checked_text(value, f"field “{name}”", limit)
