"""Every version of an article that has been seen, and which of them is the current one.

An article that has only ever had one version has no row here, so its text is stored once.
"""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Literal

import msgspec
from msgspec.structs import replace

from nightdesk.core.records import Article, Part, Record
from nightdesk.core.store.articles import get_article, unnamed, version_columns, version_from_row
from nightdesk.core.store.connection import Store, now, to_json
from nightdesk.core.store.word_index import index_words, unindex_words

Origin = Literal["arrived", "edited", "withdrawn"]
"""`withdrawn`: the text before it turned out not to be the story."""


class Version(Record, frozen=True):
    article: Article
    origin: Origin
    author: str | None
    """The coder, or whatever brought it. Like `made`, it is not known for the first version."""
    made: str | None


def fingerprint(article: Article) -> str:
    """Equal for two versions that say the same."""
    said = (article.title, article.text, article.published, article.outlet, article.partial)
    return blake2b(msgspec.json.encode(said), digest_size=16).hexdigest()


def add_version(
    store: Store, version: Article, origin: Origin, author: str, arrival: Article | None = None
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


def _insert(store: Store, version: Article, mark: str, origin: Origin, author: str | None) -> None:
    store.insert(
        "versions",
        article_id=version.id,
        number=version.version,
        fingerprint=mark,
        origin=origin,
        author=author,
        made=author and now(),
        **version_columns(version),
    )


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
    number: int | None = store.value(sql, version_columns(version) | {"id": version.id})
    return number


def versions_of(store: Store, article_id: int) -> list[Version]:
    """Latest first."""
    current = get_article(store, article_id)
    sql = "SELECT * FROM versions WHERE article_id = ? ORDER BY number DESC"
    return [
        Version(version_from_row(current, row), row["origin"], row["author"], row["made"])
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
    columns = version_columns(new)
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


def _forget_likeness(store: Store, article_id: int) -> None:
    """Its old bands stay: they only name candidates, which are then compared exactly."""
    store.execute(
        """DELETE FROM neighbours WHERE other_id = ?1
           AND article_id IN (SELECT other_id FROM neighbours WHERE article_id = ?1)""",
        [article_id],
    )
    for table in ("neighbours", "kept_shingles"):
        store.execute(f"DELETE FROM {table} WHERE article_id = ?", [article_id])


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
