"""Where a project's models stand, for the dashboard and for automatic retraining."""

from typing import NamedTuple

from django.db.models import QuerySet

from annotation.models import Item, Project
from learning import versions
from learning.models import ModelVersion


class LiveStatus(NamedTuple):
    """`version` is None while the starter is in use. `f1` runs from 0 to 100."""

    version: ModelVersion | None
    f1: float | None
    sample_size: int
    labels_since: int


def live_status(project: Project) -> LiveStatus:
    version = versions.leading(project)
    scores = (version and version.scores) or {}
    since = labelled_since(project, version.last_annotation if version else 0).count()
    return LiveStatus(version, scores.get("f1"), scores.get("items", 0), since)


def labelled_since(project: Project, annotation_id: int) -> QuerySet[Item]:
    """The items whose agreed label is newer than an annotation."""
    newer = Item.everything.filter(project=project, label__gt=annotation_id)
    # Put as a negation, the state cannot tempt SQLite away from the index of labels.
    return newer.exclude(state__in=[Item.State.DISPUTED, Item.State.DELETED])
