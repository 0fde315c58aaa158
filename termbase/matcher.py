"""Find dictionary terms in text: whole tokens, in any letter case, at code-point offsets."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from annotation.spans import tokenize

# On Latin text this gives the tokens of `tokenize`, several times faster.
_LATIN_TOKEN = re.compile(r"([^\W_]+(?:(?:['’](?=[^\W\d_])|(?<=\d)[.,](?=\d))[^\W_]+)*|\S)")
_NOT_LATIN = re.compile(r"[^\t\n\r -~\xa0-\xb1\xb4-\xb8\xba\xbb\xbf-\u024f\u2010-\u2027€™]")


class Match(NamedTuple):
    start: int
    end: int
    types: tuple[str, ...]
    key: str


def _fold_case(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


def split(text: str) -> tuple[list[str], list[int]]:
    """Return the folded tokens and their edges: token i is `edges[2*i]` to `edges[2*i + 1]`."""
    if _NOT_LATIN.search(text):
        spans = tokenize(text)
        tokens = [text[start:end] for start, end in spans]
        edges = [edge for span in spans for edge in span]
    else:
        pieces = _LATIN_TOKEN.split(text)
        tokens = pieces[1::2]
        edges = list(accumulate(map(len, pieces[:-1])))
    return (_fold_case("\n".join(tokens)).split("\n") if tokens else []), edges


def fold(text: str) -> str:
    """The key of a term. Texts that differ only in case or spacing have the same key."""
    if text.isascii() and text.replace(" ", "").isalnum():
        return " ".join(text.lower().split())
    return " ".join(split(text)[0])


class Matcher:
    """A set of terms, each with one or more types. It keeps the types in the order given."""

    def __init__(self, terms: Iterable[tuple[str, str]] = (), *, folded: bool = False) -> None:
        """Take (text, type) pairs. `folded` says that the texts are keys already."""
        self._types: dict[str, tuple[str, ...]] = {}
        self._prefixes: set[str] = set()
        shared: dict[tuple[str, ...], tuple[str, ...]] = {}  # few combinations, many terms
        for text, label in terms:
            key = text if folded else fold(text)
            known = self._types.get(key, ())
            if not key or label in known:
                continue
            types = (*known, label)
            self._types[key] = shared.setdefault(types, types)
            prefix = key.rpartition(" ")[0]
            while prefix and prefix not in self._prefixes:
                self._prefixes.add(prefix)
                prefix = prefix.rpartition(" ")[0]

    def __len__(self) -> int:
        return len(self._types)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """Every (key, type), from which an equal matcher can be built."""
        return ((key, label) for key, types in self._types.items() for label in types)

    def types_of(self, text: str) -> tuple[str, ...]:
        return self._types.get(fold(text), ())

    def find(self, text: str) -> list[Match]:
        """The longest terms, from left to right, with no overlap."""
        found: list[Match] = []
        for match in self.find_all(text):
            if found and match.start == found[-1].start:
                found[-1] = match
            elif not found or match.start >= found[-1].end:
                found.append(match)
        return found

    def find_all(self, text: str) -> list[Match]:
        """Every term, overlapping ones included, by start and then by end."""
        words, edges = split(text)
        types, prefixes, final = self._types, self._prefixes, len(words) - 1
        found = []
        for first, key in enumerate(words):
            last = first
            while True:
                if key in types:
                    found.append(Match(edges[2 * first], edges[2 * last + 1], types[key], key))
                if last == final or key not in prefixes:
                    break
                last += 1
                key = f"{key} {words[last]}"
        return found
