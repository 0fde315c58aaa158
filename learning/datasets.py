"""A project's agreed labels, split into those to train on and those kept for evaluation."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Q

from annotation.labels import Value, spans_of
from annotation.models import Annotation, Item, PageBody, Project, Reason
from annotation.spans import Span, Title
from annotation.trees import Page, Tree
from foundation.batching import batches
from foundation.bulk import insert, write_batches
from learning import holdout
from learning.models import Side

MOST_HELD_OUT = 2000  # titles; more would add little precision, and are better spent on training


class Example(NamedTuple):
    """A labelled item. `group` is a title's industry or a page's interest."""

    item_id: int
    annotation_id: int
    text: str
    group: str
    value: Value
    covers: list[str] | None
    imported: bool
    drawn_at_random: bool

    @property
    def title(self) -> Title:
        return title_from(self.text, self.group, spans_of(self.value), self.covers)


class Dataset(NamedTuple):
    """Both parts are in the order of labelling."""

    training: list[Example]
    evaluation: list[Example]

    @property
    def last_annotation(self) -> int:
        return max((e.annotation_id for e in (*self.training, *self.evaluation)), default=0)

    def digest(self, *more: object) -> str:
        """Equal while the labels, and whatever else is given, stay the same."""
        parts = [[(e.annotation_id, e.group) for e in part] for part in self]
        return _hash(repr((parts, more)))


def title_from(
    text: str, industry: str, spans: Iterable[Iterable[Any]], covers: Iterable[str] | None
) -> Title:
    """A labelled title, from values as JSON holds them."""
    types = None if covers is None else frozenset(covers)
    return Title(text, industry, tuple(map(Span._make, spans)), types)


def examples(project: Project, item_ids: Collection[int] | None = None) -> list[Example]:
    """The agreed labels of all the project's items, or of some. Disputed items have none."""
    # Given the project as well as ids, SQLite may choose to walk all of the project's items.
    wanted = Q(project=project) if item_ids is None else Q(pk__in=item_ids)
    rows = (
        Item.objects.labelled()
        .filter(wanted)
        .values_list(
            "pk",
            "label",
            "text",
            "industry" if project.has_titles else "interest",
            "label__value",
            "label__covers",
            "label__kind",
            "reason",
        )
    )
    found = (
        Example._make((*row, kind == Annotation.Kind.IMPORTED, reason == Reason.RANDOM))
        for *row, kind, reason in rows
    )
    usable = (example for example in found if not example.value.get("off_topic"))
    return sorted(usable, key=lambda example: example.annotation_id)


def pages_of(labelled: Sequence[Example]) -> list[Page]:
    trees: dict[int, Tree] = {}
    for ids in batches((example.item_id for example in labelled), 500):
        trees |= {body.pk: body.tree for body in PageBody.objects.filter(pk__in=ids).only("nodes")}
    return [Page(trees[e.item_id], e.group, frozenset(e.value["nodes"])) for e in labelled]


def split(project: Project, starter_has_seen: Callable[[str], bool]) -> Dataset:
    """Read the labels, and put each new one on the side where it will stay.

    Copies of a title, and the pages of an interest, go together. What has once been trained on
    is never evaluated on, nor the other way round.
    """
    labelled = examples(project)
    subjects = [e.text if project.has_titles else e.group for e in labelled]
    keys = [_hash(holdout.copy_key(subject)) for subject in subjects]
    stored = Side.objects.filter(project=project).values_list("key", "held_out")
    sides = dict(stored.all())
    new: dict[str, list[Example]] = defaultdict(list)
    for key, example in zip(keys, labelled, strict=True):
        if key not in sides:
            new[key].append(example)
    pairs = zip(keys, subjects, strict=True)
    seen = {key for key, subject in pairs if starter_has_seen(subject)}

    eligible = {key: members for key, members in new.items() if key not in seen}
    present = set(keys)
    kept = sum(sides.get(key, False) for key in present)
    if project.has_titles:
        held = _titles_to_hold(eligible, kept)
    else:
        held = _interests_to_hold(eligible, kept, len(present), len(present - seen))
    for batch in write_batches(sorted(new)):
        with transaction.atomic():
            rows = [(project.pk, key, key in held) for key in batch]
            insert(Side, ["project_id", "key", "held_out"], rows)

    sides = dict(stored.all())  # another job may have decided first
    dataset = Dataset([], [])
    for key, example in zip(keys, labelled, strict=True):
        (dataset.evaluation if sides[key] else dataset.training).append(example)
    return dataset


def newest(data: Dataset, most: int, log: Callable[[str], None]) -> Dataset:
    """Keep the `most` latest labels for training, and say what is used."""
    if len(data.training) > most:
        log(f"Leaving out the oldest {len(data.training) - most:,} labels.")
    training = data.training[-most:]
    log(f"Labels: {len(training):,} to train on, {len(data.evaluation):,} kept for evaluation.")
    return Dataset(training, data.evaluation)


def _titles_to_hold(eligible: dict[str, list[Example]], kept: int) -> set[str]:
    """Only fair draws: a title that was served for being hard would bias the score."""
    fair = [
        key
        for key, copies in eligible.items()
        if any(e.drawn_at_random or (e.imported and holdout.by_hash(e.text)) for e in copies)
    ]
    return set(sorted(fair)[: max(MOST_HELD_OUT - kept, 0)])


def _interests_to_hold(eligible: Iterable[str], kept: int, total: int, unseen: int) -> set[str]:
    """A fifth of the interests, from the third on. There are too few to leave it to chance.

    The `unseen` ones, new to the starter, have the most to teach. Half are left to train on.
    """
    wanted = min(round(total * holdout.HELD_OUT_SHARE), math.ceil(unseen / 2))
    return set(sorted(eligible)[: max(wanted - kept, 0)])


def _hash(text: str) -> str:
    return blake2b(text.encode(), digest_size=16).hexdigest()
