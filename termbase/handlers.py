from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.template.defaultfilters import pluralize

from annotation.formats.sources import Source
from annotation.imports import uploads
from annotation.projects import project_of
from foundation.errors import Refused
from jobs.models import Job
from jobs.registry import handler, on_finish
from jobs.running import Run
from termbase import editing, exchange, offers, products, purging
from termbase.catalogue import pages
from termbase.models import Term
from termbase.payback import clicks, report

IMPORT_TERMS, IMPORT_CLICKS = "termbase.import_terms", "termbase.import_clicks"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"


def _upload(run: Run) -> Source:
    name, place = run.args["file"]
    if not default_storage.exists(place):
        raise Refused(f"{name} is no longer stored. Upload it again.")
    with default_storage.open(place) as file:
        return Source(name, file.read())


@on_finish
def discard_upload(job: Job) -> None:
    if job.name in (IMPORT_TERMS, IMPORT_CLICKS):
        uploads.discard([job.args["file"]])


@handler("termbase.catalogue", "Update the catalogue")
def catalogue(run: Run) -> dict[str, Any]:
    read = pages.refresh(project_of(run), lambda share: run.progress(share, "Reading pages"))
    return {"message": f"Read {_count(read, 'changed page')}."}


@handler("termbase.from_products", "Take terms from products")
def from_products(run: Run) -> dict[str, Any]:
    project = project_of(run)
    run.progress(0, "Reading brands and categories")
    added = products.propose_from_products(project)
    offers.index_products(project, lambda share: run.progress(0.3 + 0.6 * share, "Indexing offers"))
    return {"message": f"Found {_count(added, 'new candidate term')}.", "candidates": added}


@handler(IMPORT_TERMS, "Import terms")
def import_terms(run: Run) -> dict[str, Any]:
    project, upload = project_of(run), _upload(run)
    run.progress(0, f"Checking {upload.name}")
    rows = exchange.read_terms(project, upload)

    def with_progress() -> Iterator[editing.NewTerm]:
        for number, row in enumerate(rows):
            if number % 5000 == 0:
                run.progress(number / len(rows), "Adding terms")
            yield row.term

    user = User.objects.filter(pk=run.args["user"]).first()
    added = editing.add_terms(project, with_progress(), user, Term.Source.FILE)
    exchange.merge_spellings(project, rows, user)
    message = f"Added {_count(added, 'term')} from {upload.name}."
    if others := len(rows) - added:
        message += (
            f" Passed over {_count(others, 'row')}: already there, blocked, or turned down before."
        )
    return {"message": message, "added": added, "passed_over": others}


@handler(IMPORT_CLICKS, "Import clicks")
def import_clicks(run: Run) -> dict[str, Any]:
    project, upload = project_of(run), _upload(run)
    run.progress(0, f"Checking {upload.name}")
    counts = clicks.read_clicks(upload)
    run.progress(0.4, "Storing clicks")
    clicks.store_clicks(project, counts)
    run.progress(0.8, "Comparing terms")
    report.store_measurement(project)
    terms, weeks = (len(set(column)) for column in zip(*counts, strict=True))
    total = _count(sum(map(clicks.total_of, counts.values())), "click")
    return {"message": f"Imported {total} on {_count(terms, 'term')} in {_count(weeks, 'week')}."}


@handler("termbase.payback", "Measure payback")
def payback(run: Run) -> None:
    run.progress(0, "Comparing terms")
    report.store_measurement(project_of(run))


@handler("termbase.purge", "Erase deleted projects' dictionaries", every=timedelta(minutes=10))
def purge(run: Run) -> None:
    purging.purge_abandoned()
