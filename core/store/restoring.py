"""Puts a backup in the database's place, and keeps what was there."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from nightdesk.core.errors import BusyError, NightdeskError, StorageError
from nightdesk.core.jobs import running_alone
from nightdesk.core.store.backups import timestamp, verified_copy
from nightdesk.core.store.connection import Store
from nightdesk.core.store.erasing import erase_from
from nightdesk.core.store.erasures import Eraser, erasures_of, save_erasure
from nightdesk.core.store.opening import refuse_strangers


def restore(database: Path, backup: Path) -> Path | None:
    """Gives the new name of the replaced database, if there was one."""
    if backup.resolve() == database.resolve():
        raise NightdeskError(f"{backup} is the database itself. Give one of its backups.")
    with closing(Store(backup, read_only=True)) as source:
        refuse_strangers(source)
        ready = verified_copy(source, database.with_name(f"{database.name}.restored"))
    try:
        _keep_erased(database, ready)
        if not database.exists():
            _set_aside(database)  # its log, if left behind, would be replayed into the backup
            ready.replace(database)
            return None
        with _alone_with(database):
            replaced = _set_aside(database)
            ready.replace(database)
        return replaced
    finally:
        ready.unlink(missing_ok=True)


def _keep_erased(database: Path, copy: Path) -> None:
    """A backup that was kept elsewhere still has the names of those who were erased since."""
    if not (erasures := erasures_of(database)):
        return
    with running_alone(database, "erase"), closing(Store(copy)) as store:
        for erasure in erasures:
            if erase_from(store, Eraser(erasure)):
                # The next start goes through its releases, and through the folder, again.
                save_erasure(database, replace(erasure, cleaned=()))
        store.compact()


def _set_aside(database: Path) -> Path:
    replaced = database.with_name(f"{database.name}.replaced-{timestamp()}")
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            Path(f"{database}{suffix}").rename(f"{replaced}{suffix}")
    return replaced


@contextmanager
def _alone_with(database: Path) -> Iterator[None]:
    """SQLite leaves WAL mode only when no other program has the file open."""
    with closing(Store(database)) as live:
        try:
            with suppress(StorageError):  # too damaged to open, for us or for anyone else
                refuse_strangers(live)
                live.execute("PRAGMA busy_timeout = 0")
                live.execute("PRAGMA journal_mode = DELETE")
                live.execute("BEGIN EXCLUSIVE")
        except BusyError:
            raise NightdeskError(
                f"A desk or a job has {database} open. Close it, then restore."
            ) from None
        yield
