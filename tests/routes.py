"""Every URL of the product, and two projects that hold one of everything that URLs can name."""

from typing import NamedTuple
from urllib.parse import urlencode

from django.urls import get_resolver, reverse

from annotation import answers, assignments, queue
from annotation.formats.sources import Source
from annotation.imports.runs import import_now
from annotation.models import Comment, Role
from annotation.team import invitations
from crowd import batches, simulated, workers
from jobs.models import Job
from tagshelf.models import Cycle
from termbase import blocking, editing
from termbase.candidates import Sighting, add_candidates
from termbase.catalogue import entries, pages
from termbase.models import BlockedWord, Term
from tests.factories import PACKING_LIST, add_page, add_title, spans
from tests.learning import shop

HOSTILE = """"'><img id=hostile src=x>{{7*7}}"""


class Route(NamedTuple):
    name: str
    arguments: list[str]
    methods: list[str]
    is_api: bool

    def url(self, **known):
        """Arguments that are not known get a value that names nothing."""
        values = {
            name: known.get(name, "0" * 20 if name == "token" else 987654)
            for name in self.arguments
        }
        return reverse(self.name, kwargs=values)


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if hasattr(pattern, "url_patterns"):
            yield from routes(
                pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else prefix
            )
            continue
        view = getattr(pattern.callback, "cls", None)
        methods = [m for m in ("get", "post", "put", "patch", "delete") if hasattr(view, m)]
        yield Route(
            prefix + pattern.name,
            list(pattern.pattern.regex.groupindex),
            methods or ["get"],
            bool(view),
        )


def furnish(project, admin, first, second):
    """Fill a project, with markup wherever users' text goes. Returns each route's arguments."""
    project.name, project.guidelines, project.overlap_share = (
        f"{project.name} {HOSTILE}",
        HOSTILE,
        1,
    )
    project.save()
    project.term_types.filter(code="ME").update(name=HOSTILE, definition=HOSTILE)
    project.industries.filter(code="HG").update(name=HOSTILE)
    text = f"Acme {HOSTILE}"
    if project.has_titles:
        shop.stock(project, open_=5)
        shop.train_fast(project)
        item = add_title(project, text, industry="HG", priority=queue.SENT_BACK)
        given = [spans(text, BN="Acme"), spans(text, PC=HOSTILE)]
        upload = Source(f"{HOSTILE}.csv", b"title,category\nOak Desk,<img id=hostile>\n")
    else:
        nodes = [*PACKING_LIST, [7, 0, "p", HOSTILE]]
        add_page(project, nodes, {"nodes": [3, 4, 7], "off_topic": False}, interest=HOSTILE)
        item = add_page(project, nodes, priority=queue.SENT_BACK)
        given = [{"nodes": [3, 7]}, {"nodes": [3, 4]}]
        upload = Source(f"{HOSTILE}.html", b"<title>&lt;img id=hostile></title><li>Tent<li>Stove")
    for person, value in zip((first, second), given, strict=True):
        (assignment,) = assignments.take(project, person)
        answers.submit(project, assignment, value)
    Comment.objects.create(project=project, item=item, author=first, text=HOSTILE, is_flag=True)
    run = import_now(project, [upload], admin)

    editing.add_terms(project, [editing.NewTerm(HOSTILE, "BN", "HG")], admin)
    blocking.block(project, [f"{HOSTILE} blocked"])
    add_candidates(
        project, [Sighting(f"{HOSTILE} {n}", "PC", "HG", item.pk, 0.9, n) for n in range(12)]
    )
    batch = batches.draft(project, 8)
    batches.confirm(batch, admin)
    simulated.fill(batch, lambda question: True)
    worker, _ = workers.invite(project, HOSTILE)
    cycle = Cycle.objects.create(project=project, number=1, batch=batch, step="crowd", note=HOSTILE)
    webhook = project.webhooks.create(
        url="https://shop.example/hook", events=[], last_error=HOSTILE
    )
    project.hub_urls.create(
        url="https://lists.example/", interest=HOSTILE, state="failed", reason=HOSTILE
    )
    invitation, _ = invitations.invite(project, admin, Role.ANNOTATOR, HOSTILE)
    pages.refresh(project)

    common = {
        "project_id": project.pk,
        "item_id": item.pk,
        "term_id": Term.objects.filter(text=HOSTILE).latest("pk").pk,
        "batch_id": batch.pk,
        "worker_id": worker.pk,
        "user_id": second.pk,
        "number": 1,
        "other": 1,
    }
    by_pk = {
        "cycles": cycle,
        "assignments": assignment,
        "types": project.term_types.last(),
        "industries": project.industries.first(),
        "invitations": invitation,
        "imports": run,
        "webhooks": webhook,
        "jobs": Job.objects.filter(project_id=project.pk).first(),
        "blocked-words": BlockedWord.objects.latest("pk"),
    }

    def arguments_of(route):
        owner = next((by_pk[part] for part in route.url().split("/") if part in by_pk), None)
        return common | ({"pk": owner.pk} if owner else {})

    return arguments_of


def screens(project, arguments_of):
    """The address of every page of a furnished project."""
    for route in routes():
        if not route.is_api and "project_id" in route.arguments and route.name != "type-colors":
            query = {}
            if route.name == "termbase:product-type":
                if project.has_titles:
                    continue
                interest = pages.interest_key(HOSTILE)
                query = {"interest": interest, "key": entries.entries(project, interest)[0].key}
            if route.name == "learning:version" and not project.has_titles:
                continue
            yield route.name, route.url(**arguments_of(route)) + f"?{urlencode(query)}".rstrip("?")
