"""The statistics, with a tab for each topic."""

from collections.abc import Iterator
from functools import partial

from textual.widget import Widget
from textual.widgets import Tab, TabbedContent, TabPane

from nightdesk.core.dataset.events import hidden_events
from nightdesk.core.dataset.selection import Selector
from nightdesk.core.dataset.statistics import ABOUT_EVENTS, PAGES, SLOW, Table, statistics_page
from nightdesk.tui.actions import Action, Click, numbered
from nightdesk.tui.screens.base import Desk, Job
from nightdesk.tui.screens.listing import PageScreen
from nightdesk.tui.screens.search import BLIND_NOTE, query_prompt
from nightdesk.tui.text import Part, line
from nightdesk.tui.themes import QUIET
from nightdesk.tui.widgets.charts import table_lines
from nightdesk.tui.widgets.lines import Page


class StatisticsScreen(PageScreen):
    def __init__(self, desk: Desk, query: str = "") -> None:
        super().__init__(desk)
        self._query = query
        self._reading = str(Selector(self.dataset).select(query)) if query else ""
        self._open = 0
        self._pages = [Page(partial(self._lay_out, name)) for name in PAGES]
        self._tabs = TabbedContent()
        self._worked_out: dict[str, list[Table] | None] = {}
        """The slow pages that have been asked for. None is one that is not ready yet."""

    def content(self) -> Widget:
        for at, (name, page) in enumerate(zip(PAGES, self._pages, strict=True)):
            key = self.desk.keymap.keys("list", "option")[at : at + 1]
            self._tabs.compose_add_child(TabPane(line(" ".join([*key, name])), page, id=name))
        return self._tabs

    def arrange_panes(self) -> None:
        name, self.page = PAGES[self._open], self._pages[self._open]
        self._tabs.active = name
        narrowed = self._reading if name in ABOUT_EVENTS else ""
        self.heading = " · ".join(filter(None, ("Statistics", narrowed)))

    def reload(self) -> None:
        for page in self._pages:
            page.forget()

    def actions(self) -> list[Action]:
        return [
            Action("next", partial(self._show, self._open + 1), "next topic"),
            Action("previous", partial(self._show, self._open - 1)),
            Action("filter", self._ask_for_query, "search", words="narrow to a search"),
            Action("group", self._count, "count by"),
            *numbered(self._show, PAGES),
            *super().actions(),
        ]

    def clicked(self, click: Click) -> Action | None:
        if not isinstance(click.widget, Tab):
            return None
        return Action("", partial(self._show, list(self._tabs.query(Tab)).index(click.widget)))

    def _lay_out(self, name: str, width: int) -> Iterator[Part]:
        """A narrow search could single out a blind coding, so those are then left out."""
        dataset, is_narrowed = self.dataset, bool(self._query) and name in ABOUT_EVENTS
        if name in SLOW:
            if (tables := self._in_the_background(name)) is None:
                yield " Working it out…", QUIET
                return
        elif is_narrowed:
            with dataset.store.read():
                hidden = hidden_events(dataset, self.sitting.coder)
                tables = statistics_page(
                    dataset, name, Selector(dataset).select(self._query, hidden)
                )
            yield from [(f" {BLIND_NOTE}", QUIET)] * bool(hidden)
        else:
            tables = statistics_page(dataset, name)
        lines = [each for table in tables for each in table_lines(table, width)]
        nothing = "No event matches that." if is_narrowed else "No event has been coded yet."
        yield from lines[1:] or [line((f" {nothing}", QUIET))]

    def _in_the_background(self, name: str) -> list[Table] | None:
        def show(tables: list[Table]) -> None:
            self._worked_out[name] = tables
            self._pages[PAGES.index(name)].forget()

        if name not in self._worked_out:
            self._worked_out[name] = None
            Job(self.desk).start("Working it out", partial(statistics_page, page=name), show)
        return self._worked_out[name]

    def _show(self, index: int) -> None:
        self._open = index % len(PAGES)

    def _count(self) -> None:
        self.desk.go_to.count(self._query)

    def _ask_for_query(self) -> None:
        def take(typed: str, reading: str) -> None:
            self._query, self._reading = typed, reading
            self._open = self._open if PAGES[self._open] in ABOUT_EVENTS else 0
            self.reload()

        self.prompt = query_prompt(self.dataset, self._query, take)
