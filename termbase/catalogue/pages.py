"""Keep each page's product types in step with its label, or with the model's suggestion."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce

from annotation.labels import Value
from annotation.models import Item, PageBody, Project
from annotation.trees import Tree
from foundation.bulk import write_batches
from jobs.models import Job
from jobs.queueing import active_or_new
from termbase.catalogue.cleaning import product_types, type_key
from termbase.catalogue.headings import group_titles
from termbase.linker.insertion import is_web_url
from termbase.matcher import MAX_TERM_LENGTH
from termbase.models import CataloguePage
from termbase.things import is_thing

CONFIDENT = 0.8
_READ_AT_ONCE = 20


def interest_key(interest: str) -> str:
    return " ".join(interest.lower().split())[:200]


def catch_up(project: Project) -> Job | None:
    """Read the pages that people have just labelled. If there are many, leave it to a job."""
    behind = list(_behind(project).values_list("pk", flat=True)[: _READ_AT_ONCE + 1])
    if len(behind) <= _READ_AT_ONCE:
        _read(project, behind)
        return None
    return active_or_new("termbase.catalogue", project.pk)


def refresh(project: Project, progress: Callable[[float], None] = lambda share: None) -> int:
    """Read every page whose label or suggestion has changed, and return how many there were."""
    ids = list(_pages(project).values_list("pk", flat=True))
    read = 0
    for number, some in enumerate(write_batches(ids, 100)):
        progress(100 * number / len(ids))
        read += _read(project, some)
    return read


def _pages(project: Project) -> QuerySet[Item]:
    return Item.objects.none() if project.has_titles else Item.objects.filter(project=project)


def _behind(project: Project) -> QuerySet[Item]:
    items = _pages(project).alias(current=Coalesce("label", 0))
    return items.filter(Q(catalogue_page=None) | ~Q(catalogue_page__label=F("current")))


def _read(project: Project, item_ids: Iterable[int]) -> int:
    known = dict(CataloguePage.objects.filter(item__in=item_ids).values_list("item", "digest"))
    stale = {}
    for item in Item.objects.filter(pk__in=item_ids).select_related("label"):
        digest = Item.digest_of(json.dumps(item.label_id or item.suggestion).encode())
        if known.get(item.pk) != digest:
            stale[item.pk] = item, digest
    bodies = PageBody.objects.only("url", "nodes").in_bulk(stale)
    pages = []
    for pk, (item, digest) in stale.items():
        url, nodes = (bodies[pk].url, bodies[pk].tree) if pk in bodies else ("", [])
        positives = _labelled(item.label.value) if item.label else _confident(item.suggestion)
        pages.append(
            CataloguePage(
                item=item,
                project=project,
                interest=interest_key(item.interest),
                url=url if is_web_url(url) else "",
                site=site_of(url) or f"page {pk}",
                label=item.label_id or 0,
                digest=digest,
                listings=_listings(nodes, positives),
            )
        )
    CataloguePage.objects.bulk_create(
        pages,
        update_conflicts=True,
        unique_fields=["item"],
        update_fields=["interest", "url", "site", "label", "digest", "listings"],
    )
    return len(pages)


def _labelled(value: Value) -> dict[int, float]:
    return dict.fromkeys(value.get("nodes", ()), 1.0)


def _confident(suggestion: Value | None) -> dict[int, float]:
    scores = (suggestion or {}).get("scores", {})
    suggested = {node: scores.get(str(node), 0) for node in (suggestion or {}).get("nodes", ())}
    return {node: score for node, score in suggested.items() if score >= CONFIDENT}


def _listings(nodes: Tree, positives: Mapping[int, float]) -> list[list[Any]]:
    names = {node.id: product_types(node.text) for node in nodes if node.id in positives}
    titles = group_titles(nodes, names)
    listings: dict[str, list[Any]] = {}
    for node in nodes:
        for name in names.get(node.id, ()):
            key, doubted = type_key(name), (node.id, name) in titles or not is_thing(name)
            is_better = key not in listings or (listings[key][-1] and not doubted)
            if is_better and len(name) <= MAX_TERM_LENGTH:
                listings[key] = [key, name, node.text.strip()[:160], positives[node.id], doubted]
    return list(listings.values())


def site_of(url: str) -> str:
    """The registered domain: shop.rei.com and www.rei.com are one site, two blogspot blogs two."""
    try:
        host = urlsplit(url).hostname or ""
    except ValueError:
        return ""
    if not host or not host[-1].isalpha():
        return host
    return _suffixes().privatesuffix(host) or host


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
