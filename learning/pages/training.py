"""Training TRENC and choosing its snapshots (Li et al., 2023, sections 4.3 and 5.1)."""

import copy
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from annotation.trees import Page
from learning import hardware
from learning.errors import TooFewLabels
from learning.pages.boosting import Booster
from learning.pages.config import BEST, Config
from learning.pages.inputs import Batch, Examples, prepare
from learning.pages.model import PageModel, as_stored, probabilities
from learning.pages.texts import interest_key
from learning.pages.trenc import Trenc
from learning.progress import Progress, between, silent
from learning.scoring import Counts

MIN_PAGES = 10
VALID_SHARE = 0.12
# Fine-tuning must learn a team's own rules, yet a few pages must not wipe out what the model knew.
TUNING_RATE = 7e-4
TAG_BOOST = 50  # such rules are often about tags, such as whether headings count
FULL_RATE_FROM = 20  # pages
FEWER_EPOCHS_FROM = 100  # pages


def train(
    pages: Sequence[Page],
    valid: Sequence[Page] | None = None,
    *,
    config: Config = BEST,
    cache: Path | None = None,
    start: PageModel | None = None,
    progress: Progress = silent,
) -> PageModel:
    """Train on the labelled pages, from scratch or from `start`, whose configuration then holds.

    Validation pages choose one run's snapshots; if there are none, some of `pages` are held out.
    Separate runs and fine-tuning choose nothing, so they learn from the validation pages too.
    """
    config = start.config if start else config
    pages, valid = ([p for p in part if p.positives is not None] for part in (pages, valid or ()))
    everything = [*pages, *valid]
    _check_enough(everything, 1 if start else MIN_PAGES, needs_positive=start is None)
    seen = {interest_key(page.interest) for page in everything}
    if start:
        # The boosted trees stay as they are, and the snapshots learn to correct them.
        examples = start.read(everything, cache, progress)
        tuned = separate_runs(examples, _for_tuning(start, len(everything)), start, progress)
        model = replace(start, snapshots=tuned, interests=sorted({*seen, *start.interests}))
    elif config.separate_runs:
        examples = prepare(everything, config, cache, progress)
        booster = Booster.fit(examples, config, progress) if config.boosting else None
        snapshots = separate_runs(examples, config, None, progress)
        model = PageModel(config, snapshots, sorted(seen), booster=booster)
    else:
        parts = (pages, valid) if pages and valid else hold_out(everything, config.seed)
        examples, held = (prepare(part, config, cache, progress) for part in parts)
        model = PageModel(config, best_epochs(examples, held, config, progress), sorted(seen))
    # Round the weights as they are stored, so that saving changes no prediction.
    for module in filter(None, [*model.snapshots, model.booster]):
        module.load_state_dict(as_stored(module))
    return replace(model, cache=cache)


def hold_out(pages: Sequence[Page], seed: int) -> tuple[list[Page], list[Page]]:
    """Set whole interests aside for validation or, where there are too few, single pages."""
    keys: list[object] = [interest_key(page.interest) for page in pages]
    if len(set(keys)) < 5:
        keys = list(range(len(pages)))
    groups = list(dict.fromkeys(keys))
    held = set(random.Random(seed).sample(groups, math.ceil(VALID_SHARE * len(groups))))
    kept = [page for page, key in zip(pages, keys, strict=True) if key not in held]
    return kept, [page for page, key in zip(pages, keys, strict=True) if key in held]


def separate_runs(
    examples: Examples, config: Config, start: PageModel | None, progress: Progress
) -> list[Trenc]:
    """Runs from different seeds differ more than one run's epochs, so their vote gains more."""
    networks: list[Trenc] = []
    for run in range(config.snapshots):
        torch.manual_seed(config.seed + run)
        network = copy.deepcopy(start.snapshots[run]) if start else _new_network(examples, config)
        stretch = between(progress, run / config.snapshots, (run + 1) / config.snapshots)
        for _ in _epochs(network, examples, config, stretch, TAG_BOOST if start else 1):
            pass
        networks.append(network)
    return networks


def best_epochs(
    examples: Examples, valid: Examples, config: Config, progress: Progress
) -> list[Trenc]:
    """The paper's snapshots: the epochs of one run that score highest on validation."""
    torch.manual_seed(config.seed)
    network = _new_network(examples, config)
    kept: list[tuple[float, int, Trenc]] = []
    for epoch in _epochs(network, examples, config, progress):
        kept.append((_f1(network, valid), epoch, copy.deepcopy(network)))
        kept = sorted(kept, reverse=True)[: config.snapshots]
    return [snapshot for _, _, snapshot in kept]


def _for_tuning(start: PageModel, pages: int) -> Config:
    return replace(
        start.config,
        snapshots=len(start.snapshots),
        learning_rate=TUNING_RATE * min(1, pages / FULL_RATE_FROM),
        epochs=6 if pages < FEWER_EPOCHS_FROM else 3,
        min_steps=12,
    )


def _check_enough(pages: Sequence[Page], least: int, *, needs_positive: bool) -> None:
    if len(pages) < least:
        raise TooFewLabels(
            f"Training needs at least {least} labelled {'page' if least == 1 else 'pages'}, and "
            f"has {len(pages)}. Label {least - len(pages)} more."
        )
    if needs_positive and not any(page.positives for page in pages):
        raise TooFewLabels(
            f"None of the {len(pages)} labelled pages has a product type marked, so there is "
            "nothing to learn. Label some pages that list products."
        )


def _new_network(examples: Examples, config: Config) -> Trenc:
    surface = torch.cat([piece.nodes.surface for piece in examples.pieces])
    network = Trenc(config, examples.vectors.shape[1], surface.shape[1])
    if config.standardise:
        network.embedding.text_scale.fit(examples.sample())
    if config.surface:
        network.embedding.surface_scale.fit(surface)
    return network.to(hardware.device())


def _epochs(
    network: Trenc, examples: Examples, config: Config, progress: Progress, tag_boost: int = 1
) -> Iterator[int]:
    """Train with AdamW and a linear schedule, pausing after each epoch."""
    per_epoch = math.ceil(len(examples.pieces) / config.batch_size)
    epochs = max(config.epochs, math.ceil(config.min_steps / per_epoch))
    total = epochs * per_epoch
    warmup = max(1, round(config.warmup * total))
    tags = [weights for name, weights in network.named_parameters() if "tags" in name]
    rest = [weights for name, weights in network.named_parameters() if "tags" not in name]
    groups: list[dict[str, Any]] = [
        {"params": rest},
        {"params": tags, "lr": tag_boost * config.learning_rate},
    ]
    optimiser = torch.optim.AdamW(
        groups, config.learning_rate, weight_decay=config.weight_decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / warmup, (total - step) / max(1, total - warmup))
    )
    for epoch in range(epochs):
        network.train()
        batches = torch.randperm(len(examples.pieces)).split(config.batch_size)
        for step, numbers in enumerate(batches, start=1):
            pieces = [examples.pieces[number] for number in numbers.tolist()]
            _loss(network, Batch.of(pieces, examples.vectors, hardware.device())).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            progress((epoch * per_epoch + step) / total, "Training")
        yield epoch


def _loss(network: Trenc, batch: Batch) -> Tensor:
    """Binary cross-entropy, summed over a tree's nodes and averaged over the trees."""
    config, nodes = network.config, batch.nodes
    with hardware.mixed_precision():
        logits, node_logits = network(batch)
    counted = (batch.own & nodes.has_text if config.text_nodes_only else batch.own).float()
    loss = binary_cross_entropy_with_logits(logits, nodes.labels, counted, reduction="sum")
    if node_logits is not None:
        alone = binary_cross_entropy_with_logits(
            node_logits, nodes.labels, counted, reduction="sum"
        )
        loss = loss + config.node_loss * alone
    return loss / len(batch.sizes)


def _f1(network: Trenc, examples: Examples) -> float:
    counts = Counts()
    for piece, found in zip(examples.pieces, probabilities([network], examples), strict=True):
        own = slice(piece.context, None)
        predicted = (found[own, 0] > 0.5) & piece.nodes.has_text[own]
        gold = piece.nodes.labels[own].bool()
        counts += Counts(
            *(int(x.sum()) for x in (gold & predicted, predicted & ~gold, gold & ~predicted))
        )
    return counts.f1
