"""Counts of reported victims for the UN's SDG indicator 16.10.1."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nightdesk.core.codebook import Codebook
from nightdesk.core.codebook.countries import country_names
from nightdesk.core.formats.workbook import Cell
from nightdesk.core.records import Event, PartialDate, Place, Values

CODEBOOK = "attacks"
HEADER = (
    *("year", "country", "violation", "sex", "age_group", "perpetrator"),
    *("victims", "groups", "people_in_groups"),
)

_GRAVEST_FIRST = (
    *("killing", "torture", "enforced_disappearance", "arbitrary_detention", "kidnapping"),
    "other",
)
_COUNTED_TYPES = {"human_rights_defender", "journalist", "trade_unionist"}
# The state answers for those who act with its leave.
_STATE = {"state_security_forces", "other_state_actors", "other_actors_with_permissions"}
_UNKNOWN = "unknown"


class _Case(NamedTuple):
    """What was done to one victim, or one group, in one attack."""

    gravity: int
    """0 for a killing."""
    year: int | None
    country: str | None
    perpetrator: str
    victim: Values


def sdg_rows(codebook: Codebook, events: Iterable[Event]) -> list[list[Cell]]:
    """`events` come by date, so that of two equally grave attacks on a person the first counts."""
    counts: defaultdict[tuple[Cell, ...], list[int]] = defaultdict(lambda: [0, 0, 0])
    for cases, is_person in _victims(codebook, events):
        if not any(_COUNTED_TYPES.intersection(_listed(c.victim, "types")) for c in cases):
            continue
        case = min(cases, key=lambda each: (each.gravity, each.year is None))
        sex, age_group = (
            next((str(c.victim[name]) for c in (case, *cases) if name in c.victim), _UNKNOWN)
            for name in ("sex", "age_group")
        )
        violation = _GRAVEST_FIRST[case.gravity]
        row = counts[case.year, case.country, violation, sex, age_group, case.perpetrator]
        size = case.victim.get("size")
        if is_person or size == 1:
            row[0] += 1
        else:
            row[1] += 1
            row[2] += size if isinstance(size, int) else 0
    return [[*key, *counts[key]] for key in sorted(counts, key=lambda key: tuple(map(str, key)))]


def _victims(codebook: Codebook, events: Iterable[Event]) -> Iterator[tuple[list[_Case], bool]]:
    """Each group's case, and each person's cases."""
    by_code: defaultdict[str, list[_Case]] = defaultdict(list)
    for event in events:
        date, place, perpetrator = map(event.values.get, ("date", "place", "perpetrator_type"))
        country = place.country if isinstance(place, Place) else None
        side = "state" if perpetrator in _STATE else "non-state"
        for person in codebook.people(codebook.spelled_out(event.values)):
            if violations := _listed(person.values, "violations"):
                case = _Case(
                    min(map(_gravity, violations)),
                    date.year if isinstance(date, PartialDate) else None,
                    country if country in country_names() else None,  # Typed text may hold a name.
                    _UNKNOWN if perpetrator in (None, "insufficient_information") else side,
                    person.values,
                )
                if person.code:
                    by_code[person.code].append(case)
                else:
                    yield [case], False
    yield from ((cases, True) for cases in by_code.values())


def _gravity(violation: str) -> int:
    """A violation that the team added counts as `other`."""
    return _GRAVEST_FIRST.index(violation if violation in _GRAVEST_FIRST else "other")


def _listed(values: Values, name: str) -> list[str]:
    value = values.get(name)
    return list(map(str, value)) if isinstance(value, tuple) else []
