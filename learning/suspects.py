"""Stored labels that are probably wrong, and sending them for a second look."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.text import Truncator

from annotation import queue
from annotation.labels import Value, node_value
from annotation.models import Annotation, Item, Project, Reason
from annotation.spans import Title
from annotation.trees import Page
from learning.datasets import Example
from learning.models import SuspectLabel
from learning.titles.parses import Parse
from learning.values import plain_label

if TYPE_CHECKING:
    from learning.pages import analysis as pages
    from learning.titles import analysis as titles

MOST_LISTED = 500
_QUOTED = 3


def of_title(example: Example, held_out: Parse, suspect: "titles.Suspect") -> SuspectLabel:
    return _row(example, suspect.doubt, plain_label(held_out), _explain(example.title, suspect))


def of_page(example: Example, page: Page, suspect: "pages.Suspect") -> SuspectLabel:
    sentences = []
    if suspect.missing:
        sentences.append(f"The label lacks {_quoted(page, suspect.missing)}.")
    if suspect.needless:
        sentences.append(f"The model sees no product type in {_quoted(page, suspect.needless)}.")
    return _row(example, suspect.doubt, node_value(suspect.proposed), " ".join(sentences))


def replace(project: Project, found: Iterable[SuspectLabel]) -> None:
    """Store what the latest cross-validation found, worst first."""
    settled = set(
        Item.objects.filter(project=project, reason=Reason.SECOND_LOOK).values_list("pk", flat=True)
    )
    rows = [row for row in found if row.item_id not in settled][:MOST_LISTED]
    for row in rows:
        row.project = project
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
    """Put listed items before annotators again, and return how many there were."""
    chosen = listed(project).filter(item__in=item_ids)
    return sum(
        queue.offer(
            [row.item_id], Reason.SECOND_LOOK, queue.SECOND_LOOK + row.doubt / 2, row.explanation
        )
        for row in chosen
    )


def _row(example: Example, doubt: float, proposal: Value, explanation: str) -> SuspectLabel:
    return SuspectLabel(
        item_id=example.item_id,
        annotation_id=example.annotation_id,
        doubt=doubt,
        proposal=proposal,
        explanation=explanation,
    )


def _quoted(page: Page, ids: Collection[int]) -> str:
    texts = [Truncator(node.text.strip()).chars(40) for node in page.nodes if node.id in ids]
    more = f" and {len(texts) - _QUOTED} more" if len(texts) > _QUOTED else ""
    return ", ".join(f"“{text}”" for text in texts[:_QUOTED]) + more


def _explain(title: Title, suspect: "titles.Suspect") -> str:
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
