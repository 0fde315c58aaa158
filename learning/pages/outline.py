"""Where each node stands in its tree, and the splitting of trees too large for attention."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from annotation.trees import Tree


@dataclass(frozen=True)
class Outline:
    """Lists with one value per node. Nodes are named by their place in depth-first order."""

    parents: list[int]  # -1 for the root
    levels: list[int]
    ranks: list[int]  # the place among siblings
    ends: list[int]  # one past the last descendant
    tag_paths: list[int]  # equal for nodes that the same tags lead to from the root

    @classmethod
    def of(cls, nodes: Tree) -> "Outline":
        places: dict[int | None, int] = {node.id: place for place, node in enumerate(nodes)}
        parents = [places.get(node.parent, -1) for node in nodes]
        outline = cls(parents, [], [], list(range(1, len(nodes) + 1)), [])
        children: Counter[int] = Counter()
        paths: dict[tuple[int, str], int] = {}
        for node, parent in zip(nodes, parents, strict=True):
            outline.levels.append(outline.levels[parent] + 1 if parent >= 0 else 0)
            outline.ranks.append(children[parent])
            children[parent] += 1
            path = outline.tag_paths[parent] if parent >= 0 else -1, node.tag
            outline.tag_paths.append(paths.setdefault(path, len(paths)))
        for place in range(len(nodes) - 1, 0, -1):
            parent = parents[place]
            outline.ends[parent] = max(outline.ends[parent], outline.ends[place])
        return outline


@dataclass(frozen=True)
class Piece:
    """A run of nodes to label, after the ancestors that join it to the root."""

    context: list[int]
    own: range


def split(outline: Outline, max_nodes: int) -> list[Piece]:
    """Cut a tree into pieces of at most `max_nodes` that each node belongs to exactly one of.

    A cut falls as near the root as it can, so lists stay whole. Every piece has at least an
    eighth of `max_nodes`: the paper's 64 of 512.
    """
    size, least = len(outline.parents), max(1, max_nodes // 8)
    cuts, contexts = [0], []
    while cuts[-1] < size:
        start = cuts[-1]
        contexts.append(_ancestors(outline, start, most=least))
        limit = start + max_nodes - len(contexts[-1])
        if limit >= size:
            cuts.append(size)
        else:
            places = range(start + max_nodes // 2, min(limit, size - least) + 1)
            cuts.append(min(reversed(places), key=outline.levels.__getitem__))
    return [Piece(c, range(*ends)) for c, ends in zip(contexts, pairwise(cuts), strict=True)]


def _ancestors(outline: Outline, place: int, most: int) -> list[int]:
    found: list[int] = []
    while len(found) < most and (place := outline.parents[place]) >= 0:
        found.append(place)
    return found[::-1]
