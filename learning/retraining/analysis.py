"""The learning curve and the industry matrix of a project's labels. Only jobs import this."""

from collections import Counter

from annotation.models import Project
from jobs.running import Run
from learning import datasets
from learning.evaluation import ENOUGH_TITLES
from learning.models import Analysis
from learning.titles.analysis import industry_matrix, learning_curve
from learning.titles.starter import starter_has_seen

LEAST_TO_ANALYSE = 50
MOST_TITLES = 5000  # the newest; this keeps the job under a minute


def analyse(run: Run, project: Project) -> str:
    """Both come from CRFs that start from nothing, so they show what the labels alone teach."""
    run.progress(0, "Reading the labels")
    data = datasets.split(project, starter_has_seen)
    titles = [example.title for example in data.training[-MOST_TITLES:]]
    if len(titles) < LEAST_TO_ANALYSE:
        return f"The plots take {LEAST_TO_ANALYSE} titles to train on, and there are {len(titles)}."
    if Analysis.objects.filter(project=project, data_digest=data.digest()).exists():
        return "No label has changed since the plots were drawn."
    test = [example.title for example in data.evaluation]
    curve = learning_curve(
        titles,
        test if len(test) >= ENOUGH_TITLES else None,
        progress=lambda done, stage: run.progress(0.3 * done, stage),
    )
    matrix = industry_matrix(titles, lambda done, stage: run.progress(0.3 + 0.7 * done, stage))
    Analysis(
        project=project,
        labels=len(titles),
        curve=[(size, round(f1, 1)) for size, f1 in curve],
        matrix={name: {k: round(f1, 1) for k, f1 in row.items()} for name, row in matrix.items()},
        sizes=Counter(title.industry for title in titles),
        data_digest=data.digest(),
    ).save()
    return f"Drew the learning curve and the industry matrix from {len(titles):,} titles."
