"""Pages as tensors: tags, text embeddings, positional indices and attention masks."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from annotation.trees import Page
from learning.pages import surface
from learning.pages.config import Config, View
from learning.pages.embedding import embed
from learning.pages.outline import Outline, split
from learning.pages.texts import page_texts
from learning.progress import Progress, silent

# The tags that WebPT has enough of to learn. Any other is read as the first.
TAGS = (
    "div", "ROOT", "li", "p", "span", "text", "br", "strong", "h1", "h2", "h3", "h4", "h5", "h6",
    "ul", "ol", "table", "tr", "td", "th", "option", "button", "label", "form", "article",
    "section", "nav", "footer", "small", "cite", "dt", "dd",
)  # fmt: skip
NEIGHBOURS = 3

_TAG_NUMBERS = {tag: number for number, tag in enumerate(TAGS)}


@dataclass(frozen=True)
class Nodes:
    """Tensors with a row for each of N nodes."""

    places: Tensor  # in the page's depth-first order
    parents: Tensor
    ends: Tensor
    tag_paths: Tensor
    levels: Tensor
    ranks: Tensor
    tags: Tensor
    parent_tags: Tensor
    has_text: Tensor
    text_rows: Tensor  # rows of Examples.vectors
    surface: Tensor  # (N, F)
    labels: Tensor
    advice: Tensor  # the boosted trees' logits, or NaN before they have been asked

    @classmethod
    def join(cls, parts: Sequence["Nodes"]) -> "Nodes":
        return cls(*(torch.cat([getattr(p, field.name) for p in parts]) for field in fields(cls)))

    def to(self, device: torch.device) -> "Nodes":
        return Nodes(*(getattr(self, field.name).to(device) for field in fields(self)))

    def __getitem__(self, rows: Tensor | slice) -> "Nodes":
        return Nodes(*(getattr(self, field.name)[rows] for field in fields(self)))

    def __len__(self) -> int:
        return len(self.places)

    def allowed(self, view: View) -> Tensor:
        """(N, N): whether the row's node may attend to the column's. It always may to itself."""
        row, column = self.places[:, None], self.places[None, :]
        match view:
            case "path":  # equation 4
                descendants = (row <= column) & (column < self.ends[:, None])
                return descendants | descendants.T
            case "sibling":
                return self.parents[:, None] == self.parents[None, :]
            case "tag_path":
                return self.tag_paths[:, None] == self.tag_paths[None, :]
            case "before":
                return (row - NEIGHBOURS <= column) & (column <= row)
            case "after":
                return (row <= column) & (column <= row + NEIGHBOURS)
            case "page":
                return torch.ones(len(self), len(self), dtype=torch.bool)


@dataclass(frozen=True)
class Example:
    """One piece of a page. Its first `context` nodes belong to an earlier piece."""

    page: int
    nodes: Nodes
    context: int
    interest_row: int


@dataclass(frozen=True)
class Examples:
    pieces: list[Example]
    vectors: Tensor  # (distinct texts, E), float16

    def sample(self) -> Tensor:
        """Enough of the vectors to take their mean and spread from."""
        return self.vectors[:: 1 + len(self.vectors) // 20_000]


@dataclass(frozen=True)
class Batch:
    """Pieces laid end to end, so that no time is spent on padding. N is their total size."""

    pieces: Sequence[Example]
    nodes: Nodes
    sizes: list[int]
    order: Tensor  # (N,), the depth-first index within the piece
    own: Tensor  # (N,), false for context nodes
    texts: Tensor  # (N, E)
    interests: Tensor  # (pieces, E)

    @classmethod
    def of(cls, pieces: Sequence[Example], vectors: Tensor, device: torch.device) -> "Batch":
        nodes = Nodes.join([piece.nodes for piece in pieces]).to(device)
        orders = [torch.arange(len(piece.nodes)) for piece in pieces]
        own = [order >= piece.context for order, piece in zip(orders, pieces, strict=True)]
        return cls(
            pieces,
            nodes,
            [len(order) for order in orders],
            torch.cat(orders).to(device),
            torch.cat(own).to(device),
            vectors[nodes.text_rows.cpu()].to(device),
            vectors[[piece.interest_row for piece in pieces]].to(device),
        )

    @property
    def advised(self) -> bool:
        return not self.pieces[0].nodes.advice[0].isnan()

    def masks(self, heads: Sequence[View]) -> list[Tensor]:
        """For each piece, (1, heads, n, n) with 0 where attention is allowed and -inf elsewhere."""
        allowed = (torch.stack([p.nodes.allowed(view) for view in heads]) for p in self.pieces)
        return [torch.where(mask.to(self.order.device), 0.0, -torch.inf)[None] for mask in allowed]


def prepare(
    pages: Sequence[Page], config: Config, cache: Path | None, progress: Progress = silent
) -> Examples:
    """Embed each distinct text once, and split the trees that are too large."""
    texts = [page_texts(page) for page in pages]
    distinct = list(dict.fromkeys(text for own in texts for text in own))
    rows = {text: row for row, text in enumerate(distinct)}
    vectors = embed(distinct, config, cache, progress)
    pieces = []
    for number, (page, own) in enumerate(zip(pages, texts, strict=True)):
        progress(number / len(pages), "Reading the trees")
        outline = Outline.of(page.nodes)
        text_rows = [rows[text] for text in own]
        *node_texts, interest = own
        looks = np.zeros((len(page.nodes), 0), np.float32)
        if config.surface:
            looks = surface.features(page.nodes, outline, node_texts, interest, vectors[text_rows])
        nodes = _nodes(page, outline, text_rows[:-1], looks)
        for piece in split(outline, config.max_nodes):
            members = nodes[torch.tensor([*piece.context, *piece.own])]
            pieces.append(Example(number, members, len(piece.context), text_rows[-1]))
    return Examples(pieces, torch.from_numpy(vectors))


def _nodes(page: Page, outline: Outline, text_rows: list[int], looks: np.ndarray) -> Nodes:
    tags = torch.tensor([_TAG_NUMBERS.get(node.tag, 0) for node in page.nodes])
    parents = torch.tensor(outline.parents)
    return Nodes(
        places=torch.arange(len(page.nodes)),
        parents=parents,
        ends=torch.tensor(outline.ends),
        tag_paths=torch.tensor(outline.tag_paths),
        levels=torch.tensor(outline.levels),
        ranks=torch.tensor(outline.ranks),
        tags=tags,
        parent_tags=tags[parents.clamp(min=0)],
        has_text=torch.tensor([bool(node.text.strip()) for node in page.nodes]),
        text_rows=torch.tensor(text_rows),
        surface=torch.from_numpy(looks),
        labels=torch.tensor([float(node.id in (page.positives or ())) for node in page.nodes]),
        advice=torch.full((len(page.nodes),), torch.nan),
    )
