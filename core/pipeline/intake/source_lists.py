"""Reads a list of outlets: a table, OPML, plain addresses or Count Love's crawler database."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from lxml import etree

from nightdesk.core.crawl.sources import Outlet
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats import tables
from nightdesk.core.formats.files import LARGEST_RECORD, InputFile, Refusal
from nightdesk.core.formats.tables import is_workbook
from nightdesk.core.pipeline.intake import crawler_db
from nightdesk.core.text import WESTERN_ENCODINGS
from nightdesk.core.urls import web_address

MOST_SOURCES = 100_000
COLUMNS: tables.Columns = {
    "feed": ("feed url", "rss", "rss url", "rss feed", "xml url", "sitemap"),
    "url": (
        *("source url", "site url", "website", "home page", "front page", "link", "web address"),
        *("urls", "domain", "site", "source", "address"),
    ),
    "town": ("location", "city", "place"),
    "state": ("region", "province"),
}
_SECOND_COLUMN = re.compile(r"[,;|\s]")

Listed = tuple[str, Outlet] | Refusal


def read_outlets(path: Path) -> tuple[list[Outlet], list[Refusal]]:
    """The outlets in a file, and the rows that give none."""
    outlets: list[Outlet] = []
    refusals: list[Refusal] = []
    for number, listed in enumerate(_listed_in(path)):
        if number == MOST_SOURCES:
            raise NightdeskError(f"{path} has over {MOST_SOURCES:,} rows. Split it into parts.")
        if isinstance(listed, Refusal):
            refusals.append(listed)
            continue
        where, outlet = listed
        try:
            outlets.append(Outlet(web_address(outlet.url), outlet.town))
        except NightdeskError as error:
            refusals.append(Refusal(where, str(error)))
    if not outlets:
        why = refusals[0] if refusals else "Give a table with a url column, or OPML."
        raise NightdeskError(f"{path} lists no sources. {why}")
    return outlets, refusals


def _listed_in(path: Path) -> Iterator[Listed]:
    file = InputFile(path, among=WESTERN_ENCODINGS)
    if crawler_db.is_database(path):
        for number, source in enumerate(crawler_db.read_sources(path), 1):
            yield f"source {number}", Outlet(*source)
    elif not is_workbook(path) and "<opml" in "".join(islice(file.lines(), 50)).lower():
        yield from _read_opml(file.read(LARGEST_RECORD), path)
    elif is_workbook(path) or tables.columns_in(file, COLUMNS) & {"url", "feed"}:
        yield from map(_from_row, tables.read_table(file, COLUMNS, ["url", "feed"]))
    else:
        yield from _addresses_in(file)


def _from_row(row: tables.TableRow | Refusal) -> Listed:
    if isinstance(row, Refusal):
        return row
    cells = {name: cell.strip() for name, cell in row.cells.items()}
    town, state = cells["town"], cells["state"]
    if town and state and "," not in town:
        town = f"{town}, {state}"
    return row.where, Outlet(cells["feed"] or cells["url"], town or state or None)


def _addresses_in(file: InputFile) -> Iterator[Listed]:
    """An address a line. With no header, a second column could be a name as well as a town."""
    for number, line in enumerate(file.lines(), 1):
        address = line.strip().strip('",;')
        if not address or address.startswith("#"):
            continue
        if _SECOND_COLUMN.search(address):
            yield Refusal(f"line {number}", "not one address. A table needs a header: url,town")
        else:
            yield f"line {number}", Outlet(address)


def _read_opml(content: str, path: Path) -> list[tuple[str, Outlet]]:
    """Each subscription, in any folder, with its line. A feed is preferred to its site."""
    parser = etree.XMLParser(resolve_entities=False, encoding="utf-8")
    try:
        root = etree.fromstring(content.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise NightdeskError(f"{path} is not valid OPML: {error.msg}. Export it again.") from None
    outlets = []
    for outline in root.iter("{*}outline"):
        given = {name.lower(): value for name, value in outline.items()}
        if url := given.get("xmlurl") or given.get("htmlurl") or given.get("url"):
            town = given.get("town") or given.get("location")
            outlets.append((f"line {outline.sourceline}", Outlet(url, town)))
    return outlets
