"""The stories that the crawl has set out to fetch."""

from datetime import date

import msgspec

from nightdesk.core.records import Article, Record
from nightdesk.core.store.articles import article_from_row
from nightdesk.core.store.connection import Store

MOST_TRIES = 5


class Link(Record, frozen=True):
    url: str
    title: str = ""
    published: date | None = None
    article_id: int | None = None
    """Set once its article is stored, with or without text."""
    tries: int = 0
    problem: str | None = None
    id: int = 0


def save_link(store: Store, key: str, source_id: int, link: Link) -> None:
    """Remember a link, unless this source gave it before, or has been removed meanwhile."""
    store.execute(
        """INSERT OR IGNORE INTO links (key, source_id, url, title, published)
           SELECT ?, id, ?, ?, ? FROM sources WHERE id = ?""",
        [key, link.url, link.title, link.published and link.published.isoformat(), source_id],
    )


def link_articles_without_text(store: Store) -> None:
    """Set out to fetch the waiting articles that came as no more than an address."""
    store.execute(
        """INSERT INTO links (key, url, title, article_id)
           SELECT key, url, title, id FROM queue JOIN articles ON id = queue.article_id
           WHERE waiting AND url IS NOT NULL AND text IS NULL AND NOT EXISTS (
               SELECT 1 FROM links WHERE links.article_id = articles.id)"""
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
    store.insert("links", key=key, url=url, article_id=article_id, open=0)


def close_link(store: Store, link_id: int, article_id: int) -> None:
    sql = "UPDATE links SET open = 0, problem = NULL, article_id = ? WHERE id = ?"
    store.execute(sql, [article_id, link_id])


def count_try(
    store: Store, link_id: int, today: date, problem: str, article_id: int | None = None
) -> None:
    store.execute(
        """UPDATE links SET tries = tries + 1, open = tries + 1 < ?, problem = ?,
               first_tried = coalesce(first_tried, ?), article_id = coalesce(?, article_id)
           WHERE id = ?""",
        [MOST_TRIES, problem, today.isoformat(), article_id, link_id],
    )


def _links(store: Store, sql: str, parameters: list[int | str | None]) -> list[Link]:
    return msgspec.convert([dict(row) for row in store.rows(sql, parameters)], list[Link])
