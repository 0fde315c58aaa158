"""Crowd quality and cost: python -m benchmarks.crowd [--data FOLDER]

FOLDER/crowd holds a folder for each set, with answers.csv (item,worker,answer) and truth.csv
(item,truth). Each item's first three answers are used. The `bench` extra adds crowd-kit's rows.
"""

import argparse
import csv
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from random import Random
from statistics import mean, median
from typing import NamedTuple

from benchmarks import synthetic_crowds
from crowd import fees
from crowd.quality import asking, paper, reliability, rules, simulation, tables
from crowd.quality.levels import CLASS_OF_LEVEL
from crowd.quality.simulation import Profile
from crowd.quality.tables import Row
from crowd.quality.votes import Vote, Votes

Labels = dict[str, str]


class AnswerSet(NamedTuple):
    name: str
    rows: list[Row]
    truth: Labels

    @property
    def binary(self) -> bool:
        return set(self.truth.values()) == {"0", "1"}


def load(folder: Path, first: int = 3) -> AnswerSet:
    seen: Counter[str] = Counter()
    rows = []
    for row in tables.read_answers(folder / "answers.csv"):
        seen[row[0]] += 1
        if seen[row[0]] <= first:
            rows.append(row)
    with (folder / "truth.csv").open(newline="") as file:
        truth = {row["item"]: row["truth"] for row in csv.DictReader(file)}
    return AnswerSet(folder.name, rows, truth)


def decide(rows: Iterable[Row], rule: str) -> Labels:
    return {decision.item: decision.answer for decision in tables.aggregate(rows, rule)[0]}


def crowd_kit(rows: list[Row]) -> Labels:
    import pandas
    from crowdkit.aggregation import DawidSkene

    return dict(
        DawidSkene().fit_predict(pandas.DataFrame(rows, columns=["task", "worker", "label"]))
    )


def accuracy(labels: Labels, truth: Labels) -> float:
    return 100 * mean(label == truth[item] for item, label in labels.items() if item in truth)


def f1(labels: Labels, truth: Labels) -> float:
    chosen = {item for item, label in labels.items() if label == "1" and item in truth}
    right = {item for item, label in truth.items() if label == "1"}
    return 200 * len(chosen & right) / (len(chosen) + len(right))


def small_batch_gain(data: AnswerSet, batches: int = 100) -> float:
    """The model's accuracy minus the majority's, on 50 items with nothing known of the workers."""
    rng, items = Random(0), list(data.truth)
    gains = []
    for _ in range(batches):
        chosen = set(rng.sample(items, 50))
        rows = [row for row in data.rows if row[0] in chosen]
        model, majority = (accuracy(decide(rows, rule), data.truth) for rule in ("model", "paper"))
        gains.append(model - majority)
    return mean(gains)


def ask_adaptively(data: AnswerSet) -> tuple[Labels, list[int]]:
    """The labels, and how many answers each round of asking bought."""
    offered = defaultdict(list)
    for row in data.rows:
        offered[row[0]].append(row)
    items = list(offered)
    wanted = [asking.FIRST_ANSWERS] * len(items)
    rounds: list[int] = []
    while True:
        rows = [row for item, n in zip(items, wanted, strict=True) for row in offered[item][:n]]
        rounds.append(len(rows) - sum(rounds))
        decisions = tables.aggregate(rows, "model")[0]
        standings = [
            asking.Standing(n, n, decision.confidence)
            for n, decision in zip(wanted, decisions, strict=True)
        ]
        doubtful = asking.ask_again(standings, most_answers=3)
        if not doubtful:
            return {decision.item: decision.answer for decision in decisions}, rounds
        for position in doubtful:
            wanted[position] += 1


def mturk_cents(rounds: list[int]) -> int:
    """Answers at one cent, in HITs of ten, with a shorter HIT to end each round."""
    total = 0
    for answers in rounds:
        full, rest = divmod(answers, fees.QUESTIONS_PER_HIT)
        total += full * fees.with_fee("mturk", fees.QUESTIONS_PER_HIT) + fees.with_fee(
            "mturk", rest
        )
    return total


def error_rates(data: AnswerSet) -> dict[str, Profile]:
    """The sensitivity and specificity of each worker with over 30 answers, by the truth."""
    right: dict[str, dict[str, list[bool]]] = defaultdict(lambda: {"0": [], "1": []})
    for item, worker, answer in data.rows:
        right[worker][data.truth[item]].append(answer == data.truth[item])
    return {
        worker: Profile(mean(hits["1"]), mean(hits["0"]))
        for worker, hits in right.items()
        if hits["0"] and hits["1"] and len(hits["0"]) + len(hits["1"]) > 30
    }


def free_riders(sets: list[AnswerSet], rule: str) -> str:
    caught, wronged = [], []
    for data in sets:
        judged = tables.aggregate(data.rows, rule)[1]
        for worker, rates in error_rates(data).items():
            quality = rates.sensitivity + rates.specificity - 1
            if quality < 0.2:
                caught.append(bool(judged[worker].evidence))
            elif quality > 0.5:
                wronged.append(bool(judged[worker].evidence))
    return f"{sum(caught)} of {len(caught)} | {sum(wronged)} of {len(wronged)}"


# The profile of a cheat, given how many answers they have made.
CHEATS: dict[str, Callable[[int], Profile]] = {
    "always yes": lambda made: simulation.ALWAYS_YES,
    "random": lambda made: simulation.RANDOM,
    "too fast to read": lambda made: simulation.TOO_FAST,
    "a pair who collude": lambda made: simulation.RANDOM,
    "turns bad after 100 answers": lambda made: (
        simulation.CAREFUL if made < 100 else simulation.RANDOM
    ),
}


def simulate_cheat(name: str, rule: str, seed: int) -> tuple[int | None, int]:
    """After how many answers the cheat is blocked, if within 200, and honest workers blocked."""
    rng = Random(seed)
    honest = {
        f"honest {n}": Profile(rng.uniform(0.8, 0.97), rng.uniform(0.8, 0.97)) for n in range(8)
    }
    cheats = ["cheat", "partner"] if "pair" in name else ["cheat"]
    votes, made = [], 0
    wronged: set[object] = set()
    for item in range(400):
        truth = rng.random() < 0.6
        present = cheats if item % 2 else []
        if present:
            profile = CHEATS[name](made)
            level = profile.answer(truth, rng)
            votes += [Vote(item, cheat, level, profile.seconds) for cheat in cheats]
            made += 1
        for worker in rng.sample(sorted(honest), 3 - len(present)):
            votes.append(Vote(item, worker, honest[worker].answer(truth, rng), 4.0))
        if present and made % 10 == 0:
            judged = rules.aggregate(Votes.of(votes, CLASS_OF_LEVEL), rule).workers
            blocked = {worker for worker, judgement in judged.items() if judgement.evidence}
            wronged |= blocked & honest.keys()
            if blocked >= set(cheats):
                return made, len(wronged)
    return None, len(wronged)


def synthetic_gain(kind: str, seed: int, items: int) -> float:
    """The model's accuracy minus the majority's, on one simulated crowd."""
    votes, truth = synthetic_crowds.generate(kind, seed, items)
    model, majority = reliability.fit(votes).beliefs.best, paper.majority(votes).best
    return 100 * float((model == truth).mean() - (majority == truth).mean())


def synthetic_row(kind: str) -> str:
    small = [synthetic_gain(kind, seed, 50) for seed in range(100, 140)]
    large = [synthetic_gain(kind, seed, 1000) for seed in range(100, 120)]
    return (
        f"{kind} | {mean(small):+.1f} | {mean(large):+.1f} | {min(large):+.1f} | "
        f"{sum(round(gain, 1) < -0.5 for gain in large)} of {len(large)}"
    )


def table(header: str, rows: Iterable[str]) -> None:
    print(f"\n| {header} |\n|{' --- |' * (header.count('|') + 1)}")
    for row in rows:
        print(f"| {row} |", flush=True)


def aggregation_row(data: AnswerSet) -> str:
    results = [decide(data.rows, "paper"), decide(data.rows, "model")]
    if find_spec("crowdkit"):
        results.append(crowd_kit(data.rows))
    cells = [
        f"{accuracy(labels, data.truth):.1f}" + (f" ({f1(labels, data.truth):.1f})" * data.binary)
        for labels in results
    ]
    return " | ".join([data.name, *[*cells, "not installed"][:3], f"{small_batch_gain(data):+.1f}"])


def adaptive_row(data: AnswerSet) -> str:
    labels, rounds = ask_adaptively(data)
    return (
        f"{data.name} | {sum(rounds) / len(labels):.2f} | {accuracy(labels, data.truth):.1f} | "
        f"{accuracy(decide(data.rows, 'paper'), data.truth):.1f} | "
        f"${mturk_cents(rounds) / len(labels) / 100:.4f}"
    )


def cheat_row(name: str, runs: int = 20) -> str:
    cells = [name]
    for rule in ("paper", "model"):
        results = [simulate_cheat(name, rule, seed) for seed in range(runs)]
        caught = [made for made, _ in results if made]
        after = f", after {median(caught):.0f} answers" if caught else ""
        cells.append(f"{len(caught)} of {runs}{after} | {sum(count for _, count in results)}")
    return " | ".join(cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    folders = sorted(path.parent for path in parser.parse_args().data.glob("crowd/*/truth.csv"))
    if not folders:
        parser.error("--data must hold crowd/<set>/answers.csv and truth.csv")
    sets = [load(folder) for folder in folders]
    table(
        "Accuracy (F1) | Majority | Model | crowd-kit Dawid-Skene | Model's gain on 50 items",
        map(aggregation_row, sets),
    )
    table(
        "Simulated crowd | Gain on 50 items | On 1,000 | Worst on 1,000 | Over half a point worse",
        map(synthetic_row, synthetic_crowds.KINDS),
    )
    table(
        "Adaptive asking | Answers a question | Accuracy | Majority of three | Cost on MTurk",
        map(adaptive_row, sets),
    )
    with_three = [data for data in sets if data.binary]
    with_all = [data for folder in folders if (data := load(folder, first=10**6)).binary]
    table(
        "Free-riders | Uninformative, caught | Good, blocked",
        (
            f"{rule}, {name} answers | {free_riders(group, rule)}"
            for name, group in (("first three", with_three), ("all", with_all))
            for rule in ("paper", "model")
        ),
    )
    table(
        "Simulated cheat | Paper catches | Honest blocked | Model catches | Honest blocked",
        map(cheat_row, CHEATS),
    )


if __name__ == "__main__":
    main()
