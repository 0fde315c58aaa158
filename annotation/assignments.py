"""Handing items out, and taking them back."""

import random
from collections.abc import Collection, Iterable
from datetime import timedelta
from itertools import islice

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from annotation import labels, queue
from annotation.labels import Value
from annotation.models import Annotation, Assignment, Item, Project, Reason

LEASE = timedelta(minutes=30)
MOST_HELD = 10

State = Assignment.State


def take(
    project: Project, user: User, count: int = 1, have: Collection[int] = ()
) -> list[Assignment]:
    """Return up to `count` assignments besides those (by id) that the client says it has.

    Leases that the user already holds come first, so a reload shows the same item. Only what a
    reviewer or the crowd has asked for since then goes before them.
    """
    own = Assignment.objects.filter(annotator=user, project=project)
    leases = own.filter(state=State.LEASED).order_by("pk")
    held = list(leases)
    resumed: list[Assignment] = []
    if any(a.pk not in have for a in held):
        others = _urgent_first(leases.exclude(pk__in=have).select_related("item"))
        resumed += islice(filter(_resume, others), count)
    last = held[-1] if held else own.filter(state=State.DONE).order_by("pk").last()
    room = MOST_HELD - len(held)
    fresh: list[Assignment] = []
    while len(fresh) < min(count, room):
        if len(fresh) + len(resumed) < count:
            last = _claim_gold(project, user, last) or _claim_next(project, user, last)
        else:
            last = _claim_next(project, user, last, above=queue.SECOND_LOOK)
        if last is None:
            break
        fresh.append(last)
    return _urgent_first(resumed + fresh)[:count]


def _urgent_first(leases: Iterable[Assignment]) -> list[Assignment]:
    return sorted(leases, key=lambda a: a.is_check or a.item.priority < queue.SECOND_LOOK)


def _resume(assignment: Assignment) -> bool:
    """Renew a lease, with the newest model's pre-label. One on a deleted item ends."""
    item = assignment.item
    if item.state not in Item.VISIBLE:
        give_back(assignment)
        return False
    if assignment.is_check or item.reason != Reason.SENT_BACK:
        assignment.prelabel = _prelabel(item, assignment.annotator_id, assignment.is_check)
    expires = max(assignment.expires, timezone.now() + LEASE)
    row = Assignment.objects.filter(pk=assignment.pk, state=State.LEASED)
    return bool(row.update(prelabel=assignment.prelabel, expires=expires))


def unseen(items: QuerySet[Item], user: User) -> QuerySet[Item]:
    """Those of the items that the user neither holds, nor has answered or skipped."""
    own = Assignment.objects.filter(item=OuterRef("pk"), annotator=user)
    return items.filter(~Exists(own.exclude(state=State.RELEASED)))


def waiting_for(project: Project, user: User) -> QuerySet[Item]:
    return unseen(Item.everything.filter(project=project, slots__gt=0), user)


def _claim_next(
    project: Project, user: User, last: Assignment | None, above: float | None = None
) -> Assignment | None:
    waiting = waiting_for(project, user)
    if last and last.epoch == project.queue_epoch:
        waiting = waiting.filter(priority__lte=last.cursor)
    if above is not None:
        waiting = waiting.filter(priority__gte=above)
    while item := waiting.order_by("-priority").first():
        try:
            with transaction.atomic():
                if take_slot(project, item):
                    return lease(item, user, epoch=project.queue_epoch, cursor=item.priority)
        except IntegrityError:
            continue  # the same person claimed it in another tab
    return None


def _claim_gold(project: Project, user: User, last: Assignment | None) -> Assignment | None:
    if random.random() >= project.gold_share:
        return None
    gold = Item.objects.filter(project=project, gold=True, state=Item.State.DONE)
    item = unseen(gold, user).exclude(annotations__author=user).order_by("?").first()
    cursor = {"epoch": last.epoch, "cursor": last.cursor} if last else {}
    try:
        with transaction.atomic():
            return item and lease(item, user, is_check=True, **cursor)
    except IntegrityError:
        return None


def answers_wanted(project: Project, item: Item) -> int:
    """How many people the item goes to. Its first claim fixes that number."""
    shared = int(item.digest[8:16], 16) / 2**32 < project.overlap_share
    return item.wanted or (project.overlap if shared else 1)


def take_slot(project: Project, item: Item) -> bool:
    """Take one of the item's free places, if it still has one. The first claim sets its overlap."""
    row = Item.everything.filter(pk=item.pk, round=item.round, wanted=item.wanted, slots__gt=0)
    if item.wanted:
        return bool(row.update(slots=F("slots") - 1))
    item.wanted = answers_wanted(project, item)
    return bool(row.update(wanted=item.wanted, slots=item.wanted - 1))


def _prelabel(item: Item, user_id: int, is_check: bool) -> Value | None:
    if item.label and not is_check:
        return item.label.value
    settled = item.settled
    if settled and (item.wanted > 1 or is_check):
        # These answers are compared, so nobody may start from what another person settled.
        settled = None
        own = item.annotations.filter(kind=Annotation.Kind.PARTIAL, author=user_id)
        for value in own.order_by("pk").values_list("value", flat=True):
            settled = labels.overlay(settled, value)
    suggested = item.suggestion and {
        name: part for name, part in item.suggestion.items() if name != "alternatives"
    }
    return labels.overlay(suggested, settled)


def lease(item: Item, user: User, is_check: bool = False, **fields: object) -> Assignment:
    """Record that `user` has the item. An item that comes back starts from its stored label."""
    return Assignment.objects.create(
        project_id=item.project_id,
        item=item,
        annotator=user,
        round=item.round,
        is_check=is_check,
        **{
            "prelabel": _prelabel(item, user.pk, is_check),
            "expires": timezone.now() + LEASE,
            **fields,
        },
    )


def give_back(assignment: Assignment, state: Assignment.State = State.RELEASED) -> None:
    """End a lease without an answer. After a skip, the item goes to other people only."""
    with transaction.atomic():
        item = Item.everything.select_for_update().get(pk=assignment.item_id)
        ended = Assignment.objects.filter(pk=assignment.pk, state=State.LEASED).update(state=state)
        if ended and not assignment.is_check and item.state == Item.State.OPEN:
            Item.everything.filter(pk=item.pk).update(slots=F("slots") + 1)
            queue.changed([item.project_id])


def skip(assignment: Assignment) -> None:
    """Keep the item from this person, even if their lease ran out while they looked at it."""
    with transaction.atomic():
        item = Item.everything.select_for_update().get(pk=assignment.item_id)
        own = item.assignments.filter(annotator=assignment.annotator_id)
        if live := own.exclude(state=State.RELEASED).first():
            give_back(live, State.SKIPPED)
        else:
            own.filter(pk=assignment.pk, round=item.round).update(state=State.SKIPPED)


def requeue_skipped(project: Project, user: User | None = None) -> int:
    """Let the people who skipped items, or just `user`, be served them again."""
    skipped = Assignment.objects.filter(project=project, state=State.SKIPPED)
    with transaction.atomic():
        count = (skipped.filter(annotator=user) if user else skipped).update(state=State.RELEASED)
        queue.changed([project.pk])
    return count


def release_expired() -> None:
    for assignment in Assignment.objects.filter(state=State.LEASED, expires__lt=timezone.now()):
        give_back(assignment)
