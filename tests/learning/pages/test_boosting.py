import numpy as np
import pytest
import torch
from sklearn.ensemble import HistGradientBoostingClassifier

from annotation.trees import Node, Page
from learning.pages.boosting import BoostedTrees
from learning.pages.training import train
from learning.progress import silent
from tests.learning.pages.tiny import list_pages


def test_stored_trees_give_scikit_learns_own_logits(monkeypatch):
    fitted, fit = [], HistGradientBoostingClassifier.fit

    def remember(self, *arguments):
        fitted.append(self)
        return fit(self, *arguments)

    monkeypatch.setattr(HistGradientBoostingClassifier, "fit", remember)
    rows = np.random.default_rng(0).normal(size=(3000, 8)).astype(np.float32)
    trees = BoostedTrees(15)
    trees.fit(rows, rows[:, 0] * rows[:, 1] > rows[:, 2], seed=0)
    expected = fitted[0].decision_function(rows)
    np.testing.assert_allclose(trees(torch.from_numpy(rows)), expected, atol=1e-5)


def test_the_trees_alone_rank_the_list_above_everything_else(model):
    [piece] = model.read(list_pages(1, first=100), None, silent).pieces
    nodes = piece.nodes[piece.nodes.has_text]
    assert nodes.advice[nodes.labels == 1].min() > nodes.advice[nodes.labels == 0].max()


@pytest.mark.parametrize("empty_pages", [0, 9])
def test_pages_of_one_interest_with_nothing_but_positives_still_train(config, empty_pages):
    root = Node(0, None, "ROOT", "")
    page = Page([root, Node(1, 0, "li", "tent")], "camping", frozenset({1}))
    pages = [page] * (10 - empty_pages) + [Page([root], "camping", frozenset())] * empty_pages
    [prediction] = train(pages, config=config).predict([page])
    assert prediction.positives == {1}
