import random

import pytest

from annotation.trees import Node
from learning.pages.outline import Outline, split
from tests.learning.pages.tiny import random_tree


def lists(*sizes):
    nodes = [Node(0, None, "ROOT", "")]
    for size in sizes:
        parent = len(nodes)
        nodes.append(Node(parent, 0, "ul", ""))
        nodes += [Node(parent + 1 + item, parent, "li", "tent") for item in range(size)]
    return nodes


def test_an_outline_places_each_node():
    assert Outline.of(lists(2, 1)) == Outline(
        parents=[-1, 0, 1, 1, 0, 4],
        levels=[0, 1, 2, 2, 1, 2],
        ranks=[0, 0, 0, 1, 1, 0],
        ends=[6, 4, 3, 4, 6, 6],
        tag_paths=[0, 1, 2, 2, 1, 2],
    )


def test_a_tree_of_512_nodes_stays_whole():
    [piece] = split(Outline.of(lists(510)), 512)
    assert (piece.context, piece.own) == ([], range(512))


def test_a_cut_falls_between_lists():
    first, second = split(Outline.of(lists(300, 300)), 512)
    assert (first.own, second.context, second.own) == (range(302), [0], range(302, 603))


CHAIN = [Node(n, n - 1 if n else None, "div", "") for n in range(1000)]
TREES = [random_tree(random.Random(n), 513 + 211 * n) for n in range(12)]


@pytest.mark.parametrize("nodes", [lists(511), lists(3000), CHAIN, *TREES], ids=len)
def test_pieces_have_64_to_512_nodes_and_own_each_node_once(nodes):
    outline = Outline.of(nodes)
    pieces = split(outline, 512)
    assert [place for piece in pieces for place in piece.own] == list(range(len(nodes)))
    assert all(64 <= len(piece.context) + len(piece.own) <= 512 for piece in pieces)
    assert all(piece.context[-1] == outline.parents[piece.own[0]] for piece in pieces[1:])
