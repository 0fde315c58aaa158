"""Product types on their way to the crowd and into the dictionary."""

from collections.abc import Iterable
from heapq import nlargest

from django.contrib.auth.models import User

from annotation.codes import NO_INDUSTRY
from annotation.models import Project
from foundation.errors import Refused
from termbase import decisions
from termbase.candidates import Sighting, add_candidates
from termbase.catalogue import entries, pages
from termbase.catalogue.entries import Entry
from termbase.models import Term


def propose(project: Project, interest: str | None = None, limit: int = 200) -> int:
    """Make the most widely listed product types candidates, and return how many are new."""
    pages.catch_up(project)
    names = [interest] if interest else [row["interest"] for row in entries.interests(project)]
    unsent = (
        entry
        for name in filter(None, names)
        for entry in entries.entries(project, name)
        if entry.shown and entry.term is None
    )
    return _make_candidates(project, nlargest(limit, unsent, key=lambda entry: entry.sites))


def accept(project: Project, user: User, interest: str, key: str) -> Entry:
    """Put a product type in the dictionary as a product category, without asking the crowd."""
    entry = entries.find(project, interest, key)
    if entry.term is None and entry.interest:
        _make_candidates(project, [entry])
        entry = entries.find(project, interest, key)
    if entry.term:
        decisions.accept(project, [entry.term.pk], user)
        entry.term.refresh_from_db()
    if entry.state != Term.State.ACCEPTED:
        raise Refused(f"“{entry.name}” is on the block list, or its pages have no interest.")
    return entry


def _make_candidates(project: Project, chosen: Iterable[Entry]) -> int:
    sightings = (
        Sighting(entry.name, "PC", NO_INDUSTRY, item, listing.confidence, 1, entry.interest)
        for entry in chosen
        for item, listing in entry.listings.items()
    )
    return add_candidates(project, sightings, Term.Source.CATALOGUE)
