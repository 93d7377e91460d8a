"""Copies of the database, made through SQLite while coders work, and verified."""

import re
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from nightdesk.core.errors import StorageError
from nightdesk.core.store.connection import Store


def backup_folder(database: Path) -> Path:
    return database.parent / "backups"


def backups_of(database: Path) -> list[Path]:
    """The rotated backups, oldest first. Any other file in their folder is left alone."""
    name = re.compile(rf"{re.escape(database.stem)}-\d{{8}}-\d{{6}}\.\d{{3}}\.db")
    return sorted(each for each in backup_folder(database).glob("*") if name.fullmatch(each.name))


def back_up(store: Store, kept: int) -> Path:
    """Old backups are deleted only once the new one has proved sound."""
    made = copy_aside(store, timestamp())
    for old in backups_of(store.path)[:-kept]:
        old.unlink()
    return made


def copy_aside(store: Store, label: str) -> Path:
    folder = backup_folder(store.path)
    folder.mkdir(mode=0o770, exist_ok=True)
    return verified_copy(store, folder / f"{store.path.stem}-{label}.db")


def verified_copy(store: Store, target: Path) -> Path:
    """One self-contained file, which appears whole or not at all."""
    partial = target.with_name(f"{target.name}.partial")
    try:
        partial.unlink(missing_ok=True)
        partial.touch(mode=0o600)
        partial.chmod(0o660)
        with closing(Store(partial)) as copy:
            store.copy_into(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
            if faults := corruption(copy):
                raise StorageError(
                    f"{store.path} is damaged ({faults[0]}), so no copy was made. "
                    "Run `nightdesk check`."
                )
        return partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def timestamp() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S.%f}"[:-3]


def corruption(store: Store) -> list[str]:
    try:
        found = store.column("PRAGMA integrity_check(5)")
    except StorageError:
        return ["some of its pages cannot be read"]
    return [" ".join(fault.split()) for fault in found if fault != "ok"]
