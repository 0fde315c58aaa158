"""A second opinion beside TRENC: boosted trees on how product-like a node's neighbours read.

TRENC partly memorises its training texts, and so learns to trust text too much. These trees see
only text scores from readers that never saw the page's interest, so they make other mistakes.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from learning.pages.config import Config
from learning.pages.inputs import Examples, Nodes
from learning.pages.trenc import Standardiser
from learning.progress import Progress

FOLDS = 4
LEAVES = 31
READER_WIDTH = 64
READER_BATCH = 512
READER_EPOCHS = 2
READER_MIN_STEPS = 30


class BoostedTrees(nn.Module):
    """Held as tensors of (trees, tree nodes), so that it is stored without pickle."""

    feature: Tensor
    threshold: Tensor
    left: Tensor  # a leaf points to itself
    right: Tensor
    value: Tensor
    baseline: Tensor

    def __init__(self, trees: int) -> None:
        super().__init__()
        shape = trees, 2 * LEAVES - 1
        for name in ("feature", "left", "right"):
            self.register_buffer(name, torch.zeros(shape, dtype=torch.int64))
        for name in ("threshold", "value"):
            self.register_buffer(name, torch.zeros(shape, dtype=torch.float64))
        self.register_buffer("baseline", torch.zeros((), dtype=torch.float64))

    def fit(self, rows: np.ndarray, labels: np.ndarray, seed: int) -> None:
        from sklearn.ensemble import HistGradientBoostingClassifier

        if labels.all():
            return  # with nothing to tell apart, the trees have no opinion
        fitted = HistGradientBoostingClassifier(
            max_iter=len(self.value),
            max_leaf_nodes=LEAVES,
            learning_rate=0.08,
            max_features=0.15,
            min_samples_leaf=min(60, 1 + len(rows) // 20),
            max_bins=48,
            l2_regularization=10,
            early_stopping=False,
            random_state=seed,
        ).fit(rows, labels)
        # scikit-learn has no public way to read its trees.
        for number, (predictor,) in enumerate(fitted._predictors):
            tree, size = predictor.nodes, len(predictor.nodes)
            columns = {
                "feature": tree["feature_idx"],
                "threshold": tree["num_threshold"],
                "value": tree["value"],
                **{s: np.where(tree["is_leaf"], range(size), tree[s]) for s in ("left", "right")},
            }
            for name, column in columns.items():
                buffer = self.get_buffer(name)
                buffer[number, :size] = torch.tensor(column.tolist(), dtype=buffer.dtype)
        self.baseline.fill_(fitted._baseline_prediction.item())

    def forward(self, rows: Tensor) -> Tensor:
        at = torch.zeros(len(self.value), len(rows), dtype=torch.int64)  # (trees, rows)
        for _ in range(LEAVES):
            goes_left = rows.T.gather(0, self.feature.gather(1, at)) <= self.threshold.gather(1, at)
            before, at = (
                at,
                torch.where(goes_left, self.left.gather(1, at), self.right.gather(1, at)),
            )
            if torch.equal(before, at):
                break
        return (self.value.gather(1, at).sum(dim=0) + self.baseline).float()


class Booster(nn.Module):
    """Small enough to stay on the CPU."""

    def __init__(self, config: Config, text_width: int) -> None:
        super().__init__()
        self.scale = Standardiser(text_width)
        self.readers = nn.ModuleList(
            nn.Sequential(
                nn.Linear(text_width, READER_WIDTH),
                nn.ReLU(),
                nn.Dropout(0.3),
                nn.Linear(READER_WIDTH, 1),
            )
            for _ in range(FOLDS)
        )
        self.trees = BoostedTrees(config.trees)

    @classmethod
    def fit(cls, examples: Examples, config: Config, progress: Progress) -> "Booster":
        torch.manual_seed(config.seed)
        booster = cls(config, examples.vectors.shape[1])
        booster.scale.fit(examples.sample())
        pages = [(key, nodes[nodes.has_text]) for key, nodes in _pages(examples)]
        pages = [(key, nodes) for key, nodes in pages if len(nodes)]
        interests = sorted({key for key, _ in pages})
        by_interest = len(interests) >= FOLDS
        folds = [(interests.index(p[0]) if by_interest else n) % FOLDS for n, p in enumerate(pages)]
        for fold, reader in enumerate(booster.readers):
            progress(fold / (FOLDS + 1), "Training the boosted trees")
            known = [nodes for (_, nodes), f in zip(pages, folds, strict=True) if f != fold]
            booster._fit_reader(reader, known or [pages[0][1]], examples.vectors)
        booster.eval()
        progress(FOLDS / (FOLDS + 1), "Training the boosted trees")
        rows = [
            booster._rows(nodes, examples.vectors, [booster.readers[fold]])
            for (_, nodes), fold in zip(pages, folds, strict=True)
        ]
        labels = torch.cat([nodes.labels for _, nodes in pages])
        booster.trees.fit(np.vstack(rows), labels.numpy(), config.seed)
        return booster

    def advise(self, examples: Examples) -> Examples:
        """The same examples, with this model's logit for each node as its `advice`."""
        self.eval()
        advice = []
        for _, nodes in _pages(examples):
            advice.append(torch.zeros(len(nodes)))
            if nodes.has_text.any():
                rows = self._rows(nodes[nodes.has_text], examples.vectors, list(self.readers))
                advice[-1][nodes.has_text] = self.trees(torch.from_numpy(rows))
        pieces = [
            replace(
                piece, nodes=replace(piece.nodes, advice=advice[piece.page][piece.nodes.places])
            )
            for piece in examples.pieces
        ]
        return replace(examples, pieces=pieces)

    def _fit_reader(self, reader: nn.Module, pages: list[Nodes], vectors: Tensor) -> None:
        """Judge texts alone. One that a page repeats counts once."""
        firsts = [np.unique(nodes.text_rows.numpy(), return_index=True)[1] for nodes in pages]
        rows = torch.cat([n.text_rows[first] for n, first in zip(pages, firsts, strict=True)])
        labels = torch.cat([n.labels[first] for n, first in zip(pages, firsts, strict=True)])
        batches: list[Tensor] = []
        while len(batches) < max(READER_MIN_STEPS, READER_EPOCHS * len(rows) / READER_BATCH):
            batches += torch.randperm(len(rows)).tensor_split(1 + len(rows) // READER_BATCH)
        optimiser = torch.optim.AdamW(reader.parameters(), 2e-3, weight_decay=0.3, fused=True)
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(batches))
        for batch in batches:
            logits = reader(self.scale(vectors[rows[batch]]).float())[:, 0]
            binary_cross_entropy_with_logits(logits, labels[batch]).backward()
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()

    @torch.no_grad()
    def _rows(self, nodes: Nodes, vectors: Tensor, readers: Sequence[nn.Module]) -> np.ndarray:
        """The trees' input for the nodes of one page that have text."""
        texts = self.scale(vectors[nodes.text_rows]).float()
        scores = torch.cat([reader(texts) for reader in readers], dim=1).sigmoid().mean(dim=1)
        structure = torch.stack([nodes.tags, nodes.parent_tags, nodes.levels], dim=1)
        parts = _score_statistics(scores.numpy(), nodes), nodes.surface.numpy(), structure.numpy()
        return np.hstack(parts, dtype=np.float32)


def _pages(examples: Examples) -> list[tuple[int, Nodes]]:
    """Each page's interest, and its nodes put back together from its pieces."""
    pages = [list(pieces) for _, pieces in groupby(examples.pieces, key=lambda piece: piece.page)]
    return [(p[0].interest_row, Nodes.join([x.nodes[x.context :] for x in p])) for p in pages]


def _score_statistics(scores: np.ndarray, nodes: Nodes) -> np.ndarray:
    """Each text score, beside those of the node's groups and of the nodes around it."""
    parents, tags = nodes.parents.numpy(), nodes.tags.numpy()
    same_parent_and_tag = parents * (tags.max() + 1) + tags
    columns = [scores]
    for keys in (parents, nodes.tag_paths.numpy(), same_parent_and_tag, tags, np.zeros_like(tags)):
        _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        totals, highest = np.bincount(groups, scores), np.zeros(len(sizes))
        np.maximum.at(highest, groups, scores)
        means = totals / sizes
        spreads = np.sqrt(np.maximum(0, np.bincount(groups, scores**2) / sizes - means**2))
        behind_best = means - (means * np.minimum(1, totals / 4)).max()
        columns += [values[groups] for values in (means, highest, spreads, totals, behind_best)]
        columns.append(scores - means[groups])
    around = np.lib.stride_tricks.sliding_window_view(np.pad(scores, 10), 21)  # itself at 10
    columns += [*around[:, [8, 9, 11, 12]].T, around[:, 7:14].mean(axis=1), around.mean(axis=1)]
    return np.column_stack(columns)
