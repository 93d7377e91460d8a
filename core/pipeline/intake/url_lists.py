"""Lists of URLs, typed, cited by an event sheet or from GDELT. The next crawl fetches them."""

import re
from collections.abc import Iterator, Sequence

from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.article_fields import COLUMNS
from nightdesk.core.formats.entries import FileEntry
from nightdesk.core.formats.files import FENCE, InputFile, Refusal, is_blank, quoted
from nightdesk.core.formats.tables import TableRow, columns_in, read_table, read_unheaded
from nightdesk.core.records import Article
from nightdesk.core.urls import as_web_address

CAMEO_CODES = ("14", "17", "18", "19", "20")
"""Protest; and coercion, assault, fighting and mass violence."""

_CAMEO_COLUMN = 26
_FEWEST_GDELT_COLUMNS = 58
_GDELT_ROW = re.compile(r'"?\d+"?([\t,;]) ?"?\d{8}"?\1(?>.*?\1){55}')  # id, day, and more
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
_SOURCE_NAMES = ("source", "url", "link", "source url", "source link", "article url")
_NUMBERED_SOURCES = {
    f"source {number}": [f"{name} {n}" for name in _SOURCE_NAMES for n in {number, f"{number:02}"}]
    for number in range(1, 100)
}
_BETWEEN_URLS = re.compile(r"[,;|]?\s+|[,;|](?=https?://)")


def is_url_list(lines: Sequence[str], *, may_be_table: bool) -> bool:
    listed = [text for text in map(_listed, lines) if text]
    urls = sum(as_web_address(text.split()[0]) is not None for text in listed)
    is_prose = any(len(text.split()) > 30 for text in listed)
    is_table = may_be_table and any(all(mark in text for text in listed) for mark in ",;")
    return len(listed) < 2 * urls and not (is_prose or is_table)


def read_url_list(file: InputFile) -> Iterator[FileEntry | Refusal]:
    """A URL a line. What follows it after a space is its title."""
    for number, line in enumerate(file.lines(), 1):
        if text := _listed(line):
            first, *title = text.split(maxsplit=1)
            yield _entry(f"line {number}", first, "".join(title))


def count_source_columns(file: InputFile) -> int:
    return len(columns_in(file, _NUMBERED_SOURCES))


def is_event_sheet(file: InputFile) -> bool:
    """A row is an event with numbered sources, unless the table has what an article needs."""
    if not count_source_columns(file):
        return False
    found = columns_in(file, COLUMNS)
    return not ("text" in found or {"url", "title"} <= found)


def read_event_sheet(file: InputFile) -> Iterator[FileEntry | Refusal]:
    """Only the URLs. A row's date and title are the event's, and would be wrong for an article."""
    columns = {"source": _SOURCE_NAMES, **_NUMBERED_SOURCES}
    present = columns_in(file, columns)
    columns = {name: others for name, others in columns.items() if name in present}
    for row in read_table(file, columns, needed=present):
        yield from [row] if isinstance(row, Refusal) else _cited_in(row)


def _cited_in(row: TableRow) -> Iterator[FileEntry | Refusal]:
    for column, cell in row.cells.items():
        if not is_blank(cell):
            urls = [word for word in _BETWEEN_URLS.split(cell) if as_web_address(word)]
            yield from (_entry(f"{row.where}, {column}", url) for url in urls or [cell])


def cameo_codes(typed: str | None) -> tuple[str, ...]:
    codes = tuple((typed or "").replace(",", " ").split()) or CAMEO_CODES
    if not all(re.fullmatch("[0-9]{2,4}", code) for code in codes):
        raise NightdeskError(f"{quoted(typed)} is not a list of CAMEO codes. Write it like 14,173.")
    return codes


def is_gdelt(lines: Sequence[str]) -> bool:
    return any(_GDELT_ROW.match(line) for line in lines[:10])


def read_gdelt(file: InputFile, codes: Sequence[str]) -> Iterator[FileEntry | Refusal]:
    """The source of each event whose CAMEO code begins with one of `codes`."""
    for row in read_unheaded(file):
        if isinstance(row, Refusal):
            yield row
            continue
        where, cells = row
        filled = [cell for cell in cells if cell.strip()]
        if len(cells) >= _FEWEST_GDELT_COLUMNS:
            # A spreadsheet turns 014 into 14, which is not a protest.
            if cells[_CAMEO_COLUMN].strip().zfill(3).startswith(tuple(codes)):
                yield _entry(where, filled[-1])
        elif filled and filled[0].isdigit():
            yield Refusal(where, "it has too few columns for a GDELT event. Download it again.")


def _listed(line: str) -> str:
    text = _BULLET.sub("", line.strip()).rstrip(",;").strip('"')
    return "" if text.startswith(("#", FENCE)) else text


def _entry(where: str, written: str, title: str = "") -> FileEntry | Refusal:
    if url := as_web_address(written):
        return FileEntry(where, Article(title=title, url=url))
    return Refusal(where, f"{quoted(f'{written} {title}')} is not a URL.")
