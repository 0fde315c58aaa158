"""What cross-validation says about a set of labels: suspects, industry matrix, learning curve."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from annotation.spans import Span, Title
from learning.progress import Progress, silent
from learning.scoring import Report, mistakes, score_spans
from learning.titles import crf
from learning.titles.folds import splits, types_in
from learning.titles.model import ALL, TitleModel
from learning.titles.parses import Parse, Prediction
from learning.titles.training import MIN_TITLES

EVERY_INDUSTRY = "All"
_MATRIX_SIZE = 10  # the largest industries, as in the paper's table 3
_CURVE_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)


class Suspect(NamedTuple):
    """`stored` is None if a term seems to be missing, `proposed` if a stored one seems no term."""

    position: int
    doubt: float
    stored: Span | None
    proposed: Prediction | None


def suspects(
    titles: Sequence[Title], held_out: Sequence[Parse], least: float = 0.8
) -> list[Suspect]:
    """The labels that a model which never saw them contradicts most surely, one for each title."""
    worst: dict[int, Suspect] = {}
    for position, stored, predicted in mistakes(titles, (parse.spans for parse in held_out)):
        parse = held_out[position]
        listed = {Span(*span[:3]): span for span in (*parse.spans, *parse.alternatives)}
        proposed = listed[predicted] if predicted else None
        if proposed:
            doubt = proposed.confidence
        elif stored:
            # A model is silent about much that it merely has not learned, so this counts less.
            near = [s for s in listed.values() if s.start < stored.end and stored.start < s.end]
            doubt = least * (1 - sum(span.confidence for span in near))
        if doubt >= least and (position not in worst or doubt > worst[position].doubt):
            worst[position] = Suspect(position, doubt, stored, proposed)
    return sorted(worst.values(), key=lambda suspect: -suspect.doubt)


def one_crf(
    titles: Sequence[Title], starter: TitleModel | None = None, seed: int = 0
) -> TitleModel:
    """One uncalibrated CRF of the `fast` kind: a fifth of the cost, for experiments."""
    types = sorted({*types_in(titles), *(starter.types if starter else ())})
    start = starter.crfs[ALL].member(0).retyped(starter.types, types) if starter else None
    industries = {*(title.industry for title in titles), *(starter.industries if starter else ())}
    member = crf.fit(titles, types, start=start, seed=seed)
    return TitleModel("fast", types, sorted(industries), {ALL: member})


def evaluate(model: TitleModel, titles: Sequence[Title]) -> Report:
    return score_spans(titles, (parse.spans for parse in model.parse(titles)))


def industry_matrix(
    titles: Sequence[Title], progress: Progress = silent
) -> dict[str, dict[str, float]]:
    """Cross-validated F1, by the industry trained on and then by the industry tested on."""
    labelled = _labelled(titles)
    sizes = Counter(title.industry for title in labelled).most_common(_MATRIX_SIZE)
    industries = [industry for industry, size in sizes if size >= MIN_TITLES]
    tested: dict[str, list[Title]] = defaultdict(list)
    predicted: dict[str, list[tuple[Prediction, ...]]] = defaultdict(list)
    folds = list(splits(labelled))
    for fold, (train, test) in enumerate(folds):
        for row in (EVERY_INDUSTRY, *industries):
            progress(fold / len(folds), "Comparing industries")
            own = [title for title in train if row in (EVERY_INDUSTRY, title.industry)]
            if test and types_in(own):
                tested[row] += test
                predicted[row] += (parse.spans for parse in one_crf(own).parse(test))
    matrix = {}
    for row in tested:
        report = score_spans(tested[row], predicted[row])
        cells = {name: report.by_industry[name].f1 for name in industries}
        matrix[row] = {EVERY_INDUSTRY: report.overall.f1} | cells
    return matrix


def learning_curve(
    titles: Sequence[Title],
    test: Sequence[Title] | None = None,
    *,
    starter: TitleModel | None = None,
    progress: Progress = silent,
) -> list[tuple[int, float]]:
    """F1 by number of labelled titles. Without `test`, a fifth of the titles is held out."""
    train = _labelled(titles)
    if not test:
        train, test = next(splits(train))
    test = [title for title in test if not (starter and starter.has_seen(title.text))]
    random.Random(0).shuffle(train)
    curve = []
    for share in _CURVE_SHARES:
        progress(share / 2, "Drawing the learning curve")
        part = train[: round(share * len(train))]
        if test and len(part) >= MIN_TITLES and types_in(part):
            curve.append((len(part), evaluate(one_crf(part, starter), test).overall.f1))
    return curve


def _labelled(titles: Sequence[Title]) -> list[Title]:
    return [title for title in titles if title.spans is not None and title.text.strip()]
