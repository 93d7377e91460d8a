"""Which known event a report is about. A match is only ever offered: a coder makes it."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from functools import cache, cached_property

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.dates import as_date, iso
from nightdesk.core.codebook.names import name_key
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.event_values import people_in
from nightdesk.core.dataset.events import get_event
from nightdesk.core.dataset.likeness import DAYS_SEARCHED, Traits
from nightdesk.core.dataset.spellings import Spellings
from nightdesk.core.records import Event, PartialDate, Person, Place, Record, Values
from nightdesk.core.store.candidates import codes_named, events_near, numbers_with_people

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
