"""Tell a kind of product from the other words that lists and shops file products under."""

import re

from termbase import english
from termbase.english import words

# "Rain gear" is a kind of product and "gear" is none. Neither "needs" nor "hygiene needs" is one.
_UMBRELLAS = words(
    "gear equipment supplies accessories tools products materials goods misc miscellaneous"
)
_VAGUE = words("items essentials necessities needs basics extras things stuff must-haves list")
# Departments say who a product is for, where it is used or how it is sold.
_DEPARTMENTS = words(
    """men mens men's women womens women's ladies kids children boys girls baby unisex adults
    indoor indoors outdoor outdoors home garden kitchen bathroom bedroom office travel sports
    summer autumn fall winter sale clearance new featured bestsellers"""
)
_PLACE = re.compile(r"(?:on|off|in)-[a-z-]+")


def is_thing(name: str) -> bool:
    """Whether a lower-case name can be a kind of product, going by its words alone."""
    *before, last = name.split()
    if last in _VAGUE:
        return False
    return bool(before) or not (last in _UMBRELLAS or last in _DEPARTMENTS or _is_no_noun(last))


def _is_no_noun(word: str) -> bool:
    """The word list has no parts of speech, but a word's other forms give it away."""
    if word.endswith("ed"):
        return len(word) > 5 and english.is_known(f"{word[:-2]}ing")
    if word.endswith("ly"):
        return len(word) > 5 and any(map(english.is_everyday, (word[:-2], f"{word[:-1]}e")))
    in_grammar = word in english.SMALL_WORDS - english.AUXILIARIES
    return in_grammar or english.is_latin_adjective(word) or bool(_PLACE.fullmatch(word))
