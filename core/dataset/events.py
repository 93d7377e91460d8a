"""Reading events, and keeping the cache of their values true."""

from collections.abc import Iterable
from uuid import uuid4

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.dates import iso
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.event_values import date_in, event_values, people_in, place_in
from nightdesk.core.dataset.renames import Renames
from nightdesk.core.dataset.team_tags import with_team_tags
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Choice, Event, Place, Values
from nightdesk.core.store import events
from nightdesk.core.store.events import PERSON_TERM, Source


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
    if event_id and events.number_of(dataset.store, event_id):
        if (found := get_event(dataset, event_id).codebook) != codebook:
            raise NightdeskError(f"Event {event_id} is among the {found}, not the {codebook}.")
        return event_id
    event_id = event_id or str(uuid4())
    dataset.store.insert("events", id=event_id, codebook=codebook)
    return event_id


def sources_of(dataset: Dataset, event: Event, renames: Renames | None = None) -> list[Source]:
    """The event's standing reports, oldest article first, under today's tags and people."""
    renames = renames or Renames.load(dataset.store)
    codebook = dataset.all_codebooks.get(event.codebook)
    return [
        replace(source, report=replace(source.report, values=values, event_id=event.id))
        for source in events.sources_of(dataset.store, event.number)
        for values in [renames.apply(codebook, source.report.values)]
    ]


def values_if_linked(
    dataset: Dataset, event: Event, article_id: int, values: Values, stands: Iterable[str] = ()
) -> Values:
    """What the event will come to once this article's report is part of it."""
    others = [each for each in sources_of(dataset, event) if each.article_id != article_id]
    reports = [(each.article_id, each.report.values) for each in others] + [(article_id, values)]
    choices = events.choices_of(dataset.store, event.number)
    choices |= dict.fromkeys(stands, Choice(article_id))
    codebook = with_team_tags(dataset.store, dataset.all_codebooks[event.codebook])
    return event_values(codebook, sorted(reports, key=lambda pair: pair[0]), choices)


def refresh_events(dataset: Dataset, numbers: Iterable[int]) -> None:
    """Work these events out again. Call it inside the transaction that changed their reports."""
    store = dataset.store
    renames = Renames.load(store)
    surviving = {}
    for number in numbers:
        event = get_event(dataset, number)
        surviving[event.number] = event
        if event.number != number:
            events.hide_event(store, number)
    for event in surviving.values():
        if sources := sources_of(dataset, event, renames):
            _cache(dataset, event, sources, renames)
        else:
            events.hide_event(store, event.number)


def _cache(dataset: Dataset, event: Event, sources: list[Source], renames: Renames) -> None:
    codebook = _codebook_of(dataset, event)
    if len(sources) > 1:  # only combining asks which tags are opposites
        codebook = with_team_tags(dataset.store, codebook)
    reports = [(source.article_id, source.report.values) for source in sources]
    choices = events.choices_of(dataset.store, event.number)
    values = renames.apply(codebook, event_values(codebook, reports, choices))
    articles = sum({source.article_id: 1 + source.copies for source in sources}.values())
    date = date_in(codebook, values)
    terms = [
        (field.name, term)
        for field in codebook.fields
        if field.name in values
        for term in field.kind.terms(values[field.name])
    ]
    events.cache_event(
        dataset.store,
        replace(event, values=values, articles=articles),
        status=codebook.status(values),
        date=iso(date) if date else None,
        place=place_in(codebook, values) or Place(),
        terms=terms + [(PERSON_TERM, row.code) for row in people_in(values) if row.code],
    )


def _codebook_of(dataset: Dataset, event: Event) -> Codebook:
    if event.codebook not in dataset.all_codebooks:
        raise NightdeskError(
            f"Event {event.number} needs the codebook {event.codebook!r}. "
            f"Put codebooks/{event.codebook}.toml back beside the database."
        )
    return dataset.all_codebooks[event.codebook]
