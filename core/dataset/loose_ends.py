"""Loose ends: events and people that are probably stored twice, and plans never followed up.

A coder merges two duplicates, or says that they differ. A planned event is listed once its day
has passed with no report that it took place.
"""

from collections.abc import Hashable
from datetime import date
from itertools import combinations

from nightdesk.core.codebook.kinds.people import describe
from nightdesk.core.codebook.names import name_likeness
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.actions import DatasetAction, action
from nightdesk.core.dataset.event_values import date_in, people_in, rows_in
from nightdesk.core.dataset.events import get_event, hidden_events, sources_of
from nightdesk.core.dataset.matching import LIKELY, Spellings, find_matches, likeness
from nightdesk.core.dataset.person_rulings import separate_people
from nightdesk.core.dataset.renames import Renames, with_team_tags
from nightdesk.core.dataset.victims import Lookalikes
from nightdesk.core.records import Event, Person, Record
from nightdesk.core.store import candidates
from nightdesk.core.store.candidates import dismissed, make_dismissible, overdue_plans
from nightdesk.core.store.people import are_told_apart

_WORTH_A_LOOK = LIKELY - 3
"""A plan's day and forecast are often wrong, so less likeness will do."""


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


def codes_by_name(dataset: Dataset) -> list[list[str]]:
    """For each name, the people who have it in any spelling. With thousands, it takes seconds."""
    spellings = Spellings(dataset.store)
    return [candidates.codes_named(dataset.store, spellings.like(key)) for key in spellings.keys]


def duplicate_events(
    dataset: Dataset, coder: str, by_name: list[list[str]] | None = None
) -> list[EventPair]:
    """Those of one day first, most alike first. It reads every event with a neighbour.

    `by_name` is `codes_by_name`, from a caller that lists duplicate people too.
    """
    store = dataset.store
    with store.read():
        numbers = {
            pair for name in dataset.all_codebooks for pair in candidates.close_pairs(store, name)
        }
        for codes in by_name or codes_by_name(dataset):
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


def duplicate_people(
    dataset: Dataset, coder: str, by_name: list[list[str]] | None = None
) -> list[PeoplePair]:
    """Lookalikes within an event first; then people of one name, the closest spellings first."""
    with dataset.store.read():
        hidden, within = hidden_events(dataset, coder), []
        for name, codebook in dataset.all_codebooks.items():
            if codebook.people_field:
                for event in candidates.events_with_several_articles(dataset.store, name):
                    within += [] if event.number in hidden else lookalikes_in(dataset, event)
        groups = [codes for codes in by_name or codes_by_name(dataset) if len(codes) > 1]
        people = known_people(dataset, coder, [code for codes in groups for code in codes])
    found = ({people[code].code for code in group if code in people} for group in groups)
    codes = {pair for group in found for pair in combinations(sorted(group), 2)}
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
    return unsettled_people(dataset, within + pairs)


def lookalikes_in(dataset: Dataset, event: Event) -> list[PeoplePair]:
    """The event's people and groups that are counted apart, though no report lists them so."""
    field = dataset.codebook(event.codebook).people_field
    if field is None or len(rows := rows_in(event.values, field)) < 2:
        return []
    position = {code: at for at, row in enumerate(rows) for code in row.codes}
    reports: list[set[int]] = [set() for _ in rows]
    for source in sources_of(dataset, event):
        for row in rows_in(source.report.values, field):
            if row.code in position:
                reports[position[row.code]].add(source.report_id)
    known = [KnownPerson(row.code or "", describe(row), row, (event,)) for row in rows]
    lookalikes = Lookalikes(field, rows)
    pairs = [
        PeoplePair(known[earlier], known[later])
        for later, row in enumerate(rows)
        for earlier in (
            position[other.code or ""]
            for other in (*lookalikes.of(row), *lookalikes.overlapping(row))
        )
        if earlier < later and reports[earlier].isdisjoint(reports[later])
    ]
    return unsettled_people(dataset, pairs, every_pair=True)


def unsettled_people(
    dataset: Dataset, pairs: list[PeoplePair], *, every_pair: bool = False
) -> list[PeoplePair]:
    """Those that nobody has ruled on, and that no report lists apart.

    It gives one at a time for each person, so that ten of one name are nine lines and not 45.
    """
    store, renames = dataset.store, Renames.load(dataset.store)
    left: dict[Hashable, PeoplePair] = {}
    met: set[frozenset[str]] = set()
    for pair in pairs:
        older, newer = renames.person(pair.older.code), renames.person(pair.newer.code)
        both = frozenset((older, newer))
        line = both if every_pair else newer
        if older != newer and both not in met and line not in left:
            met.add(both)
            sides = ({*map(renames.person, each.person.codes)} for each in (pair.older, pair.newer))
            if not are_told_apart(store, *sides):
                left[line] = pair
    return list(left.values())


def known_people(dataset: Dataset, coder: str, codes: list[str]) -> dict[str, KnownPerson]:
    """By each of their codes, those of them who are in an event that this coder may see."""
    hidden, wanted = hidden_events(dataset, coder), set(codes)
    found: dict[str, KnownPerson] = {}
    for event in candidates.events_with_people(dataset.store, codes):
        for row in people_in(event.values) if event.number not in hidden else ():
            if row.code and not wanted.isdisjoint(row.codes):
                earlier = found[row.code].events if row.code in found else ()
                known = KnownPerson(row.code, describe(row), row, (*earlier, event))
                found |= dict.fromkeys(row.codes, known)
    return found


def keep_apart(dataset: Dataset, coder: str, one: int | str, other: int | str) -> None:
    """Two event numbers, or two people's codes, are not the same."""
    with action(dataset, coder, f"keep {one} and {other} apart") as keeping:
        if isinstance(one, str) and isinstance(other, str):
            separate_people(keeping, one, other)
        else:
            dismiss(keeping, pair_subject(one, other))


def pair_subject(one: int | str, other: int | str) -> str:
    return " and ".join(sorted(map(str, (one, other))))


def dismiss(doing: DatasetAction, subject: str) -> None:
    make_dismissible(doing.dataset.store, subject)
    doing.set("dismissed", (subject,), 1)


def follow_ups(dataset: Dataset, coder: str, today: date | None = None) -> list[Event]:
    """Latest first."""
    hidden, closed = hidden_events(dataset, coder), dismissed(dataset.store)
    return [
        event
        for event in overdue_plans(dataset.store, (today or date.today()).isoformat())
        if event.number not in hidden
        and _subject(event) not in closed
        and event.codebook in dataset.all_codebooks
    ]


def possible_outcomes(dataset: Dataset, coder: str, plan: Event) -> list[Event]:
    """Held or cancelled events that may be this plan, reported without a link to it."""
    codebook = with_team_tags(dataset.store, dataset.all_codebooks[plan.codebook])
    hidden = hidden_events(dataset, coder)
    return [
        match.event
        for match in find_matches(dataset, codebook, plan.values)
        if match.points >= _WORTH_A_LOOK
        and codebook.status(match.event.values) != "planned"
        and match.event.number not in hidden
    ]


def stop_following(dataset: Dataset, coder: str, plan: Event) -> None:
    """No news was found. It stays planned, and is never counted as held."""
    with action(dataset, coder, f"stop following up event {plan.number}") as closing:
        dismiss(closing, _subject(plan))


def _subject(plan: Event) -> str:
    return f"plan {plan.number}"
