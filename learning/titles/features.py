"""Token features as hashed numbers: one column for each template, for many titles at once."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from annotation.codes import NO_INDUSTRY
from annotation.spans import Title, Token, tokenize
from learning.titles.chain import Layout
from learning.titles.words import TRAITS, hashed_traits, text_hash


class Match(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def types(self) -> tuple[str, ...]: ...


class Matcher(Protocol):
    def find(self, text: str) -> Sequence[Match]: ...
    def find_all(self, text: str) -> Sequence[Match]: ...


# A template joins traits of the token and of its neighbours: "word-1 word" is a bigram.
MELLI = (
    *("bias", "left", "right", "industry", "term", "term-1", "term+1"),
    *("word", "word-1", "word+1", "word-2", "word+2", "word-1 word", "word word+1"),
    *("pattern", "shape", "shape-1", "shape+1", "length", "glue", "glue+1"),
    *("case", "case-1", "case+1", "prefix2", "prefix3", "suffix2", "suffix3"),
)
TEMPLATES = (
    *MELLI,
    *("prefix4", "suffix4", "known", "known left", "bracket", "segment", "repeat"),
    *("class1", "class2", "class3", "class4", "class1-1", "class1+1"),
    *("class2-1", "class2+1", "class3-1", "class3+1", "class1-2", "class1+2"),
    *("class1-1 class1", "class1 class1+1", "pattern-1 pattern", "pattern pattern+1"),
    *("shape-1 glue shape", "shape glue+1 shape+1", "case-1 case case+1"),
    *("industry pattern", "industry class1", "industry left", "industry shape segment bracket"),
)
_PARTS = [
    [(part[:-2], int(part[-2:])) if part[-2] in "+-" else (part, 0) for part in template.split()]
    for template in TEMPLATES
]
_SEPARATORS = [text_hash(mark) for mark in ",|:;–—"]
_OPENING, _CLOSING = ([text_hash(mark) for mark in marks] for marks in ("([", ")]"))
_NO_TRAIT = np.uint32(0)


def columns_with(trait: str) -> np.ndarray:
    """(templates,): which ones read a trait."""
    return np.array([any(name == trait for name, _ in parts) for parts in _PARTS])


class Batch(NamedTuple):
    titles: Sequence[Title]
    tokens: list[list[Token]]
    layout: Layout
    traits: dict[str, np.ndarray]  # each (N,)

    def keys(self, without: Collection[str] = ()) -> np.ndarray:
        """(N, templates): the features, as if the titles lacked the traits in `without`."""
        size = len(self.layout.title)
        shifted = {}
        for name, offset in {part for parts in _PARTS for part in parts}:
            values = np.full(size, _NO_TRAIT) if name in without else self.traits[name]
            if offset:
                room = self.layout.right if offset > 0 else self.layout.left
                values = np.where(room >= abs(offset), np.roll(values, -offset), np.uint32(1))
            shifted[name, offset] = values
        keys = [
            _combine(template, [shifted[part] for part in parts])
            for template, parts in zip(TEMPLATES, _PARTS, strict=True)
        ]
        return np.stack(keys, axis=1)


def describe(
    titles: Sequence[Title],
    matcher: Matcher | None = None,
    industries: Collection[str] | None = None,
    for_training: bool = False,
) -> Batch:
    """Tokenize titles and find their traits. An industry outside `industries` counts as none."""
    tokens = [tokenize(t.text, (t.spans or ()) if for_training else ()) for t in titles]
    layout = Layout([len(cut) for cut in tokens])
    hashed = b"".join(
        hashed_traits(title.text[start:end])
        for title, cut in zip(titles, tokens, strict=True)
        for start, end in cut
    )
    table = np.frombuffer(hashed, dtype=np.uint32).reshape(-1, len(TRAITS))
    traits = dict(zip(TRAITS, np.ascontiguousarray(table.T), strict=True))

    # Capitals say nothing in a title that is all lower case or all upper case.
    cased = np.array([not (t.text.islower() or t.text.isupper()) for t in titles], dtype=bool)
    traits["case"] = np.where(cased[layout.title], traits["case"], _NO_TRAIT)
    codes = [
        text_hash(t.industry)
        if t.industry != NO_INDUSTRY and (industries is None or t.industry in industries)
        else _NO_TRAIT
        for t in titles
    ]
    traits["industry"] = np.array(codes, dtype=np.uint32)[layout.title]
    traits["term"] = _dictionary_trait(titles, tokens, layout, matcher)
    traits |= _position_traits(traits["word"], tokens, layout)
    return Batch(titles, tokens, layout, traits)


def token_edges(tokens: Iterable[Iterable[Token]]) -> np.ndarray:
    """(N, 2): the start and end of each token in its title."""
    edges = [edge for cut in tokens for token in cut for edge in token]
    return np.array(edges, dtype=np.intp).reshape(-1, 2)


def dictionary_keys(tag_names: Iterable[str]) -> np.ndarray:
    """The feature of a token that the dictionary gives each of these tags."""
    return _combine("term", [np.array([text_hash(name) for name in tag_names], dtype=np.uint32)])


def _combine(template: str, columns: Sequence[np.ndarray]) -> np.ndarray:
    key = np.full(len(columns[0]), text_hash(template), dtype=np.uint32)
    for column in columns:
        key = (key ^ column) * np.uint32(0x9E3779B1)
        key ^= key >> 15
    return key


def _position_traits(
    words: np.ndarray, tokens: list[list[Token]], layout: Layout
) -> dict[str, np.ndarray]:
    def so_far(marks: list[int]) -> np.ndarray:
        found = np.isin(words, marks)
        before: np.ndarray = np.cumsum(found) - found
        return before - before[layout.starts[layout.title]]

    starts, ends = token_edges(tokens).T
    _, seen_at, group, times = np.unique(
        layout.title << 32 | words, return_index=True, return_inverse=True, return_counts=True
    )
    traits = {
        "bias": np.zeros(len(words)),
        "left": np.minimum(layout.left, 15),
        "right": np.minimum(layout.right, 15),
        "glue": np.where(layout.left == 0, 2, 3 + (starts == np.roll(ends, 1))),
        "bracket": so_far(_OPENING) > so_far(_CLOSING),
        "segment": np.minimum(so_far(_SEPARATORS), 3),
        "repeat": (times[group] > 1) * (1 + (seen_at[group] < np.arange(len(words)))),
    }
    return {name: values.astype(np.uint32) for name, values in traits.items()}


def _dictionary_trait(
    titles: Sequence[Title], tokens: list[list[Token]], layout: Layout, matcher: Matcher | None
) -> np.ndarray:
    trait = np.full(len(layout.title), _NO_TRAIT)
    if not matcher:
        return trait
    for title, cut, offset in zip(titles, tokens, layout.starts, strict=True):
        begins_at = {start: position for position, (start, _) in enumerate(cut)}
        ends_at = {end: position for position, (_, end) in enumerate(cut)}
        for match in matcher.find(title.text):
            if match.start not in begins_at or match.end not in ends_at:
                continue
            first, last = begins_at[match.start], ends_at[match.end]
            places = "U" if first == last else f"B{'I' * (last - first - 1)}L"
            label = "/".join(sorted(match.types))
            trait[offset + first : offset + last + 1] = [text_hash(f"{p}-{label}") for p in places]
    return trait
