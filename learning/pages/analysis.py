"""What labelled pages say about themselves: the learning curve, and labels that look wrong.

Both fine-tune one snapshot of the starter, at a fifth of the cost of a whole model.
"""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from annotation.trees import Page
from learning.pages.model import PageModel
from learning.pages.predictions import Prediction, score
from learning.pages.texts import interest_key
from learning.pages.training import train
from learning.progress import Progress, silent

_CURVE_SHARES = (0, 1 / 4, 1 / 2, 1)
_SURE = 0.9
_LEAST_NODES = 3
_LEAST_SHARE = 0.25  # people and models differ on a few nodes of most pages


class Suspect(NamedTuple):
    """The model is sure that the label is wrong about the `missing` and the `needless` nodes."""

    position: int
    doubt: float
    missing: frozenset[int]
    needless: frozenset[int]
    proposed: frozenset[int]


def learning_curve(
    pages: Sequence[Page], test: Sequence[Page], start: PageModel, progress: Progress = silent
) -> list[tuple[int, float]]:
    """F1 by number of labelled pages. With none, it is the starter's."""
    shuffled = random.Random(0).sample(pages, len(pages))
    curve = []
    for size in sorted({round(share * len(pages)) for share in _CURVE_SHARES}):
        progress(size / len(pages), "Drawing the learning curve")
        found = _tuned(start, shuffled[:size]).predict(test)
        curve.append((size, score(test, (prediction.positives for prediction in found)).f1))
    return curve


def suspects(pages: Sequence[Page], start: PageModel, progress: Progress = silent) -> list[Suspect]:
    """The labels that a model tuned on the other half of the interests contradicts, worst first."""
    interests = sorted({interest_key(page.interest) for page in pages})
    halves = [interests.index(interest_key(page.interest)) % 2 for page in pages]
    found = []
    for half in (0, 1):
        progress(half / 2, "Checking the labels")
        if held := [place for place, side in enumerate(halves) if side == half]:
            rest = [page for page, side in zip(pages, halves, strict=True) if side != half]
            predictions = _tuned(start, rest).predict([pages[place] for place in held])
            found += [_judge(n, pages[n], p) for n, p in zip(held, predictions, strict=True)]
    return sorted(filter(None, found), key=lambda suspect: -suspect.doubt)


def _tuned(start: PageModel, pages: Sequence[Page]) -> PageModel:
    single = replace(start, snapshots=start.snapshots[:1])
    return train(pages, start=single, cache=start.cache) if pages else single


def _judge(position: int, page: Page, prediction: Prediction) -> Suspect | None:
    label, chances = page.positives or frozenset(), prediction.probabilities.items()
    # Where a page repeats a text, it hardly matters which copy is marked.
    texts = {node.id: node.text.strip() for node in page.nodes}
    labelled, proposed = ({texts[node] for node in ids} for ids in (label, prediction.positives))
    missing = frozenset(n for n, chance in chances if chance >= _SURE and texts[n] not in labelled)
    needless = label & {n for n, p in chances if p <= 1 - _SURE and texts[n] not in proposed}
    wrong = len(missing | needless)
    if wrong < max(_LEAST_NODES, _LEAST_SHARE * len(label | missing)):
        return None
    return Suspect(position, wrong / len(label | missing), missing, needless, prediction.positives)
