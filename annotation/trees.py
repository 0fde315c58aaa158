"""The simplified DOM tree that editors show and models read."""

from collections.abc import Sequence
from typing import NamedTuple

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})


class Node(NamedTuple):
    """One node. Ids are unique in a page, but need not be consecutive."""

    id: int
    parent: int | None
    tag: str
    text: str


Tree = Sequence[Node]
"""Nodes in document order: the root first, and every parent before its children."""


class Page(NamedTuple):
    """A tree with the interest it was collected for and, if labelled, its product-type nodes."""

    nodes: Tree
    interest: str
    positives: frozenset[int] | None = None
