"""The batched recursions, against a list of every possible tagging."""

from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

from annotation.spans import from_bio
from learning.titles import chain, tags
from learning.titles.weights import Vocabulary

TYPES = ["A", "B"]
NAMES = tags.names(TYPES)
K = len(NAMES)
LENGTHS = [3, 0, 1, 4, 2]
FOLLOWS, OPENS, CLOSES = tags.may_follow(K), tags.opens(K), tags.closes(K)


def taggings(emissions, transitions):
    return {
        path: np.exp(
            emissions[range(len(path)), path].sum() + sum(transitions[m] for m in pairwise(path))
        )
        for path in product(range(K), repeat=len(emissions))
        if OPENS[path[0]] and CLOSES[path[-1]] and all(FOLLOWS[move] for move in pairwise(path))
    }


def spans_of(path, offset):
    tokens = [(offset + place, offset + place) for place in range(len(path))]
    return from_bio(tokens, [NAMES[tag] for tag in path])


@pytest.fixture(params=range(3))
def scores(request):
    random = np.random.default_rng(request.param)
    return random.normal(size=(sum(LENGTHS), 2, K)), random.normal(size=(2, K, K))


def titles_of(layout):
    return [(at, slice(at, at + n)) for at, n in zip(layout.starts, LENGTHS, strict=True) if n]


def test_span_probabilities_and_votes_are_exact(scores):
    emissions, transitions = scores
    layout = chain.Layout(LENGTHS)
    chances, votes = Counter(), Counter()
    for at, rows in titles_of(layout):
        members = [taggings(emissions[rows, m], transitions[m]) for m in range(2)]
        for path, weight in members[0].items():
            chances.update(dict.fromkeys(spans_of(path, at), weight / sum(members[0].values())))
        for weights in members:
            votes.update(dict.fromkeys(spans_of(max(weights, key=weights.get), at), 0.5))

    found = chain.likely_spans(
        chain.posterior(emissions[:, 0], transitions[0], layout), layout, 0.02
    )
    spans = [(first, last, TYPES[kind]) for first, last, kind, _ in zip(*found, strict=True)]
    expected = {span: chance for span, chance in chances.items() if chance >= 0.02}
    assert dict(zip(spans, found.chance, strict=True)) == pytest.approx(expected)
    shares = chain.vote_shares(found, chain.viterbi(emissions, transitions, layout), K)
    assert shares.tolist() == [votes[span] for span in spans]


def test_the_gradient_is_the_slope_of_the_likelihood_of_partial_labels(scores):
    emissions, transitions = scores[0][:3, 0], scores[1][0]
    possible = np.ones((3, K), dtype=bool)
    possible[1] = [name in ("O", "I-A") for name in NAMES]

    def loss(emissions, transitions):
        weights = taggings(emissions, transitions)
        held = sum(weight for path, weight in weights.items() if possible[1, path[1]])
        return -np.log(held / sum(weights.values()))

    by_token, by_move = chain.gradients(emissions, transitions, possible, np.array([3]))
    nudge = np.random.default_rng(0).normal(size=(3 + K, K)) * 1e-6
    change = loss(emissions + nudge[:3], transitions + nudge[3:]) - loss(emissions, transitions)
    assert change == pytest.approx((np.vstack([by_token, by_move]) * nudge).sum(), rel=1e-2)


def test_the_vocabulary_finds_keys_that_share_a_bucket_and_no_others():
    vocabulary = Vocabulary(np.array([5, 6, 9, 2**31], dtype=np.uint32))
    asked = np.array([9, 7, 5, 2**31, 0, 2**32 - 1], dtype=np.uint32)
    assert vocabulary.rows(asked).tolist() == [2, 4, 0, 3, 4, 4]
