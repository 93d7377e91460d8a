"""Which rows of an event's reports are the same person or group.

Rows with one code are one, since a coder or a file has said so. The rest is inferred here, afresh
each time, so that it does not depend on the order of the work and a ruling can always undo it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from nightdesk.core.codebook import Field
from nightdesk.core.codebook.names import (
    name_key,
    name_words,
    sexes_by_title,
    word_sound,
    words_fit,
)
from nightdesk.core.records import Person, Record
from nightdesk.core.text import fold


class Identities(Record, frozen=True):
    """What the rest of the dataset knows of an event's people, by code."""

    established: Collection[str] = frozenset()
    """Those with an id from a file, or in another event too. Only a coder makes two of them one."""
    apart: Mapping[str, Collection[str]] = {}
    """Whom a coder has told each of them apart from."""
    among: Mapping[str, Collection[str]] = {}
    """For a person, the groups that they are one of; for a group, its people."""
    names: Mapping[str, Sequence[str]] = {}
    """What the reports of other events call them."""


class VictimRow(NamedTuple):
    report: int
    """The report's position among the event's."""
    position: int
    person: Person


class Victim:
    """One person or group, with its row in each report that has one."""

    def __init__(self, field: Field, row: VictimRow, identities: Identities) -> None:
        code = row.person.code or ""
        self.rows = [row]
        self.portraits = {tuple(row.person.values.get(c.name) for c in traits(field)): row.person}
        """One row for each way in which the reports say who they are."""
        self.sexes = sexes_by_title(row.person.name)
        self.reports = {row.report}
        self.codes = {code} - {""}
        self.established = code if code in identities.established else None
        self.apart = set(identities.apart.get(code, ()))
        self.is_absorbed = False

    @property
    def names(self) -> list[str]:
        return [row.person.known_as for row in self.rows if row.person.known_as]

    def can_be(self, other: "Victim") -> bool:
        return (
            self.reports.isdisjoint(other.reports)
            and self.apart.isdisjoint(other.codes)
            and not (self.established and other.established)
            and (self.sexes <= other.sexes or other.sexes <= self.sexes)
        )

    def absorb(self, other: "Victim") -> None:
        self.rows += other.rows
        self.portraits |= other.portraits
        self.sexes |= other.sexes
        self.reports |= other.reports
        self.codes |= other.codes
        self.apart |= other.apart
        self.established = self.established or other.established
        other.is_absorbed = True


def victims_of(
    field: Field, reports: Sequence[Sequence[Person]], identities: Identities
) -> list[Victim]:
    """Everybody in a people field of these reports, in the order of their first mention."""
    by_code: dict[Hashable, Victim] = {}
    for report, people in enumerate(reports):
        for position, person in enumerate(people):
            victim = Victim(field, VictimRow(report, position, person), identities)
            first = by_code.setdefault(person.code or (report, position), victim)
            if first is not victim:
                first.absorb(victim)
    victims = list(by_code.values())
    if len(reports) > 1:
        for alike in _alike(victims):
            _join_alike(field, [each for each in alike if not each.is_absorbed])
        _join_shorter_names([each for each in victims if not each.is_absorbed and each.names])
    left = [victim for victim in victims if not victim.is_absorbed]
    for victim in left:
        victim.rows.sort(key=lambda row: row[:2])
    if identities.among:
        left = _without_named_members(left, identities)
    return sorted(left, key=lambda victim: victim.rows[0][:2])


def is_several(row: Person) -> bool:
    return not row.name and row.values.get("size", 1) != 1


def are_compatible(field: Field, one: Person, other: Person) -> bool:
    """Whether nothing that both rows say of who they are, such as their role, is at odds."""
    if len(sexes_by_title(one.name) | sexes_by_title(other.name)) > 1:
        return False
    for column in traits(field):
        ours, theirs = (
            set(column.kind.terms(row.values.get(column.name, ""))) - {""} for row in (one, other)
        )
        if ours and theirs and ours.isdisjoint(theirs):
            return False
    return True


def traits(field: Field) -> list[Field]:
    """The columns that say who somebody is, not what was done to them."""
    return [column for column in field.fields if column.kind.options and not column.defaults_to]


class Lookalikes:
    """Finds who, among an event's people, a row may be. A coder has to say whether it is."""

    def __init__(self, field: Field, people: Sequence[Person]) -> None:
        self._field = field
        self._people = people
        self._unnamed = [row for row in people if not row.name]
        self._by_sound: defaultdict[str, list[int]] = defaultdict(list)
        for position, row in enumerate(people):
            for sound in _sounds(row.name or ""):
                self._by_sound[sound].append(position)

    def of(self, person: Person) -> list[Person]:
        """The likeliest first."""
        if person.name:
            sounds = _sounds(person.name)
            near = sorted({at for sound in sounds for at in self._by_sound.get(sound, ())})
            found = [self._people[at] for at in near]
            found = [row for row in found if words_fit(person.name, row.name or "")]
            found += [row for row in self._unnamed if self._may_be_unnamed(person, row)]
        else:
            found = [row for row in self._people if row.name and self._may_be_unnamed(row, person)]
            found += self._unnamed
        size = person.values.get("size")
        return sorted(
            found,
            key=lambda row: (not self.is_probable(person, row), row.values.get("size") != size),
        )

    def overlapping(self, person: Person) -> list[Person]:
        """The counted groups that a person may be one of, or the people whom one may include."""
        if person.name:
            found = list(filter(is_several, self._unnamed))
        else:
            found = [row for row in self._people if row.name] if is_several(person) else []
        return [row for row in found if are_compatible(self._field, person, row)]

    def is_probable(self, person: Person, other: Person) -> bool:
        """Whether a lookalike is more likely the same than not."""
        sizes = [size for row in (person, other) if type(size := row.values.get("size")) is int]
        # Two counts of one crowd are seldom further apart than that.
        is_near = not sizes or max(sizes) < 2 * min(sizes)
        is_same_sort = bool(person.name) == bool(other.name)
        return is_same_sort and is_near and are_compatible(self._field, person, other)

    def _may_be_unnamed(self, named: Person, unnamed: Person) -> bool:
        return unnamed.values.get("size") == 1 and are_compatible(self._field, named, unnamed)


def _sounds(name: str) -> set[str]:
    """Of each word, and of all together, since names are split in many ways: Xiao-bo, Xiaobo."""
    words = [*name_words(name), fold(name).replace(" ", "")] if name else []
    return set(map(word_sound, words))


def _alike(victims: Iterable[Victim]) -> Iterator[list[Victim]]:
    """Those of one name; groups of one size; and unsized groups that are described alike."""
    alike: defaultdict[Hashable, list[Victim]] = defaultdict(list)
    for victim in victims:
        groups = (row.person.values.get("size") or (_wording(row.person),) for row in victim.rows)
        for key in dict.fromkeys([*map(name_key, victim.names)] or groups):
            alike[key].append(victim)
    return (each for each in alike.values() if len(each) > 1)


def _join_alike(field: Field, alike: list[Victim]) -> None:
    """All are one, unless some are known to be several, such as a father and son of one name."""
    found = [victim for victim in alike if victim.established]
    unplaced: list[Victim] = []  # each could be any of several, and so is taken for none
    by_report: defaultdict[int, list[Victim]] = defaultdict(list)
    for victim in alike:
        if not victim.established:
            by_report[victim.rows[0].report].append(victim)
    # Those that are known to be several go first, so that the others meet them all.
    for together in sorted(by_report.values(), key=lambda all_: (-len(all_), not all_[0].apart)):
        for victim in together:
            is_named, among = bool(victim.rows[0].person.name or victim.names), found
            fitting = _best_fitting(field, victim, found, is_named)
            if is_named and len(fitting) > len(together):
                fitting, among = _best_fitting(field, victim, unplaced, is_named), unplaced
            if fitting:
                fitting[0].absorb(victim)
            else:
                among.append(victim)


def _best_fitting(
    field: Field, victim: Victim, among: list[Victim], is_named: bool
) -> list[Victim]:
    person = victim.rows[0].person
    tests: list[Callable[[Victim], bool]] = [
        # With every row, or a group of no stated role would join journalists to unionists.
        lambda other: all(are_compatible(field, person, row) for row in other.portraits.values()),
        lambda other: _wording(person) == _wording(other.rows[0].person),
        lambda other: person.values == other.rows[0].person.values,
    ]
    fitting = [each for each in among if each.can_be(victim)]
    for test in tests:
        is_required = test is tests[0] and not is_named
        if len(fitting) > 1 or is_required:
            passing = [each for each in fitting if test(each)]
            fitting = passing if passing or is_required else fitting
    return fitting


def _join_shorter_names(named: list[Victim]) -> None:
    """A name that is inside exactly one other person's is that person's."""
    bearers: defaultdict[tuple[str, ...], list[Victim]] = defaultdict(list)
    longest = {}
    for victim in named:
        spellings = sorted(set(map(name_words, set(victim.names))))
        longest[victim] = max(spellings, key=len)
        for words in spellings:
            bearers[words].append(victim)
    having: defaultdict[str, list[tuple[str, ...]]] = defaultdict(list)
    for words in bearers:
        for word in set(words):
            having[word].append(words)
    went_into: dict[Victim, Victim] = {}
    # The longest first, so that "Velde" finds "Una Velde" and "Una Velde Soto" to be one already.
    for victim in sorted(named, key=lambda each: -len(longest[each])):
        own = longest[victim]
        around = {
            went_into.get(bearer, bearer)
            for words in min((having[word] for word in own), key=len)
            if len(words) > len(own) and Counter(own) < Counter(words)
            for bearer in bearers[words]
        }
        if len(around) == 1 and (other := around.pop()).can_be(victim):
            other.absorb(victim)
            went_into[victim] = other


def _without_named_members(victims: list[Victim], identities: Identities) -> list[Victim]:
    """A group counts only those whom no report names. It goes once they are all named."""
    named = {code: victim for victim in victims if victim.names for code in victim.codes}
    left = []
    for victim in victims:
        codes = (member for code in victim.codes for member in identities.among.get(code, ()))
        members = set() if victim.names else {named[code] for code in codes if code in named}
        rest = []
        for row in victim.rows:
            size = row.person.values.get("size")
            if members and isinstance(size, int):
                size -= sum(row.report not in member.reports for member in members)
                person = replace(row.person, values=row.person.values | {"size": size})
                rest += [row._replace(person=person)] if size > 0 else []
            else:
                rest.append(row)
        if rest:
            victim.rows = rest
            left.append(victim)
    return left


def _wording(person: Person) -> str:
    return fold(person.name or str(person.values.get("keywords", "")))
