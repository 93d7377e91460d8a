"""Styled text, cut and wrapped to the cell. It is Textual's `Content`, never read as markup."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from functools import lru_cache
from itertools import pairwise, zip_longest

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.content import Content, Span

Part = str | Content | tuple[str, str]
"""Plain text, styled text, or text and its style."""

# Terminals disagree on how wide a flag, or a joined or varied emoji, is. They agree on the
# flag's two letters, and on the emoji's bare parts.
_UNSTEADY = re.compile("[\u200d\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff\U000e0000-\U000e01ef]")
_FLAG_LETTER = re.compile("[\U0001f1e6-\U0001f1ff]")
_EMOJI_PART = re.compile(f"{_UNSTEADY.pattern}|{_FLAG_LETTER.pattern}")


def drawable(text: str) -> str:
    """Whatever its source, text reaches the terminal with nothing in it to obey."""
    if not text.isascii() and _EMOJI_PART.search(text):
        text = _FLAG_LETTER.sub(
            lambda flag: chr(ord(flag[0]) - 0x1F1E6 + ord("A")), _UNSTEADY.sub("", text)
        )
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else " " for each in text)


@lru_cache(maxsize=2048)
def width_of(text: str) -> int:
    return len(text) if text.isascii() else cell_len(drawable(text))


def line(*parts: Part) -> Content:
    """The parts in a row, made safe to draw."""
    text, spans = "", list[Span]()
    for part in parts:
        start = len(text)
        if isinstance(part, str):
            text += drawable(part)
        elif isinstance(part, Content):
            text += part.plain
            spans += (
                [Span(start + a, start + b, s) for a, b, s in part.spans] if start else part.spans
            )
        else:
            text += drawable(part[0])
            spans += [Span(start, len(text), part[1])] if part[0] and part[1] else []
    return Content(text, spans, strip_control_codes=False)


def joined(separator: Part, parts: Iterable[Part]) -> Content:
    """Empty parts are left out."""
    kept = [each for each in map(line, parts) if each]
    return line(*[piece for each in kept for piece in (separator, each)][1:])


def fit(part: Part, width: int, *, right: bool = False) -> Content:
    """Exactly this wide: padded, or cut with an ellipsis."""
    text = part if isinstance(part, Content) else line(part)
    spare = width - width_of(text.plain)
    if spare >= 0:
        return line(" " * spare, text) if right else line(text, " " * spare)
    if width <= 0:
        return line()
    end = width - 1
    while width_of(text.plain[:end]) >= width:
        end -= 1
    cut = text.plain[:end] + "…"
    spans = [Span(a, min(b, end + 1), style) for a, b, style in text.spans if a <= end]
    return line(Content(cut, spans), " " * (width - width_of(cut)))


def spread(left: Part, right: Part, width: int) -> Content:
    """One part at each edge. The left one gives way."""
    edge = line(right)
    return line(fit(left, width - width_of(edge.plain)), edge)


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


def wrap(part: Part, width: int, indent: int = 0) -> list[Content]:
    """Break at spaces. Lines after the first are indented."""
    text = part if isinstance(part, Content) else line(part)
    if width_of(text.plain) <= width:
        return [text]
    return [
        line(" " * indent if start else "", _stretch(text, start, end))
        for start, end in breaks(text.plain, width, width - indent)
    ]


def columns(
    blocks: Sequence[Sequence[Part]], widths: Sequence[int], gap: Part = "  "
) -> list[Content]:
    """Blocks of lines side by side, each wrapped to its width."""
    wrapped = [
        [each for part in block for each in wrap(part, width, 2)]
        for block, width in zip(blocks, widths, strict=True)
    ]
    return [joined(gap, map(fit, row, widths)) for row in zip_longest(*wrapped, fillvalue=line())]


def when(made: str | None) -> str:
    """A stored UTC time, as a coder would say it."""
    moment = datetime.fromisoformat(made or "").astimezone()
    days = (date.today() - moment.date()).days
    return {0: f"{moment:%H:%M}", 1: "yesterday"}.get(days, f"{moment:%Y-%m-%d}")


def segments(text: Content, style_of: Callable[[tuple[object, ...]], Style]) -> list[Segment]:
    """For Rich. `style_of` is given the styles that lie on a stretch, and makes one of them."""
    plain, spans = text.plain, text.spans
    if not spans:
        return [Segment(drawable(plain), style_of(()))]
    edges = sorted({0, len(plain), *[span[0] for span in spans], *[span[1] for span in spans]})
    styles: list[tuple[object, ...]] = [()] * len(edges)
    for start, end, style in spans:
        for index in range(bisect_left(edges, start), bisect_left(edges, end)):
            styles[index] += (style,)
    is_safe = drawable(plain) == plain
    return [
        Segment(plain[a:b] if is_safe else drawable(plain[a:b]), style_of(style))
        for (a, b), style in zip(pairwise(edges), styles, strict=False)
    ]


def _stretch(text: Content, start: int, end: int) -> Content:
    spans = [
        Span(max(a, start) - start, min(b, end) - start, style)
        for a, b, style in text.spans
        if a < end and start < b
    ]
    return Content(text.plain[start:end], spans, strip_control_codes=False)
