"""A paper's model fills the fields that it knows, and the default fills the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Article, Guess, Span, SuggestedReport, Suggestion, Value
from nightdesk.core.suggest.model import Model, within_codebook
from nightdesk.core.suggest.reading.english import is_readable

SURE = 0.9
"""Neither paper calibrates its probabilities, so only a high one spares the coder a stop."""


class Reviser(Protocol):
    def revise(
        self, articles: Sequence[Article], suggestions: Sequence[Suggestion], codebook: Codebook
    ) -> list[Suggestion]:
        """The default's suggestion for each article, with this model's answers in it."""


@dataclass(frozen=True)
class Overlay:
    name: str
    codebook: str
    reviser: Reviser
    default: Model

    def suggest(
        self, articles: Sequence[Article], codebooks: Mapping[str, Codebook]
    ) -> list[dict[str, Suggestion]]:
        suggested = self.default.suggest(articles, codebooks)
        readable = [number for number, article in enumerate(articles) if is_readable(article)]
        if readable and self.codebook in codebooks:
            revised = self.reviser.revise(
                [articles[number] for number in readable],
                [suggested[number][self.codebook] for number in readable],
                codebooks[self.codebook],
            )
            for number, suggestion in zip(readable, revised, strict=True):
                allowed = within_codebook(suggestion, codebooks[self.codebook])
                revision = {self.codebook: replace(allowed, model=self.name)}
                suggested[number] = suggested[number] | revision
        return suggested


def guess(
    confidence: float, span: Span | None = None, alternatives: Sequence[Value | None] = ()
) -> Guess:
    return Guess(confidence, confidence >= SURE, span, tuple(alternatives))


def with_count(suggestion: Suggestion, count: int, sure: bool, codebook: Codebook) -> Suggestion:
    """Exactly `count` events: the default's own, then its near misses, then blank forms."""
    ranked = suggestion.reports + suggestion.spare
    blanks = (SuggestedReport(codebook.defaults()),) * (count - len(ranked))
    return replace(
        suggestion,
        reports=ranked[:count] + blanks,
        spare=ranked[count:],
        count_sure=sure and count == len(suggestion.reports),
        skippable=suggestion.skippable and not count,
    )
