"""What has left the database: the export log, and the releases."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec import convert
from msgspec.structs import asdict
from pyzstd import CParameter, ZstdDict, ZstdError, compress, decompress

from nightdesk.core.errors import StorageError
from nightdesk.core.records import Record
from nightdesk.core.store.connection import Store, now
from nightdesk.core.store.erasures import without_erased
from nightdesk.core.text import clean_line

_WINDOW_BITS = 27
"""A patch finds a row up to 128 MB back, which is the most that Zstandard reads by default."""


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

    def cells(self) -> tuple[str, ...]:
        """When, who, names or not, what and where, to show in a list."""
        names = "WITH NAMES" if self.with_names else "no names"
        return self.made[:16].replace("T", " "), self.coder, names, self.description, self.where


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
            path=path and without_erased(store.path, bytes(path).decode(errors="backslashreplace")),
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
    return convert(list(map(dict, rows)), list[LoggedExport], strict=False)


class Release(Record, frozen=True):
    id: int
    """They are numbered from 1, in the order in which they were fixed."""
    name: str
    coder: str
    made: str
    query: str
    """As it was typed, so it may hold a name. Empty for the whole dataset."""
    exact: bool
    events: int
    secret: bytes
    amended: str | None = None
    """When an erasure last changed it."""

    @property
    def scope(self) -> str:
        return (self.query or "everything") + (", with exact attacks" if self.exact else "")


class PackedFile(NamedTuple):
    path: str
    base_id: int | None
    """The release whose whole file `content` is a patch to."""
    content: bytes


def releases(store: Store) -> list[Release]:
    """Oldest first."""
    rows = store.rows("SELECT * FROM releases ORDER BY id")
    return convert(list(map(dict, rows)), list[Release], strict=False)


def save_release(store: Store, release: Release, files: Iterable[PackedFile]) -> None:
    store.insert("releases", **asdict(release))
    _save_files(store, release.id, files)


def release_files(store: Store, release_id: int) -> dict[str, bytes]:
    """By name. A patch is always to a whole file, so the hundredth reads as fast as the second."""
    rows = store.execute(
        """SELECT file.path, file.content, base.content FROM release_files AS file
           LEFT JOIN release_files AS base
               ON base.release_id = file.base_id AND base.path = file.path
           WHERE file.release_id = ? ORDER BY file.path""",
        [release_id],
    )
    return {path: _unpack(content, base and _unpack(base)) for path, content, base in rows}


def packed_files(store: Store, files: Mapping[str, bytes]) -> list[PackedFile]:
    """Each as a patch to the last whole file of its name, until that no longer saves half."""
    packed = []
    for path, content in files.items():
        base = store.one(
            """SELECT release_id, content FROM release_files WHERE path = ? AND base_id IS NULL
               ORDER BY release_id DESC LIMIT 1""",
            [path],
        )
        if base and len(patch := _pack(content, _unpack(base[1]))) < len(base[1]) / 2:
            packed.append(PackedFile(path, base[0], patch))
        else:
            packed.append(PackedFile(path, None, _pack(content)))
    return packed


def compressed(files: Mapping[str, bytes]) -> list[PackedFile]:
    """Each whole, to hold the files of many releases in memory."""
    return [PackedFile(path, None, _pack(content)) for path, content in files.items()]


def replace_files(
    store: Store, by_release: Mapping[int, Iterable[PackedFile]], amended: Iterable[int]
) -> None:
    """Store the `compressed` files of all releases anew, since any may be a patch to another."""
    store.execute("DELETE FROM release_files")
    for release_id, whole in sorted(by_release.items()):
        files = {each.path: _unpack(each.content) for each in whole}
        _save_files(store, release_id, packed_files(store, files))
    sql = "UPDATE releases SET amended = ? WHERE id = ?"
    store.execute_many(sql, ((now(), each) for each in amended))


def _save_files(store: Store, release_id: int, files: Iterable[PackedFile]) -> None:
    sql = "INSERT INTO release_files VALUES (?, ?, ?, ?)"
    store.execute_many(sql, ((release_id, *each) for each in files))


def _pack(content: bytes, base: bytes | None = None) -> bytes:
    options: dict[int, int] = {
        CParameter.compressionLevel: 3,
        CParameter.windowLog: _WINDOW_BITS,
        CParameter.enableLongDistanceMatching: 1,
        CParameter.checksumFlag: 1,
    }
    return compress(content, options, ZstdDict(base, is_raw=True).as_prefix if base else None)


def _unpack(content: bytes, base: bytes | None = None) -> bytes:
    try:
        return decompress(content, ZstdDict(base, is_raw=True).as_prefix if base else None)
    except ZstdError:
        raise StorageError("A stored release is damaged. Run `nightdesk restore`.") from None
