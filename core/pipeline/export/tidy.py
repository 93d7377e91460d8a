"""Tidy tables, from any codebook: a row an event or, where it has people, a row a person."""

from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import IO, Any, NamedTuple

from msgspec.structs import astuple

from nightdesk.core.codebook import Codebook, Field, TagsKind
from nightdesk.core.codebook.dates import iso
from nightdesk.core.dataset.event_values import place_in
from nightdesk.core.formats.json_values import write_array
from nightdesk.core.formats.workbook import Cell, Sheet
from nightdesk.core.pipeline.export.redaction import is_confidential
from nightdesk.core.records import Person, Place, Values
from nightdesk.core.store.exports import Coverage, CoveredEvent

_PLACE_PARTS = ("venue", "city", "region", "country", "latitude", "longitude")


class _Columns(NamedTuple):
    """The columns of one field."""

    field: Field
    names: tuple[str, ...]
    cells: Callable[[Any], Iterable[Cell]]


class TidyTable:
    def __init__(self, codebook: Codebook, *, with_names: bool) -> None:
        self.codebook = codebook
        people = codebook.people_field
        self._with_sources = with_names or people is None

        def columns(fields: Iterable[Field], prefix: str) -> list[_Columns]:
            return [
                _columns(field, prefix, with_venue=self._with_sources)
                for field in fields
                if field is not people and (with_names or not is_confidential(codebook, field))
            ]

        noun = getattr(people.kind, "noun", "person") if people else ""
        self._of_event = columns(codebook.fields, "")
        self._of_person = columns(people.fields if people else (), f"{noun}_")
        self._forecast_columns = {
            each.field.name: f"forecast_{each.names[0]}"
            for each in self._of_event
            if each.field.kind.name == "size" and codebook.field_of_kind("status")
        }
        self.event_header = [
            *("event_id", "event_number"),
            *(name for each in self._of_event for name in each.names),
            *(("articles", "url", "title") if self._with_sources else ("articles",)),
            *self._forecast_columns.values(),
        ]
        self.person_header = [f"{noun}_code"] if people else []
        self.person_header += [name for each in self._of_person for name in each.names]

    def sheet(self, events: Iterable[CoveredEvent]) -> Sheet:
        return Sheet(self.codebook.name, self.event_header + self.person_header, self._rows(events))

    def event_cells(self, covered: CoveredEvent, cited: Coverage | None = None) -> list[Cell]:
        event = covered.event
        values = self.codebook.defaults() | event.values
        cells = [event.id, event.number, *_cells(self._of_event, values), event.articles]
        if self._with_sources:
            cited = cited or covered.coverage[0]
            cells += [cited.url, cited.title or None]
        return cells + [covered.forecasts.get(name) for name in self._forecast_columns]

    def person_cells(self, person: Person) -> list[Cell]:
        return [person.code, *_cells(self._of_person, person.values)]

    def people(self, covered: CoveredEvent) -> tuple[Person, ...]:
        """Each with their own violations, which are the attack's unless a coder set others."""
        return self.codebook.people(self.codebook.spelled_out(covered.event.values))

    def definitions(self, is_safe_tag: Callable[[str], bool]) -> Iterator[list[Cell]]:
        name = self.codebook.name
        yield [name, None, None, " ".join(self.codebook.definition.split())]
        for field, names, _ in self._of_event + self._of_person:
            kind, columns = field.kind, ", ".join(names)
            yield [name, columns, None, " ".join(field.definition.split())]
            for option in kind.options if kind.name != "flag" else ():
                yield [name, columns, option.name, option.definition or option.label]
            for tag in kind.known.values() if isinstance(kind, TagsKind) else ():
                if is_safe_tag(tag.name):
                    yield [name, columns, tag.name, tag.kind]
        for column in self._forecast_columns.values():
            yield [name, column, None, "How many were expected, by the reports of it as a plan."]

    def _rows(self, events: Iterable[CoveredEvent]) -> Iterator[list[Cell]]:
        for covered in events:
            cells = self.event_cells(covered)
            if not self.person_header:
                yield cells
                continue
            for person in self.people(covered) or [Person({})]:
                cited = covered.citing.get(person.code or "")
                own = self.event_cells(covered, cited) if cited else cells
                yield own + self.person_cells(person)


def codebook_sheet(tables: Iterable[TidyTable], is_safe_tag: Callable[[str], bool]) -> Sheet:
    rows = (row for table in tables for row in table.definitions(is_safe_tag))
    return Sheet("codebook", ("sheet", "columns", "value", "definition"), rows)


def write_geojson(file: IO[bytes], events: Iterable[tuple[TidyTable, CoveredEvent]]) -> int:
    """A point is the middle of the town, and its properties are the columns of its tidy table."""
    file.write(b'{"type": "FeatureCollection", "features": ')
    count = write_array(file, (_feature(table, covered) for table, covered in events))
    file.write(b"}\n")
    return count


def _feature(table: TidyTable, covered: CoveredEvent) -> dict[str, Any]:
    codebook = table.codebook
    place = place_in(codebook, covered.event.values) or Place()
    properties: dict[str, Any] = {"kind": codebook.noun}
    properties.update(zip(table.event_header, table.event_cells(covered), strict=True))
    if codebook.people_field:
        properties[codebook.people_field.name] = [
            dict(zip(table.person_header, table.person_cells(person), strict=True))
            for person in table.people(covered)
        ]
    point = {"type": "Point", "coordinates": [place.longitude, place.latitude]}
    geometry = None if place.latitude is None else point  # Its town is withheld.
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def _columns(field: Field, prefix: str, *, with_venue: bool) -> _Columns:
    """Columns are named as the keys of a record are."""
    kind = field.kind

    def named(names: Iterable[str], cells: Callable[[Any], Iterable[Cell]]) -> _Columns:
        return _Columns(field, tuple(prefix + name for name in names), cells)

    match kind.name:
        case "date":
            return named(kind.keys, lambda date: (iso(date), *astuple(date)))
        case "size":
            return named(reversed(kind.keys), astuple)
        case "place":
            parts = _PLACE_PARTS if with_venue else _PLACE_PARTS[1:]
            own = "" if field.name == kind.name else f"{field.name}_"
            return named((own + part for part in parts), attrgetter(*parts))
        case "tags" | "choices":
            return named([field.name], lambda names: ["; ".join(names)])
        case "people":
            return named([field.name], lambda rows: [kind.show(rows)])
    return named([field.name], lambda value: [value])


def _cells(columns: list[_Columns], values: Values) -> list[Cell]:
    row: list[Cell] = []
    for field, names, cells in columns:
        value = values.get(field.name)
        if value is not None and field.kind.fits(value):
            row += cells(value)
        else:  # unknown, or coded when the field was of another kind
            row += [field.kind.show(value) or None] + [None] * (len(names) - 1)
    return row
