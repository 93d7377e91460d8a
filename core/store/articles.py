"""Articles, and the index of their words."""

import sqlite3
from collections.abc import Iterable
from datetime import date

import msgspec

from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Article
from nightdesk.core.store.connection import Store, to_json

UNPLACED = 1 << 40
"""Added to a new article's id, to queue it behind everything that has been ordered."""


def article_from_row(row: sqlite3.Row) -> Article:
    return Article(
        title=row["title"],
        text=row["text"],
        url=row["url"],
        published=row["published"] and date.fromisoformat(row["published"]),
        crawled=date.fromisoformat(row["crawled"]),
        outlet=row["outlet"],
        town=row["town"],
        source_id=row["source_id"],
        extras=msgspec.json.decode(row["extras"]) if row["extras"] else {},
        id=row["id"],
    )


def find_article(store: Store, article_id: int) -> Article | None:
    row = store.one("SELECT * FROM articles WHERE id = ?", [article_id])
    return article_from_row(row) if row else None


def get_article(store: Store, article_id: int) -> Article:
    if (article := find_article(store, article_id)) is None:
        raise NightdeskError(f"There is no article #{article_id}.")
    return article


def get_articles(store: Store, article_ids: Iterable[int]) -> list[Article]:
    return [get_article(store, article_id) for article_id in article_ids]


def article_with_key(store: Store, key: str) -> Article | None:
    row = store.one("SELECT * FROM articles WHERE key = ?", [key])
    return article_from_row(row) if row else None


def has_articles(store: Store) -> bool:
    return store.one("SELECT 1 FROM articles") is not None


def insert_article(store: Store, key: str, article: Article) -> int:
    article_id = store.insert(
        "articles",
        key=key,
        url=article.url,
        title=article.title,
        published=_iso(article.published),
        crawled=_iso(article.crawled or date.today()),
        outlet=article.outlet,
        town=article.town,
        source_id=article.source_id,
        extras=to_json(article.extras) if article.extras else None,
        text=article.text,
    )
    store.insert("article_words", rowid=article_id, title=article.title, text=article.text)
    store.insert("queue", article_id=article_id, position=UNPLACED + article_id, story=article_id)
    return article_id


def fill_text(store: Store, stored: Article, found: Article) -> None:
    """Give an article its missing text, and drop what was worked out from its title alone."""
    title = stored.title or found.title
    store.execute(
        "INSERT INTO article_words (article_words, rowid, title) VALUES ('delete', ?, ?)",
        [stored.id, stored.title],
    )
    store.execute(
        "UPDATE articles SET title = ?, text = ?, published = coalesce(published, ?) WHERE id = ?",
        [title, found.text, _iso(found.published), stored.id],
    )
    store.insert("article_words", rowid=stored.id, title=title, text=found.text)
    for table in ("wordings", "suggestions"):
        store.execute(f"DELETE FROM {table} WHERE article_id = ?", [stored.id])
    store.execute(
        "UPDATE queue SET look_again = NOT waiting, waiting = 1 WHERE article_id = ?", [stored.id]
    )


def _iso(day: date | None) -> str | None:
    return day.isoformat() if day else None
