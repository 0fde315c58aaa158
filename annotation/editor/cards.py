"""What an editor is told about an item. A gold item's card looks like any other."""

from collections.abc import Sequence
from typing import Any

from annotation import queue, statements
from annotation.answers import SUBMITTED
from annotation.labels import Value
from annotation.models import Annotation, Assignment, Item, Project, Reason
from annotation.spans import tokenize

Card = dict[str, Any]

ASKED_FOR = (Reason.SECOND_LOOK, Reason.CROWD_REJECTED, Reason.PUT_FIRST, Reason.SENT_BACK)


def of_item(project: Project, item: Item, prelabel: Value | None) -> Card:
    card = {
        "item": item.pk,
        "text": item.text,
        "prelabel": prelabel,
        "suggested_by": item.suggested_by,
    }
    if project.has_titles:
        return card | {
            "industry": item.industry,
            "shop": ", ".join(filter(None, statements.brand_and_category(item)))[:120],
            "tokens": tokenize(item.text),
            "alternatives": (item.suggestion or {}).get("alternatives", []),
        }
    url, nodes = Item.everything.values_list("body__url", "body__nodes").get(pk=item.pk)
    return card | {"interest": item.interest, "url": url, "nodes": nodes}


def of_assignment(project: Project, assignment: Assignment) -> Card:
    item = assignment.item
    reason, detail = item.reason, item.reason_detail
    if assignment.is_check:
        reason, detail = _usual_reason(assignment), ""
    elif assignment.round != item.round:
        reason, detail = Reason.NEW, ""  # the present reason is meant for someone else
    elif reason == Reason.SENT_BACK:
        # A reviewer's comment to one annotator could give their answer away to another.
        comments = item.comments.filter(sent_to=assignment.annotator_id).select_related("author")
        own = comments.order_by("pk").last()
        reason, detail = (reason, f"{own.author}: {own.text}") if own else (Reason.NEW, "")
    return of_item(project, item, assignment.prelabel) | {
        "id": assignment.pk,
        "reason": Reason(reason).label,
        "reason_detail": detail,
        "urgent": reason in ASKED_FOR,
    }


def _usual_reason(gold: Assignment) -> str:
    """The reason of the items served around a gold item, which it borrows."""
    usual = Item.everything.filter(priority__lt=queue.SECOND_LOOK).values_list("reason", flat=True)
    held = Assignment.objects.filter(
        annotator=gold.annotator_id,
        project=gold.project_id,
        state=Assignment.State.LEASED,
        is_check=False,
    )
    return (
        usual.filter(pk__in=held.values("item")).first()
        or usual.filter(project=gold.project_id, slots__gt=0).order_by("-priority").first()
        or Reason.NEW
    )


def own_answers(own: Sequence[Assignment]) -> list[Value | None]:
    """The latest answer to each of one person's assignments."""
    if not own:
        return []
    rows = Annotation.objects.filter(item__in=[a.item_id for a in own]).order_by("pk")
    latest = {
        (row.item_id, row.round): row.value
        for row in rows.defer("began_from")
        if row.author_id == own[0].annotator_id and row.kind in SUBMITTED
    }
    return [latest.get((a.item_id, a.round)) for a in own]
