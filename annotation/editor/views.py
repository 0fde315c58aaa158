"""The editor's page: for annotators on the queue, and for a reviewer on one item."""

from typing import Any, cast

from django.conf import settings
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from accounts.signin import next_url
from annotation import assignments, labels
from annotation.access import project_page, show
from annotation.answers import SUBMITTED
from annotation.editor import cards
from annotation.models import Annotation, Item, Project, Role
from annotation.team import guidelines

MOST_COUNTED = 5_000


@project_page(Role.ANNOTATOR)
def label(request: HttpRequest, project: Project) -> HttpResponse:
    user = cast(User, request.user)
    held = user.assignments.filter(project=project, state=assignments.State.LEASED)
    waiting = assignments.waiting_for(project, user)[:MOST_COUNTED].count() + held.count()
    return _editor(
        request,
        project,
        {"today": _answered_today(project, user), "waiting": waiting},
        has_items=waiting or Item.objects.filter(project=project).exists(),
    )


def _answered_today(project: Project, user: User) -> int:
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    latest = Annotation.objects.filter(author=user).order_by("-pk").values("pk")[:MOST_COUNTED]
    today = Annotation.objects.filter(pk__in=latest, created__gte=midnight)
    rows = today.values_list("project", "kind", "item")
    return len({item for where, kind, item in rows if where == project.pk and kind in SUBMITTED})


@project_page(Role.REVIEWER)
def edit_item(request: HttpRequest, project: Project, item_id: int) -> HttpResponse:
    item = get_object_or_404(Item.objects, project=project, pk=item_id)
    start = item.label
    if wanted := request.GET.get("from"):
        try:
            start = item.annotations.get(pk=int(wanted))
        except (ValueError, Annotation.DoesNotExist):
            raise Http404("This item has no such answer.") from None
    prelabel = start.value if start else labels.overlay(item.suggestion, item.settled)
    review = {
        "card": cards.of_item(project, item, prelabel)
        | {"reason": _starting_point(start), "draft": f"review:{item.pk}:{start and start.pk}"},
        "save": reverse("api-item-label", args=[project.pk, item.pk]),
        "next": next_url(request, reverse("project", args=[project.pk])),
    }
    return _editor(request, project, {"review": review}, reviewing=True)


def _starting_point(start: Annotation | None) -> str:
    if start is None:
        return "What you save becomes the label"
    source = f"{start.author.get_username()}’s label" if start.author else "the imported label"
    return f"Starting from {source}. What you save becomes the label"


def _editor(
    request: HttpRequest, project: Project, mode: dict[str, Any], **context: Any
) -> HttpResponse:
    types = list(project.term_types.all()) if project.has_titles else []
    urls = {
        "assignments": reverse("api-assignments", args=[project.pk]),
        "usage": reverse("api-term-usage", args=[project.pk]),
        "occurrences": reverse("api-occurrences", args=[project.pk]),
        "signin": settings.LOGIN_URL,
        # The dictionary is a layer above this one, and known here by its endpoint's name alone.
        "hint": reverse("termbase:api-hint", args=[project.pk]),
    }
    config = {
        "kind": project.kind,
        # Ids start again in a new database, and the browser's drafts outlive that.
        "store": f"tagshelf:{request.user.pk}:{project.pk}:{project.created.timestamp():.0f}:",
        "types": [{"code": each.code, "name": each.name} for each in types],
        "industries": dict(project.industries.values_list("code", "name")),
        "urls": urls,
        **mode,
    }
    return show(
        request,
        project,
        "editor/editor.html",
        config=config,
        types=types,
        guidelines=guidelines.render(project.guidelines),
        **context,
    )
