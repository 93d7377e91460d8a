"""Narrows all events down to the few that a report might be about, or that may be duplicates.

What a coder has looked into and dismissed is kept here too, so that no list brings it up again.
"""

from collections.abc import Iterable, Iterator

from nightdesk.core.records import Event, Place
from nightdesk.core.store.connection import Store, to_json
from nightdesk.core.store.events import PERSON_TERM, event_from_row

NEARBY_DEGREES = 0.3
NEXT_DOOR_DEGREES = 0.03


def events_near(store: Store, codebook: str, dates: list[str], place: Place) -> list[Event]:
    """Events on these ISO dates (the likeliest first), in or near the place, as far as known.

    Retracted events are among them, or a late report of one would bring it back as a new event.
    """
    near = """codebook = :codebook AND date IN (SELECT value FROM json_each(:dates))
        AND CASE
            WHEN city = :city COLLATE NOCASE THEN 1
            WHEN latitude IS NOT NULL AND :latitude IS NOT NULL THEN
                abs(latitude - :latitude) < :near AND abs(longitude - :longitude) < :near
            ELSE city IS NULL OR :city IS NULL END
        AND (:city IS NOT NULL AND city IS NOT NULL OR coalesce(region = :region, 1))
        AND coalesce(country = :country, 1)"""
    rows = store.execute(
        f"""SELECT * FROM (
               SELECT * FROM events INDEXED BY events_date WHERE articles AND {near}
               UNION ALL SELECT * FROM events INDEXED BY events_ruled
               WHERE verdict != 'reported' AND verdict = 'retracted' AND {near})
           ORDER BY (city = :city) IS 1 DESC, (date = :date) DESC LIMIT 300""",
        {
            "codebook": codebook,
            "dates": to_json(dates),
            "date": next(iter(dates), None),
            "near": NEARBY_DEGREES,
            **{part: getattr(place, part) for part in Place.__struct_fields__},
        },
    )
    return [event_from_row(row) for row in rows]


def numbers_with_people(store: Store, codes: Iterable[str]) -> list[int]:
    """The events that have any of these people, oldest first."""
    return store.column(
        """SELECT DISTINCT event_number FROM event_terms
           WHERE field = ? AND term IN (SELECT value FROM json_each(?)) ORDER BY event_number""",
        [PERSON_TERM, to_json(list(codes))],
    )


def events_with_people(store: Store, codes: Iterable[str]) -> list[Event]:
    found = events_numbered(store, numbers_with_people(store, codes))
    return [found[number] for number in sorted(found)]


def events_with_several_articles(store: Store, codebook: str) -> Iterator[Event]:
    sql = "SELECT * FROM events WHERE codebook = ? AND articles AND articles > 1"
    return map(event_from_row, store.execute(sql, [codebook]))


def latest_events(store: Store, codebook: str, limit: int) -> list[Event]:
    sql = "SELECT * FROM events NOT INDEXED WHERE codebook = ? AND articles ORDER BY number DESC"
    return [event_from_row(row) for row in store.execute(f"{sql} LIMIT ?", [codebook, limit])]


def events_of_story(store: Store, article_id: int, coder: str) -> list[Event]:
    """What the other articles of a story report, except those that `coder` is to code blind."""
    numbers = store.column(
        """SELECT DISTINCT event_number FROM queue AS own
           CROSS JOIN queue AS other ON other.story = own.story
           CROSS JOIN coverage ON coverage.article_id = other.article_id
           WHERE own.article_id = ?1 AND other.article_id != ?1
             AND coalesce(other.first_coder = ?2, 1)
           ORDER BY event_number DESC LIMIT 100""",
        [article_id, coder],
    )
    found = events_numbered(store, numbers)
    return [found[number] for number in numbers if number in found]


def events_numbered(store: Store, numbers: Iterable[int]) -> dict[int, Event]:
    sql = "SELECT * FROM events WHERE number IN (SELECT value FROM json_each(?)) AND articles"
    return {row["number"]: event_from_row(row) for row in store.rows(sql, [to_json(list(numbers))])}


def no_longer_shown(store: Store, numbers: Iterable[int]) -> set[int]:
    """Those of these events that were merged away, or have lost their last report."""
    sql = "SELECT number FROM json_each(?) CROSS JOIN events ON number = value WHERE NOT articles"
    return set(store.column(sql, [to_json(list(numbers))]))


def close_pairs(store: Store, codebook: str) -> Iterator[tuple[int, int]]:
    """Events within a day of each other, in one town or in two that are next door."""
    rows = store.execute(
        """SELECT a.number, b.number FROM events AS a CROSS JOIN events AS b
               ON b.codebook = :codebook AND b.articles
               AND b.date IN (a.date, date(a.date, '+1 day'))
               AND b.latitude BETWEEN a.latitude - :near AND a.latitude + :near
               AND abs(a.longitude - b.longitude) < :near
           WHERE a.codebook = :codebook AND a.articles AND (a.date < b.date OR a.number < b.number)
           UNION ALL
           SELECT a.number, b.number FROM events AS a CROSS JOIN events AS b INDEXED BY events_date
               ON b.codebook = :codebook AND b.articles
               AND b.date IN (date(a.date, '-1 day'), a.date, date(a.date, '+1 day'))
               AND b.city = a.city COLLATE NOCASE AND b.number != a.number
           WHERE a.codebook = :codebook AND a.articles AND a.latitude IS NULL""",
        {"codebook": codebook, "near": NEXT_DOOR_DEGREES},
    )
    return map(tuple, rows)


def reported_together(store: Store, pairs: Iterable[tuple[int, int]]) -> set[tuple[int, int]]:
    """Those pairs of events that one article reports both of, the lower number first."""
    rows = store.execute(
        """SELECT min(a.event_number, b.event_number), max(a.event_number, b.event_number)
           FROM json_each(?)
           CROSS JOIN coverage AS a ON a.event_number = json_extract(value, '$[0]')
           CROSS JOIN coverage AS b
               ON b.event_number = json_extract(value, '$[1]') AND b.article_id = a.article_id""",
        [to_json(list(pairs))],
    )
    return set(map(tuple, rows))


def overdue_plans(store: Store, today: str) -> list[Event]:
    """Latest first. A plan for "March" is overdue only once March is over."""
    sql = """SELECT * FROM events INDEXED BY events_not_held
             WHERE articles AND status != 'held' AND status = 'planned' AND date || '~' < ?
             ORDER BY date DESC, number DESC"""
    return [event_from_row(row) for row in store.execute(sql, [today])]


def name_keys(store: Store) -> list[str]:
    """Joined and split again, which is several times faster than a row for each."""
    joined = store.value(
        """SELECT group_concat(name_key, char(10))
           FROM (SELECT DISTINCT name_key FROM victim_rows WHERE name_key IS NOT NULL)"""
    )
    return joined.split("\n") if joined else []


def codes_named(store: Store, keys: Iterable[str]) -> list[str]:
    """The people known by these names, and those that they have been merged into."""
    return store.column(
        """WITH RECURSIVE named (code, merged_into) AS (
               SELECT code, merged_into FROM people WHERE code IN (
                   SELECT code FROM victim_rows WHERE name_key IN (SELECT value FROM json_each(?)))
               UNION SELECT people.code, people.merged_into
               FROM named JOIN people ON people.code = named.merged_into)
           SELECT code FROM named WHERE merged_into IS NULL""",
        [to_json(list(keys))],
    )


def make_dismissible(store: Store, subject: str) -> None:
    """An action changes only rows that exist."""
    store.execute("INSERT OR IGNORE INTO dismissals (subject) VALUES (?)", [subject])


def dismissed(store: Store) -> set[str]:
    return set(store.column("SELECT subject FROM dismissals WHERE dismissed"))
