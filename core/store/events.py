"""Events: their rows, their reports, and the cache of their values."""

import sqlite3
from collections.abc import Iterable, Iterator

import msgspec

from nightdesk.core.records import Choice, Event, Place, Record, Report, Values
from nightdesk.core.store.connection import Store, to_json
from nightdesk.core.store.reviews import REPORT

PERSON_TERM = "@person"
"""The field under which `event_terms` lists the codes of an event's people."""

_VALUES = msgspec.json.Decoder(Values)
_CHOICES = msgspec.json.Decoder(dict[str, Choice])
_FAMILY = """WITH RECURSIVE family (number) AS (
    SELECT ? UNION SELECT events.number FROM events JOIN family ON merged_into = family.number)"""


class Source(Record, frozen=True):
    """A standing report of an event, and where it comes from."""

    report_id: int
    article_id: int
    coder: str
    copies: int
    """Articles that were carried over from this one."""
    report: Report


def event_from_row(row: sqlite3.Row) -> Event:
    values = _VALUES.decode(row["body"])
    return Event(row["id"], row["number"], row["codebook"], values, row["articles"])


def number_of(store: Store, event_id: str) -> int | None:
    number: int | None = store.value("SELECT number FROM events WHERE id = ?", [event_id])
    return number


def surviving_event(store: Store, number: int) -> Event | None:
    """The event with this number or, if it was merged, the one that it went into."""
    while row := store.one("SELECT * FROM events WHERE number = ?", [number]):
        if row["merged_into"] is None:
            return event_from_row(row)
        number = row["merged_into"]
    return None


def family_of(store: Store, number: int) -> list[int]:
    """This event and all that were merged into it."""
    return store.column(f"{_FAMILY} SELECT number FROM family", [number])


def merged_events(store: Store) -> dict[str, str]:
    sql = """SELECT old.id, new.id FROM events AS old JOIN events AS new
             ON new.number = old.merged_into WHERE old.merged_into IS NOT NULL"""
    return dict(map(tuple, store.rows(sql)))


def all_events(store: Store, codebook: str) -> Iterator[Event]:
    """Every visible event, by date."""
    sql = "SELECT * FROM events WHERE codebook = ? AND articles ORDER BY date, number"
    return map(event_from_row, store.execute(sql, [codebook]))


def sources_of(store: Store, number: int) -> list[Source]:
    rows = store.execute(
        f"""{_FAMILY}
            SELECT reports.id, reviews.article_id, reviews.coder, (
                SELECT count(*) FROM reviews AS copy JOIN standing ON review_id = copy.id
                WHERE copy.source_article_id = reviews.article_id
                  AND copy.codebook = reviews.codebook), reports.body
            FROM family CROSS JOIN reports ON event_number = family.number
            JOIN standing USING (review_id) JOIN reviews ON reviews.id = review_id
            ORDER BY reviews.article_id, reports.id""",
        [number],
    )
    return [
        Source(report_id, article_id, coder, copies, REPORT.decode(body))
        for report_id, article_id, coder, copies, body in rows
    ]


def choices_of(store: Store, number: int) -> dict[str, Choice]:
    stored = store.value("SELECT choices FROM events WHERE number = ?", [number])
    return _CHOICES.decode(stored) if stored else {}


def events_with_term(store: Store, field: str, term: str) -> list[int]:
    sql = "SELECT event_number FROM event_terms WHERE field = ? AND term = ?"
    return store.column(sql, [field, term])


def cache_event(
    store: Store,
    event: Event,
    *,
    status: str,
    date: str | None,
    place: Place,
    terms: Iterable[tuple[str, str]],
) -> None:
    store.execute(
        """UPDATE events SET articles = ?, status = ?, date = ?, country = ?,
               region = ?, city = ?, latitude = ?, longitude = ?, body = ? WHERE number = ?""",
        [
            *(event.articles, status, date, place.country, place.region, place.city),
            *(place.latitude, place.longitude, to_json(event.values), event.number),
        ],
    )
    store.execute("DELETE FROM event_terms WHERE event_number = ?", [event.number])
    store.execute_many(
        "INSERT OR IGNORE INTO event_terms VALUES (?, ?, ?)",
        ((field, term, event.number) for field, term in terms),
    )


def hide_event(store: Store, number: int) -> None:
    hidden = Event("", number, "", {}, articles=0)
    cache_event(store, hidden, status="", date=None, place=Place(), terms=())
