"""What each field's module hands back, and how it reads the answer in a review."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from nightdesk.core.records import Person, Report, Span, Value, Values

ALTERNATIVES = 8
"""With the value itself, one for each digit key."""


@dataclass(frozen=True, eq=False)
class Pick:
    value: Value | None
    chance: float
    """That it is right, before calibration."""
    span: Span | None = None
    runners_up: tuple[Value | None, ...] = ()


@dataclass(frozen=True, eq=False)
class Row:
    """A person or a group who may belong in the victim grid."""

    values: Values
    chance: float
    span: Span | None
    columns_right: float
    """The chance that no column needs correcting, if they do belong."""


def pick_first(values: Iterable[Value | None], chance: float, span: Span | None) -> Pick:
    best, *others = dict.fromkeys(values)
    return Pick(best, chance, span if best is not None else None, tuple(others[:ALTERNATIVES]))


def coded(reports: Sequence[Report], field: str) -> Value | None:
    """The value in the primary attack, which is the only one that the heads look for."""
    return reports[0].values.get(field)


def listed(value: Value | None) -> tuple[object, ...]:
    return value if isinstance(value, tuple) else ()


def coded_victims(reports: Sequence[Report]) -> list[Person]:
    return [row for row in listed(coded(reports, "victims")) if isinstance(row, Person)]
