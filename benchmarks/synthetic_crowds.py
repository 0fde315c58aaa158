"""Simulated crowds of many kinds, most of which break an assumption of the `model` rule."""

from typing import NamedTuple

import numpy as np

from crowd.quality.votes import Floats, Ints, Vote, Votes

KINDS = (
    "equal workers",
    "varied workers",
    "a third guess",
    "each leans to a class",
    "all lean to one class",
    "some items are hard",
    "some items mislead",
    "neighbouring grades",
)


class SyntheticCrowd(NamedTuple):
    votes: Votes
    truth: Ints


def generate(kind: str, seed: int, items: int) -> SyntheticCrowd:
    """The seed also draws the classes, their skew, the workers' skill and how busy they are."""
    rng = np.random.default_rng([seed, KINDS.index(kind), items])
    classes = 5 if kind == "neighbouring grades" else int(rng.choice([2, 2, 2, 3, 5]))
    shares = rng.choice([1, 0.4, 0.12]) ** np.linspace(0, 1, classes)
    truth = rng.choice(classes, items, p=shares / shares.sum())
    each = int(rng.choice([3, 3, 3, 5]))
    workers = max(each + 1, items * each // int(rng.choice([4, 15, 60, 300])))
    busy = rng.lognormal(0, rng.choice([0, 1.2]), workers)
    # Adding Gumbel noise and taking the top draws workers in proportion, without repeats.
    worker = np.argsort(-np.log(busy) - rng.gumbel(size=(items, workers)))[:, :each]

    skill = _skills(kind, rng, workers)[worker]  # how often they know the answer
    habit = np.ones((workers, classes))  # what they say when they do not
    meant = np.repeat(truth[:, None], each, axis=1)
    if kind == "each leans to a class":
        habit = rng.dirichlet(np.full(classes, 0.7), workers)
    elif kind == "all lean to one class":
        habit[:, rng.integers(classes)] = 3
    elif kind == "some items are hard":
        skill = skill ** rng.lognormal(0, 1.2, (items, 1))
    elif kind == "some items mislead":
        decoy = (truth + rng.integers(1, classes, items)) % classes
        misled = (rng.random((items, 1)) < 0.2) & (rng.random((items, each)) < 0.5)
        meant = np.where(misled, decoy[:, None], meant)
    guess = (np.log(habit[worker]) + rng.gumbel(size=(items, each, classes))).argmax(axis=2)
    if kind == "neighbouring grades":
        guess = np.clip(meant + rng.choice([-2, -1, -1, 1, 1, 2], meant.shape), 0, classes - 1)
    said = np.where(rng.random((items, each)) < skill, meant, guess)
    votes = [Vote(at[0], int(worker[at]), int(said[at])) for at in np.ndindex(items, each)]
    return SyntheticCrowd(Votes.of(votes, range(classes)), truth)


def _skills(kind: str, rng: np.random.Generator, workers: int) -> Floats:
    usual = rng.uniform(0.4, 0.85)
    if kind == "a third guess":
        return np.where(rng.random(workers) < 1 / 3, 0, usual)
    if kind == "equal workers" or (kind != "varied workers" and rng.random() < 0.5):
        return np.full(workers, usual)
    return rng.beta(5 * usual, 5 * (1 - usual), workers)
