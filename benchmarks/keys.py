"""Key to paint over a pseudo-terminal, beside a bare Textual app.

python -m benchmarks.keys DATA               a night of 400 articles with labels as pre-fills
python -m benchmarks.keys --db COPY.db       any database with a queue; decisions are made in it
"""

import argparse
import re
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from nightdesk.core.dataset import Dataset
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.tui.app import POLL_SECONDS
from nightdesk.tui.guard import AFTER_DECISION_SECONDS
from tests.terminal import Terminal, desk, percentile

BARE_APP = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    presses = 0

    def compose(self):
        yield Static("ready")

    def on_key(self):
        self.presses += 1
        self.query_one(Static).update(f"key {self.presses}")

Bare().run()
"""
ESCAPE = "\x03"  # Ctrl+C leaves too, without the wait that tells Esc from an arrow key
PATIENCE_SECONDS = 0.3
"""For the first byte, since some keys paint nothing."""
QUIET_SECONDS = 0.045
"""Longer than the pause before a search, so that the search counts as its key's."""


def make_night(data, database):
    with Dataset.open(database, create=True) as dataset:
        for name in ("formats/crawler-data.db", "protests-dev.jsonl", "attacks-train.jsonl"):
            import_file(dataset, data / name, "ana")
        prepare(dataset, models=False)


@dataclass(frozen=True)
class Cost:
    seconds: float
    """From the key, or the start, to the last byte that it caused."""
    cpu_seconds: float
    megabytes: float = 0
    """At the peak, for a whole process."""
    kilobytes_sent: float = 0


class Stopwatch:
    """Presses keys, and keeps what each kind of key has cost."""

    def __init__(self, terminal):
        self.terminal = terminal
        self.costs = defaultdict(list)

    def press(self, what, keys):
        """A list is sent an item at a time, and a string a letter at a time."""
        for key in keys:
            self.costs[what].append(self.cost_of(key))

    def show(self, what, key, words):
        """Press a key that has to bring up these words."""
        self.press(what, key)
        self.terminal.wait_for(words)

    def decide(self, what, key, words):
        time.sleep(AFTER_DECISION_SECONDS)
        self.show(what, key, words)

    def cost_of(self, key):
        terminal = self.terminal
        self.settle(0)
        cpu, sent = cpu_seconds(terminal), time.perf_counter()
        terminal.send(key)
        size = terminal.read(PATIENCE_SECONDS) + self.settle()
        seconds = terminal.last_output - sent if size else 0
        return Cost(seconds, cpu_seconds(terminal) - cpu, kilobytes_sent=size / 1000)

    def settle(self, quiet=QUIET_SECONDS):
        """Wait until nothing is painted and nothing is at work, not even off the screen."""
        size, was_working = 0, False
        while (more := self.terminal.read(quiet)) or was_working or is_working(self.terminal):
            size, was_working = size + more, is_working(self.terminal)
        return size

    def footer(self):
        return self.terminal.text.splitlines()[-1]


@contextmanager
def at_the_desk(database, coder="ana", **options):
    """Gives a stopwatch, once the desk has done all that it does after opening."""
    with desk(database, coder, **options) as terminal:
        terminal.wait_for("nothing here", patience=60)
        (watch := Stopwatch(terminal)).settle(2 * POLL_SECONDS)
        yield watch


def cpu_seconds(terminal):
    """Of every thread, ended ones too. The clock is the one that clock_getcpuclockid(3) gives."""
    return time.clock_gettime(~terminal.process.pid << 3 | 2)


def is_working(terminal):
    for status in Path(f"/proc/{terminal.process.pid}/task").glob("*/status"):
        with suppress(OSError):  # the thread has ended
            if re.search(r"^State:\s+[RD]", status.read_text(), re.MULTILINE):
                return True
    return False


def time_opening(start, words, times=5):
    costs = []
    for _ in range(times):
        with start() as terminal:
            seconds = terminal.wait_for(words, patience=60) - terminal.started
            costs.append(Cost(seconds, cpu_seconds(terminal), terminal.peak_megabytes()))
    return sorted(costs, key=lambda cost: cost.seconds)[times // 2]


def time_coding(watch, articles):
    press = watch.press
    press("next article", "]" * articles)
    press("previous article", "[" * articles)
    for _ in range(articles // 10):
        press("scroll", "j bk")
        press("whole text", "ww")
        press("next event", "JK")
        press("new event", "n")
        press("next field", "\t\t")
        for field, keys in (("a date", "dfri"), ("a place", "lspringf"), ("tags", "tgun con")):
            press(f"first key of typing {field}", keys[:2])
            press(f"typing {field}", keys[2:])
            press(f"taking {field}", "\r")
        press("help", "?")
        press("close a screen", ESCAPE)
        press("palette", [":", ESCAPE])
        press("next article", "]")
    while len(watch.costs["confirm to next article"]) < articles // 2:
        decide_or_accept(watch)


def decide_or_accept(watch):
    # A key of another kind first: a repeated Enter is held back, in case it is a held key.
    watch.terminal.send("k")
    time.sleep(AFTER_DECISION_SECONDS)
    watch.settle(0)
    footer = watch.footer()
    if "Enter confirm" in footer:
        watch.press("confirm to next article", "\r")
    elif "Enter fill in" in footer:
        watch.press("nothing here, to next article", "0")
    elif "nothing here" in footer:
        watch.press("accept a stop", "\r")
    elif "take the decision back" in footer:
        watch.press("a key while a decision waits for the lock", "k")
    else:
        raise RuntimeError(f"There is no article to decide on:\n{watch.terminal.text}")


def show(what, costs):
    times = [cost.seconds * 1000 for cost in costs]
    cpu = percentile([cost.cpu_seconds * 1000 for cost in costs], 0.95)
    kilobytes = percentile([cost.kilobytes_sent for cost in costs], 0.95)
    figures = (median(times), percentile(times, 0.95), cpu, kilobytes)
    print(f"{what:32}{len(times):5}", *(f"{each:8.1f}" for each in figures))


def run(database, articles):
    bare = [sys.executable, "-c", BARE_APP]
    for name, cost in (
        ("bare Textual app", time_opening(lambda: Terminal(bare), "ready")),
        ("desk", time_opening(lambda: desk(database), "nothing here")),
    ):
        print(f"{name} opens in {cost.seconds:.2f} s, {cost.cpu_seconds:.2f} s of CPU", end=" ")
        print(f"and {cost.megabytes:.0f} MB")
    print(f"{'':32}{'keys':>5}{'p50 ms':>9}{'p95 ms':>9}{'p95 CPU':>9}{'p95 KB':>9}")
    with Terminal(bare) as terminal:
        terminal.wait_for("ready")
        show("bare Textual app", list(map(Stopwatch(terminal).cost_of, "j" * articles)))
    with at_the_desk(database) as watch:
        time_coding(watch, articles)
        for what, costs in watch.costs.items():
            show(what, costs)
        show("every key", [cost for costs in watch.costs.values() for cost in costs])
        print(f"peak memory {watch.terminal.peak_megabytes():.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--db", type=Path)
    parser.add_argument("--articles", type=int, default=100)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not arguments.db:
            make_night(arguments.data, Path(folder, "data.db"))
        run(arguments.db or Path(folder, "data.db"), arguments.articles)
