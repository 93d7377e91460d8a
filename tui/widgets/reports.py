"""Reports and rulings as text: where a report comes from, and the words that it rests on."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from textual.content import Content

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.case_history import Status
from nightdesk.core.desk.evidence import Evidence
from nightdesk.core.records import Article, Person, Ruling, Span, Verdict, span_key
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.erasures import erasures_of
from nightdesk.core.store.events import SourceReport
from nightdesk.core.store.reviews import version_reported_on
from nightdesk.core.store.rulings import retraction_of
from nightdesk.core.text import counted
from nightdesk.tui.text import Part, joined, line, when, wrap
from nightdesk.tui.themes import GOOD, HARM, QUIET, STRONG, UNSURE, WARNING
from nightdesk.tui.widgets.events import colour_of

DOT = (" · ", QUIET)
LONGEST_QUOTE = 400
VERDICTS: dict[Verdict, tuple[str, str]] = {
    "reported": ("○ Reported", STRONG),
    "verified": ("✓ Verified", f"bold {GOOD}"),
    "retracted": ("✗ Retracted", WARNING),
}


def ruling_line(ruling: Ruling) -> Content:
    signed = f" by {ruling.coder}, {when(ruling.made)}: "
    return line(VERDICTS[ruling.verdict], (signed, QUIET), ruling.reason)


def status_line(status: Sequence[Status], *, dated: bool = False) -> Content:
    """Those who are still held or missing stand out."""
    return joined(
        DOT,
        (
            line(
                (each.state, f"bold {HARM}" if each.state in ("detained", "missing") else STRONG),
                f" since {each.since}" if dated and each.since else "",
            )
            for each in status
        ),
    )


def article_line(article: Article) -> Content:
    host = (article.url or "").partition("//")[2].partition("/")[0].removeprefix("www.")
    outlet = article.outlet or host
    return line((f"#{article.id} ", QUIET), joined(DOT, [article.title, (outlet, QUIET)]))


class Reports:
    """Reads each report's article once, in the version that its coder saw."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._read_once = lru_cache(maxsize=64)(self._read)

    def article(self, source: SourceReport) -> Article:
        return self._seen(source.article_id, source.report_id)[0]

    def about(self, source: SourceReport) -> Iterator[Part]:
        """Whether it is retracted, who coded it, where it is, and the coder's note."""
        if retraction := retraction_of(self._dataset.store, source.article_id):
            yield ruling_line(retraction)
        copies = f"{counted(source.copies, 'copy', 'copies')} carried over" if source.copies else ""
        facts = (f"coded by {source.coder}", copies, self.article(source).url or "")
        yield joined(DOT, ((each, QUIET) for each in facts))
        if source.report.note:
            yield line(("Note: ", UNSURE), source.report.note)

    def quote(
        self, source: SourceReport, field: Field, width: int, row: Person | None = None
    ) -> list[Content]:
        """The sentence that gives this value, or this one of its people, if it is known."""
        rows = source.report.values.get(field.name)
        at = rows.index(row) if row and isinstance(rows, tuple) else None
        span = source.report.spans.get(span_key(field.name, at))
        if span is None:
            return []
        evidence = self._seen(source.article_id, source.report_id)[1]
        return _quoted(evidence, evidence.sentence_around(span), [(span, field)], width)

    def evidence(self, source: SourceReport, codebook: Codebook, width: int) -> Iterator[Content]:
        """Each sentence that gives a value, and any other paragraph that is cited, in order."""
        evidence, fields = self._seen(source.article_id, source.report_id)[1], codebook.fields
        marks = [
            (span, field)
            for key, span in source.report.spans.items()
            for field in fields
            if key.partition(".")[0] == field.name
        ]
        passages = {evidence.sentence_around(span) for span, _ in marks}
        for number in source.report.evidence:
            for whole in evidence.paragraphs[number - 1 : number] if number else ():
                if not any(map(whole.overlaps, passages)):
                    passages.add(whole)
        for passage in sorted(passages, key=lambda each: each.start):
            yield from _quoted(evidence, passage, marks, width)

    def _seen(self, article_id: int, report_id: int) -> tuple[Article, Evidence]:
        """A version never changes, but for an erasure."""
        return self._read_once(article_id, report_id, erasures_of(self._dataset.store.path))

    def _read(self, article_id: int, report_id: int, _: object) -> tuple[Article, Evidence]:
        store = self._dataset.store
        article = get_article(store, article_id, version_reported_on(store, report_id))
        return article, Evidence(article, self._dataset.all_codebooks)


def _quoted(
    evidence: Evidence, passage: Span, marks: Sequence[tuple[Span, Field]], width: int
) -> list[Content]:
    """Behind a bar, with each value's words underlined in its colour. A long one is cut."""
    inside = sorted((each for each in marks if each[0].overlaps(passage)), key=lambda m: m[0].start)
    first = inside[0][0].start if inside else passage.start
    start = max(passage.start, min(first - LONGEST_QUOTE // 2, passage.end - LONGEST_QUOTE))
    end = min(passage.end, start + LONGEST_QUOTE)
    parts: list[Part] = ["…" * (start > passage.start)]
    for span, field in inside:
        left, right = max(span.start, start), min(span.end, end)
        if left < right:
            style = f"underline {colour_of(field)}".strip()
            parts += [evidence.text[start:left], (evidence.text[left:right], style)]
            start = right
    parts += [evidence.text[start:end], "…" * (end < passage.end)]
    return [line(("  ▎ ", "$edge"), each) for each in wrap(line(*parts), width - 4)]
