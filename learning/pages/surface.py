"""What a node looks like, apart from the meaning of its words. An addition to the paper."""

import math
import re
from collections import Counter

import numpy as np
from scipy.sparse import csr_array

from annotation.trees import HEADINGS, Tree
from learning.pages import rules
from learning.pages.outline import Outline

_WORD = re.compile(r"[^\W\d_]{3,}")


def features(
    nodes: Tree, outline: Outline, texts: list[str], interest: str, vectors: np.ndarray
) -> np.ndarray:
    """A row per node. `vectors` has the nodes' text embeddings, and then the interest's."""
    has_text = np.array([bool(text) for text in texts])
    stems = [_stems(text) for text in texts]
    looks = np.array([_looks(text) for text in texts], np.float32)
    following = _next_with_text(has_text)
    preceding = len(nodes) - 1 - _next_with_text(has_text[::-1])[::-1]
    siblings, kin = np.array(outline.parents) + 1, np.array(outline.tag_paths)
    headings = _nearest_headings(nodes)

    repeats = Counter(text.casefold() for text in texts)
    ruled, interest_stems = rules.label(nodes), _stems(interest)
    words = np.array(
        [
            (
                math.log(repeats[text.casefold()]) if text else 0,
                ruled.get(node.id, 0),
                _share(interest_stems, own),
                _share(own, stems[after]),  # a description repeats the name above it
                _share(own, stems[before]),
                _share(interest_stems, stems[heading]),
            )
            for node, text, own, after, before, heading in zip(
                nodes, texts, stems, following, preceding, headings, strict=True
            )
        ],
        np.float32,
    )

    unit = vectors.astype(np.float32)
    unit -= unit[np.append(has_text, True)].mean(axis=0)
    unit /= np.linalg.norm(unit, axis=1, keepdims=True) + 1e-6
    unit, about = unit[:-1] * has_text[:, None], unit[-1]
    cosines = np.column_stack(
        [
            unit @ about,
            (unit * unit[following]).sum(axis=1),
            (unit * unit[preceding]).sum(axis=1),
            (unit * _group_means(unit, kin, has_text)).sum(axis=1),
        ]
    )

    sibling_counts = np.bincount(siblings)[siblings]
    place = np.column_stack(
        [
            np.log(sibling_counts),
            np.log(np.bincount(kin)[kin]),
            np.array(outline.ranks) / sibling_counts,
            np.array(outline.ranks) == 0,
            np.arange(len(nodes)) / len(nodes),
            np.log(np.array(outline.ends) - np.arange(len(nodes))),
        ]
    )
    own = np.hstack([looks, words, cosines])
    context = [looks[places, :4] for places in (following, preceding, headings)]
    groups = [_group_means(own, group, has_text) for group in (siblings, kin)]
    return np.hstack([own, place, *context, *groups]).astype(np.float32)


def _looks(text: str) -> tuple[float, ...]:
    """The first four are also shown to the node's neighbours."""
    words, start = text.split(), text[:200]
    return (
        math.log1p(len(text)),
        rules.is_name(start),
        rules.is_site_wording(start),
        rules.announces_list(start),
        bool(text),
        math.log1p(len(words)),
        len(words) == 1,
        sum(word[0].isupper() for word in words) / max(1, len(words)),
        text.isupper(),
        text[:1].islower(),
        text[:1].isdigit(),
        bool(text) and not text[0].isalnum(),
        any(map(str.isdigit, start)),
        text.endswith("."),
        text.endswith(("?", "!")),
        text.endswith("s"),
        "," in start,
        " and " in start or " or " in start,
        any(dash in start for dash in (" - ", "–", "—")),
    )


def _stems(text: str) -> set[str]:
    return {word[:4] for word in _WORD.findall(text[:400].casefold())}


def _share(part: set[str], whole: set[str]) -> float:
    return len(part & whole) / len(part) if part else 0.0


def _next_with_text(has_text: np.ndarray) -> np.ndarray:
    """For each node, the place of the next one with text, or of the last node."""
    places = np.append(np.flatnonzero(has_text), len(has_text) - 1)
    return places[np.searchsorted(places[:-1], np.arange(len(has_text)), side="right")]


def _nearest_headings(nodes: Tree) -> list[int]:
    """For each node, the place of the last heading before it (of another rank), or the root's."""
    found, last, other = [], 0, 0
    for place, node in enumerate(nodes):
        if node.tag in HEADINGS and node.text:
            if node.tag != nodes[last].tag:
                other = last
            last = place
        found.append(other if last == place else last)
    return found


def _group_means(values: np.ndarray, groups: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """For each node, the mean of `values` over the counted nodes of its group."""
    members = csr_array((counted.astype(np.float32), (groups, np.arange(len(groups)))))
    return ((members @ values) / np.maximum(1, members.sum(axis=1))[:, None])[groups]
