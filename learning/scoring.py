"""Precision, recall, F1, confusions and calibration. Counts are summed first and divided last."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from annotation.spans import Span, Title

GATE = 50  # Melli's test of every retraining: F1 must be above it


@dataclass(frozen=True)
class Counts:
    """True positives, false positives and false negatives. Scores run from 0 to 100."""

    tp: int = 0
    fp: int = 0
    fn: int = 0

    @classmethod
    def of(cls, gold: Set[Any], predicted: Set[Any]) -> "Counts":
        return cls(len(gold & predicted), len(predicted - gold), len(gold - predicted))

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    @property
    def support(self) -> int:
        return self.tp + self.fn

    @property
    def precision(self) -> float:
        return 100 * self.tp / (self.tp + self.fp) if self.tp else 0.0

    @property
    def recall(self) -> float:
        return 100 * self.tp / self.support if self.tp else 0.0

    @property
    def f1(self) -> float:
        return 200 * self.tp / (2 * self.tp + self.fp + self.fn) if self.tp else 0.0

    def as_dict(self) -> dict[str, float]:
        scores = {name: round(getattr(self, name), 2) for name in ("precision", "recall", "f1")}
        return scores | {"support": self.support, "tp": self.tp, "fp": self.fp, "fn": self.fn}


@dataclass
class Report:
    items: int = 0
    overall: Counts = Counts()
    by_type: dict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))
    by_industry: dict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))

    def as_dict(self) -> dict[str, Any]:
        return self.overall.as_dict() | {
            "items": self.items,
            "by_type": {key: row.as_dict() for key, row in sorted(self.by_type.items())},
            "by_industry": {key: row.as_dict() for key, row in sorted(self.by_industry.items())},
        }


def is_judged(title: Title, span: Span) -> bool:
    """Whether the title's labels can tell that a span is right or wrong.

    They cannot for a type that the labeller did not look for, unless it lies on a labelled span.
    """
    if title.spans is None:
        return False
    if title.covers is None or span.label in title.covers:
        return True
    return any(span.start < gold.end and gold.start < span.end for gold in title.spans)


def _compared(title: Title, predicted: Iterable[Sequence[Any]]) -> tuple[set[Span], set[Span]]:
    spans = (Span(*span[:3]) for span in predicted)
    return set(title.spans or ()), {span for span in spans if is_judged(title, span)}


def count_spans(title: Title, predicted: Iterable[Sequence[Any]]) -> Counts:
    """Exact-span counts for one title. A prediction is any tuple that opens as a Span does."""
    return Counts.of(*_compared(title, predicted))


def score_spans(titles: Iterable[Title], predicted: Iterable[Iterable[Sequence[Any]]]) -> Report:
    """Exact-span scores over the titles that are labelled."""
    report = Report()
    for title, spans in zip(titles, predicted, strict=True):
        if title.spans is None:
            continue
        gold, found = _compared(title, spans)
        counts = Counts.of(gold, found)
        report.items += 1
        report.overall += counts
        report.by_industry[title.industry] += counts
        for label in {span.label for span in gold | found}:
            report.by_type[label] += Counts.of(
                {span for span in gold if span.label == label},
                {span for span in found if span.label == label},
            )
    return report


class Mistake(NamedTuple):
    """`gold` is None for a span that was made up, and `predicted` for one that was missed."""

    position: int
    gold: Span | None
    predicted: Span | None


class Confusion(NamedTuple):
    """A pair of types. The same type twice means that only the span's edges were wrong."""

    gold: str | None
    predicted: str | None
    total: int
    examples: list[Mistake]


def mistakes(
    titles: Iterable[Title], predicted: Iterable[Iterable[Sequence[Any]]]
) -> Iterator[Mistake]:
    """Pair each missed span with the wrong prediction that overlaps it most."""
    for position, (title, spans) in enumerate(zip(titles, predicted, strict=True)):
        gold, found = _compared(title, spans)
        wrong, paired = sorted(found - gold), set()
        for missed in sorted(gold - found):
            shared = {s: min(s.end, missed.end) - max(s.start, missed.start) for s in wrong}
            nearest = max((s for s in wrong if shared[s] > 0), key=shared.__getitem__, default=None)
            paired.add(nearest)
            yield Mistake(position, missed, nearest)
        yield from (Mistake(position, None, span) for span in wrong if span not in paired)


def confusions(
    titles: Iterable[Title], predicted: Iterable[Iterable[Sequence[Any]]], examples: int = 5
) -> list[Confusion]:
    """The mistakes grouped by pair of types, commonest first."""
    groups = defaultdict(list)
    for mistake in mistakes(titles, predicted):
        pair = tuple(span.label if span else None for span in (mistake.gold, mistake.predicted))
        groups[pair].append(mistake)
    found = [
        Confusion(gold, guess, len(group), group[:examples])
        for (gold, guess), group in groups.items()
    ]
    return sorted(found, key=lambda confusion: -confusion.total)


class Bin(NamedTuple):
    confidence: float
    accuracy: float
    size: int


def reliability(outcomes: Iterable[tuple[float, bool]], bins: int = 10) -> list[Bin]:
    """Group (confidence, was right) pairs into bins of equal width, leaving out empty ones."""
    edges = [step / bins for step in range(1, bins)]
    groups = defaultdict(list)
    for confidence, right in outcomes:
        groups[bisect_right(edges, confidence)].append((confidence, right))
    return [
        Bin(sum(c for c, _ in rows) / len(rows), sum(r for _, r in rows) / len(rows), len(rows))
        for _, rows in sorted(groups.items())
    ]


def calibration_error(outcomes: Iterable[tuple[float, bool]], bins: int = 10) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, 0 to 1."""
    table = reliability(outcomes, bins)
    gaps = sum(abs(row.confidence - row.accuracy) * row.size for row in table)
    return gaps / sum(row.size for row in table) if table else 0.0
