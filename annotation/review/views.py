"""The adjudication page and the quality page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.access import project_page, show
from annotation.browse.filters import filter_items
from annotation.models import Item, Project, Role
from annotation.review import adjudication, samples
from annotation.review.cases import Case
from annotation.review.serializers import agreement_fields
from foundation.pages import asked_id

UPCOMING = 8
PAIRS_SHOWN = 15


@project_page(Role.REVIEWER)
def review(request: HttpRequest, project: Project) -> HttpResponse:
    """Show `?item`, or else the first waiting item past `?after`, going round at the end."""
    chosen, after = asked_id(request, "item"), asked_id(request, "after")
    items = adjudication.waiting(project, chosen or after, UPCOMING + 1)
    if chosen:
        items.insert(0, get_object_or_404(Item.objects, project=project, pk=chosen))
    elif not items:
        items = adjudication.waiting(project, 0, UPCOMING + 1)
    return show(
        request,
        project,
        "annotation/review/review.html",
        case=Case(project, items[0]) if items else None,
        upcoming=items[1 : UPCOMING + 1],
        previous=after,
        disputes=adjudication.disputed(project).count(),
        flags=adjudication.flagged(project).count(),
    )


@project_page(Role.REVIEWER)
def quality(request: HttpRequest, project: Project) -> HttpResponse:
    agreement = agreement_fields(samples.measure_agreement(project))
    return show(
        request,
        project,
        "annotation/review/quality.html",
        agreement=agreement,
        types=list(project.term_types.all()),
        differing=agreement["overall"].items - agreement["identical"],
        pairs=sorted(agreement["by_pair"], key=lambda pair: -pair["items"])[:PAIRS_SHOWN],
        people=samples.measure_people(project).items(),
        gold_items=filter_items(project, {"gold": True}).count(),
        most=samples.TITLES if project.has_titles else samples.PAGES,
    )
