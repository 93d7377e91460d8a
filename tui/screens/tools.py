"""The menu of what is done now and then, and the team's set-up: its codebooks and its sources."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from nightdesk.core.codebook import Codebook
from nightdesk.core.crawl.sources import SourceHealth, crawl_status, source_health
from nightdesk.core.errors import NightdeskError
from nightdesk.core.store.queue import count_let_go
from nightdesk.core.text import counted
from nightdesk.tui.actions import Action, numbered
from nightdesk.tui.guard import Weight
from nightdesk.tui.screens.articles import AddArticleScreen
from nightdesk.tui.screens.base import Desk, DeskScreen
from nightdesk.tui.screens.listing import TableScreen
from nightdesk.tui.screens.loose_ends import (
    DuplicateEventsScreen,
    DuplicatePeopleScreen,
    FollowUpsScreen,
)
from nightdesk.tui.screens.tags import TagsScreen
from nightdesk.tui.text import Part, joined
from nightdesk.tui.themes import GOOD, KEY, QUIET, STRONG, UNSURE, WARNING
from nightdesk.tui.widgets.prompt import Pick, Prompt
from nightdesk.tui.widgets.table import Column

_HEALTH_STYLES = {"failing": WARNING, "walled": WARNING, "quiet": UNSURE, "new": QUIET, "ok": GOOD}


class CodebooksScreen(TableScreen[Codebook]):
    heading = "Codebooks"
    columns = (Column("", 5), Column("codebook"), Column("fields", grows=True))
    detail_lines = 6
    fits_its_rows = True

    def load(self) -> Sequence[Codebook]:
        return list(self.dataset.all_codebooks.values())

    def above(self, width: int) -> list[Part]:
        return [("A switch holds for the whole team. It brings no reviewed article back.", QUIET)]

    def cells(self, row: Codebook) -> Sequence[Part]:
        state = ("✓ on", GOOD) if self._is_on(row) else ("  off", QUIET)
        return state, (row.name, STRONG), (", ".join(each.label for each in row.fields), QUIET)

    def detail_heading(self, row: Codebook) -> Part:
        return f"What counts as one {row.noun}"

    def detail(self, row: Codebook, width: int) -> list[Part]:
        return [row.definition]

    def actions(self) -> list[Action]:
        words = f"turn {self.row.name} {'off' if self._is_on(self.row) else 'on'}"
        return [Action("open", self._ask, words, words=words), *super().actions()]

    def undo(self) -> None:
        raise NightdeskError("A switch is not undone. Switch the codebook again.")

    def _is_on(self, codebook: Codebook) -> bool:
        return codebook.name in self.dataset.codebooks

    def _ask(self) -> None:
        """It changes the partner's desk too, and what leaves the queue does not come back."""
        name, on = self.row.name, not self._is_on(self.row)
        words = f"turn {name} {'on' if on else 'off'} for the whole team"
        others = self.dataset.codebooks.keys() - {name}
        if not on and others and (lost := count_let_go(self.dataset.store, others)):
            words += f", and let go of {counted(lost, 'partly coded article')}"
        switch = Pick(words, lambda: self._switch(name, on))
        self.prompt = Prompt(name, lambda _: [switch], weight=Weight.DECIDING)
        self.unsee()

    def _switch(self, name: str, on: bool) -> None:
        self.sitting.switch_codebook(name, on=on)
        self.desk.say(
            f"The {name} codebook is on. `nightdesk prepare` pre-fills what waits."
            if on
            else f"The {name} codebook is off. Its events and drafts are kept."
        )


class SourcesScreen(TableScreen[SourceHealth]):
    """The health of the crawl's sources, worst first."""

    heading = "Sources"
    when_empty = "There are no sources. Add one with `nightdesk sources add URL`."
    columns = (Column("state", 7), Column("address", grows=True), Column("", grows=True))
    detail_lines = 2

    def load(self) -> Sequence[SourceHealth]:
        self._crawl = crawl_status(self.dataset)
        return source_health(self.dataset)

    def above(self, width: int) -> Iterator[Part]:
        if self.rows and self._crawl:
            yield self._crawl.line, WARNING * self._crawl.is_warning
            states = Counter(each.state for each in self.rows).items()
            counts = ((f"{count:,} {state}", _HEALTH_STYLES[state]) for state, count in states)
            yield joined((" · ", QUIET), counts)

    def cells(self, row: SourceHealth) -> Sequence[Part]:
        return (row.state, _HEALTH_STYLES[row.state]), row.url, (row.detail, QUIET)

    def detail_heading(self, row: SourceHealth) -> Part:
        return row.url

    def detail(self, row: SourceHealth, width: int) -> list[Part]:
        return [joined((" · ", QUIET), (row.town or "", row.detail))]


class Tool(NamedTuple):
    screen: Callable[[Desk], DeskScreen]
    name: str
    purpose: str


TOOLS = (
    Tool(AddArticleScreen, "Add an article", "paste its text or its URL"),
    Tool(DuplicateEventsScreen, "Duplicate events", "merge them, or keep them apart"),
    Tool(DuplicatePeopleScreen, "Duplicate people", "one name, in any spelling"),
    Tool(FollowUpsScreen, "Follow up", "planned, the day has passed, and no report"),
    Tool(TagsScreen, "Tags", "add, rename, merge, retire"),
    Tool(SourcesScreen, "Sources", "which have failed or gone quiet"),
    Tool(CodebooksScreen, "Codebooks", "turn them on and off"),
)


class ToolsScreen(TableScreen[Tool]):
    heading = "More"
    columns = (Column(), Column(), Column(grows=True))

    def load(self) -> Sequence[Tool]:
        return TOOLS

    def cells(self, row: Tool) -> Sequence[Part]:
        key = "".join(self.desk.keymap.keys("list", "option")[TOOLS.index(row) :][:1])
        return (key, KEY), (row.name, STRONG), (row.purpose, QUIET)

    def actions(self) -> list[Action]:
        return [
            Action("open", lambda: self._open(self.table.cursor), "open"),
            *numbered(self._open, (f"{tool.name.lower()}: {tool.purpose}" for tool in TOOLS)),
            *super().actions(),
        ]

    def paste(self, text: str) -> None:
        self._open(0)
        self.desk.top.paste(text)

    def _open(self, nth: int) -> None:
        self.go_to(nth)
        self.desk.push(TOOLS[nth].screen(self.desk))
