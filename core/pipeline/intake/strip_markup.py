"""Takes HTML out of an imported title and text, and keeps spans and evidence on their words."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from html.entities import html5
from itertools import accumulate, groupby, pairwise

from msgspec.structs import replace

from nightdesk.core.dataset.articles import article_key
from nightdesk.core.formats.entries import FileEntry
from nightdesk.core.formats.files import LARGEST_RECORD
from nightdesk.core.pipeline.intake.markup import BLOCK_TAGS, html_blocks
from nightdesk.core.records import Report, Span
from nightdesk.core.text import clean_line, clean_text, paragraph_spans

_BLOCK = "|".join(sorted(BLOCK_TAGS))
_INLINE = "a|b|cite|code|em|font|i|iframe|mark|script|small|span|strong|style|sub|sup|td|time|u"
# A wire story's <BR> or <P> is a company's symbol, and "the <p> tag" is prose.
_BLOCK_TAG = re.compile(rf"<(?i:/(?:{_BLOCK})>|br ?/>)|<br>|(?<![\w,] )<p>")
_OTHER_TAG = re.compile(rf"<(?:/(?:{_INLINE})>|(?:{_BLOCK}|{_INLINE}|img) [\w-]+=)", re.IGNORECASE)
_ESCAPED_TAG = re.compile(rf"&lt;/(?:{_BLOCK}|{_INLINE})&gt;")
_ENTITY = re.compile(r"&(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,30};)")
_BLANK_LINE = re.compile(r"\n\s*\n")
_MARK = "\ufdd0"
"""Unicode keeps this out of all text, so it can stand for a position while the text changes."""


def plain(text: str) -> str:
    """HTML as paragraphs. Text that only has a `<` or an `&` in it stays as it is."""
    if "&" in text and _ESCAPED_TAG.search(text) and "<" not in text:
        text = _ENTITY.sub(_character, text)
    if "<" in text and ((has_blocks := _BLOCK_TAG.search(text)) or _OTHER_TAG.search(text)):
        # Blog software keeps its paragraphs as line breaks, with only a few tags among them.
        broken = _BLANK_LINE.sub("<br>", text) if has_blocks else text.replace("\n", "<br>")
        return "\n\n".join(line for block in html_blocks(broken) for line in block.lines)
    return _ENTITY.sub(_character, text) if "&" in text else text


def with_plain_text(entry: FileEntry) -> FileEntry:
    given = entry.article
    if len(given.title) + len(given.text or "") > LARGEST_RECORD:  # It will be refused for that.
        return entry
    title, text = plain(given.title), given.text and plain(given.text)
    if title != given.title or text != given.text:
        # Without a URL it is known by its text as given, as it is if it was stored with its markup.
        written = replace(given, title=clean_line(given.title), text=clean_text(given.text or ""))
        key = None if given.url else article_key(written)
        entry = replace(entry, article=replace(given, title=title, text=text, key=key))
    reports = [report for review in entry.reviews for report in review.reports]
    if not given.text or not any(report.spans or report.evidence for report in reports):
        return entry
    if (stored := clean_text(text or "")) == given.text:
        return entry
    moves = _Moves(given.text, stored, reports)
    reviews = (replace(r, reports=tuple(map(moves.of, r.reports))) for r in entry.reviews)
    return replace(entry, reviews=tuple(reviews))


def _character(entity: re.Match[str]) -> str:
    return html.unescape(entity[0]) if entity[1][0] == "#" else html5.get(entity[1], entity[0])


class _Moves:
    """Where the words of a file's text lie in the text that is stored."""

    def __init__(self, given: str, stored: str, reports: Iterable[Report]) -> None:
        self._given_paragraphs = list(_paragraphs_as_given(given))
        self._paragraph_starts = [span.start for span in paragraph_spans(stored)]
        self._letters = [at for at, letter in enumerate(stored) if not letter.isspace()]
        spans = [span for report in reports for span in report.spans.values()]
        self._before_spans = _letters_before(spans, given, stored)
        self._before_paragraphs = _letters_before(self._given_paragraphs, given, stored)

    def of(self, report: Report) -> Report:
        moved = {name: self._span(span, self._before_spans) for name, span in report.spans.items()}
        evidence = {new for old in set(report.evidence) for new in self._paragraphs(old)}
        spans = {name: span for name, span in moved.items() if span}
        return replace(report, spans=spans, evidence=tuple(sorted(evidence)))

    def _span(self, span: Span, before: dict[int, int]) -> Span | None:
        first, last = before.get(span.start, len(self._letters)), before.get(span.end, 0)
        return Span(self._letters[first], self._letters[last - 1] + 1) if first < last else None

    def _paragraphs(self, number: int) -> Iterable[int]:
        given, starts = self._given_paragraphs, self._paragraph_starts
        if number == 0 or len(given) == 1:  # With no blank lines, it can only have counted tags.
            return [number] if number <= len(starts) else []
        span = number <= len(given) and self._span(given[number - 1], self._before_paragraphs)
        if not span:
            return []
        return range(bisect_right(starts, span.start), bisect_left(starts, span.end) + 1)


def _paragraphs_as_given(text: str) -> Iterator[Span]:
    at = 0
    for is_blank, lines in groupby(text.splitlines(keepends=True), str.isspace):
        start, at = at, at + sum(map(len, lines))
        if not is_blank:
            yield Span(start, at)


def _letters_before(spans: Iterable[Span], given: str, stored: str) -> dict[int, int]:
    """For both ends of each span, how many letters of the stored text come before it.

    It is empty if the ends cannot be followed, as when one lies inside a tag.
    """
    ends = sorted({at for span in spans for at in (span.start, span.end) if at <= len(given)})
    marked = _MARK.join(given[start:end] for start, end in pairwise([0, *ends, len(given)]))
    pieces = "".join(clean_text(plain(marked)).split()).split(_MARK)
    if len(pieces) != len(ends) + 1 or "".join(pieces) != "".join(stored.split()):
        return {}
    return dict(zip(ends, accumulate(map(len, pieces)), strict=False))
