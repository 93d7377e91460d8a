"""Finds the articles that are nearly copies of each other, tonight's and those of years before.

An article is the set of its three-word phrases, or *shingles* (Broder, 1997). The waiting articles
are compared exactly. Earlier ones are first picked out by MinHash *bands*: each band is one hash,
which two articles share with a probability equal to their Jaccard. Asking for three bands of 24
finds 99.99% of pairs at 0.5 and 96% at 0.25, which is about where a short story inside a long one
lies. Every candidate is then checked exactly.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import index
from zlib import crc32

import numpy as np
from datasketch import MinHash
from numpy.typing import NDArray
from scipy import sparse

from nightdesk.core.records import Article, Neighbour
from nightdesk.core.similarity.order import ALIKE, Likeness

Shingles = NDArray[np.uint32]
"""The phrases' hashes, sorted and distinct."""

# Splitting bytes is several times quicker than a regular expression on text.
_WIDE_MARKS = re.compile(rb"\xe2[\x80-\xbf].")
_LATIN_MARKS = re.compile(rb"\xc2.")
_MARKS_TO_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_LEAST_KEYWORD_LETTERS = 4


BANDS = 24
LEAST_SHARED_BANDS = 3
_SEED = 1
_BLANK = MinHash(num_perm=BANDS, seed=_SEED, hashfunc=index, scheme="affine32")

# Rows compared at once, which bounds the memory for a backlog.
_BLOCK = 256
# Neighbours kept for one article: a thousand paywall stubs would make half a million pairs.
_MOST_WAITING = 64
_MOST_EARLIER = 8
# Equal titles count like a loose rewrite: enough to join a story, never to split two copies.
_TITLE_WEIGHT = 0.1


def shingles_of(text: str) -> Shingles:
    words = _hashed(_words(text)).astype(np.uint64)
    mixed = words[:-2] * _ODD_MULTIPLIER
    for following in (words[1:-1], words[2:]):
        mixed = (mixed + following) * _ODD_MULTIPLIER
    return _distinct((mixed >> np.uint64(32)).astype(np.uint32))


def _keywords_of(title: str) -> Shingles:
    """Two titles seldom share three words in a row, so a title is the set of its longer words."""
    return _distinct(_hashed([w for w in _words(title) if len(w) >= _LEAST_KEYWORD_LETTERS]))


def shingles_to_bytes(shingles: Shingles) -> bytes:
    return shingles.astype("<u4").tobytes()


def shingles_from_bytes(stored: bytes) -> Shingles:
    return np.frombuffer(stored, "<u4")


@dataclass(frozen=True)
class Overlaps:
    """A row for each article asked about, and a column for each one in the index."""

    shared: NDArray[np.float32]
    jaccard: NDArray[np.float32]
    containment: NDArray[np.float32]

    def transposed(self) -> "Overlaps":
        return Overlaps(self.shared.T, self.jaccard.T, self.containment.T)


class ShingleIndex:
    """Says exactly how much any article overlaps each of these, by one sparse product."""

    def __init__(self, articles: Sequence[Shingles]) -> None:
        self._sizes = _sizes(articles)
        shingles, holders = _by_shingle(articles)
        starts = np.flatnonzero(_starts_of_runs(shingles))
        self._known = shingles[starts]
        self._holders = sparse.csr_array(
            (_ones(holders), holders, np.append(starts, len(holders)).astype(np.int32)),
            shape=(len(starts), len(articles)),
        )

    def overlaps(self, articles: Sequence[Shingles]) -> Overlaps:
        shingles, holders = _by_shingle(articles)
        columns = np.searchsorted(self._known, shingles).astype(np.int32)
        is_known = columns < len(self._known)
        is_known[is_known] = self._known[columns[is_known]] == shingles[is_known]
        holders, columns = holders[is_known], columns[is_known]
        asked = sparse.csr_array(
            (_ones(holders), (holders, columns)), shape=(len(articles), len(self._known))
        )
        shared = (asked @ self._holders).toarray()
        sizes = _sizes(articles)[:, np.newaxis]
        union, shorter = sizes + self._sizes - shared, np.minimum(sizes, self._sizes)
        return Overlaps(shared, shared / union, shared / shorter)


def bands_of(shingles: Shingles) -> list[int]:
    if not len(shingles):
        return []  # empty sketches are all equal
    sketch = _BLANK.copy()
    sketch.update_batch(shingles.tolist())
    return [band << 32 | value for band, value in enumerate(sketch.hashvalues.tolist())]


def hashing_scheme() -> str:
    """Names the hashing. It holds a sample's result, so a library that changes is noticed too."""
    sample = bands_of(shingles_of("About 1,400 marched to the café’s door — and sang."))
    return f"{_BLANK.scheme}, seed {_SEED}, {BANDS} bands, sample {sum(sample):x}"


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
        titles: list[Shingles] = [_keywords_of(article.title) for article in self.articles]
        index = ShingleIndex(titles)
        for start in range(0, len(textless), _BLOCK):
            rows = textless[start : start + _BLOCK]
            alike = index.overlaps([titles[row] for row in rows]).jaccard * _TITLE_WEIGHT * ALIKE
            likeness[rows] = alike
            likeness[:, rows] = alike.T


def _words(text: str) -> list[bytes]:
    plain = _LATIN_MARKS.sub(b" ", _WIDE_MARKS.sub(b" ", text.lower().encode()))
    return plain.translate(_MARKS_TO_SPACES).split()


def _hashed(words: list[bytes]) -> NDArray[np.uint32]:
    return np.fromiter(map(crc32, words), np.uint32, len(words))


def _distinct(hashes: NDArray[np.uint32]) -> Shingles:
    hashes.sort()
    return hashes[_starts_of_runs(hashes)]


def _starts_of_runs(ordered: NDArray[np.uint32]) -> NDArray[np.bool_]:
    starts = np.ones(len(ordered), np.bool_)
    starts[1:] = ordered[1:] != ordered[:-1]
    return starts


def _sizes(articles: Sequence[Shingles]) -> NDArray[np.float32]:
    """At least 1, so that an empty article overlaps nothing and divides nothing by zero."""
    return np.array([max(1, len(shingles)) for shingles in articles], np.float32)


def _ones(entries: NDArray[np.int32]) -> NDArray[np.float32]:
    return np.ones(len(entries), np.float32)


def _by_shingle(articles: Sequence[Shingles]) -> tuple[NDArray[np.uint32], NDArray[np.int32]]:
    """All their shingles in order, and which article holds each. Packed, it takes one sort."""
    packed = np.concatenate(articles).astype(np.uint64)
    packed <<= np.uint64(32)
    packed |= np.repeat(np.arange(len(articles), dtype=np.uint32), list(map(len, articles)))
    packed.sort()
    return (packed >> np.uint64(32)).astype(np.uint32), packed.astype(np.int32)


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
