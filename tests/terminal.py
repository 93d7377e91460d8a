"""A program on a real pseudo-terminal, with a stopwatch and a picture of its screen."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import sys
import termios
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pyte

from nightdesk.tui.guard import AFTER_DECISION_SECONDS

NIGHTDESK = str(Path(sys.executable).with_name("nightdesk"))
END_OF_FRAME = re.compile(rb"(\x1b\[1;1H|\x1b\[0m\x1b\[\d+;\d+H)$")
"""After each, Textual sends the cursor home, or to the caret of an input."""


@dataclass(frozen=True)
class Paint:
    seconds: float
    """From the key to the last byte that it caused."""
    size: int


class Terminal:
    def __init__(self, command, size=(120, 36), env=None, **options):
        self._screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self._screen)
        self._unread, self._text = b"", ""
        self.line, far_end = pty.openpty()
        fcntl.ioctl(far_end, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        self.started = self.last_output = time.perf_counter()
        # Readline exports the size of pytest's terminal, which Textual would take for this one's.
        inherited = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
        self.process = subprocess.Popen(
            command,
            stdin=far_end,
            stdout=far_end,
            stderr=far_end,
            env=inherited | {"TERM": "xterm-256color"} | (env or {}),
            start_new_session=True,
            **options,
        )
        os.close(far_end)

    @property
    def text(self):
        if self._unread:
            self._stream.feed(self._unread)
            self._unread, self._text = b"", "\n".join(self._screen.display)
        return self._text

    def columns_of(self, character):
        """In which column each cell that shows this character lies."""
        rows = self._screen.buffer.values() if self.text else ()
        return [column for row in rows for column, cell in row.items() if cell.data == character]

    def send(self, keys):
        os.write(self.line, keys.encode())

    def read(self, timeout):
        """Take what the program has written, waiting at most this long for it to begin."""
        size = more = self._read_some(timeout)
        while more and not END_OF_FRAME.search(
            self._unread[-20:]
        ):  # half a frame shows two screens
            size += (more := self._read_some(0.25))
        return size

    def _read_some(self, timeout):
        if select.select([self.line], [], [], timeout)[0]:
            with suppress(OSError):  # the program has ended
                output = os.read(self.line, 1 << 16)
                self.last_output = time.perf_counter()
                self._unread += output
                return len(output)
        return 0

    def press(self, keys, quiet=0.04, patience=3.0):
        """Send a key, and time it until the screen has been still for `quiet` seconds."""
        while self.read(0):
            pass
        sent = time.perf_counter()
        self.send(keys)
        size = self.read(patience)
        if not size:
            raise TimeoutError(f"{keys!r} painted nothing on:\n{self.text}")
        while more := self.read(quiet):
            size += more
        return Paint(self.last_output - sent, size)

    def wait_for(self, words, patience=20.0):
        """Gives the time at which the words had arrived."""
        deadline = time.perf_counter() + patience
        while words not in self.text:
            if time.perf_counter() > deadline:
                raise TimeoutError(f"{words!r} never showed on:\n{self.text}")
            self.read(0.05)
        return self.last_output

    def pause(self, seconds=AFTER_DECISION_SECONDS + 0.01):
        """Let the program take what it was sent, and wait as long as a desk asks before a decision.

        On a busy machine a plain sleep may end before the desk has run at all. It would then read
        the next key together with the last, and refuse it as part of a burst.
        """
        deadline = time.monotonic() + 20
        while self.read(0.01) or self._is_running():
            if time.monotonic() > deadline:
                raise TimeoutError(f"The program never came to rest on:\n{self.text}")
        self.watch(seconds)

    def watch(self, seconds):
        """Take what the program writes for this long."""
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.read(left)

    def _is_running(self):
        """Whether any of its threads is at work, or waits for a core or the disk."""
        with suppress(psutil.NoSuchProcess):
            threads = psutil.Process(self.process.pid).threads()
            states = {psutil.Process(thread.id).status() for thread in threads}
            return bool(states & {psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP})
        return False

    def peak_megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024

    def hang_up(self):
        """Close the terminal under the program, which gets no SIGHUP."""
        line, self.line = self.line, None
        if line is not None:
            os.close(line)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()


def desk(database, coder="ana", **options):
    return Terminal([NIGHTDESK, "--db", str(database), "--coder", coder], **options)


def percentile(values, share):
    return sorted(values)[min(len(values) - 1, int(share * len(values)))]
