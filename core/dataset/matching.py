"""Which known event a report is about. A match is only ever offered: a coder makes it."""

from collections.abc import Iterator
from datetime import timedelta

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.dates import as_date, iso
from nightdesk.core.codebook.names import name_key, name_likeness
from nightdesk.core.codebook.places import distance_km
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.event_values import date_in, people_in, place_in
from nightdesk.core.dataset.people import name_of
from nightdesk.core.records import Event, PartialDate, Person, Place, Record, Values
from nightdesk.core.store.candidates import events_near, events_with_people

LIKELY = 6.5
"""Points from which the desk stops to ask. The same day and town alone make 6."""
DAYS_SEARCHED = 7


class Match(Record, frozen=True):
    event: Event
    points: float


class Namesake(Record, frozen=True):
    """A known person with the same name, and an event that they are in."""

    code: str
    event: Event


def find_matches(dataset: Dataset, codebook: Codebook, values: Values) -> list[Match]:
    """Events that the report may be about, most likely first."""
    keys = [name_key(name) for name in _names(values)]
    candidates = events_with_people(dataset.store, keys) if keys else []
    date, place = date_in(codebook, values), place_in(codebook, values)
    if date and place:
        candidates += events_near(dataset.store, codebook.name, _dates_around(date), place)
    distinct = {event.number: event for event in candidates if event.codebook == codebook.name}
    matches = [Match(each, likeness(codebook, values, each.values)) for each in distinct.values()]
    return sorted(matches, key=lambda match: (-match.points, -match.event.number))


def find_namesakes(dataset: Dataset, person: Person) -> list[Namesake]:
    if not (name := name_of(person)):
        return []
    found = {
        row.code: Namesake(row.code, event)
        for event in events_with_people(dataset.store, [name_key(name)])
        for row in people_in(event.values)
        if row.code and name_key(name_of(row) or "") == name_key(name)
    }
    return list(found.values())


def likeness(codebook: Codebook, ours: Values, theirs: Values) -> float:
    """Points for two sets of values being one event."""
    return (
        _date_points(date_in(codebook, ours), date_in(codebook, theirs))
        + _place_points(place_in(codebook, ours), place_in(codebook, theirs))
        + _label_points(codebook, ours, theirs)
        + _name_points(_names(ours), _names(theirs))
    )


def _dates_around(date: PartialDate) -> Iterator[str]:
    """Every stored form of a date that could be this one."""
    if not date.year:
        return
    yield from (iso(PartialDate(date.year)) or "", iso(PartialDate(date.year, date.month)) or "")
    if day := as_date(date):
        for offset in range(-DAYS_SEARCHED, DAYS_SEARCHED + 1):
            yield (day + timedelta(offset)).isoformat()
    elif date.month:
        yield from (f"{date.year:04}-{date.month:02}-{number:02}" for number in range(1, 32))


def _date_points(ours: PartialDate | None, theirs: PartialDate | None) -> float:
    if not (ours and theirs):
        return 0
    first, second = as_date(ours), as_date(theirs)
    if first and second:
        return {0: 3, 1: 2, 2: 0.5}.get(abs((first - second).days), -1)
    stated = [(a, b) for a, b in ((ours.year, theirs.year), (ours.month, theirs.month)) if a and b]
    return 0.5 * len(stated) if all(a == b for a, b in stated) else -2


def _place_points(ours: Place | None, theirs: Place | None) -> float:
    if not (ours and theirs):
        return 0
    if not (ours.city and theirs.city):
        return 1 if ours.country == theirs.country else -1
    apart = distance_km(ours, theirs)
    if ours.city.casefold() != theirs.city.casefold() or (apart or 0) > 50:
        return -3 if apart is None else max(-3, 1.5 - apart / 10)
    if ours.venue and theirs.venue:
        return 4.5 if name_likeness(ours.venue, theirs.venue) > 0.8 else 2.5
    return 3


def _label_points(codebook: Codebook, ours: Values, theirs: Values) -> float:
    points = 0.0
    for field in codebook.fields:
        if field.name not in ours or field.name not in theirs:
            continue
        mine, other = ours[field.name], theirs[field.name]
        if field.kind.name in ("tags", "choices"):
            a, b = set(field.kind.terms(mine)), set(field.kind.terms(other))
            weight = 4 if field.kind.name == "tags" else 2
            points += weight * (len(a & b) / max(1, len(a | b)) - 0.25)
        elif field.kind.name == "size":
            points += 0.5 * field.kind.same(mine, other)
    return points


def _name_points(ours: list[str], theirs: list[str]) -> float:
    if not (ours and theirs):
        return 0
    return 6 if max(name_likeness(a, b) for a in ours for b in theirs) > 0.85 else -2


def _names(values: Values) -> list[str]:
    return [name for row in people_in(values) if (name := name_of(row))]
