"""A random encoder and a few list pages, small enough to train on in a second."""

import random
from dataclasses import replace

from annotation import dom
from annotation.trees import Node, Page
from learning.pages.config import PRESETS

GEAR = [
    "tent", "stove", "rope", "helmet", "gloves", "boots", "lantern", "compass", "kettle", "tarp",
    "paddle", "whistle", "knife", "towel", "socks", "jacket",
]  # fmt: skip
MENU = ["home", "about", "contact", "blog", "login", "privacy"]


def tiny_config(folder, preset="best", **changes):
    """Write a randomly initialised encoder to `folder`, and return a quick config that uses it."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    letters = "abcdefghijklmnopqrstuvwxyz0123456789"
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *GEAR, *MENU, *letters]
    words += [f"##{letter}" for letter in letters]
    BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(words), num_hidden_layers=2, **sizes)).save_pretrained(
        folder
    )
    quick = {
        "encoder": str(folder), "encoder_layers": (1, 2), "d_model": 16, "d_ff": 16, "layers": 1,
        "epochs": 6, "min_steps": 1, "batch_size": 4, "learning_rate": 2e-2, "trees": 20,
    }  # fmt: skip
    return replace(PRESETS[preset], **quick | changes)


def list_html(seed):
    rng = random.Random(seed)
    menu, gear = (
        "".join(f"<li>{word}</li>" for word in rng.sample(words, rng.randint(4, 6)))
        for words in (MENU, GEAR)
    )
    body = f"<nav><ul>{menu}</ul></nav><div><h2>What to pack</h2><ul>{gear}</ul></div>"
    return f"<title>List {seed}</title><body>{body}<p>We wish you a good trip.</p>".encode()


def list_pages(count, first=0):
    """Labelled pages, two to an interest."""
    pages = []
    for seed in range(first, first + count):
        nodes = dom.parse(list_html(seed)).nodes
        positives = frozenset(node.id for node in nodes if node.text in GEAR)
        pages.append(Page(nodes, f"hobby {seed // 2}", positives))
    return pages


def random_tree(rng, size):
    """Nodes in depth-first order, with ids that skip numbers and text on the leaves only."""
    nodes, path = [Node(0, None, "ROOT", "")], [0]
    for number in range(3, 3 * size, 3):
        del path[max(1, len(path) - rng.choice([0, 1, 1, 1, 3])) :]
        nodes.append(Node(number, path[-1], rng.choice(["div", "li", "p"]), rng.choice(GEAR)))
        path.append(number)
    parents = {node.parent for node in nodes}
    return [node._replace(text="") if node.id in parents else node for node in nodes]
