"""MinHash bands: a few numbers an article, by which its copies are found among years of others.

Each band is one hash, which two articles share with a probability equal to their Jaccard. Asking
for three bands of 24 finds 99.99% of pairs at 0.5 and 96% at 0.25, which is about where a short
story inside a long one lies. Every candidate is then checked exactly.
"""

from operator import index

from datasketch import MinHash

from nightdesk.core.similarity.shingles import Shingles, shingles_of

BANDS = 24
LEAST_SHARED_BANDS = 3
_SEED = 1
_BLANK = MinHash(num_perm=BANDS, seed=_SEED, hashfunc=index, scheme="affine32")


def bands_of(shingles: Shingles) -> list[int]:
    if not len(shingles):
        return []  # empty sketches are all equal
    sketch = _BLANK.copy()
    sketch.update_batch(shingles.tolist())
    return [band << 32 | value for band, value in enumerate(sketch.hashvalues.tolist())]


def scheme() -> str:
    """Names the hashing. It holds a sample's result, so a library that changes is noticed too."""
    sample = bands_of(shingles_of("About 1,400 marched to the café’s door — and sang."))
    return f"{_BLANK.scheme}, seed {_SEED}, {BANDS} bands, sample {sum(sample):x}"
