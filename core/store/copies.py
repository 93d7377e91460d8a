"""Which articles share their wording, the MinHash bands that find them, and `prepare`'s place."""

import sqlite3
import time
from collections.abc import Iterable, Sequence

from nightdesk.core.records import Article, Neighbour
from nightdesk.core.store.articles import UNPLACED
from nightdesk.core.store.connection import Store, to_json

_TWINS = """SELECT twin.article_id FROM wordings JOIN wordings AS twin USING (hash)
            WHERE wordings.article_id = ?1"""

# A stock phrase puts thousands of articles in one band. Only the latest of them are looked at.
_MOST_IN_A_BAND = 50


_CLAIMED = "SELECT claims.article_id FROM claims JOIN coders ON name = coder WHERE until > ?"


def save_wording(store: Store, article_id: int, wording_hash: bytes | None) -> None:
    store.execute("INSERT OR REPLACE INTO wordings VALUES (?, ?)", [article_id, wording_hash])


def stored_wording(store: Store, version: Article) -> bytes | None:
    """Only the current version's is stored, and only once `prepare` has seen it."""
    sql = """SELECT hash FROM wordings JOIN articles ON id = article_id
             WHERE id = ? AND version = ?"""
    wording_hash: bytes | None = store.value(sql, [version.id, version.version])
    return wording_hash


def save_neighbours(store: Store, neighbours: Iterable[Neighbour]) -> None:
    """Store pairs that are worth a diff, in both directions."""
    store.execute_many(
        "INSERT OR REPLACE INTO neighbours VALUES (?1, ?2, ?3, ?4), (?2, ?1, ?3, ?4)",
        ((pair.article_id, pair.other_id, pair.jaccard, pair.containment) for pair in neighbours),
    )


def keys_of_lone_articles(store: Store, article_ids: Sequence[int]) -> list[tuple[int, str]]:
    """Of those that have a text, and share its wording with no other article."""
    rows = store.execute(
        """SELECT articles.id, articles.key FROM json_each(?) CROSS JOIN articles
           ON articles.id = value WHERE typeof(text) = 'text'
           AND NOT EXISTS (SELECT 1 FROM neighbours WHERE article_id = value)""",
        [to_json(article_ids)],
    )
    return list(map(tuple, rows))


def reviewed_neighbour(store: Store, article_id: int, coder: str | None = None) -> Neighbour | None:
    """The most alike article whose text a person has read: the one to diff against.

    It is never one that `coder` has yet to code blind.
    """
    row = store.one(
        """SELECT neighbours.* FROM neighbours
           JOIN standing ON standing.article_id = other_id
           JOIN reviews ON reviews.id = review_id
           JOIN queue ON queue.article_id = other_id
           WHERE neighbours.article_id = ? AND how IN ('confirmed', 'imported')
             AND NOT look_again AND coalesce(first_coder = ?, 1)
           ORDER BY jaccard DESC, review_id DESC""",
        [article_id, coder],
    )
    return Neighbour(*row) if row else None


def with_twins(store: Store, article_ids: Iterable[int]) -> list[int]:
    """These, the originals that they are carried over from, and every copy of either."""
    sql = """WITH originals (id) AS (
                 SELECT value FROM json_each(?1)
                 UNION SELECT source_article_id FROM json_each(?1)
                 CROSS JOIN standing ON standing.article_id = value
                 CROSS JOIN reviews ON reviews.id = review_id WHERE source_article_id IS NOT NULL)
             SELECT id FROM originals UNION SELECT reviews.article_id FROM originals
             CROSS JOIN reviews ON source_article_id = originals.id
             CROSS JOIN standing ON review_id = reviews.id"""
    return store.column(sql, [to_json(list(article_ids))])


def with_copies(store: Store, article_ids: Iterable[int]) -> list[int]:
    """Those of these articles that have a wording, or were ever carried over or carried from."""
    return store.column(
        """SELECT value FROM json_each(?)
           WHERE EXISTS (SELECT 1 FROM wordings WHERE article_id = value AND hash IS NOT NULL)
              OR EXISTS (SELECT 1 FROM reviews WHERE source_article_id = value)
              OR EXISTS (SELECT 1 FROM reviews WHERE article_id = value AND how = 'carried')""",
        [to_json(list(article_ids))],
    )


def possible_sources(store: Store, copy_id: int) -> list[int]:
    """The read articles with this one's wording, and any that it was once carried over from."""
    return store.column(
        f"""SELECT article_id FROM (
                {_TWINS} UNION SELECT source_article_id FROM reviews WHERE article_id = ?1) AS found
            WHERE article_id != ?1 AND EXISTS (
                SELECT 1 FROM standing JOIN reviews ON reviews.id = review_id
                WHERE standing.article_id = found.article_id AND how IN ('confirmed', 'imported'))
            ORDER BY 1 DESC""",
        [copy_id],
    )


def waiting_copies(store: Store, article_id: int) -> list[int]:
    """Those that wait among the article itself, its twins and whatever was once carried from it."""
    return store.column(
        f"""SELECT article_id FROM queue WHERE +waiting AND article_id IN (
                {_TWINS} UNION ALL SELECT article_id FROM reviews WHERE source_article_id = ?1
                UNION ALL SELECT ?1)
            ORDER BY 1 DESC""",
        [article_id],
    )


def waiting_with_twins(store: Store) -> list[int]:
    return store.column(
        """SELECT article_id FROM queue JOIN wordings USING (article_id)
           WHERE waiting AND EXISTS (
               SELECT 1 FROM wordings AS twin
               WHERE twin.hash = wordings.hash AND twin.article_id != wordings.article_id)"""
    )


def carried_from(store: Store, source_id: int) -> list[int]:
    """The articles whose standing reviews point at this one."""
    return store.column(
        """SELECT DISTINCT reviews.article_id FROM reviews JOIN standing ON review_id = reviews.id
           WHERE source_article_id = ?""",
        [source_id],
    )


def latest_carried(store: Store, limit: int) -> list[int]:
    return store.column(
        """SELECT DISTINCT reviews.article_id FROM reviews INDEXED BY reviews_source
           CROSS JOIN standing ON review_id = reviews.id
           WHERE source_article_id IS NOT NULL ORDER BY reviews.id DESC LIMIT ?""",
        [limit],
    )


def sources_of(store: Store, article_id: int) -> set[int]:
    """The articles that this one is, or ever was, carried over from."""
    sql = "SELECT source_article_id FROM reviews WHERE article_id = ? AND how = 'carried'"
    return set(store.column(sql, [article_id]))


def is_carried_from(store: Store, copy_id: int, source_id: int) -> bool:
    sql = """SELECT 1 FROM standing CROSS JOIN reviews ON reviews.id = review_id
             WHERE standing.article_id = ? AND +source_article_id = ?"""
    return store.one(sql, [copy_id, source_id]) is not None


def use_scheme(store: Store, scheme: str) -> None:
    """Drop bands that were hashed in another way, and have their articles signed again."""
    if store.value("SELECT scheme FROM band_scheme") == scheme:
        return
    with store.write():
        store.execute("INSERT OR REPLACE INTO unprepared SELECT article_id, 0 FROM wordings")
        for table in ("bands", "kept_shingles", "band_scheme"):
            store.execute(f"DELETE FROM {table}")
        store.insert("band_scheme", scheme=scheme)


def unprepared(store: Store) -> dict[int, bool]:
    """The articles that are new or have new text, and whether each is signed yet."""
    rows = store.execute("SELECT article_id, signed FROM unprepared")
    return {article_id: bool(signed) for article_id, signed in rows}


def mark_signed(store: Store, article_id: int) -> None:
    store.execute("UPDATE unprepared SET signed = 1 WHERE article_id = ?", [article_id])


def mark_prepared(store: Store, article_id: int) -> None:
    """An article whose text changed meanwhile is unsigned again, and stays for the next run."""
    store.execute("DELETE FROM unprepared WHERE article_id = ? AND signed", [article_id])


def save_bands(store: Store, bands: Iterable[Sequence[int]]) -> None:
    """Each is (band, article)."""
    store.execute_many("INSERT OR IGNORE INTO bands VALUES (?, ?)", bands)


def sharing_bands(store: Store, bands: list[int], least: int) -> list[int]:
    """Likely copies, the likeliest first. One that was carried over gives way to its source."""
    return store.column(
        """SELECT coalesce((SELECT max(source_article_id) FROM standing
                            JOIN reviews ON reviews.id = review_id
                            WHERE standing.article_id = found.article_id), article_id)
           FROM (SELECT article_id, count(*) AS shared FROM json_each(?1) CROSS JOIN bands
                 WHERE band = value AND article_id >= coalesce(
                     (SELECT article_id FROM bands WHERE band = value
                      ORDER BY article_id DESC LIMIT 1 OFFSET ?3), 0)
                 GROUP BY article_id HAVING shared >= ?2) AS found
           GROUP BY 1 ORDER BY max(shared) DESC, 1 DESC""",
        [to_json(bands), least, _MOST_IN_A_BAND],
    )


def latest_signed_reviews(store: Store, limit: int) -> list[int]:
    """The articles with text that a person read most lately."""
    return store.column(
        """SELECT DISTINCT article_id FROM reviews CROSS JOIN wordings USING (article_id)
           WHERE how IN ('confirmed', 'imported') ORDER BY id DESC LIMIT ?""",
        [limit],
    )


def kept_shingles(store: Store) -> dict[int, bytes]:
    return dict(map(tuple, store.execute("SELECT article_id, shingles FROM kept_shingles")))


def keep_shingles(store: Store, article_id: int, shingles: bytes) -> None:
    store.insert("kept_shingles", article_id=article_id, shingles=shingles)


def drop_shingles(store: Store, article_id: int) -> None:
    store.execute("DELETE FROM kept_shingles WHERE article_id = ?", [article_id])


def placed_ids(store: Store) -> set[int]:
    """The waiting articles that an earlier run put in order."""
    sql = "SELECT article_id FROM queue WHERE waiting AND position < ?"
    return set(store.column(sql, [UNPLACED]))


def last_position(store: Store) -> int:
    """Reviewed articles count too, since undo puts them back where they were."""
    sql = "SELECT coalesce(max(position), 0) FROM queue WHERE position < ?"
    return int(store.value(sql, [UNPLACED]))


def claimed_ids(store: Store) -> set[int]:
    return set(store.column(_CLAIMED, [time.time()]))


def claimed_before_placed(store: Store) -> list[int]:
    """What coders hold who opened the desk before the night was ordered."""
    sql = f"SELECT article_id FROM queue WHERE article_id IN ({_CLAIMED}) AND position >= ?"
    return store.column(sql, [time.time(), UNPLACED])


def waiting_rows(store: Store) -> list[sqlite3.Row]:
    """The id, URL, title and story of each waiting article, in review order."""
    return store.rows(
        """SELECT id, url, title, story FROM queue CROSS JOIN articles ON id = article_id
           WHERE waiting ORDER BY position"""
    )


def count_stories(store: Store) -> int:
    return int(store.value("SELECT count(DISTINCT story) FROM queue WHERE waiting"))
