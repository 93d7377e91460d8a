"""What is worked out from each event's reports, and kept for search, exports and statistics."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from nightdesk.core.records import Choice, Place, Record, Values, Verdict
from nightdesk.core.store.connection import Store, to_json
from nightdesk.core.store.events import FAMILIES, choices_from

_LISTED = "IN (SELECT value FROM json_each(?))"


class Stale(Record, frozen=True):
    """An event that is to be worked out again."""

    number: int
    codebook: str
    is_merged: bool
    choices: dict[str, Choice]
    verdict: Verdict
    """As the team has ruled it."""


class Cached(Record, frozen=True):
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


def stale_events(store: Store, numbers: Iterable[int]) -> list[Stale]:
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
        Stale(number, codebook, merged_into is not None, choices_from(choices), ruled or "reported")
        for number, codebook, merged_into, choices, ruled in rows
    ]


def cache_events(store: Store, events: Sequence[Cached]) -> None:
    """Many to a statement, since renaming a tag changes thousands while the partner waits."""
    numbers = to_json([event.number for event in events])
    counted = set(
        store.column(f"SELECT number FROM events WHERE number {_LISTED} AND articles", [numbers])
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
    store: Store, numbers: str, events: Sequence[Cached], were_counted: set[int]
) -> None:
    terms = {(*term, each.number) for each in events for term in each.terms}
    sql = f"SELECT field, term, event_number FROM event_terms WHERE event_number {_LISTED}"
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
                AND EXISTS (SELECT 1 FROM standing AS copy WHERE copy.review_id = covering.id)
                AND covering.article_id NOT IN (SELECT article_id FROM retracted_articles))
            WHERE standing.article_id NOT IN (SELECT article_id FROM retracted_articles)
                OR root IN (SELECT value FROM json_each(?2))""",
        [numbers, to_json(on_retracted_articles)],
    )
