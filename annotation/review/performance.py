"""One annotator's accuracy, pace and trust in pre-labels. Nothing here knows of Django."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from annotation.labels import spans_of
from annotation.review.agreement import F1, Marks

Label = Mapping[str, Any]


def marks_of(label: Label) -> Marks:
    """The spans or the nodes of a label or a pre-label."""
    return frozenset(label["nodes"] if "nodes" in label else spans_of(label))


def _judged(label: Label, truth: Label, covers: Collection[str] | None) -> Marks:
    """The marks that `truth` can judge: one of a type it leaves out only where the two clash."""
    if covers is None or "nodes" in truth:
        return marks_of(label)
    known = spans_of(truth)
    return {
        span
        for span in spans_of(label)
        if span.label in covers or any(span.start < k.end and k.start < span.end for k in known)
    }


@dataclass
class Performance:
    answers: int = 0
    timed: int = 0
    seconds: float | None = None
    gold: F1 = field(default_factory=F1)
    gold_right: int = 0
    wrong_prelabels: int = 0
    wrong_accepted: int = 0

    def time(self, durations: Iterable[float]) -> None:
        """The median, since a coffee break with an item on screen would wreck a mean."""
        values = list(durations)
        self.timed, self.seconds = len(values), median(values) if values else None

    def check(self, answer: Label, truth: Label, covers: Collection[str] | None = None) -> None:
        """Count an answer to a gold item."""
        given, right = _judged(answer, truth, covers), marks_of(truth)
        self.gold.items += 1
        self.gold.add([given, right])
        self.gold_right += given == right

    def tempt(
        self,
        answer: Label,
        prelabel: Label | None,
        truth: Label,
        covers: Collection[str] | None = None,
    ) -> None:
        """Count an answer to an item whose right label is known, if its pre-label was wrong."""
        if prelabel and _judged(prelabel, truth, covers) != marks_of(truth):
            self.wrong_prelabels += 1
            self.wrong_accepted += marks_of(answer) == marks_of(prelabel)

    @property
    def accuracy(self) -> float | None:
        return self.gold_right / self.gold.items if self.gold.items else None

    @property
    def accepts_wrong(self) -> float | None:
        return self.wrong_accepted / self.wrong_prelabels if self.wrong_prelabels else None
