"""Reads keys from the terminal so that none is lost, however SSH bunches them."""

import os
import re
import select
import time
from codecs import getincrementaldecoder
from collections.abc import Iterator

from textual._xterm_parser import BRACKETED_PASTE_END, BRACKETED_PASTE_START, XTermParser
from textual.constants import ESCAPE_DELAY
from textual.drivers.linux_driver import LinuxDriver
from textual.events import Key
from textual.message import Message

_ESCAPE = "\x1b"
_OLD_CLICK = "\x1b[M"
_SEQUENCE = re.compile(
    r"""\x1b(?: \[ [0-?]+ [ -/]* [@-~]  # with parameters: Delete, Ctrl+Left, a terminal's reply
              | \[ [A-IO-SZ]            # an arrow, Home, End, Shift+Tab, a change of focus
              | \[\[ [A-E]              # F1 to F5 on the Linux console
              | \[ M [^\x1b]{3}         # a click, from a terminal that has only the oldest code
              | O [A-DFHMP-S]           # an arrow, keypad Enter, F1 to F4
            )""",
    re.VERBOSE,
)
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*\$?|\[\[|O)?")
_TEXT = re.compile(r"[^\x1b]+")


class KeyReader:
    """Turns a terminal's input into Textual's events.

    Textual's parser takes Esc and whatever follows it for one key, and drops or changes most such
    pairs. So it is given only whole escape sequences, and any other Esc is a key of its own.
    """

    def __init__(self) -> None:
        self._parser = XTermParser()
        self._unfinished = ""
        self._unfinished_at = 0.0
        self._is_pasting = False

    def read(self, text: str, at: float) -> Iterator[Message]:
        """`at` is when the text arrived. Call it with no text too, or a lone Esc waits for ever."""
        is_overdue = not text and at - self._unfinished_at >= ESCAPE_DELAY
        began = self._unfinished_at if self._unfinished else at
        rest, self._unfinished = self._unfinished + text, ""
        while rest:
            if whole := _TEXT.match(rest) or _SEQUENCE.match(rest):
                yield from self._parsed(whole[0])
            elif _UNFINISHED.fullmatch(rest) and (self._is_pasting or not is_overdue):
                self._unfinished, self._unfinished_at = rest, began
                return
            elif not self._is_pasting:
                escape = Key("escape", _ESCAPE)
                escape.time = began  # the key guard goes by when a key was pressed
                yield escape
            rest, began = rest[whole.end() if whole else 1 :], at

    def _parsed(self, text: str) -> Iterator[Message]:
        if text.startswith(_OLD_CLICK):
            return  # or its three bytes would be typed
        if text in (BRACKETED_PASTE_START, BRACKETED_PASTE_END):
            self._is_pasting = text == BRACKETED_PASTE_START
        elif self._is_pasting and text.startswith(_ESCAPE):
            return  # such as the colours of copied output
        elif not self._is_pasting:
            text = text.replace("\r\n", "\r")  # how some terminals send one Enter
        yield from self._parser.feed(text)
        if text.startswith(_ESCAPE) and not self._is_pasting:
            # After a sequence that it does not know, the parser would wait for more of it.
            self._parser = XTermParser()


class TerminalDriver(LinuxDriver):
    def _enable_mouse_support(self) -> None:
        """Buttons and drags, in cells. Textual asks for every move, which floods a slow line."""
        self.write("\x1b[?1000h\x1b[?1002h\x1b[?1006h")
        self.flush()

    def _disable_mouse_support(self) -> None:
        self.write("\x1b[?1006l\x1b[?1002l\x1b[?1000l")
        self.flush()

    def _enable_mouse_pixels(self) -> None:
        """`KeyReader` renews its parser, which would forget to turn pixels into cells."""

    def run_input_thread(self) -> None:
        reader, decode = KeyReader(), getincrementaldecoder("utf-8")("replace").decode
        while not self.exit_event.is_set():
            has_input = select.select([self.fileno], [], [], ESCAPE_DELAY)[0]
            text = decode(os.read(self.fileno, 4096)) if has_input else ""
            for message in reader.read(text, time.monotonic()):
                self.process_message(message)
