"""Retraining a project's title models. Only jobs import this module."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from annotation.labels import Value
from annotation.models import Project
from annotation.spans import Title
from foundation.errors import Refused
from jobs.queueing import enqueue
from jobs.running import Run
from learning import datasets, loading, storage, suspects
from learning.datasets import Dataset, Example
from learning.errors import EncoderUnavailable, TooFewLabels
from learning.evaluation import ENOUGH_TITLES
from learning.models import Slot, StoredFolder
from learning.retraining.analysis import LEAST_TO_ANALYSE
from learning.retraining.outcome import Outcome, Trial, conclude, unchanged
from learning.titles import analysis
from learning.titles.folds import FOLDS
from learning.titles.model import TitleModel
from learning.titles.starter import load_starter, starter_has_seen
from learning.titles.training import Training
from learning.values import plain_label
from termbase.dictionaries import dictionary_of, matcher_for
from termbase.matcher import Matcher

MOST_TITLES = 20_000  # the newest; time grows with every title, and accuracy hardly does by then
FAN_OUT_FROM = 2000  # with fewer titles, a fold takes less time than handing it out
MOST_CROSS_VALIDATED = 500

Between = tuple[float, float]


def retrain(
    run: Run, project: Project, slots: Sequence[Slot], analyse: bool = False
) -> list[Outcome]:
    """Train the slots in order. Each version goes live as soon as it is ready.

    `analyse` also has the plots of the labels drawn, by another worker while `best` trains.
    """
    run.progress(0, "Reading the labels")
    data = datasets.newest(datasets.split(project, starter_has_seen), MOST_TITLES, run.log)
    types = list(project.term_types.values_list("code", flat=True))
    digest = data.digest(types, dictionary_of(project).revision)
    ends = [0.02, 0.1, 1] if len(slots) > 1 else [0.02, 1]
    outcomes = []
    for number, slot in enumerate(slots):
        between = ends[number], ends[number + 1]
        try:
            outcome = unchanged(project, slot, digest) or _train_slot(
                run, project, slot, data, digest, types, between
            )
        except EncoderUnavailable as problem:
            outcome = Outcome(f"{problem} The fast model, which needs no encoder, carries on.")
            run.log(outcome.message)
        except TooFewLabels as problem:
            kept = f" ({len(data.evaluation)} more are kept for evaluation.)"
            raise Refused(f"{problem}{kept if data.evaluation else ''}") from problem
        outcomes.append(outcome)
        if analyse and number == 0 and len(data.training) >= LEAST_TO_ANALYSE["titles"]:
            enqueue("learning.analyse", project.pk)
    return outcomes


def _train_slot(
    run: Run,
    project: Project,
    slot: Slot,
    data: Dataset,
    digest: str,
    types: list[str],
    between: Between,
) -> Outcome:
    titles, matcher = [example.title for example in data.training], matcher_for(project)
    training = Training(titles, slot.value, matcher=matcher, starter=load_starter(), types=types)
    small = len(data.evaluation) < ENOUGH_TITLES
    if small and slot == Slot.BEST:
        return Outcome(
            f"The best model trains once {ENOUGH_TITLES} titles are kept for evaluation "
            f"({len(data.evaluation)} so far). They gather as you label."
        )
    start, end = between
    model = _fit(run, training, types, (start, start + 0.9 * (end - start)))

    run.progress(start + 0.9 * (end - start), f"Scoring the {slot} model")
    trial = list(data.evaluation)
    own = _predict(model, trial, matcher, types)
    if small:  # each training title was left out of one fold, and is scored by that fold's CRF
        pairs = zip(data.training, model.held_out, strict=True)
        fair = [(e, parse) for e, parse in pairs if not starter_has_seen(e.text)]
        for example, parse in fair[-MOST_CROSS_VALIDATED:]:
            trial.append(example)
            own[example.item_id] = plain_label(parse)
    rival = loading.title_model(project, slot, run.log)
    unseen = [example for example in trial if not rival.model.has_seen(example.text)]
    rivals = _predict(rival.model, unseen, matcher, types)

    found = [
        suspects.of_title(data.training[s.position], model.held_out[s.position], s)
        for s in analysis.suspects(titles, model.held_out)
    ]
    suspects.replace(project, found)
    return conclude(run, project, slot, model.save, data, digest, Trial(trial, own, rival, rivals))


def _predict(
    model: TitleModel, examples: Sequence[Example], matcher: Matcher, types: list[str]
) -> dict[int, Value]:
    parses = model.parse([example.title for example in examples], matcher, types=types)
    return {e.item_id: plain_label(parse) for e, parse in zip(examples, parses, strict=True)}


def _fit(run: Run, training: Training, types: list[str], between: Between) -> TitleModel:
    start, end = between
    middle = start + 0.85 * (end - start) if training.parts > FOLDS else start

    def train_here(part: int, file: Path, low: float, high: float) -> None:
        def report(done: float, stage: str) -> None:
            run.progress(low + done * (high - low), f"{stage} ({training.preset} model)")

        training.train_part(part, file, report)

    with storage.scratch() as scratch:
        files = [scratch / str(part) for part in range(training.parts)]
        if training.parts > FOLDS:  # the encoder comes first, since it may be unavailable
            train_here(FOLDS, files[FOLDS], start, middle)
        if len(training.titles) >= FAN_OUT_FROM:
            files[:FOLDS] = _share_out_folds(run, training, types, scratch, (middle, end))
        else:
            step = (end - middle) / FOLDS
            for fold in range(FOLDS):
                train_here(fold, files[fold], middle + fold * step, middle + (fold + 1) * step)
        return training.assemble(files)


def _share_out_folds(
    run: Run, training: Training, types: list[str], scratch: Path, between: Between
) -> list[Path]:
    """Labels change while folds wait, so every worker gets the same snapshot from the storage."""
    run.progress(between[0], f"Training the CRFs ({training.preset} model)")
    assert isinstance(training.matcher, Matcher)
    snapshot = {
        "preset": training.preset,
        "types": types,
        "titles": training.titles,
        "terms": _terms_in(training.titles, training.matcher),
    }
    (scratch / "snapshot").mkdir()
    (scratch / "snapshot/data.json").write_text(json.dumps(snapshot, default=sorted), "ascii")
    stored = storage.store(scratch / "snapshot")
    try:
        parts = [{"snapshot": stored.pk, "fold": fold} for fold in range(FOLDS)]
        results = run.fan_out("learning.fold", parts, between)
    finally:
        storage.discard(stored)
    return [storage.collect(pk, scratch / f"fold-{pk}") / "fold" for pk in results]


def _terms_in(titles: Iterable[Title], matcher: Matcher) -> list[tuple[str, str]]:
    found = {match.key: match.types for title in titles for match in matcher.find_all(title.text)}
    return [(key, label) for key, labels in found.items() for label in labels]


def train_fold(run: Run, snapshot: int, fold: int) -> int:
    """Train one fold of a stored snapshot, and return the id of the folder that holds it."""
    with storage.scratch() as scratch:
        source = storage.download(StoredFolder.objects.get(pk=snapshot), scratch / "snapshot")
        data = json.loads((source / "data.json").read_bytes())
        titles = [datasets.title_from(*row) for row in data["titles"]]
        matcher = Matcher(data["terms"], folded=True)
        training = Training(
            titles, data["preset"], matcher=matcher, starter=load_starter(), types=data["types"]
        )
        (scratch / "result").mkdir()
        training.train_part(fold, scratch / "result/fold", run.progress)
        return storage.store(scratch / "result").pk
