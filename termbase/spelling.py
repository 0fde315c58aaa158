"""Spelling variants: t-shirt, T shirt and t-shirts are one term written three ways."""

import re
import unicodedata

from termbase.english import words

# Their singular names something else.
_ALWAYS_PLURAL = words("glasses shorts tights darts clothes arms flats goods news lens canvas gas")
_IRREGULAR = {
    "calves": "calf",
    "children": "child",
    "feet": "foot",
    "geese": "goose",
    "halves": "half",
    "knives": "knife",
    "leaves": "leaf",
    "loaves": "loaf",
    "men": "man",
    "mice": "mouse",
    "scarves": "scarf",
    "shelves": "shelf",
    "teeth": "tooth",
    "women": "woman",
}
# A mark between digits tells 1.5 from 15, and 1 / 2 from 12. So does + in "S8+".
_IGNORED = re.compile(r"[\u0300-\u036f']|(?<!\d)[ ./_–-]+|[ ./_–-]++(?!\d)")


def variant_key(key: str) -> str:
    """What all spellings of a folded term have in common. It is for comparing, not for showing."""
    start, _, last = key.rpartition(" ")
    return _IGNORED.sub("", unicodedata.normalize("NFD", f"{start} {stem(last)}".lstrip())) or key


def stem(word: str) -> str:
    """The same for a noun and its plural: battery, batteries -> batteri; axe, axes -> ax."""
    if word in _ALWAYS_PLURAL or not word.isalpha() or len(word) < 3:
        return word
    word = _IRREGULAR.get(word, word)
    if word.endswith("s") and not word.endswith(("ss", "us")) and len(word) > 3:
        word = word[:-1]
    if word.endswith(("che", "she", "sse", "xe", "ie", "oe", "lense")):
        return word[:-1]
    return word[:-1] + "i" if word.endswith("y") else word


def number_forms(text: str) -> set[str]:
    """The text with its last word as written and in the singular. Some forms may be no words."""
    start, space, last = text.lower().rpartition(" ")
    forms = {last, _IRREGULAR.get(last, last), last[:-1], last[:-2], f"{last[:-3]}y"}
    wanted = stem(last)
    return {text, *(f"{start}{space}{form}" for form in forms if stem(form) == wanted)}
