"""A version's mistakes, and two versions side by side, from the predictions that they stored."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from annotation.labels import Value, spans_of
from annotation.models import Project
from annotation.spans import Span
from foundation.errors import Refused
from learning import datasets, scoring, versions
from learning.datasets import Example
from learning.evaluation import Predictions, count, report
from learning.models import ModelVersion

EXAMPLES = 5
DIFFERENCES = 30
_NODES_SHOWN = 12


class Confused(NamedTuple):
    """A kind of mistake. `labelled` is None for made-up terms, and `predicted` for missed ones."""

    labelled: str | None
    predicted: str | None
    total: int
    examples: list[dict[str, Any]]


def confusions(project: Project, version: ModelVersion) -> list[Confused]:
    """Commonest first, against the labels as they now stand."""
    predictions = versions.predictions_of(version)
    examples = _examples(project, predictions)
    if not project.has_titles:
        return _page_mistakes(examples, predictions)

    def shown(position: int, gold: Span | None, predicted: Span | None) -> dict[str, Any]:
        label, prediction = ({"spans": [s._asdict()] if s else []} for s in (gold, predicted))
        example = examples[position]
        return _row(example) | {"label": label, "prediction": prediction}

    found = scoring.confusions(
        (example.title for example in examples),
        (spans_of(predictions[example.item_id]) for example in examples),
        EXAMPLES,
    )
    return [Confused(*row[:3], [shown(*mistake) for mistake in row.examples]) for row in found]


def _page_mistakes(examples: Sequence[Example], predictions: Predictions) -> list[Confused]:
    kinds: dict[tuple[str | None, str | None], list[tuple[Example, set[int]]]] = defaultdict(list)
    for example in examples:
        gold, found = set(example.value["nodes"]), set(predictions[example.item_id]["nodes"])
        kinds["product type", None].append((example, gold - found))
        kinds[None, "product type"].append((example, found - gold))
    confused = []
    for pair, pages in kinds.items():
        worst = sorted((row for row in pages if row[1]), key=lambda row: -len(row[1]))[:EXAMPLES]
        shown = [_row(example) | {"nodes": _texts(example, nodes)} for example, nodes in worst]
        if shown:
            confused.append(Confused(*pair, sum(len(nodes) for _, nodes in pages), shown))
    return sorted(confused, key=lambda row: -row.total)


def compare(project: Project, first: ModelVersion, second: ModelVersion) -> dict[str, Any]:
    """Scores on the labelled items that both were tested on, and where they differ most."""
    for version in (first, second):
        if not version.has_files:
            raise Refused(f"The predictions of {version} were pruned with its files.")
    sides = versions.predictions_of(first), versions.predictions_of(second)
    examples = _examples(project, {pk: sides[0][pk] for pk in sides[0].keys() & sides[1].keys()})
    gains = []
    for example in examples:
        counts = [count(example, side[example.item_id]) for side in sides]
        errors = [each.fp + each.fn for each in counts]
        if errors[0] != errors[1]:
            gains.append((errors[0] - errors[1], example))
    gains.sort(key=lambda row: -abs(row[0]))
    return {
        "items": len(examples),
        "first": report(examples, sides[0]).as_dict(),
        "second": report(examples, sides[1]).as_dict(),
        "first_better": sum(gain < 0 for gain, _ in gains),
        "second_better": sum(gain > 0 for gain, _ in gains),
        "differences": [
            _difference(example, *(side[example.item_id] for side in sides))
            | {"better": "second" if gain > 0 else "first"}
            for gain, example in gains[:DIFFERENCES]
        ],
    }


def _difference(example: Example, first: Value, second: Value) -> dict[str, Any]:
    row = _row(example) | {"label": example.value, "first": first, "second": second}
    if "nodes" in example.value:
        wrong = [set(side["nodes"]) ^ set(example.value["nodes"]) for side in (first, second)]
        row["only_first_wrong"] = _texts(example, wrong[0] - wrong[1])
        row["only_second_wrong"] = _texts(example, wrong[1] - wrong[0])
    return row


def _examples(project: Project, predictions: Predictions) -> list[Example]:
    return datasets.examples(project, list(predictions))


def _row(example: Example) -> dict[str, Any]:
    return {"item": example.item_id, "text": example.text, "group": example.group}


def _texts(example: Example, nodes: set[int]) -> list[str]:
    if not nodes:
        return []
    (page,) = datasets.pages_of([example])
    return [node.text.strip() for node in page.nodes if node.id in nodes][:_NODES_SHOWN]
