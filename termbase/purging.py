"""Erasing the dictionaries that no project owns or shares any more, in short transactions."""

from foundation.bulk import write_batches
from termbase.models import Dictionary, Term
from termbase.models.terms import TERMS_AT_ONCE


def purge_abandoned() -> None:
    for dictionary in Dictionary.objects.filter(owner=None, sharings=None):
        merged = dictionary.terms.filter(merged_into__isnull=False)
        for ids in write_batches(list(merged.values_list("pk", flat=True)), TERMS_AT_ONCE):
            Term.objects.filter(pk__in=ids).update(merged_into=None)
        terms = list(dictionary.terms.values_list("pk", flat=True))
        for ids in write_batches(terms, TERMS_AT_ONCE):
            Term.objects.filter(pk__in=ids).only("pk").delete()
        dictionary.delete()
