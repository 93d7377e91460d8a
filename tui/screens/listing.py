"""Screens that are a table to pick from, or a page to read."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Generic, TypeVar

from textual.widget import Widget

from nightdesk.core.errors import NightdeskError
from nightdesk.tui.actions import Action, Click, distinct
from nightdesk.tui.guard import Weight
from nightdesk.tui.screens.base import Desk, DeskScreen
from nightdesk.tui.text import Part, joined, wrap
from nightdesk.tui.widgets.lines import Lines, Page, Pane
from nightdesk.tui.widgets.prompt import PICKS_SHOWN
from nightdesk.tui.widgets.table import Column, RowTable

Row = TypeVar("Row")
WHEEL_LINES = 3


class TableScreen(DeskScreen, Generic[Row]):
    """A row for each thing, with a cursor, and a pane below for more about the row under it."""

    heading: Part = ""
    columns: Sequence[Column] = (Column(),)
    when_empty = "Nothing here."
    detail_lines = 0
    """The detail pane's height, which is fixed so that the table does not jump. 0 is no pane."""
    fits_its_rows = False
    """A short table takes only the lines that it needs, and the detail pane all the rest."""
    can_mark = False

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.table: RowTable[Row] = RowTable(self.columns, self.cells)
        self.marked: set[int] = set()
        """By index. `reload` clears them, since they might then mean other rows."""
        self._above, self._detail = Lines(id="above"), Lines()
        self._pane = Pane(self._above, self.table, classes="main")
        self._detail_pane = Pane(self._detail, id="detail")
        self._is_loaded = False
        self._detail_of, self._detail_top, self._detail_below = 0, 0, 0
        """The row that the detail pane is about, and how many of its lines are out of sight."""
        self.is_detail_seen = False
        """Whether the last line about this row has been on the screen."""

    def load(self) -> Sequence[Row]:
        raise NotImplementedError

    def cells(self, row: Row) -> Sequence[Part]:
        """One for each column. It is called only for the rows in sight."""
        raise NotImplementedError

    def above(self, width: int) -> Iterable[Part]:
        """Lines over the table, in its pane."""
        return ()

    def detail(self, row: Row, width: int) -> Iterable[Part]:
        return ()

    def detail_heading(self, row: Row) -> Part:
        return ""

    @property
    def rows(self) -> Sequence[Row]:
        if not self._is_loaded:
            self.table.items, self._is_loaded = self.load(), True
            self.table.move(0)
        return self.table.items

    @property
    def row(self) -> Row:
        if not self.rows:
            raise NightdeskError(self.when_empty)
        return self.rows[self.table.cursor]

    @property
    def chosen(self) -> list[Row]:
        """The marked rows or, with none, the one under the cursor."""
        return [self.rows[index] for index in sorted(self.marked)] or [self.row]

    def reload(self) -> None:
        self._is_loaded = False
        self.marked.clear()
        self._detail_top, self.is_detail_seen = 0, False
        self.unsee()

    def move(self, step: int) -> None:
        self.go_to(self.table.cursor + step)

    def go_to(self, index: int) -> None:
        self.table.cursor = max(0, min(index, len(self.rows) - 1))

    def mark(self) -> None:
        if self.rows:
            self.marked ^= {self.table.cursor}
            self.move(1)

    def turn_detail(self, pages: int) -> None:
        """A line of the last page stays in sight."""
        self._scroll_detail(pages * max(1, self._detail.size.height - 1))

    def moves(self) -> list[Action]:
        """These have the same names in an input, so a `Prompt` can take them as its `actions`."""
        room = self.table.room
        steps = {"down": 1, "up": -1, "page_down": room, "page_up": -room}
        return [Action(name, partial(self.move, step)) for name, step in steps.items()]

    def actions(self) -> list[Action]:
        page_down = Action("mark", partial(self.move, self.table.room))
        mark = Action("mark", self.mark, "mark") if self.can_mark else page_down
        turns = {"detail_down": 1, "detail_up": -1} if self.detail_lines else {}
        detail = (Action(name, partial(self.turn_detail, pages)) for name, pages in turns.items())
        return [mark, *self.moves(), *detail, *super().actions()]

    def body(self) -> Iterable[Widget]:
        return self._pane, self._detail_pane

    def arrange_panes(self) -> None:
        width, height = self.app.size.width - 4, self.app.size.height
        self._detail_pane.display = bool(self.detail_lines and self.rows)
        self._detail_pane.styles.height = min(self.detail_lines, height // 2 - 2) + 2
        above = [each for part in self.above(width) for each in wrap(part, width)]
        self._above.styles.height = len(above)
        self._above.show(above)
        if self.fits_its_rows:
            self._fit(len(above))

    def _fit(self, lines_above: int) -> None:
        """An input takes its room from the detail pane, and on a small terminal all of it."""
        height, has_header = self.app.size.height, any(each.label for each in self.columns)
        needed = lines_above + has_header + len(self.rows) + 2
        shown = min(needed, height * 2 // 3, height - self.detail_lines - 5)
        has_room = not self.prompt or height - shown >= 3 + PICKS_SHOWN + 3 + 4
        self._detail_pane.display = bool(self.rows) and has_room
        self._detail_pane.styles.height = "1fr"
        self._pane.styles.height = shown if self._detail_pane.display else "1fr"

    def draw(self) -> None:
        rows, table = self.rows, self.table
        table.layout_of_columns, table.marked = self.columns, self.marked
        table.draw(self.when_empty)
        place = f"{table.cursor + 1:,} of {len(rows):,}" if rows else ""
        self._pane.label(self.heading, f"{len(self.marked)} marked · " * bool(self.marked) + place)
        if self.detail_lines and rows:
            self._draw_detail()

    def witness(self) -> Callable[[], None]:
        sight, is_at_end, painted = self._sight, not self._detail_below, super().witness()

        def saw() -> None:
            self.is_detail_seen |= is_at_end and sight is self._sight
            painted()

        return saw

    def clicked(self, click: Click) -> Action | None:
        """A click chooses a row, and another opens it, unless opening decides something."""
        index = self.table.index_at(click.at) if click.widget is self.table else None
        if index is None:
            return None
        if self.can_mark and click.at.x < 2:
            return Action("", partial(self.marked.symmetric_difference_update, {index}))
        if index != self.table.cursor:
            return Action("", partial(self.go_to, index))
        opening = (each for each in distinct(self.actions()) if each.name == "open")
        return next((each for each in opening if each.weight is Weight.PLAIN), None)

    def wheeled(self, widget: Widget, step: int) -> None:
        (self._scroll_detail if widget is self._detail else self.move)(step * WHEEL_LINES)

    def _scroll_detail(self, lines: int) -> None:
        self._detail_top = max(0, self._detail_top + lines)

    def _draw_detail(self) -> None:
        width, height = self._detail.size
        lines = [each for part in self.detail(self.row, width) for each in wrap(part, width)]
        if self._detail_of != self.table.cursor:
            self._detail_of, self._detail_top, self.is_detail_seen = self.table.cursor, 0, False
        hidden = max(0, len(lines) - height)
        top = self._detail_top = min(self._detail_top, hidden)
        self._detail_below = below = hidden - top
        self._detail.show(lines[top:])
        up, down = ("" if self.prompt else self.key(f"detail_{way}") for way in ("up", "down"))
        more = [f"↑ {top} more {up}" * bool(top), f"↓ {below} more {down}" * bool(below)]
        self._detail_pane.label(self.detail_heading(self.row), joined(" · ", map(str.strip, more)))


class PageScreen(DeskScreen):
    """Text that scrolls, in a titled pane."""

    heading: Part = ""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.page = Page(self.lay_out)
        """The one that the keys scroll. A screen with tabs sets it to that of the open tab."""
        self.pane = Pane(classes="main")

    def lay_out(self, width: int) -> Iterable[Part]:
        """Its lines. Any that is too long is wrapped."""
        raise NotImplementedError

    def content(self) -> Widget:
        """What the pane holds."""
        return self.page

    def reload(self) -> None:
        self.page.forget()
        self.unsee()

    def actions(self) -> list[Action]:
        return [
            Action("down", partial(self.page.move, 1), "down"),
            Action("up", partial(self.page.move, -1), "up"),
            Action("mark", partial(self.page.turn, 1), "page"),
            Action("page_down", partial(self.page.turn, 1)),
            Action("page_up", partial(self.page.turn, -1)),
            *super().actions(),
        ]

    def body(self) -> Iterable[Widget]:
        self.pane.compose_add_child(self.content())
        return [self.pane]

    def draw(self) -> None:
        self.pane.label(self.heading)
        self.page.draw()

    def wheeled(self, widget: Widget, step: int) -> None:
        self.page.move(step * WHEEL_LINES)
