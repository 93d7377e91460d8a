"""Spreadsheets: reads CSV, TSV and xlsx as people save them, and writes ones that are safe to open.

openpyxl is imported on use, since it takes as long to load as the desk.
"""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.date_column import DateColumn, DateOrder
from nightdesk.core.formats.files import (
    FENCE,
    GARBLED,
    LARGEST_RECORD,
    MB,
    ZIP,
    InputFile,
    Refusal,
    first_bytes,
    is_garbled,
    open_bytes,
    too_large,
)
from nightdesk.core.records import Record

Columns = Mapping[str, Sequence[str]]
"""Each column's name, and the other headings that it goes by, best first."""

_Cells = tuple[str, list[str]]
"""Where a row is, and what it holds."""

_HEADER_WITHIN = 50
_SEPARATORS = "\t,;|"  # A table of one column ties; the tab is the least likely to be in a cell.
_FORMULA = re.compile(r"['\s]*[=+\-@]")
_FORMULA_IF_SPLIT = re.compile(r"[;\t]\s*=")

csv.field_size_limit(LARGEST_RECORD)


class TableRow(Record, frozen=True):
    where: str
    """`line 12`, or `Sheet1, row 12`."""
    cells: dict[str, str]
    """As written, for every column that was asked for: empty if the file lacks it."""
    extras: dict[str, str]
    """The other cells that hold something, by heading."""


def read_table(
    file: InputFile, columns: Columns, needed: Collection[str]
) -> Iterator[TableRow | Refusal]:
    """The rows under the header, which is the early row that names the most of `columns`.

    It has to name at least one of `needed`. Headings match in any case and punctuation.
    """
    headed = False
    for rows in _sheets(file, columns):
        top = list(islice(rows, _HEADER_WITHIN))
        at, positions = _find_header(top, columns)
        if not positions.keys().isdisjoint(needed) and isinstance(header := top[at], tuple):
            headed = True
            yield from _under(header[1], positions, columns, chain(top[at + 1 :], rows))
    if not headed:
        raise NightdeskError(
            f"{file} has no header row with a column named {' or '.join(needed)}. Add one."
        )


def read_unheaded(file: InputFile) -> Iterator[_Cells | Refusal]:
    """The rows of a table that has no header, split at its commonest separator."""
    top = "".join(islice(file.lines(), _HEADER_WITHIN))
    return _split(file.lines(), max(_SEPARATORS, key=top.count))


def columns_in(file: InputFile, columns: Columns) -> set[str]:
    """Which of `columns` the file has."""
    return {name for rows in _sheets(file, columns) for name in _find_header(rows, columns)[1]}


def date_column(
    file: InputFile, columns: Columns, name: str, order: DateOrder | None
) -> DateColumn:
    def cells() -> Iterator[str]:
        return (
            row.cells[name] for row in read_table(file, columns, [name]) if type(row) is TableRow
        )

    return DateColumn(cells, order)


def match_headings(headings: Iterable[str], columns: Columns) -> dict[str, int]:
    """The position of each column that is among the headings."""
    at: dict[str, int] = {}
    for position, heading in enumerate(headings):
        at.setdefault(_heading_key(heading), position)
    return {
        name: at[keys[0]]
        for name, others in columns.items()
        if (keys := [key for key in map(_heading_key, (name, *others)) if key in at])
    }


CellValue = str | int | float | bool | None


def write_csv(file: IO[str], header: Sequence[str], rows: Iterable[Sequence[CellValue]]) -> int:
    """Write the rows and count them. A would-be formula gets an apostrophe, which reading drops."""
    plain = csv.writer(file, lineterminator="\n")
    quoting = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL)
    count = -1
    for row in chain([header], rows):
        cells = [f"'{cell}" if type(cell) is str and _FORMULA.match(cell) else cell for cell in row]
        # LibreOffice also splits at a semicolon or a tab, unless the cell is quoted.
        text = ",".join([cell for cell in row if type(cell) is str])
        splits = "=" in text and _FORMULA_IF_SPLIT.search(text)
        (quoting if splits else plain).writerow(cells)
        count += 1
    return count


LARGEST_WORKBOOK = 500 * MB
"""Unpacked. A workbook's text has to be held in memory."""

_MOST_ROWS = 1_048_575
_LONGEST_CELL = 32_767
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


class Worksheet(NamedTuple):
    name: str
    header: Sequence[str]
    rows: Iterable[Sequence[CellValue]]


def is_workbook(path: Path) -> bool:
    start = first_bytes(path)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise NightdeskError(f"{path} is an old or locked Office file. Save it as xlsx or CSV.")
    return start.startswith(ZIP)


def read_sheets(path: Path) -> Iterator[Iterator[tuple[str, list[str]]]]:
    """Each visible sheet's rows, as text."""
    from openpyxl import load_workbook

    with open_bytes(path) as file:
        try:
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > LARGEST_WORKBOOK:
                raise too_large(f"{path}, unpacked,", LARGEST_WORKBOOK)
            book = load_workbook(file, read_only=True, data_only=True)
        except (zipfile.BadZipFile, KeyError, OSError, SyntaxError, ValueError):
            raise _not_a_workbook(path) from None
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                yield _read_rows(path, sheet)


def write_workbook(file: IO[bytes], sheets: Iterable[Worksheet]) -> list[int]:
    """Write the sheets and count the rows of each."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)

    def text_cell(text: str) -> Any:
        """openpyxl would take `=1+1` for a formula and `#N/A` for an error."""
        cell = WriteOnlyCell(sheet, text)
        cell.data_type = "s"
        return cell

    def safe(cell: CellValue) -> Any:
        if not isinstance(cell, str):
            return cell
        text = _NOT_IN_XML.sub("", cell)
        if len(text) > _LONGEST_CELL:  # openpyxl would cut it with no sign
            text = f"{text[: _LONGEST_CELL - 1]}…"
        return text_cell(text) if text.startswith(("=", "#")) else text

    counts = []
    for name, header, rows in sheets:
        sheet = book.create_sheet(name[:31])
        sheet.freeze_panes = "A2"
        headings = [text_cell(heading) for heading in header]
        for column, heading in enumerate(headings, 1):
            heading.font = Font(bold=True)
            sheet.column_dimensions[get_column_letter(column)].width = 18
        sheet.append(headings)
        count = 0
        for count, row in enumerate(rows, 1):
            if count > _MOST_ROWS:
                raise NightdeskError(f"A sheet holds {_MOST_ROWS:,} rows. Export CSV, or filter.")
            sheet.append([safe(cell) for cell in row])
        counts.append(count)
    book.save(file)
    return counts


@lru_cache(maxsize=4096)
def _heading_key(heading: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", heading[:100]).casefold()))


def _find_header(rows: Iterable[_Cells | Refusal], columns: Columns) -> tuple[int, dict[str, int]]:
    found = (
        (at, match_headings(row[1], columns))
        for at, row in enumerate(islice(rows, _HEADER_WITHIN))
        if isinstance(row, tuple)
    )
    return max(found, key=lambda header: len(header[1]), default=(0, {}))


def _sheets(file: InputFile, columns: Columns) -> Iterator[Iterator[_Cells | Refusal]]:
    if is_workbook(file.path):
        yield from read_sheets(file.path)
        return
    top = "".join(islice(file.lines(), _HEADER_WITHIN))

    def columns_found(separator: str) -> int:
        return len(_find_header(_split(io.StringIO(top), separator), columns)[1])

    yield _split(file.lines(), max(_SEPARATORS, key=columns_found))


def _split(lines: Iterable[str], separator: str) -> Iterator[_Cells | Refusal]:
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    # Without skipinitialspace, `a, "b, c"` would be three cells.
    reader = csv.reader(remembered(), delimiter=separator, strict=True, skipinitialspace=True)
    while True:
        first = reader.line_num + 1
        taken.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            if separator != "\t" or len(taken) > 1:
                where = f"lines {first}-{reader.line_num}" if taken[1:] else f"line {first}"
                yield Refusal(where, 'a quote is left open. Close it, and double any " inside.')
                continue
            cells = taken[0].rstrip("\n").split("\t")  # Many programs never quote a TSV.
        if any(map(is_garbled, taken)):
            yield Refusal(f"line {first}", GARBLED)
            continue
        unguarded = [c[1:] if c[:1] == "'" and _FORMULA.match(c) else c for c in cells]
        yield f"line {first}", unguarded


def _under(
    header: list[str], at: dict[str, int], columns: Columns, rows: Iterable[_Cells | Refusal]
) -> Iterator[TableRow | Refusal]:
    blank = dict.fromkeys(columns, "")
    others: dict[str, int] = {}
    for position, heading in enumerate(map(str.strip, header)):
        if position not in at.values():
            unique = heading and heading not in others
            others[heading if unique else f"column {position + 1}"] = position
    width, adrift = len(header), False
    for row in rows:
        if isinstance(row, Refusal):
            adrift = (
                row.reason != GARBLED
            )  # What follows a broken quote may be the rest of its cell.
            yield row
            continue
        where, cells = row
        if cells == header or "".join(cells).strip() in ("", FENCE):
            continue
        if "".join(cells[width:]).strip() or (adrift and len(cells) < width):
            yield Refusal(
                where,
                f"the header has {width} columns and this row has {len(cells)}. "
                "Put quotes around any cell that holds the separator or a line break.",
            )
            continue
        adrift = False
        cells += [""] * (width - len(cells))
        yield TableRow(
            where,
            blank | {name: cells[position] for name, position in at.items()},
            {heading: cells[p] for heading, p in others.items() if cells[p].strip()},
        )


def _read_rows(path: Path, sheet: Any) -> Iterator[tuple[str, list[str]]]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some programs state too few rows.
    try:
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = ["" if cell is None else unescape(str(cell)) for cell in row]
            yield f"{sheet.title}, row {number}", cells
    except (zipfile.BadZipFile, SyntaxError, ValueError):
        raise _not_a_workbook(path) from None


def _not_a_workbook(path: Path) -> NightdeskError:
    return NightdeskError(
        f"{path} is a zip, but not a whole xlsx workbook. Unzip it, or save it as xlsx."
    )
