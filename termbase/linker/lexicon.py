"""The dictionary as the linker sees it."""

import re
from collections.abc import Container, Iterable
from typing import NamedTuple

from annotation.codes import NO_INDUSTRY
from termbase.linker.vocabulary import ONE_NUMBER
from termbase.matcher import Matcher, fold
from termbase.spelling import other_number

NAMES = frozenset({"BN", "PL", "PI", "ME"})
NEVER_ALONE = frozenset({"PF", "OF", "FT"})

_POSSESSIVE = re.compile(r"['’](?<=\w.)[sS]\b")


class Sense(NamedTuple):
    """One dictionary entry for a text."""

    type: str
    industry: str = NO_INDUSTRY
    url: str = ""
    listed_as: str = ""  # the entry's key, if the text is that in the other number


class Lexicon:
    """The terms that the linker knows, each with its senses."""

    def __init__(self, entries: Iterable[tuple[str, Sense]]) -> None:
        """Take (key, sense) pairs; keys come from `matcher.fold`."""
        self.senses: dict[str, tuple[Sense, ...]] = {}
        for key, sense in entries:
            self.senses[key] = (*self.senses.get(key, ()), sense)
        self._add_other_numbers()
        self.matcher = Matcher(
            ((key, sense.type) for key, senses in self.senses.items() for sense in senses),
            folded=True,
        )
        self.possessives = {
            word for key in self.senses if "'s" in key for word in key.split() if "'s" in word
        }

    def _add_other_numbers(self) -> None:
        """A shop lists "Beanies", and an article says "a beanie". A name has only one form."""
        categories = {
            key: own
            for key, senses in self.senses.items()
            if (own := [sense for sense in senses if sense.type == "PC"])
        }
        for key, senses in categories.items():
            for form in other_number(key):
                if form not in categories and ONE_NUMBER.isdisjoint((key, form)):
                    inferred = [Sense("PC", each.industry, each.url, key) for each in senses]
                    self.senses[form] = (*self.senses.get(form, ()), *inferred)

    def inferred_from(self, keys: Iterable[str]) -> set[str]:
        """The texts that are known only as these terms in the other number."""
        return {
            form
            for key in keys
            for form in other_number(key)
            if form in self.senses and all(each.listed_as == key for each in self.senses[form])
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

    @property
    def term(self) -> str:
        """Its key in the dictionary."""
        return self.sense.listed_as or self.key
