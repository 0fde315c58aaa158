"""Finds the workers whose answers tell nothing, without knowing the truth.

A worker's quality is the share of questions on which they know the answer, the rest being
guesses in their own manner. With two classes it equals sensitivity + specificity - 1.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import combinations

import numpy as np

from crowd.quality import reliability
from crowd.quality.paper import ANSWERS_BEFORE_BLOCKING
from crowd.quality.reliability import Fit
from crowd.quality.votes import UNKNOWN, Floats, Ints, Judgement, Votes, rows_by_group

QUALITIES = np.linspace(0.025, 0.975, 20)
ROUNDS = 12
HABIT_PRIOR = 0.25
SHARES_PRIOR = 10

GOOD = 0.5
POOR = 0.3
# How likely a worker may still be to be good, and yet be blocked: on their agreement with the
# others alone, and when there is a second sign as well.
DOUBT = 0.02
DOUBT_WITH_SIGN = 0.1

WITNESS_ANSWERS = 20_000

MONOTONY = 0.95  # the share of equal answers that is such a sign
LONG_MONOTONY = 60
DOUBT_WITH_LONG_MONOTONY = 0.35

READING_SECONDS = 1.0
HASTY_ANSWERS = 15

RECENT = (20, 40, 80, 160)  # the stretches of latest answers in which a collapse is sought
COLLAPSE_ODDS = 1000

PAIR_ITEMS = 20
PAIR_SHARE = 0.25  # of each one's work; below it, their other answers give them away
PAIR_AGREEMENT = 0.9
PAIR_DISSENT = 0.25
PAIR_CROWD = 10  # on items with more answers than this, two workers cannot sway the result


def judge(votes: Votes, fit: Fit) -> list[Judgement]:
    said = votes.said
    chances_of = partial(_quality_chances, said, fit)
    colluders = dict(_colluders(votes))
    judgements = []
    for worker, rows in enumerate(rows_by_group(votes.worker, len(votes.workers))):
        chances = chances_of(rows)
        idle = _uninformative(said[rows], chances) or _hasty(votes.seconds[rows], chances)
        deceit = colluders.get(worker) or _collapsed(rows, chances_of)
        quality = float(chances @ QUALITIES)
        judgements.append(Judgement(len(rows), quality, deceit or idle, bool(deceit)))

    # If nearly all items are of one class, or all workers guess, nobody agrees with anybody
    # beyond chance. Then there is no telling who is at fault.
    suspect = np.array([bool(judgement.evidence) for judgement in judgements])
    witnesses = np.flatnonzero(~suspect[votes.worker] & votes.counted)[-WITNESS_ANSWERS:]
    if suspect.any() and not (
        len(witnesses) and chances_of(witnesses)[QUALITIES < POOR].sum() < DOUBT
    ):
        return [Judgement(each.answers, each.quality) for each in judgements]
    return judgements


def _quality_chances(said: Ints, fit: Fit, rows: Ints) -> Floats:
    """The chance of each of QUALITIES, given these answers of one worker.

    The classes' shares are estimated afresh for the worker's own items. Otherwise someone who
    was given nothing but wrong terms, and rightly said no to all, would pass for a guesser.
    """
    chose = np.eye(len(fit.prior))[said[rows]]  # (A, K)
    evidence = fit.others[rows] / fit.prior  # (A, K)
    for_choice = (evidence * chose).sum(axis=1)  # (A,)
    quality = QUALITIES[:, None]
    habit = np.tile(chose.mean(axis=0), (len(QUALITIES), 1))  # (Q, K), what the guesses are
    shares = np.tile(fit.prior, (len(QUALITIES), 1))  # (Q, K)
    for _ in range(ROUNDS):
        knew = quality * (shares @ chose.T) * for_choice  # (Q, A)
        guess = (1 - quality) * (habit @ chose.T)
        likelihood = knew + guess * (shares @ evidence.T)
        known = (knew / likelihood) @ chose  # (Q, K)
        habit = chose.sum(axis=0) - known + HABIT_PRIOR
        habit /= habit.sum(axis=1, keepdims=True)
        shares = known + shares * ((guess / likelihood) @ evidence) + SHARES_PRIOR * fit.prior
        shares /= shares.sum(axis=1, keepdims=True)
    scores = np.log(likelihood).sum(axis=1) + SHARES_PRIOR * np.log(shares) @ fit.prior
    chances: Floats = np.exp(scores - scores.max())
    return chances / chances.sum()


def _chance_of_good(chances: Floats) -> float:
    return float(chances[QUALITIES > GOOD].sum())


def _is_poor(chances: Floats, doubt: float = DOUBT_WITH_SIGN) -> bool:
    return bool(chances @ QUALITIES < POOR) and _chance_of_good(chances) < doubt


def _uninformative(said: Ints, chances: Floats) -> str:
    if len(said) <= ANSWERS_BEFORE_BLOCKING:
        return ""
    evidence = f"Quality is {chances @ QUALITIES:.2f} over {len(said)} answers; guessing scores 0."
    commonest = int(np.bincount(said).max())
    if commonest < MONOTONY * len(said):
        return evidence if _is_poor(chances, DOUBT) else ""
    doubt = DOUBT_WITH_LONG_MONOTONY if len(said) >= LONG_MONOTONY else DOUBT_WITH_SIGN
    if _chance_of_good(chances) >= doubt:
        return ""
    return f"{evidence} {commonest} of them say the same."


def _hasty(seconds: Floats, chances: Floats) -> str:
    """Speed alone proves nothing, since practised workers are quick, but it ends the wait."""
    timed = seconds[~np.isnan(seconds)]
    if len(timed) < HASTY_ANSWERS or np.median(timed) >= READING_SECONDS:
        return ""
    if _chance_of_good(chances) >= 2 * DOUBT_WITH_SIGN:
        return ""
    return (
        f"Took {np.median(timed):.1f} seconds an answer over {len(timed)} answers, too fast to "
        f"read, with a quality of {chances @ QUALITIES:.2f}."
    )


def _collapsed(rows: Ints, chances_of: Callable[[Ints], Floats]) -> str:
    for recent in RECENT:
        if len(rows) < recent + ANSWERS_BEFORE_BLOCKING:
            break
        now = chances_of(rows[-recent:])
        if not _is_poor(now):
            continue
        before = chances_of(rows[:-recent])
        if now @ before * len(QUALITIES) < 1 / COLLAPSE_ODDS:
            return (
                f"Quality fell from {before @ QUALITIES:.2f} to {now @ QUALITIES:.2f} "
                f"in the last {recent} answers."
            )
    return ""


def _colluders(votes: Votes) -> Iterator[tuple[int, str]]:
    """Two workers who copy each other look flawless to the model, so judge them without it.

    Two good workers beside a guesser look the same at first. The difference is whether the
    workers whom they outvote have proved reliable elsewhere.
    """
    pairs = _close_pairs(votes)
    if not pairs:
        return
    suspects: set[Hashable] = {votes.workers[worker] for pair in pairs for worker in pair}
    rest = votes.without(suspects)
    chances_of = partial(_quality_chances, votes.said, reliability.fit(rest))
    rows_of = rows_by_group(votes.worker, len(votes.workers))

    checked = rest.checked
    witnessed = rest.gold != UNKNOWN
    for all_rows in rows_of:
        rows = all_rows[rest.counted[all_rows] & checked[rest.item[all_rows]]]
        if len(rows) >= PAIR_ITEMS // 2:
            chances = chances_of(rows)
            if _chance_of_good(chances) > 1 - DOUBT_WITH_SIGN:
                witnessed[rest.item[all_rows]] = True

    for pair, (shared, agreed) in pairs.items():
        seen = [rows_of[worker][witnessed[votes.item[rows_of[worker]]]] for worker in pair]
        if all(len(rows) >= PAIR_ITEMS and _is_poor(chances_of(rows)) for rows in seen):
            evidence = (
                f"Gave the same answer as one other worker on {agreed} of {shared} shared "
                "questions, while agreeing with reliable workers no more than a guesser would."
            )
            yield from ((worker, evidence) for worker in pair)


def _close_pairs(votes: Votes) -> dict[tuple[int, int], tuple[int, int]]:
    """Pairs who nearly always agree, often against everyone else: (shared items, agreements)."""
    shared: Counter[tuple[int, int]] = Counter()
    agreed, dissented = shared.copy(), shared.copy()
    given = np.bincount(votes.worker)
    active = given >= PAIR_ITEMS
    said = votes.said
    for rows in rows_by_group(votes.item, len(votes.items)):
        if not 2 <= len(rows) <= PAIR_CROWD:
            continue
        answers = sorted(zip(votes.worker[rows].tolist(), said[rows].tolist(), strict=True))
        tally = Counter(choice for _, choice in answers)
        gold = votes.gold[votes.item[rows[0]]]
        for (one, first), (other, second) in combinations(answers, 2):
            if not (active[one] and active[other]):
                continue
            shared[one, other] += 1
            if first == second:
                agreed[one, other] += 1
                outvoted_all = len(answers) > 2 and tally[first] == 2
                dissented[one, other] += outvoted_all if gold == UNKNOWN else first != gold
    return {
        pair: (count, agreed[pair])
        for pair, count in shared.items()
        if count >= max(PAIR_ITEMS, PAIR_SHARE * given[list(pair)].max())
        and agreed[pair] >= PAIR_AGREEMENT * count
        and dissented[pair] >= PAIR_DISSENT * count
    }
