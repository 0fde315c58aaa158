"""An interest's product types, ranked by the number of sites that list them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.http import Http404

from annotation.models import Item, Project
from foundation.errors import Refused
from termbase import editing
from termbase.catalogue.cleaning import type_key
from termbase.catalogue.pages import interest_key
from termbase.dictionaries import spelled, terms_of
from termbase.matcher import fold
from termbase.models import CatalogueEdit, CataloguePage, Term
from termbase.offers import Offer

_GLANCED_PAGES = 400  # for all the cards of one screen
_GLANCED_TYPES = 5


class Listing(NamedTuple):
    """One page's mention of a product type."""

    item_id: int
    url: str
    site: str
    by_person: bool
    name: str
    text: str
    confidence: float
    doubted: bool = False  # there it is a heading over other entries, or no name of a thing


@dataclass
class Entry:
    interest: str
    key: str
    name: str = ""
    hidden: bool = False
    term: Term | None = None
    listings: dict[int, Listing] = field(default_factory=dict)
    products: list[Offer] = field(default_factory=list)
    merged: dict[str, str] = field(default_factory=dict)  # a reviewer's merges: names by key

    @property
    def evidence(self) -> list[Listing]:
        return sorted(self.listings.values(), key=lambda each: (not each.by_person, each.site))

    @property
    def sites(self) -> int:
        return len({listing.site for listing in self.listings.values()})

    @property
    def pages(self) -> int:
        return len(self.listings)

    @property
    def labelled_pages(self) -> int:
        return sum(listing.by_person for listing in self.listings.values())

    @property
    def suggested_pages(self) -> int:
        return self.pages - self.labelled_pages

    @property
    def doubted(self) -> bool:
        return all(listing.doubted for listing in self.listings.values())

    @property
    def state(self) -> str:
        """Where it stands with the crowd and the final review; "" if it has not been sent."""
        return self.term.state if self.term else ""

    @property
    def shown(self) -> bool:
        return not self.hidden and self.state != Term.State.REJECTED


def pages_of(project: Project) -> QuerySet[CataloguePage]:
    return CataloguePage.objects.filter(project=project, item__state__in=Item.VISIBLE)


def interests(project: Project, search: str = "") -> QuerySet[Any]:
    """Each interest with its numbers of pages, labelled pages and sites."""
    pages = pages_of(project).filter(interest__contains=interest_key(search))
    return (
        pages.values("interest")
        .annotate(
            pages=Count("pk"),
            labelled_pages=Count("pk", filter=Q(label__gt=0)),
            sites=Count("site", distinct=True),
        )
        .order_by("interest")
    )


def glance(project: Project, some: Sequence[dict[str, Any]]) -> None:
    """Give each row of `interests` the names of its `top` product types.

    A screen of large interests would have to read every page, so each gets a share of a budget.
    """
    budget, terms = _GLANCED_PAGES, terms_of(project)
    for done, row in enumerate(sorted(some, key=lambda row: row["pages"])):
        share = min(row["pages"], max(1, budget // (len(some) - done)))
        budget -= share
        ranked = _ranked(project, row["interest"], terms, share)
        row["top"] = list(islice((entry.name for entry in ranked if entry.shown), _GLANCED_TYPES))


def entries(project: Project, interest: str) -> list[Entry]:
    """All of them, the hidden and the rejected included."""
    return _ranked(project, interest_key(interest), terms_of(project))


def _ranked(
    project: Project, interest: str, terms: QuerySet[Term], most_pages: int | None = None
) -> list[Entry]:
    edits = {each.key: each for each in _edits(project, interest)}
    found: dict[str, Entry] = {}
    fields = ("item", "url", "site", "label", "listings")
    pages = pages_of(project).filter(interest=interest).order_by("pk").values_list(*fields)
    for item, url, site, label, listings in pages[:most_pages]:
        for own_key, *said in listings:
            key = (edits[own_key].merged_into if own_key in edits else "") or own_key
            entry = found.get(key) or found.setdefault(key, Entry(interest, key))
            listing = Listing(item, url, site, bool(label), *said)
            if key == own_key:
                entry.listings[item] = listing
            else:
                entry.listings.setdefault(item, listing)
                entry.merged[own_key] = listing.name
    _attach_terms(terms, interest, found, edits)
    for key, entry in found.items():
        edit = edits.get(key)
        sure = {item: each for item, each in entry.listings.items() if not each.doubted}
        entry.listings = sure or entry.listings
        entry.name = edit.name if edit and edit.name else _usual_name(entry)
        entry.hidden = edit.hidden if edit else not (sure or entry.term)
    # Equals stay in the order of their pages, which tend to list the main things first.
    return sorted(found.values(), key=lambda e: (-e.sites, -e.pages, -e.labelled_pages))


def _edits(project: Project, interest: str) -> QuerySet[CatalogueEdit]:
    return CatalogueEdit.objects.filter(project=project, interest=interest)


def _usual_name(entry: Entry) -> str:
    written = [listing.name for listing in entry.listings.values()]
    if len(written) == 1:  # as most are
        return written[0]
    names = Counter(written)
    merged = set(entry.merged.values())
    return max(names, key=lambda name: (name not in merged, names[name], -len(name)))


def _attach_terms(
    terms: QuerySet[Term], interest: str, found: dict[str, Entry], edits: dict[str, CatalogueEdit]
) -> None:
    """A claim stays with its entry when the entry's usual spelling changes, or it is renamed."""
    if not interest:
        return
    renamed = {fold(edit.name): key for key, edit in edits.items() if edit.name}
    for term in terms.filter(state__in=Term.State.values, interest=interest).order_by("pk"):
        if entry := found.get(renamed.get(term.key) or type_key(term.text)):
            entry.term = term


def find(project: Project, interest: str, key: str) -> Entry:
    return among(entries(project, interest), key)


def among(all_entries: Iterable[Entry], key: str) -> Entry:
    for entry in all_entries:
        if entry.key == key:
            return entry
    raise Http404("No page lists that product type any more.")


def change(
    project: Project,
    user: User,
    interest: str,
    key: str,
    *,
    name: str | None = None,
    hidden: bool | None = None,
    merge_into: str | None = None,
) -> Entry:
    """Rename, hide or merge an entry, and return the entry that now stands for it.

    Renaming it to another entry's name merges the two.
    """
    interest = interest_key(interest)
    with transaction.atomic():
        Project.objects.select_for_update(no_key=True).get(pk=project.pk)
        current = entries(project, interest)
        entry = among(current, key)
        fields: dict[str, Any] = {"user": user}
        if hidden is not None:
            fields["hidden"] = hidden
        if name:
            wanted = type_key(name)
            same = (e for e in current if e is not entry and wanted in (e.key, type_key(e.name)))
            if (twin := next(same, None)) is None:
                fields["name"] = spelled(name)["text"]
            elif merge_into is None:
                merge_into = twin.key
        if merge_into:
            if among(current, merge_into) is entry:
                raise Refused("A product type cannot be merged into itself.")
            fields["merged_into"] = merge_into
            _edits(project, interest).filter(merged_into=key).update(merged_into=merge_into)
        CatalogueEdit.objects.update_or_create(
            project=project, interest=interest, key=key, defaults=fields
        )
        if entry.term and entry.state == Term.State.CANDIDATE:
            _follow_edit(project, user, entry.term, fields)
    return find(project, interest, merge_into or key)


def _follow_edit(project: Project, user: User, candidate: Term, fields: dict[str, Any]) -> None:
    """The crowd should not be paid to judge what a reviewer has since put right."""
    if fields.get("hidden") or fields.get("merged_into"):
        unasked = Term.objects.filter(pk=candidate.pk, state=Term.State.CANDIDATE)
        for term in unasked.select_for_update():  # a batch may be taking it just now
            term.delete()
    elif "name" in fields:
        editing.edit(project, candidate, user, text=fields["name"])


def separate(project: Project, interest: str, key: str) -> Entry:
    """Undo the merge of the entry with this key."""
    _edits(project, interest_key(interest)).filter(key=key).update(merged_into="")
    return find(project, interest, key)
