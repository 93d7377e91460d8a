"""The article, with its evidence marked. Only the paragraphs on screen are ever wrapped."""

import re
from dataclasses import dataclass

from nightdesk.core.desk.opening import Opened
from nightdesk.core.records import Span
from nightdesk.core.text import paragraph_spans
from nightdesk.tui.lines import Line, breaks, line, styled
from nightdesk.tui.panes.blocks import Block, diff_blocks, text_blocks
from nightdesk.tui.panes.heading import heading
from nightdesk.tui.styles import EVIDENCE, FOCUSED_EVIDENCE, KEY, QUIET

LINES_ABOVE_EVIDENCE = 2
SHORT_PANE = 14

Position = tuple[int, int]
"""A block, and a line within it."""


@dataclass(frozen=True)
class Evidence:
    paragraphs: tuple[int, ...] = ()
    spans: tuple[Span, ...] = ()
    focus: Span | None = None


class ArticlePane:
    def __init__(self, opened: Opened) -> None:
        self.opened = opened
        self.shows_diff = opened.near_copy is not None
        self.text = opened.article.text or ""
        self.paragraphs = paragraph_spans(self.text)
        self._unfolded: set[int] = set()
        self._blocks = self._make_blocks()
        self._breaks: dict[int, list[tuple[int, int]]] = {}
        self._top: Position = (0, 0)
        self._width, self._height = 0, 1
        self._wanted: Span | None = None

    def keep_place_from(self, other: "ArticlePane") -> None:
        """A pre-fill that arrives must not scroll the text from under its reader."""
        if other._blocks == self._blocks:
            self._top, self._width = other._top, other._width

    def toggle_diff(self) -> None:
        self.shows_diff = not self.shows_diff
        self._rebuild()

    def reveal(self, span: Span | None) -> None:
        """Bring a span into view at the next drawing, unfolding its paragraph if need be."""
        self._wanted = span
        if span and self.shows_diff and not any(any(b.locate(span)) for b in self._blocks):
            numbered = enumerate(self.paragraphs, 1)
            self._unfolded |= {n for n, each in numbered if each.start <= span.start < each.end}
            self._rebuild()

    def find(self, words: str, after: Span | None) -> Span | None:
        """The next place that has these words, going round the end."""
        pattern = re.compile(re.escape(words), re.IGNORECASE)
        found = pattern.search(self.text, after.end if after else 0) or pattern.search(self.text)
        return Span(*found.span()) if found and words else None

    def scroll(self, lines: int) -> None:
        self._top = self._moved(self._top, lines)
        end = (len(self._blocks) - 1, len(self._lines_of(len(self._blocks) - 1)) - 1)
        self._top = min(self._top, self._moved(end, 1 - self._height))

    def page(self, direction: int) -> None:
        self.scroll(direction * max(1, self._height - 2))

    def draw(self, evidence: Evidence, width: int, height: int) -> list[Line]:
        above = heading(self.opened, width - 1)[: max(1, height - 3)]
        if height < SHORT_PANE and self._top > (0, 0) and not self.shows_diff:
            above = above[:1]  # once the coder reads on, the text needs the room more
        if width - 1 != self._width:
            self._width, self._top = width - 1, (self._top[0], 0)
            self._breaks.clear()
        self._height = max(1, height - len(above) - 1)
        if self._wanted:
            self._scroll_to(self._wanted)
            self._wanted = None
        body = self._body(evidence)
        more = " ".join(
            filter(None, ["↑" * (self._top > (0, 0)), "↓" * (len(body) > self._height)])
        )
        rule = line((f"{more and more + ' more':>{width}}", QUIET))
        return [*(line(" ") + each for each in above), rule, *body[: self._height]]

    def _body(self, evidence: Evidence) -> list[Line]:
        lines: list[Line] = []
        first_block, skipped = self._top
        for index in range(first_block, len(self._blocks)):
            block = self._blocks[index]
            marked = [(span, EVIDENCE) for span in evidence.spans]
            marked += [(evidence.focus, FOCUSED_EVIDENCE)] if evidence.focus else []
            marks = [
                *block.marks,
                *((*part, style) for span, style in marked for part in block.locate(span)),
            ]
            gutter = line(("▏", KEY) if block.number in evidence.paragraphs else " ")
            wanted = self._lines_of(index)[skipped : skipped + self._height + 1 - len(lines)]
            lines += [
                gutter + styled(block.text, marks, *each) if each[1] else [] for each in wanted
            ]
            skipped = 0
            if len(lines) > self._height:
                break
        return lines

    def _scroll_to(self, span: Span) -> None:
        for index, block in enumerate(self._blocks):
            for start, _ in block.locate(span):
                row = next(
                    (n for n, (_, end) in enumerate(self._lines_of(index)) if start < end), 0
                )
                if not self._top <= (index, row) < self._moved(self._top, max(1, self._height - 1)):
                    self._top = (index, row)
                    self.scroll(-min(LINES_ABOVE_EVIDENCE, self._height // 3))
                return

    def _moved(self, position: Position, lines: int) -> Position:
        index, row = position[0], position[1] + lines
        while row < 0 and index > 0:
            index -= 1
            row += len(self._lines_of(index))
        while row >= len(self._lines_of(index)) and index < len(self._blocks) - 1:
            row -= len(self._lines_of(index))
            index += 1
        return index, max(0, row)

    def _lines_of(self, index: int) -> list[tuple[int, int]]:
        """A block's lines, and the blank one that follows all but the last block."""
        if index not in self._breaks:
            blank = [(0, 0)] * (index < len(self._blocks) - 1)
            self._breaks[index] = breaks(self._blocks[index].text, self._width or 80) + blank
        return self._breaks[index]

    def _rebuild(self) -> None:
        self._blocks, self._top = self._make_blocks(), (0, 0)
        self._breaks.clear()

    def _make_blocks(self) -> list[Block]:
        if self.shows_diff and self.opened.near_copy:
            return diff_blocks(self.opened.near_copy.diff, self._unfolded)
        missing = ["Its text could not be fetched. Code it from its title, or read it at:"]
        return text_blocks(self.text) or [
            *map(Block, [*missing, self.opened.article.url or "(no URL)"])
        ]
