import math
import random
from dataclasses import replace

import pytest
import torch

from annotation.trees import Node, Page
from learning.pages.config import PAPER
from learning.pages.inputs import Batch, prepare
from learning.pages.trenc import Trenc, _kept, sinusoids
from tests.learning.pages.tiny import list_pages, random_tree

TREE = [
    Node(0, None, "ROOT", ""),
    Node(1, 0, "h2", "tent"),
    Node(2, 0, "ul", ""),
    Node(3, 2, "li", "stove"),
    Node(4, 2, "li", "rope"),
    Node(5, 0, "ul", ""),
    Node(6, 5, "li", "boots"),
]


@pytest.fixture
def paper(config):
    return replace(PAPER, encoder=config.encoder, encoder_layers=(2,), layers=2)


def batch_of(pages, config):
    examples = prepare(pages, config, None)
    return Batch.of(examples.pieces, examples.vectors, torch.device("cpu"))


def network_for(batch, config):
    torch.manual_seed(0)
    return Trenc(config, batch.texts.shape[1], batch.nodes.surface.shape[1]).eval()


@pytest.mark.parametrize(
    ("view", "node", "readable"),
    [
        ("path", 0, [0, 1, 2, 3, 4, 5, 6]),
        ("path", 2, [0, 2, 3, 4]),
        ("path", 3, [0, 2, 3]),
        ("sibling", 0, [0]),
        ("sibling", 2, [1, 2, 5]),
        ("sibling", 3, [3, 4]),
        ("tag_path", 3, [3, 4, 6]),
        ("before", 5, [2, 3, 4, 5]),
        ("after", 1, [1, 2, 3, 4]),
    ],
)
def test_each_view_opens_only_its_own_nodes(paper, view, node, readable):
    [mask] = batch_of([Page(TREE, "camping")], paper).masks([view])
    assert mask[0, 0, node].tolist() == [0 if n in readable else -math.inf for n in range(7)]


@pytest.mark.parametrize("seed", range(3))
def test_path_masks_follow_equation_4_in_every_piece_of_a_split_tree(paper, seed):
    nodes = random_tree(random.Random(seed), 90)
    paths = {None: set()}
    for node in nodes:
        paths[node.id] = paths[node.parent] | {node.id}
    for piece in prepare([Page(nodes, "x")], replace(paper, max_nodes=32), None).pieces:
        ids = [nodes[place].id for place in piece.nodes.places]
        expected = [[u in paths[v] or v in paths[u] for v in ids] for u in ids]
        assert piece.nodes.allowed("path").tolist() == expected


@torch.no_grad()
def test_the_network_computes_the_papers_equations(paper):
    batch = batch_of([Page(TREE, "camping")], paper)
    net = network_for(batch, paper)
    gelu, embedding = torch.nn.functional.gelu, net.embedding

    def g(gate, x1, x2):
        return torch.sigmoid(x1 @ gate.w1.weight.T + x2 @ gate.w2.weight.T + gate.w2.bias)

    def block(branch, h, view):
        q, k, v = branch.w_qkv(h).chunk(3, dim=1)
        mask = torch.where(batch.nodes.allowed(view), 0.0, -math.inf)
        heads = [
            torch.softmax(q[:, d] @ k[:, d].T / math.sqrt(32) + mask, dim=1) @ v[:, d]
            for d in torch.arange(128).split(32)
        ]
        h = branch.norm1(h + branch.w_out(torch.cat(heads, dim=1)))
        return branch.norm2(h + branch.feed_forward(h))

    s, c = (gelu(x.float()) @ embedding.w_seq.weight.T for x in (batch.texts, batch.interests))
    s = g(embedding.gate, c, s) * c + s
    e = embedding.w_emb(torch.cat([s, embedding.tags(batch.nodes.tags)], dim=1))
    i = sinusoids(7, 128)
    h = e + net.w_global(i)
    for layer in net.layers:
        path = block(layer.branches["path"], h + net.w_level(i[[0, 1, 1, 2, 2, 1, 2]]), "path")
        ranks = net.w_sibling(i[[0, 0, 1, 0, 1, 2, 0]])
        sibling = block(layer.branches["sibling"], h + ranks, "sibling")
        h = g(layer.gate, path, sibling) * path + (1 - g(layer.gate, path, sibling)) * sibling
    torch.testing.assert_close(net(batch)[0], net.classifier(h)[:, 0])


def test_positions_are_vaswanis_sinusoids():
    expected = [math.sin(3), math.cos(3), math.sin(3 / 100), math.cos(3 / 100)]
    assert sinusoids(4, 4)[3].tolist() == pytest.approx(expected)


@torch.no_grad()
def test_pages_in_one_batch_cannot_see_each_other(config):
    first, second = list_pages(2)
    alone, together = batch_of([first], config), batch_of([first, second], config)
    together.texts[: len(first.nodes)] = alone.texts
    together.nodes.surface[: len(first.nodes)] = alone.nodes.surface
    together.interests[0] = alone.interests[0]
    net = network_for(alone, config)
    torch.testing.assert_close(net(together)[0][: len(first.nodes)], net(alone)[0])


@pytest.mark.parametrize("switch", ["interest", "tag", "text", "positions"])
@torch.no_grad()
def test_an_ablated_input_has_no_effect(paper, switch):
    batch, changed = (batch_of([Page(TREE, "camping")], paper) for _ in range(2))
    inputs = {
        "interest": changed.interests,
        "tag": changed.nodes.tags,
        "text": changed.texts,
        "positions": changed.nodes.ranks,
    }
    inputs[switch].add_(1)
    for on in (True, False):
        net = network_for(batch, replace(paper, **{switch: on}))
        assert torch.equal(net(batch)[0], net(changed)[0]) != on


@pytest.mark.parametrize(
    ("switches", "reached"),
    [
        ({}, [0, 2, 3, 4]),
        ({"gating": False}, [0, 2, 3, 4]),
        ({"path_attention": False}, [3, 4]),
        ({"sibling_attention": False}, [0, 2, 3]),
        ({"path_attention": False, "sibling_attention": False}, [0, 1, 2, 3, 4, 5, 6]),
        ({"layers": 0}, [3]),
    ],
)
@torch.no_grad()
def test_one_layer_carries_a_nodes_text_only_where_its_attention_reaches(paper, switches, reached):
    batch = batch_of([Page(TREE, "camping")], paper)
    net = network_for(batch, replace(paper, **{"layers": 1} | switches))
    before = net(batch)[0]
    batch.texts[3] += 5
    assert (net(batch)[0] != before).nonzero().flatten().tolist() == reached


def test_text_dropout_drops_its_share():
    assert _kept(torch.empty(333, 301), 0.3).float().mean() == pytest.approx(0.7, abs=0.01)
