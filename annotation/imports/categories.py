"""The table from a shop's categories to industries."""

from collections.abc import Callable

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from annotation.codes import NO_INDUSTRY
from annotation.formats.categories import default_industry
from annotation.imports.options import Industries
from annotation.models import Category, Item, Product, Project
from foundation.bulk import write_batches
from jobs.queueing import enqueue

MOVE_JOB = "annotation.move_category"


class CategoryTable:
    """Answers from the table, and guesses for categories that it lacks."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._codes = Industries(project).codes
        rows = list(project.categories.values_list("name", "industry", "is_guess"))
        self._known = {name.casefold(): code for name, code, _ in rows if code in self._codes}
        self._set = {name.casefold() for name, _, is_guess in rows if not is_guess}
        self._new: dict[str, str] = {}

    def industry(self, category: str) -> str:
        if not category:
            return NO_INDUSTRY
        folded = category.casefold()
        if folded not in self._known:
            self._known[folded] = self._new[category] = self._guess(folded)
        return self._known[folded]

    def _guess(self, category: str) -> str:
        """What an admin chose for "Outdoor" also holds for a new "Outdoor > Tents"."""
        parent = category
        while parent := parent.rpartition(">")[0].strip():
            if parent in self._set and parent in self._known:
                return self._known[parent]
        code = default_industry(category)
        return code if code in self._codes else NO_INDUSTRY

    def save_guesses(self) -> None:
        for batch in write_batches(self._new.items()):
            Category.objects.bulk_create(
                (Category(project=self._project, name=name, industry=code) for name, code in batch),
                ignore_conflicts=True,
            )


def unplaced(project: Project) -> QuerySet[Category]:
    """The categories for which there is neither a guess nor a choice."""
    return project.categories.filter(industry=NO_INDUSTRY, is_guess=True)


def set_industry(project: Project, name: str, industry: str) -> Category:
    """Record an admin's choice, and have the titles that are already there follow it."""
    code = Industries(project).code(industry)
    with transaction.atomic():
        category = project.categories.filter(name__iexact=name).first()
        if category is None:
            category, _ = project.categories.get_or_create(name=name, defaults={"industry": code})
        if category.industry != code:
            args = {"name": category.name, "before": category.industry}
            enqueue(MOVE_JOB, project.pk, args)
        category.industry, category.is_guess = code, False
        category.save()
    return category


def move_titles(project: Project, name: str, before: str, progress: Callable[[float], None]) -> int:
    """Move a category's titles to its industry, unless an equal title is already there."""
    after = project.categories.get(name=name).industry
    products = Product.objects.filter(project=project, category__iexact=name)
    ids = sorted(set(products.values_list("item_id", flat=True)))
    twin = Item.everything.filter(project=project, digest=OuterRef("digest"), industry=after)
    moved = 0
    for number, batch in enumerate(write_batches(ids, 1000)):
        progress(number * 1000 / len(ids))
        items = Item.everything.filter(~Exists(twin), pk__in=batch, industry=before)
        moved += items.update(industry=after)
    return moved
