"""The weights of several CRFs in one table, so that one product scores all of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from learning.titles import tags
from learning.titles.features import dictionary_keys

# What a dictionary match adds to its tag's score before any label has shown its worth. Without
# it, a model trained on an empty dictionary would ignore every term that is accepted later.
DICTIONARY_TRUST = 1.0
_BUCKET_SHIFT = 12


class Vocabulary:
    """Sorted feature keys. A key that is not among them gets the row after the last."""

    def __init__(self, keys: np.ndarray) -> None:
        self.size = len(keys)
        self._keys = np.append(keys, np.iinfo(np.uint32).max).astype(np.uint32)
        counts = np.bincount(keys >> _BUCKET_SHIFT, minlength=1 << (32 - _BUCKET_SHIFT))
        self._first_in_bucket = (np.cumsum(counts) - counts).astype(np.int32)

    def rows(self, keys: np.ndarray) -> np.ndarray:
        """As `searchsorted` would find them, but hashes are even, so the top bits land close."""
        wanted = keys.ravel()
        rows = self._first_in_bucket[wanted >> _BUCKET_SHIFT]
        short = np.flatnonzero(self._keys[rows] < wanted)
        while len(short):
            rows[short] += 1
            short = short[self._keys[rows[short]] < wanted[short]]
        return np.where(self._keys[rows] == wanted, rows, self.size).reshape(keys.shape)


def indicator(rows: np.ndarray, values: np.ndarray, width: int) -> csr_array:
    """A sparse (N, width) matrix that holds `values` at each token's feature rows."""
    pointers = np.arange(len(rows) + 1, dtype=np.int32) * rows.shape[1]
    return csr_array((values.ravel(), rows.ravel(), pointers), shape=(len(rows), width))


@dataclass(frozen=True, eq=False)
class Crfs:
    """M linear-chain CRFs over V features and K tags."""

    keys: np.ndarray  # (V,)
    weights: np.ndarray  # (V, M, K)
    transitions: np.ndarray  # (M, K, K)

    @classmethod
    def blank(cls, types: Sequence[str]) -> "Crfs":
        """One CRF that knows nothing except that the dictionary tends to be right."""
        names = tags.names(types)
        keys = dictionary_keys(names[1:])
        weights = DICTIONARY_TRUST * np.eye(len(names), dtype=np.float32)[1:, None]
        order = np.argsort(keys)
        return cls(keys[order], weights[order], np.zeros((1, len(names), len(names)), np.float32))

    @classmethod
    def together(cls, members: Sequence["Crfs"]) -> "Crfs":
        keys = np.unique(np.concatenate([member.keys for member in members]))
        weights = np.concatenate([member.weights_for(keys) for member in members], axis=1)
        return cls(keys, weights, np.concatenate([member.transitions for member in members]))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], name: str) -> "Crfs":
        weights = arrays[f"{name}.weights"].astype(np.float32)
        return cls(arrays[f"{name}.keys"], weights, arrays[f"{name}.transitions"])

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        """For saving. Rounding costs no accuracy, and makes the file several times smaller."""
        return {
            f"{name}.keys": self.keys,
            f"{name}.weights": (np.round(self.weights * 256) / 256 + 0).astype(np.float16),
            f"{name}.transitions": self.transitions,
        }

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.keys)

    def weights_for(self, keys: np.ndarray) -> np.ndarray:
        """The weights of any features: zero for those that these CRFs lack."""
        rows = self.vocabulary.rows(keys)
        weights = np.zeros((len(keys), *self.weights.shape[1:]), dtype=np.float32)
        weights[rows < len(self.keys)] = self.weights[rows[rows < len(self.keys)]]
        return weights

    def member(self, number: int) -> "Crfs":
        return Crfs(self.keys, self.weights[:, [number]], self.transitions[[number]])

    def retyped(self, old: Sequence[str], new: Sequence[str]) -> "Crfs":
        """The same CRFs over other types. Those that they never learned start blank."""
        old_names, new_names = tags.names(old), tags.names(new)
        target = [place for place, name in enumerate(new_names) if name in old_names]
        source = [old_names.index(new_names[place]) for place in target]
        blank, members = Crfs.blank(new), len(self.transitions)
        keys = np.union1d(self.keys, blank.keys)
        weights = blank.weights_for(keys).repeat(members, axis=1)
        weights[..., target] = self.weights_for(keys)[..., source]
        transitions = blank.transitions.repeat(members, axis=0)
        for moves, learned in zip(transitions, self.transitions, strict=True):
            moves[np.ix_(target, target)] = learned[np.ix_(source, source)]
        return Crfs(keys, weights, transitions)

    def emissions(self, keys: np.ndarray) -> np.ndarray:
        """(N, templates) features give (N, M, K) scores."""
        size, members, count = self.weights.shape
        rows = self.vocabulary.rows(keys)
        known = rows < size
        features = indicator(rows * known, known.astype(np.float32), size)
        return (features @ self.weights.reshape(size, -1)).reshape(len(keys), members, count)
