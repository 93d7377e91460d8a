"""Key to paint over a pseudo-terminal, beside a bare Textual app.

python -m benchmarks.keys DATA               a night of 400 articles with labels as pre-fills
python -m benchmarks.keys --db COPY.db       any database with a queue; decisions are made in it
"""

import argparse
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.terminal import Terminal, desk, percentile
from nightdesk.core.dataset import Dataset
from nightdesk.core.pipeline.intake import import_file
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.tui.guard import AFTER_DECISION_SECONDS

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


def make_night(data, database):
    with Dataset.open(database, create=True) as dataset:
        for name in ("formats/crawler-data.db", "protests-dev.jsonl", "attacks-train.jsonl"):
            import_file(dataset, data / name, "ana")
        prepare(dataset, models=False)


def time_opening(start, words):
    seconds = []
    for _ in range(5):
        with start() as terminal:
            seconds.append(terminal.wait_for(words) - terminal.started)
            megabytes = terminal.peak_megabytes()
    return f"opens in {median(seconds):.2f} s and {megabytes:.0f} MB"


def time_desk(terminal, articles):
    paints = defaultdict(list)

    def press(what, keys):
        paints[what] += [terminal.press(key) for key in keys]

    press("next article", "]" * articles)
    press("previous article", "[" * articles)
    for _ in range(articles // 10):
        press("new event", "n")
        press("next field", "\t\t")
        press("typing a date", "dfri\r")
        press("typing a place", "lspringf\r")
        press("typing tags", "tgun con\r")
        press("help", "?")
        press("close a screen", ESCAPE)
        press("next article", "]")
    while len(paints["confirm to next article"]) < articles // 2:
        footer = terminal.text.splitlines()[-1]
        # A key of another kind first: a repeated Enter is held back, in case it is a held key.
        terminal.send("k")
        time.sleep(AFTER_DECISION_SECONDS)
        if "Enter confirm" in footer:
            press("confirm to next article", "\r")
        elif "Enter fill in" in footer:
            press("nothing here, to next article", "0")
        else:
            press("accept a stop", "\r")
    return paints


def show(what, paints):
    times = [paint.seconds * 1000 for paint in paints]
    kilobytes = percentile([paint.size / 1000 for paint in paints], 0.95)
    print(
        f"{what:32}{len(times):5}{median(times):9.1f}{percentile(times, 0.95):9.1f}{kilobytes:9.1f}"
    )


def run(database, articles):
    bare = [sys.executable, "-c", BARE_APP]
    print("bare Textual app", time_opening(lambda: Terminal(bare), "ready"))
    print("desk", time_opening(lambda: desk(database), "nothing here"))
    print(f"{'':32}{'keys':>5}{'p50 ms':>9}{'p95 ms':>9}{'p95 KB':>9}")
    with Terminal(bare) as terminal:
        terminal.wait_for("ready")
        show("bare Textual app", [terminal.press("j") for _ in range(articles)])
    with desk(database) as terminal:
        terminal.wait_for("nothing here")
        for what, paints in time_desk(terminal, articles).items():
            show(what, paints)
        print(f"peak memory {terminal.peak_megabytes():.0f} MB")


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
