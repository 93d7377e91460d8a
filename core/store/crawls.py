"""Each crawl's times and totals, and the hosts that asked for a rest."""

import time
from datetime import datetime
from typing import Literal

import msgspec

from nightdesk.core.records import Record
from nightdesk.core.store.connection import Store, now

Tally = Literal["new", "by_title", "filled", "revised", "failed", "postponed", "finished"]


class Crawl(Record, frozen=True):
    id: int
    started: datetime
    active: datetime
    finished: bool
    new: int
    by_title: int
    filled: int
    revised: int
    failed: int
    postponed: int


def latest_crawl(store: Store) -> Crawl | None:
    row = store.one("SELECT * FROM crawls ORDER BY id DESC LIMIT 1")
    return msgspec.convert(dict(row), Crawl, strict=False) if row else None


def get_crawl(store: Store, crawl_id: int) -> Crawl:
    row = store.rows("SELECT * FROM crawls WHERE id = ?", [crawl_id])[0]
    return msgspec.convert(dict(row), Crawl, strict=False)


def start_crawl(store: Store) -> int:
    return store.insert("crawls", started=now(), active=now())


def tally(store: Store, crawl_id: int, *columns: Tally) -> None:
    """Add one to each of these totals, and show that the crawl is alive."""
    additions = "".join(f", {column} = {column} + 1" for column in columns)
    store.execute(f"UPDATE crawls SET active = ?{additions} WHERE id = ?", [now(), crawl_id])


def resting_hosts(store: Store) -> dict[str, float]:
    rows = store.rows("SELECT host, until FROM resting_hosts WHERE until > ?", [time.time()])
    return {row["host"]: row["until"] for row in rows}


def save_rest(store: Store, host: str, until: float) -> None:
    with store.write():
        store.execute("INSERT OR REPLACE INTO resting_hosts VALUES (?, ?)", [host, until])
