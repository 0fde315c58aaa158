"""The weekly cycle's page."""

import calendar

from django.http import HttpRequest, HttpResponse

from annotation.access import project_page, show
from annotation.models import Project, Role
from foundation.charts import line_chart
from foundation.pages import paged
from tagshelf.cycle import turns
from tagshelf.cycle.api import CycleSerializer, cycles_of
from tagshelf.models import Cycle


@project_page(Role.ADMIN)
def cycles(request: HttpRequest, project: Project) -> HttpResponse:
    page = paged(request, cycles_of(project))
    rows = [(cycle, CycleSerializer(cycle).data["crowd"]) for cycle in page]
    asked = [(cycle.number, crowd) for cycle, crowd in reversed(rows) if crowd]
    funnel = {
        name: [(number, crowd[field]) for number, crowd in asked]
        for name, field in (
            ("Asked", "questions"),
            ("Crowd said yes", "accepted"),
            ("Added", "added"),
        )
    }
    scores = [(cycle.number, cycle.f1) for cycle, _ in reversed(rows) if cycle.f1 is not None]
    return show(
        request,
        project,
        "tagshelf/cycles.html",
        plan=turns.plan_of(project),
        current=turns.current(project),
        steps=[step for step in Cycle.Step if step not in (Cycle.Step.DONE, Cycle.Step.STOPPED)],
        weekdays=list(calendar.day_name),
        page=page,
        rows=rows,
        funnel_chart=len(asked) > 1 and line_chart("Terms by turn", funnel, "Turn", "Terms"),
        f1_chart=len(scores) > 1 and line_chart("F1 by turn", {"F1": scores}, "Turn", "F1"),
    )
