"""Two codings of one article, side by side."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import Values

Pair = tuple[Values | None, Values | None]


def differing_fields(codebook: Codebook, ours: Values, theirs: Values) -> list[str]:
    return [
        field.name
        for field in codebook.fields
        if not field.kind.same(ours.get(field.name), theirs.get(field.name))
    ]


def paired(codebook: Codebook, ours: Sequence[Values], theirs: Sequence[Values]) -> list[Pair]:
    """Each event beside the other side's most alike one, or beside None if none is left."""
    partner: dict[int, int] = {}
    unpaired = dict(enumerate(theirs))
    twins = defaultdict(list)
    for j, right in reversed(unpaired.items()):
        twins[_identity(codebook, right)].append(j)
    for i, left in enumerate(ours):  # so that only those that differ are compared with each other
        if equal := twins.get(_identity(codebook, left)):
            partner[i] = equal.pop()
            del unpaired[partner[i]]
    distances = sorted(
        (len(differing_fields(codebook, left, right)), i, j)
        for i, left in enumerate(ours)
        if i not in partner
        for j, right in unpaired.items()
    )
    for _, i, j in distances:
        if i not in partner and unpaired.pop(j, None) is not None:
            partner[i] = j
    pairs: list[Pair] = [
        (left, theirs[partner[i]] if i in partner else None) for i, left in enumerate(ours)
    ]
    return pairs + [(None, right) for right in unpaired.values()]


def _identity(codebook: Codebook, values: Values) -> Hashable:
    return tuple(field.kind.identity(values.get(field.name)) for field in codebook.fields)


def agree(codebook: Codebook, ours: Sequence[Values], theirs: Sequence[Values]) -> bool:
    return all(
        left is not None and right is not None and not differing_fields(codebook, left, right)
        for left, right in paired(codebook, ours, theirs)
    )
