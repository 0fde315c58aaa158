"""Stored labels that are probably wrong, and sending them for a second look."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import F, QuerySet

from annotation import queue
from annotation.models import Annotation, Item, Project, Reason
from annotation.spans import Title
from learning.datasets import Example
from learning.models import SuspectLabel
from learning.titles.parses import Parse
from learning.values import plain_label

if TYPE_CHECKING:
    from learning.titles.analysis import Suspect

MOST_LISTED = 500


def replace(
    project: Project,
    examples: Sequence[Example],
    held_out: Sequence[Parse],
    found: Sequence["Suspect"],
) -> None:
    """Store what the latest cross-validation found, worst first."""
    settled = set(
        Item.objects.filter(project=project, reason=Reason.SECOND_LOOK).values_list("pk", flat=True)
    )
    rows = [
        SuspectLabel(
            project=project,
            item_id=examples[suspect.position].item_id,
            annotation_id=examples[suspect.position].annotation_id,
            doubt=suspect.doubt,
            proposal=plain_label(held_out[suspect.position]),
            explanation=_explain(examples[suspect.position].title, suspect),
        )
        for suspect in found
        if examples[suspect.position].item_id not in settled
    ][:MOST_LISTED]
    with transaction.atomic():
        labels = Annotation.objects.filter(pk__in=[row.annotation_id for row in rows])
        present = set(labels.values_list("pk", flat=True))  # an import may have been undone
        SuspectLabel.objects.filter(project=project).delete()
        SuspectLabel.objects.bulk_create(
            [row for row in rows if row.annotation_id in present], ignore_conflicts=True
        )


def listed(project: Project) -> QuerySet[SuspectLabel]:
    """Those whose label still stands, and that no reviewer has decided or vouched for as gold."""
    standing = SuspectLabel.objects.filter(
        project=project, item__label=F("annotation"), item__state=Item.State.DONE, item__gold=False
    )
    unreviewed = standing.exclude(annotation__kind=Annotation.Kind.REVIEW)
    return unreviewed.select_related("item", "annotation").order_by("-doubt", "pk")


def send(project: Project, item_ids: Collection[int]) -> int:
    """Put listed titles before annotators again, and return how many there were."""
    chosen = listed(project).filter(item__in=item_ids)
    return sum(
        queue.offer(
            [row.item_id], Reason.SECOND_LOOK, queue.SECOND_LOOK + row.doubt / 2, row.explanation
        )
        for row in chosen
    )


def _explain(title: Title, suspect: "Suspect") -> str:
    span, guess = suspect.stored, suspect.proposed
    if guess and not span:  # it may be a further piece of a term that the model cut in two
        under = (s for s in title.spans or () if s.start < guess.end and guess.start < s.end)
        span = next(under, None)
    stored, proposed = (s and f"“{title.text[s[0] : s[1]]}” as {s[2]}" for s in (span, guess))
    if stored and proposed:
        return f"The label has {stored}, but the model reads {proposed}."
    if stored:
        return f"The label has {stored}, but the model sees no term there."
    return f"The model reads {proposed}, which the label lacks."
