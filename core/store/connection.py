"""One connection to the database, and the one way to write to it."""

import sqlite3
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from importlib.resources import files
from itertools import islice
from pathlib import Path
from threading import Timer
from typing import Any, NoReturn, TypeVar

import msgspec

from nightdesk.core.errors import BusyError, StorageError

Item = TypeVar("Item")
Result = TypeVar("Result")
Parameters = Sequence[Any] | Mapping[str, Any]

IN_LIST = "IN (SELECT value FROM json_each(?))"
"""SQL for a list of any length, given as one parameter through `to_json`."""

BATCH_SECONDS = 0.010
# Longer than a waiting writer's poll, so that a coder always gets in between two batches.
PAUSE_SECONDS = 0.002
POLL_SECONDS = 0.0005
READ_AHEAD = 200
LOG_BYTES = 4_000_000
"""A longer write-ahead log is checkpointed. Writers wait meanwhile, so it is kept small."""
CHECKPOINT_DELAY_SECONDS = 0.05
CHECKPOINT_PATIENCE_SECONDS = 0.1

_CURES = {
    sqlite3.SQLITE_FULL: "The disk is full. Free some space",
    sqlite3.SQLITE_READONLY: "It or its folder is read-only. Run `nightdesk check`",
    sqlite3.SQLITE_CANTOPEN: "It cannot be opened. Check its permissions and its folder's",
    sqlite3.SQLITE_IOERR: "The disk failed or is full. Free some space and run `nightdesk check`",
    sqlite3.SQLITE_CORRUPT: "It is damaged. Run `nightdesk check`, then `nightdesk restore`",
    sqlite3.SQLITE_NOTADB: "It is not a database. Give another --db, or run `nightdesk restore`",
}


class Store:
    """A connection, for one thread."""

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self.path = path
        self.patience = 60.0
        """Seconds to wait for another writer. A desk waits far less, and says so on screen."""
        self.checkpoints_in_background = False
        """For a desk, where no key may wait for one."""
        self._checkpointer: Timer | None = None
        self._log = Path(f"{path.resolve()}-wal")
        with self._explaining():
            uri = f"{path.absolute().as_uri()}?mode={'ro' if read_only else 'rw'}"
            self.connection = sqlite3.connect(
                uri, uri=True, isolation_level=None, cached_statements=512
            )
        self.connection.row_factory = sqlite3.Row
        self.execute("PRAGMA wal_autocheckpoint = 0")  # see `_checkpoint`
        self.execute(f"PRAGMA journal_size_limit = {LOG_BYTES}")

    def close(self) -> None:
        """SQLite checkpoints now only if this is the file's last connection, and locks it first."""
        if self._checkpointer:
            self._checkpointer.cancel()
            self._checkpointer.join()
        self.connection.close()

    def execute(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        try:
            return self.connection.execute(sql, parameters)
        except sqlite3.DatabaseError as error:
            self._raise_explained(error)

    def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        with self._explaining():
            self.connection.executemany(sql, rows)

    def insert(self, table: str, **columns: Any) -> int:
        """Add one row, and give its id."""
        names, marks = ", ".join(columns), ", ".join("?" * len(columns))
        sql = f"INSERT INTO {table} ({names}) VALUES ({marks})"
        return self.execute(sql, tuple(columns.values())).lastrowid or 0

    def rows(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        try:
            return self.connection.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            self._raise_explained(error)

    def one(self, sql: str, parameters: Parameters = ()) -> sqlite3.Row | None:
        row: sqlite3.Row | None = self.execute(sql, parameters).fetchone()
        return row

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        row = self.one(sql, parameters)
        return None if row is None else row[0]

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, parameters)]

    def copy_into(self, other: "Store") -> None:
        """In one step, which under WAL holds up no writer."""
        with other._explaining():
            self.connection.backup(other.connection)

    def outside_version(self) -> int:
        """Changes whenever another connection commits."""
        return int(self.value("PRAGMA data_version"))

    @contextmanager
    def read(self) -> Iterator[None]:
        """See one moment of the database, whatever others commit meanwhile."""
        self.execute("SAVEPOINT reading")
        try:
            yield
        finally:
            if self.connection.in_transaction:
                self.execute("RELEASE reading")

    @contextmanager
    def write(self) -> Iterator[None]:
        """All or nothing. Inside another `write`, a failure takes back only the inner part."""
        nested = self.connection.in_transaction
        if nested:
            self.execute("SAVEPOINT part")
        else:
            self._begin(self.patience)
        try:
            yield
            self.execute("RELEASE part" if nested else "COMMIT")
        except BaseException:
            if self.connection.in_transaction:  # a full disk has rolled back already
                for undoing in ("ROLLBACK TO part", "RELEASE part") if nested else ("ROLLBACK",):
                    self.connection.execute(undoing)
            raise
        if not nested:
            self._keep_log_short()

    def batches(self, items: Iterable[Item], write_one: Callable[[Item], Result]) -> list[Result]:
        """Write many items in short transactions. `items` is read between them, never inside."""
        results = []
        source = iter(items)
        ready = deque(islice(source, READ_AHEAD))
        while ready:
            with self.write():
                deadline = time.monotonic() + BATCH_SECONDS
                results.append(write_one(ready.popleft()))
                while ready and time.monotonic() < deadline:
                    results.append(write_one(ready.popleft()))
            resume = time.monotonic() + PAUSE_SECONDS
            ready.extend(islice(source, READ_AHEAD - len(ready)))
            if ready:
                time.sleep(max(0, resume - time.monotonic()))
        return results

    def compact(self) -> None:
        """Write the file afresh and empty its log, so that nothing deleted lingers in either."""
        self.execute(f"PRAGMA busy_timeout = {int(self.patience * 1000)}")
        self.execute("VACUUM")
        deadline = time.monotonic() + self.patience
        # A TRUNCATE checkpoint is not safe (see `_checkpoint`). With this limit, the first write
        # after a whole checkpoint cuts the log back to that write.
        self.execute("PRAGMA journal_size_limit = 0")
        while self._log.exists() and self._log.stat().st_size > 2 * self.value("PRAGMA page_size"):
            if time.monotonic() >= deadline:
                raise BusyError(f"Another program is still reading {self.path}.")
            self._checkpoint()
            with self.write():
                self.execute(f"PRAGMA user_version = {self.value('PRAGMA user_version')}")
            time.sleep(CHECKPOINT_DELAY_SECONDS)
        self.execute(f"PRAGMA journal_size_limit = {LOG_BYTES}")

    def _keep_log_short(self) -> None:
        """The first write after a checkpoint cuts the file back, so its size says if one is due."""
        if not self._log.exists() or self._log.stat().st_size <= LOG_BYTES:
            return
        if not self.checkpoints_in_background:
            time.sleep(PAUSE_SECONDS)  # a waiting coder goes first
            self._checkpoint()
        elif not (self._checkpointer and self._checkpointer.is_alive()):
            self._checkpointer = Timer(CHECKPOINT_DELAY_SECONDS, self._checkpoint)
            self._checkpointer.start()

    def _checkpoint(self) -> None:
        """Copy the log into the database, holding the write lock so that nobody writes meanwhile.

        SQLite before 3.51.3 can lose a commit that overlaps a checkpoint (its "WAL-reset bug").
        No checkpoint mode rules that out: even FULL goes ahead when it cannot get the write lock.
        So one connection holds the lock, and a second runs a PASSIVE checkpoint, which waits for
        no reader. If it fails, every commit is still in the log, and the next write tries again.
        """
        with (
            suppress(BusyError, StorageError),
            closing(Store(self.path)) as holder,
            closing(Store(self.path)) as copier,
        ):
            copier.execute("PRAGMA synchronous = FULL")
            holder._begin(CHECKPOINT_PATIENCE_SECONDS)
            copier.rows("PRAGMA wal_checkpoint(PASSIVE)")

    def _begin(self, patience: float) -> None:
        """Take the write lock. SQLite's own waiting backs off too far to catch a short pause."""
        deadline = time.monotonic() + patience
        self.execute("PRAGMA busy_timeout = 0")
        try:
            while True:
                try:
                    self.execute("BEGIN IMMEDIATE")
                    return
                except BusyError:
                    if time.monotonic() >= deadline:
                        raise
                    time.sleep(POLL_SECONDS)
        finally:
            self.execute("PRAGMA busy_timeout = 5000")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            self._raise_explained(error)

    def _raise_explained(self, error: sqlite3.DatabaseError) -> NoReturn:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise BusyError(
                f"Another program is writing to {self.path}. Try again shortly."
            ) from error
        if code in _CURES:
            raise StorageError(f"{self.path}: {_CURES[code]}.") from error
        raise error


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def run_scripts(store: Store, folder: str) -> None:
    """A folder's, in name order and a statement at a time, since `executescript` would commit."""
    statement = ""
    for script in sorted(files(__package__).joinpath(folder).iterdir(), key=str):
        for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                store.execute(statement)
                statement = ""
