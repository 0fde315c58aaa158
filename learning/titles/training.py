"""Training a title model, whole or in parts that different workers can take."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from safetensors.numpy import load_file, save

from annotation.spans import Span, Title
from foundation.errors import Refused
from learning.errors import TooFewLabels
from learning.progress import Progress, between, silent
from learning.scoring import calibration_error, count_spans, is_judged, score_spans
from learning.titles import crf, routing, tags
from learning.titles.calibration import Calibration
from learning.titles.decoding import Scores, candidates
from learning.titles.features import Matcher, describe
from learning.titles.folds import FOLDS, assign_folds, fingerprint, types_in
from learning.titles.model import ALL, Route, TitleModel, route_name
from learning.titles.parses import Parse, Prediction, choose
from learning.titles.weights import Crfs

PRESETS = ("paper", "fast", "best")
MIN_TITLES = 10
MAX_TYPES = 64  # time grows with the square of this
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_ENCODER_PART = FOLDS
_ENCODER_COST = 10  # in CRFs, for the progress bar

Found = dict[int, list[Prediction]]
"""Candidate spans, by the title's position."""


def train(
    titles: Sequence[Title],
    preset: str = "best",
    *,
    matcher: Matcher | None = None,
    starter: TitleModel | None = None,
    types: Collection[str] | None = None,
    seed: int = 0,
    progress: Progress = silent,
) -> TitleModel:
    """Train every part in this process. `Training` describes the arguments."""
    training = Training(titles, preset, matcher=matcher, starter=starter, types=types, seed=seed)
    costs = [_ENCODER_COST if part == _ENCODER_PART else 1 for part in range(training.parts)]
    whole = sum(costs) + 0.5
    with TemporaryDirectory() as scratch:
        files = [Path(scratch, str(part)) for part in range(training.parts)]
        for part in reversed(range(training.parts)):  # a missing encoder should fail first
            stretch = (sum(costs[part + 1 :]) / whole, sum(costs[part:]) / whole)
            training.train_part(part, files[part], between(progress, *stretch))
        progress(sum(costs) / whole, "Scoring and calibrating")
        return training.assemble(files)


class Training:
    """Five CRFs, each with one fold left out, and for `best` an encoder.

    With a `starter`, the CRFs of `fast` and `best` go on from its weights, and keep those of its
    types that are in `types`. Otherwise the model knows only the types in `titles`.
    """

    def __init__(
        self,
        titles: Sequence[Title],
        preset: str = "best",
        *,
        matcher: Matcher | None = None,
        starter: TitleModel | None = None,
        types: Collection[str] | None = None,
        seed: int = 0,
    ) -> None:
        if preset not in PRESETS:
            raise Refused(f"The preset “{preset}” is unknown. Use one of {', '.join(PRESETS)}.")
        self.titles, self.preset, self.matcher, self.seed = titles, preset, matcher, seed
        self.starter = None if preset == "paper" else starter
        self.parts = FOLDS + (preset == "best")
        self._usable = [i for i, t in enumerate(titles) if t.spans is not None and t.text.strip()]
        usable = self._at(self._usable)
        useful = len({fingerprint(title.text) for title in usable if title.spans})
        if useful < MIN_TITLES:
            raise TooFewLabels(
                f"Training needs at least {MIN_TITLES} different titles with labelled terms, "
                f"and has {useful}. Label some more, then train again."
            )
        inherited = self.starter.types if self.starter else ()
        self.types = sorted(
            {*types_in(usable), *(label for label in inherited if types is None or label in types)}
        )
        if len(self.types) > MAX_TYPES:
            raise Refused(
                f"These titles have {len(self.types)} term types, and a model can learn "
                f"{MAX_TYPES}. Map them to fewer types."
            )
        self._fold = dict(zip(self._usable, assign_folds(usable), strict=True))
        self._options = routing.options(usable) if preset == "paper" else {}
        self._routes = sorted({ALL, *(r for routes in self._options.values() for r in routes)})
        known = self.starter.industries if self.starter else ()
        self._industries = sorted({*(title.industry for title in usable), *known})

    def train_part(self, part: int, file: Path, progress: Progress = silent) -> None:
        if part == _ENCODER_PART:
            arrays = self._train_encoder(progress)
        elif self.preset == "paper":
            arrays = self._train_melli(part, progress)
        else:
            arrays = self._train_crf(part, progress)
        file.write_bytes(save({name: np.ascontiguousarray(a) for name, a in arrays.items()}))

    def assemble(self, files: Sequence[Path]) -> TitleModel:
        """Join the parts, choose the routes, and score and calibrate on the folds left out."""
        parts = [load_file(file) for file in files]
        members = {
            route: [Crfs.from_arrays(part, route_name(route)) for part in parts[:FOLDS]]
            for route in self._routes
        }
        routes, found = self._route(members)
        calibration, parses = self._calibrated(found)
        held_out = [parses.get(position, Parse((), 0.0)) for position in range(len(self.titles))]
        encoder = None
        if self.preset == "best":
            encoder = parts[_ENCODER_PART]
            trial = encoder.pop("trial.emissions"), encoder.pop("trial.transitions")
            found = self._candidates(self._held(0), members[ALL][0], trial)
            calibration, parses = self._calibrated(found)
        inherited = self.starter.seen if self.starter else frozenset()
        return TitleModel(
            self.preset,
            self.types,
            self._industries,
            {route: Crfs.together(members[route]) for route in {ALL, *routes.values()}},
            routes,
            calibration,
            self._scores(parses),
            inherited | {fingerprint(title.text) for title in self._at(self._usable)},
            encoder,
            held_out,
        )

    def _at(self, positions: Sequence[int]) -> list[Title]:
        return [self.titles[position] for position in positions]

    def _held(self, fold: int) -> list[int]:
        return [position for position in self._usable if self._fold[position] == fold]

    def _rest(self, fold: int) -> list[Title]:
        return self._at([position for position in self._usable if self._fold[position] != fold])

    def _train_crf(self, fold: int, progress: Progress) -> dict[str, np.ndarray]:
        start = None
        if self.starter:
            start = self.starter.crfs[ALL].member(fold).retyped(self.starter.types, self.types)
        member = crf.fit(
            self._rest(fold),
            self.types,
            matcher=self.matcher,
            start=start,
            seed=self.seed * FOLDS + fold,
            progress=progress,
        )
        return member.arrays(route_name(ALL))

    def _train_melli(self, fold: int, progress: Progress) -> dict[str, np.ndarray]:
        from learning.titles import melli  # it imports scikit-learn, which takes a second

        titles = melli.completed(self._rest(fold), self.types, self.matcher)
        arrays: dict[str, np.ndarray] = {}
        for done, route in enumerate(self._routes):
            progress(done / len(self._routes), "Training the CRFs")
            own = [title for title in titles if route == ALL or title.industry in route]
            arrays |= melli.fit(own, self.types, self.matcher).arrays(route_name(route))
        return arrays

    def _train_encoder(self, progress: Progress) -> dict[str, np.ndarray]:
        progress(0, "Loading the encoder")
        from learning.titles.encoder import Encoder, FineTuning

        name = os.environ.get("TAGSHELF_TITLE_ENCODER") or ENCODER
        encoder = Encoder.pretrained(name, len(tags.names(self.types)), self.seed)
        batch = describe(self._at(self._usable), self.matcher, for_training=True)
        possible = tags.possible(batch.titles, batch.tokens, self.types)
        held = np.array([self._fold[position] == 0 for position in self._usable])
        tuning = FineTuning(encoder, batch, possible, self.seed, progress)
        tuning.trial(np.flatnonzero(~held))
        trial = {
            "trial.emissions": encoder.emissions(describe(self._at(self._held(0)), self.matcher)),
            "trial.transitions": encoder.transitions.copy(),
        }
        tuning.finish(np.flatnonzero(held))
        return encoder.arrays() | trial

    def _candidates(self, positions: list[int], crfs: Crfs, encoded: Scores | None = None) -> Found:
        batch = describe(self._at(positions), self.matcher)
        found = candidates(batch, crfs, self.types, encoded=encoded)
        return dict(zip(positions, found, strict=True))

    def _out_of_fold(self, members: list[Crfs], industry: str | None = None) -> Found:
        found: Found = {}
        for fold, member in enumerate(members):
            held = [p for p in self._held(fold) if industry in (None, self.titles[p].industry)]
            found |= self._candidates(held, member)
        return found

    def _route(self, members: dict[Route, list[Crfs]]) -> tuple[dict[str, Route], Found]:
        routes, found = {}, self._out_of_fold(members[ALL])
        for industry, options in self._options.items():
            tried = {r: self._out_of_fold(members[r], industry) for r in (ALL, *options)}
            counts = {
                route: [count_spans(self.titles[p], choose(s, True).spans) for p, s in rows.items()]
                for route, rows in tried.items()
            }
            if (route := routing.pick(counts)) != ALL:
                routes[industry] = route
                found |= tried[route]
        return routes, found

    def _is_new(self, position: int) -> bool:
        """A title that trained the starter would flatter the scores."""
        return not (self.starter and self.starter.has_seen(self.titles[position].text))

    def _outcomes(self, found: Found) -> list[tuple[float, bool]]:
        return [
            (span.confidence, Span(*span[:3]) in (self.titles[position].spans or ()))
            for position, spans in found.items()
            if self._is_new(position)
            for span in spans
            if is_judged(self.titles[position], Span(*span[:3]))
        ]

    def _calibrated(self, found: Found) -> tuple[Calibration, dict[int, Parse]]:
        chances, right = np.array(self._outcomes(found)).reshape(-1, 2).T
        prior = self.starter.calibration if self.starter else Calibration()
        calibration = prior.refit(chances, right)
        parses = {}
        for position, spans in found.items():
            scaled = calibration.apply(np.array([span.confidence for span in spans])).tolist()
            spans = [s._replace(confidence=c) for s, c in zip(spans, scaled, strict=True)]
            parses[position] = choose(spans, by_vote=self.preset == "paper")
        return calibration, parses

    def _scores(self, parses: dict[int, Parse]) -> dict[str, object]:
        shown = {p: list(parse.spans) for p, parse in parses.items() if self._is_new(p)}
        report = score_spans(self._at(list(shown)), shown.values()).as_dict()
        return report | {"calibration_error": round(calibration_error(self._outcomes(shown)), 4)}
