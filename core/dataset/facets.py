"""Everything that a query can name, such as `size`, `month` or `sex`, and its value in events."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from itertools import compress, repeat
from typing import Any, NamedTuple

from msgspec.structs import replace

from nightdesk.core.codebook import Codebook, Field, Label, Option, Part
from nightdesk.core.codebook.kinds.choices import ChoicesKind
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.renames import with_team_tags
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import CASE_STATES, Person, Record, Values
from nightdesk.core.store import search

_CASE = Field(
    *("case", "case", "What has since become of a victim."),
    ChoicesKind("case", [Option(state, state) for state in CASE_STATES]),
)
_OF_EVERY_EVENT = (
    Part("codebook", stored="codebook"),
    Part("verdict", stored="verdict"),
    Part("articles", stored="articles", is_number=True),
    Part("coder", stored="coders", is_list=True),
)


class Facet(Record, frozen=True):
    """One part of one field, in one codebook."""

    codebook: Codebook
    part: Part
    field: Field | None = None
    """None for what every event has, such as its coders."""
    of_people: bool = False
    """The field is a column of the codebook's people."""

    @property
    def is_private(self) -> bool:
        """The people themselves are only counted: it is their columns that are private."""
        return self.field is not None and self.field.private and not self.field.fields

    def labels_in(self, values: Values) -> list[Label]:
        """In an event's values or, for a column, in a person's."""
        if self.field is None:
            return []
        value = values.get(self.field.name, self.field.kind.default)
        if value is None or not self.field.kind.fits(value):
            return []
        found = self.part.read(value)
        labels = found if self.part.is_list else [] if found is None else [found]
        labels = map(self.part.reduce, labels) if self.part.reduce else labels
        return [label for label in labels if label is not None]


class Labelled(NamedTuple):
    """Events beside their labels. One is listed once for each label, and not at all with none."""

    numbers: list[int]
    labels: list[Any]

    @classmethod
    def of(cls, by_event: Iterable[tuple[int, Iterable[Label]]]) -> "Labelled":
        pairs = [(number, label) for number, labels in by_event for label in labels]
        return cls([number for number, _ in pairs], [label for _, label in pairs])

    def of_each(self, numbers: list[int]) -> list[Any]:
        """The one label of each of these events, or None. A list is quicker than a dictionary."""
        by_number: list[Any] = [None] * (1 + max(numbers))
        for number, label in zip(*self, strict=True):
            by_number[number] = label
        return list(map(by_number.__getitem__, numbers))

    def where(self, kept: Iterable[bool]) -> "Labelled":
        flags = list(kept)
        return Labelled(list(compress(self.numbers, flags)), list(compress(self.labels, flags)))

    def passing(self, test: Callable[[list[Label]], bool]) -> set[int]:
        """The events with a label that passes, by itself."""
        passed = {label for label in set(self.labels) if test([label])}
        return set(compress(self.numbers, map(passed.__contains__, self.labels) if passed else ()))


class Facets:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._store = dataset, dataset.store

    @cached_property
    def names(self) -> dict[str, bool]:
        """Each name, and whether it holds a number."""
        return {
            name: any(facet.part.is_number for facet in facets.values())
            for name, facets in self._named.items()
        }

    def named(self, name: str) -> dict[str, Facet]:
        """By codebook, for those that have it."""
        if found := self._named.get(name.lower()):
            return found
        raise NightdeskError(f"There is no field “{name}”. Choose from: {', '.join(self.main)}.")

    @cached_property
    def main(self) -> dict[str, Facet]:
        """Each facet once, under the shortest of its names."""
        shortest: dict[int, tuple[str, Facet]] = {}
        for name, facets in self._named.items():
            facet = next(iter(facets.values()))
            known, _ = shortest.setdefault(id(facet), (name, facet))
            if len(name) < len(known):
                shortest[id(facet)] = name, facet
        return dict(shortest.values())

    def labelled(self, facet: Facet, numbers: Collection[int]) -> Labelled:
        """The labels of these events, which are all of the facet's codebook."""
        field, part = facet.field, facet.part
        if part.once_held and (not_held := search.events_not_held(self._store)):
            numbers = set(numbers).difference(not_held)
        if not numbers:
            return Labelled([], [])
        if facet.of_people:
            return Labelled.of(
                (
                    number,
                    dict.fromkeys(each for row in rows for each in facet.labels_in(row.values)),
                )
                for number, rows in self.people(facet.codebook, numbers).items()
            )
        # Terms are kept of every field, and the columns of the first field of each kind.
        is_first = field is None or facet.codebook.is_first_of_its_kind(field)
        if part.stored and (is_first or part.stored == "terms"):
            return self._stored(facet, part.stored, numbers)
        values = search.values_of(self._store, numbers, [field.name] if field else [])
        return Labelled.of(zip(values, map(facet.labels_in, values.values()), strict=True))

    def people(self, codebook: Codebook, numbers: Collection[int]) -> dict[int, list[Person]]:
        """Each event's people, with their own violations and the state of their case.

        A last row with no code stands for nobody. It holds what the event lists but nobody in it
        is said to have suffered, so that a killing with no victim given is still a killing.
        """
        if not (people := codebook.people_field):
            return {}
        inherited = {c.name: c.defaults_to for c in people.fields if c.defaults_to}
        states = defaultdict(list)
        for number, code, state in search.case_states(self._store):
            states[number, code].append(state)
        found = {}
        fields = [people.name, *inherited.values()]
        for number, values in search.values_of(self._store, numbers, fields).items():
            rows = [
                replace(row, values=row.values | {_CASE.name: tuple(case)})
                if (case := states.get((number, row.code or "")))
                else row
                for row in codebook.people(codebook.spelled_out(values))
            ]
            rest = {
                name: _unclaimed(values.get(own), name, rows) for name, own in inherited.items()
            }
            rest = {name: value for name, value in rest.items() if value is not None}
            found[number] = [*rows, Person(rest)] if rest or not rows else rows
        return found

    def _stored(self, facet: Facet, stored: str, among: Collection[int]) -> Labelled:
        if stored == "coders":
            grouped = search.events_by_coder(self._store)
        elif stored == "terms" and facet.field:
            grouped = search.events_by_term(self._store, facet.field.name, among)
        else:
            grouped = search.events_by_column(self._store, facet.codebook.name, stored, among)
        found, is_wanted, reduce = Labelled([], []), set(among).__contains__, facet.part.reduce
        for value, numbers in grouped:
            if (label := reduce(value) if reduce else value) is not None:
                found.numbers.extend(filter(is_wanted, numbers))
                found.labels.extend(repeat(label, len(found.numbers) - len(found.labels)))
        return found

    @cached_property
    def _named(self) -> dict[str, dict[str, Facet]]:
        """A name means an event's own field before a column: `size` is never a group's."""
        books = [with_team_tags(self._store, b) for b in self._dataset.all_codebooks.values()]
        named: defaultdict[str, dict[str, Facet]] = defaultdict(dict)
        for book in books:
            for facet, names in _facets_of(book, book.fields, of_people=False):
                for name in names:
                    named[name].setdefault(book.name, facet)
        of_events = set(named)
        for book in books:
            people = book.people_field
            noun = getattr(people and people.kind, "noun", "")
            columns = (*people.fields, _CASE) if people else ()
            for facet, names in _facets_of(book, columns, of_people=True):
                for name in names:
                    named[f"{noun}_{name}"].setdefault(book.name, facet)
                    if name not in of_events or (facet.field and facet.field.defaults_to):
                        named[name][book.name] = facet
            for part in _OF_EVERY_EVENT:
                named[part.name].setdefault(book.name, Facet(book, part))
        return dict(named)


def _facets_of(
    codebook: Codebook, fields: Iterable[Field], *, of_people: bool
) -> Iterator[tuple[Facet, list[str]]]:
    """With every name that each goes by: `attendees` is also `size`, and `tags` also `tag`."""
    for field in fields:
        for at, part in enumerate(field.kind.parts()):
            names = [part.name, *([part.name.removesuffix("s")] if part.is_list else [])]
            names += [field.name, field.label.lower().replace(" ", "_")] if at == 0 else []
            yield Facet(codebook, part, field, of_people), names


def _unclaimed(shared: Any, column: str, rows: list[Person]) -> Any:
    if not isinstance(shared, tuple):
        return None if rows else shared
    lists = (row.values.get(column) for row in rows)
    claimed = {term for each in lists if isinstance(each, tuple) for term in each}
    return tuple(term for term in shared if term not in claimed) or None
