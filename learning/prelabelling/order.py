"""Where pre-labelled items stand in the queue, and why.

The ranked band has two halves. The upper one is the head, which active learning orders with an eye
to variety and mixes with the random share. The lower one is all the rest, by doubt and popularity.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator

from django.db.models import FloatField, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Cast

from annotation import queue
from annotation.imports.titles import IMPORTED
from annotation.labels import Value, spans_of
from annotation.models import Annotation, Item, Project, Reason
from learning import sampling, versions
from learning.models import Side
from learning.scoring import Counts
from learning.values import guesses_in, mean_confidence

HEAD = queue.RANKED + 0.5
HEAD_SIZE = 1000
CHUNK = 2000
UNSURE_FROM = 0.15
RANDOM_SHARE = 0.1
EARLY_RANDOM_SHARE = 0.25  # until the evaluation set is large enough to trust
EARLY_UNTIL = 40
_RECENT_ANSWERS = 500
_RECENT_LABELS = 5000

Reread = Callable[[list[int]], None]
"""Renews the pre-labels of the items with these ids."""


def _ours(project: Project) -> QuerySet[Item]:
    """Predictions that came with an import stand until the project has a model of its own."""
    items = Item.everything.filter(project=project)
    return items if versions.leading(project) else items.exclude(suggested_by__startswith=IMPORTED)


def pool(project: Project) -> QuerySet[Item]:
    """The items to pre-label and rank."""
    return _ours(project).filter(state=Item.State.OPEN)


def bare_gold(project: Project) -> QuerySet[Item]:
    """A hidden gold item with no pre-label would give itself away."""
    return Item.objects.filter(project=project, gold=True, suggestion__isnull=True)


def head(project: Project, size: int) -> QuerySet[Item]:
    """The items that annotators will be served next."""
    return _ours(project).filter(slots__gt=0).order_by("-priority")[:size]


def tail_priority(item: Item, doubt: float) -> float:
    popularity = queue.first_priority(item.quantity, item.digest)
    return queue.RANKED + 0.49 * (0.01 + doubt) * popularity


def is_movable(item: Item) -> bool:
    """An item that someone has been served keeps its reason: the evaluation set depends on it."""
    return item.priority < queue.SECOND_LOOK and not item.wanted


def rank_head(project: Project, reread: Reread | None) -> dict[int, tuple[float, bool]]:
    """Choose the head from the whole pool: each item's priority, and whether it is a random one."""
    labelled = Item.objects.labelled().filter(project=project).order_by("-label")
    texts = labelled.values_list("text", flat=True)[:_RECENT_LABELS] if project.has_titles else ()
    held_out = Side.objects.filter(project=project, held_out=True)[:EARLY_UNTIL].count()
    early = project.has_titles and held_out < EARLY_UNTIL
    corrected = _correction_rates(project) if project.has_titles else {}

    def look(shortlist: list[sampling.Candidate]) -> list[sampling.Candidate]:
        ids = [item.key for item in shortlist]
        if reread:
            reread(ids)
        stored = dict(Item.everything.filter(pk__in=ids).values_list("pk", "suggestion"))
        return [
            item._replace(
                disagreement=_disagreement(value.get("doubt"), item.industry, corrected),
                guesses=guesses_in(value),
            )
            for item in shortlist
            if (value := stored.get(item.key))
        ]

    picks = sampling.rank(
        _candidates(project, corrected),
        HEAD_SIZE,
        look=look if project.has_titles else list,
        labelled=texts,
        random_share=EARLY_RANDOM_SHARE if early else RANDOM_SHARE,
        seed=project.queue_epoch,
    )
    return {
        pick.key: (HEAD + 0.49 * (1 - place / HEAD_SIZE), pick.random)
        for place, pick in enumerate(picks)
    }


def _candidates(project: Project, corrected: dict[str, float]) -> Iterator[sampling.Candidate]:
    rows = (
        pool(project)
        .filter(priority__lt=queue.SECOND_LOOK, wanted=0, suggestion__isnull=False)
        .annotate(doubt=Cast(KT("suggestion__doubt"), FloatField()))
        .order_by("pk")
        .values_list("pk", "text", "industry", "interest", "doubt", "quantity")
    )
    last = 0
    while chunk := list(rows.filter(pk__gt=last)[: 10 * CHUNK]):
        last = chunk[-1][0]
        for pk, text, industry, interest, doubt, quantity in chunk:
            doubt = _disagreement(doubt, industry, corrected)
            # A page's name says nothing of what it would teach.
            wording = text if project.has_titles else ""
            yield sampling.Candidate(pk, wording, interest or industry, doubt, quantity)


def _disagreement(doubt: float | None, industry: str, corrected: dict[str, float]) -> float:
    return sampling.disagreement(doubt or 0, corrected.get(industry, 0))


def _correction_rates(project: Project) -> dict[str, float]:
    """By industry, how much of the pre-labels annotators have lately had to change, 0 to 0.5."""
    answers = Annotation.objects.filter(project=project, kind=Annotation.Kind.ANSWER)
    recent = list(answers.order_by("-pk").values_list("pk", flat=True)[:_RECENT_ANSWERS])
    rows = Annotation.objects.filter(pk__in=recent, began_from__isnull=False)
    counts: dict[str, Counts] = defaultdict(Counts)
    for industry, value, shown in rows.values_list("item__industry", "value", "began_from"):
        counts[industry] += Counts.of(set(spans_of(value)), set(spans_of(shown)))
    # Twenty imagined agreements keep one bad title from deciding for its industry.
    return {name: (1 - (c + Counts(tp=20)).f1 / 100) / 2 for name, c in counts.items()}


def place_head(project: Project, reread: Reread | None = None) -> None:
    """Rank the pool, raise the new head, and let what is left of the old one sink."""
    places = rank_head(project, reread)
    old = _ours(project).filter(slots__gt=0, priority__gte=HEAD)
    ids = {*places, *old.filter(priority__lt=queue.SECOND_LOOK).values_list("pk", flat=True)}
    rows = []
    for item in Item.everything.in_bulk(ids).values():
        if not item.suggestion or not is_movable(item):
            continue
        doubt = item.suggestion.get("doubt", 0)
        priority, random = places.get(item.pk) or (tail_priority(item, doubt), False)
        reason = Reason.RANDOM if random else Reason(item.suggestion.get("reason", Reason.NEW))
        rows.append(
            queue.Suggested(
                item.pk, item.suggestion, item.suggested_by, item.confidence, priority, reason
            )
        )
    queue.suggest(project, rows)


def suggested(item: Item, value: Value, source: str, reason: Reason) -> queue.Suggested:
    """A pre-label with its place in the lower half. The head waits for `place_head`."""
    moves = is_movable(item) and item.priority < HEAD
    priority = tail_priority(item, value["doubt"]) if moves else None
    value = value | {"reason": reason.value}
    return queue.Suggested(item.pk, value, source, mean_confidence(value), priority, reason)
