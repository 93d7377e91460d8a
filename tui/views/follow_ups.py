"""Planned events whose day has passed with no report that they took place."""

from collections.abc import Sequence

from nightdesk.core.dataset.corrections import edit_event, merge_events
from nightdesk.core.dataset.event_values import place_in
from nightdesk.core.dataset.follow_ups import follow_ups, possible_outcomes, stop_following
from nightdesk.core.records import Event
from nightdesk.tui.guard import Weight
from nightdesk.tui.lines import Line, line
from nightdesk.tui.panes.events import event_heading, event_line, event_text
from nightdesk.tui.styles import KEY
from nightdesk.tui.views.event import EventView
from nightdesk.tui.views.listing import ListView
from nightdesk.tui.views.search import SearchView

OUTCOMES = {"held": "it was held", "cancelled": "it was cancelled"}
MOST_REPORTED = 3


class FollowUpsView(ListView[Event]):
    title = "Planned, and not yet reported"
    when_empty = "No planned event is overdue."
    weights = ListView.weights | dict.fromkeys(("option", "remove"), Weight.DECIDING)
    _offered: Sequence[str | Event] = ()
    """As last drawn, so that a number takes what the coder saw."""

    def load(self) -> Sequence[Event]:
        return follow_ups(self.dataset, self.sitting.coder)

    def describe(self, row: Event, width: int) -> Line:
        return event_line(self.dataset, row)

    def detail(self, row: Event, width: int) -> list[Line]:
        reported = possible_outcomes(self.dataset, self.sitting.coder, row)
        self._offered = [*OUTCOMES, *reported[:MOST_REPORTED]]
        labels = (
            OUTCOMES[each]
            if isinstance(each, str)
            else f"it is {event_heading(each)}  {event_text(self.dataset, each)}"
            for each in self._offered
        )
        keys = self.shell.keymap.keys("list", "option")
        return [line((f" {key} ", KEY), label) for key, label in zip(keys, labels, strict=False)]

    def hints(self) -> list[tuple[str, str]]:
        own = [("remove", "no news"), ("filter", "search its town"), ("undo", "undo")]
        return [*own, ("open", "open"), ("back", "close")]

    def do_open(self) -> None:
        self.shell.push(EventView(self.shell, self.row.number))

    def do_filter(self) -> None:
        place = place_in(self.dataset.all_codebooks[self.row.codebook], self.row.values)
        self.shell.push(SearchView(self.shell, f"{place.city} " if place and place.city else ""))

    def do_option(self, index: str) -> None:
        plan, coder = self.row, self.sitting.coder
        status = self.dataset.all_codebooks[plan.codebook].field_of_kind("status")
        try:
            for outcome in self._offered[int(index) :][:1]:
                if isinstance(outcome, Event):
                    merge_events(self.dataset, coder, plan.number, outcome.number)
                    self.shell.say(f"Merged event {plan.number} into {outcome.number}.")
                elif status:
                    edit_event(self.dataset, coder, plan, status.name, outcome)
                    self.shell.say(f"Event {plan.number} was {outcome}.")
        finally:
            self.refresh()

    def do_remove(self) -> None:
        plan = self.row
        stop_following(self.dataset, self.sitting.coder, plan)
        self.refresh()
        self.shell.say(f"Event {plan.number} stays planned, and is off this list.")
