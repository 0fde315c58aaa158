"""HTTP requests to addresses that users gave, bounded in time and size."""

import asyncio
import socket
import ssl
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import httpx
from django.conf import settings

from foundation.addresses import may_connect
from foundation.errors import Refused

AGENT = "tagshelf"
URL_LENGTH = 1800


class Unreachable(Refused):
    """The other side did not answer properly, and may do so later."""


class Reply(NamedTuple):
    status: int
    headers: httpx.Headers
    charset: str | None
    body: bytes


def parse_url(text: str) -> httpx.URL:
    """An http or https address in its normal form, without its fragment."""
    try:
        url = httpx.URL(text.strip()).copy_with(fragment=None)
        sound = url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16
    except (httpx.InvalidURL, UnicodeError):
        sound = False
    if not sound or len(str(url)) > URL_LENGTH:
        raise Refused(
            f"“{text[:80]}” is not an address that starts with http:// or https:// "
            f"and has at most {URL_LENGTH:,} characters."
        )
    return url


def send(
    url: httpx.URL,
    seconds: float,
    most_bytes: int,
    content: bytes | None = None,
    headers: Mapping[str, str] | None = None,
) -> Reply:
    """GET `url`, or POST `content` to it. Redirects are returned, so that each hop is judged.

    With `most_bytes` 0 the body is left unread.
    """
    addresses = _resolve(url)
    try:
        exchange = _exchange(url, addresses, most_bytes, content, headers or {})
        # One deadline for the whole exchange, which a server that drips bytes cannot stretch.
        return asyncio.run(asyncio.wait_for(exchange, seconds))
    except TimeoutError:
        raise Unreachable(f"{url.host} took more than {seconds:g} seconds.") from None
    # httpx reads a redirect's address even when it does not follow it, hence the ValueError.
    except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError, ValueError) as error:
        raise Unreachable(f"The connection to {url.host} failed: {error}") from error


def _resolve(url: httpx.URL) -> list[str]:
    try:
        found = socket.getaddrinfo(url.raw_host, None, type=socket.SOCK_STREAM)
    except OSError:
        raise Unreachable(f"The name {url.host} was not found.") from None
    addresses = list(dict.fromkeys(str(row[4][0]) for row in found))
    if not all(may_connect(address, settings.ALLOWED_NETWORKS) for address in addresses):
        raise Refused(
            f"{url.host} is not a public address. The operator can allow its network with "
            "TAGSHELF_ALLOWED_NETWORKS."
        )
    return addresses


_certificates = cache(httpx.create_ssl_context)


async def _exchange(
    url: httpx.URL,
    addresses: list[str],
    most_bytes: int,
    content: bytes | None,
    headers: Mapping[str, str],
) -> Reply:
    own = {"Host": url.netloc.decode(), "User-Agent": AGENT, "Accept-Encoding": "gzip"}
    timeout = httpx.Timeout(None, connect=5)
    async with httpx.AsyncClient(
        verify=_certificates(), trust_env=False, timeout=timeout
    ) as client:
        for address in addresses:
            # Connect to the very address that was judged: a second lookup could answer otherwise.
            request = client.build_request(
                "GET" if content is None else "POST",
                url.copy_with(host=address),
                content=content,
                headers={**own, **headers},
                extensions={"sni_hostname": url.raw_host.decode()},
            )
            try:
                response = await client.send(request, stream=True)
                break
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if address == addresses[-1]:
                    raise
        body = await _read(response, most_bytes) if most_bytes and response.is_success else b""
        return Reply(response.status_code, response.headers, response.charset_encoding, body)


async def _read(response: httpx.Response, most_bytes: int) -> bytes:
    if response.headers.get("Content-Encoding", "gzip").lower() not in ("gzip", "identity"):
        raise Refused("It is compressed in a way that was not asked for.")
    body = bytearray()
    async for chunk in response.aiter_bytes():
        body += chunk
        if len(body) > most_bytes:
            raise Refused(f"It is larger than {most_bytes / 2**20:g} MB.")
    return bytes(body)
