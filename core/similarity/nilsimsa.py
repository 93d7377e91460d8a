"""Nilsimsa (Damiani et al., 2004): a 256-bit digest that changes little when its text does.

Each trigram within a sliding five-byte window is hashed to one of 256 counters, and a bit is set
where its counter is above the mean. The desk cannot afford numpy, so a whole text is hashed at
once with `bytes.translate` and big integers.
"""

from collections import Counter

# How far behind the newest byte each trigram's three bytes lie.
_TRIGRAMS = ((0, 1, 2), (0, 1, 3), (0, 2, 3), (0, 1, 4), (0, 2, 4), (0, 3, 4), (4, 1, 0), (4, 3, 0))


def _permutation() -> bytes:
    """The algorithm's fixed shuffle of the 256 byte values."""
    shuffled = bytearray()
    value = 0
    for _ in range(256):
        value = 2 * ((value * 53 + 1) % 256)
        if value > 255:
            value -= 255
        while value in shuffled:
            value = (value + 1) % 256
        shuffled.append(value)
    return bytes(shuffled)


_SHUFFLE = _permutation()
# Trigram n of bytes a, b, c goes to counter ((first[a] ^ second[b]) + third[c]) % 256.
_TABLES = [
    (
        _SHUFFLE[n:] + _SHUFFLE[:n],
        bytes(value * (2 * n + 1) % 256 for value in _SHUFFLE),
        bytes(_SHUFFLE[byte ^ _SHUFFLE[n]] for byte in range(256)),
    )
    for n in range(len(_TRIGRAMS))
]
_BITS = [1 << counter for counter in range(256)]


def digest(data: bytes) -> int:
    firsts, seconds, thirds = [], [], []
    for (a, b, c), (first, second, third) in zip(_TRIGRAMS, _TABLES, strict=True):
        reach, end = max(a, b, c), len(data)
        if end > reach:
            firsts.append(data[reach - a : end - a].translate(first))
            seconds.append(data[reach - b : end - b].translate(second))
            thirds.append(data[reach - c : end - c].translate(third))
    total = sum(map(len, firsts))
    mixed = int.from_bytes(b"".join(firsts)) ^ int.from_bytes(b"".join(seconds))
    added = int.from_bytes(b"".join(thirds))
    # Add byte by byte: the top bits are kept out of the sum, so nothing carries into a neighbour.
    tops = int.from_bytes(b"\x80" * total)
    hashed = ((mixed & ~tops) + (added & ~tops)) ^ ((mixed ^ added) & tops)
    mean = total // 256
    counts = Counter(hashed.to_bytes(total))
    return sum([_BITS[counter] for counter, count in counts.items() if count > mean])


def likeness(one: int, other: int) -> int:
    """From -128 to 128. Equal texts score 128, and unrelated English ones about 15."""
    return 128 - (one ^ other).bit_count()
