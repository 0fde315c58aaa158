"""Fetching pages politely: robots.txt is obeyed, and each host is asked at a measured pace."""

import threading
import time
from dataclasses import dataclass, field
from typing import NamedTuple

import httpx
from protego import Protego

from foundation import outbound
from foundation.errors import Refused

SECONDS = 20.0
MOST_BYTES = 10 * 2**20
MOST_REDIRECTS = 5
PAUSE = 1.0
LONGEST_PAUSE = 30.0
HTML_TYPES = ("text/html", "application/xhtml+xml")


class Fetched(NamedTuple):
    url: str
    html: bytes
    charset: str | None


@dataclass
class _Host:
    turn: threading.Lock = field(default_factory=threading.Lock)
    last_asked: float = float("-inf")
    pause: float = 0


class Fetcher:
    """Safe to share between threads."""

    def __init__(self) -> None:
        self._hosts: dict[str, _Host] = {}
        self._robots: dict[httpx.URL, Protego | Refused] = {}
        self._reading: dict[httpx.URL, threading.Lock] = {}

    def fetch(self, address: str) -> Fetched:
        url, reply = self._follow(outbound.parse_url(address), obey_robots=True)
        if reply.status != httpx.codes.OK:
            phrase = httpx.codes.get_reason_phrase(reply.status)
            raise Refused(f"The site answered {reply.status} {phrase}".strip() + ".")
        kind = reply.headers.get("Content-Type", HTML_TYPES[0]).partition(";")[0].strip().lower()
        if kind not in HTML_TYPES:
            raise Refused(f"It is not an HTML page, but {kind}.")
        return Fetched(str(url), reply.body, reply.charset)

    def _follow(self, url: httpx.URL, obey_robots: bool) -> tuple[httpx.URL, outbound.Reply]:
        for _ in range(MOST_REDIRECTS + 1):
            if obey_robots:
                self._check_robots(url)
            reply = self._get(url)
            if not (httpx.codes.is_redirect(reply.status) and "Location" in reply.headers):
                return url, reply
            url = outbound.parse_url(str(url.join(reply.headers["Location"])))
        raise Refused(f"It redirects more than {MOST_REDIRECTS} times.")

    def _get(self, url: httpx.URL) -> outbound.Reply:
        host = self._hosts.setdefault(url.host, _Host())
        with host.turn:
            time.sleep(max(0, host.last_asked + max(PAUSE, host.pause) - time.monotonic()))
            try:
                return outbound.send(url, SECONDS, MOST_BYTES)
            finally:
                host.last_asked = time.monotonic()

    def _check_robots(self, url: httpx.URL) -> None:
        address = url.copy_with(raw_path=b"/robots.txt")
        with self._reading.setdefault(address, threading.Lock()):
            if address not in self._robots:
                self._robots[address] = self._read_robots(address)
        rules = self._robots[address]
        if isinstance(rules, Refused):
            raise rules
        if not rules.can_fetch(str(url), outbound.AGENT):
            raise Refused("The site's robots.txt does not allow it.")
        pause = rules.crawl_delay(outbound.AGENT) or 0
        if pause > LONGEST_PAUSE:
            raise Refused(f"The site's robots.txt asks for {pause:g} seconds between requests.")
        self._hosts[url.host].pause = pause

    def _read_robots(self, address: httpx.URL) -> Protego | Refused:
        """As RFC 9309 has it, a missing file allows everything, and a failing one nothing."""
        try:
            _, reply = self._follow(address, obey_robots=False)
        except Refused as refusal:
            return refusal
        if httpx.codes.is_server_error(reply.status):
            return Refused(f"The site's robots.txt could not be read ({reply.status}).")
        return Protego.parse(reply.body.decode("utf-8-sig", "replace"))
