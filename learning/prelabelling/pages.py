"""Pre-labelling pages: the rules at once, and then the model, a limited number at a turn."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from django.template.defaultfilters import pluralize

from annotation import queue
from annotation.labels import Value
from annotation.models import Item, Project, Reason
from annotation.trees import Page
from foundation.batching import batches
from jobs.queueing import enqueue
from jobs.running import Run
from learning import loading
from learning.errors import EncoderUnavailable
from learning.pages import rules
from learning.pages.predictions import Prediction
from learning.prelabelling import order
from learning.values import page_suggestion

if TYPE_CHECKING:
    from learning.pages.model import PageModel

RULES = "the rules"
PART = 10  # pages in a child job
TURN = 200  # pages in one job; then others get the worker, and a new job goes on
_RULES_DOUBT = 0.3


def prelabel(run: Run, project: Project) -> str:
    run.progress(0, "Pre-labelling with the rules")
    bare = order.pool(project).filter(suggestion__isnull=True) | order.bare_gold(project)
    fresh = list(bare.values_list("pk", flat=True))
    for number, ids in enumerate(batches(fresh, PART)):
        run.progress(0.1 * number * PART / len(fresh))
        rows = [
            order.suggested(item, by_rules(page), RULES, Reason.NEW) for item, page in _pages(ids)
        ]
        queue.suggest(project, rows)

    try:
        message, finished = _take_turn(run, project)
    except EncoderUnavailable as problem:
        message, finished = f"{problem} The rules pre-label pages meanwhile.", True
        run.log(message)
    run.progress(0.95, "Ordering the queue")
    order.place_head(project)
    if fresh or finished:
        enqueue("termbase.catalogue", project.pk)
    if not finished:
        enqueue("learning.prelabel", project.pk)
    return message


def by_rules(page: Page) -> Value:
    found = rules.label(page.nodes)
    return page_suggestion(found, found, _RULES_DOUBT)


def by_model(prediction: Prediction) -> Value:
    return page_suggestion(prediction.positives, prediction.probabilities, prediction.doubt)


def read_part(run: Run, project: Project, items: list[int]) -> int:
    """A worker that lacks the encoder leaves its pages to a later turn."""
    with suppress(EncoderUnavailable):
        return _suggest(run, project, loading.page_model(project, run.log), items, (0, 1))
    return 0


def _take_turn(run: Run, project: Project) -> tuple[str, bool]:
    """Give the model the foremost pages that it has not read, and say whether that was all."""
    gold = Item.objects.filter(project=project, gold=True, suggested_by=RULES)
    if not (wanting := order.pool(project) | gold).exists():
        return "No page is waiting for a pre-label.", True
    run.progress(0.1, "Loading the model")
    loaded = loading.page_model(project, run.log)
    stale = wanting.exclude(suggested_by=loaded.name).order_by("-priority")
    ids = list(stale.values_list("pk", flat=True)[:TURN])
    if not ids:
        return f"Every open page has its pre-label from {loaded.name}.", True
    # The first part is read here, which finds out whether the encoder is to be had.
    middle = 0.1 + 0.85 * len(ids[:PART]) / len(ids)
    count = _suggest(run, project, loaded, ids[:PART], (0.1, middle))
    if parts := [{"items": part} for part in batches(ids[PART:], PART)]:
        count += sum(run.fan_out("learning.prelabel_pages", parts, (middle, 0.95)))
    left = stale.count()
    more = f" {left:,} more follow." if left else ""
    return f"Pre-labelled {count:,} page{pluralize(count)} with {loaded.name}.{more}", not left


def _suggest(
    run: Run,
    project: Project,
    loaded: "loading.Loaded[PageModel]",
    ids: Sequence[int],
    between: tuple[float, float],
) -> int:
    start, end = between
    for number, (item, page) in enumerate(_pages(ids)):
        share = start + (end - start) * number / len(ids)

        def report(*_: object, share: float = share) -> None:
            run.progress(share, f"Pre-labelling with {loaded.name}")

        (prediction,) = loaded.model.predict([page], report)
        row = order.suggested(item, by_model(prediction), loaded.name, _reason(prediction))
        queue.suggest(project, [row])
    return len(ids)


def _pages(ids: Sequence[int]) -> Iterator[tuple[Item, Page]]:
    items = Item.objects.select_related("body").defer("body__packed_html", "body__locators")
    for item in items.filter(pk__in=ids).order_by("-priority"):
        yield item, Page(item.body.tree, item.interest)


def _reason(prediction: Prediction) -> Reason:
    if prediction.disagreement >= order.UNSURE_FROM:
        return Reason.MODELS_DISAGREE
    if prediction.rule_disagreement >= order.UNSURE_FROM:
        return Reason.RULES_DISAGREE
    return Reason.NEW
