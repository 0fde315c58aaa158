"""The rules of Melli (2014), section 4.1: a majority decides, and dissenters are blocked."""

from collections import Counter

import numpy as np

from crowd.quality.asking import PAPER_ANSWERS
from crowd.quality.votes import Beliefs, Judgement, Votes, rows_by_group

ANSWERS_BEFORE_BLOCKING = 30


def majority(votes: Votes) -> Beliefs:
    """The class that most workers chose, with its share of the votes.

    A tie goes to the class that is most common overall. On the five-level scale it goes to no,
    because the paper accepts a term only if most workers say Definitely or Likely.
    """
    said = votes.said
    popularity = [0, -1] if votes.graded else np.bincount(said).tolist()
    best = np.zeros(len(votes.items), dtype=np.int64)
    confidence = np.zeros(len(votes.items))
    for item, rows in enumerate(rows_by_group(votes.item, len(votes.items))):
        if tally := Counter(said[rows[votes.counted[rows]]].tolist()):
            best[item] = max(tally, key=lambda choice: (tally[choice], popularity[choice]))
            confidence[item] = tally[best[item]] / tally.total()
    return Beliefs(best, confidence)


def judge(votes: Votes) -> list[Judgement]:
    """Block whoever gave over 30 answers and differed from both others on most of them.

    Where an item has more than three answers, the two others become all the others.
    """
    _, choice = np.unique(votes.item * votes.classes + votes.said, return_inverse=True)
    company = np.bincount(votes.item, votes.counted)[votes.item] - votes.counted
    allies = np.bincount(choice, votes.counted)[choice] - votes.counted
    alone = (allies == 0) & (company >= PAPER_ANSWERS - 1)
    judgements = []
    for rows in rows_by_group(votes.worker, len(votes.workers)):
        dissents = int(alone[rows].sum())
        evidence = ""
        if len(rows) > ANSWERS_BEFORE_BLOCKING and dissents > len(rows) / 2:
            evidence = f"Differed from both other workers on {dissents} of {len(rows)} answers."
        judgements.append(Judgement(len(rows), 1 - dissents / len(rows), evidence))
    return judgements
