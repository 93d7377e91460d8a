"""A table of any length. Textual's `DataTable` is given only the rows that are in sight."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from rich.measure import Measurement
from rich.segment import Segments
from rich.style import Style
from rich.text import Text
from textual.content import Content
from textual.geometry import Offset, Size
from textual.reactive import Reactive
from textual.widgets import DataTable

from nightdesk.tui.text import Part, fit, line, width_of
from nightdesk.tui.themes import KEY, QUIET
from nightdesk.tui.widgets.lines import Painter

Row = TypeVar("Row")
GAP = 2
NARROWEST = 6


@dataclass(frozen=True)
class Column:
    label: str = ""
    width: int | None = None
    """None fits what is in sight."""
    grows: bool = False
    """It takes the room that is left, and gives way first."""
    right: bool = False


class _CutText(Segments):
    """Already cut to its column. Rich would wrap and measure a `Text` again, at twice the cost."""

    def __rich_measure__(self, *_: object) -> Measurement:
        return Measurement(0, 0)


class RowTable(DataTable[_CutText], Painter, Generic[Row], can_focus=False):
    virtual_size = Reactive(Size(0, 0), layout=False)  # it never scrolls, so this moves nothing

    def __init__(
        self,
        columns: Sequence[Column],
        cells: Callable[[Row], Sequence[Part]],
        *,
        id: str | None = None,
    ) -> None:
        """`cells` is called only for the rows in sight, whenever the table is drawn."""
        super().__init__(id=id)
        self.cursor_type, self.cell_padding = "row", 0
        self.cursor_foreground_priority = "renderable"
        self.layout_of_columns, self._cells = columns, cells
        self.items: Sequence[Row] = ()
        self.cursor = 0
        self.marked: Collection[int] = ()
        self._top = 0
        self._filled: list[list[Content]] = []

    @property
    def room(self) -> int:
        """How many rows are in sight at most."""
        return max(1, self.size.height - self._has_header())

    @property
    def shown(self) -> Sequence[Row]:
        return self.items[self._top : self._top + self.room]

    def move(self, step: int) -> None:
        self.go_to(self.cursor + step)

    def go_to(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self.items) - 1))

    def index_at(self, at: Offset) -> int | None:
        row = at.y - self._has_header()
        return self._top + row if 0 <= row < len(self.shown) else None

    def draw(self, when_empty: str = "") -> None:
        self.move(0)
        room = self.room
        if not self._top <= self.cursor < self._top + room:
            # By half a screen, so that most moves of the cursor repaint two rows and no more.
            self._top = self.cursor - room // 2
        self._top = max(0, min(self._top, len(self.items) - room))
        filled = self._laid_out() if self.items else [[line()], [line((f" {when_empty}", QUIET))]]
        if not _same(filled, self._filled):
            self._fill(filled)
        self.show_cursor = bool(self.items)
        self.move_cursor(row=self.cursor - self._top, scroll=False)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._filled = []

    def _ground(self) -> Style:
        return Style()

    def _filtered(self, style: Style) -> Style:
        """Not yet: dim text is blended with the background, which the cursor changes."""
        return style

    def _has_header(self) -> bool:
        return any(column.label for column in self.layout_of_columns)

    def _laid_out(self) -> list[list[Content]]:
        """The header and the rows in sight, each cell as wide as its column."""
        columns = self.layout_of_columns
        rows = [[line(column.label) for column in columns]]
        rows += [[line(cell) for cell in self._cells(item)] for item in self.shown]
        widths = [
            column.width or max(width_of(row[index].plain) for row in rows)
            for index, column in enumerate(columns)
        ]
        growing = [index for index, column in enumerate(columns) if column.grows]
        growing = growing or [len(columns) - 1]
        spare = self.size.width - 2 - sum(widths) - GAP * (len(columns) - 1)
        widths[growing[-1]] += max(0, spare)
        for _ in range(-spare):
            giving = [index for index in growing if widths[index] > 2 * NARROWEST]
            widest = max(giving or range(len(widths)), key=widths.__getitem__)
            widths[widest] -= widths[widest] > NARROWEST
        marks = ["  ", *(self._mark(self._top + index) for index in range(len(rows) - 1))]
        return [
            [
                line(" " * GAP if index else mark, fit(cell, width, right=column.right))
                for index, (cell, width, column) in enumerate(
                    zip(row, widths, columns, strict=True)
                )
            ]
            for mark, row in zip(marks, rows, strict=True)
        ]

    def _mark(self, index: int) -> Part:
        return ("● ", KEY) if index in self.marked else "  "

    def _fill(self, filled: list[list[Content]]) -> None:
        header, *rows = self._filled = filled
        self.clear(columns=True)
        self.show_header = bool(self.items) and self._has_header()
        for label, cell in zip(header, rows[0], strict=True):
            self.add_column(Text(label.plain, no_wrap=True, end=""), width=width_of(cell.plain))
        self.add_rows([[_CutText(self.segments(each)) for each in row] for row in rows])


def _same(one: list[list[Content]], other: list[list[Content]]) -> bool:
    return len(one) == len(other) and all(
        len(a) == len(b) and all(map(Content.is_same, a, b))
        for a, b in zip(one, other, strict=True)
    )
