"""Rate limits for the pages that need no account. Each web process counts on its own."""

import time
from ipaddress import ip_address, ip_network

from django.core.cache.backends.locmem import LocMemCache
from django.http import HttpRequest

# Requests a minute.
FROM_AN_ADDRESS = 3000  # a whole office may be behind one
BY_A_WORKER = 600
WRONG_LINKS = 20
PROLIFIC_ARRIVALS = 30  # each costs a call to Prolific

counters = LocMemCache("crowd limits", {"OPTIONS": {"MAX_ENTRIES": 20_000}})


def address_of(request: HttpRequest) -> str:
    """The visitor's address. Only a proxy on our own network is believed about it.

    An IPv6 device changes its address by itself, so its /64 network stands for it.
    """
    peer = request.META.get("REMOTE_ADDR", "")
    forwarded = request.META.get("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2].strip()
    try:
        address = ip_address(forwarded if forwarded and ip_address(peer).is_private else peer)
    except ValueError:
        return peer
    if address.version == 4:
        return str(address)
    return str(address.ipv4_mapped or ip_network((address, 64), strict=False))


def minute() -> int:
    return int(time.time() // 60)


def exceeded(what: str, who: object, limit: int) -> bool:
    """Count a request, and say whether it is one too many for this minute."""
    key = f"{what}:{who}:{minute()}"
    counters.add(key, 0, timeout=120)
    return counters.incr(key) > limit
