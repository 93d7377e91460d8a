"""What the events of a search come to: grouped in a table, drawn as a chart, and exported."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from textual.widget import Widget

from nightdesk.core.codebook.kinds.completion import matching
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.events import hidden_events
from nightdesk.core.dataset.query import without_groups
from nightdesk.core.dataset.selection import Selector
from nightdesk.core.dataset.statistics import Table
from nightdesk.core.errors import NightdeskError
from nightdesk.core.pipeline.counting import Count, Counting, count, write_count
from nightdesk.core.pipeline.export.counts import FORMATS, NOT_GIVEN
from nightdesk.core.pipeline.export.destinations import Clipboard, Destination, suggested_name
from nightdesk.tui.actions import Action, link_to
from nightdesk.tui.guard import Weight
from nightdesk.tui.screens.base import Desk
from nightdesk.tui.screens.releases import WritingScreen
from nightdesk.tui.screens.search import BLIND_NOTE, query_prompt
from nightdesk.tui.text import Part, fit, joined, line, width_of, wrap
from nightdesk.tui.themes import CHART, KEY, QUIET, STRONG, WARNING
from nightdesk.tui.widgets.charts import TIMELINE_FOOT, bar, timeline
from nightdesk.tui.widgets.lines import Lines, Pane
from nightdesk.tui.widgets.prompt import Pick, Prompt
from nightdesk.tui.widgets.table import GAP, Column

Row = tuple[Any, ...]
FEWEST_TABLE_LINES = 10
TALLEST_CHART = 10


class CountScreen(WritingScreen[Row]):
    """It shows what would leave, so it names nobody either."""

    detail_lines = 0
    when_empty = "No event to count."

    def __init__(self, desk: Desk, query: str = "") -> None:
        super().__init__(desk)
        self._selector = Selector(self.dataset)
        self._counting = Counting(self.dataset, self._selector)
        self._hidden = hidden_events(self.dataset, self.sitting.coder)
        self._query, self._reading = "", ""
        self._groups: tuple[str, ...] = ("month",)
        self._exact, self._figure = False, "events"
        self._count: Count | None = None
        self._drawn, self._longest = Table(""), list[int]()
        self._problem, self._most, self._bar_width = "", 0, 0
        self._chart, self._notes = Lines(), Lines(id="notes")
        self._chart_pane = Pane(self._chart)
        self._take_query(query, str(self._selector.select(query)))

    def load(self) -> Sequence[Row]:
        try:
            found = self._counting.count(
                self._query, self._groups, exact=self._exact, hidden=self._hidden
            )
        except NightdeskError as error:
            self._count, self._problem, self._drawn = None, str(error), Table("")
            self.heading = "Count"
            return ()
        self._count, self._problem, self.heading = found, "", found.title
        self._longest = [
            max(map(width_of, (name, NOT_GIVEN, *map(part.show, set(column) - {None}))))
            for name, part, *column in zip(found.groups, found.parts, *found.rows, strict=False)
        ]
        self._show_figure(self._figure if self._figure in found.figures else "events")
        return found.rows

    def reload(self) -> None:
        """A tag may have been renamed meanwhile, or a victim named."""
        self._selector = Selector(self.dataset)
        self._counting = Counting(self.dataset, self._selector)
        super().reload()

    def keep_up(self) -> None:
        if (hidden := hidden_events(self.dataset, self.sitting.coder)) != self._hidden:
            self._hidden = hidden
            self.reload()

    def body(self) -> Iterable[Widget]:
        return self._chart_pane, *super().body(), self._notes

    def arrange_panes(self) -> None:
        """On a small terminal the chart gives way first."""
        self.go_to(self.table.cursor)  # which counts, if that is due
        super().arrange_panes()
        width = self.app.size.width - 4
        notes = [each for note in self._said_of_it() for each in wrap(note, width, 2)]
        self._notes.styles.height = len(notes)
        self._notes.show(notes)
        room = self.body_height - self.prompt_box.lines_needed - len(notes) - FEWEST_TABLE_LINES
        height = min(TALLEST_CHART, room - TIMELINE_FOOT - 2)
        self._chart_pane.display = self._drawn.chart == "timeline" and height >= 2
        if self._chart_pane.display:
            self._chart_pane.styles.height = height + TIMELINE_FOOT + 2
            self._chart_pane.label(f"{self._figure} by {self._groups[0]}".capitalize())
            self._chart.show(timeline(self._drawn, width, height))
        self._fit_columns(width)

    def above(self, width: int) -> Iterator[Part]:
        def setting(action: str, words: Part) -> Part:
            return line((self.key(action), KEY), " ", words).stylize(link_to(action))

        found = self._count
        yield fit(setting("filter", self._reading or "every event"), width)
        settings = [setting("group", f"by {' and '.join(self._groups) or 'nothing'}")]
        if found:
            figures = (
                (f"[{f}]", STRONG) if f == self._figure else (f, QUIET) for f in found.figures
            )
            settings.append(setting("next", joined(" ", figures)))
        if self._exact:
            settings.append(setting("exact", ("attacks by day and town", WARNING)))
        yield joined("   ", settings)

    def cells(self, row: Row) -> Sequence[Part]:
        if (found := self._count) is None:
            return ()
        labels = zip(found.labels(row), row, strict=False)
        figures = dict(zip(found.figures, row[len(found.groups) :], strict=True))
        drawn = bar(figures[self._figure], self._most, self._bar_width)
        return [
            *((text, QUIET if label is None else "") for text, label in labels),
            *(f"{figure:,}" for figure in figures.values()),
            # A cursor in reverse video would turn the bar into a gap.
            (drawn.ljust(self._bar_width), f"{CHART} not reverse"),
        ]

    def actions(self) -> list[Action]:
        return [
            Action("open", self._list_events, "events", words="list this row's events"),
            Action("group", self._ask_for_groups, "group by"),
            Action("filter", self._ask_for_query, "search", words="change what is counted"),
            Action("export", self._ask_for_file, "to a file", words="write the table or the chart"),
            Action("copy", self._copy, "copy", Weight.DECIDING, "copy the table as CSV"),
            *self.fetching(),
            Action("next", partial(self._turn, 1), words="chart the next figure"),
            Action("previous", partial(self._turn, -1), words="chart the previous figure"),
            Action(
                "exact", self._toggle_exact, weight=Weight.CAREFUL, words="count attacks by day"
            ),
            *super().actions(),
        ]

    def _said_of_it(self) -> Iterator[Part]:
        if self._problem:
            yield f"! {self._problem}", WARNING
        elif self.written or self.job.failure:
            yield from self.outcome()
        elif found := self._count:
            blind = [f"{BLIND_NOTE} A file will count them."] * bool(self._hidden)
            yield line(found.in_all, (" ".join(["", *found.notes, *blind]), QUIET))

    def _fit_columns(self, width: int) -> None:
        """The widths are fixed, so that a bar means the same on every screenful."""
        if (found := self._count) is None:
            return
        figures = [
            Column(name, max(len(name), len(f"{total:,}")), right=True)
            for name, total in zip(found.figures, found.totals, strict=True)
        ]
        room = width - sum((each.width or 0) + GAP for each in figures)
        share = room * 2 // 3 // max(1, len(found.groups)) - GAP
        labels = [
            Column(name, min(share, longest))
            for name, longest in zip(found.groups, self._longest, strict=True)
        ]
        self._bar_width = room - sum((each.width or 0) + GAP for each in labels) - 2
        self.columns = (*labels, *figures, Column(grows=True))

    def _show_figure(self, figure: str) -> None:
        if found := self._count:
            at = len(found.groups) + found.figures.index(figure)
            self._figure, self._most = figure, max((row[at] for row in found.rows), default=0)
            self._drawn = found.chart(figure) if found.is_over_time else Table("")

    def _turn(self, step: int) -> None:
        if self.rows and (found := self._count):
            figures = found.figures
            self._show_figure(figures[(figures.index(self._figure) + step) % len(figures)])

    def _toggle_exact(self) -> None:
        self._exact = not self._exact
        self._start_again()

    def _start_again(self) -> None:
        self.table.cursor, self.written, self.job.failure = 0, None, ""
        super().reload()

    def _take_query(self, typed: str, reading: str) -> None:
        self._groups = self._selector.read(typed).groups or self._groups
        self._query, self._reading = without_groups(typed, self._selector.facets.names), reading
        self._start_again()

    def _ask_for_query(self) -> None:
        self.prompt = query_prompt(self.dataset, self._query, self._take_query)

    def _ask_for_groups(self) -> None:
        names = [name for name, facet in self._selector.facets.main.items() if not facet.is_private]

        def take(groups: tuple[str, ...]) -> None:
            self._groups = groups
            self._start_again()

        def picks(typed: str) -> list[Pick]:
            """Each word is the start of a name, and the offers differ in the last."""
            *earlier, last = typed.replace(",", " ").split(" ")
            chosen = [name for word in earlier for name in matching(word, names)[:1]]
            offered = [(name,) for name in (matching(last, names) if last else names)]
            every = (tuple(dict.fromkeys((*chosen, *each))) for each in offered)
            return [Pick(" and ".join(groups), partial(take, groups)) for groups in every]

        self.prompt = Prompt("group by", picks, hint="One name or several, such as: region year")

    def _list_events(self) -> None:
        row = self.row
        if self._selector.read(self._query).limit:
            raise NightdeskError("Take the limit out of the search to list one row's events.")
        filters = []
        groups, shown = (self._count.groups, self._count.labels(row)) if self._count else ((), [])
        for name, label, text in zip(groups, row, shown, strict=False):
            if label is not None:
                filters.append(f'+{name}="{text}"')
            elif any(facet.of_people for facet in self._selector.facets.named(name).values()):
                filters.append(f"+{name}=unknown")
            else:
                filters.append(f"-has:{name}")
        self.desk.go_to.search(" ".join([self._query, *filters]).strip())

    def _writer(self) -> Callable[[Dataset, Destination, str | None], None]:
        """With the settings as they are now, whatever keys come while it runs."""
        if self._problem:
            raise NightdeskError(self._problem)
        counted = partial(count, query=self._query, by=self._groups, exact=self._exact)
        write = partial(write_count, figure=self._figure, coder=self.sitting.coder)
        return lambda dataset, out, format: write(dataset, counted(dataset), out, format)

    def _ask_for_file(self) -> None:
        write, stem = self._writer(), "-".join(["count-by", *self._groups])

        def send(dataset: Dataset, path: Path) -> str:
            write(dataset, path, None)
            return f"Wrote {path}. It holds no victim's name."

        self.ask_for_file([suggested_name(stem, f".{each}") for each in FORMATS], send)

    def _copy(self) -> None:
        write, clipboard = self._writer(), Clipboard()

        def copy(_: None) -> None:
            self.desk.app.copy_to_clipboard(clipboard.text)
            self.desk.say("Sent the table to your clipboard, if your terminal allows it.")

        self.job.start("Counting…", lambda d: write(d, clipboard, "csv"), copy, is_awaited=True)
