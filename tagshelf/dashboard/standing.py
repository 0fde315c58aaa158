"""Where a project stands in its loop, and what in it needs a person now."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count
from django.urls import reverse
from django.utils import timezone

from annotation import queue
from annotation.jobviews import jobs_of
from annotation.models import Item, Project, Role
from crowd import cycle as crowd
from jobs import leases
from jobs.models import Job
from termbase import candidates

LONG_WAIT = timedelta(minutes=1)


@dataclass(frozen=True)
class Counts:
    items: int
    to_label: int
    labelled: int
    disputed: int
    flagged: int
    returned: int
    candidates: int
    with_crowd: int
    in_review: int
    terms: int


@dataclass(frozen=True)
class Call:
    """Something that waits for a person, and the page on which to do it."""

    text: str
    url: str


def counts(project: Project) -> Counts:
    # Counting rows, not ids, lets PostgreSQL read the index alone.
    states = dict(project.items.values_list("state").annotate(count=Count("*")))
    flags = project.comments.filter(is_flag=True, resolved=False, item__state__in=Item.VISIBLE)
    terms = candidates.counts(project)
    return Counts(
        items=sum(states.values()),
        to_label=states.get(Item.State.OPEN, 0),
        labelled=states.get(Item.State.DONE, 0),
        disputed=states.get(Item.State.DISPUTED, 0),
        flagged=flags.values("item").distinct().count(),
        returned=queue.count_returned(project),
        candidates=terms["candidate"],
        with_crowd=terms["asked"],
        in_review=terms["review"],
        terms=terms["accepted"],
    )


def calls(project: Project, role: Role, counts: Counts) -> list[Call]:
    """What needs someone with this role, most pressing first."""
    noun = project.kind.removesuffix("s")
    waiting = [
        (
            Role.ANNOTATOR,
            "label",
            counts.returned,
            f"Label {{}} {noun}{{}} that the crowd sent back",
        ),
        (Role.REVIEWER, "review", counts.disputed, "Settle {} dispute{}"),
        (Role.REVIEWER, "review", counts.flagged, "Look at {} flag{}"),
        (Role.ADMIN, "crowd:review", counts.in_review, "Give {} term{} the final review"),
    ]
    found = [
        Call(words.format(f"{number:,}", "s" * (number != 1)), reverse(page, args=[project.pk]))
        for needed, page, number, words in waiting
        if number and role.includes(needed)
    ]
    if role.includes(Role.ADMIN):
        jobs = reverse("jobs", args=[project.pk])
        found += [Call(text, url) for text, url in crowd.needs_attention(project)]
        found += [Call(trouble, jobs) for trouble in _job_trouble(project)]
    return found


def _job_trouble(project: Project) -> list[str]:
    latest = {job.name: job for job in reversed(jobs_of(project).defer("log", "args")[:20])}
    lately = timezone.now() - timedelta(days=1)
    trouble = [
        f"“{job.label}” failed: {job.error}"
        for job in latest.values()
        if job.state == Job.State.FAILED and job.created > lately
    ]
    busy = Job.objects.filter(state=Job.State.RUNNING).values("queue")
    ignored = leases.due().filter(project_id=project.pk, run_after__lt=timezone.now() - LONG_WAIT)
    if ignored.exclude(queue__in=busy).exists():
        trouble.append(
            "Jobs are waiting, but no worker takes them. Check that the workers and the broker "
            "are running. Labelling is not affected."
        )
    return trouble
