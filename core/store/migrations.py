"""Brings a database from an earlier release up to this one's format, a step at a time."""

from collections.abc import Callable, Sequence
from pathlib import Path

from nightdesk.core.errors import StorageError
from nightdesk.core.records import Record
from nightdesk.core.store.backups import copy_aside, timestamp
from nightdesk.core.store.checks import dangling_references
from nightdesk.core.store.connection import Store
from nightdesk.core.store.format_2 import to_format_2

MIGRATIONS: list[Callable[[Store], object]] = [to_format_2]
"""The first step leads from format 1 to 2, and so on. schema/ always makes the latest format."""


def current_format() -> int:
    return 1 + len(MIGRATIONS)


class Upgrade(Record, frozen=True):
    """What a migration did."""

    backup: Path
    changed_counts: Sequence[str]

    @property
    def list_file(self) -> Path:
        return self.backup.with_suffix(".changes.txt")

    @property
    def summary(self) -> str:
        changed = len(self.changed_counts)
        counts = f"Changed counts: {changed:,}, listed in {self.list_file}"
        return (
            f"Upgraded the database to format {current_format()}. "
            f"{counts if changed else 'No count changed'}. The old one is kept as {self.backup}."
        )


def migrate(store: Store, recount: Callable[[int], Sequence[str]]) -> Upgrade | None:
    """After a backup, and in one transaction: a step that fails leaves the file as it was.

    `recount` is given the old format after the steps, and says which counts have changed.
    """
    if (found := _format(store)) >= current_format():
        return None
    backup = copy_aside(store, f"format-{found}-{timestamp()}")
    store.execute("PRAGMA foreign_keys = OFF")  # so that a step may rebuild a table
    try:
        with store.write():
            if (found := _format(store)) >= current_format():
                backup.unlink()
                return None  # the partner got here first
            for step in MIGRATIONS[found - 1 :]:
                step(store)
            if faults := dangling_references(store):
                raise StorageError(
                    f"{store.path} was not upgraded: {faults[0]}. It is unchanged, as is {backup}."
                )
            upgrade = Upgrade(backup, recount(found))
            if upgrade.changed_counts:
                upgrade.list_file.write_text("\n".join([*upgrade.changed_counts, ""]), "utf-8")
            store.execute(f"PRAGMA user_version = {current_format()}")
    finally:
        store.execute("PRAGMA foreign_keys = ON")
    return upgrade


def _format(store: Store) -> int:
    return int(store.value("PRAGMA user_version"))
