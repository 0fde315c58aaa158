"""Keeping `fast` and the pre-labels fresh without anyone asking."""

from datetime import timedelta

from django.db.models import Count, Max
from django.utils import timezone

from annotation.models import Project
from jobs.models import Job
from jobs.queueing import enqueue
from learning import versions
from learning.models import PrelabelPass, Slot
from learning.status import labelled_since
from termbase.dictionaries import dictionary_of

NEW_LABELS = 24
NEW_SHARE = 0.02  # in a large project two dozen labels change nothing, and training takes longer
PAUSE = timedelta(minutes=5)  # with no newer `fast` model for this long, it reads the whole pool
_OWN_JOBS = ("learning.retrain_fast", "learning.prelabel", "learning.prelabel_next")


def check_projects() -> None:
    for project in Project.objects.filter(kind=Project.Kind.TITLES):
        jobs = Job.objects.filter(project_id=project.pk).order_by("pk")
        if jobs.filter(name__in=_OWN_JOBS, state__in=Job.ACTIVE).exists():
            continue
        if newest := _newest_if_due(project, jobs.filter(name="learning.retrain_fast").last()):
            enqueue("learning.retrain_fast", project.pk, {"last_label": newest}, key="fast")
        elif _is_behind(project) and not _is_resting(jobs.filter(name="learning.prelabel").last()):
            enqueue("learning.prelabel", project.pk)


def note_pass(project: Project) -> None:
    """Call it as a pass begins, so that one which fails or is cancelled does not start again."""
    now = {"revision": dictionary_of(project).revision, "began": timezone.now()}
    PrelabelPass.objects.update_or_create(project=project, defaults=now)


def _is_resting(job: Job | None) -> bool:
    """A pass over a large pool takes minutes. As long a rest leaves the worker to other jobs."""
    if not job or not job.finished:
        return False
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


def _is_behind(project: Project) -> bool:
    """Whether the pool has yet to be read with today's dictionary, or with a settled `fast`."""
    last = PrelabelPass.objects.filter(project=project).first()
    if last and last.revision != dictionary_of(project).revision:
        return True
    fast = versions.live(project, Slot.FAST)
    if not fast or not fast.promoted or timezone.now() - fast.promoted < PAUSE:
        return False
    return not last or last.began < fast.promoted
