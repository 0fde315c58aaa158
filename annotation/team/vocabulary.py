"""Adding and removing term types and industries. Labels hold only codes, which never change."""

from typing import Any

from django.db import IntegrityError, transaction

from annotation.codes import NO_INDUSTRY
from annotation.colors import CODE
from annotation.lookups import HasSpan
from annotation.models import Industry, Item, Project, TermType
from foundation.bulk import write_batches
from foundation.errors import Conflict, Refused
from jobs.queueing import enqueue

MOST_ENTRIES = 200


def _add(entries: Any, code: str, **fields: str) -> Any:
    if not CODE.match(code):
        raise Refused(
            f"“{code}” cannot be a code. Use 1 to 12 letters, digits or _, starting with a letter."
        )
    if entries.count() >= MOST_ENTRIES:
        raise Refused(f"A project has {MOST_ENTRIES} of these at most.")
    taken = Conflict(f"The code “{code}” is in use already.")
    if entries.filter(code__iexact=code).exists():
        raise taken
    try:
        with transaction.atomic():
            return entries.create(code=code, **fields)
    except IntegrityError as error:
        raise taken from error


def add_industry(project: Project, **fields: str) -> Industry:
    return _add(project.industries, **fields)


def add_type(project: Project, **fields: str) -> TermType:
    """Add a type. The labels so far say nothing about it, and a job notes that on them."""
    with transaction.atomic():
        codes = list(project.term_types.values_list("code", flat=True))
        term_type = _add(project.term_types, **fields)
        last = project.annotations.order_by("pk").values_list("pk", flat=True).last()
        if last and project.has_titles:
            enqueue("annotation.note_covers", project.pk, {"codes": codes, "last": last})
    return term_type


def note_covers(project: Project, codes: list[str], last: int) -> None:
    """Record that the annotations up to `last` looked for these types only.

    Otherwise each of them would teach the model that its title has no term of a newer type.
    """
    unstated = project.annotations.filter(covers__isnull=True)
    for ids in write_batches(unstated.filter(pk__lte=last).values_list("pk", flat=True)):
        unstated.filter(pk__in=ids).update(covers=codes)


def remove_type(term_type: TermType) -> None:
    project, code = term_type.project, term_type.code
    if project.annotations.filter(HasSpan("value", code)).exists():
        raise Refused(f"Labels use the type {code}, so it has to stay. You can rename it.")
    if Item.everything.filter(HasSpan("suggestion", code), project=project).exists():
        raise Refused(f"Pre-labels use the type {code}, so it has to stay. You can rename it.")
    if project.term_types.count() == 1:
        raise Refused("A project needs at least one type. Add another first.")
    term_type.delete()


def remove_industry(industry: Industry) -> None:
    if industry.code == NO_INDUSTRY:
        raise Refused(f"“{NO_INDUSTRY}” stands for titles without an industry, so it has to stay.")
    if Item.everything.filter(project=industry.project, industry=industry.code).exists():
        raise Refused(
            f"Some titles, perhaps deleted ones, are in {industry.name}. "
            "Set another industry for them first, or rename this one."
        )
    industry.delete()
