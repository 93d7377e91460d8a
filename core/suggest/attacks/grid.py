"""Fills the victim grid, and offers those who were left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

from nightdesk.core.records import Person, Span
from nightdesk.core.suggest.attacks.case import Case
from nightdesk.core.suggest.attacks.groups import Group, describe_groups, weigh_groups
from nightdesk.core.suggest.attacks.named import describe_figures
from nightdesk.core.suggest.attacks.picks import ALTERNATIVES, Pick
from nightdesk.core.suggest.attacks.traits import Traits
from nightdesk.core.suggest.attacks.victims import find_figures, weigh_victims
from nightdesk.core.suggest.judges import Judge
from nightdesk.core.suggest.reader import Reader

# A wrong row takes one edit to remove, and a missing one about four to add.
_LIKELY_NAMED = 0.33
_LIKELY_GROUP = 0.45
_WORTH_OFFERING = 0.02


@dataclass(frozen=True)
class Row:
    traits: Traits
    chance: float
    likely: bool
    span: Span | None


def pick_victims(cases: Sequence[Case], reader: Reader, judge: Judge) -> list[Pick]:
    figures = find_figures(cases, reader)
    named, traits = weigh_victims(figures, judge), describe_figures(figures, judge)
    groups = list(map(Group, cases, named))
    picks = []
    for group, chance, group_traits in zip(
        groups, weigh_groups(groups, judge), describe_groups(groups, judge), strict=True
    ):
        rows = [
            Row(traits[figure], odds, odds > _LIKELY_NAMED, figure.person.introduction.span)
            for figure, odds in group.named.items()
        ]
        span = group.noun.span if group.noun else None
        picks.append(_pick([*rows, Row(group_traits, chance, chance > _LIKELY_GROUP, span)]))
    return picks


def _pick(rows: Sequence[Row]) -> Pick:
    """An attack has a victim, so the likeliest is listed in any case."""
    likeliest = sorted(rows, key=lambda row: -row.chance)
    listed = [row for row in rows if row.likely] or likeliest[:1]
    left_out = [row for row in likeliest if row not in listed]
    chance = prod(row.chance * row.traits.chance for row in listed)
    chance *= prod(1 - row.chance for row in left_out)
    offers = [(Person(row.traits.values),) for row in left_out if row.chance > _WORTH_OFFERING]
    value = tuple(Person(row.traits.values) for row in listed)
    return Pick(value, chance, listed[0].span, tuple(offers[:ALTERNATIVES]))
