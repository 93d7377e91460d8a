"""Lays out and paints a key's effect at once, and sends the terminal only what has changed.

Left to itself, Textual gets there through several rounds of messages and two or three frames, and
sends whole panes again with every colour spelt out. This file holds all that reaches into its
compositor to avoid that.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Self

from rich.color import ColorSystem
from rich.segment import Segment
from rich.style import Style
from textual._compositor import ChopsUpdate, CompositorUpdate, LayoutUpdate
from textual.events import ScreenResume
from textual.geometry import Region, Size
from textual.screen import Screen
from textual.strip import Strip
from textual.widget import Widget

Pen = tuple[str, str, str]
"""The codes of the attributes, the colour and the background that a terminal is writing in."""
PLAIN: Pen = ("", "39", "49")
_UNCOMMON = re.compile("[^ -~─-╸]")


class PaintedScreen(Screen[None], inherit_bindings=False):
    def lay_out_now(self) -> None:
        """Give the widgets the sizes that they have just been asked to have."""
        widgets = list(_widgets(self))
        moved = [each for each in widgets if each._layout_required]
        if not moved and self.outer_size == self.app.size:
            return
        for holder in {each for widget in moved for each in widget.ancestors_with_self}:
            if isinstance(holder, Widget):
                holder._clear_arrangement_cache()
                holder._layout_updates += 1
        self._refresh_layout(self.app.size)
        for widget in widgets:  # a container has asked again, on being told its own size
            widget._layout_required = False

    def paint_now(self) -> None:
        """Paint whatever has been refreshed."""
        for widget in _widgets(self):
            widget._repaint_required = False
        visible = self._compositor.visible_widgets
        self._compositor.update_widgets({each for each in visible if each._repaint_regions})
        self._compositor_refresh()

    def on_screen_resume(self, event: ScreenResume) -> None:
        """Textual would style and paint it all again, after the app has."""
        event.prevent_default()

    def refresh(
        self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False
    ) -> Self:
        """Only within a key's batch: Textual asks again after any screen has opened or closed."""
        if self.app._batch_count:
            super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)
        return self

    def _screen_resized(self, size: Size) -> None:
        """`lay_out_now` sees to it, and spares the screens underneath."""

    def _compositor_refresh(self) -> None:
        """Within a batch, Textual would make a frame and then drop it."""
        if not self.app._batch_count:
            super()._compositor_refresh()


def _widgets(root: Widget) -> Iterator[Widget]:
    yield root
    for child in root.children:
        yield from _widgets(child)


class Terminal:
    """Remembers what the terminal shows."""

    def __init__(self, colours: ColorSystem) -> None:
        self._colours = colours
        self._rows: dict[int, dict[int, Strip]] = {}

    def forget(self) -> None:
        self._rows.clear()

    def changes(self, update: ChopsUpdate | LayoutUpdate) -> "Changes | None":
        codes: list[str] = []
        pen, cursor = PLAIN, (-1, -1)
        for x, y, strip in _strips(update):
            row, end = self._rows.setdefault(y, {}), x + strip.cell_length
            if (old := row.get(x)) is strip or (old is not None and list(old) == list(strip)):
                continue
            for start in [at for at, each in row.items() if at < end and x < at + each.cell_length]:
                del row[start]
            row[x] = strip
            if cursor != (x, y):
                codes.append(f"\x1b[{y + 1};{x + 1}H")
            pen = self._write(strip, pen, codes)
            # Terminals differ on the width of some text, so what follows it is placed anew.
            cursor = (-1, -1) if _UNCOMMON.search(strip.text) else (end, y)
        return Changes("".join(codes) + "\x1b[0m") if codes else None

    def _write(self, segments: Iterable[Segment], pen: Pen, codes: list[str]) -> Pen:
        for text, style, _ in segments:
            wanted = _pen(style, self._colours)
            is_blank_either_way = (
                text.isspace() and not (pen[0] or wanted[0]) and pen[2] == wanted[2]
            )
            if text and wanted != pen and not is_blank_either_way:
                codes.append(_switch(pen, wanted))
                pen = wanted
            codes.append(text)
        return pen


class Changes(CompositorUpdate):
    def __init__(self, codes: str) -> None:
        self.codes = codes

    def render_segments(self, console: object) -> str:
        return self.codes


def _strips(update: ChopsUpdate | LayoutUpdate) -> Iterator[tuple[int, int, Strip]]:
    if isinstance(update, ChopsUpdate):
        for y, start, end in update.spans:
            for x, chop in update.chops[y].items():
                # Outside the spans, a chop may lack the widgets that lie on top of it.
                if chop and x < end and start < x + chop.cell_length:
                    yield x, y, chop
        return
    for y, strips in enumerate(update.strips, update.region.y):
        x = update.region.x
        for strip in strips:
            yield x, y, strip
            x += strip.cell_length


@lru_cache(maxsize=1024)
def _pen(style: Style | None, colours: ColorSystem) -> Pen:
    if style is None:
        return PLAIN
    ink, ground = style.color, style.bgcolor
    return (
        Strip.render_ansi(style.without_color, colours),
        ";".join(ink.downgrade(colours).get_ansi_codes()) if ink else PLAIN[1],
        ";".join(ground.downgrade(colours).get_ansi_codes(foreground=False))
        if ground
        else PLAIN[2],
    )


@lru_cache(maxsize=1024)
def _switch(old: Pen, new: Pen) -> str:
    """An attribute is taken off by a reset, after which the colours are given again."""
    reset = ["0"] if old[0] not in ("", new[0]) else []
    changed = [now for now, then in zip(new, PLAIN if reset else old, strict=True) if now != then]
    return f"\x1b[{';'.join(reset + changed)}m"
