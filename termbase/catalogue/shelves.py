"""The products to show beside a product type, and the catalogue as rows for a file."""

from collections.abc import Iterable, Iterator

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef

from annotation.access import projects_of
from annotation.models import Project
from termbase.catalogue import entries
from termbase.catalogue.entries import Entry
from termbase.models import OfferWord
from termbase.offers import Shop, Wanted, find_offers, shop_of

HEADER = ["interest", "rank", "product_type", "sites", "pages", "labelled_pages", "state"]


def shops_of(user: User) -> list[Shop]:
    """Products are imported into title projects. A person sees those of their own projects."""
    indexed = Exists(OfferWord.objects.filter(project=OuterRef("pk")))
    return [shop_of(project) for project in projects_of(user).filter(indexed).order_by("pk")]


def stock(some: Iterable[Entry], shops: list[Shop], limit: int = 3) -> None:
    """Give each entry its best matching products."""
    for entry in some:
        wanted = Wanted(entry.name, category=entry.name)
        for shop in shops:
            if room := limit - len(entry.products):
                entry.products += find_offers(shop, wanted, room)


def rows(project: Project, interest: str = "") -> Iterator[tuple[str | int, ...]]:
    names = [interest] if interest else [row["interest"] for row in entries.interests(project)]
    for name in names:
        shown = (entry for entry in entries.entries(project, name) if entry.shown)
        for rank, e in enumerate(shown, 1):
            yield e.interest, rank, e.name, e.sites, e.pages, e.labelled_pages, e.state
