"""Looking through the dictionary."""

from itertools import groupby
from typing import Any

from django.db.models import Count, QuerySet

from annotation.models import Project
from termbase.dictionaries import dictionary_of, in_force
from termbase.matcher import fold
from termbase.models import Term


def plain_terms(project: Project, state: str) -> QuerySet[Term]:
    """Product types that are asked about for an interest show in the catalogue instead."""
    return dictionary_of(project).terms.filter(state=state, interest="")


def state_counts(project: Project) -> dict[str, int]:
    terms = dictionary_of(project).terms.filter(interest="")
    return {state: terms.filter(state=state).count() for state in Term.State.values}


def search(
    project: Project,
    q: str = "",
    state: str = Term.State.ACCEPTED,
    type: str = "",
    industry: str = "",
) -> QuerySet[Term]:
    """Terms that hold `q`: waiting ones by their clicks, the others alphabetically."""
    terms = _narrowed(plain_terms(project, state), q, type, industry)
    if state in Term.WAITING:
        return terms.order_by("-quantity", "pk")
    return terms.order_by("key", "type", "industry")


def for_export(
    project: Project, state: str = Term.State.ACCEPTED, **filters: str
) -> QuerySet[Term]:
    """For the dictionary that is all that matches: with merged spellings, without blocked words."""
    if state != Term.State.ACCEPTED:
        return search(project, state=state, **filters)
    return _narrowed(in_force(dictionary_of(project)), **filters).order_by(
        "key", "type", "industry"
    )


def _narrowed(
    terms: QuerySet[Term], q: str = "", type: str = "", industry: str = ""
) -> QuerySet[Term]:
    filters = {"key__contains": fold(q), "type": type, "industry": industry}
    return terms.filter(**{lookup: value for lookup, value in filters.items() if value})


def hints(project: Project, text: str) -> QuerySet[Term]:
    """What the dictionary has for exactly this text."""
    return in_force(dictionary_of(project)).filter(key=fold(text)).order_by("pk")


def variant_groups(project: Project, limit: int = 50) -> list[list[Term]]:
    """Terms of one type and industry that look like spellings of each other, likeliest first."""
    accepted = plain_terms(project, Term.State.ACCEPTED)
    fields = ("variant", "type", "industry")
    repeated = accepted.values_list(*fields).alias(count=Count("*")).filter(count__gt=1)
    groups = set(repeated.order_by(*fields)[:limit])

    def group_of(term: Term) -> tuple[Any, ...]:
        return term.variant, term.type, term.industry

    terms = sorted(
        accepted.filter(variant__in={group[0] for group in groups}),
        key=lambda term: (group_of(term), -term.quantity, len(term.text), term.pk),
    )
    return [list(members) for group, members in groupby(terms, group_of) if group in groups]


def other_senses(project: Project, term: Term) -> QuerySet[Term]:
    """The same text with another type or industry."""
    same_text = dictionary_of(project).terms.filter(key=term.key, interest="")
    return same_text.exclude(pk=term.pk).order_by("type", "industry")
