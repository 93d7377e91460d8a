"""The default engine: reads each article once, finds each codebook's events, and makes a digest."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Article, Span, Suggestion
from nightdesk.core.suggest.default.calibration import suggestions_from
from nightdesk.core.suggest.default.events import Findings, find_events
from nightdesk.core.suggest.default.grouping import EventCluster
from nightdesk.core.suggest.default.heads import Heads
from nightdesk.core.suggest.default.predicting import Predictor
from nightdesk.core.suggest.digest import DigestItem, digest
from nightdesk.core.suggest.mentions.analysis import Analysis, analyse
from nightdesk.core.suggest.mentions.words import EVENT
from nightdesk.core.suggest.model import blank
from nightdesk.core.suggest.reading.english import why_unreadable
from nightdesk.core.suggest.reading.reader import TITLE, Mention, Reader

ARTICLES_PER_READ = 32

_WHY_TAKEN = 0.15
"""Even an article with nothing in it shows a word for which the crawl took it."""


@dataclass(frozen=True)
class DefaultEngine:
    """The `Model` that pre-fills the forms unless the settings name another."""

    name: str
    reader: Reader
    heads: Mapping[str, Heads]
    """By codebook. One that has none is pre-filled with each head's initial weights."""

    def suggest(
        self, articles: Sequence[Article], codebooks: Mapping[str, Codebook]
    ) -> list[dict[str, Suggestion]]:
        reasons = list(map(why_unreadable, articles))
        suggested = [{name: blank(name, self.name, why) for name in codebooks} for why in reasons]
        readable = [number for number, why in enumerate(reasons) if why is None]
        for numbers, analyses in self._read_ahead(articles, readable, list(codebooks.values())):
            for number, suggestions in zip(numbers, self._decide(analyses), strict=True):
                suggested[number] = suggestions
        return suggested

    def _decide(self, analyses: list[list[Analysis]]) -> Iterator[dict[str, Suggestion]]:
        """Given each codebook's analyses, each article's suggestions."""
        found, suggested = [], []
        for each in analyses:
            codebook = each[0].codebook
            predictor = Predictor(self.heads.get(codebook.name, Heads()))
            found.append(find_events(each, codebook, self.reader, predictor))
            suggested.append(suggestions_from(found[-1], codebook, predictor))
        per_article = zip(zip(*found, strict=True), zip(*suggested, strict=True), strict=True)
        for findings, suggestions in per_article:
            spans = digest_of(findings)
            yield {s.codebook: replace(s, model=self.name, digest=spans) for s in suggestions}

    def _read_ahead(
        self, articles: Sequence[Article], numbers: list[int], codebooks: list[Codebook]
    ) -> Iterator[tuple[list[int], list[list[Analysis]]]]:
        """A GPU reads the next articles while the CPU decides on these."""
        starts = range(0, len(numbers) if codebooks else 0, ARTICLES_PER_READ)
        parts = [numbers[start : start + ARTICLES_PER_READ] for start in starts]

        def read(part: list[int]) -> list[list[Analysis]]:
            readings = self.reader.read([articles[number] for number in part])
            return analyse(readings, self.reader, codebooks)

        analyses = read(parts[0]) if parts else []
        with ThreadPoolExecutor(1) as ahead:
            for position, part in enumerate(parts, start=1):
                coming = ahead.submit(read, parts[position]) if position < len(parts) else None
                yield part, analyses
                analyses = coming.result() if coming else []


def digest_of(findings: Sequence[Findings]) -> tuple[Span, ...]:
    """From one article's findings under each codebook."""
    items = (item for each in findings for item in _digest_items(each))
    return digest(findings[0].analysis.reading.sentences, items)


def _digest_items(findings: Findings) -> Iterator[DigestItem]:
    analysis = findings.analysis
    words = analysis.words.get(EVENT, ())
    yield DigestItem(
        _WHY_TAKEN,
        {word.sentence: 0.7 + 0.3 * analysis.event_chances[word.sentence] for word in words},
    )
    for event in findings.events:
        yield from _event_items(event)
    if analysis.marks:
        yield from _marked_items(analysis, findings.score)


def _event_items(event: EventCluster) -> Iterator[DigestItem]:
    analysis, anchor = event.analysis, event.proposals[0].anchor
    chance = event.chance**0.7  # a doubtful event is the one that a coder must read
    about = {
        n: analysis.event_chances[n] * (0.9 if n in anchor.named_in else 0.6)
        for n in anchor.sentences
    }
    yield DigestItem(1.5 * chance, about | {anchor.key_sentence: 0.8})
    if anchor.place:
        yield _any_of(analysis, chance, anchor.mentions)
    for proposal, listed in event.rows.items():
        somebody = proposal.anchor.somebody
        if somebody and somebody.is_named:
            whole = [m for m in somebody.mentions if analysis.reading.words_at(m) == somebody.words]
            yield _any_of(analysis, chance * listed, whole)
    for field in analysis.codebook.fields:
        odds = event.odds.get(field.name)
        is_stated = field.kind.is_stated and not field.fields
        if odds and is_stated and field.name != analysis.codebook.anchor:
            for value in odds.ranked[:4]:
                mentions = odds.mentions.get(value, ())[:3]
                shows = {
                    m.sentence: 0.85 / (1 + rank) for rank, m in reversed(list(enumerate(mentions)))
                }
                yield DigestItem(chance * odds.chances.get(value, 0), shows)


def _marked_items(analysis: Analysis, score: float) -> Iterator[DigestItem]:
    """Whatever the marks point to, in case the heads have passed over it."""
    towns = [each for each in analysis.places if each.level == "city"]
    codebook = analysis.codebook
    fields = codebook.date_field, codebook.size_field, codebook.place_field
    found: tuple[Sequence[Mention], ...] = analysis.dates, analysis.sizes, towns
    for field, mentions in zip(fields, found, strict=True):
        if field:
            by_words: dict[str, list[Mention]] = {}
            for mention in mentions:
                by_words.setdefault(analysis.reading.words_at(mention), []).append(mention)
            for same in by_words.values():
                marked = max(analysis.mark(field.name, mention) for mention in same)
                yield _any_of(analysis, 0.4 * marked * score**0.5, same)
    for number in range(len(analysis.reading.sentences)):
        yield DigestItem(0.08 * analysis.event_chances[number] * score**0.5, {number: 1})


def _any_of(analysis: Analysis, chance: float, mentions: Iterable[Mention]) -> DigestItem:
    """The title is always in sight."""
    numbers = {mention.sentence for mention in mentions}
    return DigestItem(0 if TITLE in numbers else chance, dict.fromkeys(numbers, 1.0))
