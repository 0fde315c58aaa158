"""The pages of imports and of the category table."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.access import project_page, show
from annotation.formats.encodings import ENCODINGS
from annotation.imports import categories, reports
from annotation.imports.preview import preview
from annotation.models import ImportRun, Project, Role
from foundation.pages import paged

_FIELD_NAMES = {
    "title": "Title",
    "id": "Product id",
    "brand": "Brand",
    "category": "Category",
    "url": "URL",
    "industry": "Industry",
    "quantity": "Clicks",
}


@project_page(Role.ADMIN)
def import_list(request: HttpRequest, project: Project) -> HttpResponse:
    page = paged(request, project.imports.select_related("author").order_by("-pk"))
    return show(
        request,
        project,
        "annotation/imports/list.html",
        page=page,
        rows=[(run, reports.summary(run)) for run in page],
        is_busy=any(run.active for run in page),
    )


@project_page(Role.ADMIN)
def import_page(request: HttpRequest, project: Project, pk: int) -> HttpResponse:
    run = get_object_or_404(project.imports.select_related("job"), pk=pk)
    if run.state == ImportRun.State.DRAFT:
        return show(request, project, "annotation/imports/preview.html", **_draft(run))
    return show(
        request,
        project,
        "annotation/imports/report.html",
        run=run,
        job=run.job,
        summary=reports.summary(run),
        unplaced=categories.unplaced(project).count(),
        remarks=reports.remarks(run),
        details=reports.details(run),
        page=paged(request, run.problems.order_by("pk")),
    )


def _draft(run: ImportRun) -> dict[str, Any]:
    seen = preview(run)
    columns = seen.columns or run.options["columns"]
    return {
        "run": run,
        "seen": seen,
        "fields": [(name, words, columns.get(name, "")) for name, words in _FIELD_NAMES.items()],
        "filled": {
            name for row in seen.rows for name, cell in row.items() if cell not in ("", None)
        },
        "labels": list(seen.labels.items()),
        "encodings": ENCODINGS,
        "types": run.project.term_types.all(),
        "industries": dict(run.project.industries.values_list("code", "name")),
    }


@project_page(Role.ADMIN)
def category_list(request: HttpRequest, project: Project) -> HttpResponse:
    search = request.GET.get("q", "").strip()
    rows = project.categories.filter(name__icontains=search)
    unplaced = categories.unplaced(project)
    return show(
        request,
        project,
        "annotation/imports/categories.html",
        page=paged(request, (unplaced if "unplaced" in request.GET else rows).order_by("name")),
        search=search,
        unplaced=unplaced.count(),
        industries=list(project.industries.values_list("code", "name")),
    )
