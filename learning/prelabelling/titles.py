"""Pre-labelling titles: `fast` reads the whole pool, and `best` the head of the queue."""

from collections.abc import Sequence

from django.db.models import Max, QuerySet
from django.template.defaultfilters import pluralize

from annotation import queue
from annotation.models import Item, Project, Reason
from jobs.running import Run
from learning import sampling
from learning.models import Slot
from learning.parsing import Parser
from learning.prelabelling import order
from learning.titles.parses import Parse
from termbase.products import product_spans, terms_of_items

PART = 20_000  # titles in a child job
BEST_HEAD = 300
_FIELDS = (
    "project",
    "text",
    "industry",
    "quantity",
    "digest",
    "label",
    "priority",
    "wanted",
    "suggested_by",
)


def prelabel(run: Run, project: Project) -> str:
    fast, best = Parser(project, Slot.FAST, run.log), Parser(project, Slot.BEST, run.log)
    run.progress(0, f"Pre-labelling with {fast.name}")
    # Annotators should not have to wait for the whole pool.
    _suggest(project, best, list(order.head(project, BEST_HEAD)))
    keep = best.name if best.name != fast.name else None
    ranges = _ranges(order.pool(project))
    if len(ranges) > 1:
        parts = [{"after": after, "last": last, "keep": keep} for after, last in ranges]
        count = sum(run.fan_out("learning.prelabel_titles", parts, (0, 0.85)))
    else:
        count = sum(read_part(run, project, after, last, keep) for after, last in ranges)
    _suggest(project, fast, list(order.bare_gold(project).only(*_FIELDS)))
    refresh_head(run, project)
    if not count:
        return "No title is waiting for a pre-label."
    first = f", and the next in line with {best.name}" if keep else ""
    return f"Pre-labelled {count:,} title{pluralize(count)} with {fast.name}{first}."


def prelabel_shortlist(run: Run, project: Project) -> str:
    """Give annotators the gain of a new `fast` model in seconds, however large the pool is."""
    fast = Parser(project, Slot.FAST, run.log)

    def reread(ids: list[int]) -> None:
        _suggest(project, fast, list(Item.objects.filter(pk__in=ids).only(*_FIELDS)))

    refresh_head(run, project, reread)
    return f"Chose and pre-labelled the next titles with {fast.name}."


def is_large(project: Project) -> bool:
    """Whether the pool holds more than a shortlist."""
    return order.pool(project)[sampling.SHORTLIST :].exists()


def refresh_head(run: Run, project: Project, reread: order.Reread | None = None) -> None:
    """Choose the head of the queue anew, and give it the best pre-labels that there are."""
    run.progress(0.85, "Ordering the queue")
    order.place_head(project, reread)
    best = Parser(project, Slot.BEST, run.log)
    run.progress(0.9, f"Pre-labelling the next titles with {best.name}")
    _suggest(project, best, list(order.head(project, BEST_HEAD)))


def read_part(run: Run, project: Project, after: int, last: int, keep: str | None) -> int:
    """Pre-label a range of ids with `fast`, but leave what the better model `keep` has done."""
    parser = Parser(project, Slot.FAST, run.log)
    pool = order.pool(project).filter(pk__lte=last).order_by("pk").only(*_FIELDS)
    total, done = pool.filter(pk__gt=after).count(), 0
    while items := list(pool.filter(pk__gt=after)[: order.CHUNK]):
        run.progress(0.85 * done / max(total, done, 1))
        _suggest(project, parser, [item for item in items if item.suggested_by != keep])
        after, done = items[-1].pk, done + len(items)
    return done


def _ranges(items: QuerySet[Item]) -> list[tuple[int, int]]:
    """Cut the pool by id, into parts of (the id before the first, the last id)."""
    ids = items.order_by("pk").values_list("pk", flat=True)
    ranges, after = [], 0
    while last := ids.filter(pk__gt=after)[:PART].aggregate(last=Max("pk"))["last"]:
        ranges.append((after, last))
        after = last
    return ranges


def _suggest(project: Project, parser: Parser, items: Sequence[Item]) -> None:
    terms = terms_of_items(items)
    parses = parser.parse_items(items, terms)
    from_shop = product_spans(items, terms)
    rows = []
    for item, parse in zip(items, parses, strict=True):
        value = parser.suggestion(item.text, parse, from_shop.get(item.pk, ()))
        rows.append(order.suggested(item, value, parser.name, _reason(parse)))
    queue.suggest(project, rows)


def _reason(parse: Parse) -> Reason:
    if any(0.3 < span.votes < 0.7 for span in (*parse.spans, *parse.alternatives)):
        return Reason.MODELS_DISAGREE
    return Reason.UNCERTAIN if parse.uncertainty >= order.UNSURE_FROM else Reason.NEW
