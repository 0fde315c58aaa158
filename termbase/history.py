"""Who did what to a term."""

from collections.abc import Iterable

from django.contrib.auth.models import User

from termbase.models import TermEvent


def note(term_ids: Iterable[int], text: str, user: User | None = None) -> None:
    TermEvent.objects.bulk_create(TermEvent(term_id=pk, text=text, user=user) for pk in term_ids)
