"""What the linker and the catalogue know about English words."""

from collections.abc import Mapping
from functools import cache

# Uses in pyspellchecker's subtitle corpus: "puma" has 260, "nike" 156 and "sony" 70.
_EVERYDAY = 200


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@cache
def _frequencies() -> Mapping[str, int]:
    from spellchecker import SpellChecker

    return SpellChecker(language="en").word_frequency.dictionary


def is_known(word: str) -> bool:
    """Whether a lower-case word is English at all, counting well-known names."""
    return word in _frequencies()


def _uses(word: str) -> int:
    return _frequencies().get(word, 0)


def is_everyday(word: str) -> bool:
    return _uses(word) >= _EVERYDAY


def is_latin_adjective(word: str) -> bool:
    """Whether it is like "seasonal", with an adverb, and unlike "sandal", with a plural."""
    return word.endswith(("al", "ive", "ous")) and _uses(f"{word}ly") > 10 * _uses(f"{word}s")


DETERMINERS = words(
    """a an the this these those my your his her its our their some any many several few each
    every another no both all much more most"""
)
PREPOSITIONS = words(
    """about above across after against along among around as at before behind below beside
    between by during for from in inside into like near of off on onto out outside over per plus
    since than through to under until up upon versus vs with within without"""
)
AUXILIARIES = words(
    """is are was were be been has have had do does did will would can could should shall may
    might must isn't aren't wasn't weren't hasn't doesn't don't didn't won't can't cannot"""
)
CONJUNCTIONS = words("and or but nor so that which who when while if because though although where")
PRONOUNS = words("i you we they he she it")
SMALL_WORDS = DETERMINERS | PREPOSITIONS | AUXILIARIES | CONJUNCTIONS | PRONOUNS
