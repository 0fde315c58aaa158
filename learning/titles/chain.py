"""Linear-chain inference for many titles at once. N tokens, K tags, M members of an ensemble.

Tokens lie end to end in one array. Each recursion takes one step for all titles together, which
is what makes numpy faster here than calling a CRF library title by title.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from learning.titles import tags

IMPOSSIBLE = -1e4


class Layout:
    """Where each title's tokens lie, and their order by step: first tokens, second tokens..."""

    def __init__(self, lengths: Sequence[int] | np.ndarray) -> None:
        self.lengths = np.asarray(lengths, dtype=np.intp)
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.title = np.repeat(np.arange(len(self.lengths)), self.lengths)  # (N,)
        self.left = np.arange(len(self.title)) - self.starts[self.title]
        self.right = self.lengths[self.title] - self.left - 1
        # Longest title first, so that those still running at a step lead the step before.
        self.order = np.lexsort((-self.right, self.left))
        self.restore = np.argsort(self.order)
        bounds = [0, *np.cumsum(np.bincount(self.left)).tolist()]
        steps = [slice(start, stop) for start, stop in pairwise(bounds)]
        self.first = slice(0, steps[0].stop if steps else 0)
        self.links = [
            (slice(before.start, before.start + step.stop - step.start), step)
            for before, step in pairwise(steps)
        ]

    def tokens_of(self, titles: np.ndarray) -> np.ndarray:
        lengths = self.lengths[titles]
        shifts = self.starts[titles] - (np.cumsum(lengths) - lengths)
        return np.arange(lengths.sum()) + np.repeat(shifts, lengths)

    def edge_penalty(self, count: int) -> np.ndarray:
        """(N, K): no title starts or ends in the middle of a span."""
        penalty = np.zeros((len(self.title), count), dtype=np.float32)
        penalty[self.left == 0] += IMPOSSIBLE * ~tags.opens(count)
        penalty[self.right == 0] += IMPOSSIBLE * ~tags.closes(count)
        return penalty


class Posterior(NamedTuple):
    """Scaled forward and backward variables. `forward * backward` gives each tag's chance."""

    forward: np.ndarray  # (N, K)
    backward: np.ndarray  # (N, K)
    emit: np.ndarray  # (N, K)
    move: np.ndarray  # (K, K)


class Spans(NamedTuple):
    """Columns of spans: first token, last token, number of the type, probability."""

    first: np.ndarray
    last: np.ndarray
    kind: np.ndarray
    chance: np.ndarray


def posterior(emissions: np.ndarray, transitions: np.ndarray, layout: Layout) -> Posterior:
    count = len(transitions)
    scores = (emissions + layout.edge_penalty(count))[layout.order].astype(np.float64)
    emit = np.exp(np.maximum(scores - scores.max(1, keepdims=True), -200))
    move = np.exp(transitions.astype(np.float64)) * tags.may_follow(count)
    forward, backward = np.empty_like(emit), np.ones_like(emit)
    emit[layout.first] /= emit[layout.first].sum(1, keepdims=True)
    forward[layout.first] = emit[layout.first]
    for before, step in layout.links:
        arriving = forward[before] @ move
        emit[step] /= np.einsum("nk,nk->n", arriving, emit[step])[:, None]
        forward[step] = arriving * emit[step]
    for before, step in reversed(layout.links):
        backward[before] = (emit[step] * backward[step]) @ move.T
    return Posterior(forward[layout.restore], backward[layout.restore], emit[layout.restore], move)


def gradients(
    emissions: np.ndarray, transitions: np.ndarray, possible: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slope of -log P(the tags are among those possible), for emissions and transitions."""
    size = len(emissions)
    layout = Layout(np.tile(lengths, 2))  # every title twice: free, then held to its labels
    held = np.where(possible, emissions, IMPOSSIBLE)
    forward, backward, emit, move = posterior(np.vstack([emissions, held]), transitions, layout)
    chances = forward * backward
    onward = emit * backward * (layout.left > 0)[:, None]
    onward[size:] *= -1
    moves = move * (forward[:-1].T @ onward[1:])
    return (chances[:size] - chances[size:]).astype(np.float32), moves.astype(np.float32)


def likely_spans(chain: Posterior, layout: Layout, floor: float) -> Spans:
    """Every span whose exact probability is at least `floor`."""
    forward, backward, emit, move = chain
    chances = forward * backward
    units = chances[:, 1 + tags.UNIT :: 4]
    first, kind = np.nonzero(units >= floor)
    found = [(first, first, kind, units[first, kind])]

    first, kind = np.nonzero(chances[:, 1 + tags.BEGIN :: 4] >= floor)
    last, tag = first, 1 + 4 * kind + tags.BEGIN
    mass = forward[first, tag]
    while len(first):  # grow the open spans by a token; each may end there or go on
        last = last + 1
        inside, end = 1 + 4 * kind + tags.INSIDE, 1 + 4 * kind + tags.LAST
        chance = mass * move[tag, end] * emit[last, end] * backward[last, end]
        found.append(tuple(column[chance >= floor] for column in (first, last, kind, chance)))
        mass = mass * move[tag, inside] * emit[last, inside]
        alive = (mass * backward[last, inside] >= floor) & (layout.right[last] > 0)
        first, last, kind, tag, mass = (c[alive] for c in (first, last, kind, inside, mass))
    return Spans(*map(np.concatenate, zip(*found, strict=True)))


def viterbi(emissions: np.ndarray, transitions: np.ndarray, layout: Layout) -> np.ndarray:
    """Each member's best tags: (N, M, K) and (M, K, K) give (N, M)."""
    size, members, count = emissions.shape
    scores = (emissions + layout.edge_penalty(count)[:, None])[layout.order]
    best = np.ascontiguousarray(scores.T)  # (K, M, N): tokens last, where numpy is quickest
    moves = np.where(tags.may_follow(count), transitions, np.float32(IMPOSSIBLE))
    across = moves.transpose(1, 2, 0)[..., None]  # (K, K, M, 1)
    for before, step in layout.links:
        best[..., step] += (best[:, None, :, before] + across).max(0)
    best = np.ascontiguousarray(best.T)  # (N, M, K)
    path = best.argmax(2)  # right for last tokens; the others are traced back from them
    into = np.ascontiguousarray(moves.transpose(0, 2, 1))
    for before, step in reversed(layout.links):
        path[before] = (best[before] + into[np.arange(members), path[step]]).argmax(2)
    return path[layout.restore].reshape(size, members)


def vote_shares(spans: Spans, paths: np.ndarray, count: int) -> np.ndarray:
    """The share of the members whose best path holds each span."""
    here = np.where(tags.closes(count)[paths], np.arange(len(paths))[:, None], len(paths))
    next_close = np.minimum.accumulate(here[::-1])[::-1]
    opening = 1 + 4 * spans.kind + np.where(spans.first == spans.last, tags.UNIT, tags.BEGIN)
    same_start = paths[spans.first] == opening[:, None]
    return (same_start & (next_close[spans.first] == spans.last[:, None])).mean(1)
