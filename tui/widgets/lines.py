"""Widgets that show lines of text, and the titled pane that goes round them."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache

from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.geometry import Offset, Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from nightdesk.tui.text import Part, fit, line, segments, width_of, wrap
from nightdesk.tui.themes import QUIET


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
        return segments(text, self._styled)

    @property
    def _styled(self) -> Callable[[tuple[object, ...]], Style]:
        self._style_of = self._style_of or cache(self._combined)
        return self._style_of

    def strip(self, text: Content, width: int) -> Strip:
        painted = self.segments(text)
        if (spare := width - width_of(text.plain)) < 0:
            return Strip(painted).crop(0, width)
        return Strip([*painted, Segment(" " * spare, self._styled(()))], width)

    def _ground(self) -> Style:
        return self.rich_style

    def _combined(self, names: tuple[object, ...]) -> Style:
        style = self._ground()
        for name in map(str, names):
            if name.startswith("."):
                style += self.get_component_rich_style(name[1:], partial=True)
            elif not name.startswith("@"):
                style += self.app.stylesheet.parse_style(name).rich_style
        return self._filtered(style)

    def _filtered(self, style: Style) -> Style:
        """Textual's filters, such as the one for NO_COLOR."""
        sample = [Segment(" ", style)]
        for each in self.get_line_filters():
            sample = each.apply(sample, self.background_colors[1])
        return sample[0].style or style


class Lines(Painter):
    """Shows the lines that it is given, and repaints only those that have changed."""

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.lines: Sequence[Content] = ()
        self._strips: dict[int, Strip] = {}

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def show(self, lines: Sequence[Content]) -> None:
        old, self.lines = self.lines, lines
        changed = [
            y
            for y in range(max(len(old), len(lines)))
            if y >= min(len(old), len(lines)) or not lines[y].is_same(old[y])
        ]
        for y in changed:
            self._strips.pop(y, None)
        if changed:
            self.refresh(Region(0, changed[0], self.size.width, changed[-1] - changed[0] + 1))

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

    def render_lines(self, crop: Region) -> list[Strip]:
        """Not `render_line`: these lines are final, and Textual would go over each again.

        So it can have a margin, but no padding or border.
        """
        width, strips = self.size.width, self._strips
        blank = self.strip(line(), width)
        for y in crop.line_range:
            if y not in strips or strips[y].cell_length != width:
                strips[y] = self.strip(self.lines[y], width) if y < len(self.lines) else blank
        return [strips[y].crop(crop.x, crop.right) for y in crop.line_range]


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
        return self.strip(
            self._lines[index] if index < len(self._lines) else line(), self.size.width
        )


class Box(Painter):
    """Holds other widgets, and draws nothing itself."""

    def render_lines(self, crop: Region) -> list[Strip]:
        return [_blank(crop.width, self._styled(()))] * crop.height


class Pane(Painter):
    """A border round other widgets, with words in its top and bottom edges.

    The style sheet gives it its border, and it draws that itself: Textual would draw every line of
    it again, and all that is within, whenever a word in an edge changed.
    """

    def __init__(
        self, *children: Widget, id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(*children, id=id, classes=classes)
        self._labels = (line(), line())
        self._edges: tuple[Strip, Strip, Strip] | None = None

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._edges = None

    def label(self, title: Part, subtitle: Part = "") -> None:
        """In a pane with only a top edge, both go there."""
        labels = (line(title), line(subtitle))
        if not all(map(Content.is_same, labels, self._labels)):
            self._labels, self._edges = labels, None
            (width, height), (x, y) = self.outer_size, self.content_offset
            self.refresh(Region(-x, -y, width, 1), Region(-x, height - 1 - y, width, 1))

    def render_lines(self, crop: Region) -> list[Strip]:
        width, height = self.outer_size
        if self._edges is None or self._edges[0].cell_length != width:
            top, side, bottom = (self.strip(each, width) for each in self._drawn(width))
            self._edges = top, side, bottom
        edges = [each.crop(crop.x, crop.right) for each in self._edges]
        return [edges[0 if y == 0 else 2 if y == height - 1 else 1] for y in crop.line_range]

    def _drawn(self, width: int) -> tuple[Content, Content, Content]:
        ink = self.styles.border_top[1].css
        title = self._labels[0].stylize_before(f"bold {self.styles.border_title_color.css}")
        subtitle = self._labels[1].stylize_before(QUIET)
        if not self.styles.border_bottom[0]:
            return _edge("──", title, subtitle, width, ink), line(), line()
        return (
            _edge("╭╮", title, line(), width, ink),
            line(("│", ink), " " * (width - 2), ("│", ink)),
            _edge("╰╯", line(), subtitle, width, ink),
        )


def _edge(corners: str, left: Content, right: Content, width: int, ink: str) -> Content:
    """The words on the left give way."""
    room, ends = width - 4, []
    for words in (right, left):
        needed = min(width_of(words.plain), room - 2)
        ends.append(line(" ", fit(words, needed), " ") if needed > 0 else line())
        room -= width_of(ends[-1].plain)
    return line(
        (f"{corners[0]}─", ink), ends[1], ("─" * room, ink), ends[0], (f"─{corners[1]}", ink)
    )


@lru_cache(maxsize=16)
def _blank(width: int, style: Style) -> Strip:
    return Strip.blank(width, style)
