"""Find the headings that only group a list page's entries, and name no product."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, takewhile

from annotation.trees import HEADINGS, Node, Tree
from termbase.english import words
from termbase.spelling import stem

_GROUP = 3  # entries under a heading, from which it is their title
_LOOKED_AT = 200  # nodes under a heading
_LEAD_INS = words("p strong")
_BUNDLES = words("kit set")


def group_titles(nodes: Tree, names: Mapping[int, Sequence[str]]) -> set[tuple[int, str]]:
    """The nodes' names that only head a group of other entries, as "Kitchen" heads pots and pans.

    A name is kept if the entries are kinds of it ("Hammers" over a claw hammer), or its contents
    ("First aid kit"). A table of contents repeats the titles, and goes with them.
    """
    titles: set[tuple[int, str]] = set()
    earlier: dict[str, int] = {}
    for node, under in _sections(nodes):
        text, entries = node.text.strip().lower(), [n.id for n in under if names.get(n.id)]
        if len(entries) >= _GROUP:
            kinds = {stem(name.split()[-1]) for entry in entries for name in names[entry]}
            for same in {node.id, earlier.get(text, node.id)}:
                titles.update(
                    (same, name)
                    for name in names.get(same, ())
                    if stem(name.split()[-1]) not in kinds | _BUNDLES
                )
        earlier.setdefault(text, node.id)
    return titles


def _sections(nodes: Tree) -> Iterator[tuple[Node, Iterable[Node]]]:
    """Each node that has text, with the nodes that it stands over."""
    ends = _ends(nodes)
    items = {node.id for node in nodes if node.tag == "li"}
    for start, (node, after) in enumerate(pairwise(nodes), 1):
        under: Iterable[Node] = ()
        last = min(start + _LOOKED_AT, ends[node.parent])
        if node.tag in HEADINGS:
            under = _up_to_heading(node.tag, nodes[start:last])
        # In a list item, the list after a name tends to hold that product's own parts.
        elif node.tag in _LEAD_INS and after.tag in ("ul", "ol") and node.parent not in items:
            under = nodes[start : min(last, ends.get(after.id, 0))]
        if node.text:
            yield node, under


def _up_to_heading(tag: str, nodes: Tree) -> Iterator[Node]:
    return takewhile(lambda node: node.tag not in HEADINGS or node.tag > tag, nodes)


def _ends(nodes: Tree) -> dict[int | None, int]:
    """For each node that has children, the place after its last descendant."""
    ends: dict[int | None, int] = {}
    for place in reversed(range(len(nodes))):
        ends.setdefault(nodes[place].parent, ends.get(nodes[place].id, place + 1))
    return ends
