"""Prolific's REST API."""

import time
from collections.abc import Iterator
from itertools import count
from typing import Any

import httpx
from django.conf import settings

from crowd.models import Payment
from crowd.platforms.base import PlatformError

PAUSES = (0.5, 2, 8)  # seconds before each further attempt

# The statuses of a submission.
WORKING = ("RESERVED", "ACTIVE")
ABANDONED = ("RETURNED", "TIMED-OUT")
SUBMITTED = {
    "AWAITING REVIEW": Payment.State.DUE,
    "APPROVED": Payment.State.PAID,
    "PARTIALLY APPROVED": Payment.State.PAID,
    "REJECTED": Payment.State.REJECTED,
}


class Client:
    def __init__(self, patient: bool = True) -> None:
        """An impatient client is for a participant who is waiting for a page."""
        self._pauses = PAUSES if patient else PAUSES[:1]
        self._http = httpx.Client(
            base_url=settings.PROLIFIC_ENDPOINT,
            headers={"Authorization": f"Token {settings.PROLIFIC_TOKEN}"},
            timeout=30 if patient else 5,
        )

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, body: Any = None, **query: Any) -> dict[str, Any]:
        """Repeats a throttled call, and a read that failed. A write may have taken effect."""
        for pause in self._pauses:
            try:
                return self._send(method, path, body, query)
            except PlatformError as error:
                if error.status != 429 and (error.refused or method != "GET"):
                    raise
            time.sleep(pause)
        return self._send(method, path, body, query)

    def _send(self, method: str, path: str, body: Any, query: dict[str, Any]) -> dict[str, Any]:
        try:
            response = self._http.request(method, path, json=body, params=query)
        except httpx.HTTPError as error:
            raise PlatformError(f"Prolific did not answer ({type(error).__name__}).") from None
        try:
            answer = response.json()
        except ValueError:
            answer = None
        if response.is_success and (isinstance(answer, dict) or method != "GET"):
            return answer if isinstance(answer, dict) else {}
        problem = answer.get("error", answer) if isinstance(answer, dict) else None
        detail = (
            problem.get("detail") or problem.get("message") if isinstance(problem, dict) else ""
        )
        words = str(detail or response.reason_phrase).replace(settings.PROLIFIC_TOKEN, "…")[:500]
        status = response.status_code
        raise PlatformError(f"Prolific said ({status}): {words}", response.is_client_error, status)

    def pages(self, path: str, **query: Any) -> Iterator[dict[str, Any]]:
        """Counts the pages itself, so that the token never follows a link to another host."""
        for number in count(1):
            page = self.call("GET", path, page=number, page_size=100, **query)
            yield from page["results"]
            if not (page.get("_links", {}).get("next") or {}).get("href"):
                return
