"""Count Love's JSON: tags, articles and events, which list each other."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import IO, Any, TypeGuard, get_args
from uuid import NAMESPACE_URL, uuid5

import msgspec

from nightdesk.core.codebook import Codebook, TagsKind
from nightdesk.core.codebook.kinds.tags import TagKind
from nightdesk.core.formats.countlove_csv import (
    CODEBOOK,
    ROW,
    SOURCE,
    primary_url,
    protest_cells,
    protest_values,
)
from nightdesk.core.formats.date_column import DateColumn, DateOrder
from nightdesk.core.formats.entries import Entry, read_each
from nightdesk.core.formats.files import Refusal
from nightdesk.core.formats.json_values import Located, write_array
from nightdesk.core.places.locations import as_written
from nightdesk.core.records import Article, Record, Report, Review
from nightdesk.core.store.exports import CoveredEvent
from nightdesk.core.store.tags import TeamTag
from nightdesk.core.text import clean_line, counted
from nightdesk.core.urls import as_web_address, canonical_url

TAG_KINDS: tuple[TagKind, ...] = get_args(TagKind)
ARTICLE_EXTRAS = ("origin", "test_set")

_Id = int | str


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
) -> Iterator[Entry | Refusal]:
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
            yield Entry(where, article, (review,), reviewed=True, tags=tags)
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
        "event_primary_url": primary_url(covered),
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
