"""What a story is about, in Count Love's tags: learnt from the headlines in its URLs."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np

from nightdesk.core.records import Record
from nightdesk.core.suggest.heads import Heads, load_heads, save_heads
from nightdesk.core.suggest.passes import Array
from nightdesk.core.suggest.reader import Reader

TagSet = frozenset[str]
SHIPPED_TAGGER = Path(__file__).with_name("headlines.safetensors")
_FEWEST_WORDS = 4
_FEWEST_HEADLINES = 3
_SHRINKAGE = 0.3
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
        arrays = {"counts": self.counts, "weights": self.weights, "biases": self.biases}
        arrays["weights"] = self.weights.astype(np.float16)
        save_heads(Heads(arrays=arrays, notes={"sets": list(map(sorted, self.sets))}), path)


@cache
def shipped_tagger() -> HeadlineTagger:
    heads = load_heads(SHIPPED_TAGGER)
    arrays = {name: array.astype(np.float32) for name, array in heads.arrays.items()}
    return HeadlineTagger(tuple(map(frozenset, heads.notes["sets"])), **arrays)


def headline_in(url: str) -> str | None:
    """The words of the path's wordiest part. Figures, and so dates, are left out."""
    parts = unquote(urlsplit(url).path).lower().replace("_", "-").split("/")
    words = max((re.findall(r"\b[a-z]+\b", re.sub(r"\.\w+$", "", p)) for p in parts), key=len)
    return " ".join(words) if len(words) >= _FEWEST_WORDS else None


def fit_tagger(events: Iterable[tuple[str, TagSet]], reader: Reader) -> HeadlineTagger:
    """From each event's URL and tags."""
    found = dict.fromkeys((headline_in(url), tags) for url, tags in events)
    counts = Counter(tags for headline, tags in found if headline and tags)
    sets = tuple(tags for tags, count in counts.most_common() if count >= _FEWEST_HEADLINES)
    numbers = {tags: number for number, tags in enumerate(sets)}
    lessons = [
        (headline, numbers[tags]) for headline, tags in found if headline and tags in numbers
    ]
    embeddings = reader.embed([headline for headline, _ in lessons])
    labels = np.array([number for _, number in lessons])
    sizes = np.bincount(labels)
    totals = np.tile(embeddings.mean(axis=0), (len(sets), 1))  # a rare set leans to the average
    np.add.at(totals, labels, embeddings)
    centres = totals / (sizes[:, None] + 1)
    spread = np.cov((embeddings - centres[labels]).T)
    spread += _SHRINKAGE * spread.diagonal().mean() * np.eye(len(spread))
    weights = np.linalg.solve(spread, centres.T).T
    return HeadlineTagger(sets, sizes, weights, -(weights * centres).sum(axis=1) / 2)
