"""The ways from the coding screen to the others.

Each screen is imported only when it is first opened, so that the desk starts quickly.
"""

from nightdesk.tui.screens.base import Desk, DeskScreen


def triage(desk: Desk) -> DeskScreen:
    from nightdesk.tui.old import old

    return old(desk, "triage")


def questions(desk: Desk) -> DeskScreen:
    from nightdesk.tui.old import old

    return old(desk, "questions")


def carried(desk: Desk) -> DeskScreen:
    from nightdesk.tui.old import old

    return old(desk, "carried")


def versions(desk: Desk) -> DeskScreen:
    from nightdesk.tui.old import old

    return old(desk, "versions")


def tools(desk: Desk) -> DeskScreen:
    from nightdesk.tui.old import old

    return old(desk, "tools")


def search(desk: Desk) -> DeskScreen:
    from nightdesk.tui.old import old

    return old(desk, "search")


def statistics(desk: Desk) -> DeskScreen:
    from nightdesk.tui.old import old

    return old(desk, "statistics")


def export(desk: Desk) -> DeskScreen:
    from nightdesk.tui.old import old

    return old(desk, "export")


def history(desk: Desk, article_id: int) -> DeskScreen:
    from nightdesk.tui.old import old
    from nightdesk.tui.views.history import HistoryView

    return old(desk, lambda shell: HistoryView(shell, "article", article_id))
