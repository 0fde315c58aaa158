"""Handing items out, and taking them back."""

import math
import random
from collections.abc import Collection, Iterable
from datetime import timedelta
from itertools import islice

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.lookups import Exact
from django.utils import timezone

from annotation import labels, queue, statements
from annotation.labels import Value
from annotation.lookups import unindexed
from annotation.models import Annotation, Assignment, Item, Project, Reason

LEASE = timedelta(minutes=30)
RELOAD_GRACE = timedelta(minutes=1)
MOST_HELD = 10

State = Assignment.State


def take(
    project: Project, user: User, count: int = 1, have: Collection[int] = ()
) -> list[Assignment]:
    """Return up to `count` assignments besides those (by id) that the client says it has.

    Leases that the user already holds come first, so a reload shows the same item. Only what a
    reviewer or the crowd has asked for since then goes before them.
    """
    held = statements.leases(project.pk, user.pk)
    _renew([a for a in held if a.pk in have])
    if not count:
        return []
    resumed: list[Assignment] = []
    if others := [a.pk for a in held if a.pk not in have]:
        leases = Assignment.objects.filter(pk__in=others).select_related("item").order_by("pk")
        resumed += islice(filter(_resume, _urgent_first(leases)), count)
    last = held[-1] if held else statements.last_answered(project.pk, user.pk)
    room = MOST_HELD - len(held)
    fresh: list[Assignment] = []
    while len(fresh) < min(count, room):
        if len(fresh) + len(resumed) < count:
            last = _claim_gold(project, user, last) or _claim_next(project, user, last)
        else:
            last = _claim_next(project, user, last, lowest=queue.SECOND_LOOK)
        if last is None:
            break
        fresh.append(last)
    return _urgent_first(resumed + fresh)[:count]


def _renew(leases: list[Assignment]) -> None:
    """Keep for someone at work what their editor has loaded. Most answers need no write here."""
    now = timezone.now()
    if ending := [a.pk for a in leases if a.expires < now + LEASE / 2]:
        Assignment.objects.filter(pk__in=ending, state=State.LEASED).update(expires=now + LEASE)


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
    own = Assignment.objects.filter(Exact(unindexed("annotator_id"), user.pk), item=OuterRef("pk"))
    return items.filter(~Exists(own.exclude(state=State.RELEASED)))


def waiting_for(project: Project, user: User) -> QuerySet[Item]:
    return unseen(Item.everything.filter(project=project, slots__gt=0), user)


def _claim_next(
    project: Project, user: User, last: Assignment | None, lowest: float = -math.inf
) -> Assignment | None:
    cursor = last.cursor if last and last.epoch == project.queue_epoch else None
    highest = math.inf if cursor is None else cursor
    while item := statements.first_waiting(project.pk, user.pk, lowest, highest):
        try:
            with transaction.atomic():
                if take_slot(project, item):
                    return lease(item, user, epoch=project.queue_epoch, cursor=item.priority)
        except IntegrityError:
            continue  # the same person claimed it in another tab
    return None


def _written_by(user_id: int) -> QuerySet[Annotation]:
    """A person's annotations, to be looked up by item and not by walking their history."""
    return Annotation.objects.filter(Exact(unindexed("author_id"), user_id))


def _claim_gold(project: Project, user: User, last: Assignment | None) -> Assignment | None:
    if random.random() >= project.gold_share:
        return None
    if statements.first_waiting(project.pk, user.pk) is None:
        return None  # an item out of an empty queue could only be gold
    # Asking for the state DONE would make SQLite read every labelled item, by that index.
    other_states = [state for state in Item.State if state != Item.State.DONE]
    gold = Item.everything.filter(project=project, gold=True).exclude(state__in=other_states)
    authored = _written_by(user.pk).filter(item=OuterRef("pk"))
    item_id = unseen(gold, user).filter(~Exists(authored)).order_by("?").values("pk")[:1]
    item = Item.everything.filter(pk__in=item_id).first()
    cursor = {"epoch": last.epoch, "cursor": last.cursor} if last else {}
    try:
        with transaction.atomic():
            return lease(item, user, is_check=True, **cursor) if item else None
    except IntegrityError:
        return None


def _answers_wanted(project: Project, item: Item) -> int:
    """How many people the item goes to. Its first claim fixes that number."""
    shared = int(item.digest[8:16], 16) / 2**32 < project.overlap_share
    return item.wanted or (project.overlap if shared else 1)


def take_slot(project: Project, item: Item) -> bool:
    """Take one of the item's free places, if it still has one. The first claim sets its overlap."""
    wanted = _answers_wanted(project, item)
    taken = statements.take_slot(item, wanted)
    item.wanted = wanted
    return taken


def _prelabel(item: Item, user_id: int, is_check: bool) -> Value | None:
    if item.label and not is_check:
        return item.label.value
    settled = item.settled
    if settled and (item.wanted > 1 or is_check):
        # These answers are compared, so nobody may start from what another person settled.
        settled = None
        own = _written_by(user_id).filter(item=item, kind=Annotation.Kind.PARTIAL)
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
        item = statements.lock_item(assignment.item_id)
        ended = Assignment.objects.filter(pk=assignment.pk, state=State.LEASED).update(state=state)
        if ended and not assignment.is_check and item.state == Item.State.OPEN:
            Item.everything.filter(pk=item.pk).update(slots=F("slots") + 1)
            queue.changed([item.project_id])


def skip(assignment: Assignment) -> None:
    """Keep the item from this person, even if their lease ran out while they looked at it."""
    with transaction.atomic():
        item = statements.lock_item(assignment.item_id)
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


def leave(project: Project, user: User, ids: Collection[int]) -> None:
    """Let these leases run out soon. A reload looks like leaving, and renews them in time."""
    held = Assignment.objects.filter(project=project, annotator=user, state=State.LEASED)
    held.filter(pk__in=ids).update(expires=timezone.now() + RELOAD_GRACE)


def release_expired() -> None:
    abandoned = Q(expires__lt=timezone.now()) | Q(annotator__is_active=False)
    for assignment in Assignment.objects.filter(abandoned, state=State.LEASED):
        give_back(assignment)
