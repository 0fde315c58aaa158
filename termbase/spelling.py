"""Spelling variants: t-shirt, T shirt and t-shirts are one term written three ways."""

import re
import unicodedata
from functools import lru_cache

from termbase.english import words

# Without the s, these name something else.
_NO_SINGULAR = words("glasses shorts tights darts clothes arms flats goods news")
_SINGULARS = {
    "atlases": "atlas",
    "bookshelves": "bookshelf",
    "booties": "bootie",
    "buses": "bus",
    "calves": "calf",
    "canvases": "canvas",
    "cds": "cd",
    "children": "child",
    "chilies": "chili",
    "feet": "foot",
    "gases": "gas",
    "geese": "goose",
    "halves": "half",
    "headscarves": "headscarf",
    "knives": "knife",
    "leaves": "leaf",
    "lenses": "lens",
    "loaves": "loaf",
    "men": "man",
    "mice": "mouse",
    "penknives": "penknife",
    "scarves": "scarf",
    "shelves": "shelf",
    "teeth": "tooth",
    "thermoses": "thermos",
    "tvs": "tv",
    "women": "woman",
}
_PLURALS = {singular: plural for plural, singular in _SINGULARS.items()}
# A mark between digits tells 1.5 from 15, and 1 / 2 from 12. So does + in "S8+".
_IGNORED = re.compile(r"[\u0300-\u036f']|(?<!\d)[ ./_–-]+|[ ./_–-]++(?!\d)")


def variant_key(key: str) -> str:
    """What all spellings of a folded term have in common. It is for comparing, not for showing."""
    start, _, last = key.rpartition(" ")
    return _IGNORED.sub("", unicodedata.normalize("NFD", f"{start} {stem(last)}".lstrip())) or key


def stem(word: str) -> str:
    """The same for a noun and its plural: battery, batteries -> battery; axe, axes -> ax."""
    if word in _NO_SINGULAR or not word.isalpha():
        return word
    if is_plural(word):
        word = _SINGULARS.get(word, word[:-1])
    if word.endswith(("che", "she", "sse", "xe")) or (word.endswith("oe") and len(word) > 4):
        return word[:-1]
    return word[:-2] + "y" if word.endswith("ie") else word


def is_plural(word: str) -> bool:
    regular = len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us"))
    return word in _SINGULARS or (regular and word not in _PLURALS)


def other_number(text: str) -> list[str]:
    """A lower-case text with its last word in the other number.

    Spelling cannot tell "hoodies" from "batteries", so some forms may be no words.
    """
    start, space, last = text.rpartition(" ")
    return [f"{start}{space}{form}" for form in _other_number(last)]


@lru_cache(maxsize=50_000)
def _other_number(word: str) -> tuple[str, ...]:
    if is_plural(word):
        return _singulars(word)
    plurals = {_PLURALS.get(word, word), f"{word}s", f"{word}es", f"{word[:-1]}ies"}
    return tuple(sorted(form for form in plurals if is_plural(form) and word in _singulars(form)))


def _singulars(plural: str) -> tuple[str, ...]:
    if plural in _SINGULARS:
        return (_SINGULARS[plural],)
    forms = (plural[:-1], plural[:-2], f"{plural[:-3]}y")
    return tuple(form for form in forms if stem(form) == stem(plural) and not is_plural(form))


def number_forms(text: str) -> set[str]:
    """The text as it is written, and in the other number."""
    return {text, *other_number(text.lower())}
