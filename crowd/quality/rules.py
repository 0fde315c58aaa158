"""Answers in; a belief about each item and a judgement of each worker out."""

from collections.abc import Collection, Hashable
from typing import NamedTuple

import numpy as np

from crowd.quality import freeriders, open_ended, paper, reliability
from crowd.quality.votes import Beliefs, Judgement, Votes


class Result(NamedTuple):
    beliefs: Beliefs
    workers: dict[Hashable, Judgement]


def aggregate(votes: Votes, rule: str, pardoned: Collection[Hashable] = ()) -> Result:
    """Apply the rule `paper` or `model`. The answers of pardoned workers always count."""
    if rule == "paper":
        beliefs, judgements = paper.majority(votes), paper.judge(votes)
    elif votes.classes > open_ended.MOST_CLASSES:
        beliefs, judgements = open_ended.aggregate(votes)
    else:
        fit = reliability.fit(votes)
        judgements = freeriders.judge(votes, fit)
        # A plain guesser already weighs next to nothing.
        deceptive = {
            worker
            for worker, judgement in zip(votes.workers, judgements, strict=True)
            if judgement.deceptive and worker not in pardoned
        }
        beliefs = _without(deceptive, votes, fit.beliefs)
    return Result(beliefs, dict(zip(votes.workers, judgements, strict=True)))


def _without(blocked: Collection[Hashable], votes: Votes, before: Beliefs) -> Beliefs:
    """An item that only blocked workers answered keeps their answer, for want of a better one."""
    rest = votes.without(blocked)
    if (rest.counted == votes.counted).all():
        return before
    after = reliability.fit(rest).beliefs
    answered = np.bincount(rest.item, rest.counted) > 0
    return Beliefs(
        np.where(answered, after.best, before.best),
        np.where(answered, after.confidence, before.confidence),
    )
