"""Fetches pages as a good citizen, within limits, and never from a stranger's private address.

A host gets one request at a time, with a pause after each, and robots.txt is obeyed. The message of
a `FetchError` is short enough for a column of a list.
"""

import asyncio
import math
import os
import re
import socket
import time
import zlib
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import parsedate_to_datetime
from importlib.metadata import version

import aiohttp
from aiohttp import AddrInfoType
from protego import Protego
from yarl import URL

from nightdesk.core.crawl.page_text import decode
from nightdesk.core.crawl.private_addresses import Home, check_address
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Record
from nightdesk.core.text import clean_line

LONGEST_WAIT_SECONDS = 120
LONGEST_REST_SECONDS = 7 * 86_400
MOST_STUMBLES = 3

ROBOT_NAME = "nightdesk"
MOST_TAGS = 100_000
"""Ten times the heaviest news pages. Parsing takes memory by the tag."""
_REDIRECTS = (301, 302, 303, 307, 308)
_SLOW_DOWN = (429, 503)
_NOT_PAGES = ("image/", "audio/", "video/", "application/pdf", "application/zip")
_ROBOT_LINE = re.compile(r"^([ \t]*user[ -]?agent[ \t]*:?[ \t]*)([\w-]+).*", re.I | re.M)
_ROBOTS_BYTES = 512_000  # RFC 9309 lets a crawler stop reading at 500 KiB


class FetchError(NightdeskError):
    """The page failed, and may be tried again."""


class PostponedError(FetchError):
    """The page was not asked for, so this costs it none of its tries."""


class StatusError(FetchError):
    """The server answered, but not with the page."""

    def __init__(self, status: int, url: str) -> None:
        super().__init__(f"HTTP {status}")
        self.status = status
        self.url = url

    @property
    def is_paywall(self) -> bool:
        return self.status in (401, 402, 403, 451)


@dataclass
class _Host:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    last_answered: float = 0
    rests_until: float = 0
    stumbles: int = 0
    """Requests in a row that timed out or were told to slow down."""


class HostTurns:
    """Whose turn it is: one request at a time to a host, with a pause after each."""

    def __init__(
        self,
        delay: float,
        resting: Mapping[str, float] = {},
        remember_rest: Callable[[str, float], None] = lambda host, until: None,
        closing_time: float = math.inf,
    ) -> None:
        self._delay = delay
        self._closing_time = closing_time
        self._remember_rest = remember_rest
        self._hosts = defaultdict(
            _Host, {name: _Host(rests_until=at) for name, at in resting.items()}
        )

    @asynccontextmanager
    async def turn(self, name: str, crawl_delay: float) -> AsyncIterator[_Host]:
        """Wait for a host, for as long as the team, its robots.txt or its Retry-After asks."""
        host = self._hosts[name]
        async with host.lock:
            if time.time() > self._closing_time:
                raise PostponedError("the crawl ran out of time before it")
            free_at = max(host.rests_until, host.last_answered + max(self._delay, crawl_delay))
            wait = free_at - time.time()
            if wait > max(LONGEST_WAIT_SECONDS, self._delay):
                raise PostponedError(f"asks to be left alone for {wait / 60:,.0f} more minutes")
            if host.stumbles >= MOST_STUMBLES:
                raise PostponedError("is overloaded or has stopped answering")
            await asyncio.sleep(max(0, wait))
            try:
                yield host
            finally:
                host.last_answered = time.time()

    def rest(self, name: str, seconds: float) -> None:
        until = self._hosts[name].rests_until = time.time() + min(seconds, LONGEST_REST_SECONDS)
        if seconds > LONGEST_WAIT_SECONDS:
            self._remember_rest(name, until)


def retry_after(header: str) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or as a date."""
    if header.isdecimal():
        return float(header)
    try:
        moment = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return None
    return max(0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time())


class Limits(Record, frozen=True):
    request_seconds: float = 30
    redirects: int = 8
    page_bytes: int = 10_000_000
    """After decompression. The heaviest news pages have a little over a million."""
    crawl_seconds: float = 3 * 3600


class Response(Record, frozen=True):
    """What a server sent for one address."""

    url: str
    """Where the redirects ended."""
    status: int
    body: bytes = b""
    content_type: str | None = None
    etag: str | None = None
    modified: str | None = None
    location: str | None = None
    retry_soon: bool = False

    @property
    def html(self) -> str:
        if self.body.count(b"<") > MOST_TAGS:
            raise FetchError(f"has over {MOST_TAGS:,} tags")
        return decode(self.body, self.content_type)


class Fetcher:
    """What all the visits of one crawl share."""

    def __init__(self, hosts: HostTurns, contact: str | None, limits: Limits) -> None:
        self.hosts = hosts
        self.limits = limits
        about = "; ".join(filter(None, ["news research crawler", clean_line(contact or "")]))
        self.user_agent = f"{ROBOT_NAME}/{version('nightdesk')} ({about})"
        self.robots: dict[tuple[URL, Home], Protego | str] = {}
        """A site's rules, or why they could not be read."""
        self.robots_locks: dict[URL, asyncio.Lock] = defaultdict(asyncio.Lock)

    @asynccontextmanager
    async def visit(self, home: Home) -> AsyncIterator["Visit"]:
        """Connections and cookies end with a visit, so none is lent to another source's links."""

        def guarded_socket(target: AddrInfoType) -> socket.socket:
            family, kind, protocol, _, address = target
            check_address(str(address[0]), home)  # after name resolution: the very one dialled
            return socket.socket(family, kind, protocol)

        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(socket_factory=guarded_socket),
            headers={"User-Agent": self.user_agent},
            timeout=aiohttp.ClientTimeout(total=self.limits.request_seconds),
            trust_env=False,  # a proxy would resolve names itself, out of the guard's sight
            max_field_size=65_536,  # news sites send very long security policies
        ) as session:
            yield Visit(self, session, home)


class Visit:
    """The requests made for one source."""

    def __init__(self, fetcher: Fetcher, session: aiohttp.ClientSession, home: Home) -> None:
        self._fetcher = fetcher
        self._session = session
        self._home = home

    async def get(self, url: str, etag: str | None = None, modified: str | None = None) -> Response:
        """The page, which has status 304 and no body if it still matches `etag` or `modified`."""
        conditions = {"If-None-Match": etag, "If-Modified-Since": modified}
        headers = {name: value for name, value in conditions.items() if value}
        page = await self._follow(url, headers, obey_robots=True)
        if page.status >= 300 and not (page.status == 304 and headers):
            raise StatusError(page.status, page.url)
        return page

    async def _follow(self, url: str, headers: Mapping[str, str], *, obey_robots: bool) -> Response:
        target = _target(URL(), url)
        for _ in range(self._fetcher.limits.redirects + 1):
            crawl_delay = await self._ask_robots(target) if obey_robots else 0
            page = await self._request(target, headers, crawl_delay)
            if page.retry_soon:
                page = await self._request(target, headers, crawl_delay)
            if page.status not in _REDIRECTS or not page.location:
                return page
            target = _target(target, page.location)
        raise FetchError("redirects too many times")

    async def _ask_robots(self, url: URL) -> float:
        """Refuse what robots.txt forbids, and give the delay that it asks for."""
        site, known = url.origin(), self._fetcher.robots
        async with self._fetcher.robots_locks[site]:
            if (site, self._home) not in known:
                known[site, self._home] = await self._read_robots(site)
        rules = known[site, self._home]
        if isinstance(rules, str):
            raise FetchError(rules)
        if not rules.can_fetch(str(url), ROBOT_NAME):
            raise FetchError("robots.txt forbids it")
        return rules.crawl_delay(ROBOT_NAME) or 0

    async def _read_robots(self, site: URL) -> Protego | str:
        """By RFC 9309, a missing file allows everything, and an unreachable one nothing."""
        try:
            page = await self._follow(str(site / "robots.txt"), {}, obey_robots=False)
        except PostponedError:
            raise
        except FetchError as error:
            return str(error)
        if page.status >= 500 or page.status in _SLOW_DOWN:
            return f"HTTP {page.status} for robots.txt"
        return _robots_rules(page.body[:_ROBOTS_BYTES].decode("utf-8-sig", "replace"))

    async def _request(self, url: URL, headers: Mapping[str, str], crawl_delay: float) -> Response:
        hosts, limits, name = self._fetcher.hosts, self._fetcher.limits, url.host or ""
        async with hosts.turn(name, crawl_delay) as host:
            try:
                async with self._session.get(url, headers=headers, allow_redirects=False) as reply:
                    body = await _read_body(reply, limits.page_bytes)
            except TimeoutError:
                host.stumbles += 1
                raise FetchError(f"took over {limits.request_seconds:g} seconds") from None
            except (aiohttp.ClientError, OSError, ValueError, zlib.error) as error:
                raise FetchError(_explain(error)) from error
            pause = None
            if reply.status in _SLOW_DOWN:
                pause = retry_after(reply.headers.get("Retry-After", ""))
            host.stumbles = host.stumbles + 1 if reply.status == 429 or pause is not None else 0
            if pause is not None:
                hosts.rest(name, pause)
        return Response(
            url=str(url),
            status=reply.status,
            body=body,
            content_type=reply.headers.get("Content-Type"),
            etag=_validator(reply, "ETag"),
            modified=_validator(reply, "Last-Modified"),
            location=reply.headers.get("Location"),
            retry_soon=pause is not None,
        )


def _robots_rules(text: str) -> Protego:
    """A group is ours if it names the whole product. Protego would take "night" for us too."""

    def named(line: re.Match[str]) -> str:
        return line[1] + (ROBOT_NAME if line[2].lower() == ROBOT_NAME else "another")

    return Protego.parse(_ROBOT_LINE.sub(named, "\n".join(text.splitlines())))


def _target(base: URL, link: str) -> URL:
    try:
        url = base.join(URL(link))
        if url.scheme in ("http", "https") and url.host:
            return url
    except ValueError:
        pass
    raise FetchError(f"leads to {clean_line(link)[:60]}, which is not an http or https address")


async def _read_body(reply: aiohttp.ClientResponse, most: int) -> bytes:
    if reply.status >= 300 or reply.content_type.startswith(_NOT_PAGES):
        return b""
    body = bytearray()
    async for chunk in reply.content.iter_any():  # aiohttp inflates only as fast as this reads
        body += chunk
        if len(body) > most:
            break
    if len(body) <= most and body.startswith(b"\x1f\x8b"):  # a file such as sitemap.xml.gz
        body = bytearray(zlib.decompressobj(wbits=31).decompress(body, most + 1))
    if len(body) > most:
        raise FetchError(f"is larger than {most / 1e6:g} MB")
    return bytes(body)


def _validator(reply: aiohttp.ClientResponse, header: str) -> str | None:
    """A value that can be stored and sent back as it came."""
    value = reply.headers.get(header, "")
    return value if value and value.isascii() and value.isprintable() else None


def _explain(error: Exception) -> str:
    match error:
        case aiohttp.ClientConnectorDNSError():
            return "its host name was not found"
        case aiohttp.ClientSSLError():
            return "its TLS certificate or handshake is not valid"
        case aiohttp.ClientConnectorError(os_error=cause):
            return os.strerror(cause.errno).lower() if cause.errno else clean_line(str(cause))
        case aiohttp.InvalidURL():
            return "is not a valid address"
    return "sent a broken or incomplete answer"
