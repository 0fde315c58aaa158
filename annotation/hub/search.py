"""Finding hub pages for an interest, with SearXNG or Brave."""

import time
from collections.abc import Callable
from itertools import chain, zip_longest
from typing import Any

import httpx
from django.conf import settings

from foundation.errors import Refused

# Li et al. (2023) keep the suffix with the most results. Neither engine here gives a dependable
# total, so all four are run and merged by rank.
SUFFIXES = ("equipment list", "supply list", "tool list", "checklist")
MOST_URLS = 100
MOST_RESULT_PAGES = 10
BRAVE_PAUSE = 1.1  # its smallest plan allows one request a second

Engine = Callable[[str, int], list[str]]


def engine() -> Engine | None:
    return _searxng if settings.SEARXNG_URL else _brave if settings.BRAVE_KEY else None


def require_engine() -> Engine:
    if found := engine():
        return found
    raise Refused(
        "No search engine is set up. Paste addresses instead, or have the operator set "
        "TAGSHELF_SEARXNG_URL or TAGSHELF_BRAVE_KEY."
    )


def hub_urls(interest: str, most: int = MOST_URLS) -> list[str]:
    """The best results of the four queries, in turn. It asks for no more pages than it needs."""
    search = require_engine()
    found: dict[str, None] = {}
    seen: dict[str, set[str]] = {f"{interest} {suffix}": set() for suffix in SUFFIXES}
    for page in range(MOST_RESULT_PAGES):
        results = {query: search(query, page) for query in seen}
        found |= dict.fromkeys(filter(None, chain.from_iterable(zip_longest(*results.values()))))
        # A query is exhausted once a page of it brings nothing new.
        seen = {q: seen[q] | set(urls) for q, urls in results.items() if set(urls) - seen[q]}
        if len(found) >= most or not seen:
            break
    return list(found)[:most]


def _searxng(query: str, page: int) -> list[str]:
    params = {"q": query, "format": "json", "pageno": page + 1}
    hint = "List `json` under `search.formats` in its settings."
    answer = _ask("SearXNG", f"{settings.SEARXNG_URL}/search", params, {}, hint)
    return [row["url"] for row in answer.get("results", [])]


def _brave(query: str, page: int) -> list[str]:
    time.sleep(BRAVE_PAUSE)
    params = {"q": query, "count": 20, "offset": page}
    key = {"X-Subscription-Token": settings.BRAVE_KEY}
    answer = _ask("Brave", settings.BRAVE_URL, params, key, "Check TAGSHELF_BRAVE_KEY.")
    return [row["url"] for row in answer.get("web", {}).get("results", [])]


def _ask(name: str, url: str, params: dict[str, Any], headers: dict[str, str], hint: str) -> Any:
    """The operator chose this address, so it may be a private one."""
    try:
        for pause in (1, 2, 4, 0):
            response = httpx.get(url, params=params, headers=headers, timeout=30)
            if response.status_code != httpx.codes.TOO_MANY_REQUESTS:
                break
            time.sleep(pause)
        if not response.is_success:
            advice = hint if response.status_code in (401, 403, 422) else "Try again later."
            raise Refused(f"{name} answered {response.status_code}. {advice}")
        return response.json()
    except httpx.HTTPError as error:
        raise Refused(f"{name} cannot be reached: {error}") from error
    except ValueError as error:
        raise Refused(f"{name} did not answer in JSON. {hint}") from error
