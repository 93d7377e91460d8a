"""The article pane: its digest or diff in the fields' colours, to scroll, search and point at.

Only the paragraphs in sight are ever wrapped or marked, so a key costs the same in any article.
"""

from collections.abc import Callable
from typing import ClassVar

from textual.content import Content
from textual.content import Span as Styled
from textual.geometry import Offset

from nightdesk.core.desk.pointing import Pointer
from nightdesk.core.desk.reading import Block
from nightdesk.core.desk.sheet import Sheet
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import Span
from nightdesk.core.text import counted
from nightdesk.tui.text import breaks, fit, joined, line, wrap
from nightdesk.tui.themes import KEY, QUIET
from nightdesk.tui.widgets.article_heading import source_line, title_and_notes
from nightdesk.tui.widgets.lines import Lines

MARGIN = 4
LINES_ABOVE_EVIDENCE = 2
SHORT_PANE = 14

Position = tuple[int, int]
"""A block, and a line within it."""


class ArticleView(Lines):
    """Call `draw` after every action. The other methods only change what it will show."""

    COMPONENT_CLASSES: ClassVar[set[str]] = {
        f"article--{name}"
        for name in (
            *("date", "place", "size", "people", "harm", "keyword", "evidence"),
            *("added", "removed", "matters", "focus", "found", "pointed", "gap", "bar"),
        )
    }

    def __init__(self, key: Callable[[str], str], *, id: str | None = None) -> None:
        """`key` gives the label of an action's key."""
        super().__init__(id=id)
        self.heading, self.footnote = line(), line()
        """For the top and the bottom edge of the pane."""
        self.shares_an_edge = False
        """The two stand on one edge, so the footnote is brief, to leave room for the outlet."""
        self.in_sight: list[tuple[Position, Span]] = []
        """The lines of text on the screen, each with the characters of its block that it has."""
        self._key = key
        self._sheet: Sheet | None = None
        self._blocks: list[Block] = []
        self._breaks: dict[int, list[tuple[int, int]]] = {}
        self._styles: dict[int, list[Styled]] = {}
        self._styled_for: object = None
        self._top: Position = (0, 0)
        self._width, self._height, self._first_row = 80, 1, 0
        self._followed: object = None
        self._wanted: Span | None = None
        self._hit: Span | None = None

    @property
    def sheet(self) -> Sheet:
        if self._sheet is None:
            raise NightdeskError("There is no article on the desk.")
        return self._sheet

    @property
    def has_more(self) -> bool:
        """Whether there is text below the pane."""
        return bool(self.in_sight) and self.in_sight[-1][0] < self._end()

    def draw(self, sheet: Sheet) -> None:
        self._take(sheet)
        width, height = self.size.width, self.size.height
        above = [line(" ", each) for each in title_and_notes(sheet.opened, width - 2)]
        if height < SHORT_PANE and self._top > (0, 0):
            above = above[:1]  # once the coder reads on, the text needs the room more
        above = above[: max(1, height - 3)] + [line()] * (height >= SHORT_PANE)
        if (text_width := max(2, width - MARGIN - 2)) != self._width:
            self._width = text_width
            self._lay_out_anew()
        self._first_row, self._height = len(above), max(1, height - len(above))
        if self._wanted:
            self._bring_into_sight(self._wanted)
            self._wanted = None
        body = self._body()
        self.heading, self.footnote = source_line(sheet.opened), self._footnote()
        self.show([*above, *self._with_bar(body)])

    def scroll_lines(self, lines: int) -> None:
        self._keep_up()
        last_top = max(self._top, self._moved(self._end(), 1 - self._height))
        self._top = min(self._moved(self._top, lines), last_top)

    def page(self, direction: int) -> None:
        self.scroll_lines(direction * max(1, self._height - 1))

    def toggle_diff(self) -> None:
        if self.sheet.opened.near_copy is None:
            raise NightdeskError("No reviewed article is close enough to this one for a diff.")
        self.sheet.reading.toggle_diff()

    def unfold_gap(self) -> None:
        """The first that is in sight or below, or else the last one above."""
        self._keep_up()
        if (index := self._next_gap()) is None:
            raise NightdeskError("This is the whole text.")
        self._unfold(self._blocks[index])

    def find(self, words: str) -> int:
        """Unfold and mark every place that has these words, and go to the first. Gives how many."""
        found = self.sheet.reading.find(words)
        self._hit = self._wanted = found[0] if found else None
        return len(found)

    def find_next(self) -> None:
        found, start = self.sheet.reading.found, self._hit.start if self._hit else -1
        later = [each for each in found if each.start > start] or found
        self._hit = self._wanted = later[0] if later else None

    def start_pointing(self) -> None:
        """At what was found or at the evidence, if that is in sight; else the first sentence."""
        self._keep_up()
        offsets = (self._blocks[index].offset(part.start) for (index, _), part in self.in_sight)
        if (first := next((each for each in offsets if each is not None), None)) is None:
            raise NightdeskError("There is no text in sight to point at.")
        near = (each for each in (self._hit, self.sheet.focus) if each and self._is_in_sight(each))
        sentence = self.sheet.known.evidence.sentence_around(next(near, Span(first, first + 1)))
        self.sheet.point(sentence)

    def point_sentence(self, step: int) -> None:
        self._move_pointer(Pointer.sentence, step)

    def point_phrase(self, step: int) -> None:
        self._move_pointer(Pointer.phrase, step)

    def point_longer(self, step: int) -> None:
        self._move_pointer(Pointer.longer, step)

    def clicked(self, at: Offset, to: Offset, is_double: bool = False) -> None:
        """A click unfolds a gap, or points at a phrase or a sentence. A drag points at words."""
        if not 0 <= at.y - self._first_row < len(self.in_sight):
            self.sheet.point(None)
            return
        block = self._blocks[self.in_sight[at.y - self._first_row][0][0]]
        start, end = self._offset_at(at), self._offset_at(to)
        if block.folded:
            self._unfold(block)
        elif start is None:
            self.sheet.point(None)
        elif at != to and end is not None:
            self.sheet.point(self._pointer().between(start, end))
        elif is_double:
            self.sheet.point(self.sheet.known.evidence.sentence_around(Span(start, start + 1)))
        else:
            self.sheet.point(self._pointer().at(start))

    def _take(self, sheet: Sheet) -> None:
        """An article opens at its top, where reading starts, and then follows the cursor."""
        followed = (sheet.form.cursor, sheet.focus, sheet.pointed)
        if sheet is not self._sheet:
            # A pre-fill that arrives must not scroll the text from under its reader.
            if not (self._sheet and self._sheet.opened.article == sheet.opened.article):
                self._top, self._blocks = (0, 0), []
            self._sheet, self._hit, self._wanted = sheet, None, None
            if sheet.reading.shows_diff and sheet.form.cursor.field:
                self._wanted = sheet.focus
        elif followed != self._followed:
            self._wanted = sheet.pointed or sheet.focus
        self._followed = followed
        if self._wanted and sheet.form.cursor.field:
            sheet.reading.reveal(self._wanted)
        self._keep_up()

    def _keep_up(self) -> None:
        blocks = self.sheet.reading.blocks
        if blocks is not self._blocks:
            self._lay_out_anew(blocks)

    def _lay_out_anew(self, blocks: list[Block] | None = None) -> None:
        """The words at the top of the pane stay there."""
        top = None
        if self._top > (0, 0):
            block, (start, _) = (
                self._blocks[self._top[0]],
                self._lines_of(self._top[0])[self._top[1]],
            )
            top = block.folded.start if block.folded else block.offset(start)
        self._blocks = self._blocks if blocks is None else blocks
        self._breaks.clear()
        self._styles.clear()
        self._top = (top and self._position_of(Span(top, len(self.sheet.reading.text)))) or (0, 0)

    def _unfold(self, gap: Block) -> None:
        if gap.folded:
            self.sheet.unfold(gap.folded)
            self._wanted = gap.folded

    def _next_gap(self) -> int | None:
        gaps = [index for index, block in enumerate(self._blocks) if block.folded]
        return next((index for index in gaps if index >= self._top[0]), gaps[-1] if gaps else None)

    def _pointer(self) -> Pointer:
        return Pointer(self.sheet.reading, self.sheet.known.evidence)

    def _move_pointer(self, move: Callable[[Pointer, Span, int], Span], step: int) -> None:
        if self.sheet.pointed:
            self.sheet.point(move(self._pointer(), self.sheet.pointed, step))

    def _offset_at(self, cell: Offset) -> int | None:
        """Where in the article the character at a cell is, or the nearest on its line."""
        (index, _), part = self.in_sight[
            min(max(0, cell.y - self._first_row), len(self.in_sight) - 1)
        ]
        block = self._blocks[index]
        before = fit(part.of(block.text), max(0, cell.x - MARGIN) + 1).plain.rstrip()
        return block.offset(part.start + max(0, len(before) - 1)) if part.end else None

    def _body(self) -> list[Content]:
        sheet, lines = self.sheet, list[Content]()
        self.in_sight = []
        if not self._blocks:
            missing = "Its text could not be fetched. Code it from its title, or read it at:"
            notes = (missing, sheet.opened.article.url or "(no URL)")
            return [line(" ", each) for note in notes for each in wrap(note, self._width)]
        focused = sheet.form.focused
        if self._styled_for != (wanted := (sheet.form.entries, focused and focused.key)):
            self._styled_for = wanted
            self._styles.clear()
        first, skipped = self._top
        for index in range(first, len(self._blocks)):
            block, rows = self._blocks[index], self._lines_of(index)
            styles, supported = self._styles_of(index), sheet.reading.margin(block)
            for row, (start, end) in enumerate(rows[skipped : skipped + self._height], skipped):
                if len(lines) == self._height:
                    return lines
                here = [
                    Styled(max(a, start) - start, min(b, end) - start, style)
                    for a, b, style in styles
                    if a < end and start < b
                ]
                margin = self._margin(sorted({n for at, n in supported if start <= at < end}))
                text = line(margin, Content(block.text[start:end], here, strip_control_codes=False))
                is_next = block.folded and index == self._next_gap()
                lines.append(line(text, "  ", (self._key("unfold"), QUIET)) if is_next else text)
                self.in_sight.append(((index, row), Span(start, end)))
            skipped = 0
        return lines

    def _styles_of(self, index: int) -> list[Styled]:
        sheet, block = self.sheet, self._blocks[index]
        if block.is_gap:
            return [Styled(0, len(block.text), ".article--gap")]
        if index not in self._styles:
            marks = sheet.reading.marks(block)
            self._styles[index] = [Styled(m.start, m.end, f".article--{m.role}") for m in marks]
        focus = sheet.focus if sheet.form.cursor.field and not sheet.pointed else None
        found = [
            (span, "pointed" if span == self._hit else "found") for span in sheet.reading.found
        ]
        return self._styles[index] + [
            Styled(start, end, f".article--{name}")
            for span, name in [(focus, "focus"), *found, (sheet.pointed, "pointed")]
            if span
            for start, end in block.locate(span)
        ]

    def _margin(self, numbers: list[int]) -> Content:
        """The open event's number, or else the first, with + if the line supports others too."""
        if not numbers:
            return line(" " * MARGIN)
        form = self.sheet.form
        is_open = form.focused is not None and form.number(form.focused) in numbers
        number = form.number(form.focused) if form.focused and is_open else numbers[0]
        text = f"{number:2}{'+' if len(numbers) > 1 else ''}".ljust(MARGIN)[:MARGIN]
        return line((text, KEY if is_open else QUIET))

    def _with_bar(self, body: list[Content]) -> list[Content]:
        """A scroll bar that goes by characters, since the lines out of sight are not counted."""
        if self._top == (0, 0) and not self.has_more:
            return body
        lengths = [len(block.text) + self._width for block in self._blocks]
        ((first, _), top), ((last, _), bottom) = self.in_sight[0], self.in_sight[-1]
        start = (sum(lengths[:first]) + top.start) * self._height // sum(lengths)
        end = (sum(lengths[:last]) + bottom.end) * self._height // sum(lengths)
        thumb = range(start, max(start, end if self.has_more else self._height) + 1)
        return [
            line(fit(each, self.size.width - 1), ("▐", ".article--bar")) if row in thumb else each
            for row, each in enumerate(body)
        ]

    def _footnote(self) -> Content:
        reading = self.sheet.reading
        words, whole = counted(reading.words, "word"), self._key("whole")
        if reading.has_gaps:
            more = "all" if self.shares_an_edge else "the whole text"
            parts = [f"{reading.words_shown:,} of {words}", whole and f"{whole} {more}"]
        else:
            parts = [words, whole and f"{whole} fold" if self.sheet.draft.unfolded else ""]
        return joined(" · ", [*parts, "↓ more" * self.has_more]) if reading.words else line()

    def _is_in_sight(self, span: Span) -> bool:
        position = self._position_of(span)
        return bool(position and self.in_sight and self._top <= position <= self.in_sight[-1][0])

    def _bring_into_sight(self, span: Span) -> None:
        start, end = self._position_of(span), self._position_of(Span(span.end - 1, span.end))
        bottom = self._moved(self._top, self._height - 1)
        is_long = start and end and end > self._moved(start, self._height // 2)
        if start and not self._top <= start <= (start if is_long else end or start) <= bottom:
            self._top = min(start, self._moved(self._end(), 1 - self._height))
            if self._top == start:
                self._top = self._moved(start, -min(LINES_ABOVE_EVIDENCE, self._height // 3))

    def _position_of(self, span: Span) -> Position | None:
        """The line on which the span begins, or the gap that hides it."""
        for index, block in enumerate(self._blocks):
            if block.folded and block.folded.overlaps(span):
                return index, 0
            for start, _ in block.locate(span):
                rows = enumerate(self._lines_of(index))
                return index, next((row for row, (_, end) in rows if start < end), 0)
        return None

    def _end(self) -> Position:
        last = len(self._blocks) - 1
        return (last, len(self._lines_of(last)) - 1) if self._blocks else (0, 0)

    def _moved(self, position: Position, lines: int) -> Position:
        index, row = position[0], position[1] + lines
        while row < 0 and index > 0:
            index -= 1
            row += len(self._lines_of(index))
        while index < len(self._blocks) - 1 and row >= len(self._lines_of(index)):
            row -= len(self._lines_of(index))
            index += 1
        return index, max(0, row)

    def _lines_of(self, index: int) -> list[tuple[int, int]]:
        """A block's lines, and a blank one if more text follows with no gap between."""
        if index not in self._breaks:
            pair = self._blocks[index : index + 2]
            blank = [(0, 0)] * (len(pair) == 2 and not any(block.is_gap for block in pair))
            self._breaks[index] = breaks(pair[0].text, self._width) + blank
        return self._breaks[index]
