"""What every screen has: the desk that it stands on, a table of actions, an input and jobs."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from math import inf
from threading import Thread
from typing import Protocol, TypeVar

from textual.app import App, ComposeResult
from textual.content import Content
from textual.message import Message
from textual.widget import AwaitMount, Widget

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.decisions import DecisionOutcome
from nightdesk.core.dataset.reviews import article_to_open
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.errors import NightdeskError
from nightdesk.core.text import clean_line
from nightdesk.tui.actions import Action, Click
from nightdesk.tui.guard import Weight
from nightdesk.tui.keymap import Keymap
from nightdesk.tui.painting import PaintedScreen
from nightdesk.tui.text import Part, line, wrap
from nightdesk.tui.themes import GOOD, QUIET, WARNING
from nightdesk.tui.widgets.bars import footer, header
from nightdesk.tui.widgets.lines import Box, Lines
from nightdesk.tui.widgets.prompt import TALL_FROM, Prompt, PromptBox

Result = TypeVar("Result")

MESSAGE_LINES = 3
_OUTCOMES = {
    "question": "Sent to the list of questions.",
    "disagreement": "Your coding differs from the first. Both are in the list of questions.",
    "conflict": "Your partner decided this article meanwhile. Both codings are kept, to settle.",
}


class Turn(Message):
    """Asks the app to call something in its turn among the keys, and then to draw."""

    def __init__(self, call: Callable[[], object]) -> None:
        super().__init__()
        self.call = call


class Navigation(Protocol):
    """The screens that one can go to. They lead to each other, so they cannot import each other:
    `tui/navigator.py` alone knows their classes."""

    def queue(self) -> None: ...
    def triage(self) -> None: ...
    def questions(self) -> None: ...
    def carried(self) -> None: ...
    def versions(self) -> None: ...
    def tools(self) -> None: ...
    def search(self, text: str = "") -> None: ...
    def count(self, query: str = "") -> None: ...
    def statistics(self, query: str = "") -> None: ...
    def export(self, query: str = "") -> None: ...
    def codebooks(self) -> None: ...
    def history(self, article_id: int) -> None: ...
    def event(self, number: int) -> None: ...
    def person(self, code: str) -> None: ...
    def erase(self, code: str, name: str) -> None: ...
    def help(self) -> None: ...


class Desk:
    """What the screens share: the sitting, the keys, the message line and the stack of screens."""

    def __init__(
        self,
        app: App[None],
        sitting: Sitting,
        keymap: Keymap,
        navigator: Callable[["Desk"], Navigation],
    ) -> None:
        self.app, self.sitting, self.keymap = app, sitting, keymap
        self.go_to = navigator(self)
        self.screens: list[DeskScreen] = []
        self.message = line()
        self.awaited_jobs: list[Job] = []
        self.mounting: list[AwaitMount] = []
        """The app waits for these before it takes the next key."""

    @property
    def top(self) -> "DeskScreen":
        return self.screens[-1]

    def push(self, screen: "DeskScreen") -> None:
        self.screens.append(screen)
        self.mounting.append(self.app.push_screen(screen))

    def close(self, screen: "DeskScreen") -> None:
        """With any that stand on it."""
        if screen in self.screens:
            self._pop_to(self.screens.index(screen))
            self.top.reload()

    def open_article(self, article_id: int) -> None:
        """Close every screen, and put that article on the desk, or its blind original."""
        sitting = self.sitting
        sitting.open(article_to_open(sitting.dataset, sitting.coder, article_id))
        self._pop_to(1)

    def quit(self) -> None:
        for job in self.awaited_jobs:
            if not job.was_warned_of:
                job.was_warned_of = True
                raise NightdeskError(f"{job.doing} Wait for it, or quit again to give it up.")
        self.app.exit()

    def say(self, message: str) -> None:
        self.message = line((message, GOOD))

    def warn(self, message: str) -> None:
        self.message = line((f"! {message}", WARNING))

    def report(self, outcome: DecisionOutcome | None) -> None:
        if outcome in _OUTCOMES:
            (self.warn if outcome == "conflict" else self.say)(_OUTCOMES[outcome])

    @contextmanager
    def warning_of_errors(self) -> Iterator[None]:
        try:
            yield
        except (NightdeskError, OSError) as error:
            self.warn(str(error))

    def notice(self) -> Content:
        """The last message or, without one, why work is not being saved."""
        if self.message:
            return self.message
        if waiting := self.sitting.waiting:
            return line((f"! Waiting to save your decision. {waiting}", WARNING))
        if problem := self.sitting.drafts.problem:
            return line((f"! {problem} Your edits are kept until they can be.", WARNING))
        return line()

    def soon(self, call: Callable[[], object] = lambda: None) -> None:
        """Call it between two keys, and then draw. Any thread may ask."""
        self.app.post_message(Turn(call))

    def after(self, seconds: float, call: Callable[[], object]) -> None:
        self.app.set_timer(seconds, partial(self.soon, call))

    def _pop_to(self, depth: int) -> None:
        while len(self.screens) > depth:
            self.screens.pop()
            self.app.pop_screen()
            self.top.unsee()


class Job:
    """Slow work for a screen, done a piece at a time on a thread with a connection of its own."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self.doing = ""
        """In words, for the status line; empty while there is no work."""
        self.failure = ""
        """Why the last piece of work was not done."""
        self.was_warned_of = False
        """The coder has been told that quitting would end it."""

    def start(
        self,
        doing: str,
        work: Callable[[Dataset], Result],
        then: Callable[[Result], object],
        *,
        is_awaited: bool = False,
    ) -> None:
        """Quitting asks first while work that `is_awaited` goes on."""
        if self.doing:
            raise NightdeskError(f"{self.doing} Wait for that to finish.")
        desk = self._desk
        path, self.doing, self.failure = desk.sitting.dataset.store.path, doing, ""
        if is_awaited:
            desk.awaited_jobs.append(self)

        def run() -> Callable[[], object]:
            try:
                with Dataset.open(path) as dataset:
                    return partial(then, work(dataset))
            except (NightdeskError, OSError) as error:
                return partial(self._fail, str(error))
            except Exception as error:  # Nobody else would see it: this is a thread of its own.
                fault = f"{type(error).__name__}: {clean_line(str(error))[:200]}"
                return partial(
                    self._fail, f"{doing} failed, by a fault of nightdesk's own. {fault}"
                )

        def finish(outcome: Callable[[], object]) -> None:
            self.doing, self.was_warned_of = "", False
            if is_awaited:
                desk.awaited_jobs.remove(self)
            outcome()

        Thread(target=lambda: desk.soon(partial(finish, run())), daemon=True).start()

    def _fail(self, message: str) -> None:
        self.failure = message
        self._desk.warn(message)


class DeskScreen(PaintedScreen):
    """A header, a body, an input when one is open, a line for messages and a footer.

    Actions change only the screen's own state. After each, the app calls `draw`, which puts that
    state into the widgets.
    """

    AUTO_FOCUS = ""
    places_prompt = False
    """Whether `body` holds `prompt_box`, which otherwise goes below it."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk, self.sitting, self.dataset = desk, desk.sitting, desk.sitting.dataset
        self.prompt: Prompt | None = None
        self.painted_at = inf
        """When what a key would decide first reached the terminal."""
        self.prompt_box = PromptBox()
        self._header, self._foot = Lines(id="header"), Lines(id="foot")
        self._sight = object()
        self._said: list[Content] = []

    def body(self) -> Iterable[Widget]:
        """The widgets between the header and the footer."""
        return ()

    def actions(self) -> list[Action]:
        """All that can be done now, in the footer's order. It is asked for at every key."""
        return [
            Action("back", self.close, "close"),
            Action("undo", self.undo, weight=Weight.REACHING),
            Action("redo", self.redo, weight=Weight.REACHING),
        ]

    @property
    def context(self) -> str:
        """Its section of keybindings.toml."""
        return "list"

    def arrange_panes(self) -> None:
        """Before `draw`: show, hide and size widgets, so that `draw` knows their sizes."""

    def draw(self) -> None:
        """Put the screen's state into its widgets."""

    def status(self) -> Part:
        """The line above the footer, while there is no message to show."""
        return ""

    def keep_up(self) -> None:
        """Before every key and every drawing: the sitting may have moved on by itself."""

    def key_pressed(self) -> None:
        """Any key or click at all, before it is acted on."""

    def reload(self) -> None:
        """What it shows may have changed: it is back on top, or something was undone."""

    def paste(self, text: str) -> None:
        self.desk.warn("The pasted text was ignored: no input is open.")

    def clicked(self, click: Click) -> Action | None:
        """What a click means. Text with an `Action.link` needs nothing here."""
        return None

    def wheeled(self, widget: Widget, step: int) -> None:
        """The wheel has turned over a widget: 1 is down, and -1 up."""

    def witness(self) -> Callable[[], None]:
        """What to call once the drawing just made has reached the terminal."""
        sight = self._sight

        def painted() -> None:
            if sight is self._sight:
                self.painted_at = min(self.painted_at, time.monotonic())

        return painted

    def unsee(self) -> None:
        """What a key would decide has changed, so none may until the new thing has been painted."""
        self.painted_at, self._sight = inf, object()

    def key(self, name: str) -> str:
        return self.desk.keymap.label(self.context, name)

    def close(self) -> None:
        self.desk.close(self)

    def done(self, message: str) -> None:
        """Something has been saved: show it, and say so."""
        self.reload()
        self.desk.say(message)

    def undo(self) -> None:
        self.desk.say(f"Undid “{self.sitting.undo().description}”.")
        self.reload()

    def redo(self) -> None:
        self.desk.say(f"Redid “{self.sitting.redo().description}”.")
        self.reload()

    def compose(self) -> ComposeResult:
        yield self._header
        yield Box(*self.body(), id="body")
        if not self.places_prompt:
            yield self.prompt_box
        yield self._foot

    @property
    def keys_context(self) -> str:
        return "input" if self.prompt else self.context

    def input_actions(self, prompt: Prompt) -> list[Action]:
        """What takes the place of `actions` while a prompt is open."""
        weight = (prompt.chosen().weight if prompt.picks else None) or prompt.weight
        return [
            *prompt.actions(),
            Action("take", partial(self._leave, prompt, taking=True), "take", weight),
            Action("down", partial(prompt.choose, 1), "choose" * prompt.has_list),
            Action("up", partial(prompt.choose, -1)),
            Action("back", partial(self._leave, prompt, taking=False), "leave"),
            *self.prompt_box.edits(),
        ]

    @property
    def body_height(self) -> int:
        """The lines between the header and the message."""
        return self.app.size.height - 2 - len(self._said)

    def draw_frame(self) -> None:
        """Everything round the body, whose height depends on it."""
        keymap, width = self.desk.keymap, self.app.size.width
        self.prompt_box.arrange_for(self.prompt)
        self._header.show([header(self.sitting, keymap, self.keys_context, width)])
        said = self.desk.notice() or line((self.prompt_box.advice(), QUIET)) or line(self.status())
        keeps_a_line = self.app.size.height >= TALL_FROM or not self.places_prompt or self.prompt
        self._said = wrap(line(" ", said), width, 3)[:MESSAGE_LINES] if said or keeps_a_line else []
        self._foot.styles.height = len(self._said) + 1

    def draw_footer(self, actions: list[Action]) -> None:
        """Last, since what a key will do may depend on what the body shows."""
        keys = footer(actions, self.desk.keymap, self.keys_context, self.app.size.width)
        self._foot.show([*self._said, keys])

    def _leave(self, prompt: Prompt, *, taking: bool) -> None:
        pick = prompt.chosen() if taking else None
        self.prompt = None
        try:
            pick.take() if pick else prompt.on_change(None)
        except NightdeskError:
            self.prompt = prompt  # what was typed is still there to correct
            raise
