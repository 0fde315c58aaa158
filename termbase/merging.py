"""Making terms spellings of one another, and taking them apart again."""

from collections.abc import Iterable, Sequence

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotation.models import Project
from foundation.bulk import insert
from foundation.errors import Refused
from termbase import history
from termbase.dictionaries import changed, dictionary_of
from termbase.models import Evidence, Term

State = Term.State


def take_over_evidence(term: Term, others: Sequence[int]) -> None:
    rows = Evidence.objects.filter(term__in=others).values_list("item", "confidence")
    insert(Evidence, ["term_id", "item_id", "confidence"], [(term.pk, *row) for row in rows])


def merge(project: Project, term: Term, other_ids: Iterable[int], user: User | None) -> int:
    """Make other terms spellings of this one. They go on matching for as long as it does."""
    dictionary = dictionary_of(project)
    with transaction.atomic():
        changed(dictionary)
        plain = dictionary.terms.filter(interest="")
        if not plain.filter(pk=term.pk, state=State.ACCEPTED).exists():
            raise Refused(
                f"“{term.text}” is not in the dictionary. Accept it before merging into it."
            )
        others = list(plain.filter(pk__in=other_ids).exclude(pk=term.pk))
        for other in others:
            if other.type != term.type:
                raise Refused(
                    f"“{other.text}” is of type {other.type}, not {term.type}. "
                    "Only terms of one type merge."
                )
        ids = [other.pk for other in others]
        Term.objects.filter(merged_into__in=ids).update(merged_into=term)
        Term.objects.filter(pk__in=ids).update(
            state=State.MERGED, merged_into=term, decided_by=user, decided_at=timezone.now()
        )
        take_over_evidence(term, ids)
        history.note(ids, f"Merged into “{term.text}”", user)
        for other in others:
            history.note([term.pk], f"Took in the spelling “{other.text}”", user)
        return len(ids)


def unmerge(project: Project, term_ids: Iterable[int], user: User) -> int:
    """Make merged spellings terms of their own again."""
    dictionary = dictionary_of(project)
    with transaction.atomic():
        changed(dictionary)
        rows = dictionary.terms.filter(pk__in=term_ids, state=State.MERGED)
        history.note(rows.values_list("pk", flat=True), "Made a term of its own again", user)
        rows.filter(accepted_at=None).update(accepted_at=timezone.now())
        return rows.update(state=State.ACCEPTED, merged_into=None, earlier_state="")


def keep_apart(project: Project, term_ids: Iterable[int], user: User) -> int:
    """Stop suggesting that these terms are spellings of one another."""
    terms = list(dictionary_of(project).terms.filter(pk__in=term_ids))
    for term in terms:
        term.variant = f" {term.key}"  # no other text's variant key starts with a space
    with transaction.atomic():
        history.note([term.pk for term in terms], "Kept apart from similar spellings", user)
        return Term.objects.bulk_update(terms, ["variant"])
