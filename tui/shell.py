"""The stack of screens. Keys are taken one at a time, in order, by whichever is then on top."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from math import inf
from typing import Protocol, TypeVar

from nightdesk.core.dataset.blind import article_to_open
from nightdesk.core.dataset.decisions import Outcome
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.errors import NightdeskError
from nightdesk.core.text import clean_line
from nightdesk.tui.guard import KeyGuard, Weight
from nightdesk.tui.keymap import Keymap, key_label
from nightdesk.tui.lines import Line, drawn, filled, fit, joined, line, line_width, wrap
from nightdesk.tui.screens.base import Desk, DeskScreen
from nightdesk.tui.styles import GOOD, KEY, QUIET, WARNING
from nightdesk.tui.views.background import Job
from nightdesk.tui.views.view import View

Result = TypeVar("Result")

_OUTCOMES = {
    "question": "Sent to the list of questions.",
    "disagreement": "Your coding differs from the first. Both are in the list of questions.",
    "conflict": "Your partner decided this article meanwhile. Both codings are kept, to settle.",
}


class Host(Protocol):
    """What the shell needs of the Textual app."""

    def after(self, seconds: float, call: Callable[[], None]) -> None: ...
    def in_background(self, work: Callable[[], Callable[[], None]]) -> None: ...
    def copy_to_clipboard(self, text: str) -> None: ...
    def exit(self) -> None: ...


@dataclass(frozen=True, eq=False)
class Held:
    key: str
    act: Callable[[], None]


class Shell:
    desk: Desk

    def __init__(self, sitting: Sitting, keymap: Keymap, host: Host) -> None:
        self.sitting, self.keymap, self.host = sitting, keymap, host
        self._guard = KeyGuard()
        self._held: Held | None = None
        self._message: Line = []
        self.on_paint: Callable[[float], None] = lambda _: None
        """To be called, with the time, once the latest frame has reached the terminal."""
        self.awaited_jobs: list[Job] = []
        self.views: list[View] = []

    @property
    def top(self) -> View:
        return self.views[-1]

    @property
    def is_holding_a_key(self) -> bool:
        return self._held is not None

    def push(self, view: View | DeskScreen) -> None:
        assert isinstance(view, View)
        self.views.append(view)

    def show(self, name: str) -> None:
        """Open `views/<name>.py`, which is imported only now so that the desk starts quickly."""
        module = import_module(f"nightdesk.tui.views.{name}")
        self.push(getattr(module, f"{name.title().replace('_', '')}View")(self))

    def close(self, view: View) -> None:
        self.views.remove(view)
        self.top.refresh()

    def open_article(self, article_id: int) -> None:
        """Close every screen, and put that article on the desk, or its blind original."""
        sitting = self.sitting
        sitting.open(article_to_open(sitting.dataset, sitting.coder, article_id))
        del self.views[1:]

    def quit(self) -> None:
        for job in self.awaited_jobs:
            if not job.was_warned_of:
                job.was_warned_of = True
                raise NightdeskError(f"{job.doing} Wait for it, or quit again to give it up.")
        self.host.exit()

    def say(self, message: str) -> None:
        self._message = line((message, GOOD))

    def warn(self, message: str) -> None:
        self._message = line((f"! {message}", WARNING))

    def report(self, outcome: Outcome | None) -> None:
        if outcome in _OUTCOMES:
            (self.warn if outcome == "conflict" else self.say)(_OUTCOMES[outcome])

    def in_background(self, work: Callable[[], Result], then: Callable[[Result], None]) -> None:
        """For `Job`. `work` runs on a thread and must not raise; `then` runs back here."""
        self.host.in_background(lambda: partial(self._attempt, partial(then, work())))

    def press(self, key: str, at: float) -> None:
        """`key` is a character or a key's name, and `at` the time at which it arrived."""
        self._message = []
        if held := self._held:
            self._held = None
            if self._guard.continues_run(key, at):
                self.warn(f"{key_label(held.key)} was ignored: it came in a burst of keys.")
            else:
                self._attempt(held.act)
        view = self.top
        self._attempt(view.keep_up)
        view.key_pressed()
        act, weight = self._meaning(view, key)
        verdict = self._guard.judge(key, at, weight, view.painted_at)
        if weight in (Weight.DECIDING, Weight.REACHING):
            act = partial(self._decide, act, at)
        if verdict.refusal:
            self.warn(f"{key_label(key)} was ignored: {verdict.refusal}.")
        elif verdict.hold_seconds:
            self._held = Held(key, act)
            self.host.after(verdict.hold_seconds, partial(self._release, self._held))
        else:
            self._attempt(act)

    def paste(self, text: str) -> None:
        self._message = []
        if prompt := self.top.prompt:
            self._attempt(partial(prompt.insert, clean_line(text)))
        else:
            self._attempt(partial(self.top.paste, text))

    def poll(self) -> bool:
        """Says whether there is anything new to draw."""
        sitting = self.sitting
        progress, trouble, message = sitting.progress, self._trouble(), self._message
        if not self.is_holding_a_key:  # what a held key is to decide must not change under it
            self._attempt(lambda: self.report(sitting.poll()))
        return sitting.progress is not progress or (self._trouble(), self._message) != (
            trouble,
            message,
        )

    def frame(self, width: int, height: int) -> list[Line]:
        try:
            lines = self._lines(self.top, width, height)
            self.on_paint = self.top.on_paint()
        except (NightdeskError, OSError) as error:
            # Nothing can be decided on a screen that did not draw.
            self.top.painted_at, self.on_paint = inf, lambda _: None
            lines = filled(wrap(line((f" ! {error}", WARNING)), width, 3), height)
        return [drawn(fit(each, width)) for each in lines[-height:]]

    def _lines(self, view: View, width: int, height: int) -> list[Line]:
        view.keep_up()
        prompt = view.prompt.draw(width) if view.prompt else []
        notice = self._message or self._trouble()
        status = wrap(line(" ") + notice, width, 3)[:3] if notice else []
        status = status or ([] if prompt else [line(" ") + view.status()])
        room = max(0, height - len(prompt) - len(status) - 1)
        body = filled(view.draw(width, room), room)
        return [*body, *prompt, *status, self._footer(view, width)]

    def _meaning(self, view: View, key: str) -> tuple[Callable[[], None], Weight]:
        if prompt := view.prompt:
            action = self.keymap.action("input", key)
            if action in ("take", "back"):
                is_take = action == "take"
                return partial(
                    self._leave, view, is_take
                ), prompt.weight if is_take else Weight.PLAIN
            if len(key) == 1 or key == "space":
                return partial(prompt.insert, " " if key == "space" else key), Weight.PLAIN
            return partial(prompt.handle, action or ""), Weight.PLAIN
        action = self.keymap.action(view.context, key) or ""
        weight = view.weight(action)
        if action == "option":
            action += f".{self.keymap.keys(view.context, action).index(key)}"
        return partial(view.handle, action), weight

    def _leave(self, view: View, taking: bool) -> None:
        if prompt := view.prompt:
            pick = prompt.chosen() if taking else None
            view.prompt = None
            try:
                pick.take() if pick else prompt.on_change(None)
            except NightdeskError:
                view.prompt = prompt  # what was typed is still there to correct
                raise

    def _decide(self, act: Callable[[], None], at: float) -> None:
        self._guard.decided(at)
        act()

    def _release(self, held: Held | None) -> None:
        if held and held is self._held:
            self._held = None
            self._attempt(held.act)

    def _attempt(self, act: Callable[[], None]) -> None:
        try:
            act()
        except (NightdeskError, OSError) as error:
            self.warn(str(error))

    def _trouble(self) -> Line:
        if waiting := self.sitting.waiting:
            return line((f"! Waiting to save your decision. {waiting}", WARNING))
        if problem := self.sitting.drafts.problem:
            return line((f"! {problem} Your edits are kept until they can be.", WARNING))
        return []

    def _footer(self, view: View, width: int) -> Line:
        context = "input" if view.prompt else view.context
        hints = (
            [("take", "take"), ("down", "choose"), ("back", "leave")]
            if view.prompt
            else view.hints()
        )
        shown: list[Line] = []
        for action, words in hints:
            if key := self.keymap.label(context, action):
                hint = line((key, KEY), f" {words}")
                if sum(line_width(each) + 3 for each in (*shown, hint)) - 2 <= width:
                    shown.append(hint)
        return line(" ") + joined((" · ", QUIET), shown)
