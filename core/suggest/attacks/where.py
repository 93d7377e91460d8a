"""Where it happened: first the country, then a town and a region within it, or none."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from nightdesk.core.codebook.places import comparable
from nightdesk.core.records import Place, Report
from nightdesk.core.suggest.attacks.areas import (
    Area,
    described_areas,
    its_country,
    its_region,
    its_town,
    place_mentions,
    sovereign,
)
from nightdesk.core.suggest.attacks.case import Case
from nightdesk.core.suggest.attacks.picks import ALTERNATIVES, Pick, coded, pick_first
from nightdesk.core.suggest.judges import Candidate, Head, Judge, ranked
from nightdesk.core.suggest.mentions.places import PlaceMention

Chances = dict[Area, float]
_LIKELY = 0.2
"""Low, because a coder who leaves the town blank has often just not looked for it."""


def _is_country(area: Area, reports: Sequence[Report]) -> bool | None:
    place = coded(reports, "place")
    known = sovereign(place.country) if isinstance(place, Place) else None
    return known == area.country if known else None


def _is_named(part: str, area: Area, reports: Sequence[Report]) -> bool:
    name = getattr(coded(reports, "place"), part, None)
    return name is not None and area.is_called(name)


COUNTRY = Head("country", _is_country, c=0.5, trees=60)
REGION = Head("region", partial(_is_named, "region"), c=0.3, trees=60)
TOWN = Head("town", partial(_is_named, "city"), c=0.3, trees=60)


def pick_places(cases: Sequence[Case], judge: Judge) -> list[Pick]:
    mentions = list(map(place_mentions, cases))
    countries = judge.weigh(COUNTRY, list(map(_countries, cases, mentions)))
    towns = judge.weigh(TOWN, list(map(_towns, cases, mentions, countries)))
    regions = judge.weigh(REGION, list(map(_regions, cases, mentions, countries, towns)))
    return list(map(_pick, countries, regions, towns))


def _countries(case: Case, mentions: Sequence[PlaceMention]) -> list[Candidate[Area]]:
    return [Candidate(*each) for each in described_areas(case, mentions, its_country).items()]


def _towns(
    case: Case, mentions: Sequence[PlaceMention], countries: Chances
) -> list[Candidate[Area]]:
    return [
        Candidate(area, features | _fit_with(countries, area))
        for area, features in described_areas(case, mentions, its_town).items()
    ]


def _regions(
    case: Case, mentions: Sequence[PlaceMention], countries: Chances, towns: Chances
) -> list[Candidate[Area]]:
    def likeliest_town(area: Area) -> float:
        return max((towns[t] for t in towns if t.place.region == area.place.region), default=0)

    return [
        Candidate(area, features | _fit_with(countries, area) | {"town": 2 * likeliest_town(area)})
        for area, features in described_areas(case, mentions, its_region).items()
    ]


def _fit_with(countries: Chances, area: Area) -> dict[str, float]:
    if not area.country:
        return {"not in gazetteer": 1}
    own = next(chance for each, chance in countries.items() if each.country == area.country)
    return {"country": 2 * own, "best country": own == max(countries.values())}


def _pick(countries: Chances, regions: Chances, towns: Chances) -> Pick:
    country = next(iter(ranked(countries)), None)
    code = country.country if country else None

    def likely(areas: Chances) -> list[Area]:
        return [a for a in ranked(areas) if areas[a] > _LIKELY and a.country in (code, None)]

    town = next(iter(likely(towns)), None)
    region = next((area for area in likely(regions) if not town or _may_hold(area, town)), None)
    others: dict[Place | None, float] = {
        **{_place(code, None, area): chance for area, chance in towns.items()},
        **{_place(code, area, None): chance for area, chance in regions.items()},
        **{area.place: chance for area, chance in countries.items()},
    }
    chosen = _place(code, region, town)
    places = [chosen, _place(code, None, town), *ranked(others)]
    distinct: dict[object, Place] = {}
    for place in filter(None, places):
        distinct.setdefault(comparable(place), place)
    chance = _share(countries, country) * _share(regions, region) * _share(towns, town)
    narrowest = town or region or country
    offered = list(distinct.values())[:ALTERNATIVES]
    return pick_first([chosen, *offered, None], chance, narrowest.span if narrowest else None)


def _may_hold(region: Area, town: Area) -> bool:
    if region.country and town.place.region:
        return town.place.region == region.place.region
    return region.name != town.name


def _share(chances: Chances, chosen: Area | None) -> float:
    """The chance of the chosen one, or else of there being none."""
    return chances[chosen] if chosen else max(0.05, 1 - sum(chances.values()))


def _place(country: str | None, region: Area | None, town: Area | None) -> Place | None:
    """`country` is for the names that the gazetteer lacks."""
    if (narrowest := town or region) is None:
        return Place(country=country) if country else None
    return replace(
        narrowest.place,
        city=town.name if town else None,
        region=region.name if region else None,
        country=narrowest.place.country or country,
    )
