"""Parsing titles as a project would have it: its live models, its dictionary and its types."""

from collections.abc import Sequence
from math import prod

from annotation.labels import Value, overlay
from annotation.models import Project
from annotation.spans import Span, Title
from learning import loading
from learning.models import Slot
from learning.progress import Progress, silent
from learning.titles.parses import Parse, join
from learning.values import title_suggestion
from termbase.dictionaries import matcher_for

_SURE = 0.6  # a model that is surer than this overrules the dictionary, which knows no context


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
        self._matcher = matcher_for(project)
        self._types = set(project.term_types.values_list("code", flat=True))

    def parse(self, titles: Sequence[Title], progress: Progress = silent) -> list[Parse]:
        parses = self.main.model.parse(titles, self._matcher, types=self._types, progress=progress)
        if not self._fresh:
            return parses
        fresh = self._fresh.model.parse(titles, self._matcher, types=self._types)
        return list(map(join, parses, fresh))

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
