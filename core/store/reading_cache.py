"""What pretrained models made of each text, kept in a file of its own that is safe to delete."""

import logging
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from nightdesk.core.errors import BusyError, StorageError
from nightdesk.core.store.connection import Store

MAX_BYTES = 2 * 1024**3

log = logging.getLogger(__name__)


class ReadingCache:
    """A cache only saves time, so one that cannot be used is reported and then ignored."""

    def __init__(self, path: Path, max_bytes: int = MAX_BYTES):
        self.path = path
        self.max_bytes = max_bytes
        self._broken = False

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        if not self._broken:
            with self._tolerating_failure(), self._connect() as db:
                for key in keys:
                    found.update(db.execute("SELECT key, value FROM readings WHERE key = ?", [key]))
        return found

    def put(self, entries: Mapping[bytes, bytes]) -> None:
        if self._broken:
            return
        with self._tolerating_failure(), self._connect() as db, db.write():
            db.execute_many("INSERT OR IGNORE INTO readings VALUES (?, ?)", entries.items())
            if self._bytes_used(db) > self.max_bytes:
                db.execute(
                    "DELETE FROM readings WHERE rowid <="
                    " (SELECT min(rowid) + (max(rowid) - min(rowid)) / 10 FROM readings)"
                )

    @staticmethod
    def _bytes_used(db: Store) -> int:
        query = """SELECT (page_count - freelist_count) * page_size
                   FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
        return int(db.value(query))

    @contextmanager
    def _connect(self) -> Iterator[Store]:
        if not self.path.exists():
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self.path.touch(0o660)  # SQLite's own 0644 would lock the partner out
        with closing(Store(self.path)) as db:
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute("CREATE TABLE IF NOT EXISTS readings (key BLOB UNIQUE, value BLOB)")
            yield db

    @contextmanager
    def _tolerating_failure(self) -> Iterator[None]:
        try:
            yield
        except (BusyError, StorageError, sqlite3.Error, OSError) as error:
            self._broken = True
            cause = error.__cause__ or error  # the store's own advice is for the team's database
            log.warning("Working without the cache %s (%s). Delete it.", self.path, cause)
