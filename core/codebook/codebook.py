"""A codebook: the fields of one kind of event, and the rules between them."""

from collections.abc import Iterator
from datetime import date
from typing import Any, Literal

from msgspec.structs import replace

from nightdesk.core.codebook.dates import iso
from nightdesk.core.codebook.kinds.base import Json, Kind
from nightdesk.core.codebook.kinds.choices import ChoicesKind, StatusKind
from nightdesk.core.codebook.kinds.date import DateKind
from nightdesk.core.codebook.kinds.fields import Field, from_record, to_record
from nightdesk.core.codebook.kinds.people import PeopleKind
from nightdesk.core.codebook.kinds.place import PlaceKind
from nightdesk.core.codebook.kinds.size import SizeKind
from nightdesk.core.codebook.kinds.tags import TagsKind
from nightdesk.core.codebook.phrases import has_stem, link_words
from nightdesk.core.errors import NightdeskError
from nightdesk.core.records import PartialDate, Person, Record, Value, Values

Status = Literal["held", "planned", "cancelled"]


class Problem(Record, frozen=True):
    field: str
    message: str


class Codebook(Record, frozen=True):
    """What is recorded about one type of event: its fields, and the rules between them."""

    name: str
    noun: str
    definition: str
    """What counts as an event."""
    fields: tuple[Field, ...]
    keywords: tuple[str, ...] = ()
    """Stems that are each enough for the crawl to follow a link."""
    keywords_together: tuple[tuple[str, ...], ...] = ()
    """Lists of stems. A link with one from each list is followed too."""
    anchor: str = ""
    """The people or place field that the pre-fill hangs each event on."""
    words: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """Named lists of stems, which the pre-fill looks for in an article."""
    guidance: tuple[str, ...] = ()
    """Rules of coding, which a large model is given after the definition."""

    def field(self, name: str) -> Field:
        for field in self.fields:
            if field.name == name:
                return field
        names = ", ".join(field.name for field in self.fields)
        raise NightdeskError(f"The {self.name} codebook has no field “{name}”. It has: {names}.")

    def fields_of(self, kind: type[Kind]) -> list[Field]:
        return [field for field in self.fields if type(field.kind) is kind]

    def is_first_of_its_kind(self, field: Field) -> bool:
        return field is self._first(type(field.kind))

    def _first(self, kind: type[Kind]) -> Field | None:
        """The first field of a kind is the event's own date, place, size or tags."""
        return next((field for field in self.fields if type(field.kind) is kind), None)

    @property
    def date_field(self) -> Field | None:
        return self._first(DateKind)

    @property
    def place_field(self) -> Field | None:
        return self._first(PlaceKind)

    @property
    def size_field(self) -> Field | None:
        return self._first(SizeKind)

    @property
    def tags_field(self) -> Field | None:
        return self._first(TagsKind)

    @property
    def status_field(self) -> Field | None:
        return self._first(StatusKind)

    @property
    def people_field(self) -> Field | None:
        return self._first(PeopleKind)

    def people(self, values: Values) -> tuple[Person, ...]:
        rows = values.get(field.name) if (field := self.people_field) else None
        return tuple(r for r in rows if isinstance(r, Person)) if isinstance(rows, tuple) else ()

    def status(self, values: Values) -> Status:
        status = values.get(field.name) if (field := self.status_field) else None
        return (
            "planned" if status == "planned" else "cancelled" if status == "cancelled" else "held"
        )

    def defaults(self) -> Values:
        """A blank form."""
        return {f.name: f.kind.default for f in self.fields if f.kind.default is not None}

    def new_from(self, values: Values) -> Values:
        """The form of a new event beside one that has these values."""
        return self._keeping([field for field in self.fields if field.inherited], values)

    def clone(self, values: Values) -> Values:
        return self._keeping([field for field in self.fields if field.cloned], values)

    def _keeping(self, fields: list[Field], values: Values) -> Values:
        kept = {f.name: f.kind.inherited(values[f.name]) for f in fields if f.name in values}
        return self.defaults() | {name: value for name, value in kept.items() if value is not None}

    def with_value(self, values: Values, name: str, value: Value | None) -> Values:
        """Set one field, or clear it with None, and follow the rules between fields."""
        field = self.field(name)
        if value in ("", ()) or value is None:
            value = field.kind.default
        if value is None:
            return {other: kept for other, kept in values.items() if other != name}
        changed = values | {name: field.kind.settled(value, values.get(name))}
        if field.only_if:
            changed[field.only_if] = True
        if value is False:
            for dependent in self.fields:
                if dependent.only_if == name:
                    changed.pop(dependent.name, None)
        return self._covering_people(changed) if field.fields else changed

    def _covering_people(self, values: Values) -> Values:
        """One victim's killing joins the attack's violations, but not the other victims'."""
        for column in self._following_columns():
            name = column.defaults_to or ""
            shared = values.get(name)
            own = [r.values[column.name] for r in self.people(values) if column.name in r.values]
            if own and isinstance(column.kind, ChoicesKind):
                widened = column.kind.combine(own if shared is None else [shared, *own])
                if not column.kind.same(widened, shared):
                    values = self.spelled_out(values) | {name: widened}
        return values

    def _following_columns(self) -> list[Field]:
        columns = self.people_field.fields if self.people_field else ()
        return [column for column in columns if column.defaults_to]

    def spelled_out(self, values: Values) -> Values:
        """The values, with each person's blank columns filled from the event where they default."""
        columns = self._following_columns()
        shared = {c.name: values[c.defaults_to] for c in columns if c.defaults_to in values}
        if not (shared and self.people_field and (rows := self.people(values))):
            return values
        filled = tuple(replace(row, values=shared | row.values) for row in rows)
        return values | {self.people_field.name: filled}

    def standardised(self, values: Values) -> Values:
        """The values as an event has them: a town with the gazetteer's region, for one."""
        return values | {
            field.name: field.kind.standard(values[field.name])
            for field in self.fields
            if field.name in values
        }

    def problems(self, values: Values) -> list[Problem]:
        """What blocks confirming. Nothing blocks importing."""
        return [
            Problem(field.name, message)
            for field in self.fields
            for message in self._problems(field, values)
        ]

    def _problems(self, field: Field, values: Values) -> Iterator[str]:
        value = values.get(field.name)
        is_ruled_out = values.get(field.only_if or "") is False
        if value is None:
            if field.required and not is_ruled_out:
                yield from field.kind.problems(())[:1] or [f"Fill in “{field.label}”."]
            return
        yield from field.kind.problems(value)
        if field.only_if and is_ruled_out:
            yield f"Clear “{field.label}”, or set “{self.field(field.only_if).label}” to yes."
        for column in self._following_columns():
            if column.defaults_to == field.name and isinstance(column.kind, ChoicesKind):
                cells = [row.values.get(column.name, ()) for row in self.people(values)]
                own = dict.fromkeys(term for cell in cells for term in column.kind.terms(cell))
                if lacking := tuple(term for term in own if term not in field.kind.terms(value)):
                    yield f"Add {column.kind.show(lacking)} here, or clear it in the grid."

    def doubts(self, values: Values, published: date | None = None) -> list[Problem]:
        """What is worth a stop before confirming, in an article that was published on that day."""
        rows = self.people(values)
        doubts = []
        for field in self.fields:
            blank = [] if field.name in values else [field]
            blank += [c for c in field.fields if not any(c.name in row.values for row in rows)]
            doubts += [Problem(field.name, f.doubt_if_blank) for f in blank if f.doubt_if_blank]
        return doubts + (self._date_doubts(values, published) if published else [])

    def _date_doubts(self, values: Values, published: date) -> list[Problem]:
        """A plan lies ahead and the rest behind. No rule, since `published` may be the mistake."""
        field = self.date_field
        value = values.get(field.name) if field else None
        if not (field and isinstance(value, PartialDate) and (given := iso(value))):
            return []
        status, day = self.status(values), published.isoformat()[: len(given)]
        if status == "planned" and given < day:
            fault = f"It is planned for {given}, before"
        elif status == "held" and given > day:
            fault = f"It took place on {given}, after"
        else:
            return []
        return [Problem(field.name, f"{fault} the article came out on {published}. Is that right?")]

    def to_record(self, values: Values) -> dict[str, Any]:
        return to_record(self.fields, values)

    def from_record(self, record: Json) -> tuple[Values, dict[str, Any]]:
        """The values, and the keys that belong to no field."""
        return from_record(self.fields, record)

    def summary(self, values: Values) -> str:
        """One line that gives no victim away: people are only counted."""
        parts = (
            field.kind.in_summary(values[field.name], field.label)
            for field in sorted(self.fields, key=lambda each: type(each.kind) is not StatusKind)
            if field.name in values and (field.fields or not field.private)
        )
        return " · ".join(filter(None, parts))

    @property
    def all_keywords(self) -> tuple[str, ...]:
        return (*self.keywords, *(stem for stems in self.keywords_together for stem in stems))

    def wants_link(self, text: str) -> bool:
        """Whether a link's text or address has this codebook's keywords."""
        words = link_words(text)
        lists = self.keywords_together
        return has_stem(words, self.keywords) or (
            bool(lists) and all(has_stem(words, stems) for stems in lists)
        )
