"""Count Love's two formats.

Its table has a row for each event. Its JSON has tags, articles and events, which list each other.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby
from typing import IO, Any, TypeGuard, get_args
from uuid import NAMESPACE_URL, uuid5

import msgspec

from nightdesk.core.codebook import Codebook, TagsKind
from nightdesk.core.codebook.dates import from_date, from_iso, iso
from nightdesk.core.codebook.kinds.tags import TagKind
from nightdesk.core.codebook.sizes import read_crowd
from nightdesk.core.errors import NightdeskError
from nightdesk.core.formats.date_column import DateColumn, DateOrder
from nightdesk.core.formats.entries import FileEntry, read_each
from nightdesk.core.formats.files import MB, InputFile, Refusal, is_blank, quoted, refuse_if_over
from nightdesk.core.formats.json_values import Located, write_array
from nightdesk.core.formats.tables import (
    CellValue,
    TableRow,
    columns_in,
    date_column,
    read_table,
    write_csv,
)
from nightdesk.core.places.locations import as_written, format_location, parse_location
from nightdesk.core.records import Article, PartialDate, Place, Record, Report, Review, Size, Values
from nightdesk.core.store.exports import CoveredEvent
from nightdesk.core.store.tags import TeamTag
from nightdesk.core.text import clean_line, counted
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

TAG_KINDS: tuple[TagKind, ...] = get_args(TagKind)
ARTICLE_EXTRAS = ("origin", "test_set")

_Id = int | str


def is_countlove_table(file: InputFile) -> bool:
    found = columns_in(file, _COLUMNS)
    return "Attendees" in found and len(found) >= 4 and bool(found & {"Tags", LEGACY})


def read_countlove_csv(
    file: InputFile, codebook: Codebook, order: DateOrder | None
) -> Iterator[FileEntry | Refusal]:
    """The rows that share a source are the reports of one article, so the file is read first."""
    if missing := {"Date", "Location", SOURCE} - columns_in(file, _COLUMNS):
        raise NightdeskError(f"{file} is Count Love's table, but has no {min(missing)} column.")
    refuse_if_over(file.path, LARGEST_TABLE)
    dates = date_column(file, _COLUMNS, "Date", order)
    by_source: dict[str, tuple[str, Article, list[Report]]] = {}

    def read(row: TableRow) -> tuple[str, Values, TableRow]:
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
        yield FileEntry(where, article, (review,), reviewed=True)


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


def _primary_url(covered: CoveredEvent) -> str | None:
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


class _Link(Record, frozen=True):
    article_id: _Id | None = None
    event_id: _Id | None = None
    future: bool | None = None
    cancelled: bool | None = None


class _Article(Record, frozen=True):
    article_id: _Id
    url: str | None = None
    date_crawled: str | None = None
    origin: Any = None
    test_set: Any = None
    events: tuple[_Link, ...] | None = None


class _Event(Record, frozen=True):
    event_id: _Id
    event_date: str | None = None
    event_location: str | None = None
    event_attendees: int | float | str | None = None
    event_tags: tuple[str, ...] | str | None = None
    event_primary_url: str | None = None
    articles: tuple[_Link, ...] | None = None


def is_countlove_json(value: object) -> TypeGuard[dict[str, Any]]:
    return isinstance(value, dict) and all(
        type(value.get(k)) is list for k in ("articles", "events")
    )


def notes_on(document: Mapping[str, Any]) -> tuple[str, ...]:
    """Says how many articles report only events that the file lacks, as a part of a history may."""

    def ids(rows: object) -> set[str]:
        listed = rows if isinstance(rows, list) else ()
        return {str(row.get("event_id")) for row in listed if isinstance(row, dict)}

    present = ids(document["events"])
    linked = (ids(row.get("events")) for row in document["articles"] if isinstance(row, dict))
    if number := sum(1 for events in linked if events and events.isdisjoint(present)):
        return (f"Left out: {counted(number, 'article')} whose events are in another file.",)
    return ()


def read_countlove_json(
    document: Mapping[str, Any], codebook: Codebook, order: DateOrder | None
) -> Iterator[FileEntry | Refusal]:
    def dates(part: str, key: str) -> DateColumn:
        return DateColumn(
            lambda: (str(r.get(key)) for r in document[part] if type(r) is dict), order
        )

    crawl_dates, event_dates = dates("articles", "date_crawled"), dates("events", "event_date")
    articles: dict[str, tuple[str, Article]] = {}
    keys: dict[str, str] = {}
    links: defaultdict[str, dict[str, _Link]] = defaultdict(dict)
    reports: defaultdict[str, list[Report]] = defaultdict(list)

    linking: set[str] = set()
    positions = count(1)

    def add_article(where: str, url: str | None, title: str, **more: Any) -> str:
        url = as_web_address(url or "")
        key = canonical_url(url) if url else title
        articles.setdefault(key, (where, Article(title="" if url else title, url=url, **more)))
        return key

    def read_article(found: Located) -> None:
        row = msgspec.convert(found.value, _Article, strict=False)
        given = {name: getattr(row, name) for name in ARTICLE_EXTRAS}
        keys[str(row.article_id)] = add_article(
            found.where,
            row.url,
            f"Count Love article {row.article_id} · {row.date_crawled}",
            crawled=crawl_dates.read(row.date_crawled or ""),
            extras={name: value for name, value in given.items() if value is not None},
        )
        for link in row.events or ():
            links[str(link.event_id)][str(row.article_id)] = link
            linking.add(keys[str(row.article_id)])

    def read_event(found: Located) -> None:
        extras: dict[str, Any] = {ROW: next(positions)}
        row = msgspec.convert(found.value, _Event, strict=False)
        tags = row.event_tags if isinstance(row.event_tags, str) else ";".join(row.event_tags or ())
        attendees = "" if row.event_attendees is None else str(row.event_attendees)
        date, location = row.event_date or "", row.event_location or ""
        values = protest_values(codebook, event_dates, date, location, attendees, tags)
        # The same event gets the same id in every import, so that a later file adds to it.
        event_id = str(uuid5(NAMESPACE_URL, f"countlove:{row.event_id}:{date}:{location}"))
        listed = links[str(row.event_id)] | {str(to.article_id): to for to in row.articles or ()}
        linked = {keys[article]: link for article, link in listed.items() if article in keys}
        if not linked:
            title = f"Count Love event {row.event_id} · {date} · {location}"
            link = next(iter(listed.values()), _Link())
            linked = {add_article(found.where, row.event_primary_url, title): link}
        extras |= {SOURCE: as_written(row.event_primary_url)} if row.event_primary_url else {}
        for key, link in linked.items():
            status = "cancelled" if link.cancelled else "planned" if link.future else "held"
            reported = codebook.with_value(values, "status", status)
            reports[key].append(Report(reported, event_id=event_id, extras=extras))

    for part, read in (("articles", read_article), ("events", read_event)):
        items = (Located(f"{part}, item {n}", item) for n, item in enumerate(document[part], 1))
        yield from filter(None, read_each(items, read))
    tags = _unknown_tags(document, codebook)
    for key, (where, article) in articles.items():
        review = Review(CODEBOOK, "", "imported", tuple(reports[key]))
        if review.reports or key not in linking:  # Otherwise it comes when its events do.
            yield FileEntry(where, article, (review,), reviewed=True, tags=tags)
            tags = ()


def write_countlove_json(
    file: IO[bytes],
    codebook: Codebook,
    tags: Mapping[str, Sequence[str]],
    articles: Iterable[tuple[Article, Sequence[tuple[int, Report]]]],
    events: Iterable[CoveredEvent],
) -> int:
    """Each article comes with its reports and their events' numbers. Counts the events."""
    file.write(b'{"tags": ' + msgspec.json.encode(tags) + b',\n"articles": ')
    write_array(file, (_article(codebook, *each) for each in articles))
    file.write(b',\n"events": ')
    written = write_array(file, (_event(codebook, covered) for covered in events))
    file.write(b"}\n")
    return written


def _row(covered: CoveredEvent, categories: frozenset[str]) -> tuple[float, list[CellValue]]:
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
            _primary_url(covered),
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


def _unknown_tags(document: Mapping[str, Any], codebook: Codebook) -> tuple[TeamTag, ...]:
    """The tags that the file lists and the codebook lacks, with their kinds."""
    known = {n for f in codebook.fields if isinstance(f.kind, TagsKind) for n in f.kind.known}
    tags = document.get("tags")
    listed = [(kind, tags.get(kind)) for kind in TAG_KINDS] if isinstance(tags, dict) else []
    return tuple(
        TeamTag(clean_line(name), kind)
        for kind, names in listed
        if isinstance(names, list | dict)
        for name in names
        if isinstance(name, str) and clean_line(name) not in known
    )


def _article(
    codebook: Codebook, article: Article, reports: Sequence[tuple[int, Report]]
) -> dict[str, Any]:
    return {
        "article_id": article.id,
        "test_set": article.extras.get("test_set", False),
        "date_crawled": article.crawled,
        "origin": article.extras.get("origin", "crawler"),
        "url": article.url,
        "events": _links(codebook, "event_id", reports),
    }


def _event(codebook: Codebook, covered: CoveredEvent) -> dict[str, Any]:
    date, location, attendees, tags = protest_cells(covered.event.values)
    reports = [
        (n, each.report) for each in covered.coverage for n in (each.article_id, *each.copies)
    ]
    return {
        "event_id": covered.event.number,
        "event_date": date,
        "event_location": location,
        "event_attendees": attendees,
        "event_tags": "; ".join(tags),
        "event_primary_url": _primary_url(covered),
        "articles": _links(codebook, "article_id", reports),
    }


def _links(
    codebook: Codebook, key: str, reports: Iterable[tuple[int, Report]]
) -> list[dict[str, Any]]:
    """A cancelled protest is `future` too, so that no reader takes it for one that was held."""
    statuses: dict[int, str] = {}
    for number, report in reports:
        if statuses.get(number) != "held":
            statuses[number] = codebook.status(report.values)
    return [
        {key: number, "future": status != "held"}
        | ({"cancelled": True} if status == "cancelled" else {})
        for number, status in statuses.items()
    ]
