"""Read the text of an HTML document, and remember where in the source each piece stands.

A tree parser would repair and rewrite the document. This only scans it, so that links can be
spliced in while everything else stays as it was.
"""

import re
from bisect import bisect_right
from collections import Counter
from html import unescape
from html.entities import html5
from typing import NamedTuple, cast

from annotation.trees import HEADINGS
from termbase.english import words

_MARKUP = re.compile(
    r"""<(?P<closing>/?)(?P<name>[a-zA-Z][^\s/>]*+)
         (?P<attributes>(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))*+)>?
      | <!--(?:-?>|.*?(?:--!?>|\Z))
      | <!\[CDATA\[.*?(?:]]>|\Z)
      | <[!?/][^>]*+>?
      | &(?P<entity>\#[0-9]{1,8}|\#[xX][0-9a-fA-F]{1,8}|[a-zA-Z][a-zA-Z0-9]{1,31});?""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
# A few old names need no semicolon, and may run into the next word: "&nbspsaw".
_OLD_ENTITY = re.compile(
    "&(?:{})?".format("|".join(sorted((n for n in html5 if n[-1] != ";"), key=len, reverse=True)))
)
_SPONSORED = re.compile(r"""\brel\s*=\s*["']?[\w ]{0,60}\bsponsored\b""", re.IGNORECASE)
_SCRIPT_MARK = re.compile(r"<!--|-->|</?script[\s/>]", re.IGNORECASE)
_RAW_END = {
    name: re.compile(rf"</{name}[\s/>]", re.IGNORECASE)
    for name in words("style textarea title xmp iframe noembed noframes noscript")
}
_OFF_LIMITS = HEADINGS | words(
    """a audio button canvas code datalist kbd label legend listing math meter object option
    output pre progress samp select summary svg template tt var video"""
)
_INLINE = words(
    """a abbr b bdi bdo big cite code data del dfn em font i ins kbd mark q s samp small span
    strike strong time tt u var wbr"""
)
BREAK = "\n¶\n"
"""Stands in the text where a block starts or ends. Being a token, it keeps terms apart."""


class Piece(NamedTuple):
    """A stretch of text and its source. Pieces of one run have no tag between them."""

    source_start: int
    source_end: int
    run: int
    free: bool
    sponsored: bool


class Document:
    def __init__(self, source: str) -> None:
        self.source = source
        self.sponsored_links = 0
        self._parts: list[str] = []
        self._length = 0
        self._starts: list[int] = []
        self._pieces: list[Piece] = []
        self._open: Counter[str] = Counter()
        self._run = 0
        self._sponsored = False
        self._scan()
        self.text = "".join(self._parts)

    def place(self, start: int, end: int) -> tuple[int, int] | None:
        """Where `text[start:end]` is in the source, if a link may be put around it."""
        i, j = self._piece_at(start), self._piece_at(end - 1)
        first, last = self._pieces[i], self._pieces[j]
        if not first.free or first.run != last.run:
            return None
        following = self._starts[j + 1] if j + 1 < len(self._starts) else self._length
        return (
            first.source_start + start - self._starts[i],
            last.source_end - (following - end),
        )

    def is_sponsored(self, start: int, end: int) -> bool:
        """Whether a sponsored link covers some of `text[start:end]` already."""
        if not self.sponsored_links:
            return False
        pieces = self._pieces[self._piece_at(start) : self._piece_at(end - 1) + 1]
        return any(piece.sponsored for piece in pieces)

    def _piece_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _add(self, text: str, source_start: int, source_end: int) -> None:
        self._starts.append(self._length)
        self._pieces.append(
            Piece(source_start, source_end, self._run, not self._open, self._sponsored)
        )
        self._parts.append(text)
        self._length += len(text)

    def _scan(self) -> None:
        source, at = self.source, 0
        while match := _MARKUP.search(source, at):
            if match.start() > at:
                self._add(source[at : match.start()], at, match.start())
            at = match.end()
            if match["entity"]:
                if match["entity"][0] != "#" and match[0][1:] not in html5:
                    at = cast(re.Match[str], _OLD_ENTITY.match(match[0])).end() + match.start()
                self._add(unescape(source[match.start() : at]), match.start(), at)
                continue
            self._run += 1
            if not match["name"]:
                continue
            name = match["name"].lower()
            if name not in _INLINE and self._parts and self._parts[-1] is not BREAK:
                self._add(BREAK, at, at)
                self._run += 1
            if match["closing"]:
                self._close(name)
            elif name in _OFF_LIMITS:
                self._enter(name, match["attributes"])
            else:
                at = _after_raw_text(source, name, at)
        if at < len(source):
            self._add(source[at:], at, len(source))

    def _enter(self, name: str, attributes: str) -> None:
        if name == "a":
            self._sponsored = bool(_SPONSORED.search(attributes))
            self.sponsored_links += self._sponsored
        if name in HEADINGS:
            self._open["h1"] = 1
        elif name in ("a", "button", "option", "select"):  # these never nest
            self._open[name] = 1
        elif not (name in ("svg", "math") and attributes.endswith("/")):
            self._open[name] += 1

    def _close(self, name: str) -> None:
        if name not in _OFF_LIMITS:
            return
        if name == "a":
            self._sponsored = False
        if name in ("select", "datalist"):
            del self._open["option"]
        name = "h1" if name in HEADINGS else name
        self._open[name] -= 1
        if self._open[name] <= 0:
            del self._open[name]


def _after_raw_text(source: str, name: str, at: int) -> int:
    """Skip the content of an element inside which nothing is markup."""
    if name == "script":
        # Inside a comment, a script may write out another script's tags.
        commented = nested = False
        for mark in _SCRIPT_MARK.finditer(source, at):
            if mark[0] == "<!--":
                commented = True
            elif mark[0] == "-->":
                commented = nested = False
            elif mark[0][1] != "/":
                nested = commented
            elif nested:
                nested = False
            else:
                return mark.start()
        return len(source)
    if name in _RAW_END:
        end = _RAW_END[name].search(source, at)
        return end.start() if end else len(source)
    return len(source) if name == "plaintext" else at
