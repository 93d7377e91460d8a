"""Drives the real desk through Textual's pilot, at the pace of an unhurried coder."""

import asyncio
import os
import re
import time
from contextlib import asynccontextmanager, closing
from datetime import date
from difflib import unified_diff
from pathlib import Path

from rich.cells import cell_len
from textual import events
from textual.geometry import Size

from nightdesk.core.desk.sitting import Sitting
from nightdesk.tui.app import DeskApp
from nightdesk.tui.guard import BURST_SECONDS
from nightdesk.tui.keymap import load_keymap

SIZES = ((120, 36), (80, 24))
SNAPSHOTS = Path(__file__).parent / "tui" / "snapshots"


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.sitting = app, pilot, app.desk.sitting
        self._clock = time.monotonic() + 3600

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def top(self):
        return self.app.desk.top

    @property
    def form(self):
        return self.sitting.sheet.form

    @property
    def article_id(self):
        return self.sitting.sheet and self.sitting.sheet.opened.article.id

    async def press(self, *keys, gap=1.0):
        """The keys carry made-up times `gap` apart, so that no test has to wait for them."""
        for key in keys:
            self._post(key, gap)
            await self.settle()

    async def type(self, text):
        """In one burst, as SSH may deliver it."""
        self._clock += 1
        for character in text:
            self._post({" ": "space", "\n": "enter"}.get(character, character), 0.001)
        await self.settle()

    async def hold(self, key, delay, repeat, times):
        """What a keyboard sends after the first press of a key that stays down."""
        for gap in (delay, *[repeat] * times):
            self._post(key, gap)
        await self.settle()

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.settle()

    async def click(self, target, *, to=None, gap=1.0, times=1):
        """On the first place that shows this text, or on a cell. With `to`, it is a drag."""
        start, end = self.find(target), self.find(to or target)
        for count in range(times):
            for event in self.clicks(start, end, 0.2 if count else gap):
                self.app.post_message(event)
            await self.settle()

    async def wheel(self, target, step=1):
        kind = events.MouseScrollDown if step > 0 else events.MouseScrollUp
        self.app.post_message(self._mouse(kind, *self.find(target)))
        await self.settle()

    def find(self, target):
        if not isinstance(target, str):
            return target
        for y, text in enumerate(self.screen.split("\n")):
            if target in text:
                return cell_len(text[: text.index(target)]), y
        raise AssertionError(f"{target!r} is not on:\n{self.screen}")

    async def snapshot(self, name, *, hide=()):
        """Compare the screen, at both sizes, with tests/tui/snapshots/NAME.txt.

        SNAPSHOTS=update writes that file. Clock times, today's date and whatever the patterns
        in `hide` match are blotted out.
        """
        before, pictures = self.app.size, []
        for size in SIZES:
            await self.resize(*size)
            pictures += [each.rstrip() for each in self.screen.split("\n")]
        await self.resize(*before)
        picture = "\n".join(pictures) + "\n"
        for pattern in (r"\b\d\d:\d\d\b", date.today().isoformat(), *hide):
            picture = re.sub(pattern, lambda found: "▒" * len(found[0]), picture)
        path = SNAPSHOTS / f"{name}.txt"
        if os.environ.get("SNAPSHOTS") == "update":
            path.write_text(picture, encoding="utf-8")
        pinned = path.read_text(encoding="utf-8")
        changes = unified_diff(pinned.split("\n"), picture.split("\n"), lineterm="")
        assert picture == pinned, "\n".join(changes)

    async def resize(self, width, height):
        if self.app.size != (width, height):
            size = Size(width, height)
            self.app.post_message(events.Resize(size, size))
            await self.settle()
            await self.settle()

    async def hurry(self, *posted):
        """Post events, with no wait for a held key. It is safe with one that ends the desk."""
        for event in posted:
            self.app.post_message(event)
        done = asyncio.Event()
        self.app.call_later(done.set)
        while not (done.is_set() or self.app._exit):
            await asyncio.sleep(0)

    async def settle(self):
        """Until the keys are taken, any that was held is let go, and the screen is painted."""
        await self._painted()
        if self.app.is_holding_a_key:
            while self.app.is_holding_a_key:
                await asyncio.sleep(BURST_SECONDS / 2)
            await self._painted()

    async def until(self, text):
        for _ in range(400):
            if text in self.screen:
                return await self._painted()
            await asyncio.sleep(0.025)
        raise AssertionError(f"{text!r} never showed on:\n{self.screen}")

    async def _painted(self):
        done = asyncio.Event()
        self.app.call_later(self.app.call_later, done.set)  # behind the keys, and what they ask for
        await asyncio.wait_for(done.wait(), 10)

    def key(self, key, gap=1.0):
        self._clock += gap
        return self._timed(events.Key(key, key if len(key) == 1 else None))

    def clicks(self, start, end, gap=1.0):
        self._clock += gap
        return self._mouse(events.MouseDown, *start), self._mouse(events.MouseUp, *end)

    def _mouse(self, kind, x, y):
        return self._timed(kind(None, x, y, 0, 0, 1, False, False, False))

    def _timed(self, event):
        event.time = self._clock
        return event

    def _post(self, key, gap):
        self.app.post_message(self.key(key, gap))


@asynccontextmanager
async def desk(dataset, coder="ana", size=(120, 36), keys=None, themes=None):
    with closing(Sitting(dataset, coder)) as sitting:
        app = DeskApp(sitting, load_keymap(dataset.all_codebooks.values(), keys), themes)
        async with app.run_test(size=size) as pilot:
            driver = Driver(app, pilot)
            try:
                await driver.settle()
                yield driver
            finally:
                if app.crash:
                    raise app.crash
