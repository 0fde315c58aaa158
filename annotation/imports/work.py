"""The job that carries a project's imports through their states, one import at a time.

Reading changes nothing in the project, so it can simply start again. Adding goes batch by batch,
in transactions short enough for annotators not to notice: after a crash the next worker goes on
from the last batch, and after a cancel or an error the batches are undone.
"""

import gc
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotation import queue
from annotation.imports import journal, reports, runs, staged_pages, staging, undo, uploads
from annotation.imports.options import Options
from annotation.imports.pages import PageAdder
from annotation.imports.titles import TitleAdder
from annotation.models import Annotation, ImportBatch, ImportRun, Item, Product, Project
from foundation.bulk import refresh_statistics, write_batches
from foundation.errors import Refused, storable
from jobs.models import Job
from jobs.queueing import enqueue
from jobs.registry import handlers
from jobs.running import Cancelled, Run

State = ImportRun.State

KEEP_DRAFTS = timedelta(days=2)
_READING_SHARE = 0.4
# With fewer rows than this, even a badly planned query is quick.
_WORTH_STATISTICS = 1000
# The later batches, and people who work meanwhile, need statistics before the import ends.
_EARLY_BATCHES = (2, 20, 200)


@contextmanager
def _fewer_collections() -> Iterator[None]:
    """Searching each batch's short-lived rows for cycles took a seventh of an import's time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@_fewer_collections()
def carry_out(job: Run) -> dict[str, object]:
    waiting = ImportRun.objects.filter(project=job.project_id, state__in=ImportRun.ACTIVE)
    ended, refusals = [], []
    while run := waiting.exclude(state=State.WAITING).first() or waiting.order_by("pk").first():
        ImportRun.objects.filter(pk=run.pk).update(job=job.job)
        had_error = bool(run.error)
        if run.state in (State.WAITING, State.READING):
            _read(run, job)
        if run.state == State.ADDING:
            _add(run, job)
        if run.state == State.UNDOING:
            undo.take_back(run, job.progress)
            _follow_up(run.project, run.counts)
            _end(run, State.FAILED if run.error else State.UNDONE)
        ended.append(run)
        if run.error and not had_error:
            refusals.append(run.error)
    if ended and len(refusals) == len(ended):
        raise Refused(refusals[-1])
    message = " ".join(f"{run.name}: {reports.summary(run)}" for run in ended[-5:])
    return {"message": message, "imports": [run.pk for run in ended]}


def _move(run: ImportRun, state: ImportRun.State, *fields: str) -> None:
    """Save a change of state, unless another worker has taken the import over."""
    row = ImportRun.objects.filter(pk=run.pk, state=run.state)
    if not row.update(state=state, **{name: getattr(run, name) for name in fields}):
        raise Cancelled
    run.state = state


def _read(run: ImportRun, job: Run) -> None:
    undo.take_back(run, job.progress)  # drops what an interrupted attempt had read
    run.problems.all().delete()
    _move(run, State.READING)
    stage = staging.stage_titles if run.project.has_titles else staged_pages.stage_pages
    try:
        stage(run, Options(**run.options), lambda s, words: job.progress(_READING_SHARE * s, words))
        if not run.counts.get("rows"):
            raise Refused(f"{run.name} holds no {run.project.kind}.")
    except Refused as error:
        run.error = storable(str(error))
    state = State.UNDOING if run.error else State.ADDING
    _move(run, state, "sources", "counts", "notes", "unknown_labels", "error")


def _add(run: ImportRun, job: Run) -> None:
    project = run.project
    adder = TitleAdder(run, Options(**run.options)) if project.has_titles else PageAdder(run)
    ids = journal.batch_ids(run, applied=False)
    is_large = run.counts["rows"] >= _WORTH_STATISTICS
    for number, [pk] in enumerate(write_batches(ids, 1)):
        share = _READING_SHARE + (1 - _READING_SHARE) * number / len(ids)
        job.progress(share, f"Adding the {project.kind}")
        batch = ImportBatch.objects.get(pk=pk)
        content, counts = journal.decode(batch), Counter(run.counts)
        with transaction.atomic():
            changes = adder.add(content, batch.source, counts)
            counts.update(
                added=len(changes.added["items"]),
                labelled=len(changes.added["labels"]),
                products=len(changes.added["products"]),
            )
            row = ImportBatch.objects.filter(pk=pk, applied=False)
            if not row.update(applied=True, content=journal.encode(changes)):
                raise Cancelled
            run.counts = dict(counts)
            _move(run, State.ADDING, "counts")
            queue.changed([project.pk])
        if is_large and (number in _EARLY_BATCHES or pk == ids[-1]):
            refresh_statistics(Item, Annotation, Product)
    with transaction.atomic():
        if run.counts.get("refused") == run.counts["rows"]:
            run.error = "Every row was refused."
        _follow_up(project, run.counts)
        _end(run, State.FAILED if run.error else State.DONE)


def _follow_up(project: Project, counts: dict[str, int]) -> None:
    """Start the higher layers' work. This worker, or else the scheduler, finds it."""
    has_products = counts.get("products") or counts.get("products_updated")
    wanted = {
        "termbase.from_products": has_products,
        "learning.prelabel": has_products or counts.get("added"),
    }
    for name, is_wanted in wanted.items():
        if is_wanted and name in handlers():
            enqueue(name, project.pk, wake_worker=False)


def _end(run: ImportRun, state: ImportRun.State) -> None:
    stored, run.uploads = run.uploads, []
    _move(run, state, "uploads", "error")
    transaction.on_commit(lambda: uploads.discard(stored))


def after_job(job: Job) -> None:
    """When the job was cancelled or failed, have another one take back what it had begun."""
    if job.name != runs.JOB or job.state == Job.State.DONE:
        return
    left = ImportRun.objects.filter(job=job, state__in=ImportRun.ACTIVE)
    is_stuck = job.state == Job.State.FAILED and left.filter(state=State.UNDOING).exists()
    reason = job.error or "The import was cancelled or interrupted."
    left.exclude(state=State.UNDOING).update(state=State.UNDOING, error=reason)
    if left.exists():
        delay = timedelta(minutes=1 if is_stuck else 0)
        left.update(job=enqueue(runs.JOB, job.project_id, delay=delay, wake_worker=False))


def tidy() -> None:
    """Drop uploads that nobody started, and find imports that a crash left without a job."""
    old = timezone.now() - KEEP_DRAFTS
    for draft in ImportRun.objects.filter(state=State.DRAFT, created__lt=old):
        runs.discard(draft)
    uploads.discard_orphans(old)
    stranded = ImportRun.objects.filter(state__in=ImportRun.ACTIVE).exclude(
        job__state__in=Job.ACTIVE
    )
    for project_id in set(stranded.values_list("project", flat=True)):
        enqueue(runs.JOB, project_id)
