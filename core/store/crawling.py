"""What the crawler remembers: its outlets, each crawl's totals, and the stories to fetch."""

import time
from datetime import date, datetime
from typing import Literal

import msgspec

from nightdesk.core.records import Article, Record
from nightdesk.core.store.articles import article_from_row, unnamed
from nightdesk.core.store.connection import Store, now
from nightdesk.core.store.erasures import NO_ADDRESS, without_erased
from nightdesk.core.walls import Sighting

Tally = Literal["new", "by_title", "filled", "revised", "failed", "postponed", "finished"]

MOST_TRIES = 5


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


class Link(Record, frozen=True):
    url: str
    title: str = ""
    published: date | None = None
    changed: str | None = None
    """The time of its last change, as its feed or sitemap wrote it."""
    watched_until: date | None = None
    """It is fetched again up to this day, though its text is stored."""
    article_id: int | None = None
    """Set once its article is stored, with or without text."""
    tries: int = 0
    problem: str | None = None
    id: int = 0


def save_link(store: Store, key: str, source_id: int, link: Link, today: date) -> None:
    """Remember a link, unless its source has been removed meanwhile.

    One that the source gave before is fetched again if the source says that it has changed.
    One that names somebody who was erased is never followed, since it would have to be stored.
    """
    if without_erased(store.path, link) != link:
        return
    published = link.published and link.published.isoformat()
    store.execute(
        """INSERT INTO links (key, source_id, url, title, published, changed)
           SELECT ?, id, ?, ?, ?, ? FROM sources WHERE id = ?
           ON CONFLICT DO UPDATE SET changed = excluded.changed, open = 1,
               watched_until = max(coalesce(watched_until, ''), ?)
           WHERE changed != excluded.changed""",
        [key, link.url, link.title, published, link.changed, source_id, today.isoformat()],
    )


def link_articles_without_text(store: Store) -> None:
    """Set out to fetch the waiting articles that came as no more than an address or a stub."""
    store.execute(
        """INSERT INTO links (key, url, title, article_id)
           SELECT key, url, title, id FROM queue JOIN articles ON id = queue.article_id
           WHERE waiting AND url IS NOT NULL AND (partial OR text IS NULL) AND NOT EXISTS (
               SELECT 1 FROM links WHERE links.article_id = articles.id) AND NOT instr(url, ?)""",
        [NO_ADDRESS],
    )


def due_links(store: Store, source_id: int | None, today: date) -> list[Link]:
    """Two tries may fall on the first day, and then one a day: reruns cannot use them all up."""
    return _links(
        store,
        """SELECT * FROM links WHERE open AND source_id IS ?
           AND (tries = 0 OR tries <= julianday(?) - julianday(first_tried) + 1)
           ORDER BY tries, id""",
        [source_id, today.isoformat()],
    )


def failed_links(store: Store, since: date) -> list[Link]:
    sql = "SELECT * FROM links WHERE problem IS NOT NULL AND first_tried >= ? ORDER BY id DESC"
    return _links(store, sql, [since.isoformat()])


def walls_by_source(store: Store, since: date) -> dict[int, list[str]]:
    """The wall in front of each recent story that has one, the latest last."""
    found: dict[int, list[str]] = {}
    for source_id, wall in store.rows(
        """SELECT source_id, wall FROM links WHERE wall IS NOT NULL AND first_tried >= ?
           ORDER BY first_tried""",
        [since.isoformat()],
    ):
        found.setdefault(source_id, []).append(wall)
    return found


def article_behind(store: Store, key: str) -> Article | None:
    """The article that has this address, or that the address is known to lead to."""
    row = store.one(
        """SELECT * FROM articles WHERE id = coalesce(
               (SELECT id FROM articles WHERE key = ?1),
               (SELECT article_id FROM links WHERE key = ?1 AND article_id IS NOT NULL))""",
        [key],
    )
    return article_from_row(row) if row else None


def save_alias(store: Store, key: str, url: str, article_id: int) -> None:
    key, url = unnamed(store, article_id, (key, url))
    store.insert("links", key=key, url=url, article_id=article_id, open=0)


def close_link(
    store: Store, link_id: int, article_id: int, watch_until: date | None = None
) -> None:
    """The link has given its story. It stays open only to be watched for changes."""
    store.execute(
        """UPDATE links SET open = ?1 IS NOT NULL, watched_until = ?1, article_id = ?2,
               tries = 0, first_tried = NULL, problem = NULL, wall = NULL
           WHERE id = ?3""",
        [watch_until and watch_until.isoformat(), article_id, link_id],
    )


def count_try(
    store: Store,
    link_id: int,
    today: date,
    problem: str,
    article_id: int | None = None,
    wall: str | None = None,
) -> None:
    store.execute(
        """UPDATE links SET tries = tries + 1, open = tries + 1 < ?, problem = ?, wall = ?,
               first_tried = coalesce(first_tried, ?), article_id = coalesce(?, article_id)
           WHERE id = ?""",
        [
            MOST_TRIES,
            without_erased(store.path, problem),
            wall,
            today.isoformat(),
            article_id,
            link_id,
        ],
    )


def first_link_to(store: Store, article_id: int) -> Link | None:
    """The link that brought an article. Later ones are its other addresses."""
    sql = "SELECT * FROM links WHERE article_id = ? ORDER BY id LIMIT 1"
    return next(iter(_links(store, sql, [article_id])), None)


def reopen_link(store: Store, link_id: int) -> None:
    store.execute(
        "UPDATE links SET open = 1, tries = 0, first_tried = NULL WHERE id = ?", [link_id]
    )


def sightings(store: Store, site: str, fingerprint: bytes) -> dict[str, Sighting]:
    """The occasions on which a site has served one text, by the key of the address."""
    sql = "SELECT * FROM sightings WHERE site = ? AND fingerprint = ?"
    rows = store.rows(sql, [site, fingerprint])
    return {row["key"]: msgspec.convert(dict(row), Sighting, strict=False) for row in rows}


def save_sighting(store: Store, site: str, fingerprint: bytes, key: str, seen: Sighting) -> None:
    store.execute(
        "INSERT OR REPLACE INTO sightings VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [
            site,
            fingerprint,
            *unnamed(store, seen.article_id, (key, *msgspec.structs.astuple(seen))),
        ],
    )


def _links(store: Store, sql: str, parameters: list[int | str | None]) -> list[Link]:
    return msgspec.convert([dict(row) for row in store.rows(sql, parameters)], list[Link])
