"""What retraining does for titles and pages alike: skipping, storing and reporting."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from annotation.models import Project
from jobs.running import Run
from learning import storage, versions
from learning.datasets import Dataset, Example
from learning.evaluation import Predictions, judge
from learning.loading import Loaded
from learning.models import ModelVersion, Slot


class Outcome(NamedTuple):
    """`version` is None if nothing was trained."""

    message: str
    version: ModelVersion | None = None


class Trial(NamedTuple):
    """What the new model and the one in use say of labelled items that they have not seen."""

    examples: list[Example]
    own: Predictions
    rival: Loaded
    rivals: Predictions


def unchanged(project: Project, slot: Slot, digest: str) -> Outcome | None:
    """Training on the same data again would give the same model."""
    latest = project.versions.filter(slot=slot).first()
    if not latest or latest.data_digest != digest or latest.state == ModelVersion.State.DAMAGED:
        return None
    held = f" It is held back. {latest.note}" if latest.state == ModelVersion.State.HELD else ""
    return Outcome(f"Nothing has changed since {latest} ({slot}).{held}")


def conclude(
    run: Run,
    project: Project,
    slot: Slot,
    save: Callable[[Path], None],
    data: Dataset,
    digest: str,
    trial: Trial,
) -> Outcome:
    """Store a trained model as a version, which goes live if it has earned that."""
    verdict = judge(trial.examples, trial.own, trial.rivals, trial.rival.name, project.kind)
    with storage.scratch() as scratch:
        save(scratch / "model")
        folder = storage.store(scratch / "model")
    rival = trial.rival.version
    if rival:
        versions.add_predictions(rival, trial.rivals)
    version = versions.add(project, slot, folder, data, digest, trial.own, verdict, rival)
    is_live = version.state == ModelVersion.State.LIVE
    fate = "is live" if is_live else f"is held back, and {trial.rival.name} stays in use"
    message = f"Version {version.number} ({slot}) {fate}. {version.note}"
    run.log(message)
    return Outcome(message, version)
