"""The places, tags and coders that the events have, to be found by part of a name."""

import re
from collections.abc import Iterator
from functools import cached_property

from nightdesk.core.codebook import Field
from nightdesk.core.codebook.countries import (
    country_code,
    country_name,
    place_key,
    state_code,
    state_names,
)
from nightdesk.core.codebook.names import fold
from nightdesk.core.dataset.dataset import Dataset
from nightdesk.core.dataset.renames import Renames
from nightdesk.core.dataset.spellings import Spellings
from nightdesk.core.errors import NightdeskError
from nightdesk.core.store import search
from nightdesk.core.store.tags import term_counts

Entry = tuple[str, str, str]
"""A label as folded words with a space on each side; its facet; and the value as stored."""
_ENDING = re.compile(r"(?<=\w{4})(?:ed|ing|s)$")
"""Without it, `killed` finds the killings."""
_COUNTRY = re.compile(r"(.+) \(country\)", re.IGNORECASE)
_SHORTEST_START = 3
_MEANINGS_SHOWN = 8
_AREAS = ("region", "country")
_STATUSES = ("held", "planned", "cancelled")


class Vocabulary:
    """Each list is read when it is first needed, and then serves every key of a search."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset

    def anywhere(self, text: str) -> search.AnyOf:
        """What a bare word or phrase may mean."""
        found = _having(self._places, [place_key(text)])
        found += _having(self._tags + self._kinds, [_ENDING.sub("", fold(text))])
        return found + _named(self._coders, text) + self._victims(text)

    def within(self, scope: str, text: str) -> list[search.AnyOf]:
        """What a filter asks for. A whole name wins over those that merely contain it."""
        match scope:
            case "victim":
                return [self._victims(text)]
            case "place":
                return self.place(text)
        listed = self._tags if scope == "tag" else self._coders if scope == "coder" else self._kinds
        return [_named(listed, text) or _having(listed, fold(text).split())]

    def place(self, text: str, *, one_town: bool = False) -> list[search.AnyOf]:
        """An error if the events have two areas of that name; with `one_town`, or two towns."""
        if (country := _COUNTRY.fullmatch(text)) and (code := country_code(country[1])):
            return [[("country", code)]]
        parts = _narrowed([each for part in text.split(",") for each in self._place(part)])
        named = parts[0] if len(parts) == 1 and _named(self._places, place_key(text)) else ()
        meanings = self._meanings([each for each in named if one_town or each[0] in _AREAS])
        if len(meanings) > 1:
            choices = " or ".join(f"“{each}”" for each in meanings[:_MEANINGS_SHOWN])
            raise NightdeskError(f"“{text}” could be {choices}. Give the one that you mean.")
        return parts

    def tags(self) -> list[str]:
        return list(dict.fromkeys(value for _, _, value in self._tags))

    def place_named(self, text: str) -> str | None:
        """`columbus oh` as `columbus, oh`; None unless each part is a whole town or area."""
        words = text.replace(",", " ").split()
        for cut in range(len(words)):
            parts = list(filter(None, (" ".join(words[:cut]), " ".join(words[cut:]))))
            facets = [{facet for facet, _ in _named(self._places, place_key(p))} for p in parts]
            if all(each - {"venue"} for each in facets):
                return ", ".join(parts)
        return None

    def _place(self, text: str) -> list[search.AnyOf]:
        """`columbus oh` is two names, and `new york` is one."""
        words = text.split()
        if whole := _named(self._places, place_key(text)):
            return [whole]
        for cut in range(1, len(words)):
            if area := _named(self._places, place_key(" ".join(words[cut:]))):
                return [*self._place(" ".join(words[:cut])), area]
        return [_having(self._places, place_key(text).split())] if words else []

    def _meanings(self, named: search.AnyOf) -> list[str]:
        """The separate places that go by one name, each as it can be typed."""
        found = []
        towns = {value for facet, value in named if facet == "city"}
        for country, region, cities in self._towns if named else ():
            if country and ("country", country) in named:
                found.append(
                    f"{country_name(country)} (country)" if state_code(country) else country
                )
            elif country and region and ("region", region) in named:
                state = state_code(region) if country == "US" else None
                found.append(
                    f"{state_names()[state]}, US" if state else f"{region}, {country_name(country)}"
                )
            elif country and (area := region if country == "US" else country_name(country)):
                found += [f"{city}, {area}" for city in towns.intersection(cities)]
        return sorted({place_key(each): each for each in found}.values())

    def _victims(self, text: str) -> list[tuple[str, str]]:
        return [("person", code) for code in self._spellings.codes_for(text)]

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self._dataset.store)

    @cached_property
    def _towns(self) -> list[tuple[str | None, str | None, list[str | None]]]:
        return search.towns(self._dataset.store)

    @cached_property
    def _places(self) -> list[Entry]:
        store, towns = self._dataset.store, self._towns
        countries = {country for country, _, _ in towns if country}
        regions = {region for _, region, _ in towns if region}
        cities = {city for _, _, listed in towns for city in listed if city}
        labelled = [
            *((name, "city", name) for name in cities),
            *((name, "venue", name) for name in search.venues(store)),
            *((name, "country", code) for code in countries for name in (code, country_name(code))),
            *((name, "region", region) for region in regions for name in _region_names(region)),
        ]
        return [(f" {place_key(label)} ", facet, value) for label, facet, value in labelled]

    @cached_property
    def _tags(self) -> list[Entry]:
        """Tags, also by their former names, and choices such as violations."""
        renames = Renames.load(self._dataset.store)
        labelled = [
            (label, f"field.{field.name}", term)
            for codebook in self._dataset.all_codebooks.values()
            for field in codebook.fields
            for label, term in self._labels(field, renames)
        ]
        return [(f" {fold(label)} ", facet, term) for label, facet, term in labelled]

    def _labels(self, field: Field, renames: Renames) -> Iterator[tuple[str, str]]:
        if field.kind.name == "tags":
            for name in (*sorted(term_counts(self._dataset.store, field.name)), *renames.tags):
                yield name, renames.tag(name)
        for each in (field, *field.fields):
            if each.kind.name in ("choice", "choices"):
                for option in each.kind.options:
                    yield from ((option.label, option.name), (option.name, option.name))

    @cached_property
    def _kinds(self) -> list[Entry]:
        books = self._dataset.all_codebooks.values()
        return [(f" {status} ", "status", status) for status in _STATUSES] + [
            (f" {fold(label)} ", "codebook", book.name)
            for book in books
            for label in (book.name, book.noun)
        ]

    @cached_property
    def _coders(self) -> list[Entry]:
        return [(f" {fold(name)} ", "coder", name) for name in search.coders(self._dataset.store)]


def _narrowed(parts: list[search.AnyOf]) -> list[search.AnyOf]:
    """Indiana is the state and not a town so named; in `New York, NY` the first is the town."""
    areas = [each for each in parts[-1] if each[0] in _AREAS] if parts else []
    if not areas:
        return parts
    # CA is California, as in the data. Canada has its name.
    states = [(facet, value) for facet, value in areas if facet == "region"]
    areas = [each for each in areas if each[0] == "region" or ("region", each[1]) not in states]
    within = [
        [each for each in part if each[0] not in _AREAS] or part if states else part
        for part in parts[:-1]
    ]
    return [*within, areas]


def _region_names(region: str) -> set[str]:
    code = state_code(region)
    return {region, code, state_names()[code]} if code else {region}


def _named(entries: list[Entry], text: str) -> list[tuple[str, str]]:
    whole = f" {fold(text)} "
    return [(facet, value) for label, facet, value in entries if label == whole]


def _having(entries: list[Entry], words: list[str]) -> list[tuple[str, str]]:
    """Each word begins one of the label's. `oh` is too short to be the start of anything."""
    for word in words:
        start = f" {word}" if len(word) >= _SHORTEST_START else f" {word} "
        entries = [entry for entry in entries if start in entry[0]]
    return [(facet, value) for _, facet, value in entries]
