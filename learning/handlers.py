"""This app's jobs. The web process reads this module too, so heavy code is imported late."""

import time
from datetime import timedelta
from typing import Any

from annotation.imports import runs
from annotation.models import Project
from annotation.projects import project_of
from foundation.errors import Refused
from jobs.registry import handler
from jobs.running import Run
from learning import candidates, storage
from learning.models import ModelVersion, Slot
from learning.prelabelling import titles as title_prelabels
from learning.retraining import refresh
from learning.retraining.outcome import Outcome

Result = dict[str, Any]


def _whole_project(run: Run) -> Project:
    """The job's project, once no import is half way into it."""
    project = project_of(run)
    runs.settle(project, run.log)
    return project


def _result(outcomes: list[Outcome]) -> Result:
    return {
        "message": " ".join(outcome.message for outcome in outcomes),
        "versions": [outcome.version.number for outcome in outcomes if outcome.version],
    }


@handler("learning.retrain", "Retrain", "training")
def retrain(run: Run) -> Result:
    """Train `fast` and then `best`, or only the `slot` that is asked for."""
    project = _whole_project(run)
    if not project.has_titles:
        from learning.retraining import pages

        return _result([pages.retrain(run, project)])
    from learning.retraining import titles

    slots = [Slot(run.args["slot"])] if run.args.get("slot") else [Slot.FAST, Slot.BEST]
    return _result(titles.retrain(run, project, slots, analyse=True))


@handler("learning.retrain_fast", "Retrain the fast model on new labels")
def retrain_fast(run: Run) -> Result:
    from learning.retraining import titles

    project = _whole_project(run)
    try:
        (outcome,) = titles.retrain(run, project, [Slot.FAST])
    except Refused as refusal:  # nobody asked for this job, so too few labels are no failure
        outcome = Outcome(str(refusal))
    if not outcome.version or outcome.version.state != ModelVersion.State.LIVE:
        title_prelabels.refresh_head(run, project)  # a version that goes live sees to this itself
    return _result([outcome])


@handler("learning.check", "Look for new labels", "quick", every=timedelta(seconds=20))
def check(run: Run) -> None:
    refresh.check_projects()


@handler("learning.fold", "Train a fold")
def fold(run: Run) -> int:
    from learning.retraining import titles

    return titles.train_fold(run, **run.args)


@handler("learning.embed", "Embed pages")
def embed(run: Run) -> int:
    from learning.retraining import pages

    return pages.embed_part(run, project_of(run), **run.args)


@handler("learning.analyse", "Draw the learning curve")
def analyse(run: Run) -> Result:
    from learning.retraining import analysis

    return {"message": analysis.analyse(run, project_of(run))}


@handler("learning.prelabel", "Pre-label and order the queue")
def prelabel(run: Run) -> Result:
    project = project_of(run)
    if not project.has_titles:
        from learning.prelabelling import pages

        return {"message": pages.prelabel(run, project)}
    began = time.monotonic()
    refresh.note_pass(project)
    message = title_prelabels.prelabel(run, project)
    return {"message": message, "seconds": round(time.monotonic() - began)}


@handler("learning.prelabel_next", "Pre-label the next titles")
def prelabel_next(run: Run) -> Result:
    """The rest of a large pool waits for a pause in the labelling: see `refresh`."""
    project = project_of(run)
    if not title_prelabels.is_large(project):
        return prelabel(run)
    return {"message": title_prelabels.prelabel_shortlist(run, project)}


@handler("learning.prelabel_titles", "Pre-label titles")
def prelabel_titles(run: Run) -> int:
    return title_prelabels.read_part(run, project_of(run), **run.args)


@handler("learning.prelabel_pages", "Pre-label pages")
def prelabel_pages(run: Run) -> int:
    from learning.prelabelling import pages

    return pages.read_part(run, project_of(run), **run.args)


@handler("learning.candidates", "Find candidate terms")
def find_candidates(run: Run) -> Result:
    found = candidates.find(run, _whole_project(run), run.args.get("limit", candidates.TITLES))
    message = "Parsed {titles:,} titles and found {candidates:,} new candidate terms."
    return {"message": message.format(**found), **found}


@handler("learning.candidates_part", "Parse titles")
def candidates_part(run: Run) -> list[Any]:
    return candidates.sightings(run, project_of(run), run.args["items"])


@handler("learning.parse", "Parse titles", "predict", attempts=1)
def parse(run: Run) -> Result:
    from learning import predicting

    return predicting.parse_titles(run, project_of(run), **run.args)


@handler("learning.extract", "Extract product types", "predict", attempts=1)
def extract(run: Run) -> Result:
    from learning import predicting

    return predicting.extract(run, project_of(run), **run.args)


@handler("learning.tidy", "Remove abandoned model files", every=timedelta(hours=6))
def tidy(run: Run) -> None:
    storage.discard_abandoned()
