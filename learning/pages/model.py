"""A trained page model: TRENC snapshots that vote, and the folder that holds them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn

from annotation.trees import Page
from foundation.errors import Refused
from learning import folders, hardware
from learning.pages import rules
from learning.pages.boosting import Booster
from learning.pages.config import Config
from learning.pages.inputs import Batch, Examples, prepare
from learning.pages.outline import Outline
from learning.pages.predictions import Prediction, vote
from learning.pages.starter import FORMAT, KIND
from learning.pages.trenc import Trenc
from learning.progress import Progress, silent

WEIGHTS = "snapshots.safetensors"
BOOSTER = "booster.safetensors"
NODES_AT_ONCE = 20_000  # bounds the memory that embeddings take
PIECES_PER_BATCH = 8


@dataclass
class PageModel:
    config: Config
    snapshots: list[Trenc]
    interests: list[str]  # every one that it, or a model it started from, has seen
    cache: Path | None = None
    credit: str = ""  # for public training data; fine-tuning passes it on
    booster: Booster | None = None

    def predict(self, pages: Sequence[Page], progress: Progress = silent) -> list[Prediction]:
        """One prediction per page. Raises EncoderUnavailable if it needs the encoder in vain."""
        predictions: list[Prediction] = []

        def report(*_: object) -> None:
            progress(len(predictions) / len(pages), "Labelling pages")

        for chunk in _chunks(pages):
            predictions += self._predict_prepared(chunk, self.read(chunk, self.cache, report))
            report()
        return predictions

    def _predict_prepared(self, pages: Sequence[Page], examples: Examples) -> list[Prediction]:
        opinions: list[dict[int, list[float]]] = [{} for _ in pages]
        found = probabilities(self.snapshots, examples)
        for piece, rows in zip(examples.pieces, found, strict=True):
            nodes = pages[piece.page].nodes
            own = zip(piece.nodes.places.tolist(), rows.tolist(), strict=True)
            for place, row in list(own)[piece.context :]:
                if nodes[place].text.strip():
                    opinions[piece.page][nodes[place].id] = row
        return [self._decide(*pair) for pair in zip(pages, opinions, strict=True)]

    def _decide(self, page: Page, opinions: dict[int, list[float]]) -> Prediction:
        if self.config.obey_headings:
            places = rules.forbidden(page.nodes, Outline.of(page.nodes))
            for node in opinions.keys() & {page.nodes[place].id for place in places}:
                opinions[node] = [0.0] * len(self.snapshots)
        return vote(page, opinions, self.config.threshold)

    def read(self, pages: Sequence[Page], cache: Path | None, progress: Progress) -> Examples:
        """Pages as the snapshots take them."""
        examples = prepare(pages, self.config, cache, progress)
        if examples.vectors.shape[1] != self.snapshots[0].widths[0]:
            raise Refused(
                f"The encoder {self.config.encoder} is not the one that this model was trained "
                "on. Put that one back, or train the model again."
            )
        return self.booster.advise(examples) if self.booster else examples

    def save(self, folder: Path) -> None:
        details = {
            "config": asdict(self.config),
            "widths": self.snapshots[0].widths,
            "snapshots": len(self.snapshots),
            "interests": self.interests,
            "credit": self.credit,
        }
        with folders.writing(folder, KIND, FORMAT, details) as draft:
            (draft / WEIGHTS).write_bytes(save(as_stored(nn.ModuleList(self.snapshots))))
            if self.booster:
                (draft / BOOSTER).write_bytes(save(as_stored(self.booster)))

    @classmethod
    def load(cls, folder: Path, cache: Path | None = None) -> "PageModel":
        details = folders.read(folder, KIND, FORMAT)
        try:
            settings = details["config"]
            tuples = {key: tuple(value) for key, value in settings.items() if type(value) is list}
            config = Config(**settings | tuples)
            snapshots = [Trenc(config, *details["widths"]) for _ in range(details["snapshots"])]
            networks = nn.ModuleList(snapshots)
            networks.load_state_dict(load((folder / WEIGHTS).read_bytes()))
            booster = Booster(config, details["widths"][0]) if config.boosting else None
            if booster:
                booster.load_state_dict(load((folder / BOOSTER).read_bytes()))
            interests = list(details["interests"])
        except (AttributeError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
            raise Refused(
                f"The model in {folder} is damaged: its settings do not fit its weights. "
                "Copy the folder again, or train the model again."
            ) from error
        networks.to(hardware.device())
        return cls(config, snapshots, interests, cache, details.get("credit", ""), booster)


def as_stored(module: nn.Module) -> dict[str, Tensor]:
    """Its weights, with float32 rounded to float16 to halve the files."""
    weights = module.state_dict().items()
    return {k: v.cpu().half() if v.dtype == torch.float32 else v.cpu() for k, v in weights}


@torch.inference_mode()
def probabilities(networks: Sequence[Trenc], examples: Examples) -> list[Tensor]:
    """For each piece, (nodes, networks)."""
    found: list[Tensor] = []
    for network in networks:
        network.eval()
    for start in range(0, len(examples.pieces), PIECES_PER_BATCH):
        pieces = examples.pieces[start : start + PIECES_PER_BATCH]
        batch = Batch.of(pieces, examples.vectors, hardware.device())
        with hardware.mixed_precision():
            logits = torch.stack([network(batch)[0] for network in networks], dim=1)
        found += logits.sigmoid().cpu().split(batch.sizes)
    return found


def _chunks(pages: Sequence[Page]) -> list[list[Page]]:
    chunks: list[list[Page]] = []
    size = NODES_AT_ONCE
    for page in pages:
        if size >= NODES_AT_ONCE:
            chunks.append([])
            size = 0
        chunks[-1].append(page)
        size += len(page.nodes)
    return chunks
