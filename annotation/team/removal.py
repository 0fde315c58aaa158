"""Deleting a whole project."""

from collections.abc import Callable

from django.db import transaction

from annotation.imports import uploads
from annotation.models import ImportRun, Item, Project
from annotation.projects import NAME_LENGTH
from foundation.bulk import write_batches
from foundation.errors import Refused
from jobs import leases, queueing
from jobs.models import Job
from jobs.registry import handlers

Objection = Callable[[Project], str | None]

ITEMS_AT_ONCE = 500

_objections: list[Objection] = []


def objection(check: Objection) -> Objection:
    """Register, from an app's `handlers`, a check that says why a project must not go yet."""
    _objections.append(check)
    return check


def delete(project: Project, name: str) -> Job | None:
    """Delete the project whose name the admin typed. A large one closes, and is left to a job."""
    if name.strip() != project.name:
        raise Refused(f"Type the project’s name, “{project.name}”, to delete it.")
    handlers()  # loads the objections
    for check in _objections:
        if reason := check(project):
            raise Refused(reason)
    _cancel_jobs(project)
    if not Item.everything.filter(project=project)[ITEMS_AT_ONCE:].exists():
        purge(project)
        return None
    with transaction.atomic():
        project.memberships.all().delete()
        project.invitations.all().delete()
        project.name = f"Being deleted ({project.pk}): {project.name}"[:NAME_LENGTH]
        project.save(update_fields=["name"])
        return queueing.enqueue("annotation.purge", args={"project": project.pk})


def _cancel_jobs(project: Project) -> None:
    """A refused deletion leaves the waiting jobs as they are."""
    jobs = Job.objects.filter(project_id=project.pk)
    if running := jobs.filter(state=Job.State.RUNNING).first():
        raise Refused(f"“{running.label}” is running. Wait for it, or cancel it on the Jobs page.")
    leases.cancel_all(jobs)


def purge(project: Project, progress: Callable[[float], None] = lambda share: None) -> None:
    ids = list(Item.everything.filter(project=project).values_list("pk", flat=True))
    for number, some in enumerate(write_batches(ids, ITEMS_AT_ONCE)):
        progress(number * ITEMS_AT_ONCE / len(ids))
        Item.everything.filter(pk__in=some).only("pk").delete()
    for stored in ImportRun.objects.filter(project=project).values_list("uploads", flat=True):
        uploads.discard(stored)
    with transaction.atomic():
        Job.objects.filter(project_id=project.pk).delete()
        project.delete()
