"""The catalogue's pages."""

from typing import cast

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse

from annotation.access import project_page, show
from annotation.models import Project, Role
from foundation.pages import paged
from termbase.catalogue import entries, pages, shelves


@project_page(Role.ANNOTATOR)
def catalogue(request: HttpRequest, project: Project) -> HttpResponse:
    """The interests, or an interest's product types if the request names or finds just one."""
    job, search = pages.catch_up(project), pages.interest_key(request.GET.get("q", ""))
    interests = list(entries.interests(project, search))
    named = [row for row in interests if row["interest"] == search and "q" in request.GET]
    if not named and len(interests) != 1:
        page = paged(request, interests)
        entries.glance(project, list(page))
        return show(request, project, "termbase/interests.html", page=page, q=search, job=job)
    summary = (named or interests)[0]
    every, hidden = entries.entries(project, summary["interest"]), "hidden" in request.GET
    page = paged(request, [entry for entry in every if entry.shown != hidden])
    shops = shelves.shops_of(cast(User, request.user))
    shelves.stock(page, shops)
    return show(
        request,
        project,
        "termbase/catalogue.html",
        page=page,
        q=summary["interest"],
        summary=summary,
        hidden=hidden,
        shown_count=sum(entry.shown for entry in every),
        hidden_count=sum(not entry.shown for entry in every),
        shops=[shop.project.name for shop in shops],
        job=job,
    )


@project_page(Role.ANNOTATOR)
def product_type(request: HttpRequest, project: Project) -> HttpResponse:
    every = entries.entries(project, request.GET.get("interest", ""))
    entry = entries.among(every, request.GET.get("key", ""))
    shelves.stock([entry], shelves.shops_of(cast(User, request.user)), limit=10)
    others = sorted((e for e in every if e.shown and e is not entry), key=lambda e: e.name)
    page = paged(request, entry.evidence)
    return show(request, project, "termbase/entry.html", entry=entry, others=others, page=page)
