"""Events: their rows, their reports and the coders' choices.

What is worked out from those is cached here too, for search, exports and statistics.
"""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

import msgspec

from nightdesk.core.records import Choice, Event, Place, Record, Report, Values, Verdict
from nightdesk.core.store.connection import IN_LIST, Store, to_json
from nightdesk.core.store.reviews import REPORT

PERSON_TERM = "@person"
"""The field under which `event_terms` lists the codes of an event's people."""

_VALUES = msgspec.json.Decoder(Values)
_CHOICES = msgspec.json.Decoder(dict[str, Choice])
FAMILIES = """WITH RECURSIVE family (root, number) AS (
    SELECT value, value FROM json_each(?1) UNION ALL
    SELECT root, events.number FROM family JOIN events ON merged_into = family.number)"""
"""Each listed event beside itself, and beside all that were merged into it."""


class SourceReport(Record, frozen=True):
    """A standing report of an event, and where it comes from."""

    report_id: int
    article_id: int
    coder: str
    copies: int
    """Articles that were carried over from this one, and are not retracted themselves."""
    report: Report
    retracted: bool = False
    """Its article is marked retracted."""


def event_from_row(row: sqlite3.Row) -> Event:
    values = _VALUES.decode(row["body"])
    return Event(row["id"], row["number"], row["codebook"], values, row["articles"], row["verdict"])


def number_of(store: Store, event_id: str) -> int | None:
    number: int | None = store.value("SELECT number FROM events WHERE id = ?", [event_id])
    return number


def codebook_of(store: Store, event_id: str) -> str | None:
    codebook: str | None = store.value("SELECT codebook FROM events WHERE id = ?", [event_id])
    return codebook


def surviving_event(store: Store, number: int) -> Event | None:
    """The event with this number or, if it was merged, the one that it went into."""
    while row := store.one("SELECT * FROM events WHERE number = ?", [number]):
        if row["merged_into"] is None:
            return event_from_row(row)
        number = row["merged_into"]
    return None


def family_of(store: Store, number: int) -> list[int]:
    """This event and all that were merged into it."""
    return store.column(f"{FAMILIES} SELECT number FROM family", [to_json([number])])


def merged_events(store: Store) -> dict[str, str]:
    sql = """SELECT old.id, new.id FROM events AS old JOIN events AS new
             ON new.number = old.merged_into WHERE old.merged_into IS NOT NULL"""
    return dict(map(tuple, store.rows(sql)))


def all_events(store: Store, codebook: str) -> Iterator[Event]:
    """Every visible event, by date."""
    sql = "SELECT * FROM events WHERE codebook = ? AND articles ORDER BY date, number"
    return map(event_from_row, store.execute(sql, [codebook]))


def sources_of(store: Store, number: int) -> list[SourceReport]:
    return sources_by_event(store, [number]).get(number, [])


def sources_by_event(store: Store, numbers: Iterable[int]) -> dict[int, list[SourceReport]]:
    """Oldest article first. An event with no standing report is left out."""
    rows = store.execute(
        f"""{FAMILIES}
            SELECT root, reports.id, reviews.article_id, reviews.coder, (
                SELECT count(*) FROM reviews AS copy JOIN standing ON review_id = copy.id
                WHERE copy.source_article_id = reviews.article_id
                  AND copy.codebook = reviews.codebook
                  AND copy.article_id NOT IN (SELECT article_id FROM retracted_articles)),
                reports.body, reviews.article_id IN (SELECT article_id FROM retracted_articles)
            FROM family CROSS JOIN reports ON event_number = family.number
            JOIN standing USING (review_id) JOIN reviews ON reviews.id = review_id
            ORDER BY reviews.article_id, reports.id""",
        [to_json(list(numbers))],
    )
    found: dict[int, list[SourceReport]] = {}
    for root, report_id, article_id, coder, copies, body, retracted in rows:
        source = SourceReport(
            report_id, article_id, coder, copies, REPORT.decode(body), bool(retracted)
        )
        found.setdefault(root, []).append(source)
    return found


def events_of_article(store: Store, article_id: int) -> list[int]:
    """Those that its standing reviews report or carry, under the numbers that they were given."""
    return store.column(
        """SELECT event_number FROM standing AS own CROSS JOIN reviews ON reviews.id = own.review_id
           CROSS JOIN standing AS read ON read.codebook = own.codebook
               AND read.article_id = coalesce(source_article_id, own.article_id)
           CROSS JOIN reports ON reports.review_id = read.review_id WHERE own.article_id = ?""",
        [article_id],
    )


def people_in_events(store: Store, numbers: Iterable[int]) -> list[str]:
    sql = """SELECT term FROM event_terms INDEXED BY event_terms_event
             WHERE event_number IN (SELECT value FROM json_each(?)) AND field = ?"""
    return store.column(sql, [to_json(list(numbers)), PERSON_TERM])


def choices_of(store: Store, number: int) -> dict[str, Choice]:
    return choices_from(store.value("SELECT choices FROM events WHERE number = ?", [number]))


def choices_from(stored: str | None) -> dict[str, Choice]:
    return _CHOICES.decode(stored) if stored else {}


def events_with_codes(store: Store, codes: Iterable[str]) -> list[int]:
    sql = """SELECT DISTINCT event_number FROM event_terms
             WHERE field = ? AND term IN (SELECT value FROM json_each(?))"""
    return store.column(sql, [PERSON_TERM, to_json(list(codes))])


def events_with_term(store: Store, field: str, term: str) -> list[int]:
    sql = "SELECT event_number FROM event_terms WHERE field = ? AND term = ?"
    return store.column(sql, [field, term])


class StaleEvent(Record, frozen=True):
    """An event that is to be worked out again."""

    number: int
    codebook: str
    is_merged: bool
    choices: dict[str, Choice]
    verdict: Verdict
    """As the team has ruled it."""


class CachedEvent(Record, frozen=True):
    """With nothing but its number, the event is hidden."""

    number: int
    values: Values = {}
    articles: int = 0
    status: str = ""
    date: str | None = None
    place: Place = Place()
    terms: Collection[tuple[str, str]] = ()
    verdict: Verdict = "reported"
    on_retracted_articles: bool = False
    """It has no other sources."""


def stale_events(store: Store, numbers: Iterable[int]) -> list[StaleEvent]:
    """These events, and those that they were merged into."""
    rows = store.execute(
        """WITH RECURSIVE stale (number) AS (
               SELECT value FROM json_each(?)
               UNION SELECT merged_into FROM stale CROSS JOIN events USING (number)
               WHERE merged_into IS NOT NULL)
           SELECT number, codebook, merged_into, choices, event_rulings.verdict
           FROM stale CROSS JOIN events USING (number)
           LEFT JOIN event_rulings ON event_number = number""",
        [to_json(sorted(numbers))],
    )
    return [
        StaleEvent(
            number, codebook, merged_into is not None, choices_from(choices), ruled or "reported"
        )
        for number, codebook, merged_into, choices, ruled in rows
    ]


def cache_events(store: Store, events: Sequence[CachedEvent]) -> None:
    """Many to a statement, since renaming a tag changes thousands while the partner waits."""
    numbers = to_json([event.number for event in events])
    counted = set(
        store.column(f"SELECT number FROM events WHERE number {IN_LIST} AND articles", [numbers])
    )
    store.execute_many(
        """UPDATE events SET verdict = ?, articles = ?, status = ?, date = ?, country = ?,
               region = ?, city = ?, latitude = ?, longitude = ?, body = ? WHERE number = ?""",
        (
            (
                *(
                    event.verdict,
                    event.articles,
                    event.status,
                    event.date,
                    place.country,
                    place.region,
                    place.city,
                ),
                *(place.latitude, place.longitude, to_json(event.values), event.number),
            )
            for event in events
            for place in [event.place]
        ),
    )
    _cache_terms(store, numbers, events, counted)
    _cache_coverage(store, numbers, [each.number for each in events if each.on_retracted_articles])


def _cache_terms(
    store: Store, numbers: str, events: Sequence[CachedEvent], were_counted: set[int]
) -> None:
    terms = {(*term, each.number) for each in events for term in each.terms}
    sql = f"SELECT field, term, event_number FROM event_terms WHERE event_number {IN_LIST}"
    stored = set(map(tuple, store.execute(sql, [numbers])))
    added, dropped = sorted(terms - stored), sorted(stored - terms)
    sql = "DELETE FROM event_terms WHERE field = ? AND term = ? AND event_number = ?"
    store.execute_many(sql, dropped)
    store.execute_many("INSERT INTO event_terms VALUES (?, ?, ?)", added)
    uses = Counter(term for each in events if each.articles for term in set(each.terms))
    uses.subtract(each[:2] for each in stored if each[2] in were_counted)
    store.execute_many(
        """INSERT INTO term_uses VALUES (?1, ?2, ?3)
           ON CONFLICT (field, term) DO UPDATE SET events = events + ?3""",
        ((*term, more) for term, more in uses.items() if more),
    )


def _cache_coverage(store: Store, numbers: str, on_retracted_articles: list[int]) -> None:
    store.execute(f"DELETE FROM coverage WHERE event_number {IN_LIST}", [numbers])
    store.execute(
        f"""{FAMILIES} INSERT OR IGNORE INTO coverage
            SELECT root, covering.article_id, covering.coder,
                json_array(events.codebook, status, json_extract(events.body, '$.tags'))
            FROM family CROSS JOIN events ON events.number = root AND events.articles
            CROSS JOIN reports ON reports.event_number = family.number
            CROSS JOIN standing USING (review_id)
            CROSS JOIN reviews AS covering ON covering.id = standing.review_id OR (
                covering.source_article_id = standing.article_id
                AND covering.codebook = events.codebook
                AND EXISTS (SELECT 1 FROM standing AS copy WHERE copy.review_id = covering.id)
                AND covering.article_id NOT IN (SELECT article_id FROM retracted_articles))
            WHERE standing.article_id NOT IN (SELECT article_id FROM retracted_articles)
                OR root IN (SELECT value FROM json_each(?2))""",
        [numbers, to_json(on_retracted_articles)],
    )
