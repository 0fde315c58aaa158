"""Actions on many items. A few are done at once, and more in a job, in short transactions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from annotation import queue
from annotation.browse import deleting, filters
from annotation.models import Assignment, DeletedItem, Deletion, Item, Project, Reason, Role
from foundation.api import LARGEST_ID
from foundation.bulk import write_batches
from foundation.errors import Refused
from jobs.models import Job
from jobs.queueing import enqueue

AT_ONCE = 1000
PUT_FIRST = (queue.CROWD_REJECTED + queue.SENT_BACK) / 2

Ids = Sequence[int]


@dataclass
class Order:
    """An action and what it is for: `ids`, or else the `filter`, or else a `deletion` to undo."""

    action: str
    ids: list[int] | None = None
    filter: Mapping[str, Any] | None = None
    industry: str = ""
    deletion: int | None = None
    # What is imported after the order was given is not meant.
    newest: int = LARGEST_ID

    def items(self, project: Project) -> QuerySet[Item]:
        own = Item.everything.filter(project=project)
        if self.ids is not None:
            return own.filter(pk__in=self.ids)
        if self.filter is not None:
            return filters.filter_items(project, self.filter).filter(pk__lte=self.newest)
        return own.filter(pk__in=DeletedItem.objects.filter(deletion=self.deletion).values("item"))


def _offer(items: QuerySet[Item]) -> int:
    return queue.offer(list(items.values_list("pk", flat=True)), Reason.PUT_FIRST, PUT_FIRST)


def _queue_first(ids: Ids, order: Order) -> int:
    return _offer(Item.objects.filter(pk__in=ids, state=Item.State.OPEN))


def _label_again(ids: Ids, order: Order) -> int:
    return _offer(Item.objects.filter(pk__in=ids, state=Item.State.DONE, gold=False))


def _requeue_skips(ids: Ids, order: Order) -> int:
    skips = Assignment.objects.filter(item__in=ids, state=Assignment.State.SKIPPED)
    with transaction.atomic():
        count = skips.values("item").distinct().count()
        queue.changed(skips.values("project"))
        skips.update(state=Assignment.State.RELEASED)
    return count


def _set_industry(ids: Ids, order: Order) -> int:
    """A title that the industry has already, deleted or not, stays where it is."""
    with transaction.atomic():
        items = Item.objects.filter(pk__in=ids)
        rows = list(items.order_by("-pk").values_list("pk", "digest", "project"))
        if not rows:
            return 0
        movers = {digest: pk for pk, digest, _ in rows}
        there = Item.everything.filter(
            project=rows[0][2], digest__in=movers, industry=order.industry
        )
        movers |= dict(there.values_list("digest", "pk"))
        return items.filter(pk__in=movers.values()).update(industry=order.industry)


def _set_gold(ids: Ids, order: Order) -> int:
    return Item.objects.filter(pk__in=ids, state=Item.State.DONE).update(gold=True)


def _unset_gold(ids: Ids, order: Order) -> int:
    return Item.objects.filter(pk__in=ids, gold=True).update(gold=False)


def _delete(ids: Ids, order: Order) -> int:
    assert order.deletion
    return deleting.delete(ids, Deletion.objects.get(pk=order.deletion))


def _restore(ids: Ids, order: Order) -> int:
    return deleting.restore(ids)


class Action(NamedTuple):
    """`run` returns how many items it changed. The rest were `passed` over, for this reason."""

    run: Callable[[Ids, Order], int]
    role: Role
    done: str
    passed: str


ACTIONS = {
    "queue_first": Action(
        _queue_first, Role.REVIEWER, "Put first in the queue", "not waiting for a label"
    ),
    "label_again": Action(
        _label_again, Role.REVIEWER, "Queued for a new label", "gold, or not labelled"
    ),
    "requeue_skips": Action(_requeue_skips, Role.REVIEWER, "Requeued", "not skipped"),
    "set_gold": Action(_set_gold, Role.REVIEWER, "Marked as gold", "not labelled"),
    "unset_gold": Action(_unset_gold, Role.REVIEWER, "No longer gold", "not gold"),
    "set_industry": Action(
        _set_industry, Role.ADMIN, "Industry set", "the same title is in that industry"
    ),
    "delete": Action(_delete, Role.ADMIN, "Deleted", "deleted already"),
    "restore": Action(_restore, Role.ADMIN, "Restored", "not deleted"),
}


def start(project: Project, user: User, order: Order) -> dict[str, Any] | Job:
    """Carry out an order on a few items and return the outcome, or hand it to a job."""
    if order.action == "set_industry" and not (
        project.has_titles and project.industries.filter(code=order.industry).exists()
    ):
        raise Refused(f"This project has no industry “{order.industry}”. Add it in the settings.")
    ids = list(order.items(project).values_list("pk", flat=True)[: AT_ONCE + 1])
    if order.action == "delete" and ids:
        how = "chosen by hand" if order.filter is None else filters.describe(order.filter) or "all"
        order.deletion = project.deletions.create(author=user, description=how).pk
    if len(ids) > AT_ONCE:
        return enqueue("annotation.bulk", project.pk, vars(order))
    return _carry_out(project, order, ids)


def run(project: Project, order: Order, progress: Callable[[float], None]) -> dict[str, Any]:
    ids = sorted(order.items(project).values_list("pk", flat=True))
    return _carry_out(project, order, ids, progress)


def _carry_out(
    project: Project, order: Order, ids: Ids, progress: Callable[[float], None] = lambda share: None
) -> dict[str, Any]:
    action, changed = ACTIONS[order.action], 0
    for number, some in enumerate(write_batches(ids, AT_ONCE)):
        progress(number * AT_ONCE / len(ids))
        changed += action.run(some, order)
    if changed and order.action in ("delete", "restore") and not project.has_titles:
        enqueue("termbase.catalogue", project.pk)
    message = f"{action.done}: {changed:,}."
    if passed := len(ids) - changed:
        message += f" Left as they were: {passed:,} ({action.passed})."
    return {"changed": changed, "message": message, "deletion": order.deletion}
