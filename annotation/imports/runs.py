"""Starting, waiting for and undoing imports, for the API and the command line alike."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import asdict

from django.contrib.auth.models import User

from annotation.imports import uploads
from annotation.imports.options import Options, checked
from annotation.models import ImportRun, Project
from foundation.errors import Conflict, Refused
from jobs import leases
from jobs.models import Job
from jobs.queueing import enqueue
from jobs.running import run_here

JOB = "annotation.import"

State = ImportRun.State
Echo = Callable[[str], None]


def create(
    project: Project,
    files: Iterable[uploads.Upload],
    user: User | None = None,
    options: Options | None = None,
) -> ImportRun:
    """Keep the files as a draft, which can be previewed and changed before it starts."""
    options = checked(project, options or Options())
    stored: list[tuple[str, str]] = []
    try:
        for file in files:
            stored.append(uploads.store(file))
        if not stored:
            raise Refused("Choose at least one file.")
        name = stored[0][0] + (f" and {len(stored) - 1:,} more" if len(stored) > 1 else "")
        return ImportRun.objects.create(
            project=project, author=user, name=name, uploads=stored, options=asdict(options)
        )
    except BaseException:
        uploads.discard(stored)
        raise


def change(run: ImportRun, options: Options) -> None:
    values = asdict(checked(run.project, options))
    if not ImportRun.objects.filter(pk=run.pk, state=State.DRAFT).update(options=values):
        raise Conflict("This import has already started, so its options cannot change.")
    run.options = values


def discard(run: ImportRun) -> None:
    if not ImportRun.objects.filter(pk=run.pk, state=State.DRAFT).delete()[0]:
        raise Conflict("This import has already started. Undo it instead.")
    uploads.discard(run.uploads)


def start(run: ImportRun, wake_worker: bool = True) -> None:
    _hand_over(run, State.DRAFT, State.WAITING, "This import has already started.", wake_worker)


def undo(run: ImportRun, wake_worker: bool = True) -> None:
    _hand_over(run, State.DONE, State.UNDOING, "Only a finished import can be undone.", wake_worker)


def _hand_over(run: ImportRun, before: str, after: str, refusal: str, wake_worker: bool) -> None:
    # The state comes first, so that even a job that starts this instant sees it.
    row = ImportRun.objects.filter(pk=run.pk)
    if not row.filter(state=before).update(state=after, job=None):
        raise Conflict(refusal)
    row.filter(job=None).update(job=enqueue(JOB, run.project_id, wake_worker=wake_worker))
    run.refresh_from_db()


def import_now(
    project: Project,
    files: Iterable[uploads.Upload],
    user: User | None = None,
    options: Options | None = None,
    echo: Echo = lambda words: None,
) -> ImportRun:
    """Import in this process. The run ends as DONE, or as FAILED with its `error`."""
    run = create(project, files, user, options)
    start(run, wake_worker=False)
    try:
        settle(project, echo)
    except KeyboardInterrupt:
        echo("Stopping, and taking back what was added.")
        settle(project, echo)
        raise
    run.refresh_from_db()
    return run


def is_half_way(project: Project) -> bool:
    """Whether the project's items include a part of an import, whose worker may even be dead."""
    return project.imports.filter(state__in=ImportRun.HALF_WAY).exists()


def settle(project: Project, echo: Echo = lambda words: None) -> None:
    """Finish the project's open imports here, or wait for the worker that has them."""
    for _ in range(3):  # an import, the undoing of it if it fails, and one that waited behind it
        if not project.imports.filter(state__in=ImportRun.ACTIVE).exists():
            return
        job = enqueue(JOB, project.pk, wake_worker=False)
        _recover_dead_jobs(project)
        with suppress(Refused):  # each import keeps its own error
            run_here(job, echo)
    if project.imports.filter(state__in=ImportRun.ACTIVE).exists():
        raise Refused(job.error or "An import could not be finished. See the project's jobs.")


def _recover_dead_jobs(project: Project) -> None:
    """A command that was killed on this machine need not be waited for until its lease ends."""
    for job in Job.objects.filter(name=JOB, project_id=project.pk, state=Job.State.RUNNING):
        pid = job.worker.rpartition(":")[2]
        if pid.isdecimal() and job.worker == leases.worker_name(int(pid)):
            try:
                os.kill(int(pid), 0)
            except ProcessLookupError:
                leases.recover(Job.objects.filter(pk=job.pk))
            except PermissionError:
                continue
