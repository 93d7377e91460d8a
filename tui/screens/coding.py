"""The desk itself: one article, its events, the open event's form, and the keys that decide."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from textual.widget import Widget

from nightdesk.core.crawl.sources import crawl_status
from nightdesk.core.desk.edits import Grid
from nightdesk.core.desk.form import Cursor
from nightdesk.core.desk.sheet import Sheet
from nightdesk.core.errors import NightdeskError
from nightdesk.core.store.articles import has_articles
from nightdesk.core.store.queue import events_tonight
from nightdesk.core.store.suggestions import models_problem
from nightdesk.core.text import counted
from nightdesk.tui.actions import Action, Click, link_to
from nightdesk.tui.guard import Weight
from nightdesk.tui.screens import rulings
from nightdesk.tui.screens.base import Desk, DeskScreen
from nightdesk.tui.screens.editing import Editor
from nightdesk.tui.text import Part, fit, line, wrap
from nightdesk.tui.themes import KEY, QUIET, STRONG, UNSURE, WARNING
from nightdesk.tui.widgets.article import ArticleView
from nightdesk.tui.widgets.event_table import GUTTER, EventsView
from nightdesk.tui.widgets.form import FormView
from nightdesk.tui.widgets.form_rows import Rows, Showing
from nightdesk.tui.widgets.lines import Box, Lines, Pane
from nightdesk.tui.widgets.prompt import Pick, Prompt
from nightdesk.tui.widgets.queue import QueueList

SIDE_BY_SIDE_FROM = 110
QUEUE_FROM = 150
QUEUE_WIDTH = 32
WIDEST_FORM = 90
SCROLL_LINES = 3
NOT_YET = "it appears as soon as `nightdesk prepare` gets here."
WHILE_WAITING = {"scroll_down", "scroll_up", "page_down", "page_up"}
_ENTER_MEANS = {"problem": "fill in", "match": "the same", "lookalike": "not the same"}


class CodingScreen(DeskScreen):
    places_prompt = True

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.editor: Editor | None = None
        self.article, self.events, self.form = (
            ArticleView(partial(desk.keymap.label, "article")),
            EventsView(),
            FormView(),
        )
        self._queue, self._rest = QueueList(self.sitting, desk.after), Lines(id="rest")
        self._queue_pane = Pane(self._queue, id="queue")
        self._article_pane = Pane(self.article, self._rest, id="article")
        self._events_pane = Pane(self.events, id="events")
        self._form_pane = Pane(self.form, id="form", classes="main")
        self._side = Box(self._events_pane, self._form_pane, self.prompt_box, id="side")
        self._crawl = crawl_status(self.dataset)
        self._sought = ""
        self._warned_of_loss = False
        if self._crawl and not desk.message:
            (desk.warn if self._crawl.is_warning else desk.say)(self._crawl.line)

    @property
    def context(self) -> str:
        if self.editor and self.editor.sheet.pointed:
            return "point"
        return "grid" if self.editor and self.editor.column else "article"

    @property
    def shown(self) -> list[Cursor]:
        """The parts of the form that the last drawing showed in full."""
        panes = ((self._events_pane, self.events), (self._form_pane, self.form))
        return [cursor for pane, rows in panes if pane.display for cursor in rows.shown]

    def keep_up(self) -> None:
        sheet = self.sitting.sheet
        if sheet is not (self.editor.sheet if self.editor else None):
            self.editor, self.prompt = Editor(self.desk, sheet) if sheet else None, None
            self.events.shown, self.form.shown = [], []
            self.unsee()
        if self.editor:
            self.editor.keep_up()
            if not self.prompt and (typing := self.editor.sheet.draft.typing):
                self.prompt = self.editor.prompt_for(typing)

    def key_pressed(self) -> None:
        if self.sitting.sheet:
            self.sitting.sheet.count_key()

    def reload(self) -> None:
        self.sitting.look_again()

    def witness(self) -> Callable[[], None]:
        sheet, shown, mark_painted = self.sitting.sheet, self.shown, super().witness()

        def painted() -> None:
            mark_painted()
            if sheet:
                sheet.saw(shown)

        return painted

    # What can be done

    def actions(self) -> list[Action]:
        editor = self.editor
        if editor is None:
            refused = self.sitting.current_sheet
            return [*self._elsewhere(), *(Action(name, refused) for name in ("confirm", "nothing"))]
        if self.sitting.waiting:
            return [
                Action("back", self.sitting.withdraw, "take the decision back"),
                Action("quit", self._quit, "quit; it is saved next time", Weight.CAREFUL),
                *(each for each in self._reading(editor.sheet) if each.name in WHILE_WAITING),
            ]
        if editor.sheet.pointed:
            return self._pointing(editor)
        if editor.column:
            page = Action(
                "person", lambda: rulings.open_page(self, Grid(editor.known, editor.form).person)
            )
            return [*editor.grid_actions(editor.column), page, *self._undoing()]
        sheet, (accept, *editing) = editor.sheet, editor.form_actions()
        weight = Weight.DECIDING if sheet.is_ready() else Weight.CAREFUL
        return [
            Action("confirm", partial(self._confirm, editor), self._enter_hint(sheet), weight),
            accept,
            Action("nothing", partial(self._nothing, sheet), "nothing here", Weight.DECIDING),
            *self._reading(sheet),
            *editing,
            Action("history", partial(self._history, sheet)),
            *rulings.article_actions(self, sheet.opened.article),
            *self._elsewhere(),
        ]

    def _enter_hint(self, sheet: Sheet) -> str:
        kinds = {stop.kind for stop in sheet.stops_here}
        if kinds:
            return next((words for kind, words in _ENTER_MEANS.items() if kind in kinds), "accept")
        return "confirm" if sheet.is_ready(set(self.shown)) else "next stop"

    def _reading(self, sheet: Sheet) -> list[Action]:
        article = self.article
        return [
            Action("scroll_down", partial(article.scroll_lines, SCROLL_LINES)),
            Action("scroll_up", partial(article.scroll_lines, -SCROLL_LINES)),
            Action("page_down", partial(article.page, 1)),
            Action("page_up", partial(article.page, -1)),
            Action("whole", sheet.unfold_all),
            Action("unfold", article.unfold_gap),
            Action("diff", article.toggle_diff),
            Action("find", self._find),
            Action("point", article.start_pointing),
        ]

    def _pointing(self, editor: Editor) -> list[Action]:
        article, sheet = self.article, editor.sheet
        return [
            Action("take", sheet.take_evidence, "make it the evidence"),
            Action("next_sentence", partial(article.point_sentence, 1), "sentence"),
            Action("next_phrase", partial(article.point_phrase, 1), "phrase"),
            Action("longer", partial(article.point_longer, 1), "longer"),
            Action("back", partial(sheet.point, None), "leave"),
            Action("previous_sentence", partial(article.point_sentence, -1)),
            Action("previous_phrase", partial(article.point_phrase, -1)),
            Action("shorter", partial(article.point_longer, -1)),
            *editor.digits(),
        ]

    def _undoing(self) -> list[Action]:
        sheet = self.sitting.sheet
        weights = {True: Weight.CAREFUL, False: Weight.REACHING}
        return [
            Action("undo", self.undo, "undo", weights[bool(sheet and sheet.draft.earlier)]),
            Action("redo", self.redo, weight=weights[bool(sheet and sheet.can_redo())]),
        ]

    def _elsewhere(self) -> list[Action]:
        """What needs no article."""
        sitting, go_to, is_idle = self.sitting, self.desk.go_to, self.editor is None
        if sitting.sheet and sitting.progress.number is None:
            back = Action("back", sitting.step, "back to the queue")
        else:
            back = Action("back", go_to.queue, "queue")
        return [
            *self._undoing(),
            back,
            Action("next_article", sitting.step, "skip" * (not is_idle)),
            Action("previous_article", partial(sitting.step, backwards=True)),
            Action("search", go_to.search, "search"),
            Action("export", go_to.export, "export"),
            Action("statistics", go_to.statistics, "statistics" * is_idle),
            Action("tools", go_to.tools, "more"),
            Action("triage", go_to.triage),
            Action("questions", go_to.questions),
            Action("carried", go_to.carried),
            Action("versions", go_to.versions),
            Action("", go_to.codebooks, words="codebooks: turn one on or off"),
            Action("quit", self._quit, "quit" * is_idle, Weight.CAREFUL),
        ]

    def undo(self) -> None:
        if not (self.sitting.sheet and self.sitting.sheet.undo()):
            super().undo()

    def redo(self) -> None:
        if not (self.sitting.sheet and self.sitting.sheet.redo()):
            super().redo()

    def _confirm(self, editor: Editor) -> None:
        step = editor.sheet.press_enter()
        if step == "confirm":
            self.desk.report(self.sitting.submit(editor.sheet.decision(self.sitting.coder)))
        elif step == "problem":
            editor.edit()

    def _nothing(self, sheet: Sheet) -> None:
        self.desk.report(self.sitting.submit(sheet.decision(self.sitting.coder, nothing=True)))

    def _history(self, sheet: Sheet) -> None:
        if sheet.opened.second_review:
            raise NightdeskError("This article is coded blind. Its history shows when it is done.")
        self.desk.go_to.history(sheet.opened.article.id)

    def _find(self) -> None:
        """Finds as you type. With nothing typed, Enter goes on to the last words' next place."""
        hits = 0

        def typed(text: str | None) -> None:
            nonlocal hits
            if text:
                self._sought, hits = text, self.article.find(text)

        def picks(text: str) -> list[Pick]:
            if text:
                return [Pick(f"“{text}”: {hits} in the text", lambda: None)] * bool(hits)
            return [Pick(f"the next “{self._sought}”", self.article.find_next)] * bool(self._sought)

        hint = "Type words that are in the article."
        self.prompt = Prompt("find", picks, hint=hint, on_change=typed, most_shown=1)

    def _quit(self) -> None:
        if self.sitting.drafts.problem and not self._warned_of_loss:
            self._warned_of_loss = True
            raise NightdeskError(f"{self.sitting.drafts.problem} Quit again to give up your edits.")
        self.desk.quit()

    def clicked(self, click: Click) -> Action | None:
        editor, widget = self.editor, click.widget
        if widget is self._queue and (article_id := self._queue.article_at(click.at)):
            return Action("", partial(self.sitting.jump, article_id), weight=Weight.CAREFUL)
        if editor is None or self.sitting.waiting:
            return None
        if widget is self.article:
            return Action("", partial(self.article.clicked, click.at, click.to, click.is_double))
        if widget is self._events_pane:
            return Action("", partial(editor.go_to, Cursor()))
        if isinstance(widget, Rows) and (cursor := widget.cursor_at(click.at.y)):
            is_row = cursor.row is not None if widget is self.form else cursor.entry is not None
            marks = is_row and click.at.x < GUTTER
            return Action("", partial(editor.mark if marks else editor.go_to, cursor))
        return None

    def wheeled(self, widget: Widget, step: int) -> None:
        editor = self.editor
        if editor and widget is self.article:
            self.article.scroll_lines(step * SCROLL_LINES)
        elif editor and editor.form.entries and not (self.prompt or self.sitting.waiting):
            if widget is self.events:
                editor.step(step)
            elif widget is self.form:
                editor.step_within(step)

    # What is shown

    def body(self) -> Iterable[Widget]:
        return self._queue_pane, self._article_pane, self._side

    def status(self) -> Part:
        if self.editor is None:
            crawl = self._crawl
            return (crawl.line, WARNING if crawl.is_warning else QUIET) if crawl else ""
        sheet = self.editor.sheet
        if coder := sheet.overtaken_by:
            skip = self.desk.keymap.label("article", "next_article")
            return f"! {coder} has decided this meanwhile. {skip} goes on.", WARNING
        if holder := self.sitting.progress.claimed_by:
            return f"! {holder} is working on this story.", WARNING
        if self._is_typing_a_value() and self.app.size.width < SIDE_BY_SIDE_FROM:
            return fit((self.editor.definition(), QUIET), self.app.size.width - 1)
        for stop in sheet.stops_here:
            # No question is asked while Enter would do something else than answer it.
            if stop.question and (stop.kind == "problem" or not (sheet.pointed or self.prompt)):
                return stop.question, WARNING if stop.kind == "problem" else UNSURE
        about = (self.dataset, self.sitting.coder, sheet.opened.article.id)
        if remark := sheet.known.once("rulings", partial(rulings.remark_on, *about)):
            return remark
        if sheet.awaits_prefill() and not sheet.form.entries:
            return f"No pre-fill: {models_problem(self.dataset.store) or NOT_YET}", QUIET
        return ""

    def _is_typing_a_value(self) -> bool:
        typing = self.editor and self.editor.sheet.draft.typing
        return bool(typing and typing.purpose in ("field", "cell"))

    def arrange_panes(self) -> None:
        editor, (width, height) = self.editor, self.app.size
        is_wide = width >= SIDE_BY_SIDE_FROM
        self.set_class(not is_wide, "narrow")
        self.article.shares_an_edge = not is_wide
        self._queue_pane.display = width >= QUEUE_FROM and editor is not None
        self.article.display, self._rest.display = editor is not None, editor is None
        self._side.display = bool(editor or self.prompt)
        self.events.shown, self.form.shown = [], []
        beside = min(WIDEST_FORM, (width - QUEUE_WIDTH * self._queue_pane.display + 4) // 2)
        self._side.styles.width = beside if is_wide else width
        room = self.body_height - self.prompt_box.lines_needed
        if editor is None:
            self._events_pane.display = self._form_pane.display = False
            return
        showing = Showing(
            editor.sheet, editor.offers, self.desk.keymap, self.context, editor.column
        )
        if is_wide:
            self._arrange_beside(editor, showing, beside - 2, room)
        else:
            self._arrange_below(editor, showing, width, room - height // 2 - 2)

    def _arrange_beside(self, editor: Editor, showing: Showing, width: int, room: int) -> None:
        """The table takes what the open event is unlikely to need, and at least a third.

        One event needs no table: its form says all that a row would.
        """
        form, taken = editor.form, 0
        entry, is_alone = form.focused, len(form.entries) == 1
        has_offers = form.cursor.entry is None and bool(editor.offers)
        self._events_pane.display = has_offers or not is_alone
        if self._events_pane.display:
            fields = editor.known.codebook(entry).fields if entry else ()
            wanted = sum(2 * len(entry.people(f.name)) + 1 for f in fields) + 8 if entry else 0
            most = max(1, max(room // 3, room - wanted) - 2)
            self.events.lay_out(showing, width, most, with_rows=not is_alone)
            taken = max(1, len(self.events.laid_out)) + 2 if entry else room
            self._events_pane.styles.height = taken
        self._form_pane.display, self._form_pane.styles.height = room - taken > 2, "1fr"
        if entry and self._form_pane.display:
            self.form.lay_out(showing, entry, width, room - taken - 2, with_counts=not taken)
            if self._is_typing_a_value():
                self.form.add_footing(editor.definition(), width, room - taken - 2)

    def _arrange_below(self, editor: Editor, showing: Showing, width: int, room: int) -> None:
        """Half the lines are the text's. The rest show the table or the open event, not both."""
        form, cursor = editor.form, editor.form.cursor
        is_at_row = len(form.entries) > 1 and cursor.field is None and not editor.offers
        entry = None if cursor.entry is None or is_at_row else form.focused
        room = room if self.prompt else max(2, room)
        self._events_pane.display = room > 0 and entry is None
        self._form_pane.display = room > 0 and entry is not None
        if room > 0 and entry:
            self.form.lay_out(showing, entry, width, room, with_counts=len(form.entries) == 1)
            self._form_pane.styles.height = len(self.form.laid_out) + 1
        elif room > 0:
            self.events.lay_out(showing, width, room)
            self._events_pane.styles.height = len(self.events.laid_out) + 1

    def draw(self) -> None:
        if self.editor is None:
            width = self._rest.size.width
            self._article_pane.label("Tonight")
            self._rest.show([each for part in self._at_rest() for each in wrap(part, width, 4)])
            return
        self.article.draw(self.editor.sheet)
        heading, footnote = self.article.heading, self.article.footnote
        self._article_pane.label(heading, footnote)
        for pane, rows in ((self._events_pane, self.events), (self._form_pane, self.form)):
            if pane.display:
                rows.show(rows.laid_out)
                pane.label(rows.heading, rows.footnote)
        if self._queue_pane.display:
            self._queue_pane.label("Queue")
            self._queue.follow()

    def _at_rest(self) -> Iterator[Part]:
        """With no article on the desk: the night's totals, or how to begin."""
        progress, store = self.sitting.progress, self.dataset.store
        if not has_articles(store):
            yield from self._first_steps()
            return
        totals, events = progress.totals, events_tonight(store)
        held = f"Your partner has the last {counted(progress.left, 'article')}."
        books = self.dataset.codebooks.items()
        found = " and ".join(counted(events.get(name, 0), book.noun) for name, book in books)
        yield f"Nothing is left for you. {held}" if progress.left else "The queue is empty.", STRONG
        yield from ("", "Tonight, the team has")
        yield f"    confirmed {counted(totals.confirmed, 'article')}"
        yield f"    carried over {counted(totals.carried, 'copy', 'copies')}"
        yield f"    skipped {totals.title:,} by title"
        yield from (f"    coded {found}", "")
        if progress.questions:
            yield self._offer("questions", f"settle {counted(progress.questions, 'question')}")
        yield self._offer("export", "export the dataset")

    def _first_steps(self) -> Iterator[Part]:
        yield "There are no articles yet.", STRONG
        yield str(self.dataset.store.path), QUIET
        for purpose, commands in {
            "Import a file (JSON Lines, CSV, xlsx, saved pages, a crawler database):": [
                "nightdesk import FILE",
                "nightdesk prepare",
            ],
            "Or add outlets, and crawl them every night:": [
                'nightdesk sources add https://gazette.example --location "Riverton, OH"',
                "nightdesk nightly",
            ],
            "Or look around on a fictional night:": ["nightdesk demo"],
        }.items():
            yield from ("", purpose)
            yield from ((f"    {each}", KEY) for each in commands)
        yield ""
        yield self._offer("tools", "paste in one article")

    def _offer(self, action: str, words: str) -> Part:
        return line((self.key(action), KEY), f" {words}").stylize(link_to(action))
