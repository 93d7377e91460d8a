"""Where it happened: first the country, then a town and a region within it, or none."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import log1p, log10

from msgspec.structs import replace

from nightdesk.core.codebook.countries import country_name, state_names
from nightdesk.core.codebook.names import fold
from nightdesk.core.records import Place, Report, Span
from nightdesk.core.suggest.attacks.case import Case, strongest
from nightdesk.core.suggest.attacks.picks import Pick, coded, pick_first, ranked
from nightdesk.core.suggest.judges import Candidate, Head, Judge
from nightdesk.core.suggest.mentions.places import PlaceMention, find_places

_MENTIONS_READ = 400
_LIKELY_TOWN = 0.3
_LIKELY_REGION = 0.25
_REGION_WORD = re.compile(
    r",? ?\b(?:[Ss]tate|[Pp]rovince|[Rr]egion|[Gg]overnorate|[Dd]istrict|[Cc]ounty)\b"
)
_REGION_OF = re.compile(r"(?:state|province|region|governorate) of $")
_TOWN_OF = re.compile(r"(?:city|town|village|capital)(?: of|,)? $")


@dataclass(frozen=True, eq=False)
class Area:
    """A country, region or town, with every mention that points to it."""

    place: Place
    mentions: tuple[PlaceMention, ...]


def pick_places(cases: Sequence[Case], judge: Judge) -> list[Pick]:
    mentions = [_mentions(case) for case in cases]
    countries = judge.weigh(COUNTRY, list(map(_countries, cases, mentions)))
    towns = judge.weigh(TOWN, list(map(_towns, cases, mentions, countries)))
    regions = judge.weigh(REGION, list(map(_regions, cases, mentions, countries, towns)))
    return list(map(_pick, countries, regions, towns))


def _is_coded(part: str) -> Callable[[Area, Sequence[Report]], bool | None]:
    def truth(area: Area, reports: Sequence[Report]) -> bool | None:
        name = getattr(coded(reports, "place"), part, None)
        if name is None:
            return None if part == "country" else False
        spellings = [getattr(area.place, part), *(mention.name for mention in area.mentions)]
        if part == "country":
            return _sovereign(name) == _sovereign(area.place.country)
        return _key(name) in map(_key, spellings[: 1 if part == "region" else None])

    return truth


COUNTRY = Head("country", _is_coded("country"), c=0.5, trees=60)
REGION = Head("region", _is_coded("region"), c=0.3, trees=60)
TOWN = Head("town", _is_coded("city"), c=0.3, trees=60)


def _key(name: str) -> str:
    return fold(_REGION_WORD.sub("", state_names().get(name, name))).removesuffix(" city")


def _sovereign(country: str | None) -> str | None:
    """HRDsAttack files Hong Kong under China."""
    return "CN" if country == "HK" else country


def _mentions(case: Case) -> list[PlaceMention]:
    """The gazetteer's places, and the villages and districts that it lacks."""
    known = find_places(case.reading)
    taken = {mention.entity for mention in known}
    unknown = [
        PlaceMention(e.span, e.sentence, e.text, Place(city=e.text), "city", 0, "name", number)
        for number, e in enumerate(case.reading.entities)
        if e.label == "LOC" and number not in taken and len(e.text) > 2
    ]
    return sorted(known + unknown, key=lambda mention: mention.sentence)[:_MENTIONS_READ]


def _areas(
    mentions: Sequence[PlaceMention], place_of: Callable[[PlaceMention], Place | None]
) -> list[Area]:
    groups: dict[Place, list[PlaceMention]] = defaultdict(list)
    for mention in mentions:
        if place := place_of(mention):
            groups[place].append(mention)
    return [Area(place, tuple(group)) for place, group in groups.items()]


def _countries(case: Case, mentions: Sequence[PlaceMention]) -> list[Candidate[Area]]:
    def country(mention: PlaceMention) -> Place | None:
        return Place(country=_sovereign(mention.place.country)) if mention.place.country else None

    areas = _areas(mentions, country)
    return [
        Candidate(area, _features(case, area, areas) | {"US": area.place.country == "US"})
        for area in areas
    ]


def _towns(
    case: Case, mentions: Sequence[PlaceMention], countries: dict[Area, float]
) -> list[Candidate[Area]]:
    def town(mention: PlaceMention) -> Place | None:
        return mention.place if mention.level == "city" and mention.form != "demonym" else None

    areas = _areas(mentions, town)
    return [Candidate(a, _features(case, a, areas) | _fit_with(countries, a)) for a in areas]


def _regions(
    case: Case,
    mentions: Sequence[PlaceMention],
    countries: dict[Area, float],
    towns: dict[Area, float],
) -> list[Candidate[Area]]:
    def region(mention: PlaceMention) -> Place | None:
        place = mention.place
        if not place.country:
            return Place(region=mention.name)
        return Place(region=place.region, country=place.country) if place.region else None

    def candidate(area: Area) -> Candidate[Area]:
        own = [chance for town, chance in towns.items() if town.place.region == area.place.region]
        features = {"its town": 2 * max(own, default=0), "US": area.place.country == "US"}
        return Candidate(area, features | _features(case, area, areas) | _fit_with(countries, area))

    areas = _areas(mentions, region)
    return list(map(candidate, areas))


def _fit_with(countries: dict[Area, float], area: Area) -> dict[str, float]:
    if not area.place.country:
        return {"not in gazetteer": 1}
    chances = {country.place.country: chance for country, chance in countries.items()}
    own = chances[_sovereign(area.place.country)]
    return {"country": 2 * own, "best country": own == max(chances.values())}


def _features(case: Case, area: Area, rivals: Sequence[Area]) -> dict[str, float]:
    mentions = area.mentions
    harmful = sum(bool(case.harms(mention.sentence)) for mention in mentions)
    return {
        "mentions": log1p(len(mentions)),
        "share": 2 * len(mentions) / sum(len(rival.mentions) for rival in rivals),
        "commonest": len(mentions) == max(len(rival.mentions) for rival in rivals),
        "first": area is rivals[0],
        "rivals": log1p(len(rivals)) / 2,
        "with harm": log1p(harmful),
        **strongest("mention", (_mention_features(case, mention) for mention in mentions)),
    }


def _mention_features(case: Case, mention: PlaceMention) -> dict[str, float]:
    before, after = case.around(mention.sentence, mention.span)
    return {
        mention.level: 1,
        mention.form: 1,
        "population": log10(mention.population + 100) / 4,
        "city answer": case.answer("city", mention.name),
        "place answer": case.answer("place", mention.name),
        "in": bool(re.search(r"\b(?:[Ii]n|at|near|outside) (?:[a-z]+ )?$", before)),
        "from": before.endswith("from "),
        "based": after.startswith("-based") or before.endswith("based in "),
        "called a town": bool(_TOWN_OF.search(before)),
        "called a region": bool(
            _REGION_WORD.match(after)
            or _REGION_WORD.search(mention.name)
            or _REGION_OF.search(before)
        ),
        **case.setting(mention.sentence, mention.span),
    }


def _pick(
    countries: dict[Area, float], regions: dict[Area, float], towns: dict[Area, float]
) -> Pick:
    country = next(iter(ranked(countries)), None)
    code = country.place.country if country else None

    def within(areas: dict[Area, float]) -> list[Area]:
        return [area for area in ranked(areas) if _sovereign(area.place.country) in (code, None)]

    town = next((area for area in within(towns) if towns[area] > _LIKELY_TOWN), None)
    region = next(
        (a for a in within(regions) if regions[a] > _LIKELY_REGION and _may_hold(a, town)), None
    )
    chance = (
        (countries[country] if country else 0.5) * _share(towns, town) * _share(regions, region)
    )
    shown = town or region or country
    others = _other_places(code, countries, regions, towns)
    return pick_first([_place(code, region, town), *others], chance, shown and _span(shown))


def _may_hold(region: Area, town: Area | None) -> bool:
    if town is None:
        return True
    if town.place.city == region.place.region and not town.place.country:
        return False
    return (
        not (town.place.region and region.place.country) or town.place.region == region.place.region
    )


def _share(chances: dict[Area, float], chosen: Area | None) -> float:
    """The chance of the chosen one, or else of there being none."""
    return chances[chosen] if chosen else max(0.05, 1 - sum(chances.values()))


def _place(country: str | None, region: Area | None, town: Area | None) -> Place | None:
    place = replace(
        town.place if town else Place(),
        city=town and _spelling(town, "city", town.place.city),
        region=region and _spelling(region, "region", region.place.region),
    )
    place = replace(place, country=place.country or country)
    return None if place == Place() else place


def _spelling(area: Area, level: str, fallback: str | None) -> str | None:
    """As HRDsAttack has them: the article's "Matamoros" and "Ohio", not "Heroica Matamoros" or "OH"."""
    for mention in area.mentions:
        if mention.level == level and mention.form == "name" and not mention.name.isupper():
            return mention.name
    return state_names().get(fallback or "", fallback) if area.place.country == "US" else fallback


def _other_places(
    code: str | None,
    countries: dict[Area, float],
    regions: dict[Area, float],
    towns: dict[Area, float],
) -> Iterator[Place | None]:
    yield _place(code, None, None)
    options = {
        **{_place(code, None, area): chance for area, chance in towns.items()},
        **{_place(a.place.country or code, a, None): chance for a, chance in regions.items()},
        **{area.place: chance for area, chance in countries.items()},
    }
    yield from ranked(options)[:7]
    yield None


def _span(area: Area) -> Span | None:
    in_text = [mention for mention in area.mentions if mention.sentence >= 0]
    return min(in_text, key=lambda mention: mention.form != "name").span if in_text else None
