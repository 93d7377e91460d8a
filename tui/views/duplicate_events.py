"""Likely duplicate events, side by side."""

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.corrections import merge_events
from nightdesk.core.dataset.duplicates import (
    EventPair,
    duplicate_events,
    keep_apart,
    unsettled_events,
)
from nightdesk.core.dataset.events import get_event
from nightdesk.core.store.events import sources_of
from nightdesk.core.store.search import article_hits
from nightdesk.tui.lines import Line, line
from nightdesk.tui.panes.events import event_text, side_by_side
from nightdesk.tui.styles import QUIET
from nightdesk.tui.views.event import EventView
from nightdesk.tui.views.pairs import PairsView


class DuplicateEventsView(PairsView[EventPair]):
    title = "Likely duplicate events"

    def find(self, dataset: Dataset) -> list[EventPair]:
        return duplicate_events(dataset, self.sitting.coder)

    def unsettled(self, pairs: list[EventPair]) -> list[EventPair]:
        return unsettled_events(self.dataset, self.sitting.coder, pairs)

    def describe(self, row: EventPair, width: int) -> Line:
        older = get_event(self.dataset, row.older)
        return line((f"{row.older:>6} {row.newer:>6}  ", QUIET), event_text(self.dataset, older))

    def detail(self, row: EventPair, width: int) -> list[Line]:
        store = self.dataset.store
        older, newer = (get_event(self.dataset, each) for each in (row.older, row.newer))
        lines = list(side_by_side(self.dataset.all_codebooks[older.codebook], older, newer, width))
        for event in (older, newer):
            first = [each.article_id for each in sources_of(store, event.number)[:1]]
            for hit in article_hits(store, first):
                lines.append(line((f"   {event.number} is from #{hit.id}  {hit.title}", QUIET)))
        return lines

    def do_open(self) -> None:
        self.shell.push(EventView(self.shell, self.row.newer))

    def do_merge(self) -> None:
        pair = self.row
        merge_events(self.dataset, self.sitting.coder, pair.newer, pair.older)
        self.settled(f"Merged event {pair.newer} into {pair.older}.")

    def do_remove(self) -> None:
        pair = self.row
        keep_apart(self.dataset, self.sitting.coder, pair.older, pair.newer)
        self.settled(f"Events {pair.older} and {pair.newer} are kept apart.")
