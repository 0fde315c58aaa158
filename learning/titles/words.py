"""What can be said about a word without its title: spelling, shape and word class."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np

_DIGITS = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d_]+")
_SHORTEST_STEM = 4


class Spelling(NamedTuple):
    word: str
    pattern: str  # numbers blanked: 0gb
    shape: str  # letters blanked too: 0a
    case: str
    length: str
    prefix2: str
    prefix3: str
    prefix4: str
    suffix2: str
    suffix3: str
    suffix4: str


# "known" says whether the classes hold the word or only its stem. They run from broad to narrow.
TRAITS = (*Spelling._fields, "known", "class1", "class2", "class3", "class4")


def spelling(token: str) -> Spelling:
    word = token.lower().replace("’", "'")
    if word.isalpha():
        pattern, shape = word, "a"
    else:
        pattern = _DIGITS.sub("0", word)
        shape = _LETTERS.sub("a", pattern)[:6]
    case = "a" if token.islower() else "A" if token.isupper() else "Aa" if token.istitle() else "aA"
    return Spelling(
        word,
        pattern,
        shape,
        case if shape == "a" else case + shape,
        f"{shape}{min(len(word), 10)}",
        word[:2],
        word[:3],
        word[:4],
        word[-2:],
        word[-3:],
        word[-4:],
    )


@lru_cache(maxsize=100_000)
def hashed_traits(token: str) -> bytes:
    """The traits as 32-bit numbers. Words repeat, so most tokens cost one cache look-up."""
    spelled = spelling(token)
    traits = (*spelled, *_classes(spelled.word, spelled.shape))
    return np.array([text_hash(trait) for trait in traits], dtype=np.uint32).tobytes()


def text_hash(text: str) -> int:
    return crc32(text.encode("utf-8", "surrogatepass"))


def _classes(word: str, shape: str) -> tuple[str, ...]:
    table = _word_classes()
    if word in table:
        return ("word", *table[word])
    if shape.startswith("a"):
        for length in range(min(len(word) - 1, 12), _SHORTEST_STEM - 1, -1):
            if word[:length] in table:
                return ("stem" if len(word) - length < 3 else "start", *table[word[:length]])
    return (shape,) * 5


@cache
def _word_classes() -> dict[str, list[str]]:
    """Clusters of English words by meaning, so that "teal" gains from labels on "navy"."""
    with np.load(Path(__file__).parent / "data" / "word-classes.npz") as stored:
        words, classes = stored["words"].astype(str), stored["classes"].astype(str)
    return dict(zip(words.tolist(), classes.tolist(), strict=True))
