"""Events and people that are probably stored twice. A coder merges them, or says they differ."""

from collections.abc import Iterator
from itertools import combinations

from nightdesk.core.codebook.names import name_likeness
from nightdesk.core.dataset.actions import Action, action
from nightdesk.core.dataset.blind import hidden_events
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.event_values import date_in, people_in
from nightdesk.core.dataset.events import get_event
from nightdesk.core.dataset.matching import LIKELY, likeness
from nightdesk.core.dataset.people import name_of
from nightdesk.core.dataset.renames import Renames
from nightdesk.core.dataset.spellings import Spellings
from nightdesk.core.dataset.team_tags import with_team_tags
from nightdesk.core.records import Event, Person, Record
from nightdesk.core.store import candidates
from nightdesk.core.store.dismissals import dismissed, make_dismissible


class EventPair(Record, frozen=True):
    older: int
    newer: int
    points: float


class KnownPerson(Record, frozen=True):
    code: str
    name: str
    person: Person
    events: tuple[Event, ...]


class PeoplePair(Record, frozen=True):
    older: KnownPerson
    newer: KnownPerson


def duplicate_events(dataset: Dataset, coder: str) -> list[EventPair]:
    """Those of one day first, most alike first. It reads every event with a neighbour."""
    store = dataset.store
    with store.read():
        numbers = {
            pair for name in dataset.all_codebooks for pair in candidates.close_pairs(store, name)
        }
        for codes in _codes_by_name(dataset):
            shared = (event.number for event in candidates.events_with_people(store, codes))
            numbers.update(combinations(shared, 2))
        events = candidates.events_numbered(store, {each for pair in numbers for each in pair})
        told_apart = candidates.reported_together(store, numbers)
        books = {name: with_team_tags(store, book) for name, book in dataset.all_codebooks.items()}
    pairs = [
        EventPair(older.number, newer.number, points)
        for pair in {tuple(sorted(each)) for each in numbers}
        for older, newer in [map(events.__getitem__, pair)]
        if older.codebook == newer.codebook and older.codebook in books
        # Whoever found two events in one article has told them apart, unless by a slip.
        if pair not in told_apart or older.values == newer.values
        if (points := likeness(books[older.codebook], older.values, newer.values)) >= LIKELY
    ]

    def order(pair: EventPair) -> tuple[bool, float, int]:
        one, other = (events[number] for number in (pair.older, pair.newer))
        dates = {date_in(books[one.codebook], each.values) for each in (one, other)}
        return len(dates) > 1, -pair.points, -pair.newer

    pairs.sort(key=order)
    return unsettled_events(dataset, coder, pairs)


def unsettled_events(dataset: Dataset, coder: str, pairs: list[EventPair]) -> list[EventPair]:
    """The pairs that are neither merged nor kept apart, under the numbers that they now have."""
    numbers = {number for pair in pairs for number in (pair.older, pair.newer)}
    gone = candidates.no_longer_shown(dataset.store, numbers)
    hidden, apart = hidden_events(dataset, coder), dismissed(dataset.store)
    left: dict[str, EventPair] = {}
    for pair in pairs:
        older, newer = pair.older, pair.newer
        if older in gone or newer in gone:
            now = [get_event(dataset, each) for each in (older, newer)]
            if not all(event.articles for event in now):
                continue
            older, newer = sorted(event.number for event in now)
        subject = pair_subject(older, newer)
        if older != newer and subject not in apart and hidden.isdisjoint((older, newer)):
            left.setdefault(subject, EventPair(older, newer, pair.points))
    return list(left.values())


def duplicate_people(dataset: Dataset, coder: str) -> list[PeoplePair]:
    """People of one name in any spelling, the closest spellings first."""
    with dataset.store.read():
        groups = [codes for codes in _codes_by_name(dataset) if len(codes) > 1]
        people = known_people(dataset, coder, [code for codes in groups for code in codes])
    codes = {pair for group in groups for pair in combinations(sorted(people.keys() & group), 2)}
    pairs = [
        PeoplePair(*sorted((people[a], people[b]), key=lambda each: each.events[0].number))
        for a, b in sorted(codes)
    ]
    pairs.sort(
        key=lambda pair: (
            -name_likeness(pair.older.name, pair.newer.name),
            pair.older.events[0].number,
        )
    )
    return unsettled_people(dataset, pairs)


def unsettled_people(dataset: Dataset, pairs: list[PeoplePair]) -> list[PeoplePair]:
    """One pair at a time for each person, so that ten of one name are nine lines and not 45."""
    renames, apart = Renames.load(dataset.store), dismissed(dataset.store)
    left: dict[str, PeoplePair] = {}
    for pair in pairs:
        older, newer = renames.person(pair.older.code), pair.newer.code
        is_merged = newer in renames.people or older == newer
        if not is_merged and pair_subject(older, newer) not in apart:
            left.setdefault(newer, pair)
    return list(left.values())


def known_people(dataset: Dataset, coder: str, codes: list[str]) -> dict[str, KnownPerson]:
    """Those of them who are in an event that this coder may see."""
    hidden, wanted = hidden_events(dataset, coder), set(codes)
    found: dict[str, KnownPerson] = {}
    for event in candidates.events_with_people(dataset.store, codes):
        for row in people_in(event.values) if event.number not in hidden else ():
            if row.code and row.code in wanted:
                earlier = found[row.code].events if row.code in found else ()
                found[row.code] = KnownPerson(row.code, name_of(row) or "", row, (*earlier, event))
    return found


def keep_apart(dataset: Dataset, coder: str, one: int | str, other: int | str) -> None:
    """Two event numbers, or two people's codes, are not the same."""
    with action(dataset, coder, f"keep {one} and {other} apart") as keeping:
        person = Renames.load(dataset.store).person
        now = (person(each) if isinstance(each, str) else each for each in (one, other))
        dismiss(keeping, pair_subject(*now))


def pair_subject(one: int | str, other: int | str) -> str:
    return " and ".join(sorted(map(str, (one, other))))


def dismiss(doing: Action, subject: str) -> None:
    make_dismissible(doing.dataset.store, subject)
    doing.set("dismissed", (subject,), 1)


def _codes_by_name(dataset: Dataset) -> Iterator[list[str]]:
    spellings = Spellings(dataset.store)
    for key in spellings.keys:
        yield candidates.codes_named(dataset.store, spellings.like(key))
