"""Reads a half-typed place: `colum`, `columbus oh`, `statehouse, columbus oh`, `oaxaca, mexico`.

Each way to split the words into venue, town and area is scored. A point is worth ten times
the population, so an exact name or a town near the outlet beats a bigger one elsewhere.
"""

import re
from collections.abc import Iterator
from math import log10

from msgspec.structs import replace

from nightdesk.core.codebook.countries import (
    country_code,
    country_name,
    place_key,
    state_code,
    state_names,
)
from nightdesk.core.codebook.gazetteer import Entry, Gazetteer, region_agrees, region_key
from nightdesk.core.codebook.places import comparable, distance_km, split_location
from nightdesk.core.records import Place

Scored = tuple[float, Place]

_OFFERS = 8
_LONGEST = 300
_EXACT = 3.0
_OTHER_SPELLING = 1.6
_IN_NAMED_AREA = 4.0
_UNKNOWN_TOWN = 7.2
"""A town that the gazetteer lacks, in an area that it has, beats a venue in a village."""
_NEARBY_KM = 200
_SMALL_WORDS = ("of", "the", "and", "at", "in", "on", "for", "de", "la", "del")
_LEVEL_WORD = re.compile(r"(.+) (region|state|province|country)", re.IGNORECASE)


def search(index: Gazetteer, typed: str, near: Place | None) -> list[Place]:
    parts = [part.strip() for part in typed.split(",") if place_key(part)]
    if not parts or len(typed) > _LONGEST:
        return []
    near = near and index.resolve(near)
    scored = sorted(_readings(index, parts, near), key=lambda reading: -reading[0])
    found: dict[tuple[str | None, ...], Place] = {}
    for _, place in scored:
        if len(found) < _OFFERS:
            found.setdefault(comparable(place), place)
    as_typed = split_location(", ".join(parts))
    found.setdefault(comparable(as_typed), as_typed)
    return list(found.values())


def _readings(index: Gazetteer, parts: list[str], near: Place | None) -> Iterator[Scored]:
    yield from _named(index, parts, [], near)
    if len(parts) == 1 and (state := state_code(parts[0])):
        yield _EXACT + 5, Place(region=state, country="US")
    for count in (1, 2):
        if len(parts) > count:
            yield from _named(index, parts[:-count], parts[-count:], near)
            yield from _unlisted(index, parts[:-count], parts[-count:])
    words = parts[-1].split()
    for cut in range(max(1, len(words) - 3), len(words)):
        head, tail = [*parts[:-1], " ".join(words[:cut])], [" ".join(words[cut:])]
        yield from ((score - 0.5, place) for score, place in _named(index, head, tail, near))
        if state_code(tail[0]) or len(tail[0]) > 2:
            yield from ((score - 3, place) for score, place in _unlisted(index, head, tail))


def _named(
    index: Gazetteer, parts: list[str], area_names: list[str], near: Place | None
) -> Iterator[Scored]:
    """Places called by the last of `parts`, or beginning so, that lie in the named areas."""
    name, venue = parts[-1], _capitalised(", ".join(parts[:-1])) or None
    exact = index.lookup(name)
    areas = _areas(index, area_names)
    if asked := _LEVEL_WORD.fullmatch(name):
        level = "country" if asked[2].lower() == "country" else "region"
        exact += [entry for entry in index.lookup(asked[1]) if entry.level == level]
    begun = [] if area_names else index.starting(name)
    for area in areas if area_names else [near] if near and near.country else []:
        begun += index.starting_in(name, area)
    for entry, is_exact in [(e, True) for e in exact] + [(e, False) for e in begun]:
        score = _prominence(entry, exact) + _closeness(entry.place, near)
        if is_exact:
            score += _EXACT if entry.own_name else _OTHER_SPELLING
        if venue and entry.level != "city":
            score = min(score, _UNKNOWN_TOWN) - 1
        elif venue and not is_exact:
            score = min(score, _UNKNOWN_TOWN - 1 + score / 20)
        if area_names and entry.level == "country":
            continue
        if any(_lies_in(entry.place, area) for area in areas):
            score += _IN_NAMED_AREA if is_exact else _IN_NAMED_AREA - 1
        elif area_names and not (is_exact and _area_begins(entry.place, area_names)):
            continue
        elif area_names and entry.own_name and not areas:
            score += 1
        elif area_names:
            score -= 3
        yield score, replace(entry.place, venue=venue)


def _unlisted(index: Gazetteer, parts: list[str], area_names: list[str]) -> Iterator[Scored]:
    """A town or region that the gazetteer lacks, in an area that it has."""
    name, venue = _capitalised(parts[-1]), _capitalised(", ".join(parts[:-1])) or None
    asked = _LEVEL_WORD.fullmatch(name)
    for area in _areas(index, area_names)[:1]:
        score = _UNKNOWN_TOWN + len(area_names) - 1
        if asked and not area.region:
            yield score, replace(area, venue=venue, region=asked[1])
        elif not index.town(replace(area, city=name)):
            yield score, replace(area, venue=venue, city=name)


def _areas(index: Gazetteer, names: list[str]) -> list[Place]:
    """What `oh`, `mexico` or `oaxaca, mexico` can stand for."""
    if not names:
        return []
    country = country_code(names[-1])
    state = state_code(names[0])
    areas = [Place(region=state, country="US")] if state else []
    if len(names) == 1 and country:
        areas.append(Place(country=country))
    areas += [e.place for e in index.lookup(region_key(names[0])) if e.level == "region"][:3]
    if len(names) == 2:
        areas = [area for area in areas if area.country == country]
    return list(dict.fromkeys(areas))


def _lies_in(place: Place, area: Place) -> bool:
    if place.country != area.country or (area.region and not place.city):
        return False
    return region_agrees(area, place)


def _area_begins(place: Place, names: list[str]) -> bool:
    """Whether the area, still being typed, could become this place's region or country."""
    region = [place.region] if place.region and place.city else []
    if region and place.country == "US":
        region.append(state_names().get(region[0], ""))
    country = [country_name(place.country or "")]
    choices = [region + country] if len(names) == 1 else [region, country]
    return all(
        any(place_key(choice).startswith(place_key(name)) for choice in among)
        for name, among in zip(names, choices, strict=True)
    )


def _prominence(entry: Entry, namesakes: list[Entry]) -> float:
    """Its size; but New York, Lagos and Singapore mean the city before the area around it."""
    population = entry.population
    if entry.level != "city" and entry in namesakes:
        for other in namesakes:
            town, area = other.place, entry.place
            is_seat = area.region and area.country != "US" and town.region == area.region
            is_major = other.population > 500_000 and other.own_name
            if town.city and town.country == area.country and (is_seat or is_major):
                return min(log10(population + 100), log10(other.population + 100) - 1.5)
    return log10(population + 100) - (0.5 if entry.level == "region" else 0)


def _closeness(place: Place, near: Place | None) -> float:
    if near is None or place.country != near.country:
        return 0.0
    distance = distance_km(place, near)
    nearby = 0.0 if distance is None else 2.5 * max(0.0, 1 - distance / _NEARBY_KM)
    same_region = near.region and place.city and region_agrees(near, place)
    return 1.0 + max(nearby, 1.5 if same_region else 0.0) + (0.5 if same_region else 0.0)


def _capitalised(text: str) -> str:
    """Coders skip the Shift key. Text with a capital in it was meant that way."""
    if not text.islower():
        return text
    return " ".join(
        word if position and word in _SMALL_WORDS else word[0].upper() + word[1:]
        for position, word in enumerate(text.split())
    )
