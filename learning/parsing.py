"""Parsing titles as a project would have it: its live models, its dictionary and its types."""

from collections.abc import Sequence
from functools import cached_property
from math import prod

from annotation.labels import Value, overlay
from annotation.models import Item, Project
from annotation.spans import Span, Title
from learning import loading
from learning.models import Slot
from learning.progress import Progress, silent
from learning.titles.parses import Parse, Prediction, join, retype
from learning.values import title_suggestion
from termbase import makers
from termbase.dictionaries import matcher_for
from termbase.products import ItemTerms

_SURE = 0.6  # a model that is surer than this overrules the dictionary, which knows no context
_SURE_BRAND = 0.8  # such a brand stands, as a shop may name a supplier and not the maker


class Parser:
    """With `best`, a live `fast` model that has seen newer labels has a say too."""

    def __init__(self, project: Project, slot: Slot, log: loading.Log) -> None:
        self.main = loading.title_model(project, slot, log)
        self._fresh = None
        if self.main.version and self.main.version.slot == Slot.BEST:
            fast = loading.title_model(project, Slot.FAST, log)
            if fast.version and fast.version.last_annotation > self.main.version.last_annotation:
                self._fresh = fast
        self.name = self.main.name + (f" with {self._fresh.name}" if self._fresh else "")
        self._project = project
        self._matcher = matcher_for(project)
        self._types = set(project.term_types.values_list("code", flat=True))

    def parse(self, titles: Sequence[Title], progress: Progress = silent) -> list[Parse]:
        parses = self.main.model.parse(titles, self._matcher, types=self._types, progress=progress)
        if not self._fresh:
            return parses
        fresh = self._fresh.model.parse(titles, self._matcher, types=self._types)
        return list(map(join, parses, fresh))

    def parse_items(
        self, items: Sequence[Item], terms: ItemTerms, progress: Progress = silent
    ) -> list[Parse]:
        """A doubtful brand becomes a product line where the shop names another maker.

        Not on a labelled title, as people know better than either.
        """
        parses = self.parse([Title(item.text, item.industry) for item in items], progress)
        if "PL" not in self._types or not self._makers:
            return parses
        for n, (item, parse) in enumerate(zip(items, parses, strict=True)):
            own = None if item.label_id else makers.brands_among(terms.get(item.pk, ()))
            if own and (lines := [s for s in parse.spans if self._is_line(item.text, s, own)]):
                parses[n] = retype(parse, lines, "PL")
        return parses

    def _is_line(self, title: str, span: Prediction, stated: set[str]) -> bool:
        if span.label != "BN" or span.confidence >= _SURE_BRAND:
            return False
        name = title[span.start : span.end]
        is_known = any("BN" in match.types for match in self._matcher.find(name))
        return not is_known and makers.is_model_name(name, title, stated, self._makers)

    @cached_property
    def _makers(self) -> frozenset[str]:
        return makers.makers_of(self._project)

    def suggestion(self, text: str, parse: Parse, from_shop: Sequence[Span] = ()) -> Value:
        """The parse, improved by the dictionary's terms and the shop's own brand and category."""
        value = title_suggestion(parse)
        for start, end, types, _ in self._matcher.find(text):
            known = [label for label in types if label in self._types]
            if len(known) == 1:
                _insert(value, Span(start, end, known[0]), "dictionary", overrules=_SURE)
        for span in from_shop:
            if span.label in self._types:
                _insert(value, span, "shop", overrules=1)
        return value


def _insert(value: Value, span: Span, source: str, overrules: float) -> None:
    """A known term fills a gap, or replaces the spans within it if together they are in doubt."""
    under = [s for s in value["spans"] if s["start"] < span.end and span.start < s["end"]]
    for other in under:
        within = span.start <= other["start"] and other["end"] <= span.end
        if not within or (other["start"], other["end"], other["label"]) == span:
            return
    if under and prod(other["confidence"] or 0 for other in under) > overrules:
        return
    term = span._asdict() | {"confidence": None, "votes": None, "source": source}
    value.update(overlay(value, {"spans": [term]}) or {})
