"""The dictionary as the linker sees it."""

from collections.abc import Iterable
from typing import NamedTuple

from annotation.codes import NO_INDUSTRY
from termbase.matcher import Matcher

NAMES = frozenset({"BN", "PL", "PI", "ME"})
NEVER_ALONE = frozenset({"PF", "OF", "FT"})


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


class Part(NamedTuple):
    start: int
    end: int
    key: str
    sense: Sense
