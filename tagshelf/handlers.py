"""This app's jobs."""

from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from annotation.projects import project_of
from jobs.registry import handler
from jobs.running import Run
from tagshelf.cycle import schedule
from termbase.catalogue import pages
from termbase.catalogue.propose import propose


@handler("tagshelf.cycles", "Move the weekly cycles on", "quick", every=timedelta(seconds=15))
def cycles(run: Run) -> None:
    schedule.keep_turning(timezone.now())


@handler("tagshelf.product_types", "Find candidate product types")
def product_types(run: Run) -> dict[str, str]:
    project = project_of(run)
    pages.refresh(project, run.progress)
    return {"message": f"New candidates: {propose(project):,}."}


@handler("tagshelf.sessions", "Forget expired sign-ins", "quick", every=timedelta(days=1))
def sessions(run: Run) -> None:
    SessionStore.clear_expired()
