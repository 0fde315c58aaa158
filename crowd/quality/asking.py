"""Decides which questions deserve one more worker."""

from collections.abc import Sequence
from typing import NamedTuple

PAPER_ANSWERS = 3
FIRST_ANSWERS = 2  # one answer could never expose a worker who has stopped trying
SURE = 0.95
EXTRA_SHARE = 0.4  # further answers for each question: 2.4 in all
EXTRA_FLOOR = 10  # a small batch may go over that, at a cost of cents
WAVES = 4  # each wave of further answers teaches the model where the next is needed


class Standing(NamedTuple):
    answers: int  # that count
    wanted: int
    confidence: float


def extra_allowance(questions: int) -> int:
    return max(EXTRA_FLOOR, int(EXTRA_SHARE * questions))


def in_doubt(question: Standing, most_answers: int) -> bool:
    return question.confidence < SURE and question.answers < most_answers


def ask_again(questions: Sequence[Standing], most_answers: int) -> list[int]:
    """The positions of the questions that get one more answer now, the most doubtful first.

    The allowance grows with the questions that have their first answers, so that the early
    part of a batch cannot use up the share of the later part.
    """
    begun = sum(question.answers >= FIRST_ANSWERS for question in questions)
    granted = sum(question.wanted - FIRST_ANSWERS for question in questions)
    waiting = [
        position
        for position, question in enumerate(questions)
        if question.answers >= question.wanted and in_doubt(question, most_answers)
    ]
    waiting.sort(key=lambda position: questions[position].confidence)
    allowance = extra_allowance(begun)
    awaited = sum(FIRST_ANSWERS <= question.answers < question.wanted for question in questions)
    wave = max(EXTRA_FLOOR, -(-allowance // WAVES))
    return waiting[: max(0, min(allowance - granted, wave - awaited))]
