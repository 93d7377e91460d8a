"""An event with every report of it, and where those disagree."""

from collections.abc import Hashable

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.dataset.blind import hidden_events
from nightdesk.core.dataset.case_history import Status, counted_histories, status_after
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.event_values import people_in
from nightdesk.core.dataset.events import get_event, sources_of, telling_sources
from nightdesk.core.dataset.team_tags import with_team_tags
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Choice, Event, Person, Record, Ruling, Value
from nightdesk.core.store.events import SourceReport, choices_of
from nightdesk.core.store.rulings import reports_made_since, ruling_on


class Version(Record, frozen=True):
    """One value for a field, and the articles that give it."""

    value: Value
    article_ids: tuple[int, ...]


class Account(Record, frozen=True):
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

    def versions(self, field: Field) -> list[Version]:
        """The commonest first. More than one is a disagreement; a silent report is none."""
        found: dict[Hashable, Version] = {}
        for source in telling_sources(self.sources):
            if (value := source.report.values.get(field.name)) is not None:
                identity = field.kind.identity(value)
                earlier = found.get(identity, Version(value, ()))
                found[identity] = Version(earlier.value, (*earlier.article_ids, source.article_id))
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


def account_of(dataset: Dataset, coder: str, number: int) -> Account:
    with dataset.store.read():
        event = get_event(dataset, number)
        if event.number in hidden_events(dataset, coder):
            raise NightdeskError(
                f"Event {number} is hidden until you have coded one of its articles blind."
            )
        ruling, sources = ruling_on(dataset.store, event.number), sources_of(dataset, event)
        reports = [each.report_id for each in sources]
        histories = counted_histories(dataset, [row.code or "" for row in people_in(event.values)])
        return Account(
            with_team_tags(dataset.store, dataset.codebook(event.codebook)),
            event,
            sources,
            choices_of(dataset.store, event.number),
            ruling,
            reports_made_since(dataset.store, reports, ruling.made) if ruling else 0,
            {code: status_after(steps) for code, steps in histories.items()},
        )
