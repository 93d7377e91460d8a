"""Counts the edits that turn a pre-fill into what the coder wanted."""

import unicodedata
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeVar

Facts = dict[str, Hashable]
"""What a form says, in comparable form. A blank field has no key."""
Item = TypeVar("Item")

_SYNONYMS = {"hk": "cn", "new york city": "new york"}


def facts_of(record: Mapping[str, Any], keys: Sequence[str]) -> Facts:
    """Case, accents and the order of a list make no difference. "No" is as good as a blank."""
    facts: Facts = {}
    for key in keys:
        value = record.get(key)
        if isinstance(value, str):
            letters = unicodedata.normalize("NFKD", value)
            words = "".join(c for c in letters if not unicodedata.combining(c)).casefold().split()
            value = _SYNONYMS.get(" ".join(words), " ".join(words))
        elif isinstance(value, list | tuple):
            value = frozenset(value)
        if value is not False and value not in (None, "", "unknown", frozenset()):
            facts[key] = value
    return facts


def differences(ours: Facts, theirs: Facts) -> int:
    return sum(ours.get(key) != theirs.get(key) for key in ours.keys() | theirs.keys())


def pair_up(
    wanted: Sequence[Item], given: Sequence[Item], likeness: Callable[[Item, Item], int]
) -> dict[int, int]:
    """Positions in `wanted` to positions in `given`, likest first. Unlike ones stay single."""
    scores = {(w, g): likeness(a, b) for w, a in enumerate(wanted) for g, b in enumerate(given)}
    pairs: dict[int, int] = {}
    for w, g in sorted(scores, key=lambda pair: -scores[pair]):
        if scores[w, g] > 0 and w not in pairs and g not in pairs.values():
            pairs[w] = g
    return pairs


def list_edits(wanted: Sequence[Facts], given: Sequence[Facts]) -> int:
    """A row is corrected, a field an edit, unless deleting it and adding another is quicker."""

    def starting_over(right: Facts) -> int:
        return 1 + len(right)

    pairs = pair_up(wanted, given, lambda w, g: 1 + starting_over(w) - differences(w, g))
    deletions = len(given) - len(pairs)
    return deletions + sum(
        differences(right, given[pairs[number]]) if number in pairs else starting_over(right)
        for number, right in enumerate(wanted)
    )
