"""What the module that knows one codebook's events offers to the engine."""

from collections.abc import Sequence
from importlib import import_module
from typing import Protocol, cast

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.loader import BUILT_IN
from nightdesk.core.records import Suggestion
from nightdesk.core.suggest.heads import Heads
from nightdesk.core.suggest.reader import Reader
from nightdesk.core.suggest.reading import Example, Reading


class Suggester(Protocol):
    """A module with these two functions and no state. Every reading has English sentences."""

    def fit(
        self, examples: Sequence[Example], reader: Reader, codebook: Codebook, prior: Heads
    ) -> Heads:
        """Build on `prior`, which is empty for a fresh start. Examples may be few and alike."""

    def suggest(
        self, readings: Sequence[Reading], reader: Reader, codebook: Codebook, heads: Heads
    ) -> list[Suggestion]:
        """One for each reading. The engine fills in `model`, and any field that a team added."""


def suggester_for(codebook: str) -> Suggester | None:
    """None for a team's own codebook, which has only the heads for added fields."""
    if codebook not in BUILT_IN:
        return None
    return cast(Suggester, import_module(f"nightdesk.core.suggest.{codebook}"))
