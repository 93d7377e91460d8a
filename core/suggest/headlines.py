"""What a story is about, in Count Love's tags: learnt from the headlines in its URLs."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

import numpy as np

from nightdesk.core.records import Record
from nightdesk.core.suggest.heads import SHIPPED, load_fitted
from nightdesk.core.suggest.passes import Array
from nightdesk.core.text import fold

TagSet = frozenset[str]
SHIPPED_TAGGER = SHIPPED / "headlines.safetensors"
_MOST_SETS = 30
_STEM_LETTERS = 6
_SOFTENING = 1.5
"""A discriminant is too sure of itself."""


class HeadlineTagger(Record, frozen=True):
    """Linear discriminants over sentence embeddings, one for each whole set of tags, and the
    tags that each word of a headline goes with."""

    sets: tuple[TagSet, ...]
    counts: np.ndarray
    weights: np.ndarray
    biases: np.ndarray
    tags_by_stem: dict[str, dict[str, float]]

    def votes_on(self, embedding: Array) -> dict[TagSet, float]:
        """The likeliest sets, with their chances."""
        scores = (self.weights @ embedding + self.biases) / _SOFTENING + 0.7 * np.log(self.counts)
        chances = np.exp(scores - np.logaddexp.reduce(scores))
        return {self.sets[n]: float(chances[n]) for n in np.argsort(-chances)[:_MOST_SETS]}

    def pointed_to(self, stems: Mapping[str, float]) -> dict[str, float]:
        """How strongly some weighted stems point to each tag."""
        totals: dict[str, float] = defaultdict(float)
        for stem, weight in stems.items():
            for tag, strength in self.tags_by_stem.get(stem, {}).items():
                totals[tag] += weight * strength
        return totals


def stems_in(text: str) -> set[str]:
    return {word[:_STEM_LETTERS] for word in fold(text).split()}


@cache
def shipped_tagger() -> HeadlineTagger:
    return load_fitted(SHIPPED_TAGGER, HeadlineTagger)


@cache
def headline_counts() -> dict[TagSet, int]:
    """How many headlines have each set of tags."""
    tagger = shipped_tagger()
    return dict(zip(tagger.sets, tagger.counts.tolist(), strict=True))


@cache
def headline_tags() -> TagSet:
    return frozenset().union(*shipped_tagger().sets)
