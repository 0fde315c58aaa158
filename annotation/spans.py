"""Tokens, spans and BIO tags. Offsets count code points, and the end is exclusive."""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from foundation.errors import Refused

Token = tuple[int, int]


class Span(NamedTuple):
    start: int
    end: int
    label: str


class Title(NamedTuple):
    """A product title. `spans` is None until it is labelled.

    `covers` names the types that its labeller looked for; None means all of them.
    """

    text: str
    industry: str = "na"
    spans: tuple[Span, ...] | None = None
    covers: frozenset[str] | None = None


UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]"
_TOKEN = regex.compile(
    # A word keeps its inner apostrophes and its decimal marks: men's, 1.5L, 1,000.
    # Anything else, scripts written without spaces included, is one grapheme a token.
    rf"{_LETTER}+(?:(?:['’](?=\p{{L}})|(?<=\d)[.,](?=\d)){_LETTER}+)*|(?=\S)\X",
    regex.VERSION1,
)


def tokenize(text: str, spans: Iterable[Span] = ()) -> list[Token]:
    """Cut a text into tokens, and cut those again wherever one of `spans` starts or ends."""
    tokens = [match.span() for match in _TOKEN.finditer(text)]
    edges = sorted({edge for span in spans for edge in (span.start, span.end)})
    if not edges:
        return tokens
    return [
        piece
        for start, end in tokens
        for piece in pairwise([start, *(edge for edge in edges if start < edge < end), end])
    ]


def to_bio(tokens: Sequence[Token], spans: Iterable[Span]) -> list[str]:
    """Give each token its IOB2 tag. The tokens must have been cut at the spans' edges."""
    tags = ["O"] * len(tokens)
    for span in spans:
        inside = [i for i, (start, end) in enumerate(tokens) if span.start <= start < span.end]
        for i in inside:
            tags[i] = f"{'B' if i == inside[0] else 'I'}-{span.label}"
    return tags


def from_bio(tokens: Sequence[Token], tags: Sequence[str]) -> list[Span]:
    """Read IOB1, IOB2, BILOU or IOBES tags back into spans."""
    spans: list[Span] = []
    running = None
    for (start, end), tag in zip(tokens, tags, strict=True):
        place, _, label = tag.partition("-")
        if label == running and place in "ILE":
            spans[-1] = Span(spans[-1].start, end, label)
        elif label:
            spans.append(Span(start, end, label))
        running = label if place in "BI" else None
    return spans


def check_spans(text: str, spans: Iterable[Span], labels: Collection[str] | None) -> list[Span]:
    """Return the spans in order and without outer white space, or say what is wrong with them."""
    checked = []
    for start, end, label in spans:
        if not 0 <= start < end <= len(text):
            raise Refused(
                f"Span {start}–{end} does not fit a text of {len(text)} characters: "
                "a span covers at least one character, and its end is exclusive."
            )
        if labels is not None and label not in labels:
            raise Refused(f"The type “{label}” is unknown. Use one of {', '.join(labels)}.")
        words = text[start:end]
        if words.isspace():
            raise Refused(f"Span {start}–{end} covers only white space.")
        start += len(words) - len(words.lstrip())
        checked.append(Span(start, start + len(words.strip()), label))
    checked.sort()
    for first, second in pairwise(checked):
        if second.start < first.end:
            raise Refused(
                f"Spans {first.start}–{first.end} and {second.start}–{second.end} overlap. "
                "A character belongs to one term at most."
            )
    return checked
