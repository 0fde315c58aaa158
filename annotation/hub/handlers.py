from annotation.hub import collecting
from annotation.models import Project
from jobs.registry import handler
from jobs.running import Run


@handler("annotation.search", "Search for hub pages")
def search(run: Run) -> dict[str, str]:
    project = Project.objects.get(pk=run.project_id)
    return {"message": collecting.find(project, run.args["interests"], run)}


@handler("annotation.fetch", "Fetch hub pages")
def fetch(run: Run) -> dict[str, str]:
    return {"message": collecting.fetch_waiting(Project.objects.get(pk=run.project_id), run)}
