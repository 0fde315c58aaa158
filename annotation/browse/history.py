"""Everything that has happened to an item."""

from django.db.models import Exists, OuterRef, QuerySet
from django.shortcuts import get_object_or_404

from annotation.models import Annotation, Assignment, Comment, DeletedItem, Deletion, Item, Project
from annotation.review.cases import Case


def find(project: Project, item_id: int) -> Item:
    """The item, even if it is deleted."""
    return get_object_or_404(Item.everything, project=project, pk=item_id)


def events(case: Case) -> list[tuple[Annotation | Comment, list[str]]]:
    """Annotations and comments, newest first. On a page, an annotation has its nodes' texts."""
    texts = {} if case.project.has_titles else {node.id: node.text for node in case.item.body.tree}
    found: list[tuple[Annotation | Comment, list[str]]] = [(c, []) for c in case.comments]
    for annotation in case.annotations:
        found.append((annotation, [texts[node] for node in annotation.value.get("nodes", ())]))
    return sorted(found, key=lambda event: event[0].created, reverse=True)


def names(item: Item, state: Assignment.State) -> list[str]:
    """Who holds the item, or has skipped it."""
    assignments = item.assignments.filter(state=state).order_by("pk")
    return list(assignments.values_list("annotator__username", flat=True))


def undoable(project: Project) -> QuerySet[Deletion]:
    """The deletions of which some item is still deleted, newest first."""
    left = DeletedItem.objects.filter(deletion=OuterRef("pk"), item__state=Item.State.DELETED)
    return project.deletions.filter(Exists(left)).select_related("author")
