"""Handing items out, and taking them back."""

import random
from collections.abc import Collection
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from annotation import labels, queue
from annotation.models import Assignment, Item, Project

LEASE = timedelta(minutes=30)
MOST_HELD = 10

State = Assignment.State


def take(
    project: Project, user: User, count: int = 1, have: Collection[int] = ()
) -> list[Assignment]:
    """Return up to `count` assignments besides those (by id) that the client says it has.

    Leases that the user already holds come first, so a reload shows the same item.
    """
    own = Assignment.objects.filter(annotator=user, project=project)
    held = list(own.filter(state=State.LEASED).select_related("item").order_by("pk"))
    taken = [a for a in held if a.pk not in have and a.item.state in Item.VISIBLE][:count]
    room = min(count - len(taken), MOST_HELD - len(held))
    if room > 0:
        last = held[-1] if held else own.filter(state=State.DONE).order_by("pk").last()
        for _ in range(room):
            last = _claim_gold(project, user) or _claim_next(project, user, last)
            if last is None:
                break
            taken.append(last)
    return taken


def _unseen(items: QuerySet[Item], user: User) -> QuerySet[Item]:
    own = Assignment.objects.filter(item=OuterRef("pk"), annotator=user)
    return items.filter(~Exists(own.exclude(state=State.RELEASED)))


def _claim_next(project: Project, user: User, last: Assignment | None) -> Assignment | None:
    waiting = _unseen(Item.everything.filter(project=project, slots__gt=0), user)
    if last and last.epoch == project.queue_epoch:
        waiting = waiting.filter(priority__lte=last.cursor)
    while item := waiting.order_by("-priority").first():
        try:
            with transaction.atomic():
                if take_slot(project, item):
                    return lease(item, user, epoch=project.queue_epoch, cursor=item.priority)
        except IntegrityError:
            continue  # the same person claimed it in another tab
    return None


def _claim_gold(project: Project, user: User) -> Assignment | None:
    if random.random() >= project.gold_share:
        return None
    gold = Item.objects.filter(project=project, gold=True, state=Item.State.DONE)
    item = _unseen(gold, user).exclude(annotations__author=user).order_by("?").first()
    try:
        with transaction.atomic():
            return item and lease(item, user, is_check=True)
    except IntegrityError:
        return None


def take_slot(project: Project, item: Item) -> bool:
    """Take one of the item's free places, if it still has one. The first claim sets its overlap."""
    row = Item.everything.filter(pk=item.pk, round=item.round, wanted=item.wanted, slots__gt=0)
    if item.wanted:
        return bool(row.update(slots=F("slots") - 1))
    shared = int(item.digest[8:16], 16) / 2**32 < project.overlap_share
    item.wanted = project.overlap if shared else 1
    return bool(row.update(wanted=item.wanted, slots=item.wanted - 1))


def lease(item: Item, user: User, is_check: bool = False, **fields: object) -> Assignment:
    """Record that `user` has the item. An item that comes back starts from its stored label."""
    stored = item.label.value if item.label and not is_check else None
    return Assignment.objects.create(
        project_id=item.project_id,
        item=item,
        annotator=user,
        round=item.round,
        is_check=is_check,
        prelabel=stored or labels.overlay(item.suggestion, item.settled),
        **{"expires": timezone.now() + LEASE, **fields},
    )


def give_back(assignment: Assignment, state: Assignment.State = State.RELEASED) -> None:
    """End a lease without an answer. After a skip, the item goes to other people only."""
    with transaction.atomic():
        item = Item.everything.select_for_update().get(pk=assignment.item_id)
        ended = Assignment.objects.filter(pk=assignment.pk, state=State.LEASED).update(state=state)
        if ended and not assignment.is_check and item.state == Item.State.OPEN:
            Item.everything.filter(pk=item.pk).update(slots=F("slots") + 1)
            queue.changed([item.project_id])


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
