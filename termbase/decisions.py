"""What a person decides about terms. Each function returns how many terms it changed."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from annotation.models import Project
from annotation.webhooks.events import emit
from foundation.bulk import write_batches
from termbase import history
from termbase.dictionaries import changed, dictionary_of, lock, spelled
from termbase.models import Dictionary, Term

State = Term.State


def accept(project: Project, term_ids: Iterable[int], user: User | None) -> int:
    """Put terms in the dictionary. Blocked ones stay out."""
    dictionary = dictionary_of(project)
    allowed = ~Q(state__in=[State.ACCEPTED, State.MERGED])
    allowed &= ~Q(key__in=dictionary.blocked.values("key"))
    count = 0
    for ids in _batches(term_ids):
        with transaction.atomic():
            rows = _lock(dictionary, ids, allowed)
            if rows.exists():
                changed(dictionary)
            rows.filter(accepted_at=None).update(accepted_at=timezone.now())
            count += _decide(rows, State.ACCEPTED, "Accepted", user)
            plain = [_plain_term(claim, user) for claim in rows.exclude(interest="")]
            announce(project, [*rows.filter(interest=""), *filter(None, plain)])
    return count


def reject(project: Project, term_ids: Iterable[int], user: User | None) -> int:
    """Keep terms out. This also confirms a rejection by the crowd."""
    allowed = Q(state__in=Term.WAITING) | Q(state=State.REJECTED, decided_at=None)
    return _decide_all(project, term_ids, allowed, State.REJECTED, "Rejected", user)


def retire(project: Project, term_ids: Iterable[int], user: User | None) -> int:
    """Take terms out of use, with their spellings. They are not proposed again."""
    allowed = Q(state=State.ACCEPTED, interest="")
    return _decide_all(project, term_ids, allowed, State.RETIRED, "Retired", user)


def reopen(project: Project, term_ids: Iterable[int], user: User | None) -> int:
    """Make rejected or retired terms candidates again."""
    allowed = Q(state__in=[State.REJECTED, State.RETIRED])
    return _decide_all(project, term_ids, allowed, State.CANDIDATE, "Reopened", user, **_UNDECIDED)


def restore(project: Project, term_ids: Iterable[int], user: User | None) -> int:
    """Undo a person's acceptance or rejection of terms that were waiting for one."""
    dictionary = dictionary_of(project)
    allowed = Q(state__in=[State.ACCEPTED, State.REJECTED], decided_at__isnull=False)
    allowed &= Q(earlier_state__in=[*Term.WAITING, State.REJECTED])
    count = 0
    for ids in _batches(term_ids):
        with transaction.atomic():
            rows = _lock(dictionary, ids, allowed)
            added = list(rows.exclude(merged_into=None).values_list("merged_into", flat=True))
            history.note(rows.values_list("pk", flat=True), "The decision was undone", user)
            # Its batch has dropped the question or ended. The next one resumes from its answers.
            rows.filter(earlier_state=State.ASKED).update(earlier_state=State.CANDIDATE)
            count += rows.update(
                state=F("earlier_state"), accepted_at=None, merged_into=None, **_UNDECIDED
            )
            untouched = Term.objects.filter(source=Term.Source.CATALOGUE, events=None)
            untouched.filter(pk__in=added, variants=None).delete()
    return count


def announce(project: Project, terms: Sequence[Any]) -> None:
    """Tell the project's webhooks of terms that have entered the dictionary."""
    if terms:
        rows = [{"text": term.text, "type": term.type, "industry": term.industry} for term in terms]
        emit(project.pk, "terms.accepted", {"terms": rows})


_UNDECIDED = {"decided_by": None, "decided_at": None}


def _batches(term_ids: Iterable[int]) -> Iterator[list[int]]:
    return write_batches(list(term_ids), 500)


def _lock(dictionary: Dictionary, ids: list[int], allowed: Q) -> QuerySet[Term]:
    """The allowed terms, as a set that stays the same while they change."""
    lock(dictionary)
    rows = dictionary.terms.filter(allowed, pk__in=ids).select_for_update().order_by("pk")
    states = dict(rows.values_list("pk", "state"))
    if State.ACCEPTED in states.values():  # any decision on these takes them out
        changed(dictionary)
    return Term.objects.filter(pk__in=list(states))


def _decide(rows: QuerySet[Term], state: str, text: str, user: User | None, **fields: None) -> int:
    history.note(rows.values_list("pk", flat=True), text, user)
    decided = {"decided_by": user, "decided_at": timezone.now(), **fields}
    return rows.update(earlier_state=F("state"), state=state, **decided)


def _decide_all(
    project: Project,
    term_ids: Iterable[int],
    allowed: Q,
    state: str,
    text: str,
    user: User | None,
    **fields: None,
) -> int:
    dictionary = dictionary_of(project)
    count = 0
    for ids in _batches(term_ids):
        with transaction.atomic():
            count += _decide(_lock(dictionary, ids, allowed), state, text, user, **fields)
    return count


def _plain_term(claim: Term, user: User | None) -> Term | None:
    """Put an accepted product type in the dictionary, and return its term if that is news."""
    now = timezone.now()
    term, created = Term.objects.get_or_create(
        dictionary_id=claim.dictionary_id,
        key=claim.key,
        type=claim.type,
        industry=claim.industry,
        interest="",
        defaults={
            **spelled(claim.text),
            "state": State.ACCEPTED,
            "source": Term.Source.CATALOGUE,
            "quantity": claim.quantity,
            "cost_id": claim.cost_id,
            "decided_by": user,
            "decided_at": now,
            "accepted_at": now,
        },
    )
    Term.objects.filter(pk=claim.pk).update(merged_into=term)
    if created or term.state in (State.ACCEPTED, State.MERGED):
        return term if created else None
    rows = Term.objects.filter(pk=term.pk)
    rows.filter(accepted_at=None).update(accepted_at=now)
    _decide(rows, State.ACCEPTED, f"Accepted as something to buy for {claim.interest}", user)
    return term
