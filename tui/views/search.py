"""Search: one input, with the events and articles that it finds listed as it is typed."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from nightdesk.core.dataset.blind import hidden_events
from nightdesk.core.dataset.events import get_event
from nightdesk.core.dataset.query import LONGEST
from nightdesk.core.dataset.search import Found, Search
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Record
from nightdesk.core.store.search import ArticleHit, blind_articles, passage
from nightdesk.core.text import counted
from nightdesk.tui.lines import Line, line, wrap
from nightdesk.tui.panes.bar import bar
from nightdesk.tui.panes.events import event_heading, event_line, event_text
from nightdesk.tui.prompt import Pick, Prompt
from nightdesk.tui.screens import doors
from nightdesk.tui.styles import EVIDENCE, KEY, PLAIN, QUIET, STRONG, WARNING
from nightdesk.tui.views.listing import ListView
from nightdesk.tui.views.view import dispatch

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell

PAUSE_SECONDS = 0.03
"""A letter is shown at once. The search waits this long, so that a burst of them costs one."""
EVENTS_BEFORE_ARTICLES = 8
DETAIL_LINES = 4


class MoreEvents(Record, frozen=True):
    number: int


Row = int | ArticleHit | MoreEvents
"""An event goes by its number, and is read only when it is drawn."""


class SearchInput(Prompt):
    """The results take the whole screen, so the keys that choose are passed on to it."""

    def __init__(self, view: "SearchView", text: str) -> None:
        super().__init__("search", lambda _: [], text=text, longest=LONGEST, on_change=view.typed)
        self._view = view

    def chosen(self) -> Pick:
        return Pick("", partial(self._view.open_row, self))

    def handle(self, action: str) -> None:
        if action in ("down", "up", "page_down", "page_up"):
            dispatch(self._view, action)
        else:
            super().handle(action)


class SearchView(ListView[Row]):
    title = "Search"
    when_empty = "Nothing matches that."

    def __init__(self, shell: "Shell", text: str = "") -> None:
        super().__init__(shell)
        self.prompt = SearchInput(self, text)
        self._text, self._searched = text, text
        self._search = Search(self.dataset, self.sitting.coder)
        self._found, self._problem = Found(), ""
        self._all_events = False
        self._hidden = hidden_events(self.dataset, self.sitting.coder)

    def load(self) -> Sequence[Row]:
        self._searched = self._text
        try:
            self._found, self._problem = self._search.find(self._text), ""
        except NightdeskError as error:
            self._found, self._problem = Found(), str(error)
        return self._listed()

    def refresh(self) -> None:
        self._search = Search(self.dataset, self.sitting.coder)
        super().refresh()

    def keep_up(self) -> None:
        """The partner may have just added a blind coding to an event that is listed."""
        if (hidden := hidden_events(self.dataset, self.sitting.coder)) != self._hidden:
            self._hidden = hidden
            self.refresh()

    def typed(self, text: str | None) -> None:
        if text is None:
            self.do_back()
        else:
            self._text = text
            self.shell.host.after(PAUSE_SECONDS, partial(self._after_pause, text))

    def open_row(self, prompt: Prompt) -> None:
        self.prompt = prompt
        self._catch_up()
        match self.row:
            case MoreEvents():
                self._all_events = True
                self.rows = self._listed()
            case ArticleHit(id=article_id):
                self.shell.open_article(article_id)
            case number:
                self.shell.push(doors.event(self.shell.desk, number))  # type: ignore

    def draw(self, width: int, height: int) -> list[Line]:
        lines, found = super().draw(width, height), self._found
        counts = [counted(len(found.events), "event")]
        if found.query.words:
            over = "over " if found.more_articles else ""
            counts.append(over + counted(len(found.articles), "article"))
        return [bar([self.title, *counts], "", width), *lines[1:]]

    def above(self, width: int) -> list[Line]:
        if self._problem:
            return wrap(line((f" ! {self._problem}", WARNING)), width, 3)
        lines = wrap(line((f" {self._found.reading}", QUIET)), width, 1)
        if blind_articles(self.dataset.store, self.sitting.coder):
            lines.append(
                line((" Events of articles that you are to code blind are hidden.", QUIET))
            )
        return lines

    def describe(self, row: Row, width: int) -> Line:
        match row:
            case MoreEvents(number):
                return line((f"{'':8}⋯ {counted(number, 'more event')}", KEY))
            case ArticleHit():
                return line((f"{'#' + str(row.id):>6}  {row.day}  ", QUIET), row.title)
        return event_line(self.dataset, get_event(self.dataset, row))

    def detail(self, row: Row, width: int) -> list[Line]:
        """Always as tall, so that the list does not jump."""
        lines: list[Line] = []
        if isinstance(row, int):
            event = get_event(self.dataset, row)
            whole = line((f" {event_heading(event)}  ", STRONG), event_text(self.dataset, event))
            lines = wrap(whole, width, 1)
        elif isinstance(row, ArticleHit):
            lines = self._passage(row, width)[: DETAIL_LINES - 1] + self._coding(row)
        return [*lines, *[line()] * DETAIL_LINES][:DETAIL_LINES]

    def _passage(self, hit: ArticleHit, width: int) -> list[Line]:
        pieces = passage(self.dataset.store, hit.id, self._found.query.words)
        marked = ((text, STRONG + EVIDENCE if n % 2 else PLAIN) for n, text in enumerate(pieces))
        return wrap(line(" ", *marked), width, 1) if any(pieces) else []

    def _coding(self, hit: ArticleHit) -> list[Line]:
        events = self._search.coding_of(hit.id)
        if not events:
            return [line((" → waiting" if events is None else " → no event to show", QUIET))]
        return [
            line((f" → {event_heading(each)}  {event_text(self.dataset, each)}", QUIET))
            for each in events[:DETAIL_LINES]
        ]

    def _listed(self) -> list[Row]:
        events, articles = self._found.events, self._found.articles
        extra = len(events) - EVENTS_BEFORE_ARTICLES
        if articles and extra > 1 and not self._all_events:
            return [*events[:EVENTS_BEFORE_ARTICLES], MoreEvents(extra), *articles]
        return [*events, *articles]

    def _move(self, step: int) -> None:
        self._catch_up()
        super()._move(step)

    def _after_pause(self, text: str) -> None:
        if text == self._text:
            self._catch_up()

    def _catch_up(self) -> None:
        if self._searched != self._text:
            self.cursor, self._all_events = 0, False
            self.rows = self.load()
