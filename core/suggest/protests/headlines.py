"""What a story is about, in Count Love's tags: learnt from the headlines in its URLs."""

from functools import cache
from pathlib import Path

import numpy as np

from nightdesk.core.records import Record
from nightdesk.core.suggest.heads import Heads, load_heads, save_heads
from nightdesk.core.suggest.passes import Array

TagSet = frozenset[str]
SHIPPED_TAGGER = Path(__file__).with_name("headlines.safetensors")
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

    def save(self, path: Path) -> None:
        weights = self.weights.astype(np.float16)
        arrays = {"counts": self.counts, "weights": weights, "biases": self.biases}
        save_heads(Heads(arrays=arrays, notes={"sets": list(map(sorted, self.sets))}), path)


@cache
def shipped_tagger() -> HeadlineTagger:
    heads = load_heads(SHIPPED_TAGGER)
    arrays = {name: array.astype(np.float32) for name, array in heads.arrays.items()}
    return HeadlineTagger(tuple(map(frozenset, heads.notes["sets"])), **arrays)
