"""The recent work on which quality is measured. Samples are bounded, so any project is quick."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, Exists, F, OuterRef, QuerySet

from annotation.models import Annotation, Comment, Item, PageBody, Project
from annotation.models.items import SHARED
from annotation.review import agreement
from annotation.review.agreement import Agreement, Marks, Rated
from annotation.review.performance import Performance, marks_of
from annotation.team.members import workers_of

Kind = Annotation.Kind

TITLES = 2000
PAGES = 200
NODES = 100_000
REVIEWS = 1000
# Each person's latest answers, and their latest checks. A large team shares ANSWERS between them.
ANSWERS_EACH = 200
ANSWERS = 2000


def _independent(answers: QuerySet[Annotation]) -> QuerySet[Annotation]:
    """Leave out what was said after a reviewer sent the item back: that had help."""
    hints = Comment.objects.filter(
        item=OuterRef("item"), sent_to=OuterRef("author"), created__lt=OuterRef("created")
    )
    return answers.filter(~Exists(hints))


def _shared_answers(project: Project, most: int) -> dict[int, dict[str, Marks]]:
    """Each person's last word in the first round that several answered, for the newest items."""
    others = Annotation.objects.filter(item=OuterRef("pk"), kind=Kind.ANSWER).values("item")
    several = others.annotate(people=Count("author", distinct=True)).filter(people__gt=1)
    shared = Item.everything.filter(SHARED, Exists(several), project=project)
    ids = shared.exclude(state=Item.State.DELETED).order_by("-pk").values("pk")[:most]
    answers = _independent(Annotation.objects.filter(item__in=ids, kind=Kind.ANSWER))
    rounds: defaultdict[tuple[int, int], dict[str, Marks]] = defaultdict(dict)
    rows = answers.values_list("pk", "item", "round", "author__username", "value")
    for _, item, number, name, value in sorted(rows):
        rounds[item, number][name] = marks_of(value)
    newest_first = sorted(rounds.items(), key=lambda entry: entry[0], reverse=True)
    return {item: given for (item, _), given in newest_first if len(given) > 1}


def _rated_pages(project: Project) -> Iterator[Rated]:
    seen = 0
    for item, answers in _shared_answers(project, PAGES).items():
        nodes, interest = PageBody.objects.values_list("nodes", "item__interest").get(item=item)
        # Nodes without text are never chosen, and counting them would only inflate agreement.
        choices = {node for node, _, _, text in nodes if text.strip()}.union(*answers.values())
        yield Rated(answers, len(choices), interest)
        seen += len(nodes)
        if seen >= NODES:
            return


def measure_agreement(project: Project) -> Agreement:
    if project.has_titles:
        return agreement.of_titles(map(Rated, _shared_answers(project, TITLES).values()))
    return agreement.of_pages(_rated_pages(project))


def measure_people(project: Project) -> dict[User, Performance]:
    """The performance of everyone who has answered anything, former members included."""
    given = project.annotations.filter(kind__in=[Kind.ANSWER, Kind.CHECK])
    counts = dict(given.values_list("author").annotate(Count("pk")))
    people = {
        user: Performance(counts[user.pk]) for user in workers_of(project) if user.pk in counts
    }
    each = min(ANSWERS_EACH, max(20, ANSWERS // (len(people) or 1)))
    for user, performance in people.items():
        latest = project.annotations.filter(author=user).order_by("-pk")
        durations = latest.filter(kind=Kind.ANSWER).values_list("seconds", flat=True)[:each]
        performance.time(seconds for seconds in durations if seconds is not None)
        checks = latest.filter(kind=Kind.CHECK, item__gold=True, item__label__isnull=False)
        for _, answer, prelabel, truth, covers in _against_label(checks, each):
            performance.check(answer, truth, covers)
            performance.tempt(answer, prelabel, truth, covers)
    by_id = {user.pk: performance for user, performance in people.items()}
    for author, *case in _against_label(_reviewed_answers(project), 10 * REVIEWS):
        if author in by_id:
            by_id[author].tempt(*case)
    return people


def _reviewed_answers(project: Project) -> QuerySet[Annotation]:
    """Answers to the items whose label is one of the latest decisions of a reviewer."""
    reviews = project.annotations.filter(kind=Kind.REVIEW).order_by("-pk")
    # Given a subquery, PostgreSQL would walk the index of all labels.
    latest = list(reviews.values_list("pk", flat=True)[:REVIEWS])
    items = Item.everything.filter(label__in=latest).values("pk")
    answers = Annotation.objects.filter(item__in=items, kind=Kind.ANSWER, round=F("item__round"))
    return _independent(answers).order_by("-pk")


def _against_label(newest_first: QuerySet[Annotation], most: int) -> Iterator[tuple[Any, ...]]:
    """Rows of (author, answer, pre-label, the item's label, its covers), corrections winning."""
    fields = ["author", "value", "began_from", "item__label__value", "item__label__covers"]
    seen = set()
    for item, *row in newest_first.values_list("item", *fields)[:most]:
        if (item, row[0]) not in seen:
            seen.add((item, row[0]))
            yield tuple(row)
