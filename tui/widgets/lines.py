"""Widgets that show lines of text, and the titled pane that goes round them."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.geometry import Offset, Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from nightdesk.tui.text import Part, fit, line, segments, width_of, wrap


class Painter(Widget):
    """A widget that turns `Content` into Rich's segments, with each style looked up only once.

    A style is one of `themes`, or a dot and one of the widget's component classes.
    """

    ALLOW_SELECT = False
    _style_of: Callable[[tuple[object, ...]], Style] | None = None

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._style_of = None

    def segments(self, text: Content) -> list[Segment]:
        self._style_of = self._style_of or cache(self._combined)
        return segments(text, self._style_of)

    def strip(self, text: Content) -> Strip:
        """As wide as the widget."""
        painted, width = self.segments(text), self.size.width
        if (spare := width - width_of(text.plain)) < 0:
            return Strip(painted).crop(0, width)
        return Strip([*painted, *self.segments(Content(" " * spare))], width)

    def _ground(self) -> Style:
        return self.rich_style

    def _combined(self, names: tuple[object, ...]) -> Style:
        style = self._ground()
        for name in map(str, names):
            if name.startswith("."):
                style += self.get_component_rich_style(name[1:], partial=True)
            elif not name.startswith("@"):
                style += self.app.stylesheet.parse_style(name).rich_style
        return style


class Lines(Painter):
    """Shows the lines that it is given, and repaints only those that have changed."""

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.lines: Sequence[Content] = ()

    def show(self, lines: Sequence[Content]) -> None:
        old, self.lines = self.lines, lines
        width = self.size.width
        changed = [
            Region(0, y, width, 1)
            for y in range(max(len(old), len(lines)))
            if y >= min(len(old), len(lines)) or not lines[y].is_same(old[y])
        ]
        if changed:
            self.refresh(*changed)

    def link_at(self, at: Offset) -> str | None:
        """The `Action.link` on the text at that cell."""
        if not 0 <= at.y < len(self.lines):
            return None
        text = self.lines[at.y]
        links = (
            str(style)
            for start, end, style in text.spans
            if str(style).startswith("@")
            and width_of(text.plain[:start]) <= at.x < width_of(text.plain[:end])
        )
        return next(links, None)

    def render_line(self, y: int) -> Strip:
        return self.strip(self.lines[y] if y < len(self.lines) else line())


class Page(ScrollView, Painter, can_focus=False):
    """Text that scrolls. It is laid out again only when the width changes, or after `forget`."""

    def __init__(self, lay_out: Callable[[int], Iterable[Part]], *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._lay_out = lay_out
        self._lines: list[Content] = []
        self._width: int | None = None

    def forget(self) -> None:
        self._width = None

    def draw(self) -> None:
        width = self.size.width - 2  # the scroll bar, and a space before it
        if width != self._width and width > 0:
            self._lines = [each for part in self._lay_out(width) for each in wrap(part, width)]
            self._width, self.virtual_size = width, Size(width, len(self._lines))
            self.refresh()

    def move(self, lines: int) -> None:
        self.scroll_to(y=self.scroll_y + lines, animate=False, immediate=True, force=True)

    def turn(self, pages: int) -> None:
        self.move(pages * max(1, self.size.height - 1))

    def render_line(self, y: int) -> Strip:
        index = y + self.scroll_offset.y
        return self.strip(self._lines[index] if index < len(self._lines) else line())


class Pane(Widget):
    """A border round other widgets, with words in its top and bottom edges."""

    def __init__(
        self, *children: Widget, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(*children, id=id, classes=classes)
        self._labels = (line(), line())

    def label(self, title: Part, subtitle: Part = "", *, in_top: bool = False) -> None:
        """`in_top` is for a pane with no bottom edge."""
        top, bottom = line(title), line(subtitle)
        if in_top and bottom:
            room = self.outer_size.width - 7 - width_of(bottom.plain)
            rule = " " + "─" * (room - width_of(top.plain)), "not bold $edge"
            top = line(fit(line(top, rule), room + 1) if rule[0] == " " else line(top, rule), " ")
            top, bottom = line(top, bottom.stylize_before("not bold dim $foreground")), line()
        if not top.is_same(self._labels[0]):
            self.border_title = top
        if not bottom.is_same(self._labels[1]):
            self.border_subtitle = bottom
        self._labels = (top, bottom)
