"""What labelling a title would teach a model about the other titles.

The titles that a model doubts most are often oddities, whose labels help with nothing else. So a
title is worth most where the model doubts wording that other doubted titles share, and that no
labelled title has shown it yet.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

from annotation.spans import tokenize

Guess = tuple[int, int, float]
"""The start, end and confidence of a span that a model has considered."""

Lesson = dict[str, float]
"""A weight for each word of a title, and for each pair of neighbouring words."""

_DIGITS = re.compile(r"\d+")
_LEAST_DOUBT = 0.05  # a model is also wrong where it has considered nothing
_DAMPING = 0.75  # ten times the doubt is worth less than ten times as much
_COPY_WORTH = 0.05  # what each near copy, labelled or picked, leaves of a title's worth
_REMEMBERED = 4  # the latest titles with a wording, among which near copies are looked for


def lessons(titles: Sequence[tuple[str, Iterable[Guess]]]) -> list[Lesson]:
    """Weigh each title's wording by the doubt about it here, times the doubt in the others."""
    own = [_doubts(text, guesses) for text, guesses in titles]
    in_all: Lesson = defaultdict(float)
    for wording, doubt in chain.from_iterable(doubts.items() for doubts in own):
        in_all[wording] += doubt
    return [
        {
            wording: (doubt * (in_all[wording] - doubt + _LEAST_DOUBT)) ** _DAMPING
            for wording, doubt in doubts.items()
        }
        for doubts in own
    ]


class Taught:
    """The wording of the titles that are labelled, or picked to be."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._count = 0
        self._times: Counter[str] = Counter()
        self._latest: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))
        for text in texts:
            self.add(_doubts(text, ()))

    def add(self, lesson: Lesson) -> None:
        self._count += 1
        self._times.update(lesson.keys())
        for wording in lesson:
            self._latest[wording].append(self._count)

    def worth(self, lesson: Lesson) -> float:
        """What is left of a lesson. An item without words, such as a page, is always worth 1."""
        if not lesson:
            return 1
        times = self._times.get
        left = sum(weight / (1 + times(wording, 0)) ** 2 for wording, weight in lesson.items())
        shared = Counter(chain.from_iterable(filter(None, map(self._latest.get, lesson))))
        copies = sum(count > len(lesson) / 2 for count in shared.values())
        return left * _COPY_WORTH**copies


def _doubts(text: str, guesses: Iterable[Guess]) -> Lesson:
    """All numbers count as one, since "32GB" teaches "64GB". Pairs include the two ends."""
    tokens = tokenize(text)
    if not tokens:
        return {}
    starts = [start for start, _ in tokens]
    doubts = [_LEAST_DOUBT] * len(tokens)
    for start, end, confidence in guesses:
        places = range(bisect_left(starts, start), bisect_left(starts, end))
        for place in places:
            share = 2 * confidence * (1 - confidence) / len(places) ** 0.5
            doubts[place] = min(1, doubts[place] + share)
    words = [_DIGITS.sub("0", text[start:end].casefold()) for start, end in tokens]
    rows = list(zip(words, doubts, strict=True))
    pairs = [(f"{a} {b}", x + y) for (a, x), (b, y) in pairwise([("", 0.0), *rows, ("", 0.0)])]
    found: Lesson = defaultdict(float)
    for wording, doubt in rows + pairs:
        found[wording] += doubt
    return found
