"""Tell product types from what else gets marked on a list page: its headings and loose words."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise, takewhile

from annotation.dom import HEADINGS
from annotation.trees import Node, Tree
from termbase import english
from termbase.english import words
from termbase.spelling import stem

_GROUP = 3  # entries under a heading, from which it is their title
_LOOKED_AT = 200  # nodes under a heading
_LEAD_INS = words("p strong")
# "Rain gear" is a kind of product and "gear" is none. Neither "needs" nor "hygiene needs" is one.
_UMBRELLAS = words(
    "gear equipment supplies accessories tools products materials goods misc miscellaneous"
)
_VAGUE = words("items essentials necessities needs basics extras things stuff must-haves list")
_BUNDLES = words("kit set")
_PLACE = re.compile(r"(?:on|off|in)-[a-z-]+")


def is_thing(name: str) -> bool:
    """Whether a cleaned name can be a kind of product, going by its words alone."""
    *before, last = name.split()
    if last in _VAGUE:
        return False
    return bool(before) or not (last in _UMBRELLAS or _is_no_noun(last))


def _is_no_noun(word: str) -> bool:
    """The word list has no parts of speech, but a word's other forms give it away."""
    if word.endswith("ed"):
        return len(word) > 5 and english.is_known(f"{word[:-2]}ing")
    if word.endswith("ly"):
        return len(word) > 5 and any(map(english.is_everyday, (word[:-2], f"{word[:-1]}e")))
    in_grammar = word in english.SMALL_WORDS - english.AUXILIARIES
    return in_grammar or english.is_latin_adjective(word) or bool(_PLACE.fullmatch(word))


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
