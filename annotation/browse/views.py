"""The data browser, and an item's own page."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from annotation.access import project_page, show
from annotation.browse import filters, history, listing, search, table
from annotation.imports.runs import is_half_way
from annotation.jobviews import jobs_of
from annotation.models import Assignment, Item, Project, Reason, Role
from annotation.review.cases import Case
from annotation.team.members import workers_of
from foundation.api import Pages
from foundation.pages import asked_id
from jobs.models import Job

# Up to about this many items, counting a filter's matches is quick enough to do unasked.
QUICK_TO_COUNT = 150_000
DELETIONS_SHOWN = 20


def _options(choices: Any, chosen: object) -> SafeString:
    """A select's options. As with the table's rows, a template loop would be too slow."""
    return mark_safe(
        "".join(
            f'<option value="{escape(value)}"{" selected" * (value == chosen)}>{escape(words)}'
            for value, words in choices
        )
    )


def _menus(project: Project, chosen: dict[str, Any]) -> dict[str, SafeString]:
    choices: dict[str, Any] = {
        "state": filters.STATES.items(),
        "sort": [(name, sort.words) for name, sort in filters.SORTS.items()],
        "reason": Reason.choices,
        "annotator": workers_of(project).values_list("pk", "username"),
    }
    if project.has_titles:
        for name, entries in (("type", project.term_types), ("industry", project.industries)):
            choices[name] = [
                (code, f"{code} {words}") for code, words in entries.values_list("code", "name")
            ]
    return {name: _options(options, chosen.get(name)) for name, options in choices.items()}


@project_page(Role.REVIEWER)
def items(request: HttpRequest, project: Project) -> HttpResponse:
    chosen = filters.parse(request.GET)
    selection = filters.select(project, chosen)
    rows, after = listing.page(selection, request.GET.get("after", ""), Pages.page_size)
    in_bin = chosen.get("state") == Item.State.DELETED
    return show(
        request,
        project,
        "annotation/browse/items.html",
        chosen=chosen,
        filtered=bool(chosen.keys() - {"sort"}),
        more_filters=bool(chosen.keys() - {"q", "state", "sort"}),
        menus=_menus(project, chosen),
        marks=[(name, words, chosen.get(name)) for name, words in filters.MARKS.items()],
        rows=table.body(project, rows),
        after=after,
        page_size=Pages.page_size,
        count_now=selection.is_small or search.newest_id() < QUICK_TO_COUNT,
        in_bin=in_bin,
        half_imported=is_half_way(project),
        deletions=history.undoable(project)[:DELETIONS_SHOWN] if in_bin else [],
        jobs=_changes(request, project),
    )


def _changes(request: HttpRequest, project: Project) -> list[Job]:
    """The job that the last bulk action started, if the address names one."""
    pk = asked_id(request, "job")
    return list(jobs_of(project).filter(name="annotation.bulk", pk=pk)) if pk else []


@project_page(Role.REVIEWER)
def item(request: HttpRequest, project: Project, item_id: int) -> HttpResponse:
    found = history.find(project, item_id)
    case = Case(project, found)
    return show(
        request,
        project,
        "annotation/browse/item.html",
        case=case,
        item=found,
        events=history.events(case),
        holders=history.names(found, Assignment.State.LEASED),
        skippers=history.names(found, Assignment.State.SKIPPED),
    )
