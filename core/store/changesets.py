"""Cells, which are the few things that an action can change, and the log of who changed them.

Everything else in the database is only ever added to, or worked out.
"""

from collections.abc import Iterable, Iterator, Sized
from typing import Any, Literal

import msgspec

from nightdesk.core.records import Record
from nightdesk.core.store.articles import make_current
from nightdesk.core.store.connection import Store, to_json

Cell = Literal[
    "standing",
    "version",
    "kept",
    "question",
    "link",
    "merge",
    "choices",
    "person",
    "apart",
    "tag",
    "dismissed",
    "event_ruling",
    "retracted",
    "case_update",
]
Key = tuple[int | str, ...]

_COLUMNS: dict[Cell, tuple[str, str, str]] = {
    "version": ("articles", "version", "id"),
    "kept": ("queue", "kept", "article_id"),
    "question": ("questions", "open", "id"),
    "link": ("reports", "event_number", "id"),
    "merge": ("events", "merged_into", "number"),
    "choices": ("events", "choices", "number"),
    "person": ("people", "merged_into", "code"),
    "apart": ("people_apart", "apart", "one, other"),
    "dismissed": ("dismissals", "dismissed", "subject"),
}
"""The table, column and key of each cell that is one value in a row that is always there."""

_ROWS: dict[Cell, tuple[str, str, str]] = {
    "standing": ("standing", "review_id, second_id", "article_id, codebook"),
    "tag": ("tags", "kind, replaced_by, retired", "name"),
    "event_ruling": ("event_rulings", "verdict, reason, coder, made", "event_number"),
    "retracted": ("retracted_articles", "reason, coder, made", "article_id"),
    "case_update": ("case_updates", "code, article_id, kind, date, note, coder, made", "id"),
}
"""The same for each cell that is a whole row: a list of its values, or None without the row."""

ChangesetKind = Literal["do", "undo", "redo", "import"]
Subject = Literal["article", "event"]


def read_cell(store: Store, cell: Cell, key: Key) -> Any:
    table, columns, key_columns = _COLUMNS.get(cell) or _ROWS[cell]
    sql = f"SELECT {columns} FROM {table} WHERE ({key_columns}) = ({_marks(key)})"
    if cell in _COLUMNS:
        return store.value(sql, key)
    if cell == "standing":
        # Carried reviews are worked out afresh after every change, so to undo they are nothing.
        sql += " AND (SELECT how FROM reviews WHERE id = review_id) != 'carried'"
    row = store.one(sql, key)
    return row and list(row)


def write_cell(store: Store, cell: Cell, key: Key, value: Any) -> None:
    table, columns, key_columns = _COLUMNS.get(cell) or _ROWS[cell]
    where = f"WHERE ({key_columns}) = ({_marks(key)})"
    if cell == "version":
        make_current(store, int(key[0]), value)
    elif cell in _COLUMNS:
        store.execute(f"UPDATE {table} SET {columns} = ? {where}", [value, *key])
    elif value is None:
        store.execute(f"DELETE FROM {table} {where}", key)
    else:
        row = [*key, *value]
        sql = f"INSERT OR REPLACE INTO {table} ({key_columns}, {columns}) VALUES ({_marks(row)})"
        store.execute(sql, row)


def article_of(store: Store, cell: Cell, key: Key) -> int | None:
    """The article that a cell belongs to, if it belongs to one."""
    if cell == "question":
        return int(store.value("SELECT article_id FROM questions WHERE id = ?", key))
    if cell == "link":
        sql = """SELECT article_id FROM reports JOIN reviews ON reviews.id = review_id
                 WHERE reports.id = ?"""
        return int(store.value(sql, key))
    return int(key[0]) if cell in ("standing", "version", "kept", "retracted") else None


def is_superseded(store: Store, report_id: int | str) -> bool:
    sql = "SELECT 1 FROM reports JOIN standing USING (review_id) WHERE id = ?"
    return store.one(sql, [report_id]) is None


def strands_a_ruling(store: Store, cell: Cell, key: Key) -> bool:
    """Whether this is an event that is merged away while a ruling still lies on it."""
    return cell in ("merge", "event_ruling") and all(
        read_cell(store, each, key) for each in ("merge", "event_ruling")
    )


def would_loop(store: Store, cell: Cell, key: Key) -> bool:
    """Whether following a merge or a rename from here leads back here."""
    if cell not in ("merge", "person", "tag"):
        return False
    seen = set()
    while key not in seen:
        seen.add(key)
        value = read_cell(store, cell, key)
        successor = value[1] if cell == "tag" and value else value
        if successor is None:
            return False
        key = (successor,)
    return True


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


def _marks(values: Sized) -> str:
    return ", ".join("?" * len(values))
