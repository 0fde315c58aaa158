"""The page on which an admin decides the terms, beside what the crowd said of them."""

from typing import NamedTuple

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from annotation.access import project_page, show
from annotation.models import Project, Role
from crowd import questions, reports
from crowd.models import Question
from foundation.pages import paged
from termbase import candidates
from termbase.dictionaries import dictionary_of
from termbase.models import Term

COUNTED_TO = 10_000  # a longer list is shown as this many and more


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
    counts = {key: each.terms.order_by()[:COUNTED_TO].count() for key, each in lists.items()}
    to_do = [key for key in ("yes", "unsure", "unasked") if counts[key]]
    current = request.GET.get("list", "")
    current = current if current in lists else next(iter(to_do), "yes")
    page = paged(request, lists[current].terms[:COUNTED_TO])
    terms = list(page)
    asked = Question.objects.filter(batch__project=project, term__in=terms)
    latest = dict(asked.order_by("pk").values_list("term", "pk"))
    answers = reports.answers_to(asked)
    examples = questions.examples(project, terms)
    industries = questions.industry_names(project)
    return show(
        request,
        project,
        "crowd/review.html",
        tabs=[
            (key, each.name, counts[key], counts[key] == COUNTED_TO) for key, each in lists.items()
        ],
        current=current,
        others=[(key, lists[key].name) for key in to_do if key != current],
        unit=candidates.quantity_unit(project),
        when_empty=lists[current].when_empty,
        page=page,
        rows=[
            (
                term,
                industries.get(term.industry),
                examples.get(term.pk),
                answers[latest.get(term.pk, 0)],
            )
            for term in terms
        ],
        types=list(project.term_types.values("code", "name")),
    )
