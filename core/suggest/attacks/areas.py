"""The countries, regions and towns that an article points to, and what speaks for each."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import log1p, log10

from nightdesk.core.codebook.countries import state_names
from nightdesk.core.codebook.names import fold
from nightdesk.core.records import Place, Span
from nightdesk.core.suggest.attacks.case import Case, strongest
from nightdesk.core.suggest.attacks.words import ACTORS, ROLES
from nightdesk.core.suggest.mentions.places import PlaceMention, find_places

_MENTIONS_READ = 400
_TELLING = ("mentions", "weight", "mention city answer", "mention place answer")
_REGION_WORD = re.compile(r",? ?\b(?:state|province|region|governorate|district|county)\b", re.I)
_REGION_OF = re.compile(r"(?:state|province|region|governorate) of $")
_TOWN_OF = re.compile(r"(?:city|town|village|capital)(?: of|,)? $")
_INSIDE = re.compile(r"\b(?:[Ii]n|at|near|outside) (?:[a-z]+ )?$")


@dataclass(frozen=True, eq=False)
class Area:
    """A country, region or town, with every mention that points to it."""

    place: Place
    mentions: tuple[PlaceMention, ...]

    @property
    def country(self) -> str | None:
        return sovereign(self.place.country)

    @property
    def span(self) -> Span | None:
        in_text = [mention for mention in self.mentions if mention.sentence >= 0]
        return min(in_text, key=lambda mention: mention.form != "name").span if in_text else None

    @property
    def name(self) -> str | None:
        """As HRDsAttack has them: the article's "Matamoros", and "Ohio" rather than "OH"."""
        level = "city" if self.place.city else "region"
        for mention in self.mentions:
            if mention.level == level and mention.form == "name" and not mention.name.isupper():
                return mention.name
        states = state_names() if self.country == "US" else {}
        return self.place.city or states.get(self.place.region or "", self.place.region)

    def is_called(self, name: str) -> bool:
        return _key(name) in map(
            _key, (self.name or "", self.place.city or self.place.region or "")
        )


def sovereign(country: str | None) -> str | None:
    """HRDsAttack files Hong Kong under China."""
    return "CN" if country == "HK" else country


def _key(name: str) -> str:
    return fold(_REGION_WORD.sub("", name)).removesuffix(" city")


def place_mentions(case: Case) -> list[PlaceMention]:
    """The gazetteer's places, and the villages and districts that it lacks."""
    known = find_places(case.reading)
    taken = {mention.entity for mention in known}
    unknown = [
        PlaceMention(e.span, e.sentence, e.text, Place(city=e.text), "city", 0, "name", number)
        for number, e in enumerate(case.reading.entities)
        if e.label == "LOC" and number not in taken and len(e.text) > 2
    ]
    return sorted(known + unknown, key=lambda mention: mention.sentence)[:_MENTIONS_READ]


def its_country(mention: PlaceMention) -> Place | None:
    return Place(country=sovereign(mention.place.country)) if mention.place.country else None


def its_region(mention: PlaceMention) -> Place | None:
    place = mention.place
    if not place.country:  # a name that the gazetteer lacks may be either a town or a region
        return Place(region=mention.name)
    return Place(region=place.region, country=place.country) if place.region else None


def its_town(mention: PlaceMention) -> Place | None:
    return mention.place if mention.level == "city" and mention.form != "demonym" else None


def described_areas(
    case: Case, mentions: Sequence[PlaceMention], area_of: Callable[[PlaceMention], Place | None]
) -> dict[Area, dict[str, float]]:
    """Each area's features, and how far it falls short of its best rival in the telling ones."""
    groups: dict[Place, list[PlaceMention]] = defaultdict(list)
    for mention in mentions:
        if place := area_of(mention):
            groups[place].append(mention)
    areas = [Area(place, tuple(group)) for place, group in groups.items()]
    described = {area: _features(case, area) for area in areas}
    best = strongest("best", described.values())
    for area, features in described.items():
        features |= {f"short of {name}": best[f"best {name}"] - features[name] for name in _TELLING}
        features |= {"first": area is areas[0], "rivals": log1p(len(areas)) / 2}
    return described


def _features(case: Case, area: Area) -> dict[str, float]:
    rows = [_mention_features(case, mention) for mention in area.mentions]
    return {
        "mentions": log1p(len(rows)),
        "with harm": log1p(sum(row["deed"] for row in rows)),
        "weight": log1p(sum(row["early"] * (1 + row["deed"]) * (1 + row["in"]) for row in rows)),
        "US": area.country == "US",
        **strongest("mention", rows),
    }


def _mention_features(case: Case, mention: PlaceMention) -> dict[str, float]:
    before, after = case.around(mention.sentence, mention.span)
    next_words = " ".join(after.split()[:2])
    called_a_region = _REGION_WORD.match(after) or _REGION_WORD.search(mention.name)
    return {
        mention.level: 1,
        mention.form: 1,
        "population": log10(mention.population + 100) / 4,
        "city answer": case.answer("city", mention.name),
        "place answer": case.answer("place", mention.name),
        "in": bool(_INSIDE.search(before)),
        "from": before.endswith("from "),
        "based": after.startswith("-based") or before.endswith("based in "),
        "its forces": bool(ACTORS.count(next_words)),
        "its victims": bool(ROLES.count(next_words)),
        "called a town": bool(_TOWN_OF.search(before)),
        "called a region": bool(called_a_region or _REGION_OF.search(before)),
        **case.setting(mention.sentence, mention.span),
    }
