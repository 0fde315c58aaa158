"""What tells that two workers on the hosted pages are one person: a browser, a network, a name."""

from typing import NamedTuple

from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from annotation.models import Project
from crowd.models import Trace, Worker

KEPT = 50  # of each kind for a worker


class Visitor(NamedTuple):
    address: str
    browser: str = ""  # the random value of our cookie, if it came back

    def digests(self) -> dict[str, str]:
        values = {Trace.Kind.NETWORK.value: self.address, Trace.Kind.BROWSER.value: self.browser}
        return {
            kind: salted_hmac(f"crowd {kind}", value, algorithm="sha256").hexdigest()
            for kind, value in values.items()
            if value
        }


def record(worker: Worker, visitor: Visitor) -> bool:
    """Note where the worker has come from, and say whether any of it is news."""
    known = list(worker.traces.values_list("kind", "digest"))
    new = [
        Trace(worker=worker, kind=kind, digest=digest)
        for kind, digest in visitor.digests().items()
        if (kind, digest) not in known and sum(each == kind for each, _ in known) < KEPT
    ]
    return bool(Trace.objects.bulk_create(new, ignore_conflicts=True))


def seen_with(project: Project, visitor: Visitor, kind: str) -> QuerySet[Worker]:
    """The project's workers who have used this visitor's network, or browser."""
    return project.crowd_workers.filter(traces__digest=visitor.digests().get(kind, ""))


def bear_name(workers: QuerySet[Worker], name: str) -> bool:
    """Whether one of them has this name or platform id, leaving aside a guest's suffix."""
    wanted = name.casefold().split()
    return bool(wanted) and any(
        (own if verified else own.rpartition(" #")[0]).casefold().split() == wanted
        for own, verified in workers.values_list("name", "verified")
    )


def twins(worker: Worker) -> list[Worker]:
    """The other workers that this person is, going by the browser.

    Two invited workers are two people, on the admin's word, even at one computer.
    """
    browsers = worker.traces.filter(kind=Trace.Kind.BROWSER).values("digest")
    alike = Trace.objects.filter(digest__in=browsers, worker__project=worker.project_id)
    others = Worker.objects.filter(pk__in=alike.exclude(worker=worker).values("worker"))
    return list(others.filter(verified=False) if worker.verified else others)
