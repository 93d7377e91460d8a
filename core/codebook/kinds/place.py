"""A place: anything from a country down to a venue."""

import re
from collections.abc import Hashable
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from nightdesk.core.codebook.kinds.base import (
    Context,
    Json,
    Kind,
    Mention,
    Part,
    TableColumns,
    most_specific,
    read_text,
    refusal,
)
from nightdesk.core.codebook.phrases import CAPITALISED_WORDS, stems_in, words_in
from nightdesk.core.places.areas import (
    country_code,
    country_name,
    country_spellings,
    region_name,
    state_names,
)
from nightdesk.core.places.gazetteer import gazetteer
from nightdesk.core.places.locations import (
    as_written,
    comparable,
    format_location,
    town_of,
    with_region,
)
from nightdesk.core.places.search import search_places
from nightdesk.core.records import Place, Span, Value
from nightdesk.core.text import clean_line

_NAMES = ("city", "region", "country", "venue")
_MOST_NAMES_LOOKED_UP = 12
_DEGREES = {"latitude": 90, "longitude": 180}


class PlaceKind(Kind):
    name = "place"
    holds = Place
    colour = "place"
    hint = "a place, such as columbus oh, or statehouse, columbus oh, or Oaxaca, Mexico"
    tells_events_apart = True
    upset_by = ("name",)
    question = "Where was the {noun}'s {label}?"
    main_question = "Where was the {noun}{of}?"

    def __init__(self, key: str) -> None:
        super().__init__(key)
        self._keys = {part: self._part_key(part) for part in (*_NAMES, *_DEGREES)}
        self._keys["written"] = self._part_key("location")

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(self._keys.values())

    def parts(self) -> tuple[Part, ...]:
        """`town` tells Portland, OR from Portland, ME, and `city` is the name alone."""

        def part(name: str, **more: Any) -> Part:
            return Part(self._part_key(name), attrgetter(name), name, **more)

        return (
            Part(self._part_key("town"), _town, "town", pinpoints=True),
            *(part(name, pinpoints=True) for name in ("venue", "city")),
            part("region", show=region_name, within=self._part_key("country")),
            part("country", show=country_name),
            *(part(name, is_number=True, pinpoints=True) for name in _DEGREES),
        )

    def inherited(self, value: Value) -> Value | None:
        return town_of(value) if isinstance(value, Place) else None

    def standard(self, value: Value) -> Value:
        return with_region(value) if isinstance(value, Place) else value

    def in_table(self, *, with_venue: bool) -> TableColumns:
        parts = [*(["venue"] if with_venue else []), "city", "region", "country", *_DEGREES]
        return TableColumns([self._part_key(part) for part in parts], attrgetter(*parts))

    def from_record(self, record: Json) -> Place | None:
        """Names stay as written. Only codes are put in capitals, and a country becomes its code."""
        city, region, country, venue = (read_text(record, self._keys[part]) for part in _NAMES)
        country = country and (country_code(country) or country)
        if region and country == "US" and region.upper() in state_names():
            region = region.upper()
        latitude, longitude = (self._read_degrees(record, part) for part in _DEGREES)
        key = self._keys["written"]
        written = read_text(record, key) and as_written(record[key])
        place = Place(venue, city, region, country, latitude, longitude, written)
        return None if place == Place() else place

    def _read_degrees(self, record: Json, part: str) -> float | None:
        given, most = record.get(self._keys[part]), _DEGREES[part]
        if given is None:
            return None
        if type(given) not in (int, float) or not abs(given) <= most:
            raise refusal(self._keys[part], given, f"a number from -{most} to {most}")
        return float(given)

    def _offers(self, typed: str, context: Context) -> list[Place]:
        return search_places(typed, context.near)

    def mentions(self, text: str, context: Context) -> list[Mention]:
        """Names that the gazetteer has. A word that only opens the sentence is seldom one."""
        found: list[Mention] = []
        for words in list(CAPITALISED_WORDS.finditer(text))[:_MOST_NAMES_LOOKED_UP]:
            name = re.sub(r"['’]s$", "", words[0])
            end = words.start() + len(name)
            names = [name]
            if words.start() == 0 and name.istitle() and len(text.split()) > 3:
                names = [name, name.partition(" ")[2]] if " " in name else []  # "In Dayton"
            known = (n for n in names if any(each.own_name for each in gazetteer().lookup(n)))
            if name := next(known, ""):
                places = self.offers(name, context)[:1]
                found += [(Span(end - len(name), end), place) for place in places]
        return found

    def proper_names(self, value: Value) -> list[Value]:
        return list(filter(None, [self.inherited(value)]))

    def _find(self, value: Place, text: str, context: Context) -> list[Span]:
        """By its venue or else its town; a wider place by its name, a country by "Kenyan" too."""
        if value.city or value.venue:
            town = re.sub(r"^(?:Saint|St\.) | City$", "", value.city or "")
            venues = [each for each in words_in(text, [value.venue]) if not each.of(text).islower()]
            found = venues or words_in(text, [value.city, town])
        elif value.region:
            state = state_names().get(value.region) if value.country == "US" else None
            found = words_in(text, [state or value.region])
        else:
            names = country_spellings(value.country or "")
            found = words_in(text, names) or stems_in(text, (n[:-1] for n in names if len(n) > 4))
            found = found or stems_in(text, (name for name in names if len(name) == 4))
        return [span for span in found if not span.of(text).islower()]

    def _show(self, value: Place) -> str:
        """Georgia, New York and Washington each need the hint."""
        is_state = value.country == "US" and value.region and not (value.city or value.written)
        return clean_line(format_location(value)) + (" (state)" if is_state else "")

    def _brief(self, value: Place) -> str:
        """A venue may be somebody's home."""
        town = town_of(value)
        return self._show(town) if town else ""

    def _as_typed(self, value: Place) -> str:
        """Says "region" or "country" where the name could be read as a town's."""
        if value.written or not value.country or value.latitude is not None:
            return self._show(value)
        if value.country == "US" and (value.city or value.region):
            return self._show(value)
        country = country_name(value.country)
        if value.region:
            country = f"{value.region} region, {country}"
        elif not value.city:
            country += " (country)"
        return ", ".join(filter(None, (value.venue, value.city, country)))

    def _identity(self, value: Place) -> Hashable:
        return comparable(value)

    def same(self, a: Value | None, b: Value | None) -> bool:
        """Outside the US, a town is the same whether or not its region is given."""
        if not (isinstance(a, Place) and isinstance(b, Place)):
            return a == b
        if a.city and a.country != "US" and None in (a.region, b.region):
            a, b = replace(a, region=None), replace(b, region=None)
        return super().same(a, b)

    def _combine(self, values: list[Place]) -> Value:
        best = most_specific(values, comparable)
        located = [v for v in values if v.latitude and comparable(v)[:3] == comparable(best)[:3]]
        if best.latitude is None and located:
            return replace(best, latitude=located[0].latitude, longitude=located[0].longitude)
        return best

    def _to_record(self, value: Place | None) -> dict[str, Any]:
        parts = {part: getattr(value, part, None) for part in self._keys}
        return {
            self._keys[part]: known
            for part, known in parts.items()
            if part in _NAMES or known is not None
        }


def _town(place: Place) -> str | None:
    area = place.region or place.country
    return f"{place.city}, {area}" if place.city and area else place.city
