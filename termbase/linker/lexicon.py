"""The dictionary as the linker sees it."""

import re
from collections.abc import Container, Iterable
from typing import NamedTuple

from annotation.codes import NO_INDUSTRY
from termbase.matcher import Matcher, fold

NAMES = frozenset({"BN", "PL", "PI", "ME"})
NEVER_ALONE = frozenset({"PF", "OF", "FT"})

_POSSESSIVE = re.compile(r"['’](?<=\w.)[sS]\b")


class Sense(NamedTuple):
    """One dictionary entry for a text."""

    type: str
    industry: str = NO_INDUSTRY
    url: str = ""


class Lexicon:
    """The terms that the linker knows, each with its senses."""

    def __init__(self, entries: Iterable[tuple[str, Sense]]) -> None:
        """Take (key, sense) pairs; keys come from `matcher.fold`."""
        self.senses: dict[str, tuple[Sense, ...]] = {}
        for key, sense in entries:
            self.senses[key] = (*self.senses.get(key, ()), sense)
        self.matcher = Matcher(
            ((key, sense.type) for key, senses in self.senses.items() for sense in senses),
            folded=True,
        )
        self.possessives = {
            word for key in self.senses if "'s" in key for word in key.split() if "'s" in word
        }


def without_possessives(text: str, kept: Container[str] = ()) -> str:
    """Blank out the 's after names, so that "Makita's" matches Makita. Offsets stay the same.

    `kept` holds the folded words that belong to terms as they stand, such as "levi's".
    """

    def blank(ending: re.Match[str]) -> str:
        word = text[max(ending.start() - 40, 0) : ending.end()].split()[-1]
        is_name = not word.islower() and fold(word).split()[-1] not in kept
        return "  " if is_name else ending[0]

    return _POSSESSIVE.sub(blank, text)


class Part(NamedTuple):
    start: int
    end: int
    key: str
    sense: Sense
