"""The desk itself: one article, its form, and the keys that decide it."""

from collections.abc import Callable
from math import inf
from typing import TYPE_CHECKING

from nightdesk.core.crawl.health import crawl_status
from nightdesk.core.errors import NightdeskError
from nightdesk.core.store.suggestions import models_problem
from nightdesk.tui.guard import Weight
from nightdesk.tui.lines import Line, line
from nightdesk.tui.panes.bar import bar, progress_parts
from nightdesk.tui.panes.people import GridFocus
from nightdesk.tui.panes.rest import rest
from nightdesk.tui.panes.workspace import Workspace
from nightdesk.tui.screens import doors
from nightdesk.tui.styles import QUIET, UNSURE, WARNING
from nightdesk.tui.views import grid
from nightdesk.tui.views.form_keys import FormKeys
from nightdesk.tui.views.typing import find_prompt, prompt_for
from nightdesk.tui.views.view import View, dispatch

if TYPE_CHECKING:
    from nightdesk.tui.shell import Shell

NOT_YET = "it appears as soon as `nightdesk prepare` gets here."
SCREENS = {"triage", "questions", "carried", "search", "statistics", "export", "tools", "versions"}
WHILE_WAITING = {"back", "quit", "help", "scroll_down", "scroll_up", "page_down", "page_up"}
IN_GRID_TOO = {"undo", "redo", "help", "option"}


class CodingView(View):
    def __init__(self, shell: "Shell") -> None:
        super().__init__(shell)
        self.workspace: Workspace | None = None
        self._crawl = crawl_status(self.dataset)
        self._warned_of_loss = False
        if self._crawl:
            (shell.warn if self._crawl.is_warning else shell.say)(self._crawl.line)

    @property
    def context(self) -> str:
        return "grid" if self.workspace and self.workspace.grid else "article"

    def keep_up(self) -> None:
        sheet = self.sitting.sheet
        if sheet is not (self.workspace.sheet if self.workspace else None):
            self.workspace = Workspace(sheet, self.shell.keymap, self.workspace) if sheet else None
            self.prompt, self.painted_at = None, inf
        if not (sheet and self.workspace):
            return
        typing = sheet.draft.typing
        if typing and not self.prompt:
            self.prompt = prompt_for(self.shell, self.workspace, typing)
        if typing and typing.purpose in ("cell", "person"):
            self.workspace.grid = self.workspace.grid or GridFocus(typing.field or "name")
        elif not sheet.is_at_people():  # as after an undo
            self.workspace.grid = None

    def key_pressed(self) -> None:
        if self.sitting.sheet:
            self.sitting.sheet.count_key()

    def refresh(self) -> None:
        self.sitting.look_again()

    def draw(self, width: int, height: int) -> list[Line]:
        keys = self.shell.keymap
        progress = progress_parts(self.sitting.progress, keys.label("article", "questions"))
        top = bar(["nightdesk", self.sitting.coder, *progress], self.key("help"), width)
        if self.workspace is None:
            return [top, *rest(self.sitting, self.key, width)]
        return [top, *self.workspace.draw(width, height - 1)]

    def on_paint(self) -> Callable[[float], None]:
        workspace, mark_painted = self.workspace, super().on_paint()
        shown = workspace.form.shown if workspace else []

        def painted(at: float) -> None:
            if workspace is self.workspace:
                mark_painted(at)
            if workspace:
                workspace.sheet.saw(shown)

        return painted

    def status(self) -> Line:
        if self.workspace is None:
            crawl = self._crawl
            return line((crawl.line, WARNING if crawl.is_warning else QUIET)) if crawl else []
        sheet = self.workspace.sheet
        if coder := sheet.overtaken_by:
            return line(
                (
                    f"! {coder} has decided this meanwhile. {self.key('next_article')} goes on.",
                    WARNING,
                )
            )
        if holder := self.sitting.progress.claimed_by:
            return line((f"! {holder} is working on this story.", WARNING))
        for stop in sheet.stops_here:
            if stop.question:
                return line((stop.question, WARNING if stop.kind == "problem" else UNSURE))
        if sheet.awaits_prefill() and not sheet.form.entries:
            problem = models_problem(self.dataset.store)
            return line((f"No pre-fill: {problem or NOT_YET}", QUIET))
        return [] if self.workspace.is_wide else line((self.workspace.definition(), QUIET))

    def hints(self) -> list[tuple[str, str]]:
        if self.workspace is None:
            actions = ("export", "search", "statistics", "tools", "undo", "quit")
            return [(action, "more" if action == "tools" else action) for action in actions]
        if self.sitting.waiting:
            return [("back", "take the decision back"), ("quit", "quit; it is saved next time")]
        if self.workspace.grid:
            return grid.HINTS
        sheet = self.workspace.sheet
        kinds = {stop.kind for stop in sheet.stops_here}
        ready = "confirm" if sheet.is_ready(self.workspace.form.shown) else "next stop"
        meanings = {"problem": "fill in", "match": "the same", "lookalike": "not the same"}
        enter = next((meanings[k] for k in meanings if k in kinds), "accept" if kinds else ready)
        guesses = [stop for stop in sheet.stops if stop.is_guess]
        return [
            ("confirm", enter),
            *([("accept", "all ?")] if len(guesses) > 1 else []),
            *[("nothing", "nothing here"), ("page_down", "read on"), ("undo", "undo")],
            *((f"new.{name}", book.noun) for name, book in self.dataset.codebooks.items()),
            *[("remove", "remove"), ("ask", "ask"), ("next_article", "skip")],
            *[("triage", "titles"), ("search", "search"), ("export", "export")],
        ]

    def weight(self, action: str) -> Weight:
        sheet = self.sitting.sheet
        if action in ("undo", "redo"):
            has_edit = sheet and (sheet.draft.earlier if action == "undo" else sheet.can_redo())
            return Weight.CAREFUL if has_edit else Weight.REACHING
        if action == "confirm":
            return Weight.DECIDING if sheet and sheet.is_ready() else Weight.CAREFUL
        if action == "nothing":
            return Weight.DECIDING
        return Weight.CAREFUL if action in ("accept", "remove", "quit") else Weight.PLAIN

    def handle(self, action: str) -> None:
        if self.sitting.waiting and action not in WHILE_WAITING:
            return
        workspace = self.workspace
        if workspace and workspace.grid and action.partition(".")[0] not in IN_GRID_TOO:
            dispatch(grid.GridKeys(workspace, workspace.grid), action)
        elif action in SCREENS:
            self.shell.show(action)
        elif not dispatch(self, action) and workspace:
            dispatch(FormKeys(workspace), action)

    def do_confirm(self) -> None:
        sheet = self.sitting.current_sheet()
        step = sheet.press_enter()
        if step == "confirm":
            self.shell.report(self.sitting.submit(sheet.decision(self.sitting.coder)))
        elif step == "problem":
            self.handle("edit")

    def do_nothing(self) -> None:
        decision = self.sitting.current_sheet().decision(self.sitting.coder, nothing=True)
        self.shell.report(self.sitting.submit(decision))

    def do_next_article(self) -> None:
        self.sitting.step()

    def do_previous_article(self) -> None:
        self.sitting.step(backwards=True)

    def do_find(self) -> None:
        if self.workspace:
            self.prompt = find_prompt(self.workspace, self.workspace.sought)

    def do_history(self) -> None:
        article = self.sitting.current_sheet().opened
        if article.second_review:
            raise NightdeskError("This article is coded blind. Its history shows when it is done.")
        self.shell.push(doors.history(self.shell.desk, article.article.id))

    def do_undo(self) -> None:
        self._unmark_rows()
        if not (self.sitting.sheet and self.sitting.sheet.undo()):
            super().do_undo()

    def do_redo(self) -> None:
        self._unmark_rows()
        if not (self.sitting.sheet and self.sitting.sheet.redo()):
            super().do_redo()

    def do_back(self) -> None:
        if self.sitting.waiting:
            self.sitting.withdraw()
        elif self.sitting.sheet and self.sitting.progress.number is None:
            self.sitting.step()
        else:
            self.shell.show("queue")

    def do_quit(self) -> None:
        if self.sitting.drafts.problem and not self._warned_of_loss:
            self._warned_of_loss = True
            raise NightdeskError(f"{self.sitting.drafts.problem} Quit again to give up your edits.")
        self.shell.quit()

    def _unmark_rows(self) -> None:
        """The rows may be about to change, after which the marks would mean others."""
        if self.workspace and self.workspace.grid:
            self.workspace.grid = GridFocus(self.workspace.grid.column)
