"""The row of a named victim."""

from collections import Counter
from collections.abc import Sequence
from math import log1p

from nightdesk.core.suggest.attacks.context import (
    MENTIONS_READ,
    description,
    sex_features,
    stated_age_group,
)
from nightdesk.core.suggest.attacks.traits import Traits, together, weigh_column
from nightdesk.core.suggest.attacks.victims import Figure
from nightdesk.core.suggest.attacks.words import ROLES
from nightdesk.core.suggest.judges import Judge

_USUALLY_ADULT = Traits({"age_group": "adult"}, 0.94)


def describe_figures(figures: Sequence[Sequence[Figure]], judge: Judge) -> dict[Figure, Traits]:
    types = weigh_column("named", "types", figures, _type_features, judge, c=0.3)
    sexes = weigh_column("named", "sex", figures, _sex_features, judge, c=2)
    return {
        figure: together(
            Traits({"name": figure.person.name}, 1),
            types[figure],
            # With no pronoun or title to go by, a head could only guess that victims are men.
            sexes[figure] if _sex_features(figure) else Traits({}, 0.4),
            _age_group(figure),
        )
        for figure in types
    }


def _type_features(figure: Figure) -> dict[str, float]:
    reading, mentions = figure.case.reading, figure.person.mentions[:MENTIONS_READ]
    called = Counter(role for m in mentions for role in ROLES.count(description(reading, m)))
    near = Counter(r for m in mentions for r in ROLES.count(figure.case.sentence(m.sentence)))
    return {
        **{f"called {role}": 2 * log1p(count) ** 0.5 for role, count in called.items()},
        **{f"near {role}": log1p(count) ** 0.5 for role, count in near.items()},
        **{name: count / 2 for name, count in figure.case.roles.items()},
        **{name: 2 * fit for name, fit in figure.answers.items() if name.startswith("job")},
        **{name: fit for name, fit in figure.case.answers.items() if name.startswith("group")},
    }


def _sex_features(figure: Figure) -> dict[str, float]:
    return sex_features(figure.case.reading, figure.person)


def _age_group(figure: Figure) -> Traits:
    stated = stated_age_group(figure.case.reading, figure.person)
    return Traits({"age_group": stated}, 0.97) if stated else _USUALLY_ADULT
