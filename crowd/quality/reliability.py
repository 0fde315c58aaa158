"""Weighs each answer by how reliable its worker has been.

Two models are fitted: one skill for each worker, and Dawid and Skene's (1979) confusion matrix for
each. The first comes to a plain vote where workers are alike. The second has so many more numbers
to learn that it counts only as far as it predicts the answers clearly better. In both:

- A worker is drawn toward a kind of worker, and the crowd decides how common each kind is.
- An answer is weighed by the worker's other answers, so that it cannot vouch for itself.
- With few items the result leans on a plain vote.

Shapes below: A answers, I items, K classes, V values, T kinds of worker.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from crowd.quality.votes import UNKNOWN, Beliefs, Floats, Ints, Votes

ROUNDS = 30

# The priors, each as a number of imagined observations.
CROWD_PRIOR = 15
CLASS_PRIOR = 3
KIND_STRENGTHS = (1, 6, 36)  # how closely a worker resembles their kind, with two classes
PLAIN_VOTE_ITEMS = 60  # at this many checked items, the model and the plain vote weigh the same
CLEAR_LEAD = 4  # in standard errors; at this lead, matrices weigh as much as single skills

SKILLS = np.linspace(0.05, 0.95, 10)
TYPICAL_SKILL = 0.6  # how often a worker knows the answer, before anything is observed
TYPICAL_LEVELS = np.array(
    [
        [0.05, 0.08, 0.12, 0.25, 0.50],  # Definitely to No, for a wrong term
        [0.50, 0.30, 0.10, 0.06, 0.04],  # and for a right one
    ]
)


class Fit(NamedTuple):
    beliefs: Beliefs
    prior: Floats  # (K,) how common each class is
    others: Floats  # (A, K) the belief about each answer's item, going by the other workers alone


class _Model(NamedTuple):
    # From the votes, the beliefs and the prior: each answer's chance by kind and class, (T, A, K).
    likelihood: Callable[[Votes, Floats, Floats], Floats]
    kind_prior: float  # imagined workers of each kind
    firmness: float  # soft counts let an error that workers share pass for a more common class


class _Estimate(NamedTuple):
    score: Floats  # (I, K) the log of each class's chance, up to a constant
    prior: Floats
    others: Floats
    foresight: Floats  # (A,) the log of each answer's chance, given all the other answers


def fit(votes: Votes) -> Fit:
    # The weak prior lets every worker be of one kind, if that is what the answers say.
    skills = _estimate(votes, _Model(_by_skill, kind_prior=0.1, firmness=1))
    matrices = _estimate(votes, _Model(_by_matrix, kind_prior=10, firmness=1.5))
    trust = _trust(votes, matrices.foresight - skills.foresight)
    score = trust * matrices.score + (1 - trust) * skills.score
    lean = PLAIN_VOTE_ITEMS / (PLAIN_VOTE_ITEMS + votes.checked.sum())
    plain = _sum_by(votes.item, _plain_evidence(votes), len(votes.items)) + _gold_score(votes)
    final = _softmax((1 - lean) * score + lean * plain)
    return Fit(Beliefs(final.argmax(axis=1), final.max(axis=1)), matrices.prior, matrices.others)


def _trust(votes: Votes, lead: Floats) -> float:
    """From 0 to 1, as the lead in predicting answers goes from chance to beyond doubt."""
    by_item = np.bincount(votes.item, lead * votes.counted)
    error = by_item.std() * np.sqrt(len(by_item))
    return float(1 + np.tanh(by_item.sum() / error - CLEAR_LEAD)) / 2 if error else 0.0


def _estimate(votes: Votes, model: _Model) -> _Estimate:
    items, counted = len(votes.items), votes.counted[:, None]
    unknown, gold = votes.gold == UNKNOWN, _gold_score(votes)

    shares = _sum_by(votes.item, np.eye(votes.classes)[votes.said] * counted, items)
    belief = _normalised(shares + 1e-9) * np.exp(gold)
    belief = _normalised(belief + 1e-9 * np.exp(gold))  # (I, K)
    voted = belief[unknown].sum(axis=0)
    evidence = _plain_evidence(votes)  # (A, K)
    others = _softmax((_sum_by(votes.item, evidence, items) + gold)[votes.item] - evidence)
    kind_shares = np.ones(1)  # all kinds are equally common at first

    for _ in range(ROUNDS):
        # Few answers an item say little about how common a class is, so meet the votes halfway.
        prior = _normalised((belief[unknown].sum(axis=0) + voted) / 2 + CLASS_PRIOR)
        by_kind = model.likelihood(votes, belief, prior)  # (T, A, K)
        fit_of_kind = np.log(np.einsum("tak,ak->at", by_kind, others))  # (A, T)
        worker_kind = _sum_by(votes.worker, fit_of_kind, len(votes.workers)) + np.log(kind_shares)
        kind_shares = _normalised(_softmax(worker_kind).sum(axis=0) + model.kind_prior)
        kind = _softmax(worker_kind[votes.worker] - fit_of_kind)  # (A, T)
        chance = np.einsum("at,tak->ak", kind, by_kind)  # (A, K)
        evidence = np.log(chance) * counted
        score = _sum_by(votes.item, evidence, items) + np.log(prior) + gold  # (I, K)
        belief = (belief + _softmax(score * model.firmness)) / 2  # half steps do not swing
        others = _softmax(score[votes.item] - evidence)
    return _Estimate(score, prior, others, np.log((others * chance).sum(axis=1)))


def _plain_evidence(votes: Votes) -> Floats:
    """What each answer says of each class, if every worker is typical: (A, K)."""
    return np.log(_typical_confusion(votes).T[votes.value]) * votes.counted[:, None]


def _gold_score(votes: Votes) -> Floats:
    """Rules out the wrong classes of the items whose class is known: (I, K)."""
    gold = votes.gold[:, None]
    return np.where((gold != UNKNOWN) & (gold != np.arange(votes.classes)), -1e3, 0.0)


def _typical_confusion(votes: Votes) -> Floats:
    if votes.graded:
        return TYPICAL_LEVELS
    return TYPICAL_SKILL * np.eye(votes.classes) + (1 - TYPICAL_SKILL) / votes.classes


def _crowd_confusion(votes: Votes, belief: Floats) -> Floats:
    """How often the crowd as a whole gives each value to each class: (K, V)."""
    typical = _typical_confusion(votes)
    seen = _sum_by(votes.value, belief[votes.item] * votes.counted[:, None], typical.shape[1])
    return _normalised(seen.T + CROWD_PRIOR * typical)


def _by_skill(votes: Votes, belief: Floats, prior: Floats) -> Floats:
    """Each kind knows the class at one of SKILLS, and otherwise picks any class."""
    crowd = _crowd_confusion(votes, belief)
    speaks_for = np.eye(votes.classes)[:, votes.class_of_value]  # (K, V)
    # Among the levels on one side, everyone chooses as the crowd does.
    level = crowd / (crowd @ speaks_for.T @ speaks_for)
    skill = SKILLS[:, None, None]
    by_value = (skill * speaks_for + (1 - skill) / votes.classes) * level  # (T, K, V)
    return by_value.transpose(0, 2, 1)[:, votes.value]


def _by_matrix(votes: Votes, belief: Floats, prior: Floats) -> Floats:
    """The worker's own matrix, drawn toward a guesser's, the crowd's or an expert's."""
    crowd = _crowd_confusion(votes, belief)
    classes, values = crowd.shape
    own = belief[votes.item]  # (A, K)
    guesser = np.broadcast_to(prior @ crowd, crowd.shape)
    flawless = _normalised(crowd * (votes.class_of_value == np.arange(classes)[:, None]))
    expert = TYPICAL_SKILL * flawless + (1 - TYPICAL_SKILL) * crowd

    cell = votes.worker * values + votes.value
    workers = len(votes.workers)
    same_value = np.maximum(_sum_by(cell, own, workers * values)[cell] - own, 0)
    any_value = np.maximum(_sum_by(votes.worker, own, workers)[votes.worker] - own, 0)
    # The prior grows with the ways to be wrong, or a few answers would pass for a habit.
    strengths = np.array(KIND_STRENGTHS) * max(1, classes - 1) ** 2
    return np.stack(
        [
            (same_value + strength * centre.T[votes.value]) / (any_value + strength)
            for strength in strengths
            for centre in (guesser, crowd, expert)
        ]
    )


def _sum_by(group: Ints, rows: Floats, groups: int) -> Floats:
    return np.stack([np.bincount(group, column, groups) for column in rows.T], axis=1)


def _normalised(weights: Floats) -> Floats:
    return weights / weights.sum(axis=-1, keepdims=True)


def _softmax(scores: Floats) -> Floats:
    return _normalised(np.exp(scores - scores.max(axis=-1, keepdims=True)))
