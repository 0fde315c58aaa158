"""A project's dictionary, and matchers over it."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any
from uuid import UUID, uuid4

from django.db.models import Q, QuerySet

from annotation.models import Project
from foundation.batching import batches
from foundation.errors import Refused
from termbase.matcher import MAX_TERM_LENGTH, Matcher, fold, split
from termbase.models import Dictionary, Sharing, Term
from termbase.spelling import other_number, variant_key

KEYS_PER_QUERY = 900


def own_dictionary(project: Project) -> Dictionary:
    return Dictionary.objects.get_or_create(owner_id=project.pk)[0]


def dictionary_of(project: Project) -> Dictionary:
    """The dictionary that the project shares, or else its own."""
    sharing = Sharing.objects.filter(project=project).select_related("dictionary").first()
    return sharing.dictionary if sharing else own_dictionary(project)


def terms_of(project: Project) -> QuerySet[Term]:
    return Term.objects.filter(dictionary=dictionary_of(project))


def lock(dictionary: Dictionary) -> None:
    """Make other writers wait until the transaction has ended."""
    Dictionary.objects.select_for_update(no_key=True).get(pk=dictionary.pk)


def changed(dictionary: Dictionary) -> None:
    """Note that it matches other texts now, and take the `lock`.

    This is dear: workers rebuild their matchers, and every open title is pre-labelled again.
    """
    Dictionary.objects.filter(pk=dictionary.pk).update(revision=uuid4())


def spelled(text: str) -> dict[str, str]:
    """The fields of a term that follow from its text."""
    text = " ".join(text.split())
    key = fold(text)
    if not key:
        raise Refused("A term cannot be empty.")
    if len(text) > MAX_TERM_LENGTH or len(key) > 2 * MAX_TERM_LENGTH:
        raise Refused(
            f"“{text[:40]}…” is too long: a term has {MAX_TERM_LENGTH} characters at most."
        )
    if "\0" in text:
        raise Refused("A term cannot hold a null character.")
    head = " ".join(key.split(" ", 2)[:2])
    return {"text": text, "key": key, "head": head, "variant": variant_key(key)}


def in_force(dictionary: Dictionary) -> QuerySet[Term]:
    """The terms that match: accepted ones and their merged spellings, unless they are blocked."""
    accepted = Term.State.ACCEPTED
    return Term.objects.filter(
        Q(state=accepted) | Q(state=Term.State.MERGED, merged_into__state=accepted),
        dictionary=dictionary,
        interest="",
    ).exclude(key__in=dictionary.blocked.values("key"))


def rows_for_texts(
    dictionary: Dictionary, texts: Iterable[str], *fields: str, either_number: bool = False
) -> Iterator[Any]:
    """Fields of the terms in force whose first words occur in the texts."""
    heads: set[str] = set()
    for text in texts:
        words = split(text.replace("\0", " "))[0]
        heads.update(words, map(" ".join, pairwise(words)))
    if either_number:
        heads.update([form for head in heads for form in other_number(head)])
    terms = in_force(dictionary)
    for some in batches(sorted(heads), KEYS_PER_QUERY):
        yield from terms.filter(head__in=some).values_list(*fields)


def matcher_for_texts(project: Project, texts: Iterable[str]) -> Matcher:
    """A matcher that is complete for these texts. Its cost follows them, not the dictionary."""
    rows = rows_for_texts(dictionary_of(project), texts, "pk", "key", "type")
    return Matcher((row[1:] for row in sorted(rows)), folded=True)


def matcher_for(project: Project) -> Matcher:
    """A matcher over the whole dictionary, kept until the dictionary changes."""
    dictionary = dictionary_of(project)
    return _whole_matcher(dictionary, dictionary.revision)


@lru_cache(maxsize=2)
def _whole_matcher(dictionary: Dictionary, revision: UUID) -> Matcher:
    rows = in_force(dictionary).order_by("pk").values_list("key", "type")
    return Matcher(rows.iterator(10_000), folded=True)
