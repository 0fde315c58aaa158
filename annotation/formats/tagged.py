"""Titles as words with tags: CoNLL and Hugging Face."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Any

import regex

from annotation.formats import columns
from annotation.formats.delimited import Record
from annotation.formats.labels import listed, span_of
from annotation.formats.rows import Problem, Reading, TitleRow
from annotation.formats.sources import lines
from annotation.spans import UNSPACED, Span, Token, check_spans, from_bio, to_bio, tokenize
from foundation.errors import Refused

_TAG = re.compile(r"O|[BILUES]-\S.*")
# Titles end in U-Lock, E-Bike or B-12, but a type's name is mostly in capitals.
_SURE_TAG = re.compile(r"O|I-.*|[BLUES]-[A-Z_]{2,}")
_HEADER = re.compile(r"(?i)(?:\S+\s+)?(?:tokens?|words?)\s.*\b(?:tags?|labels?|ner|ner_tags?)\s*")
_NO_SPACE_BEFORE = regex.compile(rf"[,;)\]]$|[{UNSPACED}]")
_NO_SPACE_AFTER = regex.compile(rf"[(\[]$|[{UNSPACED}]\p{{M}}*$")


def tagged_words(text: str, spans: Sequence[Span]) -> tuple[list[str], list[str]]:
    """Words and IOB2 tags. A code such as AX-200 stays whole unless a span ends inside it."""
    edges = {edge for span in spans for edge in (span.start, span.end)}
    words: list[Token] = []
    for start, end in tokenize(text, spans):
        if words and words[-1][1] == start and start not in edges:
            before, token = text[words[-1][0] : start], text[start:end]
            if not (_stands_alone(before) or _stands_alone(token)):
                words[-1] = (words[-1][0], end)
                continue
        words.append((start, end))
    return [text[start:end] for start, end in words], to_bio(words, spans)


def _stands_alone(word: str) -> bool:
    return bool(_NO_SPACE_BEFORE.match(word) or _NO_SPACE_AFTER.match(word))


def join_words(words: Sequence[str]) -> str:
    """The file has lost the title's spacing, so put spaces where people write them."""
    pieces = list(words[:1])
    for before, word in pairwise(words):
        is_glued = _NO_SPACE_AFTER.search(before) or _NO_SPACE_BEFORE.match(word)
        pieces.append(word if is_glued else f" {word}")
    return "".join(pieces)


def words_of(tokens: Any) -> list[str]:
    if not all(isinstance(word, str) for word in listed(tokens, "tokens")):
        raise Refused("“tokens” must be a list of words.")
    return list(tokens)


def are_tags(value: Any) -> bool:
    is_filled = isinstance(value, list) and len(value) > 0
    return is_filled and all(isinstance(tag, str) and _TAG.fullmatch(tag) for tag in value)


def spans_from_tags(text: str, words: Sequence[str], tags: Sequence[Any]) -> list[Span]:
    if len(words) != len(tags):
        raise Refused(f"There are {len(words)} tokens but {len(tags)} tags.")
    for tag in tags:
        if isinstance(tag, int):
            raise Refused("The tags are numbers, whose names the file lacks. Write them as B-BN.")
        if not isinstance(tag, str) or not _TAG.fullmatch(tag):
            raise Refused(f"{tag!r:.40} is not a tag. Tags look like O, B-BN and I-BN.")
    tokens, position = [], 0
    for word in words:
        if (start := text.find(word, position)) < 0:
            raise Refused(f"The token {word!r:.40} is not in the text.")
        position = start + len(word)
        tokens.append((start, position))
    return check_spans(text, [span_of(*span) for span in from_bio(tokens, tags)], None)


def looks_like_conll(text: str) -> bool:
    head = [cells for block in _blocks(text) for _, cells in block][:200]
    tags = [cells[-1] if len(cells) > 1 else "" for cells in head]
    if len(tags) < 2 or not _TAG.fullmatch(tags[0]):
        return False
    is_tagged = sum(bool(_TAG.fullmatch(tag)) for tag in tags) > 0.9 * len(tags)
    return is_tagged and ("\t" in text or any(map(_SURE_TAG.fullmatch, tags)))


def read_conll(text: str) -> Reading:
    return Reading("CoNLL", _conll_rows(text))


def _conll_rows(text: str) -> Iterator[TitleRow | Problem]:
    blocks = _blocks(text)
    head = list(islice(blocks, 20))
    token_column = 1 if all(map(_is_numbered, head)) else 0
    for block in chain(head, blocks):
        line = block[0][0]
        try:
            for number, cells in block:
                if len(cells) < token_column + 2 or not _TAG.fullmatch(cells[-1]):
                    line = number
                    raise Refused("A line needs a token first and a tag such as O or B-BN last.")
            words = [cells[token_column] for _, cells in block]
            row = columns.title_row(line, join_words(words))
            row.spans = spans_from_tags(row.text, words, [cells[-1] for _, cells in block])
            yield row
        except Refused as error:
            yield Problem(line, str(error))


def _is_numbered(block: list[Record]) -> bool:
    """CoNLL-U and GermEval number the tokens in a column before them."""
    numbers = [cells[0] if len(cells) > 2 else "" for _, cells in block]
    return any(numbers == [str(n + first) for n in range(len(block))] for first in (0, 1))


def _blocks(text: str) -> Iterator[list[Record]]:
    block: list[Record] = []
    for number, line in enumerate(lines(text), 1):
        if _is_comment(line) or (number == 1 and _HEADER.fullmatch(line[:200])):
            continue
        if cells := _cells(line):
            block.append((number, cells))
        elif block:
            yield block
            block = []
    if block:
        yield block


def _cells(line: str) -> list[str]:
    line = line.strip()
    return [cell.strip() for cell in line.split("\t")] if "\t" in line else line.split()


def _is_comment(line: str) -> bool:
    """`#` is also a token, and then its line ends with a tag."""
    return line.startswith("-DOCSTART-") or (
        line.startswith("# ") and not _TAG.fullmatch(_cells(line)[-1])
    )
