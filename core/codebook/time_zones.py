"""The time zone of an outlet's town, which decides the day that a time stamp falls on."""

from collections import Counter
from functools import lru_cache
from zoneinfo import ZoneInfo

from nightdesk.core.codebook.gazetteer import gazetteer, region_key
from nightdesk.core.codebook.places import split_location
from nightdesk.core.records import Place

Zones = tuple[ZoneInfo, ...]

_LEAST_SHARE = 0.05
"""A zone counts if this many of the people who could be meant live in it."""


@lru_cache(maxsize=4096)
def zones_of(town: str | None) -> Zones:
    """The zones that a town may be in: one for "Dayton, OH", and several for "Springfield".

    A town that the gazetteer lacks takes those of its region or country.
    """
    people: Counter[str] = Counter()
    for place in _places_meant(split_location(town)) if town else []:
        people.update(dict(gazetteer().time_zones(place)))
    least = _LEAST_SHARE * people.total()
    return tuple(ZoneInfo(zone) for zone, count in people.most_common() if count >= least)


def _places_meant(place: Place) -> list[Place]:
    if not place.country:
        entries = gazetteer().lookup(place.city or "")
        return [e.place for e in entries if e.own_name] or [e.place for e in entries]
    if town := gazetteer().town(place):
        return [town]
    if place.country == "US" or not place.region:
        return [Place(region=place.region, country=place.country)]
    regions = [
        entry.place
        for entry in gazetteer().lookup(region_key(place.region))
        if entry.level == "region" and entry.population and entry.place.country == place.country
    ]
    return regions or [Place(country=place.country)]
