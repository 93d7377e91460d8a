"""What the dataset leaves open: events and people that may be stored twice, and overdue plans."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Generic, TypeVar

from nightdesk.core.dataset import Dataset, loose_ends
from nightdesk.core.dataset.corrections import edit_event, merge_events, merge_people
from nightdesk.core.dataset.event_values import place_in
from nightdesk.core.dataset.events import get_event
from nightdesk.core.dataset.loose_ends import (
    EventPair,
    PeoplePair,
    follow_ups,
    keep_apart,
    possible_outcomes,
    stop_following,
)
from nightdesk.core.records import Event
from nightdesk.core.store.articles import headings
from nightdesk.core.store.events import sources_of
from nightdesk.tui.actions import Action, link_to
from nightdesk.tui.guard import Weight
from nightdesk.tui.screens.base import Desk, Job
from nightdesk.tui.screens.listing import TableScreen
from nightdesk.tui.text import Part, fit, line, wrap
from nightdesk.tui.themes import KEY, PEOPLE, QUIET, STRONG
from nightdesk.tui.widgets.events import (
    event_heading,
    event_line,
    person_line,
    side_by_side,
    two_headings,
)
from nightdesk.tui.widgets.table import Column

Row = TypeVar("Row")
OUTCOMES = {"held": "it was held", "cancelled": "it was cancelled"}
MOST_REPORTED = 3


class _RulingScreen(TableScreen[Row], Generic[Row]):
    """Its keys decide what the detail pane shows, so none counts until that has been painted."""

    def go_to(self, index: int) -> None:
        before = self.table.cursor
        super().go_to(index)
        if self.table.cursor != before:
            self.unsee()

    def show_event(self, number: int) -> None:
        self.desk.go_to.event(number)


class _PairsScreen(_RulingScreen[Row], Generic[Row]):
    """The pairs are found once, off the screen. What is settled then drops out as it is reached."""

    when_empty = "Looking…"

    def __init__(self, desk: Desk, find: Callable[[Dataset, str], list[Row]]) -> None:
        super().__init__(desk)
        self.found: list[Row] = []
        Job(desk).start(self.when_empty, lambda own: find(own, self.sitting.coder), self._take)

    def detail_heading(self, row: Row) -> Part:
        return "Are these the same?"

    def verdicts(
        self, merge: Callable[[], None], part: Callable[[], None], show: Callable[[], None]
    ) -> list[Action]:
        merge, part = (partial(self._once_seen, each) for each in (merge, part))
        has_pair = bool(self.rows)
        return [
            Action(
                "merge", merge, "the same: merge" * has_pair, Weight.DECIDING, "merge these two"
            ),
            Action(
                "remove", part, "not the same" * has_pair, Weight.DECIDING, "keep these two apart"
            ),
            Action("undo", self.undo, "undo", Weight.REACHING),
            Action("open", show, "open" * has_pair, words="open the newer one's event"),
        ]

    def _once_seen(self, decide: Callable[[], None]) -> None:
        if self.is_detail_seen or not self.rows:
            decide()
            return
        self.turn_detail(1)
        self.unsee()
        self.desk.say("Here is more of the two. Decide once you have seen it all.")

    def _take(self, found: list[Row]) -> None:
        self.found, self.when_empty = found, "No likely duplicates."
        self.reload()


class DuplicateEventsScreen(_PairsScreen[EventPair]):
    heading = "Likely duplicate events"
    columns = (Column("event", right=True), Column("and", right=True), Column("", grows=True))
    detail_lines = 12

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, loose_ends.duplicate_events)

    def load(self) -> Sequence[EventPair]:
        return loose_ends.unsettled_events(self.dataset, self.sitting.coder, self.found)

    def cells(self, row: EventPair) -> Sequence[Part]:
        older = event_line(self.dataset, get_event(self.dataset, row.older))
        return (str(row.older), QUIET), (str(row.newer), QUIET), older

    def detail(self, row: EventPair, width: int) -> Iterator[Part]:
        store = self.dataset.store
        older, newer = (get_event(self.dataset, each) for each in (row.older, row.newer))
        yield from two_headings(
            (event_heading(older), STRONG), (event_heading(newer), STRONG), width
        )
        codebook = self.dataset.codebook(older.codebook)
        yield from side_by_side(codebook, older.values, newer.values, width)
        for event in (older, newer):
            first = [each.article_id for each in sources_of(store, event.number)[:1]]
            for number, (title, _) in headings(store, first).items():
                yield fit((f"{event.number} is from #{number}  {title}", QUIET), width)

    def actions(self) -> list[Action]:
        own = self.verdicts(self._merge, self._part, lambda: self.show_event(self.row.newer))
        return [*own, *super().actions()]

    def _merge(self) -> None:
        pair = self.row
        merge_events(self.dataset, self.sitting.coder, pair.newer, pair.older)
        self.done(f"Merged event {pair.newer} into {pair.older}.")

    def _part(self) -> None:
        pair = self.row
        keep_apart(self.dataset, self.sitting.coder, pair.older, pair.newer)
        self.done(f"Events {pair.older} and {pair.newer} are kept apart.")


class DuplicatePeopleScreen(_PairsScreen[PeoplePair]):
    heading = "Likely duplicate people"
    columns = (Column("known first as"), Column("and later as", grows=True))
    detail_lines = 10

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, loose_ends.duplicate_people)

    def load(self) -> Sequence[PeoplePair]:
        return loose_ends.unsettled_people(self.dataset, self.found)

    def cells(self, row: PeoplePair) -> Sequence[Part]:
        return (row.older.name, PEOPLE), (row.newer.name, PEOPLE)

    def detail(self, row: PeoplePair, width: int) -> Iterator[Part]:
        for known in (row.older, row.newer):
            if field := self.dataset.codebook(known.events[0].codebook).people_field:
                yield fit(person_line(field, known.person).stylize(STRONG), width)
            for event in known.events[:2]:
                about = line((f"  event {event.number}  ", QUIET), event_line(self.dataset, event))
                yield from wrap(about, width, 4)[:2]

    def actions(self) -> list[Action]:
        own = self.verdicts(
            self._merge, self._part, lambda: self.show_event(self.row.newer.events[0].number)
        )
        return [*own, *super().actions()]

    def _merge(self) -> None:
        merge_people(self.dataset, self.sitting.coder, self.row.newer.code, self.row.older.code)
        self.done("They now count once.")

    def _part(self) -> None:
        keep_apart(self.dataset, self.sitting.coder, self.row.older.code, self.row.newer.code)
        self.done("They are kept apart.")


class FollowUpsScreen(_RulingScreen[Event]):
    """Planned events whose day has passed with no report that they took place."""

    heading = "Planned, and not yet reported"
    when_empty = "No planned event is overdue."
    columns = (Column("event", right=True), Column("", grows=True))
    detail_lines = len(OUTCOMES) + MOST_REPORTED

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._reported: dict[int, list[Event]] = {}
        """For each plan, as first found, so that a digit takes what the coder saw."""

    def load(self) -> Sequence[Event]:
        self._reported.clear()
        return follow_ups(self.dataset, self.sitting.coder)

    def cells(self, row: Event) -> Sequence[Part]:
        return (str(row.number), QUIET), event_line(self.dataset, row)

    def detail_heading(self, row: Event) -> Part:
        return f"What became of event {row.number}?"

    def detail(self, row: Event, width: int) -> Iterator[Part]:
        keys = self.desk.keymap.keys("list", "option")
        for nth, (key, (label, _)) in enumerate(zip(keys, self._answers(row), strict=False)):
            yield fit(line((key, KEY), " ", label).stylize(link_to("option", nth)), width)

    def actions(self) -> list[Action]:
        answers = self._answers(self.row) if self.rows else []
        return [
            Action("remove", self._give_up, "no news", Weight.DECIDING, "stop following it up"),
            Action("filter", self._search, "search its town", words="search its town"),
            Action("undo", self.undo, "undo", Weight.REACHING),
            Action("open", lambda: self.show_event(self.row.number), "open"),
            *(
                Action("option", partial(self._answer, take), "", Weight.DECIDING, words.plain, nth)
                for nth, (label, take) in enumerate(answers)
                for words in [line(label)]
            ),
            *super().actions(),
        ]

    def _answers(self, plan: Event) -> list[tuple[Part, Callable[[], None]]]:
        if plan.number not in self._reported:
            self._reported[plan.number] = possible_outcomes(self.dataset, self.sitting.coder, plan)
        return [
            *((words, partial(self._set_status, plan, name)) for name, words in OUTCOMES.items()),
            *(
                (
                    line(f"it is {event_heading(event)}  ", event_line(self.dataset, event)),
                    partial(self._merge, plan, event),
                )
                for event in self._reported[plan.number][:MOST_REPORTED]
            ),
        ]

    def _answer(self, take: Callable[[], None]) -> None:
        try:
            take()
        finally:  # a refusal means that the partner has changed the plan
            self.reload()

    def _set_status(self, plan: Event, outcome: str) -> None:
        if status := self.dataset.codebook(plan.codebook).status_field:
            edit_event(self.dataset, self.sitting.coder, plan, status.name, outcome)
            self.desk.say(f"Event {plan.number} was {outcome}.")

    def _merge(self, plan: Event, event: Event) -> None:
        merge_events(self.dataset, self.sitting.coder, plan.number, event.number)
        self.desk.say(f"Merged event {plan.number} into {event.number}.")

    def _give_up(self) -> None:
        plan = self.row
        stop_following(self.dataset, self.sitting.coder, plan)
        self.done(f"Event {plan.number} stays planned, and is off this list.")

    def _search(self) -> None:
        place = place_in(self.dataset.codebook(self.row.codebook), self.row.values)
        self.desk.go_to.search(f"{place.city} " if place and place.city else "")
