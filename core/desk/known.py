"""What the dataset already knows that bears on the form, looked up once and not on every key."""

from collections.abc import Callable, Collection, Hashable, Mapping
from functools import partial
from typing import Any, TypeVar

import msgspec

from nightdesk.core.codebook import Codebook, Context, Field, PlaceKind, TagsKind
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.event_values import place_in
from nightdesk.core.dataset.events import get_event, values_if_linked
from nightdesk.core.dataset.matching import Matcher, Matches, Namesake, Traits, likeness
from nightdesk.core.dataset.renames import retired_tags, tag_fields, with_team_tags
from nightdesk.core.dataset.search import Search
from nightdesk.core.desk.evidence import Evidence
from nightdesk.core.desk.form import Entry, Form
from nightdesk.core.errors import NightdeskError
from nightdesk.core.places.locations import parse_location
from nightdesk.core.records import Article, Event, Person, Value, Values
from nightdesk.core.store.candidates import events_numbered, events_of_story, latest_events
from nightdesk.core.store.search import events_reported_in
from nightdesk.core.store.tags import team_tags, term_counts

Found = TypeVar("Found")
RECENT_EVENTS = 300
LIKELY_IN_STORY = 4
"""Within one story fewer points will do: a town and a cause, say, without the day."""


class Known:
    """The dataset's events, people and codebooks, as they bear on one article's form."""

    def __init__(self, dataset: Dataset, coder: str, article: Article, evidence: Evidence) -> None:
        self.dataset = dataset
        self.coder = coder
        self.article = article
        self.codebooks: Mapping[str, Codebook] = dataset.codebooks
        self.evidence = evidence
        self._found: dict[Hashable, Any] = {}
        self._matcher = Matcher(dataset)
        self._linked: tuple[tuple[Entry, ...], set[str]] | None = None

    def forget(self) -> None:
        """Somebody else has written to the database."""
        self._found.clear()
        self._matcher, self._linked = Matcher(self.dataset), None

    def codebook(self, entry: Entry) -> Codebook:
        stored = self.dataset.all_codebooks[entry.codebook]
        return self.once(
            ("codebook", entry.codebook), lambda: with_team_tags(self.dataset.store, stored)
        )

    def event(self, reference: int | str | None) -> Event | None:
        def find() -> Event | None:
            try:
                return get_event(self.dataset, reference) if reference else None
            except NightdeskError:
                return None

        return self.once(("event", reference), find)

    def matches(self, entry: Entry) -> Matches:
        key = ("matches", entry.codebook, msgspec.json.encode(entry.values))
        return self.once(key, lambda: self._matcher.matches(self.codebook(entry), entry.values))

    def story_events(self) -> list[Event]:
        """Those that other articles of this one's story report, latest first."""
        store, article_id = self.dataset.store, self.article.id
        return self.once("story", lambda: events_of_story(store, article_id, self.coder))

    def story_matches(self, entry: Entry) -> list[Event]:
        """Those of the story's events that agree with the entry as far as it goes, likest first."""

        def find() -> list[Event]:
            codebook = self.codebook(entry)
            ours = Traits(codebook, entry.values)
            points = [
                (ours.likeness(theirs), event)
                for event in self.story_events()
                if event.codebook == entry.codebook
                for theirs in [self.once(event.id, partial(Traits, codebook, event.values))]
                if not ours.contradicts(theirs, by_venue=False)  # one venue has many names
            ]
            points.sort(key=lambda pair: -pair[0])
            return [event for likeness, event in points if likeness >= LIKELY_IN_STORY]

        if not self.story_events():
            return []
        return self.once(("story", entry.codebook, msgspec.json.encode(entry.values)), find)

    def linked_events(self, form: Form) -> set[str]:
        """The ids of the events that the form's entries are. Every entry asks, on every key."""
        if self._linked is None or self._linked[0] is not form.entries:
            events = (self.event(entry.event_id) for entry in form.entries)
            self._linked = form.entries, {event.id for event in events if event}
        return self._linked[1]

    def found_by(self, typed: str, entry: Entry) -> list[Event]:
        """The latest events that a search for these words finds, the most like the entry first."""
        search = self.once("search", lambda: Search(self.dataset, self.coder))
        numbers = search.events(typed, entry.codebook)[:RECENT_EVENTS]
        found, codebook = events_numbered(self.dataset.store, numbers), self.codebook(entry)
        return sorted(
            found.values(),
            key=lambda event: (-likeness(codebook, entry.values, event.values), -event.number),
        )

    def namesakes(self, person: Person) -> list[Namesake]:
        key = ("namesakes", person.values.get("name"))
        return self.once(key, lambda: self._matcher.namesakes(person))

    def outcome(self, entry: Entry) -> Values:
        """The values that the entry's event will end up with."""
        event = self.event(entry.event_id)
        if event is None:
            return entry.values
        return self.once(
            ("outcome", event.id, entry.stands, msgspec.json.encode(entry.values)),
            lambda: values_if_linked(
                self.dataset, event, self.article.id, entry.values, entry.stands
            ),
        )

    def recent_values(self, entry: Entry, field: Field) -> list[Value]:
        """The values that the team has given this field lately, latest first."""

        def find() -> list[Value]:
            # This article's own events may be the partner's side of a blind coding.
            own = events_reported_in(self.dataset.store, [self.article.id])
            return recent_values(self.dataset, self.codebook(entry), field, leaving_out=own)

        return self.once(("recent", entry.codebook, field.name), find)

    def context(self, entry: Entry, field: Field) -> Context:
        """What typed input is read against."""
        codebook, article = self.codebook(entry), self.article
        if isinstance(field.kind, TagsKind):
            return self.once(("tags", entry.codebook), lambda: tag_context(self.dataset, codebook))
        near = None
        if isinstance(field.kind, PlaceKind):
            near = (
                parse_location(article.town) if article.town else place_in(codebook, entry.values)
            )
        return Context(
            today=article.published or article.crawled,
            planned=codebook.status(entry.values) != "held",
            near=near,
        )

    def once(self, key: Hashable, find: Callable[[], Found]) -> Found:
        if key not in self._found:
            self._found[key] = find()
        found: Found = self._found[key]
        return found


def recent_values(
    dataset: Dataset, codebook: Codebook, field: Field, leaving_out: Collection[int] = ()
) -> list[Value]:
    latest = latest_events(dataset.store, codebook.name, RECENT_EVENTS)
    events = (event for event in latest if event.number not in leaving_out)
    values = dict.fromkeys(each.values[field.name] for each in events if field.name in each.values)
    retired = retired_tags(dataset.store)
    return [value for value in values if retired.isdisjoint(field.kind.terms(value))]


def tag_context(dataset: Dataset, codebook: Codebook) -> Context:
    store = dataset.store
    used = [tag for field in tag_fields(codebook) for tag in term_counts(store, field)]
    return Context(
        tags=list(dict.fromkeys([*used, *team_tags(store)])), retired=retired_tags(store)
    )
