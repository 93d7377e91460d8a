"""The places, tags and coders that the events have, to be found by part of a name."""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import chain
from typing import get_args

from nightdesk.core.codebook import ChoiceKind, ChoicesKind, Field, Label, TagsKind
from nightdesk.core.dataset import Dataset
from nightdesk.core.dataset.facets import Facet
from nightdesk.core.dataset.matching import Spellings
from nightdesk.core.dataset.renames import Renames
from nightdesk.core.errors import NightdeskError
from nightdesk.core.places.areas import (
    country_code,
    country_name,
    place_key,
    region_name,
    state_code,
    state_names,
)
from nightdesk.core.places.gazetteer import gazetteer
from nightdesk.core.records import CASE_STATES, Verdict
from nightdesk.core.store import search
from nightdesk.core.store.exports import every_coder
from nightdesk.core.store.people import is_person, surviving_code
from nightdesk.core.store.tags import term_counts
from nightdesk.core.text import fold

KnownName = tuple[str, str, str]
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
        self.victims = lru_cache(maxsize=64)(self._victims)

    def anywhere(self, text: str) -> search.AnyOf:
        """What a bare word or phrase may mean."""
        found = _having(self._places, [place_key(text)])
        found += _having(self._tags + self._kinds, [_ENDING.sub("", fold(text))])
        people = [("person", code) for code in self.victims(text)]
        return found + _named(self._coders, text) + people

    def tag(self, text: str, slips: list[str], *, whole: bool = False) -> search.AnyOf:
        """A whole name wins over those that merely contain it. An unused tag is no slip."""
        found = _meant(self._tags, text, whole=whole)
        fields = (field for book in self._dataset.all_codebooks.values() for field in book.fields)
        known = (name for f in fields if isinstance(f.kind, TagsKind) for name in f.kind.known)
        if not found and not _meant([(f" {fold(n)} ", "", n) for n in known], text, whole=whole):
            slips.append(f"There is no tag “{text}”." + " Give its whole name." * whole)
        return found

    def coder(self, text: str, slips: list[str], *, whole: bool = False) -> search.AnyOf:
        """Also one who has found no event yet."""
        if found := _named(self._coders, text):
            return found
        names = self._every_coder
        found = _meant([(f" {fold(name)} ", "coder", name) for name in names], text, whole=whole)
        if not found:
            choices = ", ".join(names[:20]) or "nobody yet"
            slips.append(f"There is no coder “{text}”. Choose from: {choices}.")
        return found

    def _victims(self, text: str) -> list[str]:
        """The codes of the people with that name, or that code."""
        if is_person(self._dataset.store, text):
            return [surviving_code(self._dataset.store, text)]
        return self._spellings.codes_for(text)

    def state(self, text: str) -> tuple[str, str] | None:
        """What `is:` means by a word, such as the status `held` or the verdict `verified`."""
        meant = set(_meant(self._states, text))
        return meant.pop() if len(meant) == 1 else None

    def states(self) -> list[str]:
        return list(dict.fromkeys(value for _, _, value in self._states))

    def place(self, text: str, slips: list[str], *, whole: bool = False) -> list[search.AnyOf]:
        """An event has to lie in each part. A real place where nothing has happened is no slip."""
        spelled: str | None = text
        if whole and not _COUNTRY.fullmatch(text):
            named = [self._whole_place(part) for part in text.split(",") if part.strip()]
            spelled = ", ".join(filter(None, named)) if all(named) else None
        parts = self._place_parts(spelled, one_town=whole) if spelled else []
        if parts and all(parts):
            return parts
        if not self._is_real(text):
            slips.append(
                f"There is no place “{text}”. Write it like Columbus, OH or Oaxaca, Mexico."
            )
        return [[]]

    def _is_real(self, text: str) -> bool:
        def is_known(name: str) -> bool:
            is_area = state_code(name) or country_code(name)
            return bool(is_area or self._whole_place(name) or gazetteer().lookup(name))

        return any(all(map(is_known, parts)) for parts in [text.split(","), *_halves(text)])

    def _place_parts(self, text: str, *, one_town: bool) -> list[search.AnyOf]:
        """An error if the events have two areas of that name; with `one_town`, or two towns."""
        if (country := _COUNTRY.fullmatch(text)) and (code := country_code(country[1])):
            return [[("country", code)]]
        if named := _named(self._areas, place_key(text)) * ("," not in text):
            parts = _narrowed([named])  # with no need to read every town and venue
        else:
            parts = _narrowed([each for part in text.split(",") for each in self._place(part)])
        is_named = named or (len(parts) == 1 and _named(self._places, place_key(text)))
        named = list(parts[0]) if is_named else []
        meanings = self._meanings([each for each in named if one_town or each[0] in _AREAS])
        if len(meanings) > 1:
            choices = " or ".join(f"“{each}”" for each in meanings[:_MEANINGS_SHOWN])
            raise NightdeskError(f"“{text}” could be {choices}. Give the one that you mean.")
        return parts

    def _whole_place(self, text: str) -> str | None:
        """`columbus oh` as `columbus, oh`; None unless each part is a whole town or area."""
        for parts in _halves(text):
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

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self._dataset.store)

    @cached_property
    def _towns(self) -> list[tuple[str | None, str | None, list[str | None]]]:
        return search.towns(self._dataset.store)

    @cached_property
    def _areas(self) -> list[KnownName]:
        countries = {country for country, _, _ in self._towns if country}
        regions = {region for _, region, _ in self._towns if region}
        labelled = [
            *((name, "country", code) for code in countries for name in (code, country_name(code))),
            *((name, "region", region) for region in regions for name in _region_names(region)),
        ]
        return [(f" {place_key(label)} ", facet, value) for label, facet, value in labelled]

    @cached_property
    def _places(self) -> list[KnownName]:
        cities = {city for _, _, listed in self._towns for city in listed if city}
        named = {"city": cities, "venue": search.venues(self._dataset.store)}
        entries = [(f" {place_key(n)} ", facet, n) for facet, names in named.items() for n in names]
        return entries + self._areas

    @cached_property
    def _tags(self) -> list[KnownName]:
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
        if isinstance(field.kind, TagsKind):
            for name in (*sorted(term_counts(self._dataset.store, field.name)), *renames.tags):
                yield name, renames.tag(name)
        for each in (field, *field.fields):
            if type(each.kind) in (ChoiceKind, ChoicesKind):
                for option in each.kind.options:
                    yield from ((option.label, option.name), (option.name, option.name))

    @cached_property
    def _kinds(self) -> list[KnownName]:
        books = self._dataset.all_codebooks.values()
        return [(f" {status} ", "status", status) for status in _STATUSES] + [
            (f" {fold(label)} ", "codebook", book.name)
            for book in books
            for label in (book.name, book.noun)
        ]

    @cached_property
    def _states(self) -> list[KnownName]:
        more = {"verdict": get_args(Verdict), "case": CASE_STATES}
        return self._kinds + [(f" {w} ", facet, w) for facet, words in more.items() for w in words]

    @cached_property
    def _coders(self) -> list[KnownName]:
        return [(f" {fold(name)} ", "coder", name) for name in search.coders(self._dataset.store)]

    @cached_property
    def _every_coder(self) -> list[str]:
        """It reads every review."""
        return every_coder(self._dataset.store)


def labels_like(
    facet: Facet, text: str, slips: list[str], *, whole: bool
) -> Callable[[Label], bool]:
    """A test of a field's labels. Of its options, a whole name wins over the start of one."""
    show, options = facet.part.show, facet.field.kind.options if facet.field else ()
    listed = [(f" {fold(n)} ", "", o.label) for o in options for n in (o.name, o.label)]
    if listed:
        found = _meant(listed, text, whole=whole) or _meant(
            listed, _ENDING.sub("", text), whole=whole
        )
        if not (meant := {label for _, label in found}):
            choices = ", ".join(option.label for option in options)
            slips.append(f"There is no {facet.part.name} “{text}”. Choose from: {choices}.")
        return lambda label: show(label) in meant
    is_area = facet.part.stored in _AREAS  # or Virginia would take in West Virginia

    def is_like(label: Label) -> bool:
        names = [(f" {place_key(name)} ", "", name) for name in {str(label), show(label)}]
        return bool(_meant(names, wanted, whole=whole or is_area))

    wanted = place_key(text)
    return is_like


def place_in_words(parts: list[search.AnyOf]) -> str | None:
    """As the events spell it; None if a part stands for several names."""
    shown: dict[str, Callable[[str], str]] = {"country": country_name, "region": region_name}
    names = [{shown.get(facet, str)(value) for facet, value in part} for part in parts]
    return ", ".join(chain(*names)) if all(len(each) == 1 for each in names) else None


def _halves(text: str) -> list[list[str]]:
    """The words as one name, and then each way to cut them into two."""
    words = text.replace(",", " ").split()
    cuts = ((" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(len(words)))
    return [list(filter(None, halves)) for halves in cuts]


def _meant(entries: list[KnownName], text: str, *, whole: bool = False) -> list[tuple[str, str]]:
    words = fold(text).split()
    return _named(entries, text) or (_having(entries, words) if words and not whole else [])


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


def _named(entries: list[KnownName], text: str) -> list[tuple[str, str]]:
    whole = f" {fold(text)} "
    return [(facet, value) for label, facet, value in entries if label == whole]


def _having(entries: list[KnownName], words: list[str]) -> list[tuple[str, str]]:
    """Each word begins one of the label's. `oh` is too short to be the start of anything."""
    for word in words:
        start = f" {word}" if len(word) >= _SHORTEST_START else f" {word} "
        entries = [entry for entry in entries if start in entry[0]]
    return [(facet, value) for _, facet, value in entries]
