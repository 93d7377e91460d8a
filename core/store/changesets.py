"""The log of who changed what."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

import msgspec

from nightdesk.core.records import Record
from nightdesk.core.store.cells import Cell, Key
from nightdesk.core.store.connection import Store, to_json

ChangesetKind = Literal["do", "undo", "redo", "import"]
Subject = Literal["article", "event"]


class Changeset(Record, frozen=True):
    id: int
    request: str
    coder: str
    made: str
    kind: ChangesetKind
    description: str
    reverts: int | None


class Change(Record, frozen=True):
    cell: Cell
    key: Key
    before: Any
    after: Any


def is_done(store: Store, request: str) -> bool:
    return store.one("SELECT 1 FROM changesets WHERE request = ?", [request]) is not None


def save_changes(store: Store, changeset_id: int, changes: Iterable[Change]) -> None:
    store.execute_many(
        "INSERT INTO changes VALUES (?, ?, ?, ?, ?)",
        (
            (changeset_id, change.cell, *map(to_json, (change.key, change.before, change.after)))
            for change in changes
        ),
    )


def save_subjects(store: Store, changeset_id: int, kind: Subject, numbers: Iterable[int]) -> None:
    store.execute_many(
        "INSERT INTO subjects VALUES (?, ?, ?)", ((kind, each, changeset_id) for each in numbers)
    )


def changes_in(store: Store, changeset_id: int) -> list[Change]:
    decode = msgspec.json.decode
    sql = "SELECT cell, key, before, after FROM changes WHERE changeset_id = ?"
    return [
        Change(cell, tuple(decode(key)), decode(before), decode(after))
        for cell, key, before, after in store.rows(sql, [changeset_id])
    ]


def latest_first(store: Store, coder: str) -> Iterator[Changeset]:
    """A coder's own actions. Imports are not among them, since `u` must never take one back."""
    sql = """SELECT * FROM changesets WHERE coder = ? AND kind != 'import' AND id < ?
             ORDER BY id DESC LIMIT 50"""
    before = 1 << 62
    while page := store.rows(sql, [coder, before]):
        yield from (Changeset(*row) for row in page)
        before = page[-1]["id"]


def last_to_change(store: Store, change: Change, after_id: int) -> Changeset | None:
    row = store.one(
        """SELECT changesets.* FROM changes JOIN changesets ON id = changeset_id
           WHERE changeset_id > ? AND cell = ? AND key = ? ORDER BY changeset_id DESC""",
        [after_id, change.cell, to_json(change.key)],
    )
    return Changeset(*row) if row else None


def history(store: Store, kind: Subject, numbers: Iterable[int]) -> list[Changeset]:
    """Everything that bore on these articles or events, latest first."""
    rows = store.rows(
        """SELECT * FROM changesets WHERE id IN (
               SELECT changeset_id FROM subjects
               WHERE kind = ? AND number IN (SELECT value FROM json_each(?)))
           ORDER BY id DESC""",
        [kind, to_json(list(numbers))],
    )
    return [Changeset(*row) for row in rows]


def first_of(store: Store, changeset_id: int) -> int:
    """The action at the start of a chain of undos and redos."""
    while earlier := store.value("SELECT reverts FROM changesets WHERE id = ?", [changeset_id]):
        changeset_id = earlier
    return changeset_id
