"""Who did what to an article or an event, and what each of them recorded."""

from collections.abc import Iterator, Sequence
from functools import cache

from nightdesk.core.dataset.history import changes_shown, history_of
from nightdesk.core.store.changesets import Changeset, Subject
from nightdesk.tui.screens.base import Desk
from nightdesk.tui.screens.listing import TableScreen
from nightdesk.tui.text import Part, line, when, wrap
from nightdesk.tui.themes import ADDED, QUIET, REMOVED, UNSURE
from nightdesk.tui.widgets.table import Column

_SIDES = {"before": REMOVED, "after": ADDED}


class HistoryScreen(TableScreen[Changeset]):
    columns = (Column("when"), Column("who"), Column("what", grows=True))
    when_empty = "Nobody has changed it yet."
    detail_lines = 4
    fits_its_rows = True

    def __init__(self, desk: Desk, subject: Subject, number: int) -> None:
        super().__init__(desk)
        self.heading = f"History of {subject} {number}"
        self._subject, self._number = subject, number
        self._changes = cache(lambda row: changes_shown(self.dataset, row, subject, number))

    def load(self) -> Sequence[Changeset]:
        return history_of(self.dataset, self._subject, self._number)

    def cells(self, row: Changeset) -> Sequence[Part]:
        verb = f"{row.kind}: " if row.reverts else ""
        return (when(row.made), QUIET), row.coder, line((verb, UNSURE), row.description)

    def detail_heading(self, row: Changeset) -> Part:
        return "What changed"

    def detail(self, row: Changeset, width: int) -> Iterator[Part]:
        for text in self._changes(row) or [row.description]:
            side, space, rest = text.partition(" ")
            yield from wrap(line((side, _SIDES.get(side, "")), space, rest), width, 8)
