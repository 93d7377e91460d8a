"""The one widget: it shows a frame of lines, and sends the terminal only those that changed."""

from rich.segment import Segment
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

    def render_lines(self, crop: Region) -> list[Strip]:
        """Not `render_line`: the frame is final, and restyling it costs a quarter of a key."""
        return [self._strip(y).crop_extend(crop.x, crop.right, None) for y in crop.line_range]

    def _strip(self, y: int) -> Strip:
        segments = self.lines[y] if y < len(self.lines) else []
        return Strip(Segment.remove_color(segments) if self.app.no_color else segments).simplify()
