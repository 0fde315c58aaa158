"""Candidate terms from the most-clicked titles (Melli 2014, section 4)."""

from collections.abc import Sequence

from annotation.models import Item, Project
from annotation.spans import Span, Title
from foundation.batching import batches
from jobs.running import Run
from learning import datasets
from learning.models import Slot
from learning.parsing import Parser
from learning.scoring import is_judged
from termbase.candidates import Sighting, add_candidates
from termbase.products import terms_of_items

TITLES = 10_000
LEAST_CONFIDENCE = 0.5
FUNCTIONAL = "FT"  # "with" would head every industry's list, and the crowd would be paid for it
PART = 1000  # titles in a child job: about ten seconds for the best model


def find(run: Run, project: Project, limit: int = TITLES) -> dict[str, int]:
    """Parse the `limit` most-clicked titles, and propose the terms that the dictionary lacks."""
    run.progress(0, "Parsing the most-clicked titles")
    popular = Item.objects.filter(project=project).order_by("-quantity", "pk")
    ids = list(popular.values_list("pk", flat=True)[:limit])
    if len(ids) > PART:
        parts = [{"items": part} for part in batches(ids, PART)]
        results = run.fan_out("learning.candidates_part", parts, (0, 0.9))
        found = [Sighting(*row) for rows in results for row in rows]
    else:
        found = sightings(run, project, ids)
    run.progress(0.9, "Ranking the terms")
    return {"titles": len(ids), "candidates": add_candidates(project, found)}


def sightings(run: Run, project: Project, item_ids: Sequence[int]) -> list[Sighting]:
    """The confident terms of some titles, less those that a title's agreed label contradicts."""
    fields = ("text", "industry", "quantity", "label")
    items = list(Item.objects.filter(pk__in=item_ids).only(*fields))
    labelled = {example.item_id: example.title for example in datasets.examples(project, item_ids)}
    parser = Parser(project, Slot.BEST, run.log)
    parses = parser.parse_items(
        items, terms_of_items(items), lambda done, stage: run.progress(0.9 * done)
    )
    return [
        Sighting(item.text[start:end], label, item.industry, item.pk, confidence, item.quantity)
        for item, parse in zip(items, parses, strict=True)
        for start, end, label, confidence, _ in parse.spans
        if confidence > LEAST_CONFIDENCE
        and label != FUNCTIONAL
        and not (item.pk in labelled and _contradicts(labelled[item.pk], Span(start, end, label)))
    ]


def _contradicts(title: Title, span: Span) -> bool:
    return is_judged(title, span) and span not in (title.spans or ())
