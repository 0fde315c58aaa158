"""Aggregates a table of answers in whatever values it uses."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from annotation.formats.tables import read_table
from crowd.quality import rules
from crowd.quality.levels import CLASS_OF_LEVEL, Level
from crowd.quality.votes import Judgement, Vote, Votes, rows_by_group
from foundation.errors import Refused

COLUMNS = {
    "item": ["task", "question", "item id", "task id", "question id"],
    "worker": ["worker id", "annotator", "performer"],
    "answer": ["label", "response"],
}
LEVELS = [level.label.casefold() for level in Level]

Row = tuple[str, str, str]  # item, worker, answer


class Decision(NamedTuple):
    item: str
    answer: str
    confidence: float


def read_answers(path: Path) -> list[Row]:
    """A row with no answer is a question that the worker passed over."""
    rows = []
    for line, row in read_table(path, required=COLUMNS):
        if not row["answer"]:
            continue
        for column in ("item", "worker"):
            if not row[column]:
                raise Refused(f"{path.name}, line {line}: the answer has no {column}.")
        rows.append((row["item"], row["worker"], row["answer"]))
    if not rows:
        raise Refused(f"{path.name} holds no answers. It needs rows of item,worker,answer.")
    return rows


def aggregate(rows: Iterable[Row], rule: str) -> tuple[list[Decision], dict[str, Judgement]]:
    """Items come out in input order. Only a worker's first answer to an item counts."""
    first: dict[tuple[str, str], str] = {}
    for item, worker, answer in rows:
        first.setdefault((item, worker), answer)
    spelling: dict[str, str] = {}
    for answer, _ in Counter(first.values()).most_common():
        spelling.setdefault(_value_of(answer), answer)
    # A file of Maybe and No alone is a choice between two classes, not a part of the scale.
    graded = spelling.keys() <= set(LEVELS) and not spelling.keys().isdisjoint(LEVELS[:2])
    values = LEVELS if graded else sorted(spelling)
    number = {value: position for position, value in enumerate(values)}
    votes = Votes.of(
        [Vote(item, worker, number[_value_of(answer)]) for (item, worker), answer in first.items()],
        CLASS_OF_LEVEL if graded else range(len(values)),
    )
    beliefs, workers = rules.aggregate(votes, rule)

    # A class is named by the value that the item's workers used most for it, or else all workers.
    said = votes.said
    usual = {
        int(votes.class_of_value[value]): value
        for value, _ in reversed(Counter(votes.value.tolist()).most_common())
    }
    decisions = []
    for position, given in enumerate(rows_by_group(votes.item, len(votes.items))):
        best = int(beliefs.best[position])
        used = Counter(votes.value[given[said[given] == best]].tolist())
        value = max(used, key=used.__getitem__) if used else usual.get(best, votes.value[given[0]])
        confidence = float(beliefs.confidence[position])
        decisions.append(Decision(str(votes.items[position]), spelling[values[value]], confidence))
    return decisions, {str(worker): judgement for worker, judgement in workers.items()}


def _value_of(answer: str) -> str:
    """Yes is yes, and 1.0, as spreadsheets and data frames write it, is 1."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", answer.casefold())
