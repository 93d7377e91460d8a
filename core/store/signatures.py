"""MinHash bands, and how far `prepare` has got."""

import sqlite3
import time
from collections.abc import Iterable, Sequence

from nightdesk.core.store.articles import UNPLACED
from nightdesk.core.store.connection import Store, to_json

# A stock phrase puts thousands of articles in one band. Only the latest of them are looked at.
_MOST_IN_A_BAND = 50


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


def latest_read(store: Store, limit: int) -> list[int]:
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


_CLAIMED = "SELECT claims.article_id FROM claims JOIN coders ON name = coder WHERE until > ?"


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
