"""Reading events, and keeping the cache of their values true."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from uuid import uuid4

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.dates import iso
from nightdesk.core.dataset.case_history import refresh_cases
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.event_values import (
    date_in,
    event_values,
    own_values,
    people_in,
    place_in,
)
from nightdesk.core.dataset.renames import Renames
from nightdesk.core.dataset.team_tags import with_team_tags
from nightdesk.core.dataset.victims import Identities
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Choice, Event, Place, Values
from nightdesk.core.store import Store, events, people
from nightdesk.core.store.events import (
    PERSON_TERM,
    CachedEvent,
    SourceReport,
    StaleEvent,
    cache_events,
    stale_events,
)

_AT_ONCE = 2000


def get_event(dataset: Dataset, reference: int | str) -> Event:
    """By number or UUID. The old id of a merged event gives the event that it went into."""
    store = dataset.store
    number = events.number_of(store, reference) if isinstance(reference, str) else reference
    event = events.surviving_event(store, number) if number else None
    if event is None:
        raise NightdeskError(f"There is no event {reference}.")
    return event


def ensure_event(dataset: Dataset, codebook: str, event_id: str | None) -> str:
    """The id to link a report to: the given one, made if it is not here yet, or a new one."""
    if event_id and (found := events.codebook_of(dataset.store, event_id)):
        if found != codebook:
            raise NightdeskError(f"Event {event_id} is among the {found}, not the {codebook}.")
        return event_id
    event_id = event_id or str(uuid4())
    dataset.store.insert("events", id=event_id, codebook=codebook)
    return event_id


def sources_of(dataset: Dataset, event: Event) -> list[SourceReport]:
    """The event's standing reports, oldest article first, under today's tags and people."""
    renames = Renames.load(dataset.store)
    codebook = dataset.all_codebooks.get(event.codebook)
    return [
        replace(source, report=replace(source.report, values=values, event_id=event.id))
        for source in events.sources_of(dataset.store, event.number)
        for values in [renames.apply(codebook, source.report.values)]
    ]


def telling_sources(sources: list[SourceReport]) -> list[SourceReport]:
    """Those that give an event its values: retracted articles do only where there is no other."""
    return [source for source in sources if not source.retracted] or sources


def values_if_linked(
    dataset: Dataset, event: Event, article_id: int, values: Values, stands: Iterable[str] = ()
) -> Values:
    """What the event, people aside, will come to once this article's report is part of it."""
    others = [each for each in sources_of(dataset, event) if each.article_id != article_id]
    others = [each for each in others if not each.retracted]
    reports = [(each.article_id, each.report.values) for each in others] + [(article_id, values)]
    choices = events.choices_of(dataset.store, event.number)
    choices |= dict.fromkeys(stands, Choice(article_id))
    codebook = with_team_tags(dataset.store, dataset.all_codebooks[event.codebook])
    return own_values(codebook, sorted(reports, key=lambda pair: pair[0]), choices)


def refresh_events(dataset: Dataset, numbers: Iterable[int]) -> None:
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


def _worked_out(
    codebook: Codebook, event: StaleEvent, sources: list[SourceReport], renames: Renames
) -> CachedEvent:
    """A retracted event keeps its values, to be found by, but no article counts for it."""
    telling = telling_sources(sources)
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
