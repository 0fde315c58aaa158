"""The life of a model version. It becomes live by one transaction, after its files are stored."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from annotation.models import Project
from annotation.webhooks.events import emit
from foundation.errors import Conflict, Refused
from jobs.queueing import enqueue
from learning import storage
from learning.datasets import Dataset
from learning.evaluation import Predictions, Verdict
from learning.models import ModelVersion, Slot, StoredFolder, VersionDetail

State = ModelVersion.State

KEPT_PER_SLOT = 5  # besides the live version and the one that a rollback would bring back


def live(project: Project, slot: str) -> ModelVersion | None:
    return project.versions.filter(slot=slot, state=State.LIVE).select_related("folder").first()


def leading(project: Project) -> ModelVersion | None:
    """The version that answers when accuracy matters most."""
    return live(project, Slot.BEST) or live(project, Slot.FAST)


def predecessor(version: ModelVersion) -> ModelVersion | None:
    """The version that a rollback of this one would bring back."""
    replaced = _in_slot(version).filter(state=State.REPLACED, folder__isnull=False)
    return replaced.order_by("-promoted").first()


def add(
    project: Project,
    slot: Slot,
    folder: StoredFolder,
    data: Dataset,
    digest: str,
    predictions: Predictions,
    verdict: Verdict,
    rival: ModelVersion | None,
) -> ModelVersion:
    """Record a trained model, and make it live if the verdict against `rival` says so."""
    evaluated = {example.item_id for example in data.evaluation}
    with transaction.atomic():
        _lock(project.pk)
        version = project.versions.create(
            number=(project.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
            slot=slot,
            note=verdict.reason,
            folder=folder,
            labels=len(data.training),
            last_annotation=data.last_annotation,
            data_digest=digest,
            scores=verdict.scores.as_dict() if verdict.scores else None,
            cross_validated=bool(predictions.keys() - evaluated),
        )
        VersionDetail.objects.create(
            version=version,
            annotations=[example.annotation_id for example in data.training],
            predictions=predictions,
        )
        if verdict.goes_live and live(project, slot) in (None, rival):
            _make_live(version)
        elif verdict.goes_live:
            _set(version, note=f"{verdict.reason} Another version went live meanwhile.")
    prune(project, slot)
    return version


def add_predictions(version: ModelVersion, predictions: Predictions) -> None:
    """Keep what a version says of newer items, so that later ones can be compared with it."""
    detail = VersionDetail.objects.filter(version=version)
    for earlier in detail.values_list("predictions", flat=True):
        detail.update(predictions=earlier | {str(pk): v for pk, v in predictions.items()})


def predictions_of(version: ModelVersion) -> Predictions:
    """Empty once the version has been pruned."""
    rows = VersionDetail.objects.filter(version=version).values_list("predictions", flat=True)
    stored: Mapping[str, Any] = rows.first() or {}
    return {int(pk): value for pk, value in stored.items()}


def promote(version: ModelVersion, user: User) -> None:
    """Make a version live on an admin's word, whatever it scored."""
    with transaction.atomic():
        _lock(version.project_id)
        version.refresh_from_db()
        if not version.has_files:
            raise Refused(f"The files of {version} have been pruned. Retrain to make a new one.")
        if version.state == State.DAMAGED:  # the next worker to load it checks its files again
            _set(version, note="It was damaged once, and has been promoted again.")
        if version.state != State.LIVE:
            _make_live(version, user)


def roll_back(version: ModelVersion, user: User) -> None:
    """Take a live version out of use, in favour of the one before it if there is one."""
    if not _withdraw(version, State.ROLLED_BACK, version.note, user):
        raise Conflict(f"Only a live version can be rolled back, and {version} is not live.")


def mark_damaged(version: ModelVersion, problem: str) -> None:
    _withdraw(version, State.DAMAGED, f"{problem} Retrain, or restore the file and promote it.")


def prune(project: Project, slot: str) -> None:
    """Remove the files and predictions of old versions. Their scores stay."""
    with transaction.atomic():
        _lock(project.pk)
        current = live(project, slot)
        needed = [v.pk for v in (current, current and predecessor(current)) if v]
        spare = project.versions.filter(slot=slot, folder__isnull=False).exclude(pk__in=needed)
        old = list(spare.select_related("folder")[KEPT_PER_SLOT:])
        VersionDetail.objects.filter(version__in=old).delete()
        project.versions.filter(pk__in=[version.pk for version in old]).update(folder=None)
    for version in old:
        assert version.folder
        storage.discard(version.folder)


def _withdraw(version: ModelVersion, state: State, note: str, user: User | None = None) -> bool:
    with transaction.atomic():
        _lock(version.project_id)
        version.refresh_from_db()
        if version.state != State.LIVE:
            return False
        _set(version, state=state, note=note)
        if earlier := predecessor(version):
            _make_live(earlier, user)
        else:
            enqueue("learning.prelabel", version.project_id)
    return True


def _make_live(version: ModelVersion, user: User | None = None) -> None:
    _in_slot(version).filter(state=State.LIVE).update(state=State.REPLACED)
    _set(version, state=State.LIVE, promoted=timezone.now(), promoted_by=user)
    facts = {
        "version": version.number,
        "slot": version.slot,
        "f1": version.f1,
        "labels": version.labels,
        "promoted_by": user.get_username() if user else None,
    }
    emit(version.project_id, "model.promoted", facts)
    is_routine = version.slot == Slot.FAST and not user
    enqueue("learning.prelabel_next" if is_routine else "learning.prelabel", version.project_id)


def _in_slot(version: ModelVersion) -> QuerySet[ModelVersion]:
    return ModelVersion.objects.filter(project=version.project_id, slot=version.slot)


def _set(version: ModelVersion, **fields: Any) -> None:
    for name, value in fields.items():
        setattr(version, name, value)
    version.save(update_fields=list(fields))


def _lock(project_id: int) -> None:
    """Changes to one project's versions take turns."""
    Project.objects.select_for_update(no_key=True).get(pk=project_id)
