"""The block list: texts that are no terms, whatever their type or industry."""

from collections.abc import Iterable

from django.db import transaction

from annotation.models import Project
from foundation.bulk import insert
from foundation.errors import Refused
from termbase.dictionaries import changed, dictionary_of, spelled
from termbase.models import BlockedWord, Dictionary


def block(project: Project, texts: Iterable[str]) -> int:
    """Keep texts out of candidates and matches. Their terms come back if the block is lifted."""
    dictionary = dictionary_of(project)
    rows = [(dictionary.pk, each["text"], each["key"]) for each in map(spelled, texts)]
    with transaction.atomic():
        changed(dictionary)
        before = dictionary.blocked.count()
        insert(BlockedWord, ["dictionary_id", "text", "key"], rows)
        return dictionary.blocked.count() - before


def unblock(word: BlockedWord) -> None:
    with transaction.atomic():
        changed(word.dictionary)
        word.delete()


def refuse_blocked(dictionary: Dictionary, key: str, text: str) -> None:
    if dictionary.blocked.filter(key=key).exists():
        raise Refused(f"“{text}” is on the block list. Take it off the list first.")
