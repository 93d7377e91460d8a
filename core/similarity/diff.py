"""The word diff between a reviewed article and its near-copy. Light enough for the desk."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, chain
from typing import Literal

from nightdesk.core.records import Matter, Record, Span
from nightdesk.core.similarity.alignment import Passage, WordRun, align_paragraphs, align_words
from nightdesk.core.similarity.words import GRAVEST_FIRST, Paragraph, words_that_matter
from nightdesk.core.text import paragraph_spans


class Piece(Record, frozen=True):
    text: str
    """With the space that follows it. Case, quotes and spacing are no change."""
    change: Literal["same", "added", "removed"]
    start: int | None = None
    """Its offset in the new text, unless it was removed."""
    old_start: int | None = None
    """Its offset in the old text, unless it was added."""
    matters: Matter | None = None


class DiffParagraph(Record, frozen=True):
    number: int | None
    """In the new text, from 1; None if it was cut."""
    old_number: int | None
    """The old paragraph that it mostly comes from; None if it was added."""
    pieces: tuple[Piece, ...]

    @property
    def changed(self) -> bool:
        return any(piece.change != "same" for piece in self.pieces)


class WordChange(Record, frozen=True):
    """The words of one kind that one edit took out and put in. Either side may be empty."""

    kind: Matter
    old: str
    new: str
    paragraph: int | None
    """In the new text; None if the whole paragraph was cut."""


class Diff(Record, frozen=True):
    paragraphs: tuple[DiffParagraph, ...]
    """In reading order. A cut paragraph comes after the one that it used to follow."""
    changes_that_matter: tuple[WordChange, ...]
    """Gravest first: edits, then added paragraphs, then cut ones."""

    def follow(self, span: Span) -> Span | None:
        """Where a span of the old text is now, or None if a change lies in it or right beside it.

        Beside it, because "hundreds" does not survive in "hundreds of thousands".
        """
        pieces = [(row, piece) for row in self.paragraphs for piece in row.pieces]
        held = [
            (index, piece.old_start, piece.start, len(piece.text.rstrip()))
            for index, (_, piece) in enumerate(pieces)
            if piece.old_start is not None
            and span.start - len(piece.text.rstrip()) < piece.old_start < span.end
        ]
        if not held:
            return None
        first, first_old, first_new, _ = held[0]
        last, last_old, last_new, last_size = held[-1]
        if first_new is None or last_new is None or last - first + 1 != len(held):
            return None
        if any(new is None for _, _, new, _ in held) or held != sorted(held, key=lambda h: h[1]):
            return None
        for edge, step, reached in (
            (first, -1, span.start <= first_old),
            (last, 1, span.end >= last_old + last_size),
        ):
            if reached and _is_beside_a_change(pieces, edge, step):
                return None
        return Span(
            first_new + max(0, span.start - first_old),
            last_new + min(last_size, span.end - last_old),
        )


def _is_beside_a_change(pieces: list[tuple[DiffParagraph, Piece]], index: int, step: int) -> bool:
    """Whether words, not mere punctuation, changed next to a piece within its paragraph."""
    home = pieces[index][0]
    while 0 <= (index := index + step) < len(pieces):
        row, piece = pieces[index]
        if row is not home or piece.change == "same":
            break
        if piece.matters or any(map(str.isalnum, piece.text)):
            return True
    return False


def diff_articles(old: str, new: str) -> Diff:
    before, after = _paragraphs(old), _paragraphs(new)
    writer = _DiffWriter(ordinary=set(old.split()).union(new.split()))
    passages = align_paragraphs(before, after)
    for passage in passages:
        writer.compare(passage)
    for paragraph in after:
        if paragraph.number not in writer.pieces:
            writer.compare(Passage([], [paragraph]))

    ends_in = {p.number: passage.new[-1].number for passage in passages for p in passage.old}
    cut_after = defaultdict(list)
    follows = 0
    for paragraph in before:
        follows = ends_in.get(paragraph.number, follows)
        if paragraph.number not in ends_in:
            cut_after[follows].append(writer.cut(paragraph))

    rows = cut_after[0]
    old_starts = [paragraph.span.start for paragraph in before]
    for paragraph in after:
        pieces = tuple(writer.pieces[paragraph.number])
        rows.append(DiffParagraph(paragraph.number, _origin(pieces, old_starts), pieces))
        rows += cut_after[paragraph.number]
    added = {row.number for row in rows if row.old_number is None}
    changes = sorted(
        writer.changes,
        key=lambda change: (
            change.paragraph is None,
            change.paragraph in added,
            change.kind != "negation" and not (change.old and change.new),
            GRAVEST_FIRST.index(change.kind),
            change.paragraph or 0,
        ),
    )
    return Diff(tuple(rows), tuple(changes))


def _paragraphs(text: str) -> list[Paragraph]:
    return [
        Paragraph(number, span, text[span.start : span.end])
        for number, span in enumerate(paragraph_spans(text), start=1)
    ]


def _origin(pieces: tuple[Piece, ...], old_starts: list[int]) -> int | None:
    """The number of the old paragraph that the longest kept piece is from."""
    longest = max(pieces, key=lambda piece: (piece.change == "same", len(piece.text)))
    return None if longest.old_start is None else bisect_right(old_starts, longest.old_start)


class _Side:
    """The old or the new words of a passage, in one row across its paragraphs."""

    def __init__(self, paragraphs: list[Paragraph]) -> None:
        self.paragraphs = paragraphs
        self.words = list(chain.from_iterable(p.words for p in paragraphs))
        self.keys = list(chain.from_iterable(p.keys for p in paragraphs))
        self.firsts = list(accumulate((len(p.words) for p in paragraphs), initial=0))
        self.lengths = list(map(len, self.words))
        self._offsets = list(accumulate(self.lengths, initial=0))

    def number(self, index: int) -> int:
        return self.paragraphs[bisect_right(self.firsts, index) - 1].number

    def offset(self, index: int) -> int:
        at = bisect_right(self.firsts, index) - 1
        within = self._offsets[index] - self._offsets[self.firsts[at]]
        return self.paragraphs[at].span.start + within

    def text(self, words: range) -> str:
        return "".join(self.words[words.start : words.stop])

    def by_paragraph(self, words: range) -> Iterator[range]:
        start = words.start
        while start < words.stop:
            stop = min(words.stop, self.firsts[bisect_right(self.firsts, start)])
            yield range(start, stop)
            start = stop

    def what_matters(self, words: range, ordinary: set[str]) -> dict[Matter, str]:
        """The words of each kind, with an ellipsis between those that lie apart."""
        found: defaultdict[Matter, list[str]] = defaultdict(list)
        marked = dict(words_that_matter(words, self.words, self.keys, ordinary))
        for index, kind in marked.items():
            gap = "" if kind not in found else " " if marked.get(index - 1) == kind else " … "
            found[kind].append(gap + self.words[index].strip())
        return {kind: "".join(listed) for kind, listed in found.items()}


class _DiffWriter:
    """Collects the pieces of each new paragraph, and the changes that matter."""

    def __init__(self, ordinary: set[str]) -> None:
        self.ordinary = ordinary
        self.pieces: defaultdict[int, list[Piece]] = defaultdict(list)
        self.changes: list[WordChange] = []

    def compare(self, passage: Passage) -> None:
        first = passage.new[0]
        if [p.text for p in passage.old] == [first.text] and len(passage.new) == 1:
            same = Piece(first.text, "same", first.span.start, passage.old[0].span.start)
            self.pieces[first.number].append(same)
            return
        old, new = _Side(passage.old), _Side(passage.new)
        if not new.words:
            self.pieces[first.number].append(Piece(first.text, "added", first.span.start))
            return
        i = j = 0
        for run in [*align_words(old.keys, new.keys), WordRun(len(old.keys), len(new.keys), 0)]:
            if (i, j) != (run.old, run.new):
                self._edit(old, range(i, run.old), new, range(j, run.new))
            self._keep(old, new, run)
            i, j = run.old + run.size, run.new + run.size

    def cut(self, paragraph: Paragraph) -> DiffParagraph:
        side = _Side([paragraph])
        gone = side.what_matters(range(len(side.words)), self.ordinary)
        piece = Piece(paragraph.text, "removed", None, paragraph.span.start, self._note(gone, {}))
        return DiffParagraph(None, paragraph.number, (piece,))

    def _keep(self, old: _Side, new: _Side, run: WordRun) -> None:
        """A piece ends where spacing differs, so that offsets within it hold for both texts."""
        shift = run.old - run.new
        for in_old in old.by_paragraph(range(run.old, run.old + run.size)):
            for words in new.by_paragraph(range(in_old.start - shift, in_old.stop - shift)):
                start = words.start
                uneven = [j + 1 for j in words[:-1] if new.lengths[j] != old.lengths[j + shift]]
                for stop in [*uneven, words.stop]:
                    text = new.text(range(start, stop))
                    piece = Piece(text, "same", new.offset(start), old.offset(start + shift))
                    self.pieces[new.number(start)].append(piece)
                    start = stop

    def _edit(self, old: _Side, removed: range, new: _Side, added: range) -> None:
        # Words cut from the end of a paragraph stay with it, rather than open the next one.
        trails = not added and added.start > 0 and removed.start not in old.firsts
        number = new.number(min(added.start - trails, len(new.words) - 1))
        gravest = self._note(
            gone := old.what_matters(removed, self.ordinary),
            come := new.what_matters(added, self.ordinary),
            number,
        )
        for words in old.by_paragraph(removed):
            matters = gravest if gone else None
            piece = Piece(old.text(words), "removed", None, old.offset(words.start), matters)
            self.pieces[number].append(piece)
        for words in new.by_paragraph(added):
            matters = gravest if come else None
            piece = Piece(new.text(words), "added", new.offset(words.start), None, matters)
            self.pieces[new.number(words.start)].append(piece)

    def _note(
        self, gone: dict[Matter, str], come: dict[Matter, str], number: int | None = None
    ) -> Matter | None:
        """Record one edit's changes that matter, and give the gravest kind among them."""
        kinds = [kind for kind in GRAVEST_FIRST if gone.get(kind) != come.get(kind)]
        self.changes += [WordChange(k, gone.get(k, ""), come.get(k, ""), number) for k in kinds]
        return kinds[0] if kinds else None
