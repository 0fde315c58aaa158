"""The crowd's background jobs."""

from datetime import timedelta

from django.db.models import Q

from annotation.models import Project
from annotation.team.removal import objection
from crowd import wakeups
from crowd.models import Batch, Platform
from jobs.registry import handler
from jobs.running import Retry, Run

POLL = timedelta(minutes=1)


@handler("crowd.advance", "Weigh the crowd's answers", "quick")
@handler("crowd.exchange", "Exchange work with a crowd platform", "default")
def advance(run: Run) -> None:
    from crowd import advancing

    if batch := Batch.objects.filter(pk=run.args["batch"]).first():
        advancing.advance(batch)
        if batch.problem and batch.state == Batch.State.FINISHED:
            raise Retry(batch.problem, POLL)


@handler("crowd.poll", "Look after open crowd batches", "quick", every=POLL)
def poll(run: Run) -> None:
    for batch in Batch.objects.filter(state__in=Batch.ACTIVE):
        wakeups.advance_soon(batch)


@handler("crowd.simulate", "Answer with simulated workers", "default")
def simulate(run: Run) -> dict[str, str]:
    from crowd import simulated

    batch = Batch.objects.get(pk=run.args["batch"], project=run.project_id)
    answers = simulated.fill(batch, progress=run.progress)
    return {"message": f"Simulated workers gave {answers:,} answers."}


@objection
def unsettled(project: Project) -> str | None:
    paid = ~Q(platform=Platform.HOSTED) | Q(pay_cents__gt=0, simulated=False)
    if batch := project.crowd_batches.filter(paid, state__in=Batch.ACTIVE).first():
        return f"Crowd {batch.name.lower()} may still owe its workers. Cancel it and let it finish."
    return None
