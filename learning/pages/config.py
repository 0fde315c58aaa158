"""Everything that decides what a page model is and how it trains."""

from dataclasses import dataclass, replace
from typing import Literal

View = Literal["path", "sibling", "tag_path", "before", "after", "page"]
"""The nodes that an attention head may read. The first two are the paper's."""


@dataclass(frozen=True)
class Config:
    """The defaults are those of Li et al. (2023), appendix B.1."""

    # The frozen text encoder: a Hugging Face name or a folder.
    encoder: str = "google-bert/bert-base-uncased"
    encoder_layers: tuple[int, ...] = (12,)  # averaged over tokens; later layers are never run
    max_tokens: int = 512
    long_text_tokens: int = 512  # all that is read of a text longer than max_tokens

    # The network. Each branch has one view per attention head.
    d_model: int = 128
    d_ff: int = 512
    layers: int = 12
    path_heads: tuple[View, ...] = ("path",) * 4
    sibling_heads: tuple[View, ...] = ("sibling",) * 4
    classifier: tuple[int, ...] = (16,)
    dropout: float = 0.1
    max_nodes: int = 512

    # The paper's ablations. With neither attention, the layers are a plain Transformer's.
    interest: bool = True
    tag: bool = True
    text: bool = True
    gating: bool = True
    positions: bool = True  # level and sibling positions; the global one always stays
    path_attention: bool = True
    sibling_attention: bool = True

    # Additions to the paper.
    pre_norm: bool = False  # trains in a few epochs at a high learning rate
    standardise: bool = False  # z-scores in place of equation 1's GELU
    surface: bool = False  # length, case, neighbours and the like
    text_dropout: float = 0.0
    node_loss: float = 0.0  # the weight of a loss on each node's embedding, before any attention
    text_nodes_only: bool = (
        False  # the loss leaves out nodes without text, which are never positive
    )
    obey_headings: bool = False  # nothing under "Do not bring" is positive; too rare to be learnt
    boosting: float = 0.0  # the boosted trees' share of each logit; needs separate runs
    trees: int = 120

    # Training. Snapshots are one run's best epochs on validation, or the ends of separate runs.
    snapshots: int = 5
    separate_runs: bool = False
    epochs: int = 30  # the paper does not give it; 15 are too few on validation
    min_steps: int = 200  # a small project gets more epochs
    batch_size: int = 8
    learning_rate: float = 1e-4
    warmup: float = 0.1
    weight_decay: float = 0.01
    threshold: float | None = None  # on the mean probability; None is a majority vote at 0.5
    seed: int = 42


PAPER = Config()

BEST = replace(
    PAPER,
    encoder="sentence-transformers/all-mpnet-base-v2",
    encoder_layers=(3, 6),
    max_tokens=16,
    long_text_tokens=8,
    d_model=96,
    d_ff=192,
    layers=2,
    path_heads=("path", "before", "after", "page"),
    sibling_heads=("sibling", "tag_path"),
    dropout=0.0,
    max_nodes=192,
    interest=False,  # its embedding overfits; the surface features compare each node with it
    pre_norm=True,
    standardise=True,
    surface=True,
    text_dropout=0.4,
    node_loss=0.5,
    text_nodes_only=True,
    obey_headings=True,
    boosting=0.5,
    separate_runs=True,
    epochs=4,
    batch_size=4,
    learning_rate=1.5e-3,
    weight_decay=0.1,
    threshold=0.4,
)

PRESETS = {"paper": PAPER, "best": BEST}
