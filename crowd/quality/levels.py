"""The five answers that a worker chooses from (Melli 2014, section 4.1)."""

from enum import IntEnum


class Level(IntEnum):
    DEFINITELY = 0
    LIKELY = 1
    MAYBE = 2
    UNLIKELY = 3
    NO = 4

    @property
    def label(self) -> str:
        return self.name.capitalize()

    @property
    def is_yes(self) -> bool:
        return self <= Level.LIKELY


NO, YES = 0, 1
CLASS_OF_LEVEL = tuple(int(level.is_yes) for level in Level)
