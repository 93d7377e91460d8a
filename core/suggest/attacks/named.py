"""The row of a named victim: their types, sex and age group."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from math import log1p, prod

from nightdesk.core.records import Report, Values
from nightdesk.core.suggest.attacks.context import (
    MENTIONS_READ,
    description,
    sex_features,
    stated_age_group,
)
from nightdesk.core.suggest.attacks.picks import Row, listed
from nightdesk.core.suggest.attacks.victims import Figure
from nightdesk.core.suggest.attacks.words import ROLES
from nightdesk.core.suggest.judges import Candidate, Head, Judge, ranked
from nightdesk.core.suggest.linear import Features

_TYPES = ("human_rights_defender", "journalist", "trade_unionist")
_SEXES = ("man", "woman")
_LEAST_SEX_CLUE = 0.2
"""A little more than one doubtful pronoun weighs."""


def named_rows(victims: Sequence[dict[Figure, float]], judge: Judge) -> list[list[Row]]:
    def weigh(
        column: str, options: Sequence[str], describe: Callable[[Figure], Features], c: float
    ) -> dict[Figure, dict[str, float]]:
        candidates = [[Candidate(one, describe(one)) for one in each] for each in victims]
        chances: dict[Figure, dict[str, float]] = defaultdict(dict)
        for option in options:
            head = Head(f"victim {option}", partial(_has, column, option), c)
            for weighed in judge.weigh(head, candidates):
                for figure, chance in weighed.items():
                    chances[figure][option] = chance
        return chances

    types = weigh("types", _TYPES, _type_features, c=0.1)
    sexes = weigh("sex", _SEXES, _sex_features, c=2)
    return [[_row(one, each[one], types[one], sexes[one]) for one in each] for each in victims]


def _has(column: str, option: str, figure: Figure, reports: Sequence[Report]) -> bool | None:
    if (row := figure.coded_in(reports)) is None:
        return None
    value = row.values.get(column)
    return option == value or option in listed(value)


def _type_features(figure: Figure) -> dict[str, float]:
    reading, mentions = figure.case.reading, figure.person.mentions[:MENTIONS_READ]
    called = Counter(role for m in mentions for role in ROLES.count(description(reading, m)))
    near = Counter(r for m in mentions for r in ROLES.count(figure.case.sentence(m.sentence)))
    return {
        **{f"called {role}": 3 * log1p(count) ** 0.5 for role, count in called.items()},
        **{f"near {role}": log1p(count) ** 0.5 for role, count in near.items()},
        **{name: count / 2 for name, count in figure.case.roles.items()},
        **{name: 2 * fit for name, fit in figure.answers.items() if name.startswith("job")},
        **{name: fit for name, fit in figure.case.answers.items() if name.startswith("group")},
    }


def _sex_features(figure: Figure) -> dict[str, float]:
    return sex_features(figure.case.reading, figure.person)


def _indicated_sex(clues: dict[str, float]) -> str | None:
    """Left to itself, a head learns that most victims are men, and says so against the text."""
    weights = {
        sex: sum(
            # A pronoun that follows somebody else's name may well be theirs.
            weight / 4 if clue.startswith("later") else weight
            for clue, weight in clues.items()
            if clue.split()[-1] == sex
        )
        for sex in _SEXES
    }
    first, second = ranked(weights)
    return first if weights[first] - weights[second] > _LEAST_SEX_CLUE else None


def _row(figure: Figure, chance: float, types: dict[str, float], sexes: dict[str, float]) -> Row:
    reading, person = figure.case.reading, figure.person
    values: Values = {"name": person.name}
    if chosen := tuple(option for option in types if types[option] > 0.5):
        values["types"] = chosen
    sex, unknown = _indicated_sex(_sex_features(figure)), 1 - sum(sexes.values())
    if sex and sexes[sex] > unknown:
        values["sex"] = sex
    values["age_group"] = stated_age_group(reading, person) or "adult"
    columns_right = prod(max(each, 1 - each) for each in types.values())
    columns_right *= sexes[sex] if sex and "sex" in values else max(unknown, 0)
    return Row(values, chance, person.introduction.span, columns_right)
