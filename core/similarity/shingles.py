"""An article as the set of its three-word phrases (Broder, 1997), and exact overlaps of those."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Shingles = NDArray[np.uint32]
"""The phrases' hashes, sorted and distinct."""

# Splitting bytes is several times quicker than a regular expression on text.
_WIDE_MARKS = re.compile(rb"\xe2[\x80-\xbf].")
_LATIN_MARKS = re.compile(rb"\xc2.")
_MARKS_TO_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_ODD_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_LEAST_KEYWORD_LETTERS = 4


def shingles_of(text: str) -> Shingles:
    words = _hashed(_words(text)).astype(np.uint64)
    mixed = words[:-2] * _ODD_MULTIPLIER
    for following in (words[1:-1], words[2:]):
        mixed = (mixed + following) * _ODD_MULTIPLIER
    return _distinct((mixed >> np.uint64(32)).astype(np.uint32))


def keywords_of(title: str) -> Shingles:
    """Two titles seldom share three words in a row, so a title is the set of its longer words."""
    return _distinct(_hashed([w for w in _words(title) if len(w) >= _LEAST_KEYWORD_LETTERS]))


def to_bytes(shingles: Shingles) -> bytes:
    return shingles.astype("<u4").tobytes()


def from_bytes(stored: bytes) -> Shingles:
    return np.frombuffer(stored, "<u4")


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
