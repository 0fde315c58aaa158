"""Which addresses tagshelf may connect to on a user's word."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")


def may_connect(address: str, allowed: Iterable[IPv4Network | IPv6Network] = ()) -> bool:
    """True for a public address, and for one in the operator's `allowed` networks."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        # An IPv4 address in IPv6 clothes is judged as the IPv4 address.
        ip = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour or ip
    if any(ip in network for network in allowed):
        return True
    return ip.is_global and not ip.is_multicast and (ip.version == 4 or ip in _GLOBAL_UNICAST)
