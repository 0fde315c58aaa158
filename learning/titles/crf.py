"""Train one CRF by AdaGrad with feature dropout, for the `fast` and `best` presets.

CRFsuite cannot do three things that these need: learn from titles labelled for only some types,
go on from a starter model, and hide a title's capitals or industry afresh in every epoch.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotation.spans import Title
from learning.progress import Progress, silent
from learning.titles import chain, tags
from learning.titles.features import Batch, Matcher, columns_with, describe
from learning.titles.weights import Crfs, Vocabulary, indicator

MAX_FEATURES = 200_000


@dataclass(frozen=True)
class Settings:
    epochs: int = 10
    batch_size: int = 16
    rate: float = 0.02
    damping: float = 0.01  # AdaGrad's first sum of squares; more keeps rare features small
    dropout: float = 0.35
    max_passes: int = 150_000  # titles seen in all; a large set needs fewer epochs


DEFAULTS = Settings()
# The share of titles shown without each trait. A dictionary grows from the labelled titles, so it
# fits them better than it will fit new ones, and the model must not come to lean on it.
HIDDEN_TRAITS = {"case": 0.2, "industry": 0.2, "term": 0.6}


def fit(
    titles: Sequence[Title],
    types: Sequence[str],
    *,
    matcher: Matcher | None = None,
    start: Crfs | None = None,
    seed: int = 0,
    settings: Settings = DEFAULTS,
    progress: Progress = silent,
) -> Crfs:
    """Learn from labelled titles, beginning at the one CRF in `start` if there is one."""
    start = start or Crfs.blank(types)
    batch = describe(titles, matcher, for_training=True)
    possible = tags.possible(titles, batch.tokens, types)
    keys, shown, hidden = _feature_rows(batch, start)
    hideable = np.array([columns_with(trait) for trait in HIDDEN_TRAITS])
    shares = np.array(list(HIDDEN_TRAITS.values()))

    sharing = tags.sharing(possible.shape[1])
    table = np.zeros((len(keys) + 1, len(sharing)), dtype=np.float32)  # last row: unknown features
    table[:-1, : possible.shape[1]] = start.weights_for(keys)[:, 0]
    weights, moves = _AdaGrad(table, settings), _AdaGrad(start.transitions[0].copy(), settings)

    random = np.random.default_rng(seed)
    epochs = int(np.clip(settings.max_passes // len(titles), 2, settings.epochs))
    steps = -(-len(titles) // settings.batch_size)
    for epoch in range(epochs):
        for step, chosen in enumerate(np.array_split(random.permutation(len(titles)), steps)):
            if step % 100 == 0:
                progress((epoch + step / steps) / epochs, "Training the CRFs")
            tokens, lengths = batch.layout.tokens_of(chosen), batch.layout.lengths[chosen]
            hide = (random.random((len(chosen), len(shares))) < shares) @ hideable
            rows = np.where(hide.repeat(lengths, axis=0), hidden[tokens], shown[tokens])
            kept = (random.random(rows.shape) >= settings.dropout) & (rows < len(keys))
            used, local = np.unique(rows, return_inverse=True)
            features = indicator(local, kept / np.float32(1 - settings.dropout), len(used))
            emissions = features @ weights.values[used] @ sharing
            by_token, by_move = chain.gradients(emissions, moves.values, possible[tokens], lengths)
            weights.step(used, features.T @ (by_token @ sharing.T))
            moves.step(slice(None), by_move)
        if epoch >= epochs // 2:
            weights.remember()
            moves.remember()
    return Crfs(keys, (weights.mean()[:-1] @ sharing)[:, None], moves.mean()[None])


def _feature_rows(batch: Batch, start: Crfs) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The model's features, and each token's rows with and without the traits that get hidden."""
    shown, hidden = batch.keys(), batch.keys(without=HIDDEN_TRAITS)
    keys, counts = np.unique(np.append(shown, hidden[hidden != shown]), return_counts=True)
    keys = np.union1d(keys[np.argsort(-counts, kind="stable")[:MAX_FEATURES]], start.keys)
    vocabulary = Vocabulary(keys)
    return keys, vocabulary.rows(shown), vocabulary.rows(hidden)


class _AdaGrad:
    """An array under training. The mean of its later epochs is steadier than its last state."""

    def __init__(self, values: np.ndarray, settings: Settings) -> None:
        self.values = values
        self._rate = settings.rate
        self._squares = np.full_like(values, settings.damping)
        self._total = np.zeros_like(values)
        self._remembered = 0

    def step(self, rows: np.ndarray | slice, slope: np.ndarray) -> None:
        squares = self._squares[rows] + slope * slope
        self._squares[rows] = squares
        self.values[rows] -= self._rate * slope / np.sqrt(squares)

    def remember(self) -> None:
        self._total += self.values
        self._remembered += 1

    def mean(self) -> np.ndarray:
        return self._total / self._remembered
