"""Six turns of the weekly cycle, with simulated annotators and crowd workers.

    python -m benchmarks.cycles

It runs on WDC-PAVE, which the starter model has not seen. A quarter of the titles stay outside the
project, to score the live model. The rest arrive week by week. Each simulated person answers from
the gold labels with the sensitivity and specificity of a real worker in the public crowd sets:
workers are drawn from all of those, by how much they worked, and annotators from the best tenth.
"""

import argparse
import csv
import json
import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from annotation.formats.sources import Source
from annotation.formats.titles import read_titles
from annotation.labels import span_value, spans_of
from annotation.spans import Span, Title
from benchmarks.servers import open_scratch_database
from crowd.quality.simulation import Profile
from learning.scoring import score_spans
from termbase.matcher import fold

TURNS = 6
FIRST_LABELS = 60
LABELS_A_WEEK = 50
WORKERS = 20


def fitted_profiles(data: Path) -> list[tuple[Profile, int]]:
    """Each worker with at least 10 answers of either kind, and their number of answers."""
    profiles = []
    for name in ("jn-product", "ZenCrowd_us", "SP_amt"):
        rows = {
            file: list(csv.DictReader((data / "crowd" / name / f"{file}.csv").open()))
            for file in ("truth", "answers")
        }
        truth = {row["item"]: row["truth"] for row in rows["truth"]}
        tallies: dict[str, Counter[str]] = defaultdict(Counter)
        for row in rows["answers"]:
            tallies[row["worker"]][truth[row["item"]] + row["answer"]] += 1
        for tally in tallies.values():
            yes, no = tally["11"] + tally["10"], tally["00"] + tally["01"]
            if min(yes, no) >= 10:
                profiles.append((Profile(tally["11"] / yes, tally["00"] / no), yes + no))
    return profiles


def annotate(gold: Title, shown: tuple[Span, ...], who: Profile, rng: random.Random) -> list[Span]:
    """Fix a pre-label, but overlook some of its wrong spans and some of its missing ones."""
    right = gold.spans or ()
    kept = [span for span in shown if span in right or rng.random() > who.specificity]
    for span in right:
        free = all(span.end <= other.start or other.end <= span.start for other in kept)
        if free and rng.random() < who.sensitivity:
            kept.append(span)
    return kept


def simulate(data: Path, seed: int) -> None:
    from django.contrib.auth.models import User

    from annotation import answers, assignments, projects
    from annotation.imports.runs import import_now
    from crowd import cycle as crowd
    from crowd import simulated
    from jobs import queueing, running
    from learning.models import Slot
    from learning.parsing import Parser
    from tagshelf.cycle import turns
    from termbase import decisions
    from termbase.models import Term

    rng = random.Random(seed)
    gold = {title.text: title for title in read_titles(data / "titles/wdc-pave-train.jsonl")}
    titles = rng.sample(list(gold.values()), len(gold))
    test, pool = titles[: len(titles) // 4], titles[len(titles) // 4 :]
    true_terms = {(fold(t.text[a:b]), label) for t in titles for a, b, label in t.spans or ()}
    profiles, weights = zip(*fitted_profiles(data), strict=True)
    workers = rng.choices(profiles, weights, k=WORKERS)
    careful = sorted(profiles, key=lambda p: p.sensitivity + p.specificity)[-len(profiles) // 10 :]

    project = projects.create("Cycles", "titles")
    project.term_types.exclude(code__in={label for _, label in true_terms}).delete()
    person = User.objects.create_user("simulated")

    def arrive(new: list[Title]) -> None:
        rows = [
            {"text": t.text, "industry": t.industry, "quantity": rng.randint(1, 99)} for t in new
        ]
        import_now(project, [Source("week.json", json.dumps(rows).encode())])
        running.drain()

    def label(count: int) -> None:
        for _ in range(count):
            project.refresh_from_db()
            for task in assignments.take(project, person):
                shown, who = spans_of(task.prelabel), rng.choice(careful)
                answers.submit(
                    project, task, span_value(annotate(gold[task.item.text], shown, who, rng))
                )

    def f1() -> float:
        parses = Parser(project, Slot.BEST, print).parse([Title(t.text, t.industry) for t in test])
        return score_spans(test, [parse.spans for parse in parses]).overall.f1

    def is_true(term: Any) -> bool:
        return (fold(term.text), term.type) in true_terms

    arrive(pool[: len(pool) // 4])
    label(FIRST_LABELS)
    queueing.enqueue("learning.retrain", project.pk)
    running.drain()
    print(f"Before the first turn: F1 {f1():.1f} on {len(test)} titles")
    print("turn  asked  right %  dictionary  right %  labels    F1")
    for week in range(TURNS):
        arrive(pool[len(pool) // 4 :][week::TURNS])
        turns.run_here(project, lambda line: None)
        cycle = turns.current(project)
        assert cycle and cycle.batch
        simulated.fill(cycle.batch, is_true, workers, seed + week)
        assert crowd.outcome(cycle.batch).finished
        asked = [is_true(question) for question in cycle.batch.questions.filter(truth=None)]
        # The final review accepts all that reaches it, so the dictionary shows the crowd's errors.
        in_review = Term.objects.filter(state=Term.State.REVIEW)
        decisions.accept(project, list(in_review.values_list("pk", flat=True)), None)
        label(LABELS_A_WEEK)
        turns.run_here(project, lambda line: None, go_on=True)
        terms = [is_true(term) for term in Term.objects.filter(state=Term.State.ACCEPTED)]
        print(
            f"{week + 1:4} {len(asked):6} {100 * sum(asked) / len(asked):8.1f} {len(terms):11}"
            f" {100 * sum(terms) / len(terms):8.1f} {project.items.labelled().count():7}"
            f" {f1():5.1f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        open_scratch_database(home)
        simulate(args.data, args.seed)


if __name__ == "__main__":
    main()
