"""Brings a database from an earlier release up to this one's format."""

import sqlite3
from collections.abc import Callable
from importlib.resources import files

from nightdesk.core.errors import StorageError
from nightdesk.core.store.backups import copy_aside, timestamp
from nightdesk.core.store.connection import Store
from nightdesk.core.store.crawl_upgrade import respell_keys
from nightdesk.core.store.damage import dangling_references


def run_scripts(store: Store, folder: str) -> None:
    """Run a folder's scripts in name order, a statement at a time: `executescript` would commit."""
    statement = ""
    for script in sorted(files(__package__).joinpath(folder).iterdir(), key=str):
        for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                store.execute(statement)
                statement = ""


def _to_format_2(store: Store) -> None:
    run_scripts(store, "upgrades/2")
    respell_keys(store)


MIGRATIONS: list[Callable[[Store], object]] = [_to_format_2]
"""The first step leads from format 1 to 2, and so on. schema/ always makes the latest format."""


def current_format() -> int:
    return 1 + len(MIGRATIONS)


def migrate(store: Store) -> None:
    """After a backup, and in one transaction: a step that fails leaves the file as it was."""
    if (found := _format(store)) >= current_format():
        return
    backup = copy_aside(store, f"format-{found}-{timestamp()}")
    store.execute("PRAGMA foreign_keys = OFF")  # so that a step may rebuild a table
    try:
        with store.write():
            for step in MIGRATIONS[_format(store) - 1 :]:  # the partner may have got here first
                step(store)
            if faults := dangling_references(store):
                raise StorageError(
                    f"{store.path} was not upgraded: {faults[0]}. It is unchanged, as is {backup}."
                )
            store.execute(f"PRAGMA user_version = {current_format()}")
    finally:
        store.execute("PRAGMA foreign_keys = ON")


def _format(store: Store) -> int:
    return int(store.value("PRAGMA user_version"))
