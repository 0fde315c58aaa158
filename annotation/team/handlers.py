from annotation.models import Project
from annotation.projects import project_of
from annotation.team import removal, vocabulary
from jobs.registry import handler
from jobs.running import Run


@handler("annotation.note_covers", "Note that earlier labels predate a new type")
def note_covers(run: Run) -> None:
    vocabulary.note_covers(project_of(run), **run.args)


@handler("annotation.purge", "Delete a project")
def purge(run: Run) -> None:
    if project := Project.objects.filter(pk=run.args["project"]).first():
        removal.purge(project, run.progress)
