"""The one widget: it shows a frame of lines, and sends the terminal only those that changed."""

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from nightdesk.tui.lines import Line


class Canvas(Widget):
    DEFAULT_CSS = "Canvas { width: 100%; height: 100%; }"
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Line] = []

    def show(self, lines: list[Line]) -> None:
        old, self.lines = self.lines, lines
        changed = [y for y, new in enumerate(lines) if y >= len(old) or new != old[y]]
        if changed:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def render_line(self, y: int) -> Strip:
        return Strip(self.lines[y] if y < len(self.lines) else []).simplify()
