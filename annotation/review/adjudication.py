"""What a reviewer does about a dispute or a flag."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation import answers, assignments, queue
from annotation.access import projects_of
from annotation.models import Annotation, Assignment, Comment, Item, Project, Reason
from foundation.errors import Conflict, Refused

SENT_BACK_LEASE = timedelta(days=7)

Kind = Annotation.Kind


def open_flags(project: Project) -> QuerySet[Comment]:
    return project.comments.filter(is_flag=True, resolved=False)


def disputed(project: Project) -> QuerySet[Item]:
    return Item.everything.filter(project=project, state=Item.State.DISPUTED)


def flagged(project: Project) -> QuerySet[Item]:
    return Item.objects.filter(pk__in=open_flags(project).values("item"))


def waiting(project: Project, after: int, most: int) -> list[Item]:
    """The next items that are disputed or flagged, in the order of their ids."""
    found = {
        item.pk: item
        for items in (disputed(project), flagged(project))
        for item in items.filter(pk__gt=after).order_by("pk")[:most]
    }
    return [found[pk] for pk in sorted(found)[:most]]


def _lock(item: Item) -> Item:
    fresh = Item.objects.select_for_update().filter(pk=item.pk).first()
    if fresh is None:
        raise Conflict("This item is deleted. Restore it first.")
    return fresh


def pick(chosen: Annotation, reviewer: User, seen: int | None = None) -> Annotation:
    """Make one of the item's annotations its label, and lower its flags.

    `seen` is the newest annotation that the reviewer was shown, so that they overrule nothing
    unawares.
    """
    if chosen.kind == Kind.PARTIAL:
        raise Refused("That settles single terms, not the whole title. Edit the label instead.")
    with transaction.atomic():
        item = _lock(chosen.item)
        news = item.annotations.filter(pk__gt=seen or 0, kind__in=[Kind.ANSWER, Kind.REVIEW])
        if seen is not None and news.exists():
            raise Conflict("Someone has answered or settled this meanwhile. Reload to see it.")
        decision = answers.decide(item, reviewer, chosen.value)
        if chosen.covers is not None:
            decision.covers = chosen.covers
            decision.save(update_fields=["covers"])
    return decision


def send_back(answer: Annotation, reviewer: User, text: str) -> Comment:
    """Put the item first in its annotator's queue, starting from their answer.

    Until they answer, it has no label. Their new answer is compared with the other people's, so
    a dispute ends only if they now agree.
    """
    annotator = answer.author
    if answer.kind != Kind.ANSWER or annotator is None:
        raise Refused("Only an annotator’s answer can be sent back.")
    if not annotator.is_active or not projects_of(annotator).filter(pk=answer.project_id).exists():
        raise Refused(f"{annotator.username} is no longer on the team. Edit the label instead.")
    with transaction.atomic():
        item = _lock(answer.item)
        _reopen(item, answer)
        item.state, item.label, item.gold = Item.State.OPEN, None, False
        item.reason, item.priority = Reason.SENT_BACK, queue.SENT_BACK
        item.reason_detail = f"{reviewer.username}: {text}"
        item.save()
        queue.changed([item.project_id])  # it may have a free place, and has moved up
        expires = timezone.now() + SENT_BACK_LEASE
        assignments.lease(item, annotator, prelabel=answer.value, expires=expires)
        return item.comments.create(
            project_id=item.project_id, author=reviewer, text=text, sent_to=annotator
        )


def _reopen(item: Item, answer: Annotation) -> None:
    """Free the author's place in the round, or start a round for them if theirs is over."""
    decided = item.annotations.filter(kind=Kind.REVIEW, round=item.round).exists()
    ended = item.assignments.all()
    if decided or answer.round != item.round:
        item.round, item.wanted, item.slots = item.round + 1, 1, 0
    else:
        ended = ended.filter(annotator=answer.author)
        if item.slots and not ended.filter(state__in=["leased", "done"]).exists():
            item.slots -= 1  # it was sent back before, and they let their place go
    ended.update(state=Assignment.State.RELEASED)
