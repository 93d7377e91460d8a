"""The health of the crawl's sources, worst first."""

from collections import Counter
from collections.abc import Sequence

from nightdesk.core.crawl.health import SourceHealth, crawl_status, source_health
from nightdesk.tui.lines import Line, line, padded, wrap
from nightdesk.tui.styles import PLAIN, QUIET, UNSURE, WARNING
from nightdesk.tui.views.listing import ListView

_STYLES = {"failing": WARNING, "walled": WARNING, "quiet": UNSURE}


class SourcesView(ListView[SourceHealth]):
    title = "Sources"
    when_empty = "There are no sources. Add one with `nightdesk sources add URL`."

    def load(self) -> Sequence[SourceHealth]:
        self._status = crawl_status(self.dataset)
        return source_health(self.dataset)

    def above(self, width: int) -> list[Line]:
        if not (self.rows and self._status):
            return [[]]
        states = Counter(each.state for each in self.rows)
        return [
            line((f"  {self._status.line}", WARNING if self._status.is_warning else PLAIN)),
            line(("  " + " · ".join(f"{n:,} {state}" for state, n in states.items()), QUIET)),
            [],
        ]

    def describe(self, row: SourceHealth, width: int) -> Line:
        state = (padded(row.state, 9), _STYLES.get(row.state, QUIET))
        return line(state, row.url, (f"  {row.detail}", QUIET))

    def detail(self, row: SourceHealth, width: int) -> list[Line]:
        return wrap(line(" " + " · ".join(filter(None, (row.url, row.town, row.detail)))), width, 1)

    def hints(self) -> list[tuple[str, str]]:
        return super().hints()[1:]
