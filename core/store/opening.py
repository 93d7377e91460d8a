"""Opens a database: makes a new one, or makes sure that the file is one of ours."""

from contextlib import suppress
from pathlib import Path

from nightdesk.core.errors import NightdeskError
from nightdesk.core.store.connection import Store, run_scripts
from nightdesk.core.store.migrations import current_format

APPLICATION_ID = int.from_bytes(b"ndsk")
# Up to 32 MB of pages: with SQLite's 2 MB, a long transaction keeps spilling them to the disk.
_SETTINGS = ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "cache_size = -32000")


def open_store(path: Path, *, create: bool = False) -> Store:
    """One of an earlier format has yet to be migrated."""
    if create:
        _create_shared_file(path)
    elif not path.exists():
        raise _no_database(path)
    store = Store(path)
    try:
        is_empty = not store.value("SELECT count(*) FROM sqlite_schema")
        if is_empty and not create:
            raise _no_database(path)
        if not is_empty:
            refuse_strangers(store)
        for setting in _SETTINGS:
            store.execute(f"PRAGMA {setting}")
        if is_empty:
            _create_schema(store)
    except BaseException:
        store.close()
        raise
    return store


def _no_database(path: Path) -> NightdeskError:
    return NightdeskError(
        f"There is no database at {path}. Give its path with --db, or import a file to make one."
    )


def _create_shared_file(path: Path) -> None:
    """SQLite would make it 0644, which locks the partner out whatever the umask."""
    with suppress(FileExistsError):
        path.touch(exist_ok=False)
        path.chmod(0o660)


def refuse_strangers(store: Store) -> None:
    if store.value("PRAGMA application_id") != APPLICATION_ID:
        if store.value("SELECT 1 FROM sqlite_schema WHERE name = 'CrawlerQueue'"):
            raise NightdeskError(
                f"{store.path} is a Count Love crawler database, and was left untouched. "
                f"Import it: nightdesk --db nightdesk.db import {store.path}"
            )
        raise NightdeskError(f"{store.path} is not a nightdesk database. Give another --db.")
    if (found := store.value("PRAGMA user_version")) > current_format():
        raise NightdeskError(
            f"{store.path} is in format {found}, from a newer nightdesk, and was left untouched. "
            "Upgrade nightdesk to open it."
        )


def _create_schema(store: Store) -> None:
    with store.write():
        if store.value("SELECT count(*) FROM sqlite_schema"):
            return  # the partner got there first
        run_scripts(store, "schema")
        store.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        store.execute(f"PRAGMA user_version = {current_format()}")
