"""An import's outcome in words."""

from django.template.defaultfilters import pluralize

from annotation.imports.staged_pages import OWN_INTERESTS, WITHOUT_INTEREST
from annotation.models import ImportRun

State = ImportRun.State

_DETAILS = {
    "products": "Products added",
    "products_updated": "Products updated",
    "labelled": "Labels added",
    "labels_not_used": "Labels not used, as the item has another",
    "suggested": "Predictions stored as suggestions",
    "quantities": "Quantities changed",
    "deleted": "Items that were deleted here earlier, and stay deleted",
}


def summary(run: ImportRun) -> str:
    def count(name: str) -> str:
        return f"{run.counts.get(name, 0):,}"

    if run.state == State.FAILED:
        return f"Nothing was imported. {run.error}"
    if run.state == State.UNDONE:
        kept = f" {count('kept')} kept, as people worked on them or a later import holds them too."
        return f"Undone: {count('removed')} removed.{kept if run.counts.get('kept') else ''}"
    if run.state != State.DONE:
        return f"{run.get_state_display()}."
    parts = [f"{count('added')} added", f"{count('existing')} already there"]
    if run.counts.get("clicks"):
        if not (run.counts.get("added") or run.counts.get("existing")):
            parts = []
        parts.append(f"{count('clicks')} row{pluralize(run.counts['clicks'])} of clicks matched")
    if run.counts.get("repeated"):
        parts.append(f"{count('repeated')} repeated within the import")
    return f"{', '.join(parts)}, {count('refused')} refused."


def remarks(run: ImportRun) -> list[str]:
    """The guesses that the user should check."""
    if WITHOUT_INTEREST in run.notes:
        return [OWN_INTERESTS]
    return [
        f"{source['name']}: {remark}" if len(run.sources) > 1 else remark
        for source in run.sources
        for remark in source["remarks"]
    ][:10]


def details(run: ImportRun) -> list[tuple[str, str]]:
    """What else is worth knowing, as pairs of words and value."""
    formats = dict.fromkeys(source["format"] for source in run.sources)
    facts = [("Read as", ", ".join(formats))] if formats else []
    counted = {words: run.counts.get(name, 0) for name, words in _DETAILS.items()} | run.notes
    facts += [(words, f"{count:,}") for words, count in counted.items() if count]
    for source in run.sources[:10]:
        where = f" in {source['name']}" if len(run.sources) > 1 else ""
        if source["covers"]:
            facts.append((f"Types that the labels{where} cover", ", ".join(source["covers"])))
        elif source["covers"] == [] and source["labels"]:
            facts.append((f"Types that the labels{where} cover", "none, so they were not used"))
        mapped = [f"{n} → {c or 'left out'}" for n, c in source["labels"].items() if n != c]
        if mapped:
            facts.append((f"Labels{where} mapped", ", ".join(mapped)))
    return facts
