"""Which known event a report is about. A match is only ever offered: a coder makes it."""

from collections.abc import Iterator
from datetime import timedelta

from nightdesk.core.codebook import Codebook, TagsKind
from nightdesk.core.codebook.dates import as_date, iso
from nightdesk.core.codebook.names import name_key, name_likeness
from nightdesk.core.codebook.places import comparable, distance_km
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.event_values import date_in, people_in, place_in
from nightdesk.core.dataset.spellings import Spellings, share_a_name
from nightdesk.core.records import Event, PartialDate, Person, Place, Record, Size, Values
from nightdesk.core.store.candidates import codes_named, events_near, events_with_people

LIKELY = 6.75
"""Points from which the desk stops to ask. The same day and town make 6, which is not enough."""
DAYS_SEARCHED = 7


class Match(Record, frozen=True):
    event: Event
    points: float


class Namesake(Record, frozen=True):
    """A known person with the same name, and an event that they are in."""

    person: Person
    event: Event


def find_matches(dataset: Dataset, codebook: Codebook, values: Values) -> list[Match]:
    """Events that the report may be about, most likely first."""
    store, candidates = dataset.store, []
    if names := _names(values):
        spellings = Spellings(store)
        keys = [key for name in names for key in spellings.like(name)]
        candidates += events_with_people(store, codes_named(store, keys))
    date, place = date_in(codebook, values), place_in(codebook, values)
    if date and place:
        candidates += events_near(store, codebook.name, list(_dates_around(date)), place)
    distinct = {event.number: event for event in candidates if event.codebook == codebook.name}
    matches = [Match(each, likeness(codebook, values, each.values)) for each in distinct.values()]
    return sorted(matches, key=lambda match: (-match.points, -match.event.number))


def find_namesakes(dataset: Dataset, person: Person) -> list[Namesake]:
    if not (name := person.name):
        return []
    codes = set(codes_named(dataset.store, [name_key(name)]))
    found = {
        row.code: Namesake(row, event)
        for event in events_with_people(dataset.store, codes)
        for row in people_in(event.values)
        if not codes.isdisjoint(row.codes)
    }
    return list(found.values())


def likeness(codebook: Codebook, ours: Values, theirs: Values) -> float:
    """Points for two sets of values being one event. benchmarks/matching.py scores them."""
    points = (
        _date_points(date_in(codebook, ours), date_in(codebook, theirs))
        + _place_points(place_in(codebook, ours), place_in(codebook, theirs))
        + _name_points(_names(ours), _names(theirs))
    )
    for field in codebook.fields:
        kind, mine, other = field.kind, ours.get(field.name), theirs.get(field.name)
        if kind.name == "size":
            points += _size_points(
                *(s.number if isinstance(s, Size) else None for s in (mine, other))
            )
        elif mine and other and kind.name in ("tags", "choices"):
            a, b = set(kind.terms(mine)), set(kind.terms(other))
            points += _tag_points(kind, a, b) if isinstance(kind, TagsKind) else 1 if a & b else -1
    return points


def _dates_around(date: PartialDate) -> Iterator[str]:
    """Every stored form of a date that could be this one, its own first."""
    if not (own := iso(date)):
        return
    yield from (own, own[:4], own[:7])
    if day := as_date(date):
        for offset in range(-DAYS_SEARCHED, DAYS_SEARCHED + 1):
            yield (day + timedelta(offset)).isoformat()
    elif len(own) > 4:
        yield from (f"{own}-{number:02}" for number in range(1, 32))


def _date_points(ours: PartialDate | None, theirs: PartialDate | None) -> float:
    """A day's slip is common, so it costs less than any other difference but a missing venue."""
    if not (ours and theirs):
        return 0
    first, second = as_date(ours), as_date(theirs)
    if first and second:
        apart = abs((first - second).days)
        return {0: 3, 1: 2.5, 2: 0}.get(apart, -2 if apart <= DAYS_SEARCHED else -4)
    stated = [(a, b) for a, b in ((ours.year, theirs.year), (ours.month, theirs.month)) if a and b]
    return 0.5 * len(stated) if all(a == b for a, b in stated) else -4


def _place_points(ours: Place | None, theirs: Place | None) -> float:
    if not (ours and theirs):
        return 0
    (country, region, city, venue), other = comparable(ours), comparable(theirs)
    if country and other[0] and country != other[0]:
        return -3
    is_elsewhere = bool(region and other[1] and region != other[1])
    if not (city and other[2]):
        return -1 if is_elsewhere else 1
    apart = distance_km(ours, theirs)
    if apart is None and (city != other[2] or (is_elsewhere and country == "US")):
        return -3
    if apart is not None and apart > (50 if city == other[2] else 0.5):
        return max(-3, 0.5 - apart / 10)
    if venue and other[3]:
        # Two venues in one town are two rallies, unless all else agrees.
        return 4 if _same_venue(venue, other[3]) else -0.5
    return 2.75 if venue or other[3] else 3


def _same_venue(ours: str, theirs: str) -> bool:
    """`capitol` is `state capitol`."""
    return (
        f" {ours} " in f" {theirs} "
        or f" {theirs} " in f" {ours} "
        or (name_likeness(ours, theirs) > 0.8)
    )


def _tag_points(kind: TagsKind, ours: set[str], theirs: set[str]) -> float:
    """A counter-protest shares the day, the town and the category, so those prove little."""
    if ours == theirs:
        return 3
    only_ours, only_theirs = ours - theirs, theirs - ours
    if any(kind.opposed(a, b) for a in only_ours for b in only_theirs):
        return -4
    shared = set(map(kind.kind_of, ours & theirs))
    if max(len(only_ours), len(only_theirs)) == 1:
        return 2.25 if shared - {"category"} else 0.5 if shared else -1
    if "position" in shared:
        return 1.25
    return -1 if shared else -2


def _size_points(ours: int | None, theirs: int | None) -> float:
    """Estimates of one crowd differ, but seldom by much more than double."""
    if ours is None or theirs is None:
        return 0 if ours == theirs else -0.75
    if ours == theirs:
        return 2
    return -0.25 if max(ours, theirs) <= 2.5 * min(ours, theirs) else -1.5


def _name_points(ours: list[str], theirs: list[str]) -> float:
    if not (ours and theirs):
        return 0
    return 6 if share_a_name(ours, theirs) else -2


def _names(values: Values) -> list[str]:
    return [name for row in people_in(values) if (name := row.name)]
