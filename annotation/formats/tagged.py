"""Titles as words with tags: CoNLL and Hugging Face."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import Any

import regex

from annotation.formats import columns
from annotation.formats.labels import listed, span_of
from annotation.formats.rows import Problem, Reading, TitleRow
from annotation.formats.sources import lines
from annotation.spans import UNSPACED, Span, Token, check_spans, from_bio, to_bio, tokenize
from foundation.errors import Refused

_TAG = re.compile(r"O|[BILUES]-\S.*")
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
    head = [_cells(line) for line in islice(lines(text), 200) if not _is_comment(line)]
    tags = [cells[-1] if len(cells) > 1 else "" for cells in head if cells]
    tagged = sum(bool(_TAG.fullmatch(tag)) for tag in tags)
    # Titles can end in "U-Lock" or "E-Bike", but a file of them has neither O nor B-.
    return tagged > 0.9 * len(tags) and any(tag == "O" or tag[:2] in ("B-", "I-") for tag in tags)


def read_conll(text: str) -> Reading:
    return Reading("CoNLL", _conll_rows(text))


def _conll_rows(text: str) -> Iterator[TitleRow | Problem]:
    for block in _blocks(text):
        line = block[0][0]
        try:
            for number, cells in block:
                if len(cells) < 2 or not _TAG.fullmatch(cells[-1]):
                    line = number
                    raise Refused("A line needs a token first and a tag such as O or B-BN last.")
            words = [cells[0] for _, cells in block]
            row = columns.title_row(line, join_words(words))
            row.spans = spans_from_tags(row.text, words, [cells[-1] for _, cells in block])
            yield row
        except Refused as error:
            yield Problem(line, str(error))


def _blocks(text: str) -> Iterator[list[tuple[int, list[str]]]]:
    block: list[tuple[int, list[str]]] = []
    for number, line in enumerate(lines(text), 1):
        if _is_comment(line):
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
