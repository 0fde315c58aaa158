"""Letting workers in, and keeping them out."""

from datetime import timedelta
from secrets import token_hex

from django.conf import settings
from django.db.models import Exists, F, OuterRef
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from accounts import secrets
from annotation.models import Project
from crowd import traces, wakeups
from crowd.models import Batch, Platform, Question, Trace, Worker, locked
from foundation.errors import Conflict, Refused
from termbase import candidates

JOINS_AN_HOUR = 20  # by the shared link, from one address


def public_url(page: str, token: str) -> str:
    return settings.PUBLIC_URL + reverse(f"crowd:{page}", args=[token])


def invite(project: Project, name: str) -> tuple[Worker, str]:
    """A worker and their own link, which serves every hosted batch and is shown only now."""
    with locked(project.pk):
        if project.crowd_workers.filter(platform=Platform.HOSTED, name__iexact=name).exists():
            raise Conflict(f"“{name}” is a worker already. If the link is lost, make a new one.")
        worker = Worker.objects.create(project=project, name=name)
        return worker, public_url("work", new_token(worker))


def new_token(worker: Worker) -> str:
    """Replace the worker's link. The old one stops working."""
    token, worker.link = secrets.new()
    worker.save(update_fields=["link"])
    return token


def by_token(token: str) -> Worker | None:
    return Worker.objects.filter(link=secrets.digest_of(token)).select_related("project").first()


def open_shared_link(project: Project) -> str:
    with locked(project.pk) as crowd:
        token, crowd.shared_link = secrets.new()
        crowd.save(update_fields=["shared_link"])
    return public_url("join", token)


def close_shared_link(project: Project) -> None:
    with locked(project.pk) as crowd:
        crowd.shared_link = ""
        crowd.save(update_fields=["shared_link"])


def join(project: Project, name: str, visitor: traces.Visitor) -> str:
    """Admit a stranger by the shared link, and return their own token."""
    with locked(project.pk):
        check_stranger(project, visitor, name)
        neighbours = traces.seen_with(project, visitor, Trace.Kind.NETWORK)
        recent = neighbours.filter(verified=False, created__gt=timezone.now() - timedelta(hours=1))
        if recent.count() >= JOINS_AN_HOUR:
            raise Refused("Too many people have joined from your network. Try again in an hour.")
        # The suffix keeps a stranger from passing for someone who was invited.
        name = f"{name or 'Guest'} #{token_hex(3)}"
        worker = Worker.objects.create(project=project, name=name, verified=False)
        traces.record(worker, visitor)
        return new_token(worker)


def check_stranger(project: Project, visitor: traces.Visitor, name: str = "") -> None:
    """Refuse someone who may be a blocked worker, or who is a worker already."""
    same_browser = traces.seen_with(project, visitor, Trace.Kind.BROWSER)
    same_network = traces.seen_with(project, visitor, Trace.Kind.NETWORK)
    if (
        same_browser.exclude(blocked_at=None).exists()
        or same_network.exclude(blocked_at=None).exists()
        or traces.bear_name(project.crowd_workers.exclude(blocked_at=None), name)
    ):
        raise Refused("You cannot join by this link. Ask the organiser for a link of your own.")
    if same_browser.exists():
        raise Refused(
            "This browser has worked here by a personal link. "
            "Open that link again, or ask the organiser for a new one."
        )


def note_visit(worker: Worker, visitor: traces.Visitor) -> None:
    if traces.record(worker, visitor):
        for each in [worker, *traces.twins(worker)]:
            if each.blocked_at:
                _block_guest_twins(each)
        worker.refresh_from_db()


def _block_guest_twins(blocked: Worker) -> None:
    for twin in traces.twins(blocked):
        if not twin.verified and not twin.pardoned:
            block(twin, f"Uses the same browser as {blocked.name}, who was blocked.")


def completion_code(batch: Batch, worker: Worker | None = None) -> str:
    """A worker's own code, or the one that all of a Prolific study's participants share."""
    subject = f"{batch.reference}:{worker and worker.pk}"
    return salted_hmac("crowd completion", subject, algorithm="sha256").hexdigest()[:8].upper()


def block(worker: Worker, evidence: str, hard: bool = False) -> None:
    """Stop the worker's answers from counting, and have their questions asked again."""
    if hard and worker.platform != Platform.MTURK:
        raise Refused("Only MTurk has hard blocks.")
    with locked(worker.project_id):
        worker.refresh_from_db()
        if worker.blocked_at and worker.hard_block >= hard:
            return
        if not worker.blocked_at:
            worker.blocked_at, worker.evidence, worker.pardoned = timezone.now(), evidence, False
        worker.hard_block = hard
        worker.answers.filter(level=None).delete()
        _reopen_finished(worker)
        _announce(worker)
        _block_guest_twins(worker)


def unblock(worker: Worker) -> None:
    """Count the worker's answers again. No rule blocks them a second time; an admin may."""
    with locked(worker.project_id):
        worker.refresh_from_db()
        if worker.blocked_at:
            worker.blocked_at, worker.hard_block = None, False
            worker.pardoned = worker.qualified = True
            _announce(worker)


def _reopen_finished(worker: Worker) -> None:
    """A finished batch can ask nothing, so its terms wait for the next, unless a person decided."""
    affected = Question.objects.filter(
        answers__worker=worker,
        batch__state=Batch.State.FINISHED,
        state__in=Question.DECIDED,
        term__isnull=False,
        term__decided_at=None,
    ).exclude(Exists(Question.objects.filter(term=OuterRef("term"), pk__gt=OuterRef("pk"))))
    rows = dict(affected.values_list("pk", "term"))
    candidates.withdraw_verdicts(rows.values())
    candidates.release(rows.values())
    affected.update(state=Question.State.WITHDRAWN)


def _announce(worker: Worker) -> None:
    worker.revision += 1
    worker.save()
    batches = Batch.objects.filter(project=worker.project_id)
    active = batches.filter(state__in=Batch.ACTIVE)
    active.update(changes=F("changes") + 1)
    # With no batch running, the worker's last one tells the platform.
    last = batches.filter(payments__worker=worker).exclude(platform=Platform.HOSTED).order_by("-pk")
    for batch in {*active, *last[:1]}:
        wakeups.advance_soon(batch)
