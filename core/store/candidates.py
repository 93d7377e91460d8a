"""Narrows all events down to the few that a report might be about."""

from collections.abc import Iterable

from nightdesk.core.records import Event, Place
from nightdesk.core.store.connection import Store, to_json
from nightdesk.core.store.events import PERSON_TERM, event_from_row

NEARBY_DEGREES = 0.5


def events_near(store: Store, codebook: str, dates: Iterable[str], place: Place) -> list[Event]:
    """Events on any of these ISO dates, in or close to the place, as far as either is known."""
    rows = store.execute(
        """SELECT * FROM events
           WHERE codebook = :codebook AND articles AND date IN (SELECT value FROM json_each(:dates))
             AND coalesce(country = :country, 1) AND CASE
                 WHEN city = :city COLLATE NOCASE THEN 1
                 WHEN latitude IS NOT NULL AND :latitude IS NOT NULL THEN
                     abs(latitude - :latitude) < :near AND abs(longitude - :longitude) < :near
                 ELSE (city IS NULL OR :city IS NULL) AND coalesce(region = :region, 1) END
           LIMIT 300""",
        {
            "codebook": codebook,
            "dates": to_json(list(dates)),
            "near": NEARBY_DEGREES,
            **{part: getattr(place, part) for part in Place.__struct_fields__},
        },
    )
    return [event_from_row(row) for row in rows]


def events_with_people(store: Store, name_keys: Iterable[str]) -> list[Event]:
    """Events with a person known by any of these names, also by one merged away."""
    rows = store.execute(
        """SELECT DISTINCT events.* FROM people
           CROSS JOIN event_terms ON field = ? AND term = coalesce(people.merged_into, code)
           CROSS JOIN events ON number = event_number
           WHERE name_key IN (SELECT value FROM json_each(?))""",
        [PERSON_TERM, to_json(list(name_keys))],
    )
    return [event_from_row(row) for row in rows]


def latest_events(store: Store, codebook: str, limit: int) -> list[Event]:
    sql = "SELECT * FROM events NOT INDEXED WHERE codebook = ? AND articles ORDER BY number DESC"
    return [event_from_row(row) for row in store.execute(f"{sql} LIMIT ?", [codebook, limit])]
