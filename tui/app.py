"""The Textual app: it hands keys to the shell, and paints the frames that come back."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from threading import Thread

from textual import events
from textual.app import App, ComposeResult

from nightdesk.core.desk.sitting import Sitting
from nightdesk.tui.canvas import Canvas
from nightdesk.tui.keyboard import TerminalDriver
from nightdesk.tui.keymap import Keymap
from nightdesk.tui.shell import Shell

POLL_SECONDS = 0.25


class DeskApp(App[None], inherit_bindings=False):
    TITLE = "nightdesk"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, sitting: Sitting, keymap: Keymap) -> None:
        super().__init__(TerminalDriver, ansi_color=True)
        self.theme = "ansi-dark"
        self.crash: Exception | None = None
        self.canvas = Canvas()
        self.shell = Shell(sitting, keymap, self)

    def compose(self) -> ComposeResult:
        yield self.canvas

    def on_mount(self) -> None:
        self.set_interval(POLL_SECONDS, self._poll)
        self._paint(*self.size)

    def on_resize(self, event: events.Resize) -> None:
        self._paint(*event.size)

    async def on_event(self, event: events.Event) -> None:
        """Keys skip Textual's focus and bindings, which would reorder the keys of a burst."""
        if isinstance(event, events.Key):
            self._then_paint(partial(self.shell.press, _key_name(event), event.time))
        elif isinstance(event, events.Paste):
            self._then_paint(lambda: self.shell.paste(event.text))
        else:
            await super().on_event(event)

    def after(self, seconds: float, call: Callable[[], None]) -> None:
        self.set_timer(seconds, lambda: self._then_paint(call))

    def in_background(self, work: Callable[[], Callable[[], None]]) -> None:
        def run() -> None:
            finish = work()
            if self.is_running:
                self.call_from_thread(self._then_paint, finish)

        Thread(target=run, daemon=True).start()

    def _poll(self) -> None:
        with self._ending_on_a_fault():
            if self.shell.poll():
                self._paint(*self.size)

    def _then_paint(self, act: Callable[[], None]) -> None:
        with self._ending_on_a_fault():
            act()
            self._paint(*self.size)

    def _paint(self, width: int, height: int) -> None:
        with self._ending_on_a_fault():
            self.canvas.show(self.shell.frame(width, height))
            painted = self.shell.on_paint
            self.canvas.call_after_refresh(lambda: painted(time.monotonic()))

    @contextmanager
    def _ending_on_a_fault(self) -> Iterator[None]:
        """Textual's own report prints every local variable, victims' names among them."""
        try:
            yield
        except Exception as error:
            self.crash = self.crash or error
            self.exit()


def _key_name(event: events.Key) -> str:
    """The character that the key types, or else its name as the key map has it."""
    if event.key == "ctrl+j":  # a line feed
        return "enter"
    is_typed = event.is_printable and event.key != "space" and not event.key.startswith("ctrl+")
    return event.character if is_typed and event.character else event.key
