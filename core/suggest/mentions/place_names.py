"""Demonyms, landmarks, districts and capitals: names of places that the gazetteer lacks."""

import tomllib
from collections import defaultdict
from functools import cache
from importlib.resources import files
from typing import Any

from nightdesk.core.places.areas import place_key
from nightdesk.core.places.gazetteer import gazetteer
from nightdesk.core.places.locations import split_location
from nightdesk.core.records import Place


def country_of_demonym(name: str) -> str | None:
    """`NG` for "Nigerian" or "Nigerians"."""
    key = place_key(name)
    return _demonyms().get(key) or _demonyms().get(key.removesuffix("s"))


def town_of_landmark(name: str) -> Place | None:
    location = _landmarks().get(place_key(name))
    return gazetteer().town(split_location(location)) if location else None


def cities_with_district(name: str) -> list[Place]:
    locations = _districts().get(place_key(name), ())
    return [town for each in locations if (town := gazetteer().town(split_location(each)))]


def capital_of_state(code: str) -> Place | None:
    city = _by_code("state_capitals").get(code)
    return gazetteer().town(Place(city=city, region=code, country="US")) if city else None


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("place_names.toml").read_text("utf-8"))


@cache
def _by_code(table: str) -> dict[str, str]:
    return dict(entry.strip().split(" ", 1) for entry in _tables()[table].split(";"))


@cache
def _demonyms() -> dict[str, str]:
    return _by_name(_by_code("demonyms"))


@cache
def _landmarks() -> dict[str, str]:
    return _by_name(_tables()["landmarks"])


@cache
def _districts() -> dict[str, list[str]]:
    cities = defaultdict(list)
    for city, names in _tables()["districts"].items():
        for name in names.split(","):
            cities[place_key(name)].append(city)
    return dict(cities)


def _by_name(lists: dict[str, str]) -> dict[str, str]:
    return {place_key(name): owner for owner, names in lists.items() for name in names.split(",")}
