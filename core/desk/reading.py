"""What a coder is given to read: the digest or the diff, its gaps, and the words in colour."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, islice
from typing import Literal

import msgspec

from nightdesk.core.codebook import Codebook, Colour, Field
from nightdesk.core.codebook.phrases import stems_in
from nightdesk.core.desk.evidence import Evidence
from nightdesk.core.desk.form import Entry, Form
from nightdesk.core.desk.opening import Opened
from nightdesk.core.records import Record, Span, Value
from nightdesk.core.similarity.diff import Diff, DiffParagraph
from nightdesk.core.text import count_words, counted, pieces

CUT_PARAGRAPHS_SHOWN = 2
LONGEST_BLOCK = 2000
"""Characters. A longer paragraph is shown in pieces, since a block is marked as a whole."""
MOST_FOUND = 500
FEWEST_WORDS_IN_A_GAP = 4
"""Fewer are quicker to read than the line that would count them."""

Role = Colour | Literal["keyword", "evidence", "added", "removed", "matters"]


class Mark(Record, frozen=True):
    """Characters of a block's text, and why they stand out."""

    start: int
    end: int
    role: Role


class Block(Record, frozen=True):
    """Some running text from one paragraph, or the line that stands for a gap."""

    text: str
    paragraph: int | None = None
    origins: tuple[tuple[int, Span], ...] = ()
    """Where in `text` each stretch of the article begins."""
    changes: tuple[Mark, ...] = ()
    is_gap: bool = False
    folded: Span | None = None
    """What a gap hides. Paragraphs that a near-copy has cut are nowhere in its text."""

    def locate(self, span: Span) -> Iterator[tuple[int, int]]:
        """The parts of `text` that show this span of the article."""
        for index, origin in self.origins:
            start, end = max(span.start, origin.start), min(span.end, origin.end)
            if start < end:
                yield index + start - origin.start, index + end - origin.start

    def offset(self, index: int) -> int | None:
        """Where in the article a character of `text` is."""
        offsets = ((origin.start + index - at, origin) for at, origin in self.origins)
        return next((at for at, origin in offsets if origin.start <= at < origin.end), None)


class ReadingView:
    """The text of the article on the desk, as far as it is unfolded.

    Evidence unfolds its sentence, and that stays when the value goes, so that an edit never takes
    text from under the coder's eyes.
    """

    def __init__(
        self,
        opened: Opened,
        codebooks: Mapping[str, Codebook],
        evidence: Evidence,
        unfolded: Sequence[Span] = (),
    ) -> None:
        self.text = evidence.text
        self.words = count_words(self.text)
        self.shows_diff = opened.near_copy is not None
        self.found: list[Span] = []
        """The places that have the words last searched for."""
        self._diff = opened.near_copy.diff if opened.near_copy else None
        self._codebooks, self._evidence = codebooks, evidence
        self._digest = () if self._diff else evidence.digest
        self._marks_keywords = not any(each.reports for each in opened.suggestions.values())
        self._unfolded = set(unfolded)
        self._supporting: set[Span] = set()
        self._form = Form()
        self._blocks: list[Block] | None = None
        self._plain_marks: dict[str, list[Mark]] = {}
        self._named: list[tuple[Field, Value]] | None = None

    @property
    def blocks(self) -> list[Block]:
        """The same list until more or less is unfolded."""
        if self._blocks is None:
            if self._diff and self.shows_diff:
                self._blocks = diff_blocks(
                    self._diff, self._evidence.paragraphs, [*self._unfolded, *self.found]
                )
            else:
                self._blocks = list(self._digest_blocks())
        return self._blocks

    @property
    def has_gaps(self) -> bool:
        return any(block.folded for block in self.blocks)

    @property
    def shown(self) -> list[Span]:
        return [origin for block in self.blocks for _, origin in block.origins]

    @property
    def words_shown(self) -> int:
        folded = (block.folded.of(self.text) for block in self.blocks if block.folded)
        return self.words - sum(map(count_words, folded))

    def toggle_diff(self) -> None:
        self.shows_diff, self._blocks = not self.shows_diff, None

    def unfold(self, unfolded: Iterable[Span]) -> None:
        """Show these spans, in place of those that were unfolded before."""
        self._unfolded, self._blocks = set(unfolded), None

    def find(self, words: str) -> list[Span]:
        """Their sentences are unfolded until the next search."""
        places = re.finditer(re.escape(words), self.text, re.IGNORECASE) if words else ()
        self.found, self._blocks = [Span(*at.span()) for at in islice(places, MOST_FOUND)], None
        return self.found

    def reveal(self, span: Span) -> None:
        """Unfold the sentence that has these words."""
        if any(block.folded and block.folded.overlaps(span) for block in self.blocks):
            self.unfold([*self._unfolded, self._evidence.sentence_around(span)])

    def follow(self, form: Form) -> None:
        """Take in the form's values. A diff keeps its source's evidence folded until asked."""
        self._form, self._named = form, None
        wanted = {span for entry in form.entries for span in self._evidence_of(entry)}
        if self._digest and not wanted <= self._supporting:
            self._supporting |= wanted
            self._blocks = None

    def marks(self, block: Block) -> list[Mark]:
        """What to paint in a block. Where two marks meet, the later one is on top."""
        if block.is_gap:
            return []
        found = [
            Mark(span.start, span.end, field.kind.colour)
            for field, value in self._named_values()
            if field.kind.colour
            for span in field.kind.find(value, block.text, self._evidence.context)
        ]
        focused = self._form.focused
        for entry in self._form.entries:
            fields = self._evidence.codebooks[entry.codebook].fields
            for key, span in entry.spans.items():
                for start, end in block.locate(span):
                    name = key.partition(".")[0]
                    colours = (field.kind.colour for field in fields if field.name == name)
                    roles: list[Role | None] = [*colours, "evidence" if entry is focused else None]
                    found += [Mark(start, end, role) for role in roles if role]
        return [*self._marks_of_any_form(block.text), *found, *block.changes]

    def margin(self, block: Block) -> list[tuple[int, int]]:
        """Which events a block supports: where a sentence begins, and the event's number."""
        found: dict[tuple[int, int], None] = {}
        for number, entry in enumerate(self._form.entries, 1):
            fields = self._evidence.codebooks[entry.codebook].fields
            uncoloured = {field.name for field in fields if not field.kind.colour}
            spans = [
                self._evidence.sentence_around(span)
                for key, span in entry.spans.items()
                if key not in uncoloured and any(block.locate(span))
            ]
            starts = [next(block.locate(span))[0] for span in spans]
            for start in starts or [0] * (block.paragraph in entry.evidence):
                found[start, number] = None
        return list(found)

    def _evidence_of(self, entry: Entry) -> Iterator[Span]:
        yield from entry.spans.values()
        if not entry.spans and (paragraph := self._evidence.anchor(entry)):
            yield paragraph

    def _named_values(self) -> list[tuple[Field, Value]]:
        """The places and people that the form has or offers. No plain rule could find them."""
        if self._named is None:
            named = {
                (field.name, msgspec.json.encode(name)): (field, name)
                for entry in (*self._form.entries, *self._form.spare)
                for field in self._evidence.codebooks[entry.codebook].fields
                for value in (entry.values.get(field.name), *entry.alternatives.get(field.name, ()))
                for name in (field.kind.proper_names(value) if value else ())
            }
            self._named = list(named.values())
        return self._named

    def _marks_of_any_form(self, text: str) -> list[Mark]:
        if text not in self._plain_marks:
            books, context = self._codebooks.values(), self._evidence.context
            stems = (stem for book in books for stem in book.all_keywords)
            keywords = stems_in(text, stems) if self._marks_keywords else []
            self._plain_marks[text] = [Mark(at.start, at.end, "keyword") for at in keywords] + [
                Mark(span.start, span.end, field.kind.colour)
                for book in books
                for field in book.fields
                if field.kind.colour
                for span in field.kind.marks(text, context)
            ]
        return self._plain_marks[text]

    def _digest_blocks(self) -> Iterator[Block]:
        text, paragraphs = self.text, self._evidence.paragraphs
        supporting = map(self._evidence.sentence_around, [*self._supporting, *self.found])
        wanted = [*self._digest, *self._unfolded, *supporting] if self._digest else []
        at = 0
        for span in _joined(wanted or [Span(0, len(text))], text):
            if at < span.start:
                yield self._gap(Span(at, span.start))
            first, last = map(self._evidence.paragraph_at, (span.start, span.end - 1))
            for number in range(max(1, first), last + 1):
                whole = paragraphs[number - 1]
                shown = _trimmed(Span(max(span.start, whole.start), min(span.end, whole.end)), text)
                is_long = shown.end - shown.start > LONGEST_BLOCK
                for part in pieces(text, shown) if is_long else [shown] * (shown.start < shown.end):
                    yield Block(part.of(text), number, ((0, part),))
            at = span.end
        if at < len(text):
            yield self._gap(Span(at, len(text)))

    def _gap(self, folded: Span) -> Block:
        words = _trimmed(folded, self.text)
        first, last = map(self._evidence.paragraph_at, (words.start, words.end - 1))
        paragraphs = self._evidence.paragraphs[first - 1 : last]
        if any(words.start <= each.start and each.end <= words.end for each in paragraphs):
            size = counted(len(paragraphs), "paragraph")
        else:
            sentences = (each for n in {first, last} for each in self._evidence.sentences(n))
            size = counted(sum(map(words.overlaps, sentences)), "sentence")
        return Block(f"⋯ {size} ⋯", is_gap=True, folded=folded)


def _joined(spans: Iterable[Span], text: str) -> list[Span]:
    """In order, with any that are only a few words apart, or from the text's ends, made one."""

    def is_short(start: int, end: int) -> bool:
        return end - start < 60 and count_words(text[start:end]) < FEWEST_WORDS_IN_A_GAP

    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if span.start >= len(text):
            break
        start, end = span.start, len(text) if is_short(span.end, len(text)) else span.end
        if joined and is_short(joined[-1].end, start):
            start, end = joined[-1].start, max(end, joined.pop().end)
        joined.append(Span(0 if is_short(0, start) else start, end))
    return joined


def _trimmed(span: Span, text: str) -> Span:
    words = span.of(text)
    return Span(span.end - len(words.lstrip()), span.start + len(words.rstrip()))


def diff_blocks(
    diff: Diff, paragraphs: Sequence[Span], unfolded: Iterable[Span] = ()
) -> list[Block]:
    """The changed paragraphs, with the rest folded. `paragraphs` are those of the new text."""
    unfolded = list(unfolded)

    def fate(row: DiffParagraph) -> str:
        if row.number is None:
            return "cut"
        is_shown = row.changed or any(map(paragraphs[row.number - 1].overlaps, unfolded))
        return "shown" if is_shown else "unchanged"

    blocks: list[Block] = []
    for kind, group in groupby(diff.paragraphs, fate):
        run = list(group)
        if kind == "shown" or (kind == "cut" and len(run) <= CUT_PARAGRAPHS_SHOWN):
            blocks += map(_with_changes, run)
        else:
            hidden = [paragraphs[row.number - 1] for row in run if row.number]
            folded = Span(hidden[0].start, hidden[-1].end) if hidden else None
            label = f"⋯ {counted(len(run), 'paragraph')} {kind} ⋯"
            blocks.append(Block(label, is_gap=True, folded=folded))
    return blocks


def _with_changes(paragraph: DiffParagraph) -> Block:
    """With brackets round each change, which a terminal without colours needs."""
    text, marks, origins = "", [], []
    for change, group in groupby(paragraph.pieces, lambda piece: piece.change):
        opening, closing = {"same": ("", ""), "added": ("{+", "+}"), "removed": ("[-", "-]")}[
            change
        ]
        start = len(text)
        text += opening
        for piece in group:
            if piece.start is not None:
                origins.append((len(text), Span(piece.start, piece.start + len(piece.text))))
            if piece.matters:
                marks.append(Mark(len(text), len(text) + len(piece.text), "matters"))
            text += piece.text
        if change != "same":
            words = text.rstrip()
            marks.append(Mark(start, len(words) + len(closing), change))
            text = words + closing + text[len(words) :]
    return Block(text, paragraph.number, tuple(origins), tuple(marks))
