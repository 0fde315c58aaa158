"""Prolific's participants: letting them in, and what their submissions have earned."""

import re
from contextlib import closing
from datetime import datetime
from functools import partial
from typing import Any

from django.core.signing import BadSignature, Signer

from crowd import workers
from crowd.models import Batch, Payment, Platform, Study, Visit, Worker, locked
from crowd.platforms.base import PlatformError
from crowd.platforms.prolific_client import SUBMITTED, WORKING, Client
from foundation.errors import Refused

# Prolific fills these in.
PLACEHOLDERS = (
    "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
)
_signer = partial(Signer, salt="crowd study", sep=".")


def entrance(batch: Batch) -> str:
    """The address to which the batch's study sends its participants."""
    return workers.public_url("prolific", _signer().sign(batch.reference)) + PLACEHOLDERS


def study_by_token(token: str) -> Study | None:
    try:
        reference = _signer().unsign(token)
    except BadSignature:
        return None
    return Study.objects.filter(batch__reference=reference).first()


def admit(study: Study, participant: str, submission: str) -> str:
    """Anyone can edit an address, so ask Prolific who this is. Returns the worker's token."""
    stranger = Refused("Prolific does not know this visit. Open the study from Prolific again.")
    if not re.fullmatch(r"[0-9A-Za-z]{1,64}", submission):
        raise stranger
    try:
        with closing(Client(patient=False)) as client:
            found = client.call("GET", f"submissions/{submission}/")
    except PlatformError as error:
        if error.status in (400, 403, 404):
            raise stranger from None
        raise
    if (found.get("participant"), found.get("study_id")) != (participant, study.outside_id):
        raise stranger
    if found["status"] not in WORKING:
        raise Refused("Your submission to this study is over, so there is nothing more to do.")
    with locked(study.batch.project_id):
        return workers.new_token(_visit(study.batch, participant, submission, "ACTIVE").worker)


def _visit(batch: Batch, participant: str, submission: str, status: str) -> Visit:
    worker, _ = Worker.objects.get_or_create(
        project=batch.project, platform=Platform.PROLIFIC, name=participant
    )
    return batch.visits.update_or_create(
        outside_id=submission, defaults={"worker": worker, "status": status}
    )[0]


def store(study: Study, row: dict[str, Any], status: str) -> None:
    """Note a submission's new status, and the payment that it calls for."""
    visit = _visit(study.batch, row["participant_id"], row["id"], status)
    answers = study.batch.answers.filter(worker=visit.worker)
    if status != "ACTIVE":
        answers.filter(level=None).delete()
    if status not in SUBMITTED:
        return
    if row.get("started_at") and row.get("completed_at"):
        start, end = (datetime.fromisoformat(row[at]) for at in ("started_at", "completed_at"))
        visit.seconds = (end - start).total_seconds()
        visit.save(update_fields=["seconds"])
    new = {
        "worker": visit.worker,
        "cents": study.reward_cents,
        "fee_cents": study.place_cents - study.reward_cents,
    }
    # The completion code is the same for all and proves nothing. Stored answers do.
    if not (visit.finished or answers.exists()):
        new |= {"state": Payment.State.HELD, "note": "Submitted without answering anything."}
    payment, _ = study.batch.payments.get_or_create(work=row["id"], bonus=False, defaults=new)
    if SUBMITTED[status] != Payment.State.DUE:
        study.batch.payments.filter(pk=payment.pk).update(state=SUBMITTED[status])
