"""Two coders press keys at random on every screen, while articles go on arriving.

For a long run: RANDOM_NIGHTS=40 pytest tests/tui/test_random_keys.py
"""

import os
import random
from contextlib import closing

import pytest

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.events import refresh_events
from nightdesk.core.desk.sitting import Sitting
from nightdesk.core.pipeline.checking import check
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import Article, Guess, Size, SuggestedReport
from nightdesk.tui.keymap import load_keymap
from nightdesk.tui.lines import line_width
from nightdesk.tui.shell import Shell
from tests.making import DAYTON, SATURDAY, attack, confirm, protest, story, suggest

NIGHTS = int(os.environ.get("RANDOM_NIGHTS", 2))
KEYS_A_NIGHT = 1200
BOTH = ["protests", "attacks"]
SIZES = ((120, 36), (80, 24))
WORDS = (
    *("", "fri", "3/13", "march 2026", "dozens", "0", "1", "2", "#3", "dayton oh", "a; b"),
    *("edu", "police", "guns", "kill", "Ida Rao", "12 students", "in:ohio", "by:ben", "since"),
    *('"', "*", "[b]", "漢字 🏳️‍🌈", "-1", "9" * 30, "victim:rao", "2026-02-30", "teachers"),
)
FAVOURITES = {
    "article": ("confirm",) * 20 + ("tools", "search") * 4 + ("questions", "option") * 2,
    "grid": ("back", "new"),
    "list": ("open", "open", "down", "down", "down", "back", "back", "merge", "option"),
}


class Coder:
    """The real shell, with the test in place of the terminal, the timers and the threads."""

    def __init__(self, path, name, size):
        self.path, self.name, self.size = path, name, size
        self.clock, self.timers, self.jobs = 0.0, [], []
        self._log_in()

    def after(self, seconds, call):
        self.timers.append(call)

    def in_background(self, work):
        self.jobs.append(work)

    def copy_to_clipboard(self, text):
        pass

    def exit(self):
        self.timers.append(self.log_in_again)

    def log_in_again(self):
        self.close()
        self._log_in()

    def close(self):
        self.timers, self.jobs = [], []
        self.shell.sitting.close()
        self.dataset.close()

    def _log_in(self):
        self.dataset = Dataset.open(self.path)
        keymap = load_keymap(self.dataset.all_codebooks.values())
        self.shell = Shell(Sitting(self.dataset, self.name), keymap, self)
        self.paint()

    def paint(self):
        width, height = self.size
        assert [line_width(each) for each in self.shell.frame(width, height)] == [width] * height
        self.shell.on_paint(self.clock)

    def press(self, key):
        self.clock += 1
        self.shell.press(key, self.clock)
        while self.timers:
            self.timers.pop(0)()
        self.paint()

    def do_something(self, lot):
        view, chance = self.shell.top, lot.random()
        if self.jobs and chance < 0.7:
            self.jobs.pop(0)()()
        elif chance < 0.005:
            write_settings(self.path.parent, lot.choice((BOTH, BOTH, BOTH[:1], BOTH[1:])))
            self.log_in_again()
        elif chance < 0.15:
            self.shell.poll()
        elif view.prompt:
            self._answer(view.prompt, lot)
        elif chance < 0.17:
            self.shell.paste(f"Fiction {lot.randrange(3)}\n{story(lot.randrange(3))}")
        else:
            actions = [*self.shell.keymap.contexts[view.context], *FAVOURITES[view.context]]
            if chance < 0.7:  # or undo would keep the dataset empty
                actions = [each for each in actions if each not in ("undo", "help")]
            keys = self.shell.keymap.keys(view.context, lot.choice(actions))
            self.press(lot.choice(keys[:6] if lot.random() < 0.5 else keys[:2]) if keys else "z")
        self.paint()

    def _answer(self, prompt, lot):
        """Nothing is ever fetched, and an export keeps the name that it is offered."""
        if prompt.label == "URL":
            self.press("escape")
        elif prompt.label != "file" and lot.random() < (0.2 if prompt.text else 0.6):
            self.shell.paste(lot.choice(WORDS))
        else:
            self.press(lot.choice(("enter",) * 4 + ("down", "down", "up", "escape", "ctrl+u")))


def write_settings(folder, codebooks):
    settings = f"codebooks = {codebooks}\ndouble_coded_share = 0.4\nblank_after_reviews = 3"
    (folder / "nightdesk.toml").write_text(settings)


def arrive(dataset, lot):
    """A copy, a near-copy, a story of its own or a bare title; or that title's text, late."""
    number = lot.randrange(40)
    own = " ".join(f"word{lot.randrange(999)}" for _ in range(30))
    text = lot.choice((story(), story(number), own, own, own, None))
    url = f"https://gazette.example/{number}"
    added = add_article(dataset, Article("Fiction", text, url, SATURDAY)).article_id
    unsure = {"size": Guess(0.5, False, alternatives=(Size(70), None))}
    protests = [SuggestedReport(protest(), unsure), protest(place=DAYTON, status="planned")]
    attacks = [attack("Ida Rao", "Tom Okoro"), attack("Ida Raho", violations=("torture",))]
    low = lot.random() < 0.3
    for codebook, reports in (("protests", protests), ("attacks", attacks)):
        chosen = lot.sample(reports, 0 if low else lot.randrange(3))
        suggest(dataset, added, *chosen, codebook=codebook, skippable=low)
    return added


def worked_out(dataset):
    tables = ("events", "event_terms", "term_uses", "coverage")
    return [sorted(map(tuple, dataset.store.rows(f"SELECT * FROM {each}"))) for each in tables]


@pytest.mark.parametrize("seed", range(NIGHTS))
def test_no_run_of_keys_ends_the_desk_or_spoils_the_dataset(tmp_path, seed):
    lot, path = random.Random(seed), tmp_path / "data.db"
    write_settings(tmp_path, BOTH)
    with Dataset.open(path, create=True) as dataset:
        for values in (protest(), protest(status="planned"), attack("Ida Rao"), attack("Ida Raho")):
            confirm(dataset, "ben", arrive(dataset, lot), values)
        with (
            closing(Coder(path, "ana", SIZES[seed % 2])) as ana,
            closing(Coder(path, "ben", SIZES[1 - seed % 2])) as ben,
        ):
            for step in range(KEYS_A_NIGHT):
                if step % 200 == 0:
                    for _ in range(5):
                        arrive(dataset, lot)
                    prepare(dataset, models=False)
                lot.choice((ana, ben)).do_something(lot)
        assert check(path) == []
        kept_up = worked_out(dataset)
        with dataset.store.write():
            refresh_events(dataset, dataset.store.column("SELECT number FROM events"))
        assert worked_out(dataset) == kept_up
