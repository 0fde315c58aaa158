"""The model pages."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.access import project_page, show
from annotation.jobviews import jobs_of
from annotation.models import Project, Role
from foundation.pages import paged
from jobs.models import Job
from learning import reports, suspects, versions
from learning.evaluation import as_shown
from learning.models import Analysis, ModelVersion, Slot
from learning.status import labelled_since
from learning.web import plots


@project_page(Role.ADMIN)
def overview(request: HttpRequest, project: Project) -> HttpResponse:
    slots = [Slot.BEST, Slot.FAST] if project.has_titles else [Slot.BEST]
    training = jobs_of(project).filter(name="learning.retrain")
    newest = project.versions.first()
    return show(
        request,
        project,
        "learning/models.html",
        live=[(slot, versions.live(project, slot)) for slot in slots],
        new_labels=labelled_since(project, newest.last_annotation if newest else 0).count(),
        jobs=training.filter(state__in=Job.ACTIVE).reverse() or training[:1],
        page=paged(request, project.versions.all()),
        history=plots.history(project),
    )


@project_page(Role.ADMIN)
def version(request: HttpRequest, project: Project, number: int) -> HttpResponse:
    version = get_object_or_404(ModelVersion, project=project, number=number)
    scores = version.scores or {"by_type": {}, "by_industry": {}}
    confusions = reports.confusions(project, version) if version.scores else []
    return show(
        request,
        project,
        "learning/version.html",
        version=version,
        earlier=versions.predecessor(version),
        by_type=plots.f1_bars("F1 by type", scores["by_type"], _type_names(project)),
        by_group=plots.f1_bars("F1 by group", scores["by_industry"], _industry_names(project)),
        confusions=confusions,
        grid=plots.confusion_grid(confusions) if project.has_titles and confusions else "",
    )


@project_page(Role.ADMIN)
def compare(request: HttpRequest, project: Project) -> HttpResponse:
    """Without a choice, it shows the two newest versions."""
    choices = {str(v.number): v for v in project.versions.filter(folder__isnull=False)}
    context: dict[str, Any] = {"choices": choices.values()}
    if len(choices) > 1:
        second = choices.get(request.GET.get("second", "")) or next(iter(choices.values()))
        others = (version for version in choices.values() if version != second)
        first = choices.get(request.GET.get("first", "")) or next(others)
        result = reports.compare(project, first, second)
        context |= {
            "first": first,
            "second": second,
            "result": result,
            "by_type": _side_by_side(result, "by_type", _type_names(project)),
            "by_group": _side_by_side(result, "by_industry", _industry_names(project)),
        }
    return show(request, project, "learning/compare.html", **context)


@project_page(Role.ADMIN)
def curve(request: HttpRequest, project: Project) -> HttpResponse:
    analysis = Analysis.objects.filter(project=project).first()
    return show(
        request,
        project,
        "learning/curve.html",
        analysis=analysis,
        curve=analysis and plots.curve(analysis, project.kind),
        matrix=analysis and plots.matrix(analysis, _industry_names(project)),
        job=jobs_of(project).filter(name="learning.analyse").first(),
    )


@project_page(Role.ADMIN)
def suspect_labels(request: HttpRequest, project: Project) -> HttpResponse:
    page, trained = paged(request, suspects.listed(project)), project.versions.exists()
    return show(request, project, "learning/suspects.html", page=page, trained=trained)


@project_page(Role.ADMIN)
def try_it(request: HttpRequest, project: Project) -> HttpResponse:
    return show(request, project, "learning/try.html")


def _type_names(project: Project) -> dict[str, str]:
    return {each.code: f"{each.code} {each.name}" for each in project.term_types.all()}


def _industry_names(project: Project) -> dict[str, str]:
    return dict(project.industries.values_list("code", "name")) if project.has_titles else {}


def _side_by_side(result: dict[str, Any], part: str, names: dict[str, str]) -> list[dict[str, Any]]:
    first, second = result["first"][part], result["second"][part]
    rows = [
        {
            "name": names.get(code, code),
            "support": row["support"],
            "first": row["f1"],
            "second": second[code]["f1"],
            "gain": round(as_shown(second[code]["f1"]) - as_shown(row["f1"]), 1),
        }
        for code, row in first.items()
        if row["support"]
    ]
    return sorted(rows, key=lambda row: -row["support"])
