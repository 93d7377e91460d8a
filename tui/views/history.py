"""Who did what to an article or an event, and what each of them recorded."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from nightdesk.core.dataset.history import changes_shown, history_of
from nightdesk.core.store.changesets import Changeset, Subject
from nightdesk.tui.lines import Line, line, padded, wrap
from nightdesk.tui.panes.heading import when
from nightdesk.tui.styles import QUIET
from nightdesk.tui.views.listing import ListView

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell


class HistoryView(ListView[Changeset]):
    when_empty = "Nobody has changed it yet."

    def __init__(self, shell: "Shell", subject: Subject, number: int) -> None:
        super().__init__(shell)
        self.title = f"History of {subject} {number}"
        self._subject, self._number = subject, number

    def load(self) -> Sequence[Changeset]:
        return history_of(self.dataset, self._subject, self._number)

    def describe(self, row: Changeset, width: int) -> Line:
        verb = {"undo": "undo: ", "redo": "redo: "}.get(row.kind, "")
        return line(
            (padded(when(row.made), 12), QUIET), padded(row.coder, 10), f" {verb}{row.description}"
        )

    def detail(self, row: Changeset, width: int) -> list[Line]:
        shown = changes_shown(self.dataset, row, self._subject, self._number)
        return [each for text in shown for each in wrap(line(f" {text}"), width, 10)]

    def hints(self) -> list[tuple[str, str]]:
        return super().hints()[1:]
