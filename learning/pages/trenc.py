"""TRENC (Li et al., 2023, section 4). N nodes, D model width, E embedding width, H heads."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from learning.pages.config import Config, View
from learning.pages.inputs import TAGS, Batch


class Gate(nn.Module):
    """Equation 2: g(x1, x2) = sigmoid(W1 x1 + W2 x2 + b)."""

    def __init__(self, d_model: int) -> None:
        super().__init__()
        self.w1 = nn.Linear(d_model, d_model, bias=False)
        self.w2 = nn.Linear(d_model, d_model)

    def forward(self, x1: Tensor, x2: Tensor) -> Tensor:
        return torch.sigmoid(self.w1(x1) + self.w2(x2))


class Standardiser(nn.Module):
    """Z-scores by the statistics of the first training data. Fine-tuning leaves them alone."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("deviation", torch.ones(width))

    def fit(self, rows: Tensor) -> None:
        self.mean.copy_(rows.float().mean(dim=0))
        # Some dimensions never vary.
        self.deviation.copy_(rows.float().std(dim=0, correction=0).clamp(min=0.02))

    def forward(self, rows: Tensor) -> Tensor:
        return (rows - self.mean.to(rows.dtype)).div_(self.deviation.to(rows.dtype))


class NodeEmbedding(nn.Module):
    """Section 4.1: text, interest and tag become one vector e."""

    def __init__(self, config: Config, text_width: int, surface_width: int) -> None:
        super().__init__()
        self.config = config
        d_model = config.d_model
        self.text_scale = Standardiser(text_width)
        self.w_seq = nn.Linear(text_width, d_model, bias=False)
        self.gate = Gate(d_model) if config.interest and config.gating else None
        self.tags = nn.Embedding(len(TAGS), d_model)
        self.w_emb = nn.Linear(2 * d_model, d_model)
        if config.surface:
            self.surface_scale = Standardiser(surface_width)
            self.w_surface = nn.Linear(surface_width, d_model)
            self.parent_tags = nn.Embedding(len(TAGS), d_model)
            for table in (self.tags, self.parent_tags):
                nn.init.normal_(table.weight, std=0.3)

    def sequence(self, means: Tensor) -> Tensor:
        """Equation 1, from the mean of the token embeddings."""
        x = self.text_scale(means) if self.config.standardise else functional.gelu(means.float())
        rate = self.config.text_dropout if self.training else 0.0
        if rate:
            x = x.mul_(_kept(x, rate))
        return self.w_seq(x if torch.is_autocast_enabled(x.device.type) else x.float()) / (1 - rate)

    def forward(self, batch: Batch) -> Tensor:
        config, nodes = self.config, batch.nodes
        t = self.tags(nodes.tags)  # (N, D)
        s = self.sequence(batch.texts) if config.text else torch.zeros_like(t)  # (N, D)
        if config.interest:
            sizes = torch.tensor(batch.sizes, device=t.device)
            c = self.sequence(batch.interests).repeat_interleave(sizes, dim=0)  # (N, D)
            s = s + (self.gate(c, s) * c if self.gate else c)
        if config.surface:
            t = t + self.parent_tags(nodes.parent_tags)
        if not config.tag:
            t = torch.zeros_like(t)
        if config.surface:
            t = t + self.w_surface(self.surface_scale(nodes.surface))
        return self.w_emb(torch.cat([s, t], dim=-1)).float()  # (N, D)


class Branch(nn.Module):
    """A Transformer encoder block whose attention is masked (equations 3 to 5)."""

    def __init__(self, config: Config, heads: int) -> None:
        super().__init__()
        d_model = config.d_model
        self.heads, self.pre_norm = heads, config.pre_norm
        self.w_qkv = nn.Linear(d_model, 3 * d_model)
        self.w_out = nn.Linear(d_model, d_model)
        self.feed_forward = _mlp([d_model, config.d_ff, d_model])
        self.norm1, self.norm2 = nn.LayerNorm(d_model), nn.LayerNorm(d_model)
        self.dropout = nn.Dropout(config.dropout)

    def attend(self, h: Tensor, masks: Sequence[Tensor]) -> Tensor:
        qkv = self.w_qkv(h).float().view(1, len(h), 3, self.heads, -1)  # (1, N, 3, H, D / H)
        pieces = qkv.split([mask.shape[-1] for mask in masks], dim=1)
        outputs = []
        with torch.autocast(h.device.type, enabled=False):
            for piece, mask in zip(pieces, masks, strict=True):
                q, k, v = piece.transpose(1, 3).unbind(dim=2)  # (1, H, n, D / H) each
                attended = functional.scaled_dot_product_attention(q, k, v, mask)
                outputs.append(attended[0].transpose(0, 1).flatten(1))  # (n, D)
        return self.w_out(torch.cat(outputs))  # (N, D)

    def forward(self, h: Tensor, masks: Sequence[Tensor]) -> Tensor:
        if self.pre_norm:
            h = h + self.dropout(self.attend(self.norm1(h), masks))
            return h + self.dropout(self.feed_forward(self.norm2(h)))
        h = self.norm1(h + self.dropout(self.attend(h, masks)))
        return self.norm2(h + self.dropout(self.feed_forward(h)))


class TrencLayer(nn.Module):
    """Section 4.2.3: a path branch and a sibling branch, blended by a gate."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        branches = {name: Branch(config, len(heads)) for name, heads in views(config).items()}
        self.branches = nn.ModuleDict(branches)
        self.gate = Gate(config.d_model) if config.gating and len(branches) == 2 else None

    def forward(
        self, h: Tensor, positions: dict[str, Tensor], masks: dict[str, list[Tensor]]
    ) -> Tensor:
        outputs = [
            branch(h + positions[name] if name in positions else h, masks[name])  # equation 6
            for name, branch in self.branches.items()
        ]
        if len(outputs) == 1:
            return outputs[0]
        h_path, h_sibling = outputs  # (N, D) each
        g = self.gate(h_path, h_sibling).float() if self.gate else 0.5
        return torch.lerp(h_sibling, h_path, g)  # equation 7: g h_path + (1 - g) h_sibling


class Trenc(nn.Module):
    """With no layers, this is the paper's MLP baseline."""

    sinusoids: Tensor

    def __init__(self, config: Config, text_width: int, surface_width: int) -> None:
        super().__init__()
        self.config = config
        d_model = config.d_model
        self.widths = text_width, surface_width
        self.embedding = NodeEmbedding(config, text_width, surface_width)
        self.register_buffer("sinusoids", sinusoids(config.max_nodes, d_model), persistent=False)
        self.w_global, self.w_level, self.w_sibling = (
            nn.Linear(d_model, d_model, bias=False) for _ in range(3)
        )
        self.dropout = nn.Dropout(config.dropout)
        self.layers = nn.ModuleList(TrencLayer(config) for _ in range(config.layers))
        self.norm = nn.LayerNorm(d_model) if config.pre_norm else nn.Identity()
        self.classifier = _mlp([d_model, *config.classifier, 1])
        self.node_classifier = _mlp([d_model, d_model, 1]) if config.node_loss else None

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor | None]:
        """Logits (N,), and in training those that the node loss reads."""
        h = e = self.embedding(batch)  # (N, D)
        if self.layers:
            h = self.dropout(e + self.w_global(self._position(batch.order)))
            positions = {}
            if self.config.positions:
                positions["path"] = self.w_level(self._position(batch.nodes.levels))
                positions["sibling"] = self.w_sibling(self._position(batch.nodes.ranks))
            masks = {name: batch.masks(heads) for name, heads in views(self.config).items()}
            for layer in self.layers:
                h = layer(h, positions, masks)
        logits = self.classifier(self.norm(h))[:, 0].float()
        if batch.advised:
            logits = torch.lerp(logits, batch.nodes.advice, self.config.boosting)
        if self.training and self.node_classifier:
            return logits, self.node_classifier(e)[:, 0].float()
        return logits, None

    def _position(self, indices: Tensor) -> Tensor:
        return self.sinusoids[indices.clamp(max=len(self.sinusoids) - 1)]


def views(config: Config) -> dict[str, tuple[View, ...]]:
    """The branches that a layer has, each with the views of its heads."""
    branches: dict[str, tuple[View, ...]] = {}
    if config.path_attention:
        branches["path"] = config.path_heads
    if config.sibling_attention:
        branches["sibling"] = config.sibling_heads
    page: View = "page"
    return branches or {"plain": (page,) * len(config.path_heads)}


def sinusoids(length: int, width: int) -> Tensor:
    """The positional encoding of Vaswani et al. (2017): (length, width)."""
    angles = torch.arange(length)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)


def _kept(x: Tensor, rate: float) -> Tensor:
    """A dropout mask from one random byte a value. torch's own took a sixth of all training."""
    words = torch.empty(x.numel() // 8 + 1, dtype=torch.int64, device=x.device)
    noise = words.random_(-(2**63), None).view(torch.uint8)[: x.numel()].view_as(x)
    return noise >= round(256 * rate)


def _mlp(widths: Sequence[int]) -> nn.Sequential:
    layers = [m for sizes in pairwise(widths) for m in (nn.Linear(*sizes), nn.ReLU())]
    return nn.Sequential(*layers[:-1])
