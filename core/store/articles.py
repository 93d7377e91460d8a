"""Articles, every version of each that has been seen, and the full-text index of the current ones.

An article that has only ever had one version has no row in `versions`, so its text is stored once.
"""

import re
import sqlite3
from collections.abc import Iterable, Sequence
from datetime import date
from hashlib import blake2b
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Article, Part, Record
from nightdesk.core.store.connection import Store, now, to_json
from nightdesk.core.store.erasures import Kept, erasures_of, without_erased
from nightdesk.core.urls import site_of

UNPLACED = 1 << 40
"""Added to a new article's id, to queue it behind everything that has been ordered."""

VersionOrigin = Literal["arrived", "edited", "withdrawn"]
"""`withdrawn`: the text before it turned out not to be the story."""

# SQLite takes the accents off letters, but these have none to take off. An entry is removed by
# giving its words again, so a change to this table needs a migration.
_PLAIN = dict(
    zip("øłđðħıŧəŋæœþß", [*"olddhiten", "ae", "oe", "th", "ss"], strict=True),
)
_PLAIN |= {letter.upper(): plain for letter, plain in _PLAIN.items() if letter not in "ıß"}
_SPECIAL = re.compile(f"[{''.join(_PLAIN)}]")

_ADD = "INSERT INTO article_words (rowid, title, text) VALUES (?, ?, ?)"
_REMOVE = "INSERT INTO article_words (article_words, rowid, title, text) VALUES ('delete', ?, ?, ?)"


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


def find_article(store: Store, article_id: int, version: int | None = None) -> Article | None:
    """As it is now, or as that version has it."""
    row = store.one("SELECT * FROM articles WHERE id = ?", [article_id])
    article = article_from_row(row) if row else None
    if article is None or version in (None, article.version):
        return article
    sql = "SELECT * FROM versions WHERE article_id = ? AND number = ?"
    row = store.one(sql, [article_id, version])
    return _version_from_row(article, row) if row else None


def get_article(store: Store, article_id: int, version: int | None = None) -> Article:
    """The article as it is now, or as one of its versions has it."""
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
        **_version_columns(article),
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


class Version(Record, frozen=True):
    article: Article
    origin: VersionOrigin
    author: str | None
    """The coder, or whatever brought it. Like `made`, it is not known for the first version."""
    made: str | None


def fingerprint(article: Article) -> str:
    """Equal for two versions that say the same."""
    said = (article.title, article.text, article.published, article.outlet, article.partial)
    return blake2b(msgspec.json.encode(said), digest_size=16).hexdigest()


def add_version(
    store: Store,
    version: Article,
    origin: VersionOrigin,
    author: str,
    arrival: Article | None = None,
) -> int:
    """Keep a version without making it current, and give its number.

    `arrival` is what came, where the version has had its blanks filled from the current one.
    """
    version = unnamed(store, version.id, version)
    number = store.value("SELECT max(number) FROM versions WHERE article_id = ?", [version.id])
    if number is None:
        first, number = get_article(store, version.id), 1
        _insert(store, first, fingerprint(first), "arrived", None)
    mark = fingerprint(arrival or version)
    _insert(store, replace(version, version=number + 1), mark, origin, author)
    return int(number + 1)


def version_like(store: Store, article_id: int, arrival: Article) -> int | None:
    """The version that this arrival was kept as, if it has come before."""
    sql = "SELECT min(number) FROM versions WHERE article_id = ? AND fingerprint = ?"
    number: int | None = store.value(sql, [article_id, fingerprint(arrival)])
    return number


def version_with(store: Store, version: Article, *parts: Part) -> int | None:
    """The first kept version of the article that has these parts as this one does.

    A date or an outlet that was dropped with a withdrawn text is as if it had never been seen.
    """
    same = " AND ".join(f"{part} IS :{part}" for part in parts)
    if "text" not in parts:
        same += """ AND number >= (SELECT coalesce(max(number), 0) FROM versions
                                   WHERE article_id = :id AND origin = 'withdrawn')"""
    sql = f"SELECT min(number) FROM versions WHERE article_id = :id AND {same}"
    number: int | None = store.value(sql, _version_columns(version) | {"id": version.id})
    return number


def versions_of(store: Store, article_id: int) -> list[Version]:
    """Latest first."""
    current = get_article(store, article_id)
    sql = "SELECT * FROM versions WHERE article_id = ? ORDER BY number DESC"
    return [
        Version(_version_from_row(current, row), row["origin"], row["author"], row["made"])
        for row in store.rows(sql, [article_id])
    ] or [Version(current, "arrived", None, None)]


def with_versions(store: Store, article_ids: Iterable[int]) -> set[int]:
    """Those of these articles that have more than one version."""
    sql = """SELECT value FROM json_each(?)
             WHERE EXISTS (SELECT 1 FROM versions WHERE article_id = value)"""
    return set(store.column(sql, [to_json(list(article_ids))]))


def current_version(store: Store, article_id: int) -> int:
    return int(store.value("SELECT version FROM articles WHERE id = ?", [article_id]))


def make_current(store: Store, article_id: int, number: int) -> None:
    """Put a version in `articles`, and drop what was worked out from the words that it replaces."""
    old, new = get_article(store, article_id), get_article(store, article_id, number)
    columns = _version_columns(new)
    if (old.title, old.text, old.partial) == (new.title, new.text, new.partial):
        del columns["text"]  # setting it has `prepare` take the article in again
    else:
        unindex_words(store, article_id, old.title, old.text)
        index_words(store, article_id, new.title, new.text)
        store.execute("DELETE FROM wordings WHERE article_id = ?", [article_id])
    if old.whole_text != new.whole_text:
        _forget_likeness(store, article_id)
    if (old.title, old.text, old.published) == (new.title, new.text, new.published):
        store.execute(
            """INSERT OR IGNORE INTO suggestions
               SELECT article_id, ?, codebook, model, score, skippable, body FROM suggestions
               WHERE article_id = ? AND version = ?""",
            [number, article_id, old.version],
        )
    settings = ", ".join(f"{name} = :{name}" for name in columns)
    store.execute(
        f"UPDATE articles SET {settings}, version = :number WHERE id = :id",
        columns | {"number": number, "id": article_id},
    )


def version_late_texts(store: Store) -> None:
    """Where format 1 filled in a text after a review, give that review the version that it saw.

    Format 1 logged the second look as a cell, `look_again`. That is now worked out from versions.
    """
    looks = store.rows(
        """SELECT article_id, min(changeset_id) FROM (
               SELECT json_extract(key, '$[0]') AS article_id, changeset_id FROM changes
               WHERE cell = 'look_again'
               UNION ALL SELECT article_id, NULL FROM queue WHERE look_again)
           GROUP BY article_id"""
    )
    for article_id, second_look in looks:
        filled = get_article(store, article_id)
        for version in (replace(filled, text=None), replace(filled, version=2)):
            _insert(store, version, fingerprint(version), "arrived", None)
        store.execute("UPDATE articles SET version = 2 WHERE id = ?", [article_id])
        store.execute("UPDATE suggestions SET version = 2 WHERE article_id = ?", [article_id])
        store.execute(
            "UPDATE reviews SET version = 2 WHERE article_id = ? AND changeset_id >= ?",
            [article_id, second_look],
        )
    store.execute("DELETE FROM changes WHERE cell = 'look_again'")


def plain_letters(text: str) -> str:
    """As the index has it, and as it must be asked for: Łódź is found by `lodz`."""
    return text if text.isascii() else _SPECIAL.sub(lambda found: _PLAIN[found[0]], text)


def index_words(store: Store, article_id: int, title: str, text: str | None) -> None:
    store.execute(_ADD, [article_id, plain_letters(title), text and plain_letters(text)])


def unindex_words(store: Store, article_id: int, title: str, text: str | None) -> None:
    """The title and text must be the very ones that were indexed."""
    store.execute(_REMOVE, [article_id, plain_letters(title), text and plain_letters(text)])


def index_plain_letters(store: Store) -> None:
    """Format 1 indexed every letter as it was written."""
    for article_id, title, text in store.execute("SELECT id, title, text FROM articles"):
        if _SPECIAL.search(title) or _SPECIAL.search(text or ""):
            store.execute(_REMOVE, [article_id, title, text])
            index_words(store, article_id, title, text)


def drop_unindexed_words(store: Store) -> None:
    """Unindexing only adds a note that the words are gone. This rewrites the index without them."""
    store.execute("INSERT INTO article_words (article_words) VALUES ('optimize')")


def _version_from_row(article: Article, row: sqlite3.Row) -> Article:
    """The article as a row of `versions` has it."""
    return replace(article, version=row["number"], **_version_fields(row))


def _version_columns(article: Article) -> dict[str, Any]:
    """The columns that `articles` and `versions` share."""
    return {
        "title": article.title,
        "text": article.text,
        "published": article.published and article.published.isoformat(),
        "outlet": article.outlet,
        "partial": article.partial,
        "edited": to_json(article.edited) if article.edited else None,
    }


def _version_fields(row: sqlite3.Row) -> dict[str, Any]:
    return {
        "title": row["title"],
        "text": row["text"],
        "published": row["published"] and date.fromisoformat(row["published"]),
        "outlet": row["outlet"],
        "partial": bool(row["partial"]),
        "edited": tuple(msgspec.json.decode(row["edited"])) if row["edited"] else (),
    }


def _insert(
    store: Store, version: Article, mark: str, origin: VersionOrigin, author: str | None
) -> None:
    store.insert(
        "versions",
        article_id=version.id,
        number=version.version,
        fingerprint=mark,
        origin=origin,
        author=author,
        made=author and now(),
        **_version_columns(version),
    )


def _forget_likeness(store: Store, article_id: int) -> None:
    """Its old bands stay: they only name candidates, which are then compared exactly."""
    store.execute(
        """DELETE FROM neighbours WHERE other_id = ?1
           AND article_id IN (SELECT other_id FROM neighbours WHERE article_id = ?1)""",
        [article_id],
    )
    for table in ("neighbours", "kept_shingles"):
        store.execute(f"DELETE FROM {table} WHERE article_id = ?", [article_id])
