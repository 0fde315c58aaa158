"""One term across a project's titles: how it was labelled, and where it still waits.

The search index finds the titles of a rare term. For a common one, each request reads a bounded
stretch of the project.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from annotation import assignments, labels
from annotation.answers import SUBMITTED, clean
from annotation.browse import search
from annotation.labels import Value
from annotation.lookups import HasWords
from annotation.models import Annotation, Item, Project
from annotation.spans import Span, tokenize

LABELS_READ = 30_000
OWN_ANSWERS_READ = 5_000
MOST_USES = 300
TITLES_READ = 100_000
MOST_TITLES = 100


class Usage(NamedTuple):
    """How often a term got a type. `label` is None where it was not a term of its own."""

    label: str | None
    titles: int
    example: str


class Occurrence(NamedTuple):
    item: int
    text: str
    start: int
    end: int


def _words(text: str) -> list[str]:
    return [text[start:end].casefold() for start, end in tokenize(text)]


def places(text: str, term: str) -> list[tuple[int, int]]:
    """Where the text holds the term's tokens, in any letter case and with any spacing."""
    tokens, words, wanted = tokenize(text), _words(text), _words(term)
    found: list[tuple[int, int]] = []
    for first in range(len(words) - len(wanted) + 1) if wanted else ():
        free = not found or found[-1][1] <= tokens[first][0]
        if free and words[first : first + len(wanted)] == wanted:
            found.append((tokens[first][0], tokens[first + len(wanted) - 1][1]))
    return found


def _key_words(term: str) -> list[str]:
    words = {term[start:end] for start, end in tokenize(term)}
    return sorted(words, key=len, reverse=True)[:4]


def _may_hold(term: str, field: str) -> Q:
    """A quick test for the database, which `places` then confirms."""
    return Q(*(HasWords(field, word) for word in _key_words(term)))


def _nth_id(rows: QuerySet[Any], order: str, n: int) -> int | None:
    return rows.order_by(order).values_list("pk", flat=True)[n : n + 1].first()


def usage(project: Project, user: User, term: str, besides: int | None = None) -> list[Usage]:
    """The types that the term got in recent labels, the commonest first."""
    texts: dict[str | None, list[str]] = defaultdict(list)
    wanted = _words(term)
    for item_id, (text, value) in _readable_labels(project, user, term).items():
        types: set[str | None] = {
            s.label for s in labels.spans_of(value) if _words(text[s.start : s.end]) == wanted
        }
        if item_id != besides and (types or places(text, term)):
            for label in types or {None}:
                texts[label].append(text)
    uses = (Usage(label, len(titles), titles[0]) for label, titles in texts.items())
    return sorted(uses, key=lambda use: (use.label is None, -use.titles))


def _readable_labels(project: Project, user: User, term: str) -> dict[int, tuple[str, Value]]:
    """The user's own answers, and the agreed labels of items that they cannot be served."""
    done = Item.everything.filter(project=project, state=Item.State.DONE)
    agreed = done.filter(
        _may_hold(term, "text"), gold=False, pk__gt=_nth_id(done, "-pk", LABELS_READ) or 0
    ).exclude(assignments__annotator=user)
    own = Annotation.objects.filter(author=user)
    answered = own.filter(
        _may_hold(term, "item__text"),
        pk__gt=_nth_id(own, "-pk", OWN_ANSWERS_READ) or 0,
        item__project=project,
        item__state__in=Item.VISIBLE,
        kind__in=SUBMITTED,
    )
    rows = [
        *answered.order_by("-pk").values_list("item", "item__text", "value")[:MOST_USES],
        *agreed.order_by("-pk").values_list("pk", "text", "label__value")[:MOST_USES],
    ]
    return {item_id: (text, value) for item_id, text, value in reversed(rows)}


def _unlabelled(project: Project, user: User) -> QuerySet[Item]:
    titles = Item.everything.filter(project=project, state=Item.State.OPEN, label=None)
    return assignments.unseen(titles, user)


def occurrences(
    project: Project, user: User, term: str, after: int = 0
) -> tuple[list[Occurrence], int | None]:
    """Where the term waits in titles past the id `after`, and the id to go on from, if any.

    The list shows nothing of what other people have settled or answered.
    """
    titles = _unlabelled(project, user).filter(_may_hold(term, "text"), pk__gt=after)
    ahead = Item.everything.filter(project=project, state=Item.State.OPEN, pk__gt=after)
    end = _nth_id(ahead, "pk", TITLES_READ)
    if end and (few := search.candidates(project, _key_words(term))) is not None:
        titles, end = titles.filter(pk__in=few), None
    elif end:
        titles = titles.filter(pk__lte=end)
    texts = dict(titles.order_by("pk").values_list("pk", "text")[:MOST_TITLES])
    applied = _applied_by(user, texts)
    found = [
        Occurrence(item_id, text, *place)
        for item_id, text in texts.items()
        for place in places(text, term)
        if place not in applied[item_id]
    ]
    return found, max(texts) if len(texts) == MOST_TITLES else end


def _applied_by(user: User, item_ids: Iterable[int]) -> dict[int, dict[tuple[int, int], str]]:
    applied: dict[int, dict[tuple[int, int], str]] = defaultdict(dict)
    rows = Annotation.objects.filter(item__in=item_ids).order_by("pk")
    for item_id, author_id, kind, value in rows.values_list("item", "author", "kind", "value"):
        if author_id == user.pk and kind == Annotation.Kind.PARTIAL:
            applied[item_id] |= {span[:2]: span.label for span in labels.spans_of(value)}
    return applied


def apply(project: Project, user: User, chosen: Iterable[tuple[int, Span]]) -> int:
    """Settle spans of unlabelled titles, and return in how many titles. They stay in the queue."""
    spans: dict[int, set[Span]] = defaultdict(set)
    for item_id, span in chosen:
        spans[item_id].add(span)
    with transaction.atomic():
        titles = _unlabelled(project, user).filter(pk__in=spans)
        items = list(titles.select_for_update().order_by("pk"))
        applied = _applied_by(user, spans)
        for item in items:
            new = [s for s in spans[item.pk] if applied[item.pk].get(s[:2]) != s.label]
            if not new:
                continue
            item.project = project
            value = clean(item, labels.span_value(new))
            item.annotations.create(
                project=project,
                author=user,
                kind=Annotation.Kind.PARTIAL,
                round=item.round,
                value=value,
            )
            Item.everything.filter(pk=item.pk).update(settled=labels.overlay(item.settled, value))
    return len(items)
