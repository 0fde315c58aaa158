"""Adding pages to a project, from an import or one at a time."""

import base64
from collections import Counter
from typing import Any

import orjson
from django.db import transaction

from annotation import queue
from annotation.formats.pages import html_page
from annotation.imports import journal, labelling
from annotation.imports.options import clean_interest
from annotation.imports.staged_pages import StagedPage, staged_page
from annotation.models import ImportRun, Item, PageBody, Project
from foundation.errors import Refused


def add_page(
    project: Project, html: bytes, *, url: str, interest: str, charset: str | None = None
) -> tuple[Item, bool]:
    """Add a fetched page. Return its item, and whether that is new."""
    if project.has_titles:
        raise Refused(f"“{project.name}” holds titles, not pages.")
    page = staged_page(html_page(html, url, url=url, charset=charset), clean_interest(interest))
    with transaction.atomic():
        item, is_new = _item_for(project, page)
        if is_new:
            queue.changed([project.pk])
    return item, is_new


def _item_for(project: Project, page: StagedPage) -> tuple[Item, bool]:
    item, is_new = Item.everything.get_or_create(
        project=project,
        digest=page.digest,
        interest=page.interest,
        defaults={
            "text": page.name,
            "source_id": page.source_id,
            "priority": queue.first_priority(1, page.digest),
        },
    )
    if is_new:
        PageBody.objects.create(
            item=item,
            url=page.url,
            nodes=orjson.loads(page.nodes),
            locators=orjson.loads(page.locators),
            packed_html=base64.b64decode(page.packed_html),
        )
    return item, is_new


class PageAdder:
    def __init__(self, run: ImportRun) -> None:
        self.run = run
        self.own = {pk for changes in journal.changes_of(run) for pk in changes.added["items"]}

    def add(self, content: list[Any], source: int, counts: Counter[str]) -> journal.Changes:
        changes = journal.Changes()
        labels = []
        for page in map(StagedPage._make, content):
            item, is_new = _item_for(self.run.project, page)
            if is_new:
                changes.added["items"].append(item.pk)
                self.own.add(item.pk)
            elif item.pk in self.own:
                counts["repeated"] += 1
            else:
                changes.held["items"].append(item.pk)
                counts.update(existing=1, deleted=int(item.state == Item.State.DELETED))
            if page.label is not None:
                labels.append(labelling.NewLabel(item.pk, page.label, None, page.file, page.place))
        unused = labelling.attach(self.run.project, labels, changes)
        journal.report(self.run, unused)
        counts["labels_not_used"] += len(unused)
        return changes
