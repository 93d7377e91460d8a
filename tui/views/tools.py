"""The menu of everything that is done now and then."""

from collections.abc import Sequence
from typing import NamedTuple

from nightdesk.tui.lines import Line, line, padded
from nightdesk.tui.styles import KEY, QUIET, STRONG
from nightdesk.tui.views.listing import ListView


class Tool(NamedTuple):
    screen: str
    name: str
    purpose: str


TOOLS = (
    Tool("add_article", "Add an article", "paste its text or its URL"),
    Tool("duplicate_events", "Duplicate events", "merge them, or keep them apart"),
    Tool("duplicate_people", "Duplicate people", "one name, in any spelling"),
    Tool("follow_ups", "Follow up", "planned, the day has passed, and no report"),
    Tool("tags", "Tags", "add, rename, merge, retire"),
    Tool("sources", "Sources", "which have failed or gone quiet"),
)


class ToolsView(ListView[Tool]):
    title = "More"

    def load(self) -> Sequence[Tool]:
        return TOOLS

    def describe(self, row: Tool, width: int) -> Line:
        key = "".join(self.shell.keymap.keys("list", "option")[TOOLS.index(row) :][:1])
        return line((f"{key}  ", KEY), (padded(row.name, 19), STRONG), (row.purpose, QUIET))

    def do_open(self) -> None:
        self.shell.show(self.row.screen)

    def do_option(self, index: str) -> None:
        if int(index) < len(TOOLS):
            self.cursor = int(index)
            self.do_open()

    def paste(self, text: str) -> None:
        self.do_option("0")
        self.shell.top.paste(text)
