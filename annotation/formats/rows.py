"""What every reader of titles gives, whatever the format."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from annotation.spans import Span


class Prediction(NamedTuple):
    """A model's spans, each with its confidence."""

    spans: list[tuple[int, int, str, float]]
    confidence: float
    model: str = ""


@dataclass(slots=True)
class TitleRow:
    """A title with what its file says about it. A click log's row may have an id and no text."""

    line: int
    text: str
    industry: str = ""
    quantity: int | None = None
    source_id: str = ""
    url: str = ""
    brand: str = ""
    category: str = ""
    spans: list[Span] | None = None
    covers: frozenset[str] | None = None
    prediction: Prediction | None = None


class Problem(NamedTuple):
    """A row that could not be read. The rows around it still can."""

    line: int
    reason: str


@dataclass
class Layout:
    """What the user says about a file, where guesses will not do.

    `columns` maps a field, such as "title", to a column's name, or to "" for none.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    has_header: bool = True


@dataclass
class Reading:
    """A file being read. JSON has no header, so the facts about it fill in as rows are taken."""

    format: str
    rows: Iterator[TitleRow | Problem] = field(default_factory=lambda: iter(()))
    unit: str = "line"  # what a row's number counts
    header: list[str] = field(default_factory=list)
    columns: dict[str, str] = field(default_factory=dict)
    id_kind: str = ""  # ids of different kinds may be equal and yet mean different products
    notes: Counter[str] = field(default_factory=Counter)  # rows read in a way worth telling
    remarks: list[str] = field(default_factory=list)  # guesses that the user should check
