"""Answers as the rules read them: who said what about which item."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

UNKNOWN = -1


class Vote(NamedTuple):
    item: Hashable
    worker: Hashable
    value: int
    seconds: float | None = None


@dataclass(frozen=True)
class Votes:
    """One row per answer, oldest first, with items and workers numbered from 0.

    A value is what a worker can say, and a class is what an item can be. They are the same
    thing except on the five-level scale, where five values speak for two classes.
    """

    items: list[Hashable]
    workers: list[Hashable]
    item: Ints
    worker: Ints
    value: Ints
    seconds: Floats  # NaN where the time is unknown
    counted: Flags  # an answer that does not count is still judged
    class_of_value: Ints
    gold: Ints  # each item's known class, or UNKNOWN

    @classmethod
    def of(
        cls,
        votes: Sequence[Vote],
        class_of_value: Iterable[int],
        gold: Mapping[Hashable, int] | None = None,
    ) -> "Votes":
        items, item = _numbered(vote.item for vote in votes)
        workers, worker = _numbered(vote.worker for vote in votes)
        return cls(
            items=items,
            workers=workers,
            item=item,
            worker=worker,
            value=np.array([vote.value for vote in votes], dtype=np.int64),
            seconds=np.array([vote.seconds for vote in votes], dtype=np.float64),
            counted=np.ones(len(votes), dtype=bool),
            class_of_value=np.array(list(class_of_value), dtype=np.int64),
            gold=np.array([(gold or {}).get(key, UNKNOWN) for key in items], dtype=np.int64),
        )

    @property
    def classes(self) -> int:
        return int(self.class_of_value.max()) + 1

    @property
    def graded(self) -> bool:
        """Whether the answers are on the five-level scale."""
        return len(self.class_of_value) > self.classes

    @property
    def said(self) -> Ints:
        """The class that each answer speaks for."""
        return self.class_of_value[self.value]

    @property
    def checked(self) -> Flags:
        """The items that can show who is right: they have a second answer or a known class."""
        return (np.bincount(self.item, self.counted) > 1) | (self.gold != UNKNOWN)

    def without(self, workers: Iterable[Hashable]) -> "Votes":
        """The same answers, with these workers' no longer counting."""
        excluded = set(workers)
        keep = np.array([worker not in excluded for worker in self.workers], dtype=bool)
        return replace(self, counted=self.counted & keep[self.worker])


class Beliefs(NamedTuple):
    best: Ints  # each item's likeliest class
    confidence: Floats  # and how likely it is


class Judgement(NamedTuple):
    answers: int
    quality: float
    evidence: str = ""  # why the worker should be blocked; empty if they should not
    deceptive: bool = False  # the model gives their answers more weight than they deserve


def rows_by_group(group: Ints, groups: int) -> list[Ints]:
    """The rows of each group, in their first order."""
    ends = np.cumsum(np.bincount(group, minlength=groups))
    return np.split(np.argsort(group, kind="stable"), ends[:-1])


def _numbered(keys: Iterable[Hashable]) -> tuple[list[Hashable], Ints]:
    numbers: dict[Hashable, int] = {}
    column = [numbers.setdefault(key, len(numbers)) for key in keys]
    return list(numbers), np.array(column, dtype=np.int64)
