"""What a story is about, in Count Love's tags: learnt from the headlines in its URLs."""

from functools import cache

import numpy as np

from nightdesk.core.records import Record
from nightdesk.core.suggest.heads import SHIPPED, load_fitted
from nightdesk.core.suggest.passes import Array

TagSet = frozenset[str]
SHIPPED_TAGGER = SHIPPED / "headlines.safetensors"
_MOST_SETS = 20


class HeadlineTagger(Record, frozen=True):
    """Linear discriminants over sentence embeddings, one for each whole set of tags."""

    sets: tuple[TagSet, ...]
    counts: np.ndarray
    weights: np.ndarray
    biases: np.ndarray

    def votes_on(self, embedding: Array) -> dict[TagSet, float]:
        """The likeliest sets, with their chances."""
        # Counting the prior twice makes up for how sure of itself a discriminant is.
        scores = (self.weights @ embedding + self.biases) / 2 + np.log(self.counts)
        chances = np.exp(scores - np.logaddexp.reduce(scores))
        return {self.sets[n]: float(chances[n]) for n in np.argsort(-chances)[:_MOST_SETS]}


@cache
def shipped_tagger() -> HeadlineTagger:
    return load_fitted(SHIPPED_TAGGER, HeadlineTagger)
