"""Where a project's models stand, for the dashboard and for automatic retraining."""

from typing import NamedTuple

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
    since = labels_since(project, version.last_annotation if version else 0)
    return LiveStatus(version, scores.get("f1"), scores.get("items", 0), since)


def labels_since(project: Project, annotation_id: int) -> int:
    """How many agreed labels are newer than an annotation."""
    return Item.objects.labelled().filter(project=project, label__gt=annotation_id).count()
