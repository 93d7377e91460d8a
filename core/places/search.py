"""Reads a half-typed place: `colum`, `columbus oh`, `statehouse, columbus oh`, `oaxaca, mexico`.

Each way to split the words into venue, town and area is scored. A point is worth ten times
the population, so an exact name or a town near the outlet beats a bigger one elsewhere.
"""

import re
from collections.abc import Iterator
from math import log10

from msgspec.structs import replace

from nightdesk.core.places.areas import (
    country_code,
    country_name,
    place_key,
    region_agrees,
    region_key,
    state_code,
    state_names,
    wide_area,
)
from nightdesk.core.places.gazetteer import WELL_KNOWN, Gazetteer, KnownPlace, gazetteer
from nightdesk.core.places.locations import distance_km, format_location, is_address, split_location
from nightdesk.core.records import Place

Scored = tuple[float, Place]

_OFFERS = 8
_EXACT = 3.0
_OTHER_SPELLING = 1.3
_IN_NAMED_AREA = 4.0
_UNKNOWN_TOWN = 7.2
"""A town that the gazetteer lacks, in an area that it has, beats a venue in a village."""
_STATE_CODE = 8.0
_NEARBY_KM = 200
_SMALL_WORDS = ("of", "the", "and", "at", "in", "on", "for", "de", "la", "del")
_LEVEL_WORD = re.compile(r"(.+) \(?(region|state|province|country)\)?", re.IGNORECASE)


def search_places(typed: str, near: Place | None = None) -> list[Place]:
    """What a coder may mean, best first. Text that the gazetteer lacks comes last, as typed."""
    index = gazetteer()
    parts = [part.strip() for part in typed.split(",") if place_key(part)]
    if not parts:
        return []
    near = near and index.resolve(near)
    scored = sorted(_readings(index, parts, near), key=lambda reading: -reading[0])
    found: dict[tuple[str | None, str], Place] = {}
    for _, place in scored:
        if len(found) < _OFFERS:
            found.setdefault(_as_seen(place), place)
    as_typed = split_location(", ".join(parts))
    if not (as_typed.country and index.town(as_typed) and found):
        found.setdefault(_as_seen(as_typed), as_typed)
    return list(found.values())


def _as_seen(place: Place) -> tuple[str | None, str]:
    """Two offers that read the same are one too many."""
    return place.country, place_key(format_location(place))


def _readings(index: Gazetteer, parts: list[str], near: Place | None) -> Iterator[Scored]:
    yield from _named(index, parts, [], near)
    if len(parts) == 1 and (state := state_code(parts[0])):
        yield _STATE_CODE, Place(region=state, country="US")
    for count in (1, 2):
        if len(parts) > count:
            yield from _named(index, parts[:-count], parts[-count:], near)
            yield from _unlisted(index, parts[:-count], parts[-count:])
    if not any(entry.own_name for entry in index.lookup(parts[-1])):
        yield from _without_commas(index, parts, near)


def _without_commas(index: Gazetteer, parts: list[str], near: Place | None) -> Iterator[Scored]:
    """`columbus oh`, and `statehouse columbus oh`."""
    for head, area in _cuts(parts[-1]):
        before = [*parts[:-1], head]
        yield from _less(0.5, _named(index, before, [area], near))
        if state_code(area) or len(area) > 2:
            yield from _less(3, _unlisted(index, before, [area]))
        for venue, town in _cuts(head) if len(parts) == 1 and _areas(index, [area]) else ():
            if index.lookup(town):
                yield from _less(3, _named(index, [venue, town], [area], near))


def _cuts(text: str) -> list[tuple[str, str]]:
    """The ways to take one to three words off the end."""
    words = text.split()
    cuts = range(max(1, len(words) - 3), len(words))
    pairs = [(" ".join(words[:cut]), " ".join(words[cut:])) for cut in cuts]
    return [pair for pair in pairs if all(map(place_key, pair))]


def _less(points: float, readings: Iterator[Scored]) -> Iterator[Scored]:
    return ((score - points, place) for score, place in readings)


def _named(
    index: Gazetteer, parts: list[str], area_names: list[str], near: Place | None
) -> Iterator[Scored]:
    """Places that the last of `parts` may name, in the named areas; the rest is the venue."""
    name, venue = parts[-1], capitalised(", ".join(parts[:-1])) or None
    areas = _areas(index, area_names)
    exact = _called(index, name, anywhere=not areas)
    homes = areas if area_names else [near] if near and near.country else []
    guessed = _guessed(index, name, homes, anywhere=not area_names, slips=not exact)
    # "Jackson, IL" is a town that the gazetteer lacks, rather than half of Jacksonville.
    is_whole = name[0].isupper() or any(entry.own_name for entry in exact)
    names_an_area = venue and not area_names and _areas(index, [name])
    for entry, is_exact in [(e, True) for e in exact] + [(e, False) for e in guessed]:
        fit = _fit(entry, is_exact, areas, area_names)
        if fit is None:
            continue
        score = fit + _prominence(entry, exact) + _closeness(entry.place, near)
        is_doubtful = (
            (venue and entry.level != "city")
            or (not is_exact and (venue or (area_names and is_whole)))
            or (names_an_area and not _is_major(entry))
        )
        if is_doubtful:
            score = min(score, _UNKNOWN_TOWN - 1 + score / 20)
        yield score, replace(entry.place, venue=venue)


def _called(index: Gazetteer, name: str, anywhere: bool) -> list[KnownPlace]:
    """A small town's other spellings count only in a named area: Kashmir is not Cashmere, WA."""
    entries = index.lookup(name)
    if anywhere:
        entries = [e for e in entries if e.own_name or e.population >= WELL_KNOWN]
    if asked := _LEVEL_WORD.fullmatch(name):
        entries = [] if name.endswith(")") else entries
        level = "country" if asked[2].lower() == "country" else "region"
        entries += [entry for entry in index.lookup(asked[1]) if entry.level == level]
    # An area with no one country comes first, then with each that has no region so called.
    with_own = {entry.place.country for entry in entries if entry.level == "region"}
    return entries + [
        replace(entry, place=place, population=entry.population // 2)
        for entry in entries
        for place in _in_each_country(entry.place)
        if place.country not in with_own
    ]


def _in_each_country(area: Place) -> list[Place]:
    wide = None if area.country else wide_area(area.region)
    return [replace(area, country=country) for country in wide.countries] if wide else []


def _guessed(
    index: Gazetteer, name: str, homes: list[Place], anywhere: bool, slips: bool
) -> list[KnownPlace]:
    """Places whose name begins so; failing those, towns one slip of the finger away."""

    def starting(letters: str) -> list[KnownPlace]:
        at_home = [entry for home in homes for entry in index.starting_in(letters, home)]
        return at_home + (index.starting(letters) if anywhere else [])

    if (begun := starting(name)) or not slips or len(name) < 6:
        return begun
    from rapidfuzz.distance import OSA

    key = place_key(name)
    return [e for e in starting(key[:3]) if OSA.distance(key, place_key(e.place.city or "")) == 1]


def _fit(
    entry: KnownPlace, is_exact: bool, areas: list[Place], area_names: list[str]
) -> float | None:
    """How well the entry answers what was typed; None if it lies outside the named area."""
    if is_exact:
        points = _EXACT if entry.own_name else _OTHER_SPELLING
    else:
        points = -2.0 if entry.level == "country" else -1.0 if area_names else 0.0
    if not area_names:
        return points
    if entry.level == "country":
        return None
    if any(_lies_in(entry.place, area) for area in areas):
        # CA is California before it is Canada.
        is_second = entry.place.country != areas[0].country and len(area_names[-1]) == 2
        return points if is_second else points + _IN_NAMED_AREA
    if is_exact and _area_begins(entry.place, area_names):
        return points + (1 if entry.own_name and not areas else -3)
    return None


def _is_major(entry: KnownPlace) -> bool:
    return entry.own_name and entry.population > 500_000


def _unlisted(index: Gazetteer, parts: list[str], area_names: list[str]) -> Iterator[Scored]:
    """A town or region that the gazetteer lacks, in an area that it has."""
    name, venue = capitalised(parts[-1]), capitalised(", ".join(parts[:-1])) or None
    asked = _LEVEL_WORD.fullmatch(name)
    if area_names[-1].endswith(")"):  # "Capitol, Ohio (state)" has no town
        return
    areas = _areas(index, area_names)[: 1 if len(area_names[-1]) == 2 else None]
    if not areas or any(index.town(replace(area, city=name)) for area in areas):
        return
    score = _UNKNOWN_TOWN + len(area_names) - 1
    if asked and not areas[0].region:
        yield score, replace(areas[0], venue=venue, region=asked[1])
    elif is_address(name):
        yield score, replace(areas[0], venue=capitalised(", ".join(parts)))
    elif not wide_area(name, areas[0].country):
        yield score, replace(areas[0], venue=venue, city=name)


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
    areas += [each for area in areas for each in _in_each_country(area)]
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


def _prominence(entry: KnownPlace, namesakes: list[KnownPlace]) -> float:
    """Its size; but New York, Lagos and Singapore mean the city before the area around it."""
    population = entry.population
    if entry.level != "city" and entry in namesakes:
        for other in namesakes:
            town, area = other.place, entry.place
            is_seat = area.region and area.country != "US" and other.population >= WELL_KNOWN
            if town.city and town.country == area.country and (is_seat or _is_major(other)):
                behind = 0.3 if other.own_name else _EXACT - _OTHER_SPELLING + 0.3
                return min(log10(population + 100), log10(other.population + 100) - behind)
    return log10(population + 100) - (0.5 if entry.level == "region" else 0)


def _closeness(place: Place, near: Place | None) -> float:
    if near is None or place.country != near.country:
        return 0.0
    distance = distance_km(place, near)
    nearby = 0.0 if distance is None else 2.5 * max(0.0, 1 - distance / _NEARBY_KM)
    same_region = near.region and place.city and region_agrees(near, place)
    return 1.0 + max(nearby, 1.5 if same_region else 0.0) + (0.5 if same_region else 0.0)


def capitalised(text: str) -> str:
    """Coders skip the Shift key. Text with a capital in it was meant that way."""
    if not text.islower():
        return text
    return " ".join(
        word if position and word in _SMALL_WORDS else word[0].upper() + word[1:]
        for position, word in enumerate(text.split())
    )
