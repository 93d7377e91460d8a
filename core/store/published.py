"""What has left the database: the export log, and the releases."""

from pathlib import Path

from nightdesk.core.records import Record
from nightdesk.core.store.connection import Store, now
from nightdesk.core.text import clean_line


class LoggedExport(Record, frozen=True, omit_defaults=False):
    id: int
    coder: str
    made: str
    """UTC, in ISO form."""
    description: str
    """The format and the filter."""
    sent_to: str
    """`file`, `clipboard`, or `stream` for standard output and a program's open file."""
    path: str | None
    with_names: bool

    @property
    def where(self) -> str:
        return self.path or ("the clipboard" if self.sent_to == "clipboard" else "a stream")


def log_export(
    store: Store, coder: str, description: str, sent_to: str, path: Path | None, with_names: bool
) -> None:
    with store.write():
        store.insert(
            "export_log",
            coder=clean_line(coder),
            made=now(),
            description=clean_line(description),
            sent_to=sent_to,
            # A file's name need not be UTF-8, as SQLite's text must.
            path=path and bytes(path).decode(errors="backslashreplace"),
            with_names=with_names,
        )


def export_log(
    store: Store, *, only_with_names: bool = False, limit: int | None = None
) -> list[LoggedExport]:
    """Latest first."""
    rows = store.rows(
        """SELECT id, coder, made, description, sent_to, path, with_names FROM export_log
           WHERE with_names >= ? ORDER BY id DESC LIMIT coalesce(?, -1)""",
        [only_with_names, limit],
    )
    return [LoggedExport(**dict(row) | {"with_names": bool(row["with_names"])}) for row in rows]
