"""The admin's pages for batches, workers and settings."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.access import project_page, show
from annotation.models import Project, Role
from crowd import budgets, cycle, fees, payments, platforms, questions, reports
from crowd.models import Batch, Currency, Platform, Question, Rule, settings_of
from crowd.quality.levels import Level
from crowd.web.review import COUNTED_TO
from foundation.pages import paged
from jobs.models import Job

PREVIEWED = 3


def _choices() -> dict[str, Any]:
    return {
        "platforms": [
            (value, label, platforms.missing_setup(value)) for value, label in Platform.choices
        ],
        "rules": Rule.choices,
        "currencies": Currency.choices,
    }


@project_page(Role.ADMIN)
def batch_list(request: HttpRequest, project: Project) -> HttpResponse:
    crowd = settings_of(project.pk)
    page = paged(request, project.crowd_batches.exclude(size=0).order_by("-pk"))
    waiting = questions.askable(project)[:COUNTED_TO].count()
    return show(
        request,
        project,
        "crowd/batches.html",
        crowd=crowd,
        page=page,
        rows=[(batch, reports.tally(batch)) for batch in page],
        waiting=waiting,
        more_waiting=waiting == COUNTED_TO,
        suggested_size=min(waiting, 2000),
        left=budgets.left_in_project(crowd),
        **_choices(),
    )


@project_page(Role.ADMIN)
def batch_detail(request: HttpRequest, project: Project, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(project.crowd_batches, pk=batch_id)
    if batch.state == Batch.State.DRAFT:
        return _preview(request, project, batch)
    page = paged(request, batch.questions.select_related("term").order_by("pk"))
    answers = reports.answers_to(Question.objects.filter(pk__in=[question.pk for question in page]))
    industries = questions.industry_names(project)
    simulations = Job.objects.filter(
        name="crowd.simulate", project_id=project.pk, args__batch=batch.pk
    )
    return show(
        request,
        project,
        "crowd/batch.html",
        batch=batch,
        active=batch.state in Batch.ACTIVE,
        tally=reports.tally(batch),
        effort=reports.effort(batch),
        page=page,
        rows=[
            (
                question,
                question.term and industries.get(question.term.industry),
                answers[question.pk],
            )
            for question in page
        ],
        payments=payments.awaiting_admin(batch).select_related("worker").order_by("pk")[:50],
        local_only=platforms.is_loopback(settings.PUBLIC_URL),
        lacks_workers=cycle.lacks_workers(batch),
        may_simulate=settings_of(project.pk).simulation_allowed,
        job=simulations.exclude(state=Job.State.DONE).last(),
    )


def _preview(request: HttpRequest, project: Project, batch: Batch) -> HttpResponse:
    best = list(questions.askable(project)[: min(batch.size, 20)])
    session = fees.session_questions(batch.size)
    on_prolific = batch.platform == Platform.PROLIFIC
    return show(
        request,
        project,
        "crowd/draft.html",
        batch=batch,
        expected=budgets.prices(batch, batch.currency).expected(batch.size),
        left=budgets.left_in_project(settings_of(project.pk)),
        questions=questions.compose(project, best[:PREVIEWED]),
        terms=best,
        levels=list(Level),
        session=session,
        minutes=fees.session_minutes(session),
        reward=on_prolific and fees.session_reward(session, batch.pay_cents, batch.currency),
    )


@project_page(Role.ADMIN)
def worker_list(request: HttpRequest, project: Project) -> HttpResponse:
    return show(
        request,
        project,
        "crowd/workers.html",
        crowd=settings_of(project.pk),
        page=paged(request, reports.workers_of(project)),
        local_only=platforms.is_loopback(settings.PUBLIC_URL),
    )


@project_page(Role.ADMIN)
def crowd_settings(request: HttpRequest, project: Project) -> HttpResponse:
    crowd = settings_of(project.pk)
    committed = crowd.budget_cents - budgets.left_in_project(crowd)
    return show(
        request, project, "crowd/settings.html", crowd=crowd, committed=committed, **_choices()
    )
