"""The admin's pages."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.access import project_page, show
from annotation.models import Item, Project, Role
from crowd import budgets, cycle, fees, platforms, questions, reports
from crowd.models import Answer, Batch, Currency, Payment, Platform, Question, Rule, settings_of
from crowd.quality.levels import Level
from foundation.pages import paged
from jobs.models import Job
from termbase import candidates
from termbase.dictionaries import dictionary_of
from termbase.models import Term

PREVIEWED = 3
COUNTED_TO = 10_000  # a longer list is shown as this many and more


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
    answers = _answers_to(Question.objects.filter(pk__in=[question.pk for question in page]))
    simulations = Job.objects.filter(
        name="crowd.simulate", project_id=project.pk, args__batch=batch.pk
    )
    awaiting = batch.payments.filter(state__in=[Payment.State.HELD, Payment.State.UNCERTAIN])
    return show(
        request,
        project,
        "crowd/batch.html",
        batch=batch,
        active=batch.state in Batch.ACTIVE,
        tally=reports.tally(batch),
        effort=reports.effort(batch),
        page=page,
        rows=[(question, answers[question.pk]) for question in page],
        payments=awaiting.select_related("worker").order_by("pk")[:50],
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


class ReviewList(NamedTuple):
    name: str
    terms: QuerySet[Term]
    when_empty: str


def _review_lists(project: Project) -> dict[str, ReviewList]:
    terms = dictionary_of(project).terms.order_by("-quantity", "pk")
    asked = Question.objects.filter(project=project, kind=Question.Kind.TERM)
    unsure = asked.filter(state=Question.State.UNSURE).values("term")
    said_no = asked.filter(state=Question.State.REJECTED).values("term")
    return {
        "yes": ReviewList(
            "Crowd said yes",
            terms.filter(state=Term.State.REVIEW),
            "Terms arrive here as the crowd accepts them.",
        ),
        "unsure": ReviewList(
            "Crowd unsure",
            terms.filter(state=Term.State.CANDIDATE, pk__in=unsure),
            "A term comes here if its answers still leave it in doubt.",
        ),
        "no": ReviewList(
            "Crowd said no",
            terms.filter(state=Term.State.REJECTED, decided_at=None, pk__in=said_no),
            "The crowd’s rejections stand without you. Here you can overrule them.",
        ),
        "unasked": ReviewList(
            "Not asked",
            questions.askable(project),
            "Candidates wait here for a batch, and you can decide them without one.",
        ),
    }


@project_page(Role.ADMIN)
def final_review(request: HttpRequest, project: Project) -> HttpResponse:
    lists = _review_lists(project)
    current = request.GET.get("list", "")
    current = current if current in lists else "yes"
    counts = {key: each.terms.order_by()[:COUNTED_TO].count() for key, each in lists.items()}
    page = paged(request, lists[current].terms[:COUNTED_TO])
    terms = list(page)
    asked = Question.objects.filter(batch__project=project, term__in=terms)
    latest = dict(asked.order_by("pk").values_list("term", "pk"))
    answers = _answers_to(asked)
    examples = candidates.examples(project, terms, limit=1)
    industries = questions.industry_names(project)
    return show(
        request,
        project,
        "crowd/review.html",
        tabs=[
            (key, each.name, counts[key], counts[key] == COUNTED_TO) for key, each in lists.items()
        ],
        current=current,
        when_empty=lists[current].when_empty,
        page=page,
        rows=[
            (
                term,
                industries.get(term.industry),
                _example(term, examples[term.pk]),
                answers[latest.get(term.pk, 0)],
            )
            for term in terms
        ],
        types=list(project.term_types.values("code", "name")),
    )


def _example(term: Term, items: list[Item]) -> tuple[str, str, str] | None:
    return questions.in_title(term.text, items[0].text) if items and not term.interest else None


class Given(NamedTuple):
    worker: str
    level: Level
    discarded: bool


def _answers_to(asked: QuerySet[Question]) -> defaultdict[int, list[Given]]:
    answers = Answer.objects.filter(question__in=asked).exclude(level=None).order_by("pk")
    given = defaultdict(list)
    for question, name, level, blocked in answers.values_list(
        "question", "worker__name", "level", "worker__blocked_at"
    ):
        assert level is not None
        given[question].append(Given(name, Level(level), bool(blocked)))
    return given
