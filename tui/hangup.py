"""Ends the desk when its terminal goes away."""

import os
import select
import signal
import sys
import time
from collections.abc import Callable
from threading import Thread

GRACE_SECONDS = 1.0


def end_on_hangup(leave: Callable[[], object]) -> None:
    """Textual spins on a closed terminal, and a dropped line does not always send SIGHUP.

    `leave` is called on another thread. Drafts are on disk already, so if a tidy exit stalls on
    the dead terminal, an abrupt one loses nothing.
    """
    signalled, signal_end = os.pipe()
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, lambda *_: os.write(signal_end, b"!"))

    def watch() -> None:
        watcher = select.poll()
        watcher.register(sys.__stdin__ or 0, 0)  # a hang-up is always reported, unasked
        watcher.register(signalled, select.POLLIN)
        watcher.poll()
        Thread(target=leave, daemon=True).start()
        time.sleep(GRACE_SECONDS)
        os._exit(1)

    Thread(target=watch, daemon=True).start()
