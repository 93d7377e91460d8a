"""The statistics, a page for each topic."""

from typing import TYPE_CHECKING

from nightdesk.core.dataset.statistics import PAGES, statistics_page
from nightdesk.tui.lines import Line, joined, line
from nightdesk.tui.panes.charts import table_lines
from nightdesk.tui.styles import CURSOR, KEY, PLAIN, QUIET
from nightdesk.tui.views.listing import PageView

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell


class StatisticsView(PageView):
    title = "Statistics"

    def __init__(self, shell: "Shell") -> None:
        super().__init__(shell)
        self._page = 0

    def lay_out(self, width: int) -> list[Line]:
        tables = statistics_page(self.dataset, PAGES[self._page])
        lines = [each for table in tables for each in table_lines(table, width)]
        return lines or [[], line(("  No event has been coded yet.", QUIET))]

    def draw(self, width: int, height: int) -> list[Line]:
        top, *rest = super().draw(width, height - 1)
        keys = [*self.shell.keymap.keys("list", "option"), *[""] * len(PAGES)]
        tabs = (
            line((keys[n], KEY), (f"[{name}]", CURSOR) if n == self._page else (f" {name} ", PLAIN))
            for n, name in enumerate(PAGES)
        )
        return [top, line(" ") + joined("  ", tabs), *rest]

    def hints(self) -> list[tuple[str, str]]:
        return [("next", "next topic"), *super().hints()]

    def do_option(self, index: str) -> None:
        if int(index) < len(PAGES):
            self._page, self._top = int(index), 0
            self.refresh()

    def do_next(self) -> None:
        self.do_option(str((self._page + 1) % len(PAGES)))

    def do_previous(self) -> None:
        self.do_option(str((self._page - 1) % len(PAGES)))
