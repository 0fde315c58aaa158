"""Telling other programs what has happened, in the Standard Webhooks format."""

import base64
import hmac
import json
import secrets
import time
from datetime import timedelta
from typing import Any

from django.utils import timezone

from annotation.models import Webhook
from foundation.errors import Refused
from jobs.queueing import enqueue
from jobs.running import Retry

ATTEMPTS = 8
SECONDS = 10
SECRET_PREFIX = "whsec_"


def new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


def emit(project_id: int, event: str, data: dict[str, Any]) -> None:
    """Queue a delivery to each of the project's webhooks that wants `event`."""
    for webhook in Webhook.objects.filter(project=project_id):
        if event in webhook.events:
            post(webhook, event, data)


def post(webhook: Webhook, event: str, data: dict[str, Any]) -> None:
    message = {
        "type": event,
        "timestamp": timezone.now().isoformat(),
        "project_id": webhook.project_id,
        "data": data,
    }
    args = {"webhook_id": webhook.pk, "message_id": secrets.token_hex(16), "message": message}
    enqueue("annotation.webhook", args=args)


def deliver(webhook_id: int, message_id: str, message: dict[str, Any], attempt: int) -> None:
    """Make one attempt. The pauses between attempts grow from 10 seconds to 11 hours."""
    from foundation import outbound

    row = Webhook.objects.filter(pk=webhook_id)
    if (webhook := row.first()) is None:
        return
    body = json.dumps(message).encode()
    headers = {"Content-Type": "application/json", **_signed(webhook.secret, message_id, body)}
    try:
        status = outbound.send(outbound.parse_url(webhook.url), SECONDS, 0, body, headers).status
        if not 200 <= status < 300:
            raise outbound.Unreachable(f"It answered {status}.")
    except Refused as refusal:
        row.update(last_tried=timezone.now(), last_error=str(refusal))
        if isinstance(refusal, outbound.Unreachable):
            raise Retry(str(refusal), timedelta(seconds=10 * 4 ** (attempt - 1))) from refusal
        raise
    row.update(last_tried=timezone.now(), last_error="")


def _signed(secret: str, message_id: str, body: bytes) -> dict[str, str]:
    now = str(int(time.time()))
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    signature = hmac.digest(key, f"{message_id}.{now}.".encode() + body, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
