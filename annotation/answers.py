"""Storing answers, and working out an item's agreed label from them."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction

from annotation import assignments, labels, statements
from annotation.labels import Value
from annotation.models import Annotation, Assignment, Item, Project, Reason
from annotation.spans import check_spans
from foundation.errors import Conflict, Refused

Kind = Annotation.Kind
# What an annotator has submitted, whatever it came to count as.
SUBMITTED = (Kind.ANSWER, Kind.CHECK, Kind.LATE)


def clean(item: Item, value: Mapping[str, Any]) -> Value:
    """Check a label against its item, and return it in the form in which equal labels are equal."""
    if item.project.has_titles:
        if "spans" not in value:
            raise Refused("A title's label needs `spans`, even if that list is empty.")
        codes = statements.type_codes(item.project_id)
        return labels.span_value(check_spans(item.text, labels.spans_of(value), codes))
    if "nodes" not in value:
        raise Refused("A page's label needs `nodes`, even if that list is empty.")
    if unknown := set(value["nodes"]) - {row[0] for row in item.body.nodes}:
        raise Refused(f"This page has no node {min(unknown)}.")
    return labels.node_value(value["nodes"], value.get("off_topic", False))


def submit(
    project: Project,
    assignment: Assignment,
    value: Mapping[str, Any],
    key: UUID | None = None,
    seconds: float | None = None,
) -> Annotation:
    """Store an answer, or a correction of one. Sending the same `key` again stores nothing new.

    An answer is never turned away for being late: if the item has moved on, it is kept in the
    item's history without counting.
    """
    with transaction.atomic():
        item = statements.lock_item(assignment.item_id)
        item.project = project
        earlier = statements.annotations_of(item)
        if key and (repeat := next((a for a in earlier if a.key == key), None)):
            return repeat
        annotation = Annotation(
            project=project,
            item=item,
            author_id=assignment.annotator_id,
            value=clean(item, value),
            round=assignment.round,
            began_from=assignment.prelabel,
            seconds=seconds,
            key=key,
        )
        annotation.kind = _close(assignment, item, earlier)
        _store(annotation)
        if annotation.kind == Kind.ANSWER:
            _agree(item, [*earlier, annotation])
    return annotation


def _store(annotation: Annotation) -> None:
    try:
        annotation.save(force_insert=True)
    except IntegrityError as error:
        raise Conflict(f"The key {annotation.key} belongs to another answer.") from error


def _close(assignment: Assignment, item: Item, earlier: list[Annotation]) -> Annotation.Kind:
    """Mark the assignment as answered, and say what its answer counts as."""
    holds_place = statements.mark_answered(assignment)
    if assignment.is_check:
        if not holds_place and assignment.round == item.round:
            _retake(assignment)
        return Kind.CHECK
    decided = any(a.kind == Kind.REVIEW and a.round == item.round for a in earlier)
    decided |= item.gold and item.state == Item.State.DONE
    if decided or assignment.round != item.round or item.state not in Item.VISIBLE:
        return Kind.LATE
    if holds_place:
        return Kind.ANSWER
    if not assignments.take_slot(item.project, item):
        return Kind.LATE
    _retake(assignment)
    return Kind.ANSWER


def _retake(assignment: Assignment) -> None:
    """Count as answered an assignment that had been skipped, or had run out."""
    own = Assignment.objects.filter(item=assignment.item_id, annotator=assignment.annotator_id)
    own.exclude(pk=assignment.pk).update(state=Assignment.State.RELEASED)
    own.filter(pk=assignment.pk).update(state=Assignment.State.DONE)


def current_answers(item: Item, annotations: list[Annotation]) -> list[Annotation]:
    """Each person's latest answer in the item's round. `annotations` are oldest first."""
    counted = (a for a in annotations if a.kind == Kind.ANSWER and a.round == item.round)
    return list({answer.author_id: answer for answer in counted}.values())


def _agree(item: Item, annotations: list[Annotation]) -> None:
    answers = current_answers(item, annotations)
    if len(answers) < item.wanted or _is_being_redone(item):
        return
    if all(answer.value == answers[0].value for answer in answers):
        statements.close_item(item, Item.State.DONE, annotations[-1])
    else:
        statements.close_item(item, Item.State.DISPUTED, None)


def _is_being_redone(item: Item) -> bool:
    """Whether an answer that a reviewer sent back still waits for its correction."""
    return (
        item.reason == Reason.SENT_BACK
        and item.assignments.filter(state=Assignment.State.LEASED, is_check=False).exists()
    )


def decide(
    item: Item, reviewer: User, value: Mapping[str, Any], key: UUID | None = None
) -> Annotation:
    """Make `value` the item's label on a reviewer's word, in any state, and lower its flags."""
    with transaction.atomic():
        row = Item.objects.filter(pk=item.pk)
        item_round = row.select_for_update().values_list("round", flat=True).first()
        if item_round is None:
            raise Conflict("This item has been deleted. Restore it, and save again.")
        if key and (repeat := item.annotations.filter(key=key).first()):
            return repeat
        annotation = Annotation(
            project_id=item.project_id,
            item=item,
            author=reviewer,
            kind=Kind.REVIEW,
            round=item_round,
            value=clean(item, value),
            key=key,
        )
        _store(annotation)
        statements.close_item(item, Item.State.DONE, annotation)
        resolve_flags(item)
        item.assignments.filter(state=Assignment.State.LEASED, is_check=False).update(
            state=Assignment.State.RELEASED
        )
    return annotation


def flag(assignment: Assignment, text: str) -> None:
    """Ask a reviewer to look at the item. Saying the same again adds nothing."""
    with transaction.atomic():
        item = statements.lock_item(assignment.item_id)
        item.comments.get_or_create(
            project_id=item.project_id,
            author_id=assignment.annotator_id,
            text=text,
            is_flag=True,
            resolved=False,
        )


def resolve_flags(item: Item) -> None:
    item.comments.filter(is_flag=True, resolved=False).update(resolved=True)
