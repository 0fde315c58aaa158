"""Studying a project's labels: the learning curve, and more by kind. Only jobs import this."""

from collections import Counter
from collections.abc import Sequence

from annotation.models import Project
from jobs.running import Run
from learning import datasets, loading, suspects
from learning.datasets import Dataset, Example
from learning.evaluation import ENOUGH_TITLES, LEAST_PAGES
from learning.models import Analysis
from learning.pages import starter
from learning.progress import between
from learning.titles.analysis import industry_matrix, learning_curve
from learning.titles.starter import starter_has_seen

LEAST_TO_ANALYSE = {"titles": 50, "pages": 4}
MOST_ANALYSED = {"titles": 5000, "pages": 300}  # the newest; a minute or two of work

Curve = list[tuple[int, float]]


def analyse(run: Run, project: Project) -> str:
    run.progress(0, "Reading the labels")
    kind = project.kind
    data = datasets.split(project, starter_has_seen if project.has_titles else starter.has_seen)
    examples, least = data.training[-MOST_ANALYSED[kind] :], LEAST_TO_ANALYSE[kind]
    if len(examples) < least:
        return f"The plots take {least} {kind} to train on, and there are {len(examples)}."
    if Analysis.objects.filter(project=project, data_digest=data.digest()).exists():
        return "No label has changed since the plots were drawn."
    if project.has_titles:
        curve, matrix = _study_titles(run, examples, data)
        done = "Drew the learning curve and the industry matrix from"
    else:
        curve, matrix = _study_pages(run, project, examples, data), {}
        done = "Drew the learning curve and checked" if curve else "Checked"
    Analysis(
        project=project,
        labels=len(examples),
        curve=[(size, round(f1, 1)) for size, f1 in curve],
        matrix={name: {k: round(f1, 1) for k, f1 in row.items()} for name, row in matrix.items()},
        sizes=Counter(example.group for example in examples),
        data_digest=data.digest(),
    ).save()
    return f"{done} {len(examples):,} {kind}."


def _study_titles(
    run: Run, examples: Sequence[Example], data: Dataset
) -> tuple[Curve, dict[str, dict[str, float]]]:
    """Both come from CRFs that start from nothing, so they show what the labels alone teach."""
    titles, test = ([example.title for example in part] for part in (examples, data.evaluation))
    curve = learning_curve(
        titles,
        test if len(test) >= ENOUGH_TITLES else None,
        progress=between(run.progress, 0, 0.3),
    )
    return curve, industry_matrix(titles, between(run.progress, 0.3, 1))


def _study_pages(run: Run, project: Project, examples: Sequence[Example], data: Dataset) -> Curve:
    """List the suspect labels too: a page model, unlike a title model, trains with no folds."""
    from learning.pages import analysis  # it imports torch

    pages, start = datasets.pages_of(examples), loading.page_starter()
    found = analysis.suspects(pages, start, between(run.progress, 0, 0.4))
    suspects.replace(
        project, [suspects.of_page(examples[s.position], pages[s.position], s) for s in found]
    )
    if len(data.evaluation) < LEAST_PAGES:
        return []
    test = datasets.pages_of(data.evaluation)
    return analysis.learning_curve(pages, test, start, between(run.progress, 0.4, 1))
