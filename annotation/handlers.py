"""This app's jobs. Its subpackages register theirs when imported here."""

from datetime import timedelta

from annotation import assignments
from annotation.browse import handlers as browse_handlers  # noqa: F401
from annotation.hub import handlers as hub_handlers  # noqa: F401
from annotation.imports import handlers as import_handlers  # noqa: F401
from annotation.team import handlers as team_handlers  # noqa: F401
from annotation.webhooks import handlers as webhook_handlers  # noqa: F401
from jobs.registry import handler
from jobs.running import Run


@handler("annotation.release", "Take back abandoned items", "quick", every=timedelta(minutes=1))
def release(run: Run) -> None:
    assignments.release_expired()
