"""Retraining a project's page model, from the starter. Only jobs import this module."""

from collections.abc import Sequence

from django.conf import settings

from annotation.labels import Value, node_value
from annotation.models import Project
from foundation.batching import batches
from foundation.errors import Refused
from jobs.queueing import enqueue
from jobs.running import Run
from learning import datasets, loading, storage
from learning.datasets import Example
from learning.errors import EncoderUnavailable
from learning.models import Slot
from learning.pages import sharing, starter, training
from learning.pages.config import Config
from learning.pages.model import PageModel
from learning.progress import Progress, between
from learning.retraining.analysis import LEAST_TO_ANALYSE
from learning.retraining.outcome import Outcome, Trial, conclude, unchanged

MOST_PAGES = 2000  # the newest; their embeddings must fit in memory
PART = 20  # pages in a child job


def retrain(run: Run, project: Project) -> Outcome:
    run.progress(0, "Reading the labels")
    data = datasets.newest(datasets.split(project, starter.has_seen), MOST_PAGES, run.log)
    if not any(example.value["nodes"] for example in data.training):
        raise Refused(
            "Training needs at least one labelled page with a product type on it. "
            "Label some pages, then train again."
        )
    if outcome := unchanged(project, Slot.BEST, data.digest()):
        return outcome
    start = loading.page_starter()
    try:
        _embed(run, [*data.training, *data.evaluation], start.config)
        model = training.train(
            datasets.pages_of(data.training),
            start=start,
            cache=settings.CACHE_DIR,
            progress=between(run.progress, 0.5, 0.9),
        )
        rival = loading.page_model(project, run.log)
        own = _predict(model, data.evaluation, between(run.progress, 0.9, 0.95))
        rivals = _predict(rival.model, data.evaluation, between(run.progress, 0.95, 1))
    except EncoderUnavailable as problem:
        raise Refused(f"{problem} The rules pre-label pages meanwhile.") from problem
    if len(data.training) >= LEAST_TO_ANALYSE["pages"]:
        enqueue("learning.analyse", project.pk)
    trial = Trial(data.evaluation, own, rival, rivals)
    return conclude(run, project, Slot.BEST, model.save, data, data.digest(), trial)


def _predict(model: PageModel, examples: Sequence[Example], progress: Progress) -> dict[int, Value]:
    found = model.predict(datasets.pages_of(examples), progress)
    return {e.item_id: node_value(p.positives) for e, p in zip(examples, found, strict=True)}


def _embed(run: Run, examples: Sequence[Example], config: Config) -> None:
    """Share out the pages that this machine's cache lacks. A few are left to training itself."""
    lacking = [
        example.item_id
        for example in examples
        if sharing.uncached(datasets.pages_of([example]), config, settings.CACHE_DIR)
    ]
    if len(lacking) <= PART:
        return
    run.progress(0.02, f"Reading the text of {len(lacking):,} new pages")
    parts = [{"items": ids} for ids in batches(lacking, PART)]
    for pk in run.fan_out("learning.embed", parts, (0.02, 0.5)):
        with storage.scratch() as scratch:
            file = storage.collect(pk, scratch) / "embeddings"
            sharing.import_embeddings(file, config, settings.CACHE_DIR)


def embed_part(run: Run, project: Project, items: list[int]) -> int:
    """Embed some pages, and return the id of the folder that holds the result."""
    pages = datasets.pages_of(datasets.examples(project, items))
    config = loading.page_starter().config
    with storage.scratch() as scratch:
        file = scratch / "embeddings"
        sharing.export_embeddings(pages, config, settings.CACHE_DIR, file, run.progress)
        return storage.store(scratch).pk
