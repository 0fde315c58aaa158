"""The CRF of Melli (2014) on sklearn-crfsuite, and the paper's dictionary baseline."""

from collections.abc import Collection, Sequence

import numpy as np
from sklearn_crfsuite import CRF

from annotation.spans import Span, Title, from_bio, to_bio
from learning.titles import chain, crf, tags
from learning.titles.features import MELLI, Batch, Matcher, describe
from learning.titles.weights import Crfs

BASELINE_ORDER = ("BN", "PL", "PF", "PC", "PI", "FT", "OF", "ME")  # after section 5.4
_PLAIN_COPY_EVERY = 4


def new_crf() -> CRF:
    return CRF(c1=0.05, c2=0.2, max_iterations=50, all_possible_transitions=True)


def attributes(batch: Batch, without: Collection[str] = ()) -> list[list[list[str]]]:
    """The paper's features as CRFsuite takes them: for each title and token, a list of names."""
    names = [list(map(str, keys)) for keys in batch.keys(without)[:, : len(MELLI)].tolist()]
    layout = batch.layout
    return [names[at : at + n] for at, n in zip(layout.starts, layout.lengths, strict=True)]


def train_crfsuite(titles: Sequence[Title], matcher: Matcher | None = None) -> CRF:
    """Some titles come twice, the second time as a feed has them: no capitals, no industry."""
    batch = describe(titles, matcher, for_training=True)
    bio = [to_bio(cut, t.spans or ()) for t, cut in zip(titles, batch.tokens, strict=True)]
    plain = attributes(batch, without=crf.HIDDEN_TRAITS)[::_PLAIN_COPY_EVERY]
    return new_crf().fit(attributes(batch) + plain, bio + bio[::_PLAIN_COPY_EVERY])


def read_weights(trained: CRF, types: Sequence[str]) -> Crfs:
    """Copy a BIO model's weights to BILOU tags: a unit scores as B does, and a last token as I."""
    bio = [{"U": "B", "L": "I"}.get(name[0], name[0]) + name[1:] for name in tags.names(types)]
    columns = {name: np.flatnonzero(np.array(bio) == name) for name in bio}
    states, moves = trained.state_features_, trained.transition_features_
    blank = Crfs.blank(types)
    learned = np.array([int(key) for key, _ in states], dtype=np.uint32)
    keys = np.union1d(learned, blank.keys)
    weights = blank.weights_for(keys)
    rows = np.searchsorted(keys, learned)
    weights[rows] = 0
    for row, ((_, name), weight) in zip(rows, states.items(), strict=True):
        weights[row, 0, columns[name]] = weight
    seen = np.array([name in trained.classes_ for name in bio])
    transitions = np.array([[moves.get((a, b), 0) for b in bio] for a in bio], dtype=np.float32)
    transitions[:, ~seen] = transitions[~seen] = -50  # CRFsuite never gives a tag that it never saw
    return Crfs(keys, weights, transitions[None])


def fit(titles: Sequence[Title], types: Sequence[str], matcher: Matcher | None = None) -> Crfs:
    return read_weights(train_crfsuite(titles, matcher), types)


def completed(
    titles: Sequence[Title], types: Sequence[str], matcher: Matcher | None = None
) -> list[Title]:
    """Fill in the types that labellers did not look for, since CRFsuite needs a tag everywhere."""
    if all(title.covers is None or title.covers.issuperset(types) for title in titles):
        return list(titles)
    teacher = crf.fit(titles, types, matcher=matcher)
    batch = describe(titles, matcher, for_training=True)
    possible = tags.possible(titles, batch.tokens, types)[:, None]
    held = np.where(possible, teacher.emissions(batch.keys()), np.float32(chain.IMPOSSIBLE))
    path = np.array(tags.names(types))[chain.viterbi(held, teacher.transitions, batch.layout)[:, 0]]
    return [
        Title(title.text, title.industry, tuple(from_bio(cut, path[at : at + len(cut)].tolist())))
        for title, cut, at in zip(titles, batch.tokens, batch.layout.starts, strict=True)
    ]


def dictionary_baseline(text: str, matcher: Matcher) -> list[Span]:
    """Label by dictionary alone, one type after another, and longer terms first within a type."""
    rank = {label: place for place, label in enumerate(BASELINE_ORDER)}
    found = [Span(m.start, m.end, label) for m in matcher.find_all(text) for label in m.types]
    spans: list[Span] = []
    for span in sorted(found, key=lambda s: (rank.get(s.label, len(rank)), s.start - s.end)):
        if not any(span.start < other.end and other.start < span.end for other in spans):
            spans.append(span)
    return sorted(spans)
