"""What every model offers, the default engine and the papers' alike."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Article, Suggestion


class Model(Protocol):
    @property
    def name(self) -> str:
        """Recorded with each suggestion, and with each review that was shown one."""

    def suggest(
        self, articles: Sequence[Article], codebooks: Mapping[str, Codebook]
    ) -> list[dict[str, Suggestion]]:
        """For each article, in order, a suggestion under each codebook's name."""


def blank(codebook: str, model: str = "", unread: str | None = None) -> Suggestion:
    """No opinion: the coder must look, and title triage must not offer to skip it."""
    return Suggestion(codebook, model, score=0.0, count_sure=False, unread=unread)
