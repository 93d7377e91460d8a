"""Finds the options or tags that a few typed letters may mean."""

from collections.abc import Sequence
from functools import lru_cache

from nightdesk.core.text import fold

_folded = lru_cache(maxsize=8192)(fold)
_SLIP_SCORE = 80
_LONGEST = 200


def matching(typed: str, names: Sequence[str]) -> list[str]:
    """The name itself; names in which each typed word begins a word; failing those, near misses.

    Equal matches keep the order of `names`.
    """
    wanted = fold(typed)
    if not wanted or len(wanted) > _LONGEST:
        return [name for name in names if name == typed]
    words = wanted.split()
    ranked = [
        (rank, name)
        for name in names
        if words[0] in _folded(name) and (rank := _rank(wanted, words, _folded(name))) is not None
    ]
    found = [name for _, name in sorted(ranked, key=lambda pair: (pair[0], pair[1] != typed))]
    return found or _near_misses(wanted, names)


def _rank(wanted: str, words: list[str], name: str) -> int | None:
    if name == wanted:
        return 0
    if name.startswith(wanted):
        return 1
    if all(f" {word}" in f" {name}" for word in words):
        return 2 if len(words) > 1 and name.startswith(words[0]) else 3
    return 4 if len(wanted) > 2 and wanted in name else None


def _near_misses(wanted: str, names: Sequence[str]) -> list[str]:
    """Every typed word must be close to one of the name's: "For trams" is not "For dams"."""
    from rapidfuzz import fuzz, process

    vocabulary = {word for name in names for word in _folded(name).split()}
    found = list(names)
    for typed in wanted.split():
        close = {word for word in vocabulary if word.startswith(typed)}
        if len(typed) > 3:
            slips = process.extract(
                typed, list(vocabulary), scorer=fuzz.ratio, score_cutoff=_SLIP_SCORE, limit=None
            )
            close |= {word for word, _, _ in slips}
        found = [name for name in found if not close.isdisjoint(_folded(name).split())]
        if not found:
            break
    return found
