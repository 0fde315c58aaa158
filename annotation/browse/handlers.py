from datetime import timedelta
from typing import Any

from annotation.browse import bulk, search
from annotation.projects import project_of
from jobs.queueing import enqueue
from jobs.registry import handler
from jobs.running import Run

# PostgreSQL hands out ids before their rows are committed. By then they all will be.
SETTLING = timedelta(seconds=30)


@handler("annotation.bulk", "Change many items")
def change_items(run: Run) -> dict[str, Any]:
    return bulk.run(project_of(run), bulk.Order(**run.args), run.progress)


@handler("annotation.unindexed", "Look for items to index", "quick", every=timedelta(minutes=1))
def look_for_unindexed(run: Run) -> None:
    newest = search.newest_id()
    search.forget_past(newest)
    if search.missing_blocks(newest):
        enqueue("annotation.index", args={"newest": newest}, key="all", delay=SETTLING)


@handler("annotation.index", "Index items for search")
def index(run: Run) -> None:
    search.index(run.args["newest"], run.progress)
