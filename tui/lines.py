"""Lines of styled text, wrapped and cut to the cell. Text here is never read as markup."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from nightdesk.tui.styles import PLAIN

Line = list[Segment]
Mark = tuple[int, int, Style]
"""A style for the characters from one index to another."""
Part = str | tuple[str, Style]

# Terminals disagree on how wide a flag, or a joined or varied emoji, is. They agree on the
# flag's two letters, and on the emoji's bare parts.
_UNSTEADY = re.compile("[\u200d\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff\U000e0000-\U000e01ef]")
_FLAG_LETTER = re.compile("[\U0001f1e6-\U0001f1ff]")


def line(*parts: Part) -> Line:
    pairs = ((part, PLAIN) if isinstance(part, str) else part for part in parts)
    return [Segment(text, style) for text, style in pairs if text]


def joined(separator: Part, lines: Iterable[Line]) -> Line:
    whole: Line = []
    for each in filter(None, lines):
        whole += (line(separator) if whole else []) + each
    return whole


def drawable(text: str) -> str:
    """Whatever its source, text reaches the terminal with nothing in it to obey."""
    if not text.isascii():
        text = _FLAG_LETTER.sub(
            lambda flag: chr(ord(flag[0]) - 0x1F1E6 + ord("A")), _UNSTEADY.sub("", text)
        )
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else " " for each in text)


@lru_cache(maxsize=2048)
def width_of(text: str) -> int:
    return len(text) if text.isascii() else cell_len(drawable(text))


def line_width(segments: Line) -> int:
    return sum(width_of(segment.text) for segment in segments)


def padded(text: str, width: int) -> str:
    return text + " " * (width - width_of(text))


def fit(segments: Line, width: int) -> Line:
    """Exactly this wide: padded, or cut with an ellipsis."""
    spare = width - line_width(segments)
    if spare >= 0:
        return [*segments, Segment(" " * spare, PLAIN)] if spare else segments
    if width <= 0:
        return []
    return [*Segment.adjust_line_length(drawn(segments), width - 1), Segment("…", PLAIN)]


def drawn(segments: Line) -> Line:
    """The line as it goes to the terminal."""
    return [Segment(drawable(text), style) for text, style, _ in segments]


def restyled(segments: Line, style: Style) -> Line:
    return [Segment(text, (own or PLAIN) + style) for text, own, _ in segments]


def spread(left: Line, right: Line, width: int) -> Line:
    """One part at each edge. The left one gives way."""
    return fit(left, width - line_width(right)) + right


def columns(
    left: Sequence[Line], right: Sequence[Line], widths: tuple[int, int], height: int, gap: Line
) -> list[Line]:
    """Two blocks side by side."""
    return [
        fit(first, widths[0]) + gap + fit(second, widths[1])
        for first, second in zip(filled(left, height), filled(right, height), strict=True)
    ]


def filled(lines: Sequence[Line], height: int) -> list[Line]:
    return [*lines[: max(0, height)], *([] for _ in range(height - len(lines)))]


def breaks(text: str, width: int, later_width: int | None = None) -> list[tuple[int, int]]:
    """Where each wrapped line starts and ends."""
    found: list[tuple[int, int]] = []
    start = 0
    while start < len(text) or not found:
        room = max(2, later_width if found and later_width else width)
        end = min(start + room, len(text))
        while (over := width_of(text[start:end]) - room) > 0:
            end -= (over + 1) // 2  # a character takes two cells at most
        if (newline := text.find("\n", start, end + 1)) >= 0:
            end = newline
        elif end < len(text) and (space := text.rfind(" ", start, end + 1)) > start:
            end = space
        found.append((start, end))
        start = end
        while start < len(text) and text[start] in " \n":
            start += 1
    return found


def styled(text: str, marks: Sequence[Mark], start: int, end: int) -> Line:
    """A stretch of the text, under all the marks that reach into it."""
    within = [mark for mark in marks if mark[0] < end and start < mark[1]]
    edges = sorted(
        {start, end, *(edge for mark in within for edge in mark[:2] if start < edge < end)}
    )
    return [
        Segment(text[a:b], sum((style for i, j, style in within if i <= a < j), PLAIN))
        for a, b in pairwise(edges)
    ]


def wrap(segments: Line, width: int, indent: int = 0) -> list[Line]:
    """Break at spaces. Lines after the first are indented."""
    text, marks = "", []
    for piece, style, _ in segments:
        marks.append((len(text), len(text) + len(piece), style or PLAIN))
        text += piece
    return [
        line(" " * indent if start else "") + styled(text, marks, start, end)
        for start, end in breaks(text, width, width - indent)
    ]
