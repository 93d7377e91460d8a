"""Which known event or person a report is about. A match is only ever offered: a coder makes it.

`likeness` gives points for two sets of values being one event, and benchmarks/matching.py scores
them. `Spellings` finds known people by a name in any spelling.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import cache, cached_property, lru_cache

from msgspec.structs import astuple, replace
from rapidfuzz import fuzz, process

from nightdesk.core.codebook import Codebook, SizeKind, TagsKind
from nightdesk.core.codebook.dates import as_date, iso
from nightdesk.core.codebook.names import name_key, name_likeness, word_sound, words_fit
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.event_values import date_in, people_in, place_in
from nightdesk.core.dataset.events import get_event
from nightdesk.core.places.locations import comparable, distance_km
from nightdesk.core.records import Event, PartialDate, Person, Place, Record, Size, Values
from nightdesk.core.store import Store
from nightdesk.core.store.candidates import codes_named, events_near, name_keys, numbers_with_people
from nightdesk.core.text import fold

LIKELY = 6.75
"""Points from which the desk stops to ask. The same day and town make 6, which is not enough."""
DAYS_SEARCHED = 7

SAME_NAME = 0.85
"""The likeness above which two spellings are taken for one name."""
_SHARED_LETTERS = 55
_CLOSEST = 20


class Traits:
    """What the points go by, read from the values once however many they are compared with."""

    def __init__(self, codebook: Codebook, values: Values) -> None:
        self.date, self.place = date_in(codebook, values), place_in(codebook, values)
        self.names = [row.name for row in people_in(values) if row.name]
        sizes = (values.get(field.name) for field in codebook.fields_of(SizeKind))
        self._sizes = [size.number if isinstance(size, Size) else None for size in sizes]
        self._lists = [
            (field.kind, frozenset(field.kind.terms(values.get(field.name, ()))))
            for field in codebook.fields
            if field.kind.is_list
        ]

    def likeness(self, other: "Traits") -> float:
        points = (
            _date_points(self.date, other.date)
            + _place_points(self.place, other.place)
            + _name_points(self.names, other.names)
            + sum(map(_size_points, self._sizes, other._sizes))
        )
        for (kind, a), (_, b) in zip(self._lists, other._lists, strict=True):
            if a and b:
                points += (
                    _tag_points(kind, a, b) if isinstance(kind, TagsKind) else 1 if a & b else -1
                )
        return points

    def contradicts(self, other: "Traits", *, by_venue: bool = True) -> bool:
        """Whether the two give another day, another place, other people or opposite sides."""
        places = (
            place if by_venue or not place else replace(place, venue=None)
            for place in (self.place, other.place)
        )
        dates = (astuple(each.date or PartialDate()) for each in (self, other))
        return (
            any(a and b and a != b for a, b in zip(*dates, strict=True))
            or _place_points(*places) < 0
            or _name_points(self.names, other.names) < 0
            or any(
                isinstance(kind, TagsKind) and kind.opposed(a, b)
                for (kind, ours), (_, theirs) in zip(self._lists, other._lists, strict=True)
                for a in ours
                for b in theirs
            )
        )


Candidate = tuple[Event, Traits]


class Match(Record, frozen=True):
    event: Event
    points: float


class Namesake(Record, frozen=True):
    """A known person with the same name, and an event that they are in."""

    person: Person
    event: Event


class Matches:
    """The events that one report may be about. Each is scored only when it is reached."""

    def __init__(self, report: Traits, candidates: list[Candidate]) -> None:
        self._report = report
        venue = report.place and report.place.venue
        self._waiting = sorted(candidates, key=lambda c: venue == (c[1].place and c[1].place.venue))
        self._scored: list[Match] = []

    def __iter__(self) -> Iterator[Match]:
        """Those at the report's own venue first, and the rest in no order."""
        yield from self._scored
        while self._waiting:
            event, traits = self._waiting.pop()
            self._scored.append(Match(event, self._report.likeness(traits)))
            yield self._scored[-1]

    def best_first(self) -> list[Match]:
        return sorted(self, key=lambda match: (-match.points, -match.event.number))


class Spellings:
    """Finds known people by a name in any spelling."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.keys = name_keys(store)

    def like(self, name: str) -> list[str]:
        """Keys of the whole name, respelt or with a middle name more or less."""
        key = name_key(name)
        close = process.extract(
            key, self.keys, scorer=fuzz.ratio, score_cutoff=_SHARED_LETTERS, limit=_CLOSEST
        )
        # A key's words are sorted, so a new first letter can swap them: Yusuf, Jusuf.
        swapped = " ".join(reversed(key.split()))
        close += process.extract(swapped, self.keys, scorer=fuzz.ratio, score_cutoff=80, limit=5)
        found = dict.fromkeys(other for other, _, _ in close)
        return [other for other in found if name_likeness(key, other) > SAME_NAME]

    def codes_for(self, typed: str) -> list[str]:
        """People with that name, or with a word that begins or is spelt like each typed one."""
        keys = self.keys
        vocabulary = list({word for key in keys for word in key.split()})
        for word in name_key(typed).split():
            meant = {each for each in vocabulary if each.startswith(word)} if word[2:] else {word}
            slips = process.extract(word, vocabulary, scorer=fuzz.ratio, score_cutoff=80, limit=50)
            meant |= {each for each, _, _ in slips if word[4:]}
            keys = [key for key in keys if not meant.isdisjoint(key.split())]
        return codes_named(self._store, [*keys, *self.like(typed)])


class Matcher:
    """Looks up many reports and people, and reads each event and name only once for them all.

    Make a new one to take in what has changed since.
    """

    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._store = dataset, dataset.store
        self._candidates: dict[int, Candidate] = {}
        self._event = cache(self._read_event)
        self._near = cache(self._read_near)
        self._people = cache(self._read_people)
        self._keys_like = cache(lambda name: self._spellings.like(name))

    def matches(self, codebook: Codebook, values: Values) -> Matches:
        report = Traits(codebook, values)
        events: list[Event] = []
        if report.names:
            keys = [key for name in report.names for key in self._keys_like(name)]
            numbers = numbers_with_people(self._store, codes_named(self._store, keys))
            events += map(self._event, numbers)
        if report.date and report.place:
            town = replace(report.place, venue=None, written=None)
            events += self._near(codebook.name, report.date, town)
        distinct = {event.number: event for event in events if event.codebook == codebook.name}
        for number in distinct.keys() - self._candidates.keys():
            self._candidates[number] = distinct[number], Traits(codebook, distinct[number].values)
        return Matches(report, [self._candidates[number] for number in distinct])

    def namesakes(self, person: Person) -> list[Namesake]:
        codes = codes_named(self._store, [name_key(person.name)]) if person.name else []
        found = {
            row.code: Namesake(row, self._event(number))
            for number in (numbers_with_people(self._store, codes) if codes else ())
            for code in codes
            for row in self._people(number).get(code, ())
        }
        return list(found.values())

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self._store)

    def _read_event(self, number: int) -> Event:
        return get_event(self._dataset, number)

    def _read_near(self, codebook: str, date: PartialDate, town: Place) -> list[Event]:
        return events_near(self._store, codebook, list(_dates_around(date)), town)

    def _read_people(self, number: int) -> dict[str, list[Person]]:
        """An event's rows, under each of their codes."""
        rows = defaultdict(list)
        for row in people_in(self._event(number).values):
            for code in row.codes:
                rows[code].append(row)
        return rows


def find_matches(dataset: Dataset, codebook: Codebook, values: Values) -> list[Match]:
    """Events that the report may be about, most likely first."""
    return Matcher(dataset).matches(codebook, values).best_first()


def likeness(codebook: Codebook, ours: Values, theirs: Values) -> float:
    return Traits(codebook, ours).likeness(Traits(codebook, theirs))


@lru_cache(maxsize=1024)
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


def _same_venue(ours: str, theirs: str) -> bool:
    """`capitol` is `state capitol`."""
    return (
        f" {ours} " in f" {theirs} "
        or f" {theirs} " in f" {ours} "
        or (name_likeness(ours, theirs) > 0.8)
    )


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


@lru_cache(maxsize=4096)
def _tag_points(kind: TagsKind, ours: frozenset[str], theirs: frozenset[str]) -> float:
    """A counter-protest shares the day, the town and the category, so those prove little."""
    if ours == theirs:
        return 3
    only_ours, only_theirs = ours - theirs, theirs - ours
    if any(kind.opposed(a, b) for a in only_ours for b in only_theirs):
        return -4
    shared = set(map(kind.kind_of, ours & theirs))
    if max(len(only_ours), len(only_theirs)) == 1:
        return 2.25 if shared - {"category"} else 0.5 if shared else -1
    if shared - {"category"}:  # a position, or a detail such as the name of a march
        return 1.25
    return -1 if shared else -2


def _size_points(ours: int | None, theirs: int | None) -> float:
    """Estimates of one crowd differ, but seldom by much more than double."""
    if ours is None or theirs is None:
        return 0 if ours == theirs else -0.75
    if ours == theirs:
        return 2
    return -0.25 if max(ours, theirs) <= 2.5 * min(ours, theirs) else -1.5


@lru_cache(maxsize=4096)
def _letters(name: str) -> str:
    return fold(name).replace(" ", "")


def _share_a_name(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Two names are compared in full only if a word is alike, or all the letters are the same."""
    if not set(map(_letters, theirs)).isdisjoint(map(_letters, ours)):
        return True
    having = defaultdict(list)
    for name in theirs:
        for word in name_key(name).split():
            having[word].append(name)
    words, least = list(having), 100 * SAME_NAME
    return any(
        name_likeness(name, other) > SAME_NAME
        for name in ours
        for word in name_key(name).split()
        for alike, _, _ in process.extract_iter(word, words, scorer=fuzz.ratio, score_cutoff=least)
        for other in having[alike]
    )


def _is_any_name_within(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether one of ours is all or part of one of theirs, perhaps in another romanisation."""
    having = defaultdict(set)
    for name in theirs:
        for word in name_key(name).split():
            having[word_sound(word)].add(name)
    return any(
        words_fit(name, other)
        for name in ours
        if (bearers := [having[word_sound(word)] for word in name_key(name).split()])
        for other in set.intersection(*sorted(bearers, key=len))
    )


def _name_points(ours: list[str], theirs: list[str]) -> float:
    if not (ours and theirs):
        return 0
    if _share_a_name(ours, theirs):
        return 6
    # A surname alone proves little, but is enough to ask on the same day in the same town.
    return 2 if _is_any_name_within(ours, theirs) or _is_any_name_within(theirs, ours) else -2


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
