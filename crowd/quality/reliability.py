"""Weighs each answer by how reliable its worker has been.

This is Dawid and Skene's model (1979), a confusion matrix for each worker, with three changes
that keep it from doing harm when there is little data:

- A worker's matrix is drawn toward a kind of worker (guesser, typical or expert), and the crowd
  decides how common each kind is.
- An answer is weighed by the worker's other answers, so that it cannot vouch for itself.
- With few items the result leans on a plain vote.
"""

from typing import NamedTuple

import numpy as np

from crowd.quality.votes import UNKNOWN, Beliefs, Floats, Ints, Votes

ROUNDS = 30

# The priors, each as a number of imagined observations.
CROWD_PRIOR = 15
CLASS_PRIOR = 3
KIND_PRIOR = 10
KIND_STRENGTHS = (1, 6, 36)  # how closely a worker resembles their kind
PLAIN_VOTE_ITEMS = 60  # at this many items, the model and the plain vote weigh the same

TYPICAL_SKILL = 0.6  # how often a worker knows the answer, before anything is observed
TYPICAL_LEVELS = np.array(
    [
        [0.05, 0.08, 0.12, 0.25, 0.50],  # Definitely to No, for a wrong term
        [0.50, 0.30, 0.10, 0.06, 0.04],  # and for a right one
    ]
)
# Soft counts let an error that workers share pass for a more common class. Firming them helps.
FIRMNESS = 1.5


class Fit(NamedTuple):
    beliefs: Beliefs
    prior: Floats  # (K,) how common each class is
    others: Floats  # (A, K) the belief about each answer's item, going by the other workers alone


def fit(votes: Votes) -> Fit:
    """Shapes below: A answers, I items, K classes, V values, W workers, T kinds of worker."""
    classes, items = votes.classes, len(votes.items)
    counted = votes.counted[:, None]
    typical = _typical_confusion(votes)  # (K, V)
    known = votes.gold != UNKNOWN
    gold = np.where(known[:, None] & (votes.gold[:, None] != np.arange(classes)), -1e3, 0.0)

    plain_evidence = np.log(typical.T[votes.value]) * counted  # (A, K)
    plain = _sum_by(votes.item, plain_evidence, items) + gold  # (I, K)
    shares = _sum_by(votes.item, np.eye(classes)[votes.said] * counted, items)
    belief = _normalised(shares + 1e-9) * np.exp(gold)
    belief = _normalised(belief + 1e-9 * np.exp(gold))
    voted = belief[~known].sum(axis=0)
    others = _softmax(plain[votes.item] - plain_evidence)  # (A, K)
    kind_shares = _normalised(np.ones(3 * len(KIND_STRENGTHS)))

    for _ in range(ROUNDS):
        # Few answers an item say little about how common a class is, so meet the votes halfway.
        prior = _normalised((belief[~known].sum(axis=0) + voted) / 2 + CLASS_PRIOR)
        by_kind = _likelihood_by_kind(votes, belief, typical, prior)  # (T, A, K)
        fit_of_kind = np.log(np.einsum("tak,ak->at", by_kind, others))  # (A, T)
        worker_kind = _sum_by(votes.worker, fit_of_kind, len(votes.workers)) + np.log(kind_shares)
        kind_shares = _normalised(_softmax(worker_kind).sum(axis=0) + KIND_PRIOR)
        kind = _softmax(worker_kind[votes.worker] - fit_of_kind)  # (A, T)
        evidence = np.log(np.einsum("at,tak->ak", kind, by_kind)) * counted  # (A, K)
        score = _sum_by(votes.item, evidence, items) + np.log(prior) + gold  # (I, K)
        belief = (belief + _softmax(score * FIRMNESS)) / 2  # half steps keep it from swinging
        others = _softmax(score[votes.item] - evidence)

    lean = PLAIN_VOTE_ITEMS / (PLAIN_VOTE_ITEMS + items)
    final = _softmax((1 - lean) * score + lean * plain)
    return Fit(Beliefs(final.argmax(axis=1), final.max(axis=1)), prior, others)


def _typical_confusion(votes: Votes) -> Floats:
    if votes.graded:
        return TYPICAL_LEVELS
    return TYPICAL_SKILL * np.eye(votes.classes) + (1 - TYPICAL_SKILL) / votes.classes


def _likelihood_by_kind(votes: Votes, belief: Floats, typical: Floats, prior: Floats) -> Floats:
    """The chance of each answer under each class, were its worker of each kind: (T, A, K)."""
    classes, values = typical.shape
    own = belief[votes.item]  # (A, K)
    crowd = _sum_by(votes.value, own * votes.counted[:, None], values).T
    crowd = _normalised(crowd + CROWD_PRIOR * typical)  # (K, V)
    guesser = np.broadcast_to(prior @ crowd, crowd.shape)
    flawless = _normalised(crowd * (votes.class_of_value == np.arange(classes)[:, None]))
    expert = TYPICAL_SKILL * flawless + (1 - TYPICAL_SKILL) * crowd

    cell = votes.worker * values + votes.value
    workers = len(votes.workers)
    same_value = np.maximum(_sum_by(cell, own, workers * values)[cell] - own, 0)
    any_value = np.maximum(_sum_by(votes.worker, own, workers)[votes.worker] - own, 0)
    return np.stack(
        [
            (same_value + strength * centre.T[votes.value]) / (any_value + strength)
            for strength in KIND_STRENGTHS
            for centre in (guesser, crowd, expert)
        ]
    )


def _sum_by(group: Ints, rows: Floats, groups: int) -> Floats:
    return np.stack([np.bincount(group, column, groups) for column in rows.T], axis=1)


def _normalised(weights: Floats) -> Floats:
    return weights / weights.sum(axis=-1, keepdims=True)


def _softmax(scores: Floats) -> Floats:
    return _normalised(np.exp(scores - scores.max(axis=-1, keepdims=True)))
