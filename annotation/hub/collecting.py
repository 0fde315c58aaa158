"""From interests and pasted addresses to pages in the queue."""

from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress

from django.db import transaction

from annotation.hub import search
from annotation.hub.fetching import Fetched, Fetcher
from annotation.imports.pages import add_page
from annotation.models import HubURL, Project
from foundation.errors import Refused
from foundation.outbound import parse_url
from jobs.models import Job
from jobs.queueing import enqueue
from jobs.running import Run

State = HubURL.State

# A job fetches this many and leaves the rest to its successor, so that other jobs get a turn.
URLS_A_JOB = 100
THREADS = 8


def request(project: Project, interests: list[str], urls: list[str]) -> Job:
    """Search for each interest or, if there are addresses, fetch those for the one interest."""
    if project.has_titles:
        raise Refused(f"“{project.name}” holds titles. Collect pages into a project of pages.")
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
        new = []
        for result in search.hub_urls(interest):
            with suppress(Refused):  # engines also list addresses that are not web pages
                if (url := str(parse_url(result))) not in urls:
                    new.append(url)
        _remember(project, interest, new)
        total += len(new)
    return f"New addresses found: {total:,}."


def fetch_waiting(project: Project, run: Run) -> str:
    waiting = project.hub_urls.filter(state=State.WAITING).order_by("pk")
    rows, fetcher, tally = list(waiting[:URLS_A_JOB]), Fetcher(), Counter[str]()
    pool = ThreadPoolExecutor(THREADS)
    try:
        fetches = {pool.submit(fetcher.fetch, row.url): row for row in rows}
        for fetch in as_completed(fetches):
            row = fetches.pop(fetch)
            try:
                row.state = _add(project, row.interest, fetch.result())
            except Refused as refusal:
                row.state, row.reason = State.FAILED, str(refusal)
            row.save()
            tally[row.get_state_display().lower()] += 1
            run.progress(tally.total() / len(rows), "Fetching pages")
    finally:
        pool.shutdown(cancel_futures=True)
        if tally["added"]:
            enqueue("learning.prelabel", project.pk)
    if waiting.exists():
        enqueue("annotation.fetch", project.pk)
    counts = ", ".join(f"{count} {state}" for state, count in sorted(tally.items()))
    return f"{counts or 'Nothing was waiting'}."


def _add(project: Project, interest: str, page: Fetched) -> HubURL.State:
    if project.items.filter(interest=interest, body__url=page.url).exists():
        return State.DUPLICATE
    _, new = add_page(project, page.html, url=page.url, interest=interest, charset=page.charset)
    return State.ADDED if new else State.DUPLICATE
