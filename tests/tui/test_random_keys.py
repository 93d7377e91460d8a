"""Two coders press keys at random on every screen, while articles go on arriving.

For a long run: RANDOM_NIGHTS=40 pytest tests/tui/test_random_keys.py
"""

import asyncio
import os
import random

import pytest
from textual.events import Paste

from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.articles import add_article
from nightdesk.core.dataset.events import refresh_events
from nightdesk.core.pipeline.checking import check
from nightdesk.core.pipeline.prepare import prepare
from nightdesk.core.records import Article, Guess, Size, SuggestedReport
from tests.driving import SIZES, desk
from tests.making import DAYTON, SATURDAY, attack, confirm, protest, story, suggest

NIGHTS = int(os.environ.get("RANDOM_NIGHTS", 1))
KEYS_A_NIGHT = 600
BOTH = ["protests", "attacks"]
PATHS = ("file", "folder")
WORDS = (
    *("", "fri", "3/13", "march 2026", "dozens", "0", "1", "2", "#3", "dayton oh", "a; b"),
    *("edu", "police", "guns", "kill", "Ida Rao", "12 students", "in:ohio", "by:ben", "since"),
    *('"', "*", "[b]", "漢字 🏳️‍🌈", "-1", "9" * 30, "victim:rao", "2026-02-30", "teachers"),
)
FAVOURITES = {
    "article": ("confirm",) * 20 + ("tools", "search") * 4 + ("questions", "option") * 2,
    "point": ("take", "option", "back"),
    "grid": ("back", "new"),
    "list": ("open", "open", "down", "down", "down", "back", "back", "merge", "option"),
}


class Coder:
    """The real desk. It is drawn after every key, and painted as often as Textual gets to it."""

    def __init__(self, path, name, size):
        self.path, self.name, self.size = path, name, size
        self.steps = asyncio.Queue()

    async def work(self, lot):
        """Takes a step whenever it is told to, and logs in again whenever the desk has ended."""
        while True:
            with Dataset.open(self.path) as dataset:
                async with desk(dataset, self.name, self.size) as self.driver:
                    while await self._is_at_desk():
                        if not await self.steps.get():
                            return
                        try:
                            await self._do_something(lot)
                        finally:
                            self.steps.task_done()

    async def _is_at_desk(self):
        app = self.driver.app
        while app.is_holding_a_key and not app._exit:
            await asyncio.sleep(0.005)
        return not app._exit

    async def _do_something(self, lot):
        driver, chance = self.driver, lot.random()
        screen, keymap = driver.top, driver.app.desk.keymap
        if chance < 0.005:
            write_settings(self.path.parent, lot.choice((BOTH, BOTH, BOTH[:1], BOTH[1:])))
            driver.app.exit()
        elif chance < 0.01:
            await driver.resize(*lot.choice((*SIZES, (160, 45), (40, 10))))
        elif screen.prompt:
            await self._answer(screen.prompt, lot)
        elif chance < 0.03:
            await driver.hurry(Paste(f"Fiction {lot.randrange(3)}\n{story(lot.randrange(3))}"))
        elif chance < 0.13:
            cell = [lot.randrange(each) for each in driver.app.size]
            await driver.hurry(*driver.clicks(cell, cell))
        else:
            actions = [*keymap.contexts[screen.context], *FAVOURITES[screen.context]]
            if chance < 0.7:  # or undo would keep the dataset empty
                actions = [each for each in actions if each not in ("undo", "help")]
            keys = keymap.keys(screen.context, lot.choice(actions)) or ("z",)
            await driver.hurry(driver.key(lot.choice(keys[:6] if lot.random() < 0.5 else keys[:2])))

    async def _answer(self, prompt, lot):
        """Nothing is ever fetched, and whatever is written keeps the name that it is offered."""
        driver = self.driver
        if prompt.label == "URL":
            await driver.hurry(driver.key("escape"))
        elif prompt.label not in PATHS and lot.random() < (0.2 if prompt.text else 0.6):
            await driver.hurry(Paste(lot.choice(WORDS)))
        else:
            keys = ("enter",) * 4 + ("down", "down", "up", "escape", "ctrl+u")
            await driver.hurry(driver.key(lot.choice(keys)))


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
async def test_no_run_of_keys_ends_the_desk_or_spoils_the_dataset(tmp_path, seed):
    lot, path = random.Random(seed), tmp_path / "data.db"
    write_settings(tmp_path, BOTH)
    with Dataset.open(path, create=True) as dataset:
        for values in (protest(), protest(status="planned"), attack("Ida Rao"), attack("Ida Raho")):
            confirm(dataset, "ben", arrive(dataset, lot), values)
        coders = [Coder(path, name, SIZES[(seed + n) % 2]) for n, name in enumerate(("ana", "ben"))]
        async with asyncio.TaskGroup() as group:
            for coder in coders:
                group.create_task(coder.work(lot))
            for step in range(KEYS_A_NIGHT):
                if step % 200 == 0:
                    for _ in range(5):
                        arrive(dataset, lot)
                    prepare(dataset, models=False)
                steps = lot.choice(coders).steps
                steps.put_nowait(True)
                await steps.join()
            for coder in coders:
                coder.steps.put_nowait(False)
        assert check(path) == []
        kept_up = worked_out(dataset)
        with dataset.store.write():
            refresh_events(dataset, dataset.store.column("SELECT number FROM events"))
        assert worked_out(dataset) == kept_up
