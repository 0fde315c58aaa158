"""The paper's baselines that need no graph network (Li et al., 2023, appendix B.2)."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotation.trees import Page
from learning.pages.config import PAPER, Config
from learning.pages.embedding import embed
from learning.pages.predictions import score
from learning.pages.texts import page_texts

MLP = replace(PAPER, layers=0, classifier=(128, 16), epochs=10, learning_rate=1e-3)
"""TRENC without its layers: each node is judged alone."""


def similarity(
    known: Sequence[Page], pages: Sequence[Page], config: Config, cache: Path | None
) -> list[set[int]]:
    """Nodes whose cosine with the interest passes the threshold that is best on `known`."""
    cosines = [_cosines(page, config, cache) for page in known]
    thresholds = (step / 100 for step in range(1, 100))
    best = max(thresholds, key=lambda t: score(known, (_above(c, t) for c in cosines)).f1)
    return [_above(_cosines(page, config, cache), best) for page in pages]


def _cosines(page: Page, config: Config, cache: Path | None) -> dict[int, float]:
    vectors = embed(page_texts(page), config, cache).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    pairs = zip(page.nodes, (vectors[:-1] @ vectors[-1]).tolist(), strict=True)
    return {node.id: cosine for node, cosine in pairs if node.text}


def _above(cosines: dict[int, float], threshold: float) -> set[int]:
    return {node for node, cosine in cosines.items() if cosine > threshold}
