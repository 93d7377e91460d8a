"""Articles, as they are now or as one of their versions has them."""

import sqlite3
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

import msgspec
from msgspec.structs import replace

from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Article
from nightdesk.core.store.connection import Store, to_json
from nightdesk.core.store.erasing.erasures import Kept, erasures_of, without_erased
from nightdesk.core.store.word_index import index_words
from nightdesk.core.urls import site_of

UNPLACED = 1 << 40
"""Added to a new article's id, to queue it behind everything that has been ordered."""


def article_from_row(row: sqlite3.Row) -> Article:
    return Article(
        url=row["url"],
        crawled=date.fromisoformat(row["crawled"]),
        town=row["town"],
        source_id=row["source_id"],
        extras=msgspec.json.decode(row["extras"]) if row["extras"] else {},
        id=row["id"],
        version=row["version"],
        key=None if row["url"] else row["key"],
        **_version_fields(row),
    )


def version_from_row(article: Article, row: sqlite3.Row) -> Article:
    """The article as a row of `versions` has it."""
    return replace(article, version=row["number"], **_version_fields(row))


def _version_fields(row: sqlite3.Row) -> dict[str, Any]:
    return {
        "title": row["title"],
        "text": row["text"],
        "published": row["published"] and date.fromisoformat(row["published"]),
        "outlet": row["outlet"],
        "partial": bool(row["partial"]),
        "edited": tuple(msgspec.json.decode(row["edited"])) if row["edited"] else (),
    }


def version_columns(article: Article) -> dict[str, Any]:
    """The columns that `articles` and `versions` share."""
    return {
        "title": article.title,
        "text": article.text,
        "published": article.published and article.published.isoformat(),
        "outlet": article.outlet,
        "partial": article.partial,
        "edited": to_json(article.edited) if article.edited else None,
    }


def find_article(store: Store, article_id: int, version: int | None = None) -> Article | None:
    """As it is now, or as that version has it."""
    row = store.one("SELECT * FROM articles WHERE id = ?", [article_id])
    article = article_from_row(row) if row else None
    if article is None or version in (None, article.version):
        return article
    sql = "SELECT * FROM versions WHERE article_id = ? AND number = ?"
    row = store.one(sql, [article_id, version])
    return version_from_row(article, row) if row else None


def get_article(store: Store, article_id: int, version: int | None = None) -> Article:
    if (article := find_article(store, article_id, version)) is None:
        which = f"version {version} of " if version else ""
        raise NightdeskError(f"There is no {which}article #{article_id}.")
    return article


def get_articles(store: Store, article_ids: Iterable[int]) -> list[Article]:
    return [get_article(store, article_id) for article_id in article_ids]


def article_with_key(store: Store, key: str) -> Article | None:
    row = store.one("SELECT * FROM articles WHERE key = ?", [key])
    return article_from_row(row) if row else None


def unnamed(store: Store, article_id: int | None, value: Kept) -> Kept:
    """Something that belongs to this article, as it may be stored: without anybody erased."""
    if not erasures_of(store.path):
        return value
    key = store.value("SELECT key FROM articles WHERE id = ?", [article_id])
    return without_erased(store.path, value, key)


def has_articles(store: Store) -> bool:
    return store.one("SELECT 1 FROM articles") is not None


def insert_article(store: Store, key: str, article: Article) -> int:
    article_id = store.insert(
        "articles",
        key=key,
        url=article.url,
        crawled=(article.crawled or date.today()).isoformat(),
        town=article.town,
        source_id=article.source_id,
        extras=to_json(article.extras) if article.extras else None,
        **version_columns(article),
    )
    index_words(store, article_id, article.title, article.text)
    store.insert("queue", article_id=article_id, position=UNPLACED + article_id, story=article_id)
    return article_id


def headings(store: Store, article_ids: Sequence[int]) -> dict[int, tuple[str, str | None]]:
    """Each article's title, or else its address, and its outlet. No text is read."""
    rows = store.execute(
        """SELECT articles.id, title, url, outlet
           FROM json_each(?) CROSS JOIN articles ON articles.id = value""",
        [to_json(article_ids)],
    )
    return {
        number: (title or url or "Untitled", outlet or (url and site_of(url)))
        for number, title, url, outlet in rows
    }
