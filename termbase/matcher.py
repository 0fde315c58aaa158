"""Find dictionary terms in text: whole tokens, in any letter case, at code-point offsets."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, compress, count, repeat
from operator import contains
from typing import NamedTuple

from annotation.spans import tokenize

MAX_TERM_LENGTH = 200

# Characters that `lower` folds completely. On lines made of these, the pattern below gives the
# tokens of `tokenize` several times faster.
_NOT_PLAIN = re.compile(r"[^\t\n\r -~\xa0-§©«-®°±¶·»¿-Þà-ÿ–—‘’“”•€]")
_LETTER = "[a-z0-9à-öø-ÿ]"
_PLAIN_TOKEN = re.compile(
    rf"([^\s](?:(?<={_LETTER}){_LETTER}*+(?:(?:'(?=[a-zà-öø-ÿ])|[.,](?<=\d.)(?=\d)){_LETTER}++)*+)?+)"
)


class Match(NamedTuple):
    start: int
    end: int
    types: tuple[str, ...]
    key: str


def split(text: str) -> tuple[list[str], list[int]]:
    """Return the folded tokens and their edges: token i is `edges[2*i]` to `edges[2*i + 1]`."""
    words: list[str] = []
    edges: list[int] = []
    at = 0
    while at < len(text):
        odd = _NOT_PLAIN.search(text, at)
        line_start = max(text.rfind("\n", at, odd.start()), at) if odd else len(text)
        pieces = _PLAIN_TOKEN.split(text[at:line_start].lower().replace("’", "'"))
        words += pieces[1::2]
        edges += list(accumulate(map(len, pieces), initial=at))[1:-1]
        if not odd:
            break
        at = text.find("\n", odd.end()) + 1 or len(text)
        line = text[line_start:at]
        for start, end in tokenize(line):
            # The normal form of some marks, such as ´, holds a space, and keys are cut at spaces.
            word = unicodedata.normalize("NFKC", line[start:end]).replace(" ", "")
            words.append(word.casefold().replace("’", "'"))
            edges += line_start + start, line_start + end
    return words, edges


def fold(text: str) -> str:
    """The key of a term. Texts that differ only in case or spacing have the same key."""
    if text.isascii() and text.replace(" ", "").isalnum():
        return " ".join(text.lower().split())
    return " ".join(split(text)[0])


class Matcher:
    """A set of terms, each with one or more types. It keeps the types in the order given."""

    def __init__(self, terms: Iterable[tuple[str, str]] = (), *, folded: bool = False) -> None:
        """Take (text, type) pairs. `folded` says that the texts are keys already."""
        # The beginnings of longer terms are here too, with no types.
        self._types: dict[str, tuple[str, ...]] = {}
        self._single: dict[str, tuple[str, ...]] = {}
        self._second_words: defaultdict[str, set[str]] = defaultdict(set)
        self._size = 0
        shared: dict[tuple[str, ...], tuple[str, ...]] = {}  # few combinations, many terms
        for text, label in terms:
            key = text if folded else fold(text)
            known = self._types.get(key, ())
            if not key or label in known:
                continue
            self._size += not known
            types = (*known, label)
            self._types[key] = shared.setdefault(types, types)
            prefix = key.rpartition(" ")[0]
            if not prefix:
                self._single[key] = self._types[key]
                continue
            first, second, *_ = key.split(" ", 2)
            self._second_words[first].add(second)
            while prefix and prefix not in self._types:
                self._types[prefix] = ()
                prefix = prefix.rpartition(" ")[0]

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[tuple[str, str]]:
        """Every (key, type), from which an equal matcher can be built."""
        return ((key, label) for key, types in self._types.items() for label in types)

    def types_of(self, text: str) -> tuple[str, ...]:
        return self._types.get(fold(text), ())

    def find(self, text: str) -> list[Match]:
        """The longest terms, from left to right, with no overlap."""
        return list(map(Match._make, self.scan(text)))

    def scan(self, text: str) -> Iterator[tuple[int, int, tuple[str, ...], str]]:
        """`find` as plain tuples, which long documents notice."""
        words, edges = split(text)
        found = self._one_word_terms(words)
        for first, last, types, key in self._longer_terms(words):
            found[first] = (last, types, key)
        covered = -1
        for first in sorted(found):
            if first > covered:
                covered, types, key = found[first]
                yield edges[2 * first], edges[2 * covered + 1], types, key

    def find_all(self, text: str) -> list[Match]:
        """Every term, overlapping ones included, by start and then by end."""
        words, edges = split(text)
        found = [(first, *rest) for first, rest in self._one_word_terms(words).items()]
        return [
            Match(edges[2 * first], edges[2 * last + 1], types, key)
            for first, last, types, key in sorted([*found, *self._longer_terms(words)])
        ]

    # Most words start no term. Both searches pass over those without running Python code for each.

    def _one_word_terms(self, words: list[str]) -> dict[int, tuple[int, tuple[str, ...], str]]:
        single = self._single
        hits = compress(count(), map(single.__contains__, words))
        return {i: (i, single[words[i]], words[i]) for i in hits}

    def _longer_terms(self, words: list[str]) -> Iterator[tuple[int, int, tuple[str, ...], str]]:
        known = self._types
        possible = map(self._second_words.get, words, repeat(()))
        for first in compress(count(), map(contains, possible, words[1:])):
            key = words[first]
            for last in range(first + 1, len(words)):
                key = f"{key} {words[last]}"
                types = known.get(key)
                if types is None:
                    break
                if types:
                    yield first, last, types, key
