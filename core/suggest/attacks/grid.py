"""Fills the victim grid, and offers those who were left out."""

from collections.abc import Sequence
from math import prod

from nightdesk.core.records import Person
from nightdesk.core.suggest.attacks.case import Case
from nightdesk.core.suggest.attacks.groups import group_rows
from nightdesk.core.suggest.attacks.named import named_rows
from nightdesk.core.suggest.attacks.picks import ALTERNATIVES, Pick, Row
from nightdesk.core.suggest.attacks.victims import find_figures, weigh_victims
from nightdesk.core.suggest.judges import Judge
from nightdesk.core.suggest.reader import Reader

_LIKELY_NAMED = 0.3
"""A wrong name takes one edit to remove, and a missing one about four to add."""
_LIKELY_GROUP = 0.55
_WORTH_OFFERING = 0.02


def pick_victims(cases: Sequence[Case], reader: Reader, judge: Judge) -> list[Pick]:
    named = named_rows(weigh_victims(find_figures(cases, reader), judge), judge)
    return list(map(_pick, named, group_rows(cases, named, judge)))


def _pick(named: Sequence[Row], group: Row) -> Pick:
    """An attack has a victim, so the likeliest is listed in any case."""
    likeliest = sorted([*named, group], key=lambda row: -row.chance)
    listed = [row for row in named if row.chance > _LIKELY_NAMED]
    listed += [group] if group.chance > _LIKELY_GROUP else []
    listed = listed or likeliest[:1]
    left_out = [row for row in likeliest if row not in listed]
    chance = prod(row.chance * row.columns_right for row in listed)
    chance *= prod(1 - row.chance for row in left_out)
    offers = [(Person(row.values),) for row in left_out if row.chance > _WORTH_OFFERING]
    value = tuple(Person(row.values) for row in listed)
    return Pick(value, chance, listed[0].span, tuple(offers[:ALTERNATIVES]))
