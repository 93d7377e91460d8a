"""Runs the SQL scripts that make or upgrade a database."""

import sqlite3
from importlib.resources import files

from nightdesk.core.store.connection import Store


def run_scripts(store: Store, folder: str) -> None:
    """A folder's, in name order and a statement at a time, since `executescript` would commit."""
    statement = ""
    for script in sorted(files(__package__).joinpath(folder).iterdir(), key=str):
        for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                store.execute(statement)
                statement = ""
