import random

import pytest

from annotation.spans import Span, Title
from learning.titles.training import train

TERMS = {
    "BN": ["Acme", "Blue Heron", "Corvid", "Dunmore", "Elk Ridge"],
    "PF": ["Red", "Green", "Stainless Steel", "12 oz", "Extra Large Size"],
    "PC": ["Kettle", "Frying Pan", "Mug", "Toaster"],
    "deal": ["Free Shipping", "On Sale"],
}


def _make_titles(count, order=("BN", "PF", "PC", "deal"), industry="HG", seed=0):
    dice, titles = random.Random(seed), []
    for number in range(count):
        text, spans = "", []
        for label in order:
            term = dice.choice(TERMS[label])
            spans.append(Span(len(text), len(text) + len(term), label))
            text += f"{term} "
        titles.append(Title(f"{text}({seed}{number})", industry, tuple(spans)))
    return titles


@pytest.fixture(scope="session")
def make_titles():
    return _make_titles


@pytest.fixture(scope="session")
def fast_model():
    return train(_make_titles(60), "fast")
