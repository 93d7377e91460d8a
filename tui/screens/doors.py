"""The ways from the coding screen to the others.

Each screen is imported only when it is first opened, so that the desk starts quickly.
"""

from collections.abc import Callable

from nightdesk.tui.screens.base import Desk, DeskScreen

WithQuery = Callable[[Desk, str], DeskScreen]
"""A door to a screen that a search narrows."""


def queue(desk: Desk) -> DeskScreen:
    from nightdesk.tui.screens.queue import QueueScreen

    return QueueScreen(desk)


def triage(desk: Desk) -> DeskScreen:
    from nightdesk.tui.screens.queue import TRIAGE, QueueScreen

    return QueueScreen(desk, TRIAGE)


def questions(desk: Desk) -> DeskScreen:
    from nightdesk.tui.screens.questions import QuestionsScreen

    return QuestionsScreen(desk)


def carried(desk: Desk) -> DeskScreen:
    from nightdesk.tui.screens.queue import CarriedScreen

    return CarriedScreen(desk)


def versions(desk: Desk) -> DeskScreen:
    from nightdesk.tui.screens.articles import VersionsScreen

    return VersionsScreen(desk)


def tools(desk: Desk) -> DeskScreen:
    from nightdesk.tui.screens.tools import ToolsScreen

    return ToolsScreen(desk)


def search(desk: Desk, text: str = "") -> DeskScreen:
    from nightdesk.tui.screens.search import SearchScreen

    return SearchScreen(desk, text)


def count(desk: Desk, query: str = "") -> DeskScreen:
    from nightdesk.tui.screens.counting import CountScreen

    return CountScreen(desk, query)


def statistics(desk: Desk, query: str = "") -> DeskScreen:
    from nightdesk.tui.screens.statistics import StatisticsScreen

    return StatisticsScreen(desk, query)


def export(desk: Desk, query: str = "") -> DeskScreen:
    from nightdesk.tui.screens.export import ExportScreen

    return ExportScreen(desk, query)


def codebooks(desk: Desk) -> DeskScreen:
    from nightdesk.tui.screens.tools import CodebooksScreen

    return CodebooksScreen(desk)


def history(desk: Desk, article_id: int) -> DeskScreen:
    from nightdesk.tui.screens.history import HistoryScreen

    return HistoryScreen(desk, "article", article_id)


def event(desk: Desk, number: int) -> DeskScreen:
    from nightdesk.tui.screens.event import EventScreen

    return EventScreen(desk, number)


def person(desk: Desk, code: str) -> DeskScreen:
    from nightdesk.tui.screens.person import PersonScreen

    return PersonScreen(desk, code)


def erase(desk: Desk, code: str, name: str) -> DeskScreen:
    from nightdesk.tui.screens.erasing import EraseScreen

    return EraseScreen(desk, code, name)


def keys(desk: Desk) -> DeskScreen:
    from nightdesk.tui.screens.help import HelpScreen

    return HelpScreen(desk)
