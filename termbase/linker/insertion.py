"""Choose the mentions that get a link, and splice the links into the document."""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape
from typing import NamedTuple
from urllib.parse import quote_plus

from annotation.codes import NO_INDUSTRY
from foundation.errors import Refused
from termbase.linker.lexicon import NEVER_ALONE, Lexicon, Part
from termbase.linker.markup import Document
from termbase.linker.mentions import Mention, find_mentions

DEFAULT_TYPES = ("PI", "PL", "PC", "BN", "ME")
"""From the most specific to the least: a mention takes the URL of its most specific term."""

MAX_LENGTH = 20_000_000

_RANK = {code: rank for rank, code in enumerate(DEFAULT_TYPES)}
_WEB_URL = re.compile(r"https?://[^\s/?#\\\x00-\x1f][^\x00-\x1f\x7f]*", re.IGNORECASE)

Target = Callable[[Mention, str], str]
"""Gives the URL for a mention and its words, or "" if there is none."""


@dataclass(frozen=True)
class Rules:
    types: frozenset[str] = frozenset(DEFAULT_TYPES)
    industry: str = NO_INDUSTRY
    max_links: int | None = None
    first_only: bool = False
    blocked: frozenset[str] = frozenset()


class Link(NamedTuple):
    """`start` and `end` are offsets into the source."""

    start: int
    end: int
    text: str
    url: str


class Skipped(NamedTuple):
    text: str
    reason: str


class Plan(NamedTuple):
    links: list[Link]
    skipped: list[Skipped]


def check_length(length: int, limit: int = MAX_LENGTH) -> None:
    if length > limit:
        raise Refused(f"The document is over {limit // 1_000_000} MB. Link it in parts.")


def is_web_url(url: str) -> bool:
    return _WEB_URL.fullmatch(url) is not None


def fill_template(template: str, words: str) -> str:
    return template.replace("{query}", quote_plus(words)) if "{query}" in template else template


def by_specificity(mention: Mention) -> list[Part]:
    """The terms that can carry a link. Of two categories the later one is the head."""
    parts = [part for part in reversed(mention.parts) if part.sense.type not in NEVER_ALONE]
    return sorted(parts, key=lambda part: _RANK.get(part.sense.type, len(_RANK)))


def term_url(mention: Mention, words: str) -> str:
    for part in by_specificity(mention):
        if part.sense.url:
            return fill_template(part.sense.url, words)
    return ""


def plan_links(source: str, lexicon: Lexicon, rules: Rules, target: Target = term_url) -> Plan:
    """Decide on the links of an HTML document.

    Sponsored links that it has already count as mentions and towards the limit. Since a link
    changes nothing in the text, a second run comes to the same decisions and adds none.
    """
    document = Document(source)
    mentions = find_mentions(document.text, lexicon, rules.industry, rules.blocked)
    plan = Plan([], [])
    fresh, seen = [], set()
    for mention in mentions:
        if document.is_sponsored(mention.parts[0].start, mention.parts[-1].end):
            seen.add(mention.product)
        else:
            fresh.append(mention)
    room = len(fresh) if rules.max_links is None else rules.max_links - document.sponsored_links
    for mention in fresh:
        words = " ".join(document.text[mention.parts[0].start : mention.parts[-1].end].split())
        reason = mention.doubt or _broken_rule(mention, rules, seen)
        if not reason:
            place = _place(document, mention)
            if place is None:
                reason = "It is in a link, a heading, code or a form control, or a tag cuts it."
            elif len(plan.links) >= room:
                reason = "The page has as many links as the rules allow."
            elif is_web_url(url := target(mention, words)):
                plan.links.append(Link(*place, words, url))
                seen.add(mention.product)
                continue
            else:
                reason = "No product with a web address matches it, and there is no URL template."
        plan.skipped.append(Skipped(words, reason))
    return plan


def _broken_rule(mention: Mention, rules: Rules, seen: set[tuple[str, ...]]) -> str:
    if rules.types.isdisjoint([part.sense.type for part in mention.parts]):
        return "The rules do not link its type."
    if mention.key in rules.blocked:
        return "The rules block it."
    if rules.first_only and mention.product in seen:
        return "Only the first mention is linked."
    return ""


def _place(document: Document, mention: Mention) -> tuple[int, int] | None:
    """The whole mention or, where tags cut it, the longest stretch around its best term."""
    parts = mention.parts
    if whole := document.place(parts[0].start, parts[-1].end):
        return whole
    for part in by_specificity(mention):
        if document.place(part.start, part.end):
            start = next(
                p.start
                for p in parts
                if p.start <= part.start and document.place(p.start, part.end)
            )
            end = next(p.end for p in reversed(parts) if document.place(start, p.end))
            return document.place(start, end)
    return None


def _insertions(links: list[Link]) -> Iterator[tuple[int, str]]:
    for link in links:
        yield link.start, f'<a href="{escape(link.url)}" rel="sponsored">'
        yield link.end, "</a>"


def splice(source: str, links: list[Link]) -> str:
    pieces: list[str] = []
    at = 0
    for offset, tag in _insertions(links):
        pieces += source[at:offset], tag
        at = offset
    return "".join([*pieces, source[at:]])


def link_bytes(data: bytes, encoding: str, lexicon: Lexicon, rules: Rules) -> tuple[bytes, int]:
    """Link an encoded document. Return it, in the same encoding, with the number of new links."""
    source = data.decode(encoding, "replace")
    links = plan_links(source, lexicon, rules).links
    if source.encode(encoding, "replace") == data:
        return splice(source, links).encode(encoding, "xmlcharrefreplace"), len(links)
    # Some bytes would not survive decoding and encoding, so cut the bytes themselves.
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    pieces: list[bytes] = []
    cut = read = decoded = 0
    for offset, tag in _insertions(links):
        while decoded < offset and read < len(data):
            step = max((offset - decoded) // 2, 1)
            decoded += len(decoder.decode(data[read : read + step]))
            read += step
        # A broken sequence comes to light only with the character after it.
        position = read - len(source[offset:decoded].encode(encoding, "replace"))
        position -= len(decoder.getstate()[0])
        pieces += data[cut:position], tag.encode(encoding, "xmlcharrefreplace")
        cut = position
    return b"".join([*pieces, data[cut:]]), len(links)
