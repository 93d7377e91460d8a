"""The rows of the queue as text, and the narrow queue that stands beside the article."""

from collections.abc import Callable, Sequence
from itertools import chain, repeat
from typing import NamedTuple

from textual.content import Content
from textual.geometry import Offset

from nightdesk.core.dataset import Dataset
from nightdesk.core.desk.queue import Progress, Queue, QueueRow, State
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.text import counted
from nightdesk.tui.text import Part, line, spread
from nightdesk.tui.themes import GOOD, KEY, QUIET, UNSURE
from nightdesk.tui.widgets.lines import Lines

After = Callable[[float, Callable[[], object]], None]
READ_AFTER_SECONDS = 0.04
"""Once a decision is painted, and well before the guard lets another through."""

_STATES: dict[State, tuple[str, str, str]] = {
    # Its mark, its words where no coder's name stands in for them, and its style.
    "waiting": (" ", "", ""),
    "draft": ("+", "draft", UNSURE),
    "second": ("2", "second", UNSURE),
    "held": ("◆", "", "$people"),
    "asked": ("?", "", UNSURE),
    "done": ("✓", "", GOOD),
    "carried": ("=", "copy", GOOD),
    "skipped": ("–", "title", QUIET),
}
_ON_DESK = ("▸", "open", KEY)


class Listed(NamedTuple):
    """A row, with what it owes to its neighbours and to the desk."""

    row: QueueRow
    bracket: str
    """Its part of the bracket that joins the articles of a story."""
    is_on_desk: bool

    def mark(self) -> Part:
        mark, _, style = _ON_DESK if self.is_on_desk else _STATES[self.row.state]
        return mark, style

    def state(self) -> Content:
        _, words, style = _ON_DESK if self.is_on_desk else _STATES[self.row.state]
        return line(self.mark(), " ", (words or self.row.coder or "", style))

    def title(self) -> Content:
        style = KEY if self.is_on_desk else QUIET if self.row.is_done else ""
        return line((f"{self.bracket} ", "$key"), (self.row.title, style))

    def events(self, dataset: Dataset, *, is_brief: bool) -> Part:
        row = self.row
        if row.events is None:
            return "blind" if row.is_blind else "not read", QUIET
        found = [
            counted(row.events[name], codebook.noun)
            for name, codebook in dataset.all_codebooks.items()
            if row.events.get(name)
        ]
        if is_brief and len(found) > 1:
            found = [counted(sum(row.events.values()), "event")]
        return (", ".join(found), GOOD * row.is_done) if found else ("nothing", QUIET)


def listed(
    sitting: Sitting, queue: Queue, article_ids: Sequence[int], start: int, stop: int
) -> list[Listed]:
    """The rows for a stretch of a list of articles."""

    def bracket(index: int) -> str:
        before, after = (
            0 <= other < len(article_ids)
            and queue.stories[article_ids[other]] == queue.stories[article_ids[index]]
            for other in (index - 1, index + 1)
        )
        return " ╭╰│"[2 * before + after]

    on_desk = _on_desk(sitting)
    rows = enumerate(queue.rows(article_ids[start:stop]), start)
    return [Listed(row, bracket(index), row.article_id == on_desk) for index, row in rows]


class QueueList(Lines):
    """The articles round the one on the desk, a line each."""

    def __init__(self, sitting: Sitting, after: After, *, id: str | None = None) -> None:
        """`after` calls a function some seconds later, between two keys, and then draws."""
        super().__init__(id=id)
        self._sitting, self._after = sitting, after
        self._rows: list[Listed] = []
        self._read_for: tuple[Progress | None, int] = (None, 0)
        self._drawn: list[tuple[Listed, int]] = []

    def follow(self) -> None:
        """Call it at every drawing. It reads only after the paint, so that no key waits for it."""
        progress, height = self._read_for
        if progress is not self._sitting.progress or height != self.size.height:
            self._read_for = (self._sitting.progress, self.size.height)
            self.call_after_refresh(self._after, READ_AFTER_SECONDS, self._read)
        on_desk, width = _on_desk(self._sitting), self.size.width
        rows = [(e._replace(is_on_desk=e.row.article_id == on_desk), width) for e in self._rows]
        if rows != self._drawn:  # most keys change no row, and going on changes two
            earlier = chain(zip(self._drawn, self.lines, strict=True), repeat((None, line())))
            pairs = zip(rows, earlier, strict=False)
            self.show([text if row == old else _narrow(*row) for row, (old, text) in pairs])
            self._drawn = rows

    def article_at(self, at: Offset) -> int | None:
        return self._rows[at.y].row.article_id if 0 <= at.y < len(self._rows) else None

    def _read(self) -> None:
        sitting, height = self._sitting, self.size.height
        near = _on_desk(sitting) or next((each.row.article_id for each in self._rows), None)
        queue = Queue(sitting.dataset, sitting.coder, near, height)
        ids = list(queue.stories)
        here = ids.index(near) if near in ids else len(ids) // 2
        first = self._rows[0].row.article_id if self._rows else None
        top = ids.index(first) if first in ids else -height
        if not top <= here < top + height - height // 4:  # it scrolls far, and so seldom
            top = here - height // 4
        top = max(0, min(top, len(ids) - height))
        self._rows = listed(sitting, queue, ids, top, top + height)


def _on_desk(sitting: Sitting) -> int | None:
    return sitting.sheet.opened.article.id if sitting.sheet else None


def _narrow(each: Listed, width: int) -> Content:
    events = sum((each.row.events or {}).values())
    count = (f" {events or '':>2} ", GOOD * each.row.is_done)
    return spread(line(each.mark(), " ", each.title()), count, width)
