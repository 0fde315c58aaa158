"""What `serve` and `demo` print when they start, and the demo's sample projects."""

import csv
import os
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from accounts import links, people
from annotation import projects
from annotation.imports.pages import add_page
from annotation.imports.runs import import_now
from annotation.models import Membership, Project, Role
from crowd import simulated
from jobs.queueing import enqueue

SAMPLE = Path(__file__).with_name("sample")
SHOP, LISTS = "Sample shop", "Sample lists"
GUIDELINES = "This is sample data. It was written for tagshelf, and its labels are model-labelled."


def to_installation(*entrances: tuple[str, str]) -> str:
    if links.needs_setup():
        entrances += (
            ("Create your own admin account, to start projects of your own", links.setup_link()),
        )
    lines = [f"tagshelf is running at {settings.SITE_URL}, with its data in {settings.HOME}"]
    if os.geteuid() == 0:
        lines.append("It runs as root. On a server, give it an account of its own.")
    lines += [
        f"{purpose} (works once):\n  {settings.SITE_URL}{path}" for purpose, path in entrances
    ]
    return "\n\n".join([*lines, "Press Ctrl-C to stop."])


def to_demo() -> str:
    """Add whatever the demo lacks. Work on its projects is kept from one start to the next.

    Its two accounts have rights in those projects alone, so it is safe beside real ones.
    """
    admin, annotator = (
        people.find(name) or people.create(name, None) for name in ("demo-admin", "demo-annotator")
    )
    if not (shop := _sample_project(SHOP, Project.Kind.TITLES, admin, annotator)).items.exists():
        import_now(shop, [SAMPLE / "titles.jsonl", SAMPLE / "unlabelled.csv"], admin)
        enqueue("learning.candidates", shop.pk)
    if not (lists := _sample_project(LISTS, Project.Kind.PAGES, admin, annotator)).items.exists():
        _add_pages(lists)
    return to_installation(
        ("Look around as the admin", links.signin_link(admin)),
        ("Label as an annotator, in a private window", links.signin_link(annotator)),
    )


@transaction.atomic
def _sample_project(name: str, kind: str, admin: User, annotator: User) -> Project:
    if project := Project.objects.filter(name=name, memberships__user=admin).first():
        return project
    project = projects.create(name, kind, admin)
    project.guidelines = GUIDELINES
    project.save()
    simulated.allow(project)
    Membership.objects.create(project=project, user=annotator, role=Role.ANNOTATOR)
    return project


@transaction.atomic
def _add_pages(project: Project) -> None:
    folder = SAMPLE / "pages"
    for row in csv.DictReader((folder / "index.csv").read_text().splitlines()):
        html = (folder / row["file"]).read_bytes()
        add_page(project, html, url=row["url"], interest=row["interest"])
    enqueue("learning.prelabel", project.pk)
