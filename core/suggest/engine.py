"""The default model: read each article once, then let each codebook's heads decide."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Article, Suggestion
from nightdesk.core.suggest.added import Additions
from nightdesk.core.suggest.allowed import within_codebook
from nightdesk.core.suggest.heads import Heads
from nightdesk.core.suggest.language import is_readable
from nightdesk.core.suggest.reader import Reader
from nightdesk.core.suggest.reading import Reading
from nightdesk.core.suggest.suggester import suggester_for

ARTICLES_PER_READ = 32


@dataclass(frozen=True)
class Engine:
    name: str
    reader: Reader
    heads: Mapping[str, Heads]
    """By codebook."""

    def suggest(
        self, articles: Sequence[Article], codebooks: Mapping[str, Codebook]
    ) -> list[dict[str, Suggestion]]:
        suggested = [{name: blank(name, self.name) for name in codebooks} for _ in articles]
        readable = [number for number, article in enumerate(articles) if is_readable(article)]
        for numbers, readings in self._read_ahead(articles, readable):
            for name in filter(self.heads.__contains__, codebooks):
                decided = decide(readings, self.reader, codebooks[name], self.heads[name])
                for number, suggestion in zip(numbers, decided, strict=True):
                    suggested[number][name] = replace(suggestion, model=self.name)
        return suggested

    def _read_ahead(
        self, articles: Sequence[Article], numbers: list[int]
    ) -> Iterator[tuple[list[int], list[Reading]]]:
        """A GPU reads the next articles while the CPU decides on these."""
        starts = range(0, len(numbers), ARTICLES_PER_READ)
        parts = [numbers[start : start + ARTICLES_PER_READ] for start in starts]

        def read(part: list[int]) -> list[Reading]:
            return self.reader.read([articles[number] for number in part])

        readings = read(parts[0]) if parts else []
        with ThreadPoolExecutor(1) as ahead:
            for position, part in enumerate(parts, start=1):
                coming = ahead.submit(read, parts[position]) if position < len(parts) else None
                yield part, readings
                readings = coming.result() if coming else []


def blank(codebook: str, model: str = "") -> Suggestion:
    """No opinion: the coder must look, and title triage must not offer to skip it."""
    return Suggestion(codebook, model, score=0.0, count_sure=False)


def decide(
    readings: Sequence[Reading], reader: Reader, codebook: Codebook, heads: Heads
) -> list[Suggestion]:
    if suggester := suggester_for(codebook.name):
        suggestions = suggester.suggest(readings, reader, codebook, heads)
    else:
        suggestions = [blank(codebook.name) for _ in readings]
    if heads.added:
        suggestions = list(map(Additions(codebook, heads.added).complete, suggestions, readings))
    return [within_codebook(suggestion, codebook) for suggestion in suggestions]
