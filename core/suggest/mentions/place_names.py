"""Finds the words that name places, with everything that each could mean.

place_names.toml adds what the gazetteer lacks: demonyms, landmarks, districts and capitals.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from nightdesk.core.places.areas import (
    country_code,
    country_name,
    place_key,
    region_key,
    state_code,
)
from nightdesk.core.places.gazetteer import KnownPlace, gazetteer
from nightdesk.core.places.locations import split_location
from nightdesk.core.records import Place, Record, Span
from nightdesk.core.suggest.reading.reader import ArticleReading, Entity

Form = Literal["name", "dateline", "demonym", "landmark", "within", "statehouse"]
"""Dayton; DAYTON (AP) —; Nigerian; Times Square; Dayton Police Department; the state Capitol."""


_DATELINE = re.compile(
    r"(?P<town>[A-Z][\w.'’]*(?:[ -][A-Z][\w.'’]*){0,3})(?:, ?(?P<area>[A-Z][\w. ]{1,24}?))?"
    r"(?:, [A-Z][a-z]+\.? [0-9]{1,2})?(?: ?\([\w /.-]{2,30}\)| ?[—–―•]| --?|(?<=[A-Z]{3}):)"
)
_DATELINE_SENTENCES = 8
"""Captions and bylines may come first."""
_AREA_AFTER = re.compile(
    r",? (D\.? ?C\b\.?)|, ((?:[A-Z]\. ?[A-Z][a-z]?\.|[A-Z][a-z]+ [A-Z][a-z]+|[A-Z][A-Za-z]+\.?))"
)
_REGION_AFTER = re.compile(
    r" (?:[Ss]tate|[Pp]rovince|region|[Gg]overnorate|Gov\.|[Gg]overnor)(?!\w)"
)
_REGION_BEFORE = re.compile(r"(?:state|province|region|department|governor|upstate)(?: of)? $")
_INSTITUTION = re.compile(
    r"(?:(?:University|City|Port) of (?:[\w ]+(?:, | at |-))?|UC[ -]|[Dd]owntown )(?P<after>.+)"
    r"|(?P<before>.+?) (?:Police|City|High|Public|Unified|Town|Fire|International|Metro\w*|State"
    r"|Convention|Community|Municipal|School|University|College|Airport|Teachers|Mayor|Education|Commons|Coliseum|Civic)\b.*"
)
_WELL_KNOWN = 200_000
"""A town's other spellings count only from this size: small ones have too many odd ones."""
_NO_TOWN = re.compile(
    r".|north|south|east|west|central|africa|asia|europe|earth|capit[ao]l|mall|city|cent(?:er|re)"
    r"|union|university|college|downtown|midwest|congress|senate|house|street|square|park|gulf"
    r"|plaza|metro|pacific|atlantic|hill|state|(?:west|east) coast|bay area|middle east",
    re.IGNORECASE,
)
_SITE = re.compile(r"\b(?:County|University|College|School|Center|Airport|Capitol|Square|Street)\b")
_CITY_STATES = ("HK", "MO", "SG")


class SpottedPlace(Record, frozen=True):
    """Words that name a place, before one of their meanings is chosen."""

    name: str
    span: Span
    sentence: int
    form: Form
    meanings: tuple[KnownPlace, ...]
    entity: int | None = None


def spot_places(reading: ArticleReading) -> list[SpottedPlace]:
    """In reading order, the title's first."""
    dateline = _dateline(reading)
    named_as_places = {entity.text for entity in reading.entities if entity.label == "LOC"}
    if dateline:
        named_as_places.add(dateline.name)
    spotted = [dateline] if dateline else []
    numbered = [(None, each) for each in reading.title_entities] + list(enumerate(reading.entities))
    for number, entity in numbered:
        text = reading.article.title if number is None else reading.text
        if dateline and number is not None and _starts_inside(entity.span, dateline.span):
            continue
        is_place = entity.label == "LOC" or entity.text in named_as_places
        for name, form, meanings in _interpretations(entity, is_place, text):
            if meanings:
                spotted.append(
                    SpottedPlace(name, entity.span, entity.sentence, form, meanings, number)
                )
                break
    return sorted(spotted, key=lambda each: (each.sentence, each.span.start))


def cities_with_district(name: str) -> list[Place]:
    locations = _districts().get(place_key(name), ())
    return [town for each in locations if (town := gazetteer().town(split_location(each)))]


def capital_of_state(code: str) -> Place | None:
    city = _by_code("state_capitals").get(code)
    return gazetteer().town(Place(city=city, region=code, country="US")) if city else None


def _starts_inside(span: Span, outer: Span) -> bool:
    return outer.start <= span.start < outer.end


def _dateline(reading: ArticleReading) -> SpottedPlace | None:
    for number, sentence in enumerate(reading.sentences[:_DATELINE_SENTENCES]):
        if found := _DATELINE.match(reading.text, sentence.span.start):
            name = found["town"].title() if found["town"].isupper() else found["town"]
            if meanings := _in_area(name, found["area"]) or _meanings(name):
                span = Span(found.start(), max(found.end("town"), found.end("area")))
                return SpottedPlace(name, span, number, "dateline", meanings)
    return None


def _interpretations(
    entity: Entity, is_place: bool, text: str
) -> Iterator[tuple[str, Form, tuple[KnownPlace, ...]]]:
    """The ways to read a name, likeliest first."""
    name = re.sub(r"^[Tt]he |[’']s?$", "", entity.text)
    after = _AREA_AFTER.match(text, entity.span.end)
    area = after and (after[1] or after[2])
    before = text[max(0, entity.span.start - 20) : entity.span.start]
    landmark = _town_of_landmark(name)
    if entity.label == "MISC" and (country := _country_of_demonym(name)):
        yield name, "demonym", (KnownPlace(Place(country=country), "country", 0),)
    if is_place and not (landmark and area and state_code(area) == landmark.region):
        yield name, "name", _in_area(name, area)
    if landmark and entity.label != "PER":
        yield name, "landmark", _meanings_in(landmark)
    if is_place:
        if before.endswith(", ") and _ends_address(name, text, entity):
            yield name, "name", _state(name)
        if _REGION_AFTER.match(text, entity.span.end) or _REGION_BEFORE.search(before):
            yield name, "name", tuple(each for each in _meanings(name) if each.level == "region")
        yield name, "name", _meanings(name)
    if entity.label in ("ORG", "LOC") and (inner := _INSTITUTION.fullmatch(name)):
        name = inner["after"] or inner["before"]
        yield name, "within", _meanings(name)
    elif entity.label in ("ORG", "MISC") and country_code(name) and len(name) > 2:
        yield name, "within", _meanings(name)


def _ends_address(state: str, text: str, entity: Entity) -> bool:
    """It is a state in "Olympia, Washington", and a town in "Boston, Washington and Miami"."""
    words = text[max(0, entity.span.start - 40) : entity.span.start - 2].split()[-3:]
    return any(_towns_in(" ".join(words[n:]), state) for n in range(len(words)))


def _meanings(name: str) -> tuple[KnownPlace, ...]:
    if _NO_TOWN.fullmatch(name):
        return ()
    if name in ("US", "UK") and (country := country_code(name)):
        return (KnownPlace(Place(country=country), "country", 0),)
    found = gazetteer().lookup(name) or gazetteer().lookup(name.replace(".", ""))
    if not found and not name.endswith("County"):
        found = [each for each in gazetteer().lookup(region_key(name)) if each.level == "region"]
    return tuple(
        _whole_city(each)
        for each in found or _state(name)
        if each.own_name or each.level != "city" or each.population >= _WELL_KNOWN
    )


def _state(name: str) -> tuple[KnownPlace, ...]:
    state = state_code(name)
    return (KnownPlace(Place(region=state, country="US"), "region", 0),) if state else ()


def _whole_city(entry: KnownPlace) -> KnownPlace:
    """Hong Kong is a town, and so is no district of it."""
    if entry.place.country not in _CITY_STATES:
        return entry
    towns = gazetteer().lookup(country_name(entry.place.country))
    return next((town for town in towns if town.level == "city"), entry)


def _meanings_in(town: Place) -> tuple[KnownPlace, ...]:
    return tuple(each for each in gazetteer().lookup(town.city or "") if each.place == town)


def _in_area(name: str, area: str | None) -> tuple[KnownPlace, ...]:
    """The town in "Norton, Ohio". One too small for the gazetteer is kept as written."""
    if not area:
        return ()
    if towns := _towns_in(name, area) or _towns_in(name, area.split()[0]):
        return towns
    state = state_code(area)
    country = "US" if state else country_code(area.rstrip("."))
    is_known = any(each.population > 50_000 or each.level != "city" for each in _meanings(name))
    if country and not is_known and not _SITE.search(name) and not _NO_TOWN.fullmatch(name):
        return (KnownPlace(Place(city=name, region=state, country=country), "city", 0),)
    return ()


def _towns_in(name: str, area: str) -> tuple[KnownPlace, ...]:
    state, country = state_code(area), country_code(area.rstrip("."))
    return tuple(
        _whole_city(each)
        for each in gazetteer().lookup(name)
        if each.level == "city"
        and (each.own_name or not (state_code(name) or country_code(name)))
        and (
            (each.place.region, each.place.country) == (state, "US")
            or each.place.country == country
        )
    )


def _country_of_demonym(name: str) -> str | None:
    """`NG` for "Nigerian" or "Nigerians"."""
    key = place_key(name)
    return _demonyms().get(key) or _demonyms().get(key.removesuffix("s"))


def _town_of_landmark(name: str) -> Place | None:
    location = _landmarks().get(place_key(name))
    return gazetteer().town(split_location(location)) if location else None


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
