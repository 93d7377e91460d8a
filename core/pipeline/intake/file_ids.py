"""Decides what the `event_id`s and `person_id`s in a file stand for.

A UUID, or a code that nightdesk made, means the same everywhere. Any other id means one thing
within its file, but two files may each number from 1. So where it is taken already, it joins what
is stored only if the two agree, as the parts of one history do. Otherwise it is stored as `1:2`,
then `1:3`.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, count, product
from typing import NamedTuple

from msgspec.structs import astuple, replace

from nightdesk.core.codebook import Codebook, TagsKind
from nightdesk.core.codebook.dates import as_date
from nightdesk.core.codebook.names import name_key, name_likeness
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.event_values import date_in, people_in, place_in, with_rows
from nightdesk.core.dataset.events import get_event, sources_of
from nightdesk.core.dataset.renames import Renames
from nightdesk.core.dataset.victims import Lookalikes
from nightdesk.core.formats.entries import FileEntry
from nightdesk.core.places.locations import comparable
from nightdesk.core.records import PartialDate, Person, Place, Values
from nightdesk.core.store.events import number_of
from nightdesk.core.store.people import is_own_code, is_person
from nightdesk.core.store.reviews import names_given

_UUID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
_LONGEST_STEM = 90
_MOST_COMPARED = 10
_DAYS_APART = 2
"""Two reports of one event may be that far apart, as when one takes the day of publication."""
_DAYS_POSTPONED = 60
_SAME_NAME_FROM = 0.7


class _Id(NamedTuple):
    codebook: str | None
    """None for a person, who may be in several."""
    given: str


class _Use(NamedTuple):
    """A report or a row that has an id."""

    values: Values
    event: _Id


class FileIds:
    """For one file. An entry with an id that is taken must wait until `settle` has seen all."""

    def __init__(self, dataset: Dataset) -> None:
        self.kept_apart = 0
        """How many ids stood for something else here."""
        self._dataset, self._store = dataset, dataset.store
        self._stored_as: dict[_Id, str] = {}
        self._event_ids: set[str] = set()
        self._codes: set[str] = set()
        """With `_event_ids`, what is the file's: two of its ids never become one."""

    def claim(self, entry: FileEntry) -> bool:
        """Take the entry's ids that are free, and say whether all of them now are the file's."""
        ids = [each for each, _ in _ids_in(entry)]
        for each in ids:
            if each.given not in self._claimed(each) and not self._exists(each, each.given):
                self._take(each, each.given)
        return all(each in self._stored_as for each in ids)

    def settle(self, entries: Sequence[FileEntry]) -> None:
        """Events first, since a person is likelier the same in the same event."""
        uses: defaultdict[_Id, list[_Use]] = defaultdict(list)
        for each, use in chain.from_iterable(map(_ids_in, entries)):
            if each not in self._stored_as and len(uses[each]) < _MOST_COMPARED and use:
                uses[each].append(use)
        for each in sorted(uses, key=lambda each: each.codebook is None):
            self._take(each, self._chosen(each, uses[each]))

    def applied(self, entry: FileEntry) -> FileEntry:
        """The entry under the ids that it is stored with."""
        if all(self._stored_as[each] == each.given for each, _ in _ids_in(entry)):
            return entry
        reviews, rulings = [], {}
        code_for = partial(self._name, None)
        for review in entry.reviews:
            reports = []
            for report in review.reports:
                event_id = report.event_id and self._name(review.codebook, report.event_id)
                values = _recoded(report.values, code_for)
                reports.append(replace(report, values=values, event_id=event_id))
                if event_id and (ruled := entry.rulings.get(report.event_id or "")):
                    known = {name: v for name, v in ruled.corrected.items() if v is not None}
                    corrected = ruled.corrected | _recoded(known, code_for)
                    rulings[event_id] = replace(ruled, corrected=corrected)
            reviews.append(replace(review, reports=tuple(reports)))
        updates = tuple(
            replace(cited, update=replace(cited.update, code=code_for(cited.update.code)))
            for cited in entry.updates
        )
        return replace(entry, reviews=tuple(reviews), rulings=rulings, updates=updates)

    def _chosen(self, each: _Id, uses: list[_Use]) -> str:
        """The likest of those that have had this id, or else the first name that is free."""
        best, chosen = 0, None
        for number in count(1):
            name = each.given if number == 1 else f"{each.given[:_LONGEST_STEM]}:{number}"
            if name in self._claimed(each):
                continue
            if not self._exists(each, name):
                break
            if each.codebook:
                score = self._event_likeness(each.codebook, [use.values for use in uses], name)
            else:
                score = self._is_that_person(uses, name)
            if score > best:
                best, chosen = score, name
        chosen = chosen or (None if each.codebook else self._namesake_in_the_event(uses))
        self.kept_apart += chosen is None
        return chosen or name

    def _name(self, codebook: str | None, given: str) -> str:
        return self._stored_as.get(_Id(codebook, given), given)

    def _claimed(self, each: _Id) -> set[str]:
        return self._event_ids if each.codebook else self._codes

    def _exists(self, each: _Id, name: str) -> bool:
        return bool(number_of(self._store, name) if each.codebook else is_person(self._store, name))

    def _take(self, each: _Id, name: str) -> None:
        self._stored_as[each] = name
        self._claimed(each).add(name)

    def _is_that_person(self, uses: list[_Use], code: str) -> bool:
        """By their names; or for a group, which has none, by being alike and in one event."""
        names, stored = _names(Person(use.values) for use in uses), names_given(self._store, code)
        if names and stored:
            return _share_a_name(names, stored)
        field = self._dataset.codebook(uses[0].event.codebook or "").people_field
        rows = [row for row in self._people_beside(uses) if code in row.codes]
        if field is None:
            return bool(rows)
        lookalikes, person = Lookalikes(field, rows), Person(uses[0].values)
        return any(
            person.name or row.name or lookalikes.is_probable(person, row)
            for row in lookalikes.of(person)
        )

    def _namesake_in_the_event(self, uses: list[_Use]) -> str | None:
        """The two files number people differently, so here only the name can tell."""
        keys = set(map(name_key, _names(Person(use.values) for use in uses)))
        rows = self._people_beside(uses)
        codes = {row.code for row in rows if row.name and name_key(row.name) in keys}
        return codes.pop() if len(codes) == 1 and codes.isdisjoint(self._codes) else None

    def _people_beside(self, uses: list[_Use]) -> Iterator[Person]:
        for event in {use.event for use in uses}:
            if number := number_of(self._store, self._name(*event)):
                yield from people_in(get_event(self._dataset, number).values)

    def _event_likeness(self, name: str, reports: list[Values], event_id: str) -> int:
        """Above 0 if no two reports differ, or if any two agree in two ways and differ in none."""
        event = get_event(self._dataset, event_id)
        if event.codebook != name:
            return 0
        codebook, renames = self._dataset.codebook(name), Renames.load(self._dataset.store)
        sources = sources_of(self._dataset, event)[:_MOST_COMPARED]
        stored = [event.values, *(source.report.values for source in sources)]
        given = [renames.apply(codebook, values) for values in reports]
        verdicts = [_compared(codebook, a, b) for a, b in product(stored, given)]
        agreeing = [each.count(True) for each in verdicts if False not in each]
        is_one = len(agreeing) == len(verdicts) or max(agreeing, default=0) >= 2
        return 1 + max(agreeing) if is_one else 0


def without_numbered_people(values: Values) -> Values:
    """For a suggestion. By the time that a coder confirms it, its numbers may be other people's."""
    return _recoded(values, lambda code: "" if _is_local(code) else code)


def _is_local(given: str) -> bool:
    return not (_UUID.fullmatch(given) or is_own_code(given))


def _ids_in(entry: FileEntry) -> Iterator[tuple[_Id, _Use | None]]:
    """An id that a row only mentions has no use."""
    for review in entry.reviews:
        for report in review.reports:
            event = _Id(review.codebook, report.event_id or "")
            if event.given and _is_local(event.given):
                yield event, _Use(report.values, event)
            rows = people_in(report.values)
            if ruled := entry.rulings.get(event.given):
                rows += ruled.people
            for row in rows:
                if row.code and _is_local(row.code):
                    yield _Id(None, row.code), _Use(row.values, event)
                for code in filter(_is_local, (*row.apart, *row.among)):
                    yield _Id(None, code), None
    for cited in entry.updates:
        if cited.unlisted and _is_local(code := cited.update.code):
            yield _Id(None, code), _Use(cited.unlisted.values, _Id(entry.reviews[0].codebook, ""))


def _recoded(values: Values, code_for: Callable[[str], str]) -> Values:
    """An empty code is none."""

    def recoded(row: Person) -> Person:
        apart, among = (tuple(filter(None, map(code_for, ids))) for ids in (row.apart, row.among))
        return replace(
            row, code=(row.code and code_for(row.code)) or None, apart=apart, among=among
        )

    return with_rows(values, recoded)


def _names(rows: Iterable[Person]) -> list[str]:
    return [row.name for row in rows if row.name]


def _compared(codebook: Codebook, a: Values, b: Values) -> list[bool | None]:
    """Whether the date, the place, the cause and the victims agree; None where one is silent."""
    dates, places = (
        (date_in(codebook, a), date_in(codebook, b)),
        (place_in(codebook, a), place_in(codebook, b)),
    )
    is_plan = {codebook.status(a), codebook.status(b)} != {"held"}
    when = _dates_agree(*dates, _DAYS_POSTPONED if is_plan else _DAYS_APART)
    names = [_names(people_in(values)) for values in (a, b)]
    who = _share_a_name(*names) if all(names) else None
    if who is False and dates[0] and dates[0].day and dates[0] == dates[1]:
        who = None  # Each article may name other victims of one attack.
    return [when, _places_agree(*places), _causes_agree(codebook, a, b), who]


def _dates_agree(a: PartialDate | None, b: PartialDate | None, days: int) -> bool | None:
    if a is None or b is None:
        return None
    if (first := as_date(a)) and (second := as_date(b)):
        return abs((first - second).days) <= days
    return _parts_agree(astuple(a), astuple(b))


def _places_agree(a: Place | None, b: Place | None) -> bool | None:
    if a is None or b is None:
        return None
    if a.city and b.city and "US" not in (a.country, b.country):  # Regions have many names.
        a = replace(a, region=None)
    return _parts_agree(comparable(a)[:3], comparable(b)[:3])


def _parts_agree(a: Iterable[object], b: Iterable[object]) -> bool | None:
    stated = [x == y for x, y in zip(a, b, strict=True) if x is not None and y is not None]
    return all(stated) if stated else None


def _causes_agree(codebook: Codebook, a: Values, b: Values) -> bool | None:
    """A counter-protest shares its category with the protest, so an opposite position decides."""
    verdicts = []
    for field in codebook.fields:
        if isinstance(kind := field.kind, TagsKind):
            ours, theirs = (set(kind.terms(values.get(field.name, ()))) for values in (a, b))
            if any(kind.opposed(*pair) for pair in product(ours - theirs, theirs - ours)):
                return False
            verdicts += [bool(ours & theirs)] if ours and theirs else []
    return any(verdicts) if verdicts else None


def _share_a_name(a: Sequence[str], b: Sequence[str]) -> bool:
    pairs = product(a[:_MOST_COMPARED], b[:_MOST_COMPARED])
    return not set(a).isdisjoint(b) or any(name_likeness(*p) >= _SAME_NAME_FROM for p in pairs)
