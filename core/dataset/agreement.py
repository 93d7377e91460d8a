"""Two codings side by side, and how far they agree: two coders', or a model's and a coder's."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence

from nightdesk.core.codebook import Codebook, Field
from nightdesk.core.codebook.names import name_likeness
from nightdesk.core.dataset.matching import SAME_NAME
from nightdesk.core.records import Value, Values

Pair = tuple[Values | None, Values | None]

Labels = list[tuple[Hashable, Hashable]]
"""What each side said, case by case."""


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


def agree(codebook: Codebook, ours: Sequence[Values], theirs: Sequence[Values]) -> bool:
    return all(
        left is not None and right is not None and not differing_fields(codebook, left, right)
        for left, right in paired(codebook, ours, theirs)
    )


def cohens_kappa(labels: Labels) -> float | None:
    """Agreement beyond chance. None where chance explains it all, as with one label throughout."""
    cases = len(labels)
    ours, theirs = (Counter(pair[side] for pair in labels) for side in (0, 1))
    by_chance = sum(number * theirs[label] for label, number in ours.items())
    if by_chance == cases * cases:
        return None
    return (cases * agreed(labels) - by_chance) / (cases * cases - by_chance)


def agreed(labels: Labels) -> int:
    return sum(ours == theirs for ours, theirs in labels)


def labels_by_field(
    codebook: Codebook, codings: Iterable[tuple[Sequence[Values], Sequence[Values]]]
) -> dict[str, Labels]:
    """The number of events is compared for each article, and fields where both have the event."""
    found: dict[str, Labels] = defaultdict(list)
    for ours, theirs in codings:
        found[f"any {codebook.noun}"].append((bool(ours), bool(theirs)))
        found[f"number of {codebook.name}"].append((len(ours), len(theirs)))
        is_single = len(ours) == len(theirs) == 1
        for left, right in [(ours[0], theirs[0])] if is_single else paired(codebook, ours, theirs):
            if left is not None and right is not None:
                for label, pair in _compared(codebook, left, right):
                    found[label].append(pair)
    return found


def _identity(codebook: Codebook, values: Values) -> Hashable:
    return tuple(field.kind.identity(values.get(field.name)) for field in codebook.fields)


def _compared(
    codebook: Codebook, ours: Values, theirs: Values
) -> Iterator[tuple[str, tuple[Hashable, Hashable]]]:
    for field in codebook.fields:
        yield field.label, _labels(field, ours.get(field.name), theirs.get(field.name))
    if not (people := codebook.people_field):
        return
    # A person's columns are compared where both sides name that person.
    others = list(codebook.people(codebook.spelled_out(theirs)))
    for row in codebook.people(codebook.spelled_out(ours)):
        for other in others:
            if name_likeness(row.name or "", other.name or "") > SAME_NAME:
                others.remove(other)
                for column in people.fields:
                    if column.kind.options:
                        cells = (each.values.get(column.name) for each in (row, other))
                        yield f"{people.label}: {column.label}", _labels(column, *cells)
                break


def _labels(field: Field, ours: Value | None, theirs: Value | None) -> tuple[Hashable, Hashable]:
    """Unknown is a label like any other."""
    label = field.kind.identity(ours)
    return label, label if field.kind.same(ours, theirs) else field.kind.identity(theirs)
