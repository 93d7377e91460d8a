"""Tidy tables, from any codebook: a row an event or, where it has people, a row a person."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from operator import itemgetter
from types import NoneType
from typing import IO, Any, NamedTuple

from msgspec.structs import astuple

from nightdesk.core.codebook import Codebook, Field, OptionsKind, TagsKind
from nightdesk.core.dataset.event_values import place_in
from nightdesk.core.formats.json_values import write_array
from nightdesk.core.formats.tables import CellValue, Worksheet
from nightdesk.core.pipeline.export.destinations import EXPORTED_DATABASE
from nightdesk.core.pipeline.export.redaction import is_confidential
from nightdesk.core.pipeline.export.source import ExportSource
from nightdesk.core.records import Person, Place, Values
from nightdesk.core.store.articles import get_article
from nightdesk.core.store.exports import CaseSince, Coverage, CoveredEvent

_OWN_COLUMNS = {
    "articles": "How many articles report it, copies included.",
    "url": "The address of one of those articles.",
    "title": "That article's title.",
    "urls": "The addresses of all of them, joined by a semicolon and a space.",
    "event_verdict": "Verified if the team has ruled so; otherwise reported.",
    "verdict_reason": "Why the team gave that verdict.",
    "verdict_by": "Who gave it.",
    "verdict_made": "When it was given, in UTC.",
    "case_status": "Where the victim's case stands now, if that goes back to this attack.",
}
_RULING_HEADER = ("verdict_reason", "verdict_by", "verdict_made")
_INDEXED = ("event_id", "date", "region", "victim_code")
_SEARCHED = ("title", "venue", "city", "tags", "victim_name")
_SOURCE_HEADER = (
    "event_id",
    "event_number",
    "codebook",
    "source",
    "url",
    "title",
    "outlet",
    "published",
    "is_copy",
    "withheld",
)


class _Columns(NamedTuple):
    """The columns of one field."""

    field: Field
    names: tuple[str, ...]
    cells: Callable[[Any], Iterable[CellValue]]


class TidyTable:
    def __init__(self, codebook: Codebook, *, with_names: bool) -> None:
        self.codebook = codebook
        people = codebook.people_field
        self._with_names = with_names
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
            if each.field.kind.is_forecast and codebook.status_field
        }
        self.event_header = [
            *("event_id", "event_number"),
            *(name for each in self._of_event for name in each.names),
            *(("articles", "url", "title") if self._with_sources else ("articles",)),
            *self._forecast_columns.values(),
            *(("urls",) if self._with_sources else ()),
            "event_verdict",
            *(_RULING_HEADER if with_names else ()),
        ]
        self.person_header = [f"{noun}_code"] if people else []
        self.person_header += [name for each in self._of_person for name in each.names]
        self.person_header += ["case_status"] if people else []

    def sheet(self, events: Iterable[CoveredEvent]) -> Worksheet:
        return Worksheet(
            self.codebook.name, self.event_header + self.person_header, self._rows(events)
        )

    def event_cells(self, covered: CoveredEvent, cited: Coverage | None = None) -> list[CellValue]:
        event = covered.event
        values = self.codebook.defaults() | event.values
        cells = [event.id, event.number, *_cells(self._of_event, values), event.articles]
        forecasts = [covered.forecasts.get(name) for name in self._forecast_columns]
        verdict: list[CellValue] = [event.verdict]
        if self._with_names:
            verdict += (
                astuple(covered.ruling)[1:] if covered.ruling else [None] * len(_RULING_HEADER)
            )
        if not self._with_sources:
            return [*cells, *forecasts, *verdict]
        first = cited or covered.sources[0]
        urls = "; ".join(each.url for each in covered.sources if each.url)
        return [*cells, first.url, first.title or None, *forecasts, urls or None, *verdict]

    def person_cells(self, person: Person, case: CaseSince) -> list[CellValue]:
        return [
            person.code,
            *_cells(self._of_person, person.values),
            "; ".join(case.states) or None,
        ]

    def people(self, covered: CoveredEvent) -> list[tuple[Person, CaseSince]]:
        """Each with their own violations, which are the attack's unless a coder set others."""
        rows = self.codebook.people(self.codebook.spelled_out(covered.event.values))
        return list(zip(rows, covered.cases, strict=True)) if rows else []

    def definitions(self, is_safe_tag: Callable[[str], bool]) -> Iterator[list[CellValue]]:
        name = self.codebook.name
        yield [name, None, None, " ".join(self.codebook.definition.split())]
        for field, names, _ in self._of_event + self._of_person:
            kind, columns = field.kind, ", ".join(names)
            yield [name, columns, None, " ".join(field.definition.split())]
            for option in kind.options if isinstance(kind, OptionsKind) else ():
                yield [name, columns, option.name, option.definition or option.label]
            for tag in kind.known.values() if isinstance(kind, TagsKind) else ():
                if is_safe_tag(tag.name):
                    yield [name, columns, tag.name, tag.kind]
        for column in self._forecast_columns.values():
            yield [name, column, None, "How many were expected, by the reports of it as a plan."]
        for column, definition in _OWN_COLUMNS.items():
            if column in self.event_header + self.person_header:
                yield [name, column, None, definition]

    def _rows(self, events: Iterable[CoveredEvent]) -> Iterator[list[CellValue]]:
        for covered in events:
            cells = self.event_cells(covered)
            if not self.person_header:
                yield cells
                continue
            for person, case in self.people(covered) or [(Person({}), CaseSince())]:
                cited = covered.citing.get(person.code or "")
                own = self.event_cells(covered, cited) if cited else cells
                yield own + self.person_cells(person, case)


def tidy_tables(source: ExportSource) -> list[TidyTable]:
    codebooks = source.dataset.all_codebooks.values()
    return [TidyTable(codebook, with_names=source.with_names) for codebook in codebooks]


def codebook_sheet(source: ExportSource) -> Worksheet:
    """A definition that takes a victim for its example is left blank."""
    rows = (
        [*row, definition if source.is_safe_prose(str(definition)) else None]
        for table in tidy_tables(source)
        for *row, definition in table.definitions(source.is_safe_tag)
    )
    return Worksheet("codebook", ("sheet", "columns", "value", "definition"), rows)


def sources_sheet(events: Iterable[CoveredEvent]) -> Worksheet:
    """A row for each source of each event. A withheld source keeps its row, so that they add up."""

    def rows() -> Iterator[list[CellValue]]:
        for covered in events:
            event = covered.event
            for position, each in enumerate(covered.sources, 1):
                is_withheld = each.article_id is None
                yield [
                    *(event.id, event.number, event.codebook, position),
                    *(each.url, each.title, each.outlet, each.published),
                    *(None if is_withheld else each.copy_of is not None, is_withheld),
                ]

    return Worksheet("sources", _SOURCE_HEADER, rows())


def case_updates_sheet(source: ExportSource) -> Worksheet:
    """A row for each update, beside the attack that it follows."""
    header = ["event_id", "event_number", "victim_code", "date", "update"]
    header += ["victim_name", "note", "url", "coder", "made"] if source.with_names else []
    rows: list[list[CellValue]] = []
    for table in (each for each in tidy_tables(source) if each.codebook.people_field):
        for covered in source.events(table.codebook):
            for person, case in table.people(covered):
                for update in case.updates:
                    cited = update.article_id and get_article(
                        source.dataset.store, update.article_id
                    )
                    cells: list[CellValue] = [covered.event.id, covered.event.number, person.code]
                    cells += [update.date, update.kind, person.name, update.note or None]
                    cells += [cited.url if cited else None, update.coder, update.made]
                    rows.append(cells[: len(header)])
    return Worksheet("case_updates", header, rows)


def distinct(header: Sequence[str]) -> list[str]:
    """A team's own field may be called `title`, and a database wants each name once."""
    earlier = (header[:at].count(name) for at, name in enumerate(header))
    return [f"{name}_{n + 1}" if n else name for name, n in zip(header, earlier, strict=True)]


def write_sqlite(file: IO[bytes], sheets: Iterable[Worksheet]) -> list[int]:
    """A table for each sheet, with indexes and full-text search for Datasette. Counts the rows."""
    from sqlite_utils import Database  # It imports pandas, which the desk must not wait for.

    counts = []
    with closing(Database(memory=True)) as database:
        database.execute(f"PRAGMA application_id = {int.from_bytes(EXPORTED_DATABASE)}")
        for name, given, cells in sheets:
            header, rows = distinct(given), list(cells)
            table = database.table(name)
            table.create(dict(zip(header, column_types(header, rows), strict=True)))
            table.insert_all(dict(zip(header, row, strict=True)) for row in rows)
            for column in (each for each in _INDEXED if each in header):
                table.create_index([column])
            if searched := [each for each in _SEARCHED if each in header]:
                table.enable_fts(searched)
            counts.append(len(rows))
        database.conn.commit()
        file.write(database.conn.serialize())
    return counts


def column_types(header: Sequence[str], rows: Sequence[Sequence[CellValue]]) -> list[type]:
    """Going by the cells, since a value may date from when its field was of another kind."""
    found = (set(map(type, map(itemgetter(at), rows))) - {NoneType} for at in range(len(header)))
    return [types.pop() if len(types) == 1 else str for types in found]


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
            dict(zip(table.person_header, table.person_cells(*each), strict=True))
            for each in table.people(covered)
        ]
    point = {"type": "Point", "coordinates": [place.longitude, place.latitude]}
    geometry = None if place.latitude is None else point  # Its town is withheld.
    return {"type": "Feature", "geometry": geometry, "properties": properties}


def _columns(field: Field, prefix: str, *, with_venue: bool) -> _Columns:
    """Columns are named as the keys of a record are."""
    names, cells = field.kind.in_table(with_venue=with_venue)
    return _Columns(field, tuple(prefix + name for name in names), cells)


def _cells(columns: list[_Columns], values: Values) -> list[CellValue]:
    row: list[CellValue] = []
    for field, names, cells in columns:
        value = values.get(field.name)
        if value is not None and field.kind.fits(value):
            row += cells(value)
        else:  # unknown, or coded when the field was of another kind
            row += [field.kind.show(value) or None] + [None] * (len(names) - 1)
    return row
