"""People who may be stored twice, with what is known of each."""

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.corrections import merge_people
from nightdesk.core.dataset.duplicates import (
    PeoplePair,
    duplicate_people,
    keep_apart,
    unsettled_people,
)
from nightdesk.tui.lines import Line, line, wrap
from nightdesk.tui.panes.events import event_text
from nightdesk.tui.panes.people import cell_text, grid_columns
from nightdesk.tui.styles import QUIET, STRONG
from nightdesk.tui.views.event import EventView
from nightdesk.tui.views.pairs import PairsView


class DuplicatePeopleView(PairsView[PeoplePair]):
    title = "Likely duplicate people"

    def find(self, dataset: Dataset) -> list[PeoplePair]:
        return duplicate_people(dataset, self.sitting.coder)

    def unsettled(self, pairs: list[PeoplePair]) -> list[PeoplePair]:
        return unsettled_people(self.dataset, pairs)

    def describe(self, row: PeoplePair, width: int) -> Line:
        return line(row.older.name, ("  and  ", QUIET), row.newer.name)

    def detail(self, row: PeoplePair, width: int) -> list[Line]:
        lines = []
        for known in (row.older, row.newer):
            field = self.dataset.all_codebooks[known.events[0].codebook].people_field
            cells = (
                cell_text(each, known.person) for each in (grid_columns(field) if field else ())
            )
            lines.append(line((f" {' · '.join(filter(None, cells))}", STRONG)))
            for event in known.events[:2]:
                text = f"   event {event.number}  {event_text(self.dataset, event)}"
                lines += wrap(line(text), width, 5)[:2]
        return lines

    def do_open(self) -> None:
        self.shell.push(EventView(self.shell, self.row.newer.events[0].number))

    def do_merge(self) -> None:
        pair = self.row
        merge_people(self.dataset, self.sitting.coder, pair.newer.code, pair.older.code)
        self.settled("They now count once.")

    def do_remove(self) -> None:
        keep_apart(self.dataset, self.sitting.coder, self.row.older.code, self.row.newer.code)
        self.settled("They are kept apart.")
