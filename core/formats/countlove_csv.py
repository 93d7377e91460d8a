"""Count Love's table of protests: a row an event."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import IO, Any

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.dates import from_date, from_iso, iso
from nightdesk.core.codebook.sizes import read_crowd
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.date_column import DateColumn, DateOrder
from nightdesk.core.formats.entries import Entry, read_each
from nightdesk.core.formats.files import MB, InputFile, Refusal, is_blank, quoted, refuse_if_over
from nightdesk.core.formats.tables import Row, columns_in, date_column, read_table, write_csv
from nightdesk.core.formats.workbook import Cell
from nightdesk.core.places.locations import as_written, format_location, parse_location
from nightdesk.core.records import Article, PartialDate, Place, Report, Review, Size, Values
from nightdesk.core.store.exports import CoveredEvent
from nightdesk.core.text import clean_line
from nightdesk.core.urls import as_web_address, canonical_url

CODEBOOK = "protests"
LEGACY, CURATED, SOURCE, TOTAL = "Event (legacy; see tags)", "Curated", "Source", "Total Articles"
HEADER = ("Date", "Location", "Attendees", LEGACY, "Tags", CURATED, SOURCE, TOTAL)
ROW = "row"
"""The key among a report's extras for its place in its file."""
LARGEST_TABLE = 100 * MB
"""Count Love's own four years come to 9 MB."""

_COLUMNS = dict.fromkeys(HEADER, ()) | {LEGACY: ("Event",), SOURCE: ("URL",), TOTAL: ("Articles",)}
_SCIENTIFIC = re.compile(r"\d\.\d+[eE]\+0?[0-8]")
_WHOLE_NUMBER = re.compile(r"(\d{1,9}|\d{1,3}(?:[,'\s]\d{3}){1,2})(?:[.,]0{1,2})?")


def is_countlove_table(file: InputFile) -> bool:
    found = columns_in(file, _COLUMNS)
    return "Attendees" in found and len(found) >= 4 and bool(found & {"Tags", LEGACY})


def read_countlove_csv(
    file: InputFile, codebook: Codebook, order: DateOrder | None
) -> Iterator[Entry | Refusal]:
    """The rows that share a source are the reports of one article, so the file is read first."""
    if missing := {"Date", "Location", SOURCE} - columns_in(file, _COLUMNS):
        raise NightdeskError(f"{file} is Count Love's table, but has no {min(missing)} column.")
    refuse_if_over(file.path, LARGEST_TABLE)
    dates = date_column(file, _COLUMNS, "Date", order)
    by_source: dict[str, tuple[str, Article, list[Report]]] = {}

    def read(row: Row) -> tuple[str, Values, Row]:
        cells = row.cells
        values = protest_values(
            codebook, dates, cells["Date"], cells["Location"], cells["Attendees"], cells["Tags"]
        )
        if values == codebook.defaults() and not as_web_address(cells[SOURCE]):
            raise NightdeskError("It has no date, location, attendees, tags or source.")
        return row.where, values, row

    rows = read_each(read_table(file, _COLUMNS, needed=["Attendees"]), read)
    for number, found in enumerate(rows, 1):
        if isinstance(found, Refusal):
            yield found
            continue
        where, values, row = found
        kept = {name: as_written(row.cells[name]) for name in (LEGACY, CURATED, SOURCE, TOTAL)}
        url = as_web_address(kept[SOURCE])
        # Without a source, only what the row says can tell it from another.
        title = "" if url else " · ".join(filter(None, map(row.cells.get, HEADER[:5])))
        article = Article(title=title, url=url)
        key = canonical_url(url) if url else clean_line(title)
        reports = by_source.setdefault(key, (where, article, []))[2]
        reports.append(Report(values, extras=row.extras | kept | {ROW: number}))
    for where, article, reports in by_source.values():
        review = Review(CODEBOOK, "", "imported", tuple(reports))
        yield Entry(where, article, (review,), reviewed=True)


def protest_values(
    codebook: Codebook, dates: DateColumn, date: str, location: str, attendees: str, tags: str
) -> Values:
    """Unknown tags, and places that the gazetteer lacks, are kept as written."""
    known: dict[str, Any] = {
        "date": from_iso(date) or ((day := dates.read(date)) and from_date(day)),
        "place": parse_location(location) if location.strip() else None,
        "size": _size(attendees.strip()),
        "tags": tuple(dict.fromkeys(filter(None, map(clean_line, tags.split(";"))))),
    }
    return codebook.defaults() | {name: value for name, value in known.items() if value}


def protest_cells(values: Values) -> tuple[str | None, str | None, int | None, list[str]]:
    """The date, location, attendees and tags."""
    date, place, size, tags = map(values.get, ("date", "place", "size", "tags"))
    return (
        iso(date) if isinstance(date, PartialDate) else None,
        format_location(place) if isinstance(place, Place) else None,
        size.number if isinstance(size, Size) else None,
        list(map(str, tags)) if isinstance(tags, tuple) else [],
    )


def primary_url(covered: CoveredEvent) -> str | None:
    """An imported source as it was written, or else the first article's."""
    for each in covered.coverage:
        if SOURCE in each.report.extras:
            return str(each.report.extras[SOURCE]) or None
    return next((each.url for each in covered.coverage if each.url), None)


def write_countlove_csv(
    file: IO[str], events: Iterable[CoveredEvent], categories: Iterable[str]
) -> int:
    """Within a day, imported rows come in the order of their file."""
    is_category = frozenset(categories)
    rows = (_row(covered, is_category) for covered in events)
    days = (sorted(day, key=lambda row: row[0]) for _, day in groupby(rows, lambda row: row[1][0]))
    return write_csv(file, HEADER, (cells for day in days for _, cells in day))


def _row(covered: CoveredEvent, categories: frozenset[str]) -> tuple[float, list[Cell]]:
    date, location, attendees, tags = protest_cells(covered.event.values)
    imports = [each.report.extras for each in covered.coverage if TOTAL in each.report.extras]
    imported = imports[0] if imports else {}
    legacy = imported.get(LEGACY)
    if legacy is None:
        legacy = next((tag for tag in tags if tag in categories), "")
    # Each imported row stands for all the articles that Count Love counted.
    counts = (str(extras[TOTAL]) for extras in imports)
    total = covered.event.articles + sum(int(count) - 1 for count in counts if count.isdecimal())
    cells = [date, location, attendees, str(legacy), "; ".join(tags), imported.get(CURATED, "Yes")]
    position = imported.get(ROW)
    return (
        position if isinstance(position, int) else float("inf"),
        [
            *cells,
            primary_url(covered),
            imported[TOTAL] if imported and covered.event.articles == 1 else total,
        ],
    )


def _size(written: str) -> Size | None:
    if is_blank(written):
        return None
    if found := _WHOLE_NUMBER.fullmatch(written):
        return Size(int(re.sub(r"\D", "", found[1])))
    if _SCIENTIFIC.fullmatch(written):
        return Size(round(float(written)))
    if re.search("[a-zA-Z]{3}", written) and (size := read_crowd(written)):
        return size
    raise NightdeskError(
        f"{quoted(written)} is not a number of attendees. Write digits alone, or leave it empty."
    )
