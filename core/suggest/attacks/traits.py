"""The columns of a victim's row: their types, sex and age group."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Protocol, TypeVar

from nightdesk.core.records import Person, Report, Values
from nightdesk.core.suggest.attacks.picks import listed
from nightdesk.core.suggest.judges import Candidate, Head, Judge
from nightdesk.core.suggest.linear import Features

OPTIONS = {
    "types": ("human_rights_defender", "journalist", "trade_unionist"),
    "sex": ("man", "woman", "other"),
    "age_group": ("adult", "child", "other"),
}


class Victim(Protocol):
    def coded_in(self, reports: Sequence[Report]) -> Person | None:
        """Their row, if the coder listed them."""


Whom = TypeVar("Whom", bound=Victim)


@dataclass(frozen=True)
class Traits:
    values: Values
    chance: float
    """That all of them are right."""


def weigh_column(
    name: str,
    column: str,
    victims: Sequence[Sequence[Whom]],
    describe: Callable[[Whom], Features],
    judge: Judge,
    c: float,
) -> dict[Whom, Traits]:
    """A head for each of the column's options. `name` tells one set of heads from another."""
    candidates = [[Candidate(whom, describe(whom)) for whom in each] for each in victims]
    chances: dict[Whom, dict[str, float]] = {whom: {} for each in victims for whom in each}
    for option in OPTIONS[column]:
        head: Head[Whom] = Head(f"{name} {column} {option}", _has(column, option), c)
        for weighed in judge.weigh(head, candidates):
            for whom, chance in weighed.items():
                chances[whom][option] = chance
    choose = _some_of if column == "types" else _one_of
    return {whom: choose(column, each) for whom, each in chances.items()}


def together(*columns: Traits) -> Traits:
    values = {name: value for column in columns for name, value in column.values.items()}
    return Traits(values, prod(column.chance for column in columns))


def _has(column: str, option: str) -> Callable[[Victim, Sequence[Report]], bool | None]:
    def truth(victim: Victim, reports: Sequence[Report]) -> bool | None:
        row = victim.coded_in(reports)
        value = row and row.values.get(column)
        return None if row is None else option == value or option in listed(value)

    return truth


def _some_of(column: str, chances: Mapping[str, float]) -> Traits:
    chosen = tuple(option for option, chance in chances.items() if chance > 0.5)
    chance = prod(max(chance, 1 - chance) for chance in chances.values())
    return Traits({column: chosen} if chosen else {}, chance)


def _one_of(column: str, chances: Mapping[str, float]) -> Traits:
    best, unknown = max(chances, key=lambda option: chances[option]), 1 - sum(chances.values())
    return Traits({column: best}, chances[best]) if chances[best] > unknown else Traits({}, unknown)
