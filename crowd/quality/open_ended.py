"""A weighted vote, for answers with too many values to learn a confusion matrix."""

import numpy as np

from crowd.quality.paper import ANSWERS_BEFORE_BLOCKING
from crowd.quality.reliability import CLASS_PRIOR, ROUNDS, TYPICAL_SKILL
from crowd.quality.votes import Beliefs, Judgement, Votes

MOST_CLASSES = 12
POOR = 0.2


def aggregate(votes: Votes) -> tuple[Beliefs, list[Judgement]]:
    """Each worker has one skill, and an item's choices are the answers that it was given."""
    choices, choice = np.unique(votes.item * votes.classes + votes.said, return_inverse=True)
    item_of_choice = choices // votes.classes
    items = len(votes.items)
    unchosen = votes.classes - np.bincount(item_of_choice, minlength=items)
    answers = np.bincount(votes.worker)
    skill = np.full(len(choice), TYPICAL_SKILL)
    for _ in range(ROUNDS):
        score = np.bincount(choice, np.log1p(skill * votes.classes / (1 - skill)))
        top = np.zeros(items)
        np.maximum.at(top, item_of_choice, score)
        odds = np.exp(score - top[item_of_choice])
        total = np.bincount(item_of_choice, odds) + unchosen * np.exp(-top)
        chance = odds / total[item_of_choice]
        right = np.bincount(votes.worker, chance[choice])
        right_elsewhere = right[votes.worker] - chance[choice]
        skill = (right_elsewhere + CLASS_PRIOR * TYPICAL_SKILL) / (
            answers[votes.worker] - 1 + CLASS_PRIOR
        )

    order = np.lexsort((-chance, item_of_choice))
    winners = order[np.searchsorted(item_of_choice[order], np.arange(items))]
    judgements = [
        Judgement(
            count,
            share,
            f"About {share:.0%} of {count} answers are right."
            if count > ANSWERS_BEFORE_BLOCKING and share < POOR
            else "",
        )
        for count, share in zip(answers.tolist(), (right / answers).tolist(), strict=True)
    ]
    return Beliefs(choices[winners] % votes.classes, chance[winners]), judgements
