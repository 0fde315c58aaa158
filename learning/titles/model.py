"""A trained title model: parsing, saving and loading."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors.numpy import load_file, save

from annotation.spans import Title
from learning import folders
from learning.progress import Progress, silent
from learning.scoring import GATE
from learning.titles.calibration import Calibration
from learning.titles.decoding import candidates
from learning.titles.features import Matcher, describe
from learning.titles.folds import fingerprint
from learning.titles.parses import Parse, choose
from learning.titles.weights import Crfs

if TYPE_CHECKING:
    from learning.titles.encoder import Encoder

KIND = "titles"
FORMAT = 1  # raise it when the tokenizer, the features or the word classes change
_CHUNK = 256  # titles parsed together: enough to keep numpy busy, few enough to stay in cache

Route = tuple[str, ...]
"""The industries whose titles a model trained on. Empty means all of them."""
ALL: Route = ()


def route_name(route: Route) -> str:
    return "crfs" + "".join(f"-{industry.encode().hex()}" for industry in route)


@dataclass(eq=False)
class TitleModel:
    preset: str
    types: list[str]
    industries: list[str]
    crfs: dict[Route, Crfs]
    routes: dict[str, Route] = field(default_factory=dict)
    calibration: Calibration = field(default_factory=Calibration)
    scores: dict[str, Any] = field(default_factory=dict)
    seen: frozenset[int] = frozenset()
    encoder_arrays: dict[str, np.ndarray] | None = None
    held_out: list[Parse] = field(default_factory=list)
    """Each training title as parsed by a CRF that never saw it. Not saved."""

    @property
    def passes_gate(self) -> bool:
        return self.scores["f1"] > GATE

    def has_seen(self, text: str) -> bool:
        """Whether this title, in any letter case, trained the model or the starter behind it."""
        return fingerprint(text) in self.seen

    def parse(
        self,
        titles: Sequence[Title],
        matcher: Matcher | None = None,
        *,
        types: Collection[str] | None = None,
        progress: Progress = silent,
    ) -> list[Parse]:
        """Parse titles, ignoring any labels on them. `types` limits the types that come back."""
        by_route = defaultdict(list)
        for position, title in enumerate(titles):
            by_route[self.routes.get(title.industry, ALL)].append(position)
        parses: dict[int, Parse] = {}
        for route, positions in by_route.items():
            for start in range(0, len(positions), _CHUNK):
                progress(len(parses) / len(titles), "Parsing titles")
                chunk = positions[start : start + _CHUNK]
                batch = describe([titles[position] for position in chunk], matcher, self.industries)
                encoder = self._encoder
                encoded = (encoder.emissions(batch), encoder.transitions) if encoder else None
                found = candidates(batch, self.crfs[route], self.types, self.calibration, encoded)
                for position, spans in zip(chunk, found, strict=True):
                    if types is not None:
                        spans = [span for span in spans if span.label in types]
                    parses[position] = choose(spans, by_vote=self.preset == "paper")
        return [parses[position] for position in range(len(titles))]

    @cached_property
    def _encoder(self) -> "Encoder | None":
        if not self.encoder_arrays:
            return None
        from learning.titles.encoder import Encoder

        return Encoder.from_arrays(self.encoder_arrays)

    def save(self, folder: Path) -> None:
        details = {
            "preset": self.preset,
            "types": self.types,
            "industries": self.industries,
            "routes": self.routes,
            "calibration": self.calibration,
            "scores": self.scores,
        }
        arrays: dict[str, Any] = {"seen": np.array(sorted(self.seen), dtype=np.uint64)}
        for route, crfs in self.crfs.items():
            arrays |= crfs.arrays(route_name(route))
        with folders.writing(folder, KIND, FORMAT, details) as draft:
            np.savez_compressed(draft / "crfs.npz", **arrays)
            if self.encoder_arrays:
                (draft / "encoder.safetensors").write_bytes(save(self.encoder_arrays))

    @classmethod
    def load(cls, folder: Path) -> "TitleModel":
        details = folders.read(folder, KIND, FORMAT)
        routes = {industry: tuple(route) for industry, route in details["routes"].items()}
        with np.load(folder / "crfs.npz", allow_pickle=False) as arrays:
            crfs = {r: Crfs.from_arrays(arrays, route_name(r)) for r in {ALL, *routes.values()}}
            seen = frozenset(arrays["seen"].tolist())
        return cls(
            details["preset"],
            details["types"],
            details["industries"],
            crfs,
            routes,
            Calibration(*details["calibration"]),
            details["scores"],
            seen,
            load_file(folder / "encoder.safetensors") if details["preset"] == "best" else None,
        )
