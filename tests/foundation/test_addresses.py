"""The guard's decision alone: nothing here makes a connection."""

from ipaddress import ip_network

import pytest

from foundation.addresses import may_connect
from foundation.errors import Refused
from foundation.outbound import parse_url

NOT_PUBLIC = """127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254
100.64.0.1 224.0.0.1 255.255.255.255 ::1 :: fe80::1 fc00::1 fec0::1 ff02::1 ::ffff:127.0.0.1
::ffff:10.0.0.1 ::127.0.0.1 64:ff9b::a00:1 2002:7f00:1::1"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_address_that_is_not_public_is_refused(address):
    assert not may_connect(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
def test_a_public_address_is_allowed(address):
    assert may_connect(address)


def test_the_operator_can_allow_one_network():
    office = [ip_network("10.1.0.0/16")]
    assert may_connect("10.1.2.3", office)
    assert not may_connect("10.2.0.1", office)


@pytest.mark.parametrize(
    "text",
    [
        "file:///etc/hosts",
        "javascript:alert(1)",
        "http://",
        "shop",
        "http://a:99999/",
        "http://a/" + "x" * 2000,
    ],
)
def test_only_web_addresses_are_taken(text):
    with pytest.raises(Refused, match="http://"):
        parse_url(text)
