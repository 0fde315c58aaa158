from annotation.hub import collecting
from annotation.projects import project_of
from jobs.registry import handler
from jobs.running import Run


@handler("annotation.search", "Search for hub pages")
def search(run: Run) -> dict[str, str]:
    return {"message": collecting.find(project_of(run), run.args["interests"], run)}


@handler("annotation.fetch", "Fetch hub pages")
def fetch(run: Run) -> dict[str, str]:
    return {"message": collecting.fetch_waiting(project_of(run), run)}
