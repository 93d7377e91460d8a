"""Places in an article, each resolved in the light of the others and of the outlet's town."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from math import log10

from nightdesk.core.places.areas import state_code
from nightdesk.core.places.gazetteer import KnownPlace, Level, gazetteer
from nightdesk.core.places.locations import distance_km, split_location
from nightdesk.core.records import Article, Place, Span
from nightdesk.core.suggest.mentions.place_names import (
    Form,
    SpottedPlace,
    capital_of_state,
    cities_with_district,
    spot_places,
)
from nightdesk.core.suggest.reading.reader import TITLE, ArticleReading, Mention


class PlaceMention(Mention, frozen=True):
    name: str
    """As the article spells it."""
    place: Place
    """As the gazetteer spells it, with its region and country."""
    level: Level
    population: int
    form: Form
    entity: int | None = None
    """Its position in `ArticleReading.entities`, if it is one of them."""


Areas = Counter[tuple[str | None, str | None]]
"""How often an article points to each country (with no region) and to each region."""

_STATEHOUSE = re.compile(
    r"\b(?:[Ss]tate ?house|State House|state capital|(?<!U\.S\. )[Cc]apitol(?! Hill))\b"
)
_TOWNS_BEFORE_STATES = ("New York", "Washington")
_NEARBY_KM = 120
_CITY_KM = 40
_WORLD_CITY = 2_000_000
"""A paper that meant Rome, New York would say so."""


def find_places(reading: ArticleReading) -> list[PlaceMention]:
    """In reading order, the title's first."""
    spotted = spot_places(reading)
    home = outlet_town(reading.article)
    chosen = _in_washington_state(spotted, _choose(spotted, home), home)
    mentions = [
        PlaceMention(
            each.span,
            each.sentence,
            each.name,
            entry.place,
            entry.level,
            entry.population,
            each.form,
            each.entity,
        )
        for each, entry in zip(spotted, chosen, strict=True)
    ]
    mentions = _with_districts(reading, mentions, home)
    mentions += _statehouses(reading, mentions, home)
    return sorted(mentions, key=lambda mention: (mention.sentence, mention.span.start))


def outlet_town(article: Article) -> Place | None:
    return gazetteer().town(split_location(article.town)) if article.town else None


def _choose(spotted: Sequence[SpottedPlace], home: Place | None) -> list[KnownPlace]:
    """One meaning for each mention. "Portland, Maine" settles every bare "Portland" too."""
    settled = {
        each.name: each.meanings[0]
        for each in reversed(spotted)
        if len(each.meanings) == 1 and each.meanings[0].level == "city"
    }
    first_guesses = {
        each.name: settled.get(each.name) or _likeliest(each, Areas(), home) for each in spotted
    }
    areas = Areas()
    for entry in first_guesses.values():
        areas.update(_areas(entry))

    def pointed_to_by_others(each: SpottedPlace) -> Areas:
        """Only the areas in question, since a long article points to thousands."""
        rivals = Areas({area: areas[area] for entry in each.meanings for area in _areas(entry)})
        return rivals - _areas(first_guesses[each.name])

    return [
        settled[each.name]
        if len(each.meanings) > 1 and settled.get(each.name) in each.meanings
        else _likeliest(each, pointed_to_by_others(each), home)
        for each in spotted
    ]


def _areas(entry: KnownPlace) -> Areas:
    """A named state or country says more than a town that happens to lie in it."""
    weight = 1 if entry.level == "city" else 2
    return Areas(
        {(entry.place.country, None): weight, (entry.place.country, entry.place.region): weight}
    )


def _likeliest(spotted: SpottedPlace, areas: Areas, home: Place | None) -> KnownPlace:
    def weight(entry: KnownPlace) -> float:
        """In powers of ten of the population."""
        place = entry.place
        total = log10(entry.population + 100) + 2 * entry.own_name
        total += 0.75 * min(2, areas[place.country, None])
        if entry.level == "country":
            return total + 2
        if entry.level == "region":
            is_state = place.country == "US" and spotted.name not in _TOWNS_BEFORE_STATES
            is_also_a_town = any(
                each.level == "city" and each.place.country == place.country
                for each in spotted.meanings
            )
            return total + (3 if is_state else -4 if is_also_a_town else -1)
        total += 0.75 * min(2, areas[place.country, place.region]) if place.region else 0
        total += entry.own_name and entry.population > _WORLD_CITY
        if home and place.country == home.country:
            distance = distance_km(home, place)
            total += 1 + 2 * (place.region == home.region)
            total += distance is not None and distance < _NEARBY_KM
        return total

    return max(spotted.meanings, key=weight)


def _in_washington_state(
    spotted: Sequence[SpottedPlace], chosen: list[KnownPlace], home: Place | None
) -> list[KnownPlace]:
    """A bare "Washington" is the capital, unless the outlet or the first town is in the state."""
    towns = (e.place for e in chosen if e.level == "city" and e.place.city != "Washington")
    setting = home or next(towns, Place())
    if (setting.country, setting.region) != ("US", "WA"):
        return chosen
    return [
        next((m for m in each.meanings if m.level == "region" and m.place.region == "WA"), entry)
        for each, entry in zip(spotted, chosen, strict=True)
    ]


def _with_districts(
    reading: ArticleReading, mentions: Sequence[PlaceMention], home: Place | None
) -> list[PlaceMention]:
    """Astoria is New York to a New York paper, unless the article says "Astoria, Oregon"."""
    by_entity = {mention.entity: mention for mention in mentions if mention.entity is not None}
    replaced, districts = set(), []
    numbered = [*((None, each) for each in reading.title_entities), *enumerate(reading.entities)]
    in_title = {mention.span: mention for mention in mentions if mention.sentence == TITLE}
    for number, name in numbered:
        known = in_title.get(name.span) if number is None else by_entity.get(number)
        if (known is None and name.label != "LOC") or (known and known.form == "demonym"):
            continue
        for city in cities_with_district(known.name if known else name.text):
            distance = distance_km(known.place, city) if known else None
            is_near = distance is not None and distance < _CITY_KM
            is_inside = known is not None and is_near and known.place.region == city.region
            if is_inside or (city == home and not names_its_state(reading, known)):
                replaced.add(known)
                districts.append(
                    PlaceMention(
                        name.span, name.sentence, name.text, city, "city", 0, "landmark", number
                    )
                )
                break
    return [mention for mention in mentions if mention not in replaced] + districts


def names_its_state(reading: ArticleReading, mention: PlaceMention | None) -> bool:
    after = (
        re.match(r", ([A-Z][\w.]+(?: [A-Z]\w+)?)", reading.around(mention)[1]) if mention else None
    )
    return bool(after and (state_code(after[1]) or state_code(after[1].split()[0].rstrip("."))))


def _statehouses(
    reading: ArticleReading, mentions: Sequence[PlaceMention], home: Place | None
) -> Iterator[PlaceMention]:
    """A statehouse is that of a state in its sentence, or the outlet's, or the one named most."""
    american = [m for m in mentions if m.place.country == "US" and m.form != "landmark"]
    named = {
        m.sentence: m.place.region
        for m in american
        if m.level == "region" or m.place == capital_of_state(m.place.region or "")
    }
    counts = Counter(
        m.place.region
        for m in american
        for _ in range(3 if m.level == "region" or m.form == "dateline" else 1)
        if m.place.region
    )
    commonest = max(counts, key=counts.__getitem__, default=None)
    usual = home.region if home and home.country == "US" else commonest
    for number, sentence in enumerate(reading.sentences):
        state = named.get(number, usual)
        found = _STATEHOUSE.search(sentence.text)
        if found and state and (capital := capital_of_state(state)):
            span = Span(sentence.span.start + found.start(), sentence.span.start + found.end())
            yield PlaceMention(span, number, found[0], capital, "city", 0, "statehouse")
