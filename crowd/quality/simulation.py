"""Simulated workers, for the demo, the tests and the benchmarks."""

from random import Random
from typing import NamedTuple

from crowd.quality.levels import Level


class Profile(NamedTuple):
    sensitivity: float
    specificity: float
    seconds: float = 4.0

    def answer(self, truth: bool, rng: Random) -> Level:
        """Workers hedge more often when they are wrong."""
        right = rng.random() < (self.sensitivity if truth else self.specificity)
        firm = rng.random() < (0.7 if right else 0.4)
        if truth == right:
            return Level.DEFINITELY if firm else Level.LIKELY
        return Level.NO if firm else rng.choice([Level.UNLIKELY, Level.MAYBE])


CAREFUL = Profile(0.93, 0.9)
ALWAYS_YES = Profile(1.0, 0.0)
RANDOM = Profile(0.5, 0.5)
TOO_FAST = Profile(0.55, 0.55, seconds=0.4)
