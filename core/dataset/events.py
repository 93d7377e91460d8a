"""Reading events with their reports, and keeping the cache of their values true."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from uuid import uuid4

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.codebook.dates import iso
from nightdesk.core.dataset.base import BaseDataset
from nightdesk.core.dataset.case_history import (
    Status,
    counted_histories,
    refresh_cases,
    status_after,
)
from nightdesk.core.dataset.event_values import (
    date_in,
    event_values,
    own_values,
    people_in,
    place_in,
)
from nightdesk.core.dataset.renames import Renames, with_team_tags
from nightdesk.core.dataset.victims import Identities
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Choice, Event, Person, Place, Record, Ruling, Value, Values
from nightdesk.core.store import Store, events, people
from nightdesk.core.store.events import (
    PERSON_TERM,
    CachedEvent,
    SourceReport,
    StaleEvent,
    cache_events,
    choices_of,
    stale_events,
)
from nightdesk.core.store.rulings import reports_made_since, ruling_on
from nightdesk.core.store.search import blind_articles, events_reported_in

_AT_ONCE = 2000


def get_event(dataset: BaseDataset, reference: int | str) -> Event:
    """By number or UUID. The old id of a merged event gives the event that it went into."""
    store = dataset.store
    number = events.number_of(store, reference) if isinstance(reference, str) else reference
    event = events.surviving_event(store, number) if number else None
    if event is None:
        raise NightdeskError(f"There is no event {reference}.")
    return event


def ensure_event(dataset: BaseDataset, codebook: str, event_id: str | None) -> str:
    """The id to link a report to: the given one, made if it is not here yet, or a new one."""
    if event_id and (found := events.codebook_of(dataset.store, event_id)):
        if found != codebook:
            raise NightdeskError(f"Event {event_id} is among the {found}, not the {codebook}.")
        return event_id
    event_id = event_id or str(uuid4())
    dataset.store.insert("events", id=event_id, codebook=codebook)
    return event_id


def sources_of(dataset: BaseDataset, event: Event) -> list[SourceReport]:
    """The event's standing reports, oldest article first, under today's tags and people."""
    renames = Renames.load(dataset.store)
    codebook = dataset.all_codebooks.get(event.codebook)
    return [
        replace(source, report=replace(source.report, values=values, event_id=event.id))
        for source in events.sources_of(dataset.store, event.number)
        for values in [renames.apply(codebook, source.report.values)]
    ]


def values_if_linked(
    dataset: BaseDataset, event: Event, article_id: int, values: Values, stands: Iterable[str] = ()
) -> Values:
    """What the event, people aside, will come to once this article's report is part of it."""
    others = [each for each in sources_of(dataset, event) if each.article_id != article_id]
    others = [each for each in others if not each.retracted]
    reports = [(each.article_id, each.report.values) for each in others] + [(article_id, values)]
    choices = events.choices_of(dataset.store, event.number)
    choices |= dict.fromkeys(stands, Choice(article_id))
    codebook = with_team_tags(dataset.store, dataset.all_codebooks[event.codebook])
    return own_values(codebook, sorted(reports, key=lambda pair: pair[0]), choices)


def refresh_events(dataset: BaseDataset, numbers: Iterable[int]) -> None:
    """Work these events out again. Call it inside the transaction that changed their reports."""
    store = dataset.store
    if not (stale := stale_events(store, numbers)):
        return
    renames = Renames.load(store)
    codebooks = {name: with_team_tags(store, book) for name, book in dataset.all_codebooks.items()}
    numbers = [event.number for event in stale]
    victims = set(events.people_in_events(store, numbers))
    for start in range(0, len(stale), _AT_ONCE):
        group = stale[start : start + _AT_ONCE]
        sources = events.sources_by_event(store, (e.number for e in group if not e.is_merged))
        worked_out = [
            _worked_out(codebook, event, sources[event.number], renames)
            if event.number in sources
            else CachedEvent(event.number)
            for event in group
            for codebook in [codebooks.get(event.codebook) or dataset.codebook(event.codebook)]
        ]
        cache_events(store, worked_out)
    if victims := victims.union(events.people_in_events(store, numbers)):
        refresh_cases(dataset, victims)


def hidden_events(dataset: BaseDataset, coder: str) -> set[int]:
    """The events that the partner has coded from an article which this coder is to code blind.

    An event is hidden whole, since any of its values may come from that coding.
    """
    return events_reported_in(dataset.store, blind_articles(dataset.store, coder))


class ReportedValue(Record, frozen=True):
    """One value for a field, and the articles that give it."""

    value: Value
    article_ids: tuple[int, ...]


class EventDetails(Record, frozen=True):
    """An event with every report of it, and where those disagree."""

    codebook: Codebook
    event: Event
    sources: list[SourceReport]
    choices: dict[str, Choice]
    ruling: Ruling | None
    reports_since_ruling: int
    """They may say what the team did not know of when it ruled."""
    cases: dict[str, list[Status]]
    """By the code of each of its people, where their case stands now."""

    def status(self, person: Person) -> list[Status]:
        return self.cases.get(person.code or "", [])

    def versions(self, field: Field) -> list[ReportedValue]:
        """The commonest first. More than one is a disagreement; a silent report is none."""
        found: dict[Hashable, ReportedValue] = {}
        for source in _telling_sources(self.sources):
            if (value := source.report.values.get(field.name)) is not None:
                identity = field.kind.identity(value)
                earlier = found.get(identity, ReportedValue(value, ()))
                found[identity] = ReportedValue(
                    earlier.value, (*earlier.article_ids, source.article_id)
                )
        return sorted(found.values(), key=lambda version: -len(version.article_ids))

    def departures(self, source: SourceReport) -> list[Field]:
        """The fields for which this report gives something other than the event's value."""
        values = source.report.values
        return [
            field
            for field in self.codebook.fields
            if field.name in values
            and not field.kind.same(values[field.name], self.event.values.get(field.name))
        ]


def event_details(dataset: BaseDataset, coder: str, number: int) -> EventDetails:
    """By its number. It is refused while this coder has one of its articles to code blind."""
    with dataset.store.read():
        event = get_event(dataset, number)
        if event.number in hidden_events(dataset, coder):
            raise NightdeskError(
                f"Event {number} is hidden until you have coded one of its articles blind."
            )
        ruling, sources = ruling_on(dataset.store, event.number), sources_of(dataset, event)
        reports = [each.report_id for each in sources]
        histories = counted_histories(dataset, [row.code or "" for row in people_in(event.values)])
        return EventDetails(
            with_team_tags(dataset.store, dataset.codebook(event.codebook)),
            event,
            sources,
            choices_of(dataset.store, event.number),
            ruling,
            reports_made_since(dataset.store, reports, ruling.made) if ruling else 0,
            {code: status_after(steps) for code, steps in histories.items()},
        )


def _telling_sources(sources: list[SourceReport]) -> list[SourceReport]:
    """Those that give an event its values: retracted articles do only where there is no other."""
    return [source for source in sources if not source.retracted] or sources


def _worked_out(
    codebook: Codebook, event: StaleEvent, sources: list[SourceReport], renames: Renames
) -> CachedEvent:
    """A retracted event keeps its values, to be found by, but no article counts for it."""
    telling = _telling_sources(sources)
    is_unsourced = telling[0].retracted
    verdict = "retracted" if is_unsourced and event.verdict != "verified" else event.verdict
    counted = [] if verdict == "retracted" else telling
    reports = [(each.article_id, renames.apply(codebook, each.report.values)) for each in telling]
    choices, told = event.choices, [values for _, values in reports]
    if own := {name: each.value for name, each in choices.items() if each.value is not None}:
        told.append(own := renames.apply(codebook, own))
        choices = choices | {name: Choice(value=value) for name, value in own.items()}
    if codes := {row.code for values in told for row in people_in(values) if row.code}:
        identities = _identities(renames.store, codes, [each.report_id for each in sources])
        values = event_values(codebook, reports, choices, identities)
    else:
        values = own_values(codebook, reports, choices)
    date = date_in(codebook, values)
    terms = [
        (field.name, term)
        for field in codebook.fields
        if field.name in values
        for term in field.kind.terms(values[field.name])
    ]
    return CachedEvent(
        event.number,
        values,
        articles=sum({each.article_id: 1 + each.copies for each in counted}.values()),
        status=codebook.status(values),
        date=iso(date) if date else None,
        place=place_in(codebook, values) or Place(),
        terms=terms + [(PERSON_TERM, code) for row in people_in(values) for code in row.codes],
        verdict=verdict,
        on_retracted_articles=is_unsourced,
    )


def _identities(store: Store, codes: Collection[str], report_ids: Collection[int]) -> Identities:
    names: defaultdict[str, list[str]] = defaultdict(list)
    for code, name in people.names_elsewhere(store, codes, report_ids):
        names[code].append(name)
    apart: defaultdict[str, list[str]] = defaultdict(list)
    among: defaultdict[str, list[str]] = defaultdict(list)
    for one, other, ruling in people.pair_rulings(store, codes):
        for ruled in (apart, among) if ruling == people.AMONG else (apart,):
            ruled[one].append(other)
            ruled[other].append(one)
    return Identities({*names, *people.given_codes(store, codes)}, apart, among, names)
