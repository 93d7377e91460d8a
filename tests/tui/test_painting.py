"""A terminal that is sent only the changes ends up showing what Textual has drawn."""

import random

import pyte
import pytest
from rich.color import ColorSystem

from nightdesk.tui.app import DeskApp
from nightdesk.tui.painting import Terminal
from tests.driving import desk
from tests.making import DAYTON, article, attack, protest, story, suggest

COLOURS = ColorSystem.TRUECOLOR
KEYS = (*"]]JJKjkwadtvnNx?:g", "tab", "tab", "escape", "escape", "escape", "down")


def cells(screen):
    """A blank has no colour of its own, only a background."""
    rows = ([screen.buffer[y][x] for x in range(screen.columns)] for y in range(screen.lines))
    return [[c._replace(fg="") if c.data == " " and not c.reverse else c for c in r] for r in rows]


@pytest.mark.parametrize("size", [(120, 36), (80, 24)])
async def test_changes_add_up_to_the_whole_screen(dataset, monkeypatch, size):
    for number in range(3):
        coded = article(dataset, "漢字 march", story(number) * 3)
        suggest(dataset, coded, *[protest(), protest(place=DAYTON)][:number])
        suggest(dataset, coded, attack("Ada Quill", "Bo Renner"), codebook="attacks")
    terminal, stream = Terminal(COLOURS), pyte.Stream(sent := pyte.Screen(*size))

    def display(app, screen, update):
        if update and (changes := terminal.changes(update)):
            stream.feed(changes.codes)

    monkeypatch.setattr(DeskApp, "_display", display)
    monkeypatch.setattr("textual.constants.COLOR_SYSTEM", "truecolor")
    lot = random.Random(size[0])
    async with desk(dataset, size=size) as ana:
        for _ in range(7):
            await ana.press(*lot.choices(KEYS, k=4))
            await ana.pilot.pause(0.02)  # for any frame that Textual makes of its own accord
            whole = pyte.Screen(*size)
            strips = ana.top._compositor.render_strips()
            pyte.Stream(whole).feed(
                "".join(f"\x1b[{y}H{s.render(ana.app.console)}" for y, s in enumerate(strips, 1))
            )
            assert sent.display == whole.display
            assert cells(sent) == cells(whole)
