"""Splitting titles for cross-validation, with copies of a title always on one side."""

from collections.abc import Iterator, Sequence
from hashlib import blake2b

from annotation.spans import Title
from learning.holdout import copy_key

FOLDS = 5


def fingerprint(text: str) -> int:
    """A 64-bit hash that is the same for titles that differ only in case, spacing or marks."""
    return int.from_bytes(blake2b(copy_key(text).encode(), digest_size=8).digest())


def assign_folds(titles: Sequence[Title]) -> list[int]:
    """Give each title a fold. The folds are even, and do not depend on the titles' order."""
    prints = [fingerprint(title.text) for title in titles]
    folds = {value: place % FOLDS for place, value in enumerate(sorted(set(prints)))}
    return [folds[value] for value in prints]


def splits(titles: Sequence[Title]) -> Iterator[tuple[list[Title], list[Title]]]:
    """Each fold's training and test titles."""
    placed = list(zip(titles, assign_folds(titles), strict=True))
    for fold in range(FOLDS):
        yield [t for t, at in placed if at != fold], [t for t, at in placed if at == fold]


def types_in(titles: Sequence[Title]) -> list[str]:
    return sorted({span.label for title in titles for span in title.spans or ()})
