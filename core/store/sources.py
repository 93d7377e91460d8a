"""The outlets to crawl, and what came of the last try at each."""

from datetime import datetime

import msgspec

from nightdesk.core.records import Record
from nightdesk.core.store.connection import Store, now


class Source(Record, frozen=True):
    id: int
    url: str
    town: str | None
    added: datetime
    checked: datetime | None = None
    crawl_id: int | None = None
    changed: datetime | None = None
    last_story: datetime | None = None
    failures: int = 0
    problem: str | None = None
    link_count: int | None = None
    etag: str | None = None
    modified: str | None = None
    public: bool = False


def all_sources(store: Store) -> list[Source]:
    rows = store.rows("SELECT * FROM sources ORDER BY id")
    return msgspec.convert([dict(row) for row in rows], list[Source], strict=False)


def count_sources(store: Store) -> tuple[int, int]:
    """How many there are, and how many of them failed at the last try."""
    total, failing = store.rows("SELECT count(*), count(problem) FROM sources")[0]
    return total, failing


def save_source(store: Store, key: str, url: str, town: str | None) -> bool:
    """Add a source and say whether it is new. A known one takes this address, and any town."""
    known = store.execute(
        "UPDATE sources SET url = ?, town = coalesce(?, town) WHERE key = ?", [url, town, key]
    ).rowcount
    if not known:
        store.insert("sources", key=key, url=url, town=town, added=now())
    return not known


def delete_source(store: Store, key: str) -> bool:
    return store.execute("DELETE FROM sources WHERE key = ?", [key]).rowcount > 0


def mark_public(store: Store, source_id: int) -> None:
    store.execute("UPDATE sources SET public = 1 WHERE id = ?", [source_id])


def mark_checked(store: Store, source_id: int, crawl_id: int, problem: str | None) -> None:
    store.execute(
        """UPDATE sources SET checked = ?1, problem = ?2, crawl_id = ?3,
               failures = CASE WHEN ?2 IS NULL THEN 0 ELSE failures + 1 END
           WHERE id = ?4""",
        [now(), problem, crawl_id, source_id],
    )


def mark_listed(store: Store, source_id: int, link_count: int, link_hash: bytes) -> None:
    store.execute(
        """UPDATE sources SET changed = ?1, link_count = ?2, link_hash = ?3
           WHERE id = ?4 AND link_hash IS NOT ?3""",
        [now(), link_count, link_hash, source_id],
    )


def save_validators(store: Store, source_id: int, etag: str | None, modified: str | None) -> None:
    sql = "UPDATE sources SET etag = ?, modified = ? WHERE id = ?"
    store.execute(sql, [etag, modified, source_id])


def mark_story(store: Store, source_id: int) -> None:
    store.execute("UPDATE sources SET last_story = ? WHERE id = ?", [now(), source_id])
