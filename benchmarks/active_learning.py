"""Simulated active learning: python -m benchmarks.active_learning FIGURE [--data FOLDER]

order  the labels that the queue's order needs to reach random order's F1, with one CRF
third  `best` on the first third of that order, and its parses joined with a fresher `fast`
scale  the time to rank a tenth of a million and a million titles

The pool is a fold's training part, whose stored labels stand in for an annotator. Each round
adds 50 titles, a tenth of them random. The first has no model, and goes by wording alone.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from random import Random
from time import process_time

import numpy as np

from annotation.spans import Title
from benchmarks.titles import Sets, run
from learning.sampling import Candidate, rank
from learning.scoring import Counts, score_spans
from learning.titles.analysis import evaluate, one_crf
from learning.titles.folds import splits
from learning.titles.model import TitleModel
from learning.titles.parses import Parse, join
from learning.titles.training import train
from learning.values import guesses_in, title_suggestion

ROUND = 50
SEEDS = 2  # for each of the five folds
BUDGETS = (0.25, 0.5, 0.75, 1.0)


def shuffled(pool: Sequence[Title], seed: int) -> list[Title]:
    return Random(seed).sample(pool, len(pool))


def rounds(pool: Sequence[Title], seed: int) -> Iterator[tuple[list[Title], TitleModel]]:
    """The titles labelled so far, in order, and the model trained on them."""
    labelled: list[Title] = []
    rest = shuffled(pool, seed)
    parses = [Parse((), 0.5)] * len(rest)
    while rest:
        picked = next_round(rest, parses, labelled, seed + len(labelled))
        labelled = labelled + [rest[place] for place in picked]
        rest = [title for place, title in enumerate(rest) if place not in picked]
        model = one_crf(labelled, seed=seed)
        yield labelled, model
        parses = model.parse(rest)


def next_round(
    rest: Sequence[Title], parses: Sequence[Parse], labelled: Sequence[Title], seed: int
) -> list[int]:
    picks = rank(
        (
            Candidate(n, t.text, t.industry, p.uncertainty, guesses=guesses_in(title_suggestion(p)))
            for n, (t, p) in enumerate(zip(rest, parses, strict=True))
        ),
        ROUND,
        labelled=[title.text for title in labelled],
        seed=seed,
    )
    return [pick.key for pick in picks]


def labels_to_reach(target: float, curve: Sequence[tuple[int, float]]) -> float | None:
    """Where the curve first meets the target, between two rounds."""
    for place, (size, f1) in enumerate(curve):
        if f1 >= target:
            before, lower = curve[place - 1] if place else (0, 0.0)
            return before + (size - before) * (target - lower) / (f1 - lower)
    return None


def order(sets: Sets) -> None:
    for name, titles in sets.items():
        active: dict[int, Counts] = defaultdict(Counts)
        by_chance: dict[float, Counts] = defaultdict(Counts)
        size = len(titles) * 4 / 5
        for seed, (pool, test) in enumerate(list(splits(titles)) * SEEDS):
            for share in BUDGETS:
                model = one_crf(shuffled(pool, seed)[: round(share * len(pool))], seed=seed)
                by_chance[share] += evaluate(model, test).overall
            for labelled, model in rounds(pool, seed):
                active[len(labelled)] += evaluate(model, test).overall
                if len(labelled) >= 0.85 * size:
                    break
        curve = [(labels, counts.f1) for labels, counts in active.items()]
        print(f"{name}, the queue's order: " + ", ".join(f"{n}: {f1:.1f}" for n, f1 in curve))
        for share, counts in by_chance.items():
            needed = labels_to_reach(counts.f1, curve)
            saving = f"{needed:.0f}, {share * size / needed:.2f}x fewer" if needed else "more"
            print(f"  {share * size:.0f} random labels: F1 {counts.f1:.1f}; it needs {saving}")


def third(sets: Sets) -> None:
    for name, titles in sets.items():
        totals: dict[str, Counts] = defaultdict(Counts)
        for seed, (pool, test) in enumerate(splits(titles)):
            size = len(pool) // 3
            labelled = next(done for done, _ in rounds(pool, seed) if len(done) >= size + ROUND)
            best, fresh = train(labelled[:size], "best"), train(labelled[: size + ROUND], "fast")
            for part, scored in (("test", test), ("newly labelled", labelled[size : size + ROUND])):
                stale = best.parse(scored)
                joined = map(join, stale, fresh.parse(scored))
                for method, parses in (("best", stale), ("joined", joined)):
                    spans = (parse.spans for parse in parses)
                    totals[f"{method} on {part} titles"] += score_spans(scored, spans).overall
        scores = ", ".join(f"{row} {counts.f1:.1f}" for row, counts in totals.items())
        print(f"{name}, {size} labels, then {ROUND} more for fast: {scores}", flush=True)


def scale(sets: Sets) -> None:
    titles = [title for rows in sets.values() for title in rows]
    for size in (100_000, 1_000_000):
        doubts = np.random.default_rng(0).random(size).tolist()
        candidates = (
            Candidate(n, f"{titles[n % len(titles)].text} {n}", titles[n % len(titles)].industry, d)
            for n, d in enumerate(doubts)
        )
        started = process_time()
        rank(candidates, 1000)
        print(f"The best 1,000 of {size:,} titles: {process_time() - started:.1f} CPU s")


if __name__ == "__main__":
    run({"order": order, "third": third, "scale": scale}, __doc__)
