"""Compares the waiting articles exactly, with each other and with earlier ones."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from nightdesk.core.records import Article, Neighbour
from nightdesk.core.similarity.order import ALIKE, Likeness
from nightdesk.core.similarity.shingles import (
    Overlaps,
    ShingleIndex,
    Shingles,
    keywords_of,
    shingles_of,
)

# Rows compared at once, which bounds the memory for a backlog.
_BLOCK = 256
# Neighbours kept for one article: a thousand paywall stubs would make half a million pairs.
_MOST_WAITING = 64
_MOST_EARLIER = 8
# Equal titles count like a loose rewrite: enough to join a story, never to split two copies.
_TITLE_WEIGHT = 0.1


class Comparison:
    """A lot of waiting articles, ready to be compared. Rows are in the order given."""

    def __init__(self, articles: Sequence[Article]) -> None:
        self.articles = articles
        self.ids = [article.id for article in articles]
        self.shingles = [shingles_of(article.whole_text) for article in articles]
        self._index = ShingleIndex(self.shingles)

    def among_themselves(self) -> tuple[list[Neighbour], Likeness]:
        """The pairs that are worth a diff, and how alike every two articles are."""
        count = len(self.articles)
        likeness = np.empty((count, count), np.uint16)
        pairs = {}
        for start in range(0, count, _BLOCK):
            block = slice(start, start + _BLOCK)
            overlaps = self._index.overlaps(self.shingles[block])
            likeness[block] = overlaps.jaccard * ALIKE
            for pair in _closest(self.ids[block], self.ids, overlaps, _MOST_WAITING):
                pairs[frozenset((pair.article_id, pair.other_id))] = pair
        self._liken_by_title(likeness)
        return list(pairs.values()), likeness

    def with_others(self, others: Iterable[tuple[int, Shingles]]) -> Iterator[Neighbour]:
        remaining = iter(others)
        while block := dict(islice(remaining, _BLOCK)):
            overlaps = self._index.overlaps(list(block.values())).transposed()
            yield from _closest(self.ids, list(block), overlaps, _MOST_EARLIER)

    def _liken_by_title(self, likeness: Likeness) -> None:
        textless = [row for row, shingles in enumerate(self.shingles) if not len(shingles)]
        if not textless:
            return
        titles: list[Shingles] = [keywords_of(article.title) for article in self.articles]
        index = ShingleIndex(titles)
        for start in range(0, len(textless), _BLOCK):
            rows = textless[start : start + _BLOCK]
            alike = index.overlaps([titles[row] for row in rows]).jaccard * _TITLE_WEIGHT * ALIKE
            likeness[rows] = alike
            likeness[:, rows] = alike.T


def _closest(
    rows: Sequence[int], columns: Sequence[int], overlaps: Overlaps, most: int
) -> Iterator[Neighbour]:
    worth = _worth_a_diff(overlaps)
    for row in np.flatnonzero(worth.any(axis=1)).tolist():
        jaccard, containment = overlaps.jaccard[row], overlaps.containment[row]
        found = np.flatnonzero(worth[row])
        for column in found[np.argsort(-jaccard[found], kind="stable")[:most]].tolist():
            one, other = rows[row], columns[column]
            if one != other:
                yield Neighbour(one, other, float(jaccard[column]), float(containment[column]))


def _worth_a_diff(overlaps: Overlaps) -> NDArray[np.bool_]:
    """Most of both, or nearly all of one, or half of one where that is more than a stock line."""
    return (
        (overlaps.jaccard >= 0.45)
        | (overlaps.containment >= 0.75)
        | ((overlaps.containment >= 0.5) & (overlaps.shared >= 50))
    )
