"""An item with its answers, ready to be shown side by side."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from annotation import answers
from annotation.models import Annotation, Comment, Item, Project
from annotation.review import comparison
from annotation.review.comparison import Piece, Row


class Column(NamedTuple):
    annotation: Annotation
    pieces: list[Piece]
    is_label: bool


@dataclass
class Case:
    project: Project
    item: Item

    @cached_property
    def annotations(self) -> list[Annotation]:
        return list(self.item.annotations.select_related("author").order_by("pk"))

    @cached_property
    def comments(self) -> list[Comment]:
        return list(self.item.comments.select_related("author", "sent_to").order_by("pk"))

    @cached_property
    def group(self) -> str:
        """A page's interest, or the name of a title's industry."""
        industry = self.project.industries.filter(code=self.item.industry).first()
        return self.item.interest or (industry.name if industry else self.item.industry)

    @property
    def flags(self) -> list[Comment]:
        return [comment for comment in self.comments if comment.is_flag and not comment.resolved]

    @property
    def seen(self) -> int:
        return self.annotations[-1].pk if self.annotations else 0

    @cached_property
    def columns(self) -> list[Column]:
        """Each person's answer in this round, and the item's label if it is none of theirs."""
        shown = answers.current_answers(self.item, self.annotations)
        label = next((a for a in self.annotations if a.pk == self.item.label_id), None)
        if label and all(answer.value != label.value for answer in shown):
            shown.append(label)
        values = [annotation.value for annotation in shown]
        return [
            Column(
                annotation,
                comparison.pieces(self.item.text, annotation.value, values)
                if self.project.has_titles
                else [],
                is_label=label is not None and annotation.value == label.value,
            )
            for annotation in shown
        ]

    @cached_property
    def _rows(self) -> list[Row]:
        values = [column.annotation.value for column in self.columns]
        if self.project.has_titles:
            return comparison.title_rows(self.item.text, values)
        return comparison.page_rows(self.item.body.tree, values)

    @property
    def differences(self) -> list[Row]:
        return [row for row in self._rows if row.differs]

    @property
    def agreed(self) -> list[Row]:
        return [row for row in self._rows if not row.differs]
