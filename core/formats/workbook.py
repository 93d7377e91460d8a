"""Excel workbooks. openpyxl is imported on use, since it takes as long to load as the desk."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.files import MB, ZIP, first_bytes, open_bytes, too_large

Cell = str | int | float | bool | None

LARGEST_WORKBOOK = 500 * MB
"""Unpacked. A workbook's text has to be held in memory."""

_MOST_ROWS = 1_048_575
_LONGEST_CELL = 32_767
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")


class Worksheet(NamedTuple):
    name: str
    header: Sequence[str]
    rows: Iterable[Sequence[Cell]]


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

    def safe(cell: Cell) -> Any:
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
