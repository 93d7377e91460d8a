"""Finds the words of an article that each value on the form comes from."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, Context, Field, Kind
from nightdesk.core.codebook.phrases import stems_in, words_in
from nightdesk.core.desk.form import Entry, Form, Quote
from nightdesk.core.records import Article, Span, Value, span_key
from nightdesk.core.text import clean_line, paragraph_spans

_WORDS_BEFORE = re.compile(r"(?:\S+ ){0,2}\S*$")
_WORDS_AFTER = re.compile(r"\S*(?: \S+){0,2}")
_QUOTED_AROUND = 30
"""A quote has two words on either side, within so many characters. The text has the rest."""
_MOST_PLACES = 200
_SENTENCE_END = re.compile(r"[.!?]+[\"”’')\]]*( +)(?=[\"“‘'(\[]*[^\Wa-z])|[。！？]()|(\n)")
_ABBREVIATED = re.compile(
    r"\b(?:[A-Z]|[ap]\.m|vs?|No|Mrs?|Ms|[DJS]r|St|[MF]t|Prof|Rev|Gov|Sens?|Reps?|Gen|Col|Lt|Sgt"
    r"|Capt|Ave|Blvd|Inc|Corp|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|Calif|Fla|Mass|Mich|Minn|Wash)$"
)


class Evidence:
    """One article's text, searched for values. Of several places, the event's own is taken."""

    def __init__(
        self, article: Article, codebooks: Mapping[str, Codebook], digest: Sequence[Span] = ()
    ) -> None:
        self.text = article.text or ""
        self.digest = digest
        self.paragraphs = paragraph_spans(self.text)
        self.context = Context(today=article.published or article.crawled)
        self.codebooks = codebooks
        self._starts = [each.start for each in self.paragraphs]
        self._sentences: dict[int, list[Span]] = {}
        self._places: dict[tuple[Kind, bytes], list[Span]] = {}

    def paragraph_at(self, offset: int) -> int:
        """Its number, from 1."""
        return bisect_right(self._starts, offset)

    def sentences(self, paragraph: int) -> list[Span]:
        """Split by a plain rule, since the desk loads no language library."""
        if paragraph not in self._sentences:
            whole = self.paragraphs[paragraph - 1]
            found, start = [], whole.start
            for end in _SENTENCE_END.finditer(self.text, whole.start, whole.end):
                gap = end.span(end.lastindex or 0)
                is_short_form = _ABBREVIATED.search(self.text, end.start() - 6, end.start())
                if not (is_short_form and end[0][0] == ".") and start < gap[0]:
                    found.append(Span(start, gap[0]))
                    start = gap[1]
            self._sentences[paragraph] = found + [Span(start, whole.end)] * (start < whole.end)
        return self._sentences[paragraph]

    def sentence_around(self, span: Span) -> Span:
        """The span, widened to whole sentences."""
        ends = {self.paragraph_at(span.start), self.paragraph_at(span.end - 1)} - {0}
        touched = [span, *(each for n in ends for each in self.sentences(n) if each.overlaps(span))]
        return Span(min(each.start for each in touched), max(each.end for each in touched))

    def quote(self, span: Span | None) -> Quote | None:
        if span is None or not (words := clean_line(span.of(self.text))):
            return None
        sentence = self.sentence_around(span)

        start = max(sentence.start, span.start - _QUOTED_AROUND)
        end = min(sentence.end, span.end + _QUOTED_AROUND)
        before = _WORDS_BEFORE.findall(self.text[start : span.start].replace("\n", " "))[0]
        after = _WORDS_AFTER.findall(self.text[span.end : end].replace("\n", " "))[0]
        return Quote(
            "…" * (span.start - len(before) > sentence.start) + before,
            words,
            after + "…" * (span.end + len(after) < sentence.end),
        )

    def anchor(self, entry: Entry) -> Span | None:
        """Where the article tells of the event: its town or first victim, or any evidence."""
        name = self.codebooks[entry.codebook].anchor
        paragraphs = (self.paragraphs[n - 1] for n in entry.evidence if 0 < n <= len(self._starts))
        return (
            entry.spans.get(span_key(name, 0))
            or entry.spans.get(name)
            or next(paragraphs, None)
            or next(iter(entry.spans.values()), None)
        )

    def in_order(self, entries: Iterable[Entry]) -> list[Entry]:
        """A model's events, as the article tells of them. Those with no evidence come last."""
        nowhere = Span(len(self.text), len(self.text))
        return sorted(
            map(self._completed, map(self._in_sight, entries)),
            key=lambda entry: (self.anchor(entry) or nowhere).start,
        )

    def find(self, entry: Entry, field: Field, value: Value | None) -> Span | None:
        """The words that would be the evidence, if the entry's field had this value.

        Words that only point to a value count in the digest and the event's own paragraphs alone.
        """
        if value is None or not (places := self._places_of(field, value)):
            return None
        own = {*entry.evidence, *(self.paragraph_at(each.start) for each in entry.spans.values())}
        anchor = self.anchor(entry) or Span(0, 0)

        def remoteness(span: Span) -> tuple[bool, bool, int]:
            is_elsewhere = self.paragraph_at(span.start) not in own
            is_folded = bool(self.digest) and not any(map(span.overlaps, self.digest))
            if field.kind.is_stated:
                return is_elsewhere, is_folded, abs(span.start - anchor.start)
            return is_folded, is_elsewhere, 0

        best = min(places, key=remoteness)
        return best if field.kind.is_stated or not all(remoteness(best)[:2]) else None

    def completed(self, form: Form, since: Form | None = None) -> Form:
        """The form with evidence for each value that has none, in the entries that have changed."""
        done = {id(entry) for entry in since.entries} if since else ()
        entries = (each if id(each) in done else self._completed(each) for each in form.entries)
        return replace(form, entries=tuple(entries))

    def _in_sight(self, entry: Entry) -> Entry:
        """Where the digest has the same words as a folded sentence, that need not be unfolded."""
        spans = dict(entry.spans)
        for key, span in entry.spans.items():
            if self.digest and not any(map(span.overlaps, self.digest)):
                same = words_in(self.text, [span.of(self.text)])
                spans[key] = next((s for s in same if any(map(s.overlaps, self.digest))), span)
        return replace(entry, spans=spans)

    def _completed(self, entry: Entry) -> Entry:
        codebook = self.codebooks[entry.codebook]
        # The town or the victims first, since the other values are looked for near them.
        for field in sorted(codebook.fields, key=lambda field: field.name != codebook.anchor):
            rows = enumerate(entry.people(field.name))
            wanted: dict[str, Value | None] = {span_key(field.name, n): (row,) for n, row in rows}
            found = {
                key: span
                for key, value in (wanted or {field.name: entry.values.get(field.name)}).items()
                if key not in entry.spans and (span := self.find(entry, field, value))
            }
            entry = replace(entry, spans=entry.spans | found) if found else entry
        for field in codebook.fields:  # naming the perpetrator is mentioning one
            if field.only_if and field.only_if not in entry.spans and field.name in entry.spans:
                entry = entry.with_span(field.only_if, entry.spans[field.name])
        return entry

    def _places_of(self, field: Field, value: Value) -> list[Span]:
        key = field.kind, msgspec.json.encode(value)
        if key not in self._places:
            found = field.kind.find(value, self.text, self.context)
            if value is True:
                found = stems_in(self.text, field.words)
            self._places[key] = found[:_MOST_PLACES]
        return self._places[key]
