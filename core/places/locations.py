"""A place as one line of text, such as "Statehouse, Columbus, OH", and how two places compare."""

import re
from functools import lru_cache
from math import asin, cos, radians, sin, sqrt

from msgspec.structs import replace

from nightdesk.core.places.areas import (
    country_code,
    country_name,
    place_key,
    region_key,
    region_of,
    state_code,
    state_names,
    wide_area,
)
from nightdesk.core.places.gazetteer import gazetteer
from nightdesk.core.records import Place
from nightdesk.core.text import clean_line, fold

_EARTH_DIAMETER_KM = 12_742
_ADDRESS = re.compile(
    r"\d|\b(?:street|st$|road|rd|avenue|ave|boulevard|blvd|lane|drive|highway|square|apartment|flat"
    r"|home|house|office|calle|avenida|carrera|camino|rua|rue|plaza|jalan|ulitsa|\w*strasse)\b"
)


@lru_cache(maxsize=16_384)
def parse_location(text: str) -> Place:
    """Read "Venue, City, ST" or "City, Region, Country", and add the town's region and point."""
    place = with_region(gazetteer().resolve(split_location(clean_line(text))))
    return place if format_location(place) == text else replace(place, written=as_written(text))


def as_written(text: str) -> str:
    """Letter for letter, odd spaces included, unless it holds what a terminal would obey."""
    return (
        text if text.replace("\xa0", "").replace("\u200b", "").isprintable() else clean_line(text)
    )


def split_location(text: str) -> Place:
    """Name the parts between the commas, from the last one, and change no town's spelling."""
    parts = [part.strip() for part in text.split(",") if part.strip()]
    if not parts:
        return Place()
    region, country = state_code(parts[-1]), country_code(parts[-1])
    if region and country and len(parts[-1]) > 2 and len(parts) > 1:  # Georgia
        abroad = gazetteer().town(Place(city=parts[-2], country=country))
        region = None if abroad else region
    if region:
        parts, country = parts[:-1], "US"
    elif country:
        parts.pop()
        if parts and (region := _region_in(parts[-1], country, may_be_town=len(parts) == 1)):
            parts.pop()
        elif len(parts) > 2 and not gazetteer().town(Place(city=parts[-1], country=country)):
            region = parts.pop()
    elif area := wide_area(parts[-1]):
        parts, region, country = parts[:-1], area.name, area.place.country
    if parts and is_address(parts[-1]):
        return Place(", ".join(parts), None, region, country)
    return Place(", ".join(parts[:-1]) or None, parts[-1] if parts else None, region, country)


def is_address(name: str) -> bool:
    """Whether it has a number or a word such as "Street", and is not a town's name all the same."""
    return bool(_ADDRESS.search(fold(name))) and not gazetteer().lookup(name)


def with_region(place: Place) -> Place:
    """The place with its town's region as the gazetteer has it, however it came to be written."""
    if place.country == "US" and place.region:
        return replace(place, region=state_code(place.region) or place.region)
    return gazetteer().with_region(place) if place.city else place


def _region_in(name: str, country: str, may_be_town: bool) -> str | None:
    if country == "US":
        return state_code(name)
    if wide_area(name, country):
        return name
    entries = gazetteer().lookup(name) + gazetteer().lookup(region_key(name))
    levels = {e.level for e in entries if e.place.country == country and e.own_name}
    is_town = may_be_town and gazetteer().town(Place(city=name, country=country))
    return name if "region" in levels and not is_town else None


def format_location(place: Place) -> str:
    """`Statehouse, Columbus, OH`, `Ohio` or `Juchitán, Oaxaca, Mexico`; an import as it came."""
    if place.written is not None:
        return place.written
    state = state_code(place.region) if place.region and place.country == "US" else None
    if state:
        return ", ".join(
            filter(None, (place.venue, place.city, state if place.city else state_names()[state]))
        )
    country = place.country and country_name(place.country)
    return ", ".join(filter(None, (place.venue, place.city, place.region, country)))


def town_of(place: Place) -> Place | None:
    """The place without its venue; None if that leaves nothing."""
    town = replace(place, venue=None, written=None) if place.venue else place
    return town if town.city or town.region or town.country else None


@lru_cache(maxsize=4096)
def comparable(place: Place) -> tuple[str | None, ...]:
    """Country, region, town and venue, each in a form that ignores spelling."""
    city = place.city and place_key(place.city).replace("new york city", "new york")
    return place.country, region_of(place), city, place.venue and place_key(place.venue)


def distance_km(a: Place, b: Place) -> float | None:
    """Along the globe; None unless both have coordinates."""
    if a.latitude is None or a.longitude is None or b.latitude is None or b.longitude is None:
        return None
    north = sin(radians(b.latitude - a.latitude) / 2) ** 2
    east = sin(radians(b.longitude - a.longitude) / 2) ** 2
    chord = north + cos(radians(a.latitude)) * cos(radians(b.latitude)) * east
    return _EARTH_DIAMETER_KM * asin(min(1.0, sqrt(chord)))
