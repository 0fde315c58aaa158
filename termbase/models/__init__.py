from termbase.models.catalogue import CatalogueEdit, CataloguePage
from termbase.models.links import (
    BatchCost,
    LinkSettings,
    LinkTarget,
    OfferWord,
    PaybackSettings,
    TermClicks,
)
from termbase.models.terms import BlockedWord, Dictionary, Evidence, Sharing, Term, TermEvent

__all__ = [
    "BatchCost",
    "BlockedWord",
    "CatalogueEdit",
    "CataloguePage",
    "Dictionary",
    "Evidence",
    "LinkSettings",
    "LinkTarget",
    "OfferWord",
    "PaybackSettings",
    "Sharing",
    "Term",
    "TermClicks",
    "TermEvent",
]
