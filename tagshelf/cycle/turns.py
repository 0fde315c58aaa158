"""A turn of the weekly cycle: candidates, crowd, annotators, retraining.

Each step starts its work, or looks whether that is over, and returns at once. The final review
holds nothing up: accepted terms wait there for an admin while the turn goes on.
"""

from collections.abc import Callable
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.utils import timezone

from annotation import queue
from annotation.models import Project
from crowd import cycle as crowd
from foundation.errors import Conflict, Refused
from jobs import queueing, running
from jobs.models import Job
from learning.status import live_status
from tagshelf.models import Cycle, CyclePlan
from termbase import candidates

Step = Cycle.Step


def plan_of(project: Project) -> CyclePlan:
    return CyclePlan.objects.get_or_create(project=project)[0]


def current(project: Project) -> Cycle | None:
    return Cycle.objects.filter(project=project, finished=None).first()


def start(project: Project) -> Cycle:
    if not project.items.exists():
        raise Refused(f"“{project.name}” has no {project.kind} yet. Import some first.")
    try:
        with transaction.atomic():
            number = Cycle.objects.filter(project=project).count() + 1
            return Cycle.objects.create(project=project, number=number)
    except IntegrityError as error:
        raise Conflict("A turn of the cycle is already under way.") from error


def advance(cycle: Cycle, go_on: bool = False) -> Cycle:
    """Take every step that needs no waiting. `go_on` ends a wait for annotators."""
    while True:
        with transaction.atomic():
            cycle = Cycle.objects.select_for_update().get(pk=cycle.pk)
            if cycle.finished:
                return cycle
            try:
                skipped = go_on and cycle.step == Step.ANNOTATORS
                plan = plan_of(cycle.project)
                with transaction.atomic():  # a step that is refused leaves nothing half done
                    following = Step.RETRAIN if skipped else _STEPS[Step(cycle.step)](cycle, plan)
            except Refused as refusal:
                following, cycle.note = Step.STOPPED, str(refusal)
            if following:
                _move(cycle, following)
            cycle.save()
        if following is None:
            return cycle


def stop(cycle: Cycle) -> None:
    """End a turn early. Its crowd batch goes on, as money may have been promised for it."""
    with transaction.atomic():
        cycle = Cycle.objects.select_for_update().get(pk=cycle.pk)
        if cycle.finished:
            return
        if cycle.job:
            queueing.cancel(cycle.job)
        cycle.note = "An admin stopped it."
        _move(cycle, Step.STOPPED)
        cycle.save()


def run_here(project: Project, echo: running.Echo, go_on: bool = False) -> str:
    """Take the project's turn as far as it goes without people, and say where it stands."""
    cycle = advance(current(project) or start(project), go_on)
    while cycle.job:
        try:
            running.run_here(cycle.job, echo)
        except Refused as refusal:
            echo(str(refusal))
        cycle = advance(cycle, go_on)
    if cycle.step == Step.STOPPED:
        raise Refused(f"Turn {cycle.number} stopped. {cycle.note}")
    return f"Turn {cycle.number}: {cycle.get_step_display().lower()}. {cycle.note}".strip()


def _move(cycle: Cycle, step: Cycle.Step) -> None:
    cycle.step, cycle.step_began, cycle.job = step, timezone.now(), None
    if step in (Step.DONE, Step.STOPPED):
        cycle.finished = timezone.now()
    else:
        cycle.note = ""


def _ended_job(cycle: Cycle, name: str, **args: int) -> Job | None:
    """Start the step's job if need be, and return it once it has ended."""
    job = cycle.job
    if job is None or (job.state == Job.State.CANCELLED and not job.cancel_requested):
        # Such a job gave way to its twin, when its worker died.
        cycle.job = job = queueing.enqueue(name, cycle.project_id, args)
    return None if job.active else job


def _find_candidates(cycle: Cycle, plan: CyclePlan) -> Cycle.Step | None:
    project = cycle.project
    if project.has_titles:
        job = _ended_job(cycle, "learning.candidates", limit=plan.titles)
    else:
        job = _ended_job(cycle, "tagshelf.product_types")
    if job is None:
        return None
    if job.state != Job.State.DONE:
        raise Refused(job.error or "The search for candidates was cancelled.")
    cycle.items = project.items.all()[: plan.titles].count()
    cycle.candidates = candidates.ranked(project).count()
    return Step.CROWD


def _ask_crowd(cycle: Cycle, plan: CyclePlan) -> Cycle.Step | None:
    if cycle.batch is None:
        key = f"cycle-{cycle.pk}"
        cycle.batch = crowd.open_weekly_batch(cycle.project, key, plan.questions, plan.returned)
    if cycle.batch and not (outcome := crowd.outcome(cycle.batch)).finished:
        cycle.note = f"{outcome.waiting_for.rstrip('.')}."
        return None
    cycle.returned = queue.count_returned(cycle.project)
    return Step.ANNOTATORS


def _wait_for_annotators(cycle: Cycle, plan: CyclePlan) -> Cycle.Step | None:
    until = cycle.step_began + timedelta(days=plan.patience_days)
    if (left := queue.count_returned(cycle.project)) and timezone.now() < until:
        cycle.note = (
            f"{cycle.project.kind.capitalize()} sent back and still to label: {left:,}. "
            f"Retraining starts when they are done, or on {timezone.localtime(until):%A %d %B}."
        )
        return None
    return Step.RETRAIN


def _retrain(cycle: Cycle, plan: CyclePlan) -> Cycle.Step | None:
    job = _ended_job(cycle, "learning.retrain")
    if job is None:
        return None
    # A model that could not be trained, for want of labels say, does not undo the turn's terms.
    cycle.note = job.result["message"] if job.result else job.error or "Retraining was cancelled."
    live = live_status(cycle.project)
    cycle.f1, cycle.sample_size = live.f1, live.sample_size
    return Step.DONE


_STEPS: dict[Cycle.Step, Callable[[Cycle, CyclePlan], Cycle.Step | None]] = {
    Step.CANDIDATES: _find_candidates,
    Step.CROWD: _ask_crowd,
    Step.ANNOTATORS: _wait_for_annotators,
    Step.RETRAIN: _retrain,
}
