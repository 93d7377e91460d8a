"""What is worked out from each event's reports, and kept for search, exports and statistics."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from nightdesk.core.records import Choice, Place, Record, Values
from nightdesk.core.store.connection import Store, to_json
from nightdesk.core.store.events import FAMILIES, choices_from

_LISTED = "IN (SELECT value FROM json_each(?))"


class Stale(Record, frozen=True):
    """An event that is to be worked out again."""

    number: int
    codebook: str
    is_merged: bool
    choices: dict[str, Choice]


class Cached(Record, frozen=True):
    """With nothing but its number, the event is hidden."""

    number: int
    values: Values = {}
    articles: int = 0
    status: str = ""
    date: str | None = None
    place: Place = Place()
    terms: Collection[tuple[str, str]] = ()


def stale_events(store: Store, numbers: Iterable[int]) -> list[Stale]:
    """These events, and those that they were merged into."""
    rows = store.execute(
        """WITH RECURSIVE stale (number) AS (
               SELECT value FROM json_each(?)
               UNION SELECT merged_into FROM stale CROSS JOIN events USING (number)
               WHERE merged_into IS NOT NULL)
           SELECT number, codebook, merged_into, choices
           FROM stale CROSS JOIN events USING (number)""",
        [to_json(sorted(numbers))],
    )
    return [
        Stale(number, codebook, merged_into is not None, choices_from(choices))
        for number, codebook, merged_into, choices in rows
    ]


def cache_events(store: Store, events: Sequence[Cached]) -> None:
    """Many to a statement, since renaming a tag changes thousands while the partner waits."""
    store.execute_many(
        """UPDATE events SET articles = ?, status = ?, date = ?, country = ?,
               region = ?, city = ?, latitude = ?, longitude = ?, body = ? WHERE number = ?""",
        (
            (
                *(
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
    numbers = to_json([event.number for event in events])
    _cache_terms(store, numbers, {(*term, each.number) for each in events for term in each.terms})
    _cache_coverage(store, numbers)


def _cache_terms(store: Store, numbers: str, terms: set[tuple[str, str, int]]) -> None:
    sql = f"SELECT field, term, event_number FROM event_terms WHERE event_number {_LISTED}"
    stored = set(map(tuple, store.execute(sql, [numbers])))
    added, dropped = sorted(terms - stored), sorted(stored - terms)
    sql = "DELETE FROM event_terms WHERE field = ? AND term = ? AND event_number = ?"
    store.execute_many(sql, dropped)
    store.execute_many("INSERT INTO event_terms VALUES (?, ?, ?)", added)
    uses = Counter(each[:2] for each in added)
    uses.subtract(each[:2] for each in dropped)
    store.execute_many(
        """INSERT INTO term_uses VALUES (?1, ?2, ?3)
           ON CONFLICT (field, term) DO UPDATE SET events = events + ?3""",
        ((*term, more) for term, more in uses.items()),
    )


def _cache_coverage(store: Store, numbers: str) -> None:
    store.execute(f"DELETE FROM coverage WHERE event_number {_LISTED}", [numbers])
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
                AND EXISTS (SELECT 1 FROM standing AS copy WHERE copy.review_id = covering.id))""",
        [numbers],
    )
