"""This app's jobs."""

from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from jobs.registry import handler
from jobs.running import Run
from tagshelf.cycle import schedule


@handler("tagshelf.cycles", "Move the weekly cycles on", "quick", every=timedelta(seconds=15))
def cycles(run: Run) -> None:
    schedule.keep_turning(timezone.now())


@handler("tagshelf.sessions", "Forget expired sign-ins", "quick", every=timedelta(days=1))
def sessions(run: Run) -> None:
    SessionStore.clear_expired()
