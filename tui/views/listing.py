"""Screens that are a list to pick from, or a page to read."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar

from nightdesk.core.errors import NightdeskError
from nightdesk.tui.lines import Line, fit, line, restyled
from nightdesk.tui.panes.bar import bar
from nightdesk.tui.styles import BAR, QUIET
from nightdesk.tui.views.view import View

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell

Row = TypeVar("Row")


class ListView(View, Generic[Row]):
    """One line for each row, with a cursor, and room below for more about the row under it."""

    title: str
    when_empty = "Nothing here."

    def __init__(self, shell: "Shell") -> None:
        super().__init__(shell)
        self.cursor = 0
        self._top = 0
        self._room = 1

    @abstractmethod
    def load(self) -> Sequence[Row]: ...

    @abstractmethod
    def describe(self, row: Row, width: int) -> Line: ...

    def above(self, width: int) -> list[Line]:
        return [[]]

    def detail(self, row: Row, width: int) -> list[Line]:
        return []

    @cached_property
    def rows(self) -> Sequence[Row]:
        return self.load()

    @property
    def row(self) -> Row:
        if not self.rows:
            raise NightdeskError(self.when_empty)
        return self.rows[min(self.cursor, len(self.rows) - 1)]

    def rows_shown(self) -> Sequence[Row]:
        return self.rows[self._top : self._top + self._room]

    def refresh(self) -> None:
        self.rows = self.load()
        self._move(0)

    def hints(self) -> list[tuple[str, str]]:
        return [("open", "open"), ("down", "down"), ("up", "up"), ("back", "close")]

    def draw(self, width: int, height: int) -> list[Line]:
        place = f"{self.cursor + 1:,} of {len(self.rows):,}" if self.rows else ""
        lines = [bar([self.title, place], self.key("help"), width), *self.above(width)]
        if not self.rows:
            return [*lines, line((f"  {self.when_empty}", QUIET))]
        detail = self.detail(self.row, width)[: height // 2]
        detail = [line(("─" * width, QUIET)), *detail] if detail else []
        self._room = max(1, height - len(lines) - len(detail))
        self._top = min(max(self._top, self.cursor - self._room + 1), self.cursor)
        for index, row in enumerate(self.rows_shown(), self._top):
            is_under_cursor = index == self.cursor
            described = line("› " if is_under_cursor else "  ") + self.describe(row, width - 2)
            lines.append(restyled(fit(described, width), BAR) if is_under_cursor else described)
        return [*lines, *[line()] * (height - len(lines) - len(detail)), *detail]

    def do_down(self) -> None:
        self._move(1)

    def do_up(self) -> None:
        self._move(-1)

    def do_page_down(self) -> None:
        self._move(self._room)

    def do_page_up(self) -> None:
        self._move(-self._room)

    def do_mark(self) -> None:
        self.do_page_down()

    def _move(self, step: int) -> None:
        self.cursor = max(0, min(self.cursor + step, len(self.rows) - 1))


class PageView(View):
    """Lines that scroll. They are laid out again only when the width changes."""

    title: str

    def __init__(self, shell: "Shell") -> None:
        super().__init__(shell)
        self._lines: dict[int, list[Line]] = {}
        self._top = 0
        self._room = 1

    @abstractmethod
    def lay_out(self, width: int) -> list[Line]: ...

    def refresh(self) -> None:
        self._lines.clear()

    def hints(self) -> list[tuple[str, str]]:
        return [("down", "down"), ("up", "up"), ("mark", "page"), ("back", "close")]

    def draw(self, width: int, height: int) -> list[Line]:
        if width not in self._lines:
            self._lines = {width: self.lay_out(width)}
        lines, self._room = self._lines[width], max(1, height - 1)
        self._top = max(0, min(self._top, len(lines) - self._room))
        more = "↓ more" if self._top + self._room < len(lines) else ""
        return [bar([self.title, more], self.key("help"), width), *lines[self._top :][: self._room]]

    def do_down(self) -> None:
        self._top += 1

    def do_up(self) -> None:
        self._top -= 1

    def do_page_down(self) -> None:
        self._top += self._room - 1

    def do_page_up(self) -> None:
        self._top -= self._room - 1

    def do_mark(self) -> None:
        self.do_page_down()
