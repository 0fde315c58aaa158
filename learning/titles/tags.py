"""BILOU tags as numbers: 0 is outside, then begin, inside, last and unit for each type."""

from collections.abc import Sequence

import numpy as np

from annotation.spans import Title, Token, to_bio

OUTSIDE = 0
BEGIN, INSIDE, LAST, UNIT = range(4)
PLACES = "BILU"


def names(types: Sequence[str]) -> list[str]:
    return ["O", *(f"{place}-{label}" for label in types for place in PLACES)]


def places(count: int) -> np.ndarray:
    """The place in a span of each of `count` tags. Outside opens and closes, as a unit does."""
    return (np.arange(count) - 1) % 4


def opens(count: int) -> np.ndarray:
    return np.isin(places(count), (BEGIN, UNIT))


def closes(count: int) -> np.ndarray:
    return places(count) >= LAST


def may_follow(count: int) -> np.ndarray:
    """(count, count): whether the column's tag may come after the row's."""
    kind = (np.arange(count) - 1) // 4
    between = np.outer(closes(count), opens(count))
    within = np.outer(~closes(count), ~opens(count)) & (kind[:, None] == kind)
    return between | within


def sharing(count: int) -> np.ndarray:
    """(scores, count): maps a score per tag, per type and per place to a score per tag.

    What is learned about where spans end then serves every type, and what is learned about a
    word's type serves every place. That matters most when labels are few.
    """
    inner = np.arange(1, count)
    by_type = np.zeros((count // 4, count))
    by_type[(inner - 1) // 4, inner] = 1
    by_edge = np.array([opens(count), ~opens(count), closes(count), ~closes(count)], dtype=float)
    by_edge[:, OUTSIDE] = 0
    return np.vstack([np.eye(count), by_type, by_edge]).astype(np.float32)


def possible(
    titles: Sequence[Title], tokens: Sequence[Sequence[Token]], types: Sequence[str]
) -> np.ndarray:
    """(tokens, tags): the tags that the labels leave possible.

    A token outside every span may still be of any type that its labeller did not look for.
    """
    number = {name: position for position, name in enumerate(names(types))}
    rows = []
    for title, cut in zip(titles, tokens, strict=True):
        allowed = np.zeros((len(cut), len(number)), dtype=bool)
        unseen = [title.covers is not None and label not in title.covers for label in types]
        bio = to_bio(cut, title.spans or ())
        for position, tag in enumerate(bio):
            if tag == "O":
                allowed[position] = [True, *np.repeat(unseen, 4)]
                continue
            runs_on = position + 1 < len(bio) and bio[position + 1][0] == "I"
            place = tag[0] if runs_on else {"B": "U", "I": "L"}[tag[0]]
            allowed[position, number[place + tag[1:]]] = True
        rows.append(allowed)
    return np.concatenate(rows)
