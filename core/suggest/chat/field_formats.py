"""For each kind of field: how a model is asked for it, and how its answer becomes a value."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from msgspec.structs import replace

from nightdesk.core.codebook import (
    ChoiceKind,
    ChoicesKind,
    DateKind,
    Field,
    FlagKind,
    Kind,
    NumberKind,
    PeopleKind,
    PlaceKind,
    SizeKind,
    StatusKind,
    TagsKind,
    TextKind,
)
from nightdesk.core.codebook.dates import from_iso
from nightdesk.core.codebook.kinds.tags import TagKind
from nightdesk.core.codebook.numerals import LARGEST
from nightdesk.core.codebook.sizes import read_size
from nightdesk.core.places.areas import country_code, state_code
from nightdesk.core.places.gazetteer import gazetteer
from nightdesk.core.records import PartialDate, Person, Place, Record, Size, Value
from nightdesk.core.suggest.chat.quotes import Quotes
from nightdesk.core.suggest.labels import town_key
from nightdesk.core.suggest.mentions.analysis import Analysis
from nightdesk.core.suggest.mentions.values import as_written, values_at
from nightdesk.core.suggest.reading.english import is_readable
from nightdesk.core.suggest.reading.reader import Mention

Schema = dict[str, Any]

MOST_PEOPLE = 40
MOST_TAGS = 8
_COMMON_TAGS: dict[TagKind, int] = {"category": 50, "position": 150, "detail": 50}
"""So many of a codebook's first tags, which are its most used, are in every prompt."""
_COUNTED_FROM = re.compile(
    r"\b(?:before|after|later|earlier|prior|eve|following|previous|anniversary)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class EventEvidence:
    """What one event's answers are checked against."""

    analysis: Analysis
    quotes: Quotes
    evidence: tuple[int, ...]

    def find(self, quote: object) -> Mention | None:
        return self.quotes.find(quote, self.evidence)


class Resolved(Record, frozen=True):
    value: Value | None = None
    mentions: tuple[Mention, ...] = ()
    """The article's words for it."""
    others: tuple[Value, ...] = ()
    """What else those words could mean."""
    is_models_own: bool = False
    """nightdesk could not check it against those words, so it is never sure."""


def nullable(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}


def object_of(**properties: Schema) -> Schema:
    """Servers' strict mode wants every key required, and no others allowed."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def array_of(items: Schema, most: int) -> Schema:
    """The limit ends a model's loop."""
    return {"type": "array", "items": items, "maxItems": most}


def items_of(given: object) -> list[Any]:
    """A server that ignores the schema may give one item in place of a list."""
    return given if isinstance(given, list) else [] if given is None else [given]


_STRING: Schema = {"type": "string"}


@dataclass(frozen=True)
class FieldFormat(ABC):
    field: Field
    shape: ClassVar[str]
    """The answer's form in words, since servers enforce a schema without showing it."""

    def lines(self) -> Iterator[str]:
        """The field's part of the prompt."""
        yield f'- "{self.field.name}": {self.field.definition or self.field.label}'
        yield f"  Answer: {self.shape}"
        yield from (f"  {line}" for line in self._details())

    def _details(self) -> Iterator[str]:
        yield from ()

    @abstractmethod
    def schema(self) -> Schema: ...

    @abstractmethod
    def read(self, given: object, source: EventEvidence) -> Resolved:
        """`given` may be any JSON at all. What makes no sense is a blank."""


class _Flag(FieldFormat):
    shape = "true, false or null."

    def schema(self) -> Schema:
        return nullable({"type": "boolean"})

    def read(self, given: object, source: EventEvidence) -> Resolved:
        return Resolved(given if isinstance(given, bool) else None)


class _Choice(FieldFormat):
    shape = "one of these, or null."

    def _details(self) -> Iterator[str]:
        for option in self.field.kind.options:
            is_said = self.field.defaults_to is not None  # by the field that this column follows
            meaning = "" if is_said else option.definition or option.label
            yield f'"{option.name}": {meaning}'.removesuffix(": ")

    def schema(self) -> Schema:
        return nullable(self._one())

    def _one(self) -> Schema:
        return {"type": "string", "enum": [option.name for option in self.field.kind.options]}

    def read(self, given: object, source: EventEvidence) -> Resolved:
        return Resolved(next(iter(self._chosen(given)), None))

    def _chosen(self, given: object) -> tuple[str, ...]:
        said = {item.casefold() for item in items_of(given) if isinstance(item, str)}
        options = self.field.kind.options
        return tuple(o.name for o in options if said & {o.name.casefold(), o.label.casefold()})


class _Choices(_Choice):
    shape = "a list of any of these."

    def schema(self) -> Schema:
        return array_of(self._one(), len(self.field.kind.options))

    def read(self, given: object, source: EventEvidence) -> Resolved:
        return Resolved(self._chosen(given) or None)


class _Text(FieldFormat):
    shape = "a quote, or null."

    def schema(self) -> Schema:
        return nullable(_STRING)

    def read(self, given: object, source: EventEvidence) -> Resolved:
        mention = source.find(given)
        return Resolved(source.quotes.words(given, mention), (mention,)) if mention else Resolved()


class _Quoted(FieldFormat):
    """The article's words, and what the model takes them to mean."""

    meaning: ClassVar[Schema]

    def schema(self) -> Schema:
        return nullable(object_of(quote=_STRING, value=nullable(self.meaning)))

    def read(self, given: object, source: EventEvidence) -> Resolved:
        parts = given if isinstance(given, dict) else {"quote": given}
        if not (mention := source.find(parts.get("quote"))):
            return Resolved()
        resolved = self._resolve(source.analysis, mention, parts.get("value"))
        return Resolved() if resolved.value is None else replace(resolved, mentions=(mention,))

    @abstractmethod
    def _resolve(self, analysis: Analysis, quoted: Mention, meant: object) -> Resolved: ...


class _Date(_Quoted):
    shape = (
        '{"quote": the few words that say when, "value": "YYYY-MM-DD", "YYYY-MM" or "YYYY"}, or '
        "null. Count from the day of publication, and be no more exact than the article: "
        '"last week" gives a month. If it names no time, quote the words from which you can tell.'
    )
    meaning = _STRING

    def _resolve(self, analysis: Analysis, quoted: Mention, meant: object) -> Resolved:
        """The model picks among the words' readings, and outranks them only where they fail."""
        own = from_iso(meant) if isinstance(meant, str) else None
        readings = [
            d for d in values_at(analysis, self.field, quoted) if isinstance(d, PartialDate)
        ]
        if own in readings:
            return Resolved(own, others=tuple(each for each in readings if each != own))
        words = analysis.reading.words_at(quoted)
        if own and (not readings or _leaves_room(words, readings, own)):
            return Resolved(own, others=tuple(readings), is_models_own=True)
        return Resolved(readings[0], others=tuple(readings[1:])) if readings else Resolved()


def _leaves_room(words: str, readings: Sequence[PartialDate], own: PartialDate) -> bool:
    """For "two days before Friday's hearing", and for a "20 March" whose year is told elsewhere."""
    if _COUNTED_FROM.search(words):
        return True
    has_year = re.search(r"[0-9]{4}|\b(?:last|this|next|ago)\b", words, re.IGNORECASE)
    return not has_year and any(
        own.month and (each.month, each.day) == (own.month, own.day) for each in readings
    )


class _Number(_Quoted):
    shape = '{"quote": the few words that give the number, "value": a whole number}, or null.'
    meaning = {"type": "integer"}

    def _resolve(self, analysis: Analysis, quoted: Mention, meant: object) -> Resolved:
        words = analysis.reading.words_at(quoted)
        readings = [_as_size(value) for value in values_at(analysis, self.field, quoted)]
        sizes = [s for s in readings or [read_size(words)] if s and s.number is not None]
        if sizes:
            best = next((size for size in sizes if size.number == meant), sizes[0])
            others = (self._value(size) for size in sizes if size.number != best.number)
            return Resolved(self._value(best), others=tuple(others))
        # English amounts are all known, but for the one in "a reporter".
        may_stand = meant == 1 or not is_readable(analysis.reading.article)
        if may_stand and type(meant) is int and 0 <= meant <= LARGEST:
            return Resolved(self._value(Size(meant, words)), is_models_own=True)
        return Resolved()

    def _value(self, size: Size) -> Value:
        return size.number or 0


def _as_size(value: Value) -> Size | None:
    return value if isinstance(value, Size) else Size(value) if isinstance(value, int) else None


class _Size(_Number):
    def _value(self, size: Size) -> Value:
        return size


class _Place(FieldFormat):
    shape = (
        '{"venue": a quote, "town": its name, "region": a quote, "country_quote": any name, '
        'nationality or place in the article that shows the country, "country": its two-letter '
        "ISO code}. Each part may be null. For a district or a landmark, give the town that it "
        "lies in. For a town in the US, the region is its state's postal code."
    )

    def schema(self) -> Schema:
        parts = ("venue", "town", "region", "country_quote", "country")
        return object_of(**dict.fromkeys(parts, nullable(_STRING)))

    def read(self, given: object, source: EventEvidence) -> Resolved:
        parts = given if isinstance(given, dict) else {"town": given}
        said = {key: part for key, part in parts.items() if isinstance(part, str)}
        found = {key: source.find(said.get(key)) for key in ("town", "venue", "region")}
        quoted = {key: source.quotes.words(said[key], m) for key, m in found.items() if m}
        country = country_code(said.get("country", ""))
        state = state_code(said.get("region", "")) if country == "US" else None
        asked = Place(city=said.get("town"), region=state or quoted.get("region"), country=country)
        place = _town_in_article(asked, source.analysis)
        if not place and "town" in quoted:
            place = _town_as_quoted(replace(asked, city=quoted["town"]))
        if not (place and place.country):
            area = _area(asked, source, "region" in quoted, said.get("country_quote"))
            place = replace(area, city=quoted.get("town"))
        place = replace(place, venue=quoted.get("venue"))
        mentions = tuple(filter(None, found.values()))
        return Resolved() if place == Place() else Resolved(place, mentions)


def _town_in_article(asked: Place, analysis: Analysis) -> Place | None:
    """The town, if the article names it or a part of it, or if it is the outlet's own."""
    town = gazetteer().town(asked) if asked.city else None
    mentions = [each for each in analysis.places if town and each.place == town]
    if not town or not (mentions or town == analysis.home):
        return None
    spelt_so = [m for m in mentions if town_key(Place(city=m.name)) == town_key(asked)]
    return as_written(town, spelt_so or mentions)


def _town_as_quoted(asked: Place) -> Place | None:
    """One that the name tagger missed, as it does in other languages."""
    town = gazetteer().town(asked)
    return town if not town or town.country == "US" else replace(town, city=asked.city)


def _area(
    asked: Place, source: EventEvidence, has_region: bool, country_quote: str | None
) -> Place:
    """The region and the country, each as far as something in the article points to it."""
    analysis = source.analysis
    known = [each.place for each in analysis.places] + ([analysis.home] if analysis.home else [])
    inside = [place for place in known if place.country == asked.country]
    has_region = has_region or any(place.region == asked.region for place in inside)
    has_country = inside or source.find(country_quote)
    return Place(
        region=asked.region if has_region else None, country=asked.country if has_country else None
    )


class _Tags(FieldFormat):
    shape = "a list of tags, spelt as they are here or in the list that comes with the article."

    @property
    def _kind(self) -> TagsKind:
        assert isinstance(self.field.kind, TagsKind)
        return self.field.kind

    def _details(self) -> Iterator[str]:
        for tag_kind, names in common_tags(self._kind).items():
            needed = " (at least one)" if tag_kind in self._kind.needs else ""
            if names:
                yield f"{tag_kind.capitalize()} tags{needed}: {'; '.join(names)}"
        if self._kind.no_position:
            yield f"If the article gives no position: {self._kind.no_position}"

    def schema(self) -> Schema:
        names = list(self._kind.known)
        return array_of({"type": "string", "enum": names} if names else _STRING, MOST_TAGS)

    def read(self, given: object, source: EventEvidence) -> Resolved:
        """A tag is the codebook's, or for a field that lists none, words of the article."""
        said = [item for item in items_of(given) if isinstance(item, str)]
        names = self._kind.from_record({self.field.name: said}) or ()
        kept = [n for n in names if (n in self._kind.known if self._kind.known else source.find(n))]
        return Resolved(self._kind.in_order(kept[:MOST_TAGS]) or None)


def common_tags(kind: TagsKind) -> dict[TagKind, list[str]]:
    return {
        tag_kind: [tag.name for tag in kind.known.values() if tag.kind == tag_kind][:most]
        for tag_kind, most in _COMMON_TAGS.items()
    }


class _People(FieldFormat):
    shape = (
        "a list of objects with these keys. One that has no name needs a quote under another key."
    )

    def _details(self) -> Iterator[str]:
        for column in self.field.fields:
            yield from format_of(column).lines()

    def schema(self) -> Schema:
        columns = {column.name: format_of(column).schema() for column in self.field.fields}
        return array_of(object_of(**columns), MOST_PEOPLE)

    def read(self, given: object, source: EventEvidence) -> Resolved:
        """Somebody whom no quote points to is left out, and so is one whose name is made up."""
        people: dict[object, Person] = {}
        mentions: list[Mention] = []
        is_models_own = False
        for item in items_of(given)[:MOST_PEOPLE]:
            row = item if isinstance(item, dict) else {"name": item}
            cells = {c.name: format_of(c).read(row.get(c.name), source) for c in self.field.fields}
            quoted = cells["name"].mentions
            if not row.get("name"):
                quoted = tuple(mention for cell in cells.values() for mention in cell.mentions)
            if quoted:
                person = Person({n: c.value for n, c in cells.items() if c.value is not None})
                people.setdefault(person.name or self.field.kind.identity((person,)), person)
                mentions += quoted
                is_models_own |= any(cell.is_models_own for cell in cells.values())
        return Resolved(tuple(people.values()) or None, tuple(mentions), (), is_models_own)


_FORMATS: dict[type[Kind], type[FieldFormat]] = {
    FlagKind: _Flag,
    ChoiceKind: _Choice,
    StatusKind: _Choice,
    ChoicesKind: _Choices,
    TextKind: _Text,
    DateKind: _Date,
    NumberKind: _Number,
    SizeKind: _Size,
    PlaceKind: _Place,
    TagsKind: _Tags,
    PeopleKind: _People,
}


def format_of(field: Field) -> FieldFormat:
    return _FORMATS[type(field.kind)](field)
