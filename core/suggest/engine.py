"""The default model: reads each article once, then finds each codebook's events in it."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Article, Suggestion
from nightdesk.core.suggest.calibration import suggestions_from
from nightdesk.core.suggest.events import find_events
from nightdesk.core.suggest.heads import Heads
from nightdesk.core.suggest.language import why_unreadable
from nightdesk.core.suggest.model import blank
from nightdesk.core.suggest.reader import Reader
from nightdesk.core.suggest.sights import digest_of
from nightdesk.core.suggest.story import Story, stories_of
from nightdesk.core.suggest.weighing import Weigher

ARTICLES_PER_READ = 32


@dataclass(frozen=True)
class Engine:
    name: str
    reader: Reader
    heads: Mapping[str, Heads]
    """By codebook. One that has none is pre-filled with the weights of its first day."""

    def suggest(
        self, articles: Sequence[Article], codebooks: Mapping[str, Codebook]
    ) -> list[dict[str, Suggestion]]:
        reasons = list(map(why_unreadable, articles))
        suggested = [{name: blank(name, self.name, why) for name in codebooks} for why in reasons]
        readable = [number for number, why in enumerate(reasons) if why is None]
        for numbers, stories in self._read_ahead(articles, readable, list(codebooks.values())):
            for number, suggestions in zip(numbers, self._decide(stories), strict=True):
                suggested[number] = suggestions
        return suggested

    def _decide(self, stories: list[list[Story]]) -> Iterator[dict[str, Suggestion]]:
        """Given each codebook's stories, each article's suggestions."""
        found, suggested = [], []
        for each in stories:
            codebook = each[0].codebook
            weigher = Weigher(self.heads.get(codebook.name, Heads()))
            found.append(find_events(each, codebook, self.reader, weigher))
            suggested.append(suggestions_from(found[-1], codebook, weigher))
        by_article = zip(zip(*found, strict=True), zip(*suggested, strict=True), strict=True)
        for findings, suggestions in by_article:
            spans = digest_of(findings)
            yield {s.codebook: replace(s, model=self.name, digest=spans) for s in suggestions}

    def _read_ahead(
        self, articles: Sequence[Article], numbers: list[int], codebooks: list[Codebook]
    ) -> Iterator[tuple[list[int], list[list[Story]]]]:
        """A GPU reads the next articles while the CPU decides on these."""
        starts = range(0, len(numbers) if codebooks else 0, ARTICLES_PER_READ)
        parts = [numbers[start : start + ARTICLES_PER_READ] for start in starts]

        def read(part: list[int]) -> list[list[Story]]:
            readings = self.reader.read([articles[number] for number in part])
            return stories_of(readings, self.reader, codebooks)

        stories = read(parts[0]) if parts else []
        with ThreadPoolExecutor(1) as ahead:
            for position, part in enumerate(parts, start=1):
                coming = ahead.submit(read, parts[position]) if position < len(parts) else None
                yield part, stories
                stories = coming.result() if coming else []
