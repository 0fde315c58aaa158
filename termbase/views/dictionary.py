"""The dictionary's pages."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.access import project_page, show
from annotation.jobviews import jobs_of
from annotation.labels import span_value
from annotation.models import Project, Role
from annotation.spans import Span
from foundation.pages import paged
from termbase import candidates, search, sharing
from termbase.api.terms import TermFilterSerializer
from termbase.dictionaries import dictionary_of, terms_of
from termbase.matcher import Matcher
from termbase.models import Term
from termbase.spelling import number_forms


@project_page(Role.ANNOTATOR)
def term_list(request: HttpRequest, project: Project) -> HttpResponse:
    asked = TermFilterSerializer(data=request.GET)
    filters = {"state": Term.State.ACCEPTED, **(asked.validated_data if asked.is_valid() else {})}
    counts = search.state_counts(project)
    page = paged(request, search.search(project, **filters))
    page.object_list = list(page.object_list)
    industries = dict(project.industries.values_list("code", "name"))
    return show(
        request,
        project,
        "termbase/dictionary.html",
        tab="terms",
        page=page,
        rows=[(term, industries.get(term.industry, term.industry)) for term in page],
        filters=filters,
        unusable=not asked.is_valid(),
        filtered=any(filters.get(name) for name in ("q", "type", "industry")),
        states=[(state.value, state.label, counts[state]) for state in Term.State],
        candidates=counts[Term.State.CANDIDATE],
        unit=candidates.quantity_unit(project),
        waiting=filters["state"] in Term.WAITING,
    )


@project_page(Role.ANNOTATOR)
def term_detail(request: HttpRequest, project: Project, term_id: int) -> HttpResponse:
    term = get_object_or_404(terms_of(project), pk=term_id)
    spellings = list(term.variants.filter(state=Term.State.MERGED))
    texts = {each.text for each in (term, *spellings)}
    if term.type == "PC":
        texts |= number_forms(term.text)
    matcher = Matcher((text, term.type) for text in texts)
    titles = [
        (each, span_value(Span(m.start, m.end, term.type) for m in matcher.find(each.item.text)))
        for each in candidates.evidence_in(project, [term.pk])[: candidates.EVIDENCE_KEPT]
    ]
    return show(
        request,
        project,
        "termbase/term.html",
        term=term,
        type=project.term_types.filter(code=term.type).first(),
        industry=project.industries.filter(code=term.industry).first(),
        titles=titles,
        unit=candidates.quantity_unit(project),
        spellings=spellings,
        senses=search.other_senses(project, term),
        blocked=term.dictionary.blocked.filter(key=term.key).exists(),
        waiting=term.state in Term.WAITING,
        events=term.events.select_related("user").order_by("-pk"),
    )


@project_page(Role.ADMIN)
def spellings(request: HttpRequest, project: Project) -> HttpResponse:
    groups = search.variant_groups(project)
    return show(request, project, "termbase/spellings.html", tab="spellings", groups=groups)


@project_page(Role.ADMIN)
def block_list(request: HttpRequest, project: Project) -> HttpResponse:
    page = paged(request, dictionary_of(project).blocked.order_by("key"))
    return show(request, project, "termbase/blocked.html", tab="blocked", page=page)


@project_page(Role.ADMIN)
def files(request: HttpRequest, project: Project) -> HttpResponse:
    jobs = jobs_of(project).filter(name="termbase.import_terms")[:5]
    return show(request, project, "termbase/files.html", tab="files", jobs=jobs)


@project_page(Role.ADMIN)
def share(request: HttpRequest, project: Project) -> HttpResponse:
    dictionary = dictionary_of(project)
    return show(
        request,
        project,
        "termbase/sharing.html",
        tab="sharing",
        borrowed=dictionary.owner_id != project.pk,
        owner=dictionary.owner,
        borrowers=sharing.borrowers(project),
        lenders=sharing.lenders(project, request.user),  # type: ignore[arg-type]
    )
