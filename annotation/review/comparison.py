"""Setting several labels of one item side by side. Nothing here knows of Django."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from annotation.labels import Value, spans_of
from annotation.trees import Tree

CHOSEN = "Chosen"
AROUND = 80


class Row(NamedTuple):
    """A term or a node, and what each label makes of it: a type, CHOSEN or nothing."""

    text: str
    cells: list[str]
    before: str = ""
    after: str = ""

    @property
    def differs(self) -> bool:
        return len(set(self.cells)) > 1


class Piece(NamedTuple):
    """A stretch of a title under one label. It `differs` if another label has it otherwise."""

    text: str
    code: str
    differs: bool


def title_rows(text: str, labels: Sequence[Value]) -> list[Row]:
    types = [{span[:2]: span.label for span in spans_of(label)} for label in labels]
    places = sorted({place for known in types for place in known})
    return [Row(text[slice(*place)], [known.get(place, "") for known in types]) for place in places]


def pieces(text: str, label: Value, labels: Sequence[Value]) -> list[Piece]:
    """The title under `label`, with what is in dispute among `labels` marked, labelled or not."""
    everyones = [set(spans_of(other)) for other in labels]
    disputed = set.union(*everyones) - set.intersection(*everyones)
    in_dispute = {i for span in disputed for i in range(span.start, span.end)}
    owners = {i: span for span in spans_of(label) for i in range(span.start, span.end)}

    def kind(i: int) -> tuple[object, str, bool]:
        span = owners.get(i)
        return (span, span.label, span in disputed) if span else (None, "", i in in_dispute)

    return [
        Piece("".join(text[i] for i in run), code, differs)
        for (_, code, differs), run in groupby(range(len(text)), kind)
    ]


def page_rows(tree: Tree, labels: Sequence[Value]) -> list[Row]:
    """The nodes that any label has, in the page's order, each with the text on either side."""
    chosen = [set(label["nodes"]) for label in labels]
    by_anyone = set().union(*chosen)
    lines = [node for node in tree if node.text.strip() or node.id in by_anyone]
    texts = ["", *(node.text.strip() for node in lines), ""]
    return [
        Row(
            texts[i + 1] or f"<{node.tag}>",
            [CHOSEN if node.id in nodes else "" for nodes in chosen],
            before=texts[i] if len(texts[i]) <= AROUND else "…" + texts[i][-AROUND:],
            after=texts[i + 2] if len(texts[i + 2]) <= AROUND else texts[i + 2][:AROUND] + "…",
        )
        for i, node in enumerate(lines)
        if node.id in by_anyone
    ]
