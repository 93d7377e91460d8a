"""An article's text as blocks to draw: its paragraphs, or its diff with the rest folded away."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby

from nightdesk.core.records import Span
from nightdesk.core.similarity.diff import Diff, DiffParagraph
from nightdesk.core.text import counted, paragraph_spans
from nightdesk.tui.lines import Mark
from nightdesk.tui.styles import ADDED, PLAIN, QUIET, REMOVED, STRONG

CUT_PARAGRAPHS_SHOWN = 2


@dataclass(frozen=True)
class Block:
    text: str
    number: int | None = None
    """The paragraph that it shows, if it shows one of this article's."""
    marks: tuple[Mark, ...] = ()
    origins: tuple[tuple[int, Span], ...] = ()
    """Where in `text` each stretch of the article is."""

    def locate(self, span: Span) -> Iterator[tuple[int, int]]:
        """The parts of `text` that show this span of the article."""
        for index, origin in self.origins:
            start, end = max(span.start, origin.start), min(span.end, origin.end)
            if start < end:
                yield index + start - origin.start, index + end - origin.start


def text_blocks(text: str) -> list[Block]:
    return [
        Block(text[span.start : span.end], number, origins=((0, span),))
        for number, span in enumerate(paragraph_spans(text), 1)
    ]


def diff_blocks(diff: Diff, unfolded: Collection[int]) -> list[Block]:
    def fate(paragraph: DiffParagraph) -> str:
        if paragraph.number is None:
            return "cut"
        return "shown" if paragraph.changed or paragraph.number in unfolded else "unchanged"

    blocks: list[Block] = []
    for kind, group in groupby(diff.paragraphs, fate):
        run = list(group)
        if kind == "shown" or (kind == "cut" and len(run) <= CUT_PARAGRAPHS_SHOWN):
            blocks += map(_with_changes, run)
        else:
            fold = f"⋯ {counted(len(run), 'paragraph')} {kind} ⋯"
            blocks.append(Block(fold, marks=((0, len(fold), QUIET),)))
    return blocks


def _with_changes(paragraph: DiffParagraph) -> Block:
    text = ""
    marks: list[Mark] = []
    origins = []
    for change, group in groupby(paragraph.pieces, lambda piece: piece.change):
        opening, closing, style = {
            "same": ("", "", PLAIN),
            "added": ("{+", "+}", ADDED),
            "removed": ("[-", "-]", REMOVED),
        }[change]
        start = len(text)
        text += opening
        for piece in group:
            if piece.start is not None:
                origins.append((len(text), Span(piece.start, piece.start + len(piece.text))))
            if piece.matters:
                marks.append((len(text), len(text) + len(piece.text), STRONG))
            text += piece.text
        if closing:
            words = text.rstrip()
            marks.append((start, len(words) + len(closing), style))
            text = words + closing + text[len(words) :]
    return Block(text, paragraph.number, tuple(marks), tuple(origins))
