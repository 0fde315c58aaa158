from datetime import timedelta

from annotation.imports import categories, runs, work
from annotation.projects import project_of
from jobs.registry import handler, on_finish
from jobs.running import Run

handler(runs.JOB, "Import")(work.carry_out)
on_finish(work.after_job)


@handler("annotation.tidy_imports", "Tidy imports", "quick", every=timedelta(minutes=5))
def tidy(run: Run) -> None:
    work.tidy()


@handler(categories.MOVE_JOB, "Move a category's titles to its industry")
def move_category(run: Run) -> dict[str, str]:
    project = project_of(run)
    moved = categories.move_titles(project, run.args["name"], run.args["before"], run.progress)
    return {"message": f"Moved {moved:,} titles of “{run.args['name']}”."}
