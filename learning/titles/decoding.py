"""From the scores of CRFs, and of an encoder if there is one, to each title's candidate spans."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from learning.titles import chain
from learning.titles.calibration import Calibration
from learning.titles.features import Batch, token_edges
from learning.titles.parses import Prediction
from learning.titles.weights import Crfs

FLOOR = 0.04  # less likely spans are not worth listing
# The two are multiplied as experts. The weights sum to under one because they often agree.
CRF_WEIGHT, ENCODER_WEIGHT = 0.45, 0.33

Scores = tuple[np.ndarray, np.ndarray]
"""Emissions (N, K) and transitions (K, K)."""


def candidates(
    batch: Batch,
    crfs: Crfs,
    types: Sequence[str],
    calibration: Calibration | None = None,
    encoded: Scores | None = None,
) -> list[list[Prediction]]:
    """Probabilities come from the members' mean scores, and votes from each member's best path."""
    layout = batch.layout
    by_member = crfs.emissions(batch.keys())
    emissions = np.einsum("nmk->nk", by_member) / len(crfs.transitions)
    transitions = crfs.transitions.mean(0)
    if encoded:
        emissions = CRF_WEIGHT * emissions + ENCODER_WEIGHT * encoded[0]
        transitions = CRF_WEIGHT * transitions + ENCODER_WEIGHT * encoded[1]
    spans = chain.likely_spans(chain.posterior(emissions, transitions, layout), layout, FLOOR)
    order = np.argsort(spans.first, kind="stable")
    spans = chain.Spans(*(column[order] for column in spans))
    paths = chain.viterbi(by_member, crfs.transitions, layout)

    edges = token_edges(batch.tokens)
    columns = (
        edges[spans.first, 0],
        edges[spans.last, 1],
        np.array(types, dtype=object)[spans.kind],
        (calibration or Calibration()).apply(spans.chance),
        chain.vote_shares(spans, paths, len(transitions)),
    )
    found = list(map(Prediction, *(column.tolist() for column in columns)))
    bounds = [*np.searchsorted(spans.first, layout.starts).tolist(), len(found)]
    return [found[start:stop] for start, stop in pairwise(bounds)]
