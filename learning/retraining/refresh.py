"""Keeping `fast` and the pre-labels fresh without anyone asking."""

from django.db.models import Count, Max
from django.utils import timezone

from annotation.models import Project
from jobs.models import Job
from jobs.queueing import enqueue
from learning.models import PrelabelPass, Slot
from learning.status import labelled_since
from termbase.dictionaries import dictionary_of

NEW_LABELS = 24
NEW_SHARE = 0.02  # in a large project two dozen labels change nothing, and training takes longer


def check_projects() -> None:
    for project in Project.objects.filter(kind=Project.Kind.TITLES):
        jobs = Job.objects.filter(project_id=project.pk)
        last_pass = jobs.filter(name="learning.prelabel").order_by("pk").last()
        if last_pass and _busy_or_resting(last_pass):
            continue
        attempt = jobs.filter(name="learning.retrain_fast").order_by("pk").last()
        if attempt and attempt.active:
            continue
        if newest := _newest_if_due(project, attempt):
            enqueue("learning.retrain_fast", project.pk, {"last_label": newest}, key="fast")
        elif _dictionary_has_changed(project):
            enqueue("learning.prelabel", project.pk)


def note_pass(project: Project) -> None:
    """Call it as a pass begins, so that one which fails or is cancelled does not start again."""
    revision = dictionary_of(project).revision
    PrelabelPass.objects.update_or_create(project=project, defaults={"revision": revision})


def _busy_or_resting(job: Job) -> bool:
    """A pass over a large pool takes minutes. As long a rest leaves the worker to other jobs."""
    if job.finished is None:
        return True
    seconds = (job.result or {}).get("seconds", 0)
    return (timezone.now() - job.finished).total_seconds() < seconds


def _newest_if_due(project: Project, attempt: Job | None) -> int | None:
    """Labels count from the last attempt, so one that failed or was cancelled is not repeated."""
    latest = project.versions.filter(slot=Slot.FAST).first()
    trained, last = (latest.labels, latest.last_annotation) if latest else (0, 0)
    if attempt:
        last = max(last, attempt.args["last_label"])
    new = labelled_since(project, last).aggregate(count=Count("*"), newest=Max("label"))
    return new["newest"] if new["count"] >= max(NEW_LABELS, NEW_SHARE * trained) else None


def _dictionary_has_changed(project: Project) -> bool:
    passes = PrelabelPass.objects.filter(project=project)
    return passes.exclude(revision=dictionary_of(project).revision).exists()
