"""The few things that an action can change. All else is only ever added to, or worked out."""

from typing import Any, Literal

from nightdesk.core.store.connection import Store

Cell = Literal[
    "standing",
    "look_again",
    "kept",
    "question",
    "link",
    "merge",
    "choices",
    "person",
    "tag",
    "dismissed",
]
Key = tuple[int | str, ...]

_COLUMNS: dict[Cell, tuple[str, str, str]] = {
    "look_again": ("queue", "look_again", "article_id"),
    "kept": ("queue", "kept", "article_id"),
    "question": ("questions", "open", "id"),
    "link": ("reports", "event_number", "id"),
    "merge": ("events", "merged_into", "number"),
    "choices": ("events", "choices", "number"),
    "person": ("people", "merged_into", "code"),
    "dismissed": ("dismissals", "dismissed", "subject"),
}


def read_cell(store: Store, cell: Cell, key: Key) -> Any:
    """A column's value; or for `standing` and `tag`, a row's as a list, or None without one."""
    if cell in _COLUMNS:
        table, column, key_column = _COLUMNS[cell]
        return store.value(f"SELECT {column} FROM {table} WHERE {key_column} = ?", key)
    if cell == "tag":
        row = store.one("SELECT kind, replaced_by, retired FROM tags WHERE name = ?", key)
    else:
        # Carried reviews are worked out afresh after every change, so to undo they are nothing.
        row = store.one(
            """SELECT review_id, second_id FROM standing JOIN reviews ON reviews.id = review_id
               WHERE standing.article_id = ? AND standing.codebook = ? AND how != 'carried'""",
            key,
        )
    return row and list(row)


def write_cell(store: Store, cell: Cell, key: Key, value: Any) -> None:
    if cell in _COLUMNS:
        table, column, key_column = _COLUMNS[cell]
        store.execute(f"UPDATE {table} SET {column} = ? WHERE {key_column} = ?", [value, *key])
    elif value is not None:
        table = "tags" if cell == "tag" else "standing"
        store.execute(f"INSERT OR REPLACE INTO {table} VALUES (?, ?, ?, ?)", [*key, *value])
    elif cell == "tag":
        store.execute("DELETE FROM tags WHERE name = ?", key)
    else:
        store.execute("DELETE FROM standing WHERE article_id = ? AND codebook = ?", key)


def article_of(store: Store, cell: Cell, key: Key) -> int | None:
    """The article that a cell belongs to, if it belongs to one."""
    if cell == "question":
        return int(store.value("SELECT article_id FROM questions WHERE id = ?", key))
    if cell == "link":
        sql = """SELECT article_id FROM reports JOIN reviews ON reviews.id = review_id
                 WHERE reports.id = ?"""
        return int(store.value(sql, key))
    return int(key[0]) if cell in ("standing", "look_again", "kept") else None


def is_superseded(store: Store, report_id: int | str) -> bool:
    sql = "SELECT 1 FROM reports JOIN standing USING (review_id) WHERE id = ?"
    return store.one(sql, [report_id]) is None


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
