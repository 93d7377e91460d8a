"""What an article is about, in Count Love's tags: learnt from the headlines in its URLs.

To refit the shipped tagger, run this module with Count Love's events as gzipped CSV.
"""

import csv
import gzip
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from math import log
from urllib.parse import unquote, urlsplit

import numpy as np

from nightdesk.core.records import Record
from nightdesk.core.suggest import SHIPPED
from nightdesk.core.suggest.default.heads import load_fitted, save_heads
from nightdesk.core.suggest.reading.pretrained import Array
from nightdesk.core.suggest.reading.reader import Reader, open_cache
from nightdesk.core.text import fold

TagSet = frozenset[str]
SHIPPED_TAGGER = SHIPPED / "headlines.safetensors"
_MOST_SETS = 30
_STEM_LETTERS = 6
_SOFTENING = 1.5
"""A discriminant is too sure of itself."""

_FEWEST_WORDS = 4
_FEWEST_HEADLINES = 2
_SHRINKAGE = 0.3
_MANY_HEADLINES = 30
"""Beyond this, a set's headlines count for less, or a few mass movements would own every word."""
_WEAKEST_STEM = 0.02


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


def fit_tagger(events: Iterable[tuple[str, TagSet]], reader: Reader) -> HeadlineTagger:
    """From each event's URL and tags."""
    found = dict.fromkeys((_headline_in(url), tags) for url, tags in events)
    counts = Counter(tags for headline, tags in found if headline and tags)
    sets = tuple(tags for tags, count in counts.most_common() if count >= _FEWEST_HEADLINES)
    numbers = {tags: number for number, tags in enumerate(sets)}
    labelled = [
        (headline, numbers[tags]) for headline, tags in found if headline and tags in numbers
    ]
    embeddings = reader.embed([headline for headline, _ in labelled])
    labels = np.array([number for _, number in labelled])
    sizes = np.bincount(labels)
    totals = np.tile(embeddings.mean(axis=0), (len(sets), 1))  # a rare set leans to the average
    np.add.at(totals, labels, embeddings)
    centres = totals / (sizes[:, None] + 1)
    spread = np.cov((embeddings - centres[labels]).T)
    spread += _SHRINKAGE * spread.diagonal().mean() * np.eye(len(spread))
    weights = np.linalg.solve(spread, centres.T).T
    biases = -(weights * centres).sum(axis=1) / 2
    by_stem = _tags_by_stem([(headline, tags) for headline, tags in found if headline], counts)
    return HeadlineTagger(sets, sizes, weights.astype(np.float16), biases, by_stem)


def _headline_in(url: str) -> str | None:
    """The words of the path's wordiest part. Figures, and so dates, are left out."""
    parts = unquote(urlsplit(url).path).lower().replace("_", "-").split("/")
    words = max((re.findall(r"\b[a-z]+\b", re.sub(r"\.\w+$", "", p)) for p in parts), key=len)
    return " ".join(words) if len(words) >= _FEWEST_WORDS else None


def _tags_by_stem(
    headlines: Sequence[tuple[str, TagSet]], counts: Counter[TagSet]
) -> dict[str, dict[str, float]]:
    """A tag's share of the headlines with a stem, times the log of how much above usual that is."""
    with_tag: dict[str, float] = defaultdict(float)
    with_stem: dict[str, float] = defaultdict(float)
    with_both: dict[tuple[str, str], float] = defaultdict(float)
    total = 0.0
    for headline, tags in headlines:
        weight = min(1, (_MANY_HEADLINES / counts[tags]) ** 0.5)
        total += weight
        for tag in tags:
            with_tag[tag] += weight
        for stem in stems_in(headline):
            with_stem[stem] += weight
            for tag in tags:
                with_both[stem, tag] += weight
    by_stem: dict[str, dict[str, float]] = defaultdict(dict)
    for (stem, tag), both in with_both.items():
        share = both / (with_stem[stem] + 5)  # a rare stem says little
        strength = share * log(share * total / with_tag[tag])
        if both > 1 and strength > _WEAKEST_STEM:
            by_stem[stem][tag] = round(strength, 2)
    return dict(by_stem)


if __name__ == "__main__":
    with gzip.open(sys.argv[1], "rt", encoding="utf-8", newline="") as file:
        rows = [(row["Source"], frozenset(row["Tags"].split("; "))) for row in csv.DictReader(file)]
    save_heads(fit_tagger(rows, Reader(open_cache())), SHIPPED_TAGGER)
