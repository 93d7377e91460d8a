"""The database of Count Love's crawler."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.article_fields import checked_url
from nightdesk.core.formats.date_column import DateColumn, DateOrder
from nightdesk.core.formats.entries import FileEntry, read_each
from nightdesk.core.formats.files import SQLITE, Refusal, first_bytes
from nightdesk.core.formats.tables import TableRow
from nightdesk.core.records import Article

if TYPE_CHECKING:
    from sqlite_utils import Database

_COLUMNS = ("Date", "Name", "Source", "Location", "Origin", "Text")
_TARGET = r"\((?:[^()\n]|\([^()\n]{0,200}\)){0,2000}+\)"
_MARKDOWN = [
    (mark, re.compile(pattern, re.MULTILINE), replacement)
    for mark, pattern, replacement in (
        ("![", rf"!\[[^\[\]]*+\]{_TARGET}", ""),
        ("](", rf"\[([^\[\]]*+)\]{_TARGET}", r"\1"),
        ("\n", r"^ {0,3}(?:[-*_] *+){3,}+$", ""),
        ("#", r"^#{1,6} +", ""),
        (">", r"^(?:> ?)+", ""),
        ("**", r"(?<![\w*])\*\*([^*]++)\*\*(?![\w*])", r"\1"),
        ("*", r"(?<![\w*\\])\*(?! )([^*\n]++)(?<! )\*(?![\w*])", r"\1"),
        ("_", r"(?<![\w@/\\])(__?)(?! )([^_\n]++)(?<! )\1(?!\w)", r"\2"),
        ("\\", r"\\([\\`*_{}\[\]()#+\-.!])", r"\1"),
    )
]


class CrawlerSource(NamedTuple):
    url: str
    town: str | None


def is_database(path: Path) -> bool:
    return first_bytes(path).startswith(SQLITE)


def read_crawled(path: Path, order: DateOrder | None) -> Iterator[FileEntry | Refusal]:
    dates = DateColumn(lambda: (row.cells["Date"] for row in _rows(path)), order)

    def entry(row: TableRow) -> FileEntry:
        cells = row.cells
        article = Article(
            title=cells["Name"],
            text=without_markdown(cells["Text"]) or None,
            url=checked_url(cells["Source"]),
            crawled=dates.read(cells["Date"]),
            town=cells["Location"] or None,
            extras={} if cells["Origin"] in ("crawler", "") else {"origin": cells["Origin"]},
        )
        return FileEntry(row.where, article)

    return read_each(_rows(path), entry)


def read_sources(path: Path) -> Iterator[CrawlerSource]:
    """The outlets that the crawler has turned on."""
    with _opened(path) as crawler:
        for source in crawler["Sources"].rows:
            if source.get("Enabled", True):
                yield CrawlerSource(_as_text(source["Source"]), source.get("Location") or None)


def without_markdown(text: str) -> str:
    """Only marks that cannot be prose go: `#MeToo`, `f***` and `@a_b_c` stay."""
    for mark, pattern, replacement in _MARKDOWN:
        if mark in text:
            text = pattern.sub(replacement, text)
    return text


def _rows(path: Path) -> Iterator[TableRow]:
    with _opened(path) as crawler:
        towns = {source["ID"]: source.get("Location") for source in crawler["Sources"].rows}
        contents = crawler["CrawlerContent"]
        for row in crawler["CrawlerQueue"].rows:
            content = next(contents.rows_where("QueueID = ?", [row["ID"]]), {})
            town = row.get("Location") or towns.get(row.get("SourceID"))
            row |= {"Text": content.get("Text"), "Location": town}
            cells = {name: _as_text(row.get(name)) for name in _COLUMNS}
            yield TableRow(f"CrawlerQueue row {row['ID']}", cells, {})


@contextmanager
def _opened(path: Path) -> Iterator["Database"]:
    from sqlite_utils import Database  # It loads numpy.

    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as read_only:
            read_only.text_factory = _as_text
            crawler = Database(read_only, execute_plugins=False)
            if not crawler["CrawlerQueue"].exists():
                raise NightdeskError(
                    f"{path} has no CrawlerQueue table, so it is not Count Love's crawler "
                    "database. To move a nightdesk database here, export it as jsonl."
                )
            yield crawler
    except (sqlite3.DatabaseError, KeyError) as error:
        raise NightdeskError(
            f"{path} cannot be read as Count Love's crawler database ({error}). "
            "Give a whole, unpacked copy."
        ) from None


def _as_text(stored: object) -> str:
    if isinstance(stored, bytes):
        return stored.decode(errors="replace")
    return "" if stored is None else str(stored)
