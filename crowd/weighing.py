"""Puts a batch's stored answers through its rule, and blocks the workers whom that exposes."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from crowd import workers
from crowd.models import Answer, Batch, Question, Rule, Worker
from crowd.quality import rules
from crowd.quality.levels import CLASS_OF_LEVEL, YES, Level
from crowd.quality.votes import Vote, Votes

HISTORY = 10_000  # answers of earlier batches from which the model learns


class Weight(NamedTuple):
    """What the answers that count say about one question."""

    yes_chance: float = 0.5
    answers: tuple[tuple[str, str], ...] = ()  # (worker's name, level)

    @property
    def confidence(self) -> float:
        return max(self.yes_chance, 1 - self.yes_chance)


def weigh(batch: Batch) -> defaultdict[Hashable, Weight]:
    """Each question's weight, all from one reading of the answers."""
    rows, gold = _answers(batch)
    if not rows:
        return defaultdict(Weight)
    crowd = Worker.objects.filter(project=batch.project_id).in_bulk()
    votes = Votes.of(rows, CLASS_OF_LEVEL, gold)
    present = set(batch.answers.values_list("worker", flat=True).distinct()) & {*votes.workers}
    pardoned = {pk for pk, worker in crowd.items() if worker.pardoned}
    blocked = {pk for pk, worker in crowd.items() if worker.blocked_at}
    while True:
        result = rules.aggregate(votes.without(blocked), batch.rule, pardoned)
        caught = {pk for pk in present - blocked - pardoned if result.workers[pk].evidence}
        for pk in present - blocked:
            crowd[pk].quality = result.workers[pk].quality
        Worker.objects.bulk_update([crowd[pk] for pk in present - blocked], ["quality"], 200)
        for pk in caught:
            workers.block(crowd[pk], result.workers[pk].evidence)
        if not caught:
            break
        blocked |= caught

    given = defaultdict(list)
    for vote in rows:
        if vote.worker not in blocked:
            given[vote.item].append((crowd[vote.worker].name, Level(vote.value).label))
    weights: defaultdict[Hashable, Weight] = defaultdict(Weight)
    for item, side, confidence in zip(votes.items, *result.beliefs, strict=True):
        if given[item]:
            yes_chance = float(confidence if side == YES else 1 - confidence)
            weights[item] = Weight(yes_chance, tuple(given[item]))
    return weights


def _answers(batch: Batch) -> tuple[list[Vote], dict[Hashable, int]]:
    answered = Answer.objects.exclude(level=None).exclude(question__kind=Question.Kind.PRACTICE)
    fields = ("pk", "question", "worker", "level", "seconds", "question__truth")
    rows = {row[0]: row for row in answered.filter(question__batch=batch).values_list(*fields)}
    if rows and batch.rule == Rule.MODEL:
        alike = Batch.objects.filter(
            project=batch.project_id, simulated=batch.simulated, sandbox=batch.sandbox
        )
        recent = answered.filter(batch__in=alike).order_by("-pk")[: len(rows) + HISTORY]
        rows |= {row[0]: row for row in recent.values_list(*fields)}
    gold = {row[1]: int(row[5]) for row in rows.values() if row[5] is not None}
    return [Vote(*rows[pk][1:5]) for pk in sorted(rows)], gold
