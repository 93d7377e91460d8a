"""Counts of reported victims for the UN's SDG indicator 16.10.1."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook
from nightdesk.core.places.areas import country_names
from nightdesk.core.records import Event, PartialDate, Person, Place, Record
from nightdesk.core.text import counted

CODEBOOK = "attacks"
HEADER = (
    *("year", "country", "violation", "sex", "age_group", "perpetrator"),
    *("victims", "groups", "people_in_groups", "verified_victims"),
)

_GRAVEST_FIRST = (
    *("killing", "torture", "enforced_disappearance", "arbitrary_detention", "kidnapping"),
    "other",
)
_ROLES = {"human_rights_defender", "journalist", "trade_unionist"}
# The state answers for those who act with its leave.
_STATE = {"state_security_forces", "other_state_actors", "other_actors_with_permissions"}
_UNKNOWN = "unknown"

Heading = tuple[str | int | None, ...]


class Headcount(Record, frozen=True):
    victims: int = 0
    groups: int = 0
    people_in_groups: int = 0
    """Only the sizes that were reported."""
    verified: int = 0
    """Of the victims."""

    def adding(self, row: Person, is_verified: bool = False) -> "Headcount":
        size = row.values.get("size")
        if _is_one(row):
            return replace(self, victims=self.victims + 1, verified=self.verified + is_verified)
        people = self.people_in_groups + (size if isinstance(size, int) else 0)
        return replace(self, groups=self.groups + 1, people_in_groups=people)

    def __str__(self) -> str:
        text = counted(self.victims, "victim")
        if self.groups:
            text += f" and {counted(self.groups, 'group')}"
        return text + (f" of {self.people_in_groups:,}" if self.people_in_groups else "")


class SdgCase(NamedTuple):
    """What was done to one victim, or one group, in one attack."""

    gravity: int
    """0 for a killing."""
    year: int | None
    country: str | None
    perpetrator: str
    victim: Person
    is_verified: bool


class SdgTable(Record, frozen=True):
    counts: dict[Heading, Headcount]
    without_role: Headcount
    """Left out, since no report calls them a defender, a journalist or a unionist."""

    def rows(self) -> list[list[str | int | float | None]]:
        return [
            [*heading, each.victims, each.groups, each.people_in_groups, each.verified]
            for heading in sorted(self.counts, key=lambda key: tuple(map(str, key)))
            for each in [self.counts[heading]]
        ]


def sdg_table(codebook: Codebook, events: Iterable[Event]) -> SdgTable:
    """A person counts once in each year, and a group once in each attack.

    `events` come by date, so that of two equally grave attacks on a person the first counts.
    """
    by_victim: defaultdict[Hashable, list[SdgCase]] = defaultdict(list)
    for number, case in enumerate(cases_in(codebook, events)):
        is_known = case.victim.code and _is_one(case.victim)
        by_victim[(case.victim.code, case.year) if is_known else number].append(case)
    return tally(by_victim.values())


def cases_in(codebook: Codebook, events: Iterable[Event]) -> Iterator[SdgCase]:
    for event in events:
        date, place, perpetrator = map(event.values.get, ("date", "place", "perpetrator_type"))
        country = place.country if isinstance(place, Place) else None
        side = "state" if perpetrator in _STATE else "non-state"
        for person in codebook.people(codebook.spelled_out(event.values)):
            if violations := _listed(person, "violations"):
                yield SdgCase(
                    min(map(_gravity, violations)),
                    date.year if isinstance(date, PartialDate) else None,
                    country if country in country_names() else None,  # Typed text may hold a name.
                    _UNKNOWN if perpetrator in (None, "insufficient_information") else side,
                    person,
                    event.verdict == "verified",
                )


def tally(victims: Iterable[list[SdgCase]]) -> SdgTable:
    """Count each list of cases once, under the gravest of them."""
    counts: defaultdict[Heading, Headcount] = defaultdict(Headcount)
    without_role = Headcount()
    for cases in victims:
        case = min(cases, key=lambda each: (each.gravity, each.year is None))
        if not any(_ROLES.intersection(_listed(each.victim, "types")) for each in cases):
            without_role = without_role.adding(case.victim)
            continue
        known = [each.victim.values for each in (case, *cases)]
        sex, age_group = (
            next((str(values[name]) for values in known if name in values), _UNKNOWN)
            for name in ("sex", "age_group")
        )
        violation = _GRAVEST_FIRST[case.gravity]
        heading = (case.year, case.country, violation, sex, age_group, case.perpetrator)
        # A verified arrest does not make a reported killing verified.
        is_verified = any(each.is_verified for each in cases if each.gravity == case.gravity)
        counts[heading] = counts[heading].adding(case.victim, is_verified)
    return SdgTable(dict(counts), without_role)


def _is_one(row: Person) -> bool:
    return bool(row.name) or row.values.get("size") == 1


def _gravity(violation: str) -> int:
    """A violation that the team added counts as `other`."""
    return _GRAVEST_FIRST.index(violation if violation in _GRAVEST_FIRST else "other")


def _listed(row: Person, name: str) -> list[str]:
    value = row.values.get(name)
    return list(map(str, value)) if isinstance(value, tuple) else []
