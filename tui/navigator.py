"""Opens each screen for the others, which reach it as `desk.go_to`.

No screen is imported until the desk is open, so that it starts quickly.
"""

from nightdesk.tui.screens.base import Desk, Navigation


def import_ahead() -> None:
    """The screens that are opened every night, while the coder starts on the first article."""
    from nightdesk.tui.screens import counting, help, queue, search, statistics  # noqa: F401


class Navigator(Navigation):
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def queue(self) -> None:
        from nightdesk.tui.screens.queue import QueueScreen

        self._desk.push(QueueScreen(self._desk))

    def triage(self) -> None:
        from nightdesk.tui.screens.queue import TRIAGE, QueueScreen

        self._desk.push(QueueScreen(self._desk, TRIAGE))

    def questions(self) -> None:
        from nightdesk.tui.screens.questions import QuestionsScreen

        self._desk.push(QuestionsScreen(self._desk))

    def carried(self) -> None:
        from nightdesk.tui.screens.queue import CarriedScreen

        self._desk.push(CarriedScreen(self._desk))

    def versions(self) -> None:
        from nightdesk.tui.screens.articles import VersionsScreen

        self._desk.push(VersionsScreen(self._desk))

    def tools(self) -> None:
        from nightdesk.tui.screens.tools import ToolsScreen

        self._desk.push(ToolsScreen(self._desk))

    def search(self, text: str = "") -> None:
        from nightdesk.tui.screens.search import SearchScreen

        self._desk.push(SearchScreen(self._desk, text))

    def count(self, query: str = "") -> None:
        from nightdesk.tui.screens.counting import CountScreen

        self._desk.push(CountScreen(self._desk, query))

    def statistics(self, query: str = "") -> None:
        from nightdesk.tui.screens.statistics import StatisticsScreen

        self._desk.push(StatisticsScreen(self._desk, query))

    def export(self, query: str = "") -> None:
        from nightdesk.tui.screens.export import ExportScreen

        self._desk.push(ExportScreen(self._desk, query))

    def codebooks(self) -> None:
        from nightdesk.tui.screens.tools import CodebooksScreen

        self._desk.push(CodebooksScreen(self._desk))

    def history(self, article_id: int) -> None:
        from nightdesk.tui.screens.history import HistoryScreen

        self._desk.push(HistoryScreen(self._desk, "article", article_id))

    def event(self, number: int) -> None:
        from nightdesk.tui.screens.event import EventScreen

        self._desk.push(EventScreen(self._desk, number))

    def person(self, code: str) -> None:
        from nightdesk.tui.screens.person import PersonScreen

        self._desk.push(PersonScreen(self._desk, code))

    def erase(self, code: str, name: str) -> None:
        from nightdesk.tui.screens.erasing import EraseScreen

        self._desk.push(EraseScreen(self._desk, code, name))

    def help(self) -> None:
        from nightdesk.tui.screens.help import HelpScreen

        self._desk.push(HelpScreen(self._desk))
