"""Keeps outside pages from steering the crawl into the team's own network."""

import asyncio
import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

Home = frozenset[str]
"""The private addresses that a visit may reach: those of the source itself."""

NO_HOME: Home = frozenset()

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_IPV6 = ip_network("2000::/3")


class PrivateAddressError(OSError):
    """Raised in place of a connection."""


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet, even when it is wrapped in IPv6."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        wrapped = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour
        if wrapped is None:
            return ip in _GLOBAL_IPV6 and ip.is_global
        ip = wrapped
    return ip.is_global and not ip.is_multicast


def home_among(addresses: Iterable[str]) -> Home:
    """A name with any public address is an outside site, whatever else it lists.

    Link-local addresses are nobody's home: cloud servers keep their credentials there.
    """
    found = frozenset(addresses)
    outside = any(is_public(address) or ip_address(address).is_link_local for address in found)
    return NO_HOME if outside else found


async def addresses_of(host: str) -> list[str]:
    """What a name resolves to. If it does not, the request that follows says so."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return [str(address[0]) for *_, address in found]


async def home_of_listed(host: str) -> Home:
    """An address that the team lists is its own source, unless a name hides where it leads."""
    return home_among(await addresses_of(host)) if spells_out_address(host) else NO_HOME


def spells_out_address(host: str) -> bool:
    """Whether a person who reads this host can tell where it leads."""
    try:
        ip_address(host)
    except ValueError:
        return host == "localhost"
    return True


def check_address(address: str, home: Home) -> None:
    if not is_public(address) and address not in home:
        raise PrivateAddressError(f"leads to the private address {address}")
