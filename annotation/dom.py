"""HTML to the pruned, collapsed tree of Li et al. (2023, appendix A), as WebPT holds it.

Only leaves have text. Links and emphasis melt into the text around them. Text that shares its
element with other children becomes a `text` leaf, or a `br` leaf if it follows a line break.
"""

import codecs
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from bs4 import BeautifulSoup, NavigableString, Tag, UnicodeDammit, UnusualUsageWarning
from bs4.dammit import EncodingDetector
from bs4.element import PreformattedString

from annotation.trees import HEADINGS, Node
from foundation.errors import Refused

MAX_BYTES = 20_000_000
MAX_ELEMENTS = 200_000
MAX_DEPTH = 1_000
MAX_NODES = 20_000

ROOT = "ROOT"

_PRUNED = frozenset({
    "title", "script", "style", "noscript", "template", "svg", "math", "canvas", "iframe",
    "object", "video", "audio", "noframes", "noembed", "datalist", "rt", "rp", "header", "footer",
})  # fmt: skip
# Inside these, a header names one entry (often a product) and is not the page's banner.
_ENTRIES = frozenset({"article", "section", "li"})
_MELTED = frozenset({
    "a", "i", "em", "u", "s", "sub", "sup", "abbr", "acronym", "mark", "font", "big", "code", "tt",
    "kbd", "var", "dfn", "q", "ins", "bdi", "bdo", "nobr", "wbr", "ruby", "rb", "img", "picture",
    "source", "link", "meta",
})  # fmt: skip
# When one of these is empty (an icon, say), the text on both sides of it is still one line.
_INLINE = frozenset({"span", "strong", "b", "small", "svg", "script", "style", "noscript"})
# Wrappers that give way to their only child, where others lend it their tag.
_LISTS = frozenset({"ul", "ol", "dl"})
# Tags that say more about a node than that of a wrapper around it could.
_TELLING = HEADINGS | _LISTS | {"li", "p", "button", "nav"}
# The parser leaves content in the head when a page has no body tag, so the head is read too.
_RENAMED = {"b": "strong", "html": "div", "head": "div", "body": "div"}
_TAG_NAME = re.compile(r"[a-z][a-z0-9-]{0,59}")
_LOCATOR = re.compile(
    r"\(?(?:\(//(?P<tag>[a-z0-9-]+)\)\[(?P<nth>[1-9]\d{0,8})\])?"
    r"(?://text\(\)\)\[position\(\)>=(?P<first>[1-9]\d{0,8})"
    r" and position\(\)<=(?P<last>\d{1,9})\])?"
)
# Browsers read these labels as larger character sets, and pages rely on it.
_SUPERSETS = {
    "ascii": "windows-1252",
    "iso8859-1": "windows-1252",
    "iso8859-9": "windows-1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "big5hkscs",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}


class Document(NamedTuple):
    """A page's tree. Each node's locator is an XPath 1.0 expression for the original HTML."""

    title: str
    nodes: list[Node]
    locators: dict[int, str]


def decode(data: bytes, charset: str | None = None) -> str:
    """The text of an HTML file. `charset` is the one in its HTTP header, if there was one."""
    return _decoded(data, charset)[0]


def encoding_of(data: bytes, charset: str | None = None) -> str:
    """The name of the encoding that `decode` reads the file in."""
    return _decoded(data, charset)[1]


def _decoded(data: bytes, charset: str | None) -> tuple[str, str]:
    label = charset or EncodingDetector.find_declared_encoding(data, is_html=True) or "ascii"
    with suppress(LookupError, ValueError):
        label = codecs.lookup(label).name
    if label == "utf-8":  # as in a browser, a bad byte spoils only itself
        return data.decode("utf-8-sig", "replace"), label
    read = UnicodeDammit(data, user_encodings=["utf-8", _SUPERSETS.get(label, label)], is_html=True)
    return read.unicode_markup or "", read.original_encoding or "utf-8"


def parse(data: bytes, charset: str | None = None) -> Document:
    """Read a page. One that has no text, or is past a limit, is refused."""
    soup = _soup(data, charset)
    top = _simplify(soup)
    if top is None:
        raise Refused(
            "The page has no text outside its header, footer and scripts. If scripts build it, "
            "open it in a browser and save it from there."
        )
    nodes: list[Node] = []
    locators = {}
    is_wrapper = top.children and top.tag not in _LISTS
    root = _Draft(ROOT, "/html", children=top.children if is_wrapper else [top])
    stack: list[tuple[_Draft, int | None]] = [(root, None)]
    while stack:
        draft, parent = stack.pop()
        node = Node(len(nodes), parent, draft.tag, draft.text)
        if node.id == MAX_NODES:
            raise Refused(f"The page has over {MAX_NODES:,} nodes. Split it into smaller pages.")
        nodes.append(node)
        locators[node.id] = draft.locator
        stack.extend((child, node.id) for child in reversed(draft.children))
    titles = (tag for tag in soup.find_all("title", limit=20) if not tag.find_parent("svg"))
    return Document(next((_tidy(tag.get_text()) for tag in titles), ""), nodes, locators)


def resolve(data: bytes, locator: str, charset: str | None = None) -> str:
    """The text that a locator points to in the original HTML. For a leaf, that is its own text."""
    match = _LOCATOR.fullmatch(locator)
    if not locator or not (match or locator == "/html"):
        raise Refused(f"{locator[:80]!r} is not a locator. Use one from this page's export.")
    element: Tag = _soup(data, charset)
    missing = Refused(f"{locator} is not in this HTML. Use the file that the page came from.")
    if match and match["tag"]:
        found = element.find_all(match["tag"], limit=int(match["nth"]))
        if len(found) < int(match["nth"]):
            raise missing
        element = found[-1]
    texts = [item for item, _ in _walk(element) if isinstance(item, str)]
    if match and match["first"]:
        if len(texts) < int(match["last"]):
            raise missing
        texts = texts[int(match["first"]) - 1 : int(match["last"])]
    return _tidy("".join(texts))


class _BoundedSoup(BeautifulSoup):
    """Stops the parser as soon as a page is past a limit."""

    def reset(self) -> None:
        self.elements_read = 0
        super().reset()

    def handle_starttag(self, *args: Any, **kwargs: Any) -> Tag | None:
        self.elements_read += 1
        if self.elements_read > MAX_ELEMENTS:
            raise Refused(f"The page has over {MAX_ELEMENTS:,} elements. Split it into parts.")
        if len(self.tagStack) > MAX_DEPTH:
            raise Refused(
                f"The page nests elements over {MAX_DEPTH:,} deep. Look for tags left unclosed."
            )
        return super().handle_starttag(*args, **kwargs)


def _soup(data: bytes, charset: str | None) -> BeautifulSoup:
    if len(data) > MAX_BYTES:
        raise Refused(f"The page is over {MAX_BYTES // 10**6} MB. Save it without embedded media.")
    markup = decode(data, charset)
    if "\0" in markup[:1024] or markup.startswith("%PDF-"):
        raise Refused("The file is not HTML but a binary file. Save the page as HTML.")
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        return _BoundedSoup(markup, "lxml", multi_valued_attributes=None)


def _walk(top: Tag) -> Iterator[tuple[Tag | str, bool]]:
    """Yield (text or element, True) in document order, and (element, False) as each one ends."""
    stack = [(top, iter(top.contents))]
    while stack:
        child = next(stack[-1][1], None)
        if child is None:
            element, _ = stack.pop()
            if stack:
                yield element, False
        elif isinstance(child, Tag):
            yield child, True
            stack.append((child, iter(child.contents)))
        elif isinstance(child, NavigableString) and not isinstance(child, PreformattedString):
            yield str(child), True


def _tidy(text: str) -> str:
    """Collapse white space. Text that shows nothing becomes empty."""
    return " ".join(text.split()).strip(" \u200b\u200c\u200d\u2060\ufeff")


@dataclass(slots=True)
class _Draft:
    tag: str
    locator: str
    text: str = ""
    children: list["_Draft"] = field(default_factory=list)


class _Text(NamedTuple):
    """A text node of the HTML: its place in its element, and the number of the link around it."""

    place: int
    text: str
    link: int | None


@dataclass(slots=True)
class _Frame:
    """An element being read. `parts` holds its text, its children and the names of breaks."""

    tag: str
    locator: str
    texts_before: int
    pruned_before: int
    parts: list[_Text | _Draft | str] = field(default_factory=list)


def _simplify(soup: BeautifulSoup) -> _Draft | None:
    frames = [_Frame("div", "", 0, 0)]
    seen: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    pruning: Tag | None = None
    texts = pruned = 0
    for item, opens in _walk(soup):
        frame = frames[-1]
        if isinstance(item, str):
            texts += 1
            if pruning is None:
                link = seen["a"] if inside["a"] else None
                frame.parts.append(_Text(texts - frame.texts_before, item, link))
            else:
                pruned += 1
            continue
        name = item.name
        seen[name] += opens
        inside[name] += 1 if opens else -1
        if pruning is not None:
            if item is pruning:
                pruning = None
                if name not in _INLINE or item.get_text().strip():
                    frame.parts.append("text")
        elif name in _PRUNED and not (name == "header" and any(inside[e] for e in _ENTRIES)):
            pruning = item
        elif name in _MELTED or not _TAG_NAME.fullmatch(name):
            continue
        elif name == "br":
            frame.parts.append("br")
        elif opens:
            locator = f"(//{name})[{seen[name]}]"
            frames.append(_Frame(_RENAMED.get(name, name), locator, texts, pruned))
        else:
            frames.pop()
            if draft := _close(frame, whole=pruned == frame.pruned_before):
                frames[-1].parts.append(draft)
            elif name in _INLINE and pruned == frame.pruned_before:
                shift = frame.texts_before - frames[-1].texts_before
                blanks = [part for part in frame.parts if isinstance(part, _Text)][:1]
                frames[-1].parts.extend(b._replace(place=b.place + shift) for b in blanks)
            else:
                frames[-1].parts.append("br" if "br" in frame.parts else "text")
    return _close(frames[0], whole=False)


def _close(frame: _Frame, *, whole: bool) -> _Draft | None:
    """The node for a finished element. `whole` says that none of its text was pruned."""
    children: list[_Draft] = []
    tag = "text"
    for is_text, parts in groupby(frame.parts, key=lambda part: isinstance(part, _Text)):
        if is_text:
            run = [part for part in parts if isinstance(part, _Text)]
            children.extend(_leaves(run, tag, frame.locator))
            continue
        for part in parts:
            tag = part if isinstance(part, str) else "text"
            if isinstance(part, _Draft):
                children.append(part)
    if len(children) != 1:
        return _Draft(frame.tag, frame.locator, children=children) if children else None
    only = children[0]
    if only.tag in ("text", "br"):
        only.tag = frame.tag
        if whole:
            only.locator = frame.locator
    elif frame.tag in ("li", "nav") or not (frame.tag in _LISTS or only.tag in _TELLING):
        only.tag = frame.tag
    return only


def _leaves(run: list[_Text], tag: str, element: str) -> Iterator[_Draft]:
    """One leaf for a run of text, or one for each link if the run is nothing but links."""
    lines = [run]
    if all(part.link is not None or not part.text.strip() for part in run):
        lines = [list(parts) for _, parts in groupby(run, key=lambda part: part.link)]
    for line in lines:
        if text := _tidy("".join(part.text for part in line)):
            places = f"position()>={line[0].place} and position()<={line[-1].place}"
            yield _Draft(tag, f"({element}//text())[{places}]", text)
