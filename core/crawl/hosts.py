"""Whose turn it is: one request at a time to a host, with a pause after each."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import parsedate_to_datetime

from nightdesk.core.crawl.failures import PostponedError

LONGEST_WAIT_SECONDS = 120
LONGEST_REST_SECONDS = 7 * 86_400
MOST_STUMBLES = 3


@dataclass
class Host:
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    last_answered: float = 0
    rests_until: float = 0
    stumbles: int = 0
    """Requests in a row that timed out or were told to slow down."""


class Hosts:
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
            Host, {name: Host(rests_until=at) for name, at in resting.items()}
        )

    @asynccontextmanager
    async def turn(self, name: str, crawl_delay: float) -> AsyncIterator[Host]:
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
