"""From interests and pasted addresses to pages in the queue."""

import logging
import time
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import suppress

from django.db import transaction

from annotation.hub import search
from annotation.hub.fetching import Fetched, Fetcher
from annotation.imports.options import clean_interest
from annotation.imports.pages import add_page
from annotation.models import HubURL, Project
from foundation import faults
from foundation.errors import Refused, storable
from foundation.outbound import parse_url
from jobs.models import Job
from jobs.queueing import enqueue
from jobs.running import Run

logger = logging.getLogger(__name__)

State = HubURL.State

# A job starts on this many addresses, for this long, and leaves the rest to its successor, so that
# other jobs get a turn.
URLS_A_JOB = 100
SECONDS_A_JOB = 60.0
THREADS = 8


def request(project: Project, interests: list[str], urls: list[str]) -> Job:
    """Search for each interest or, if there are addresses, fetch those for the one interest."""
    if project.has_titles:
        raise Refused(f"“{project.name}” holds titles. Collect pages into a project of pages.")
    interests = list(dict.fromkeys(map(clean_interest, interests)))
    if not urls:
        search.require_engine()
        return enqueue("annotation.search", project.pk, {"interests": interests})
    if len(interests) != 1:
        raise Refused("Pasted addresses belong to one interest. Give exactly one.")
    return _remember(project, interests[0], [str(parse_url(url)) for url in urls])


def _remember(project: Project, interest: str, urls: Iterable[str]) -> Job:
    """Asking again for an address fetches it again."""
    with transaction.atomic():
        HubURL.objects.bulk_create(
            [HubURL(project=project, interest=interest, url=url) for url in dict.fromkeys(urls)],
            update_conflicts=True,
            unique_fields=["project", "interest", "url"],
            update_fields=["state", "reason"],
        )
        return enqueue("annotation.fetch", project.pk)


def retry_failed(project: Project) -> Job:
    with transaction.atomic():
        project.hub_urls.filter(state=State.FAILED).update(state=State.WAITING, reason="")
        return enqueue("annotation.fetch", project.pk)


def find(project: Project, interests: list[str], run: Run) -> str:
    total = 0
    for number, interest in enumerate(interests):
        run.progress(number / len(interests), f"Searching for “{interest}”")
        urls = set(project.hub_urls.filter(interest=interest).values_list("url", flat=True))
        new: dict[str, None] = {}
        for result in search.hub_urls(interest):
            with suppress(Refused):  # engines also list addresses that are not web pages
                if (url := str(parse_url(result))) not in urls:
                    new[url] = None
        _remember(project, interest, new)
        total += len(new)
    return f"New addresses found: {total:,}."


def fetch_waiting(project: Project, run: Run) -> str:
    waiting = project.hub_urls.filter(state=State.WAITING).order_by("pk")
    rows, tally = list(waiting[:URLS_A_JOB]), Counter[str]()
    fetcher, deadline = Fetcher(), time.monotonic() + SECONDS_A_JOB

    def fetch_in_time(row: HubURL) -> Fetched | None:
        return fetcher.fetch(row.url) if row is rows[0] or time.monotonic() < deadline else None

    pool = ThreadPoolExecutor(THREADS)
    try:
        fetches = {pool.submit(fetch_in_time, row): row for row in rows}
        for fetch in as_completed(fetches):
            row = fetches.pop(fetch)
            row.state, row.reason = _outcome(project, row, fetch)
            if row.state != State.WAITING:
                row.save(update_fields=["state", "reason"])
                tally[row.get_state_display().lower()] += 1
            run.progress(tally.total() / len(rows), "Fetching pages")
    finally:
        pool.shutdown(cancel_futures=True)
        if tally["added"] or run.job.attempts > 1:  # a killed attempt may have added some
            enqueue("learning.prelabel", project.pk)
    if waiting.exists():
        enqueue("annotation.fetch", project.pk)
    counts = ", ".join(f"{count} {state}" for state, count in sorted(tally.items()))
    return f"{counts or 'Nothing was waiting'}."


def _outcome(project: Project, row: HubURL, fetch: Future[Fetched | None]) -> tuple[str, str]:
    """The row's new state and its reason. Whatever a site sends must not hold up the others."""
    try:
        page = fetch.result()
        return State.WAITING if page is None else _add(project, row.interest, page), ""
    except Refused as refusal:
        return State.FAILED, storable(str(refusal))
    except Exception as error:
        if faults.explain(error):
            raise
        logger.exception("The hub page %s could not be added", row.pk)
        return State.FAILED, faults.unexpected(error)


def _add(project: Project, interest: str, page: Fetched) -> HubURL.State:
    if project.items.filter(interest=interest, body__url=page.url).exists():
        return State.DUPLICATE
    _, new = add_page(project, page.html, url=page.url, interest=interest, charset=page.charset)
    return State.ADDED if new else State.DUPLICATE
