"""Drives the real desk through Textual's pilot, at the pace of an unhurried coder."""

import asyncio
import time
from contextlib import asynccontextmanager, closing

from textual import events

from nightdesk.core.desk.sitting import Sitting
from nightdesk.tui.app import DeskApp
from nightdesk.tui.guard import BURST_SECONDS
from nightdesk.tui.keymap import load_keymap


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.sitting = app, pilot, app.shell.sitting
        self._clock = time.monotonic() + 3600

    @property
    def screen(self):
        return "\n".join("".join(part.text for part in line) for line in self.app.canvas.lines)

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

    async def settle(self):
        """Until the keys are taken, any that was held is let go, and the screen is painted."""
        await self._painted()
        while self.app.shell.is_holding_a_key:
            await asyncio.sleep(BURST_SECONDS)
            await self._painted()

    async def until(self, text):
        for _ in range(400):
            if text in self.screen:
                return await self._painted()
            await asyncio.sleep(0.025)
        raise AssertionError(f"{text!r} never showed on:\n{self.screen}")

    async def _painted(self):
        done = asyncio.Event()
        self.app.call_later(self.app.canvas.call_after_refresh, done.set)
        await asyncio.wait_for(done.wait(), 10)

    def _post(self, key, gap):
        self._clock += gap
        event = events.Key(key, key if len(key) == 1 else None)
        event.time = self._clock
        self.app.post_message(event)


@asynccontextmanager
async def desk(dataset, coder="ana", size=(120, 36), keys=None):
    with closing(Sitting(dataset, coder)) as sitting:
        app = DeskApp(sitting, load_keymap(dataset.all_codebooks.values(), keys))
        async with app.run_test(size=size) as pilot:
            driver = Driver(app, pilot)
            try:
                await driver.settle()
                yield driver
            finally:
                if app.crash:
                    raise app.crash
