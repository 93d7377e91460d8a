"""How many events an article reports, and which."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import log1p

from nightdesk.core.codebook.places import distance_km
from nightdesk.core.records import Report
from nightdesk.core.suggest.judges import Candidate, Head, log_odds
from nightdesk.core.suggest.protests.days import Occasion
from nightdesk.core.suggest.protests.labels import reports_in
from nightdesk.core.suggest.protests.scenes import Scenes
from nightdesk.core.suggest.protests.story import Story
from nightdesk.core.suggest.protests.towns import Town

HAS_EVENT_FROM = 0.5
EVENT_FROM = 0.42
_SPARE_FROM = 0.12
_MOST_SPARE = 3
_MOST_DAYS = 4
_SUBURB_KM = 30


@dataclass(frozen=True, eq=False)
class Slot:
    occasion: Occasion
    rank: int
    """How many of the town's events come before it."""


@dataclass(frozen=True, eq=False)
class Lineup:
    chances: dict[Occasion, float]
    """Of each being an event, if the article has any. The likeliest come first."""
    count: int
    """So many are suggested, and the rest are spare."""

    @property
    def suggested(self) -> list[Occasion]:
        return list(self.chances)[: self.count]

    def rank(self, occasion: Occasion) -> int:
        """How many of its town's occasions come before it."""
        return [each for each in self.chances if each.town is occasion.town].index(occasion)


def _is_filled(slot: Slot, reports: Sequence[Report]) -> bool | None:
    """An event in the right town saves edits, even if its date is wrong."""
    return len(reports_in(slot.occasion.town.place, reports)) > slot.rank if reports else None


IS_EVENT = Head("event", _is_filled, c=1.0)


def slot_candidates(
    story: Story, scenes: Scenes, towns: dict[Town, float], days: dict[Occasion, float]
) -> list[Candidate[Slot]]:
    by_town = defaultdict(list)
    for occasion in sorted(days, key=lambda each: (-towns[each.town], -days[each])):
        by_town[occasion.town].append(occasion)
    candidates = []
    for town, occasions in by_town.items():
        first = occasions[0]
        features = _first_features(town, towns) | {"first day": log_odds(days[first])}
        candidates.append(Candidate(Slot(first, 0), features))
        if towns[town] > _SPARE_FROM:
            further = sorted(_further(story, scenes, occasions, days), key=lambda each: -each[1])
            for rank, (occasion, _, features) in enumerate(further, start=1):
                features |= {"further": rank, "further in town": log_odds(towns[town])}
                features["further towns"] = log1p(sum(towns.values()))
                candidates.append(Candidate(Slot(occasion, rank), features))
    return candidates


def _first_features(town: Town, towns: dict[Town, float]) -> dict[str, float]:
    main = max(towns, key=towns.__getitem__)
    distance = distance_km(town.place, main.place)
    named = {mention.sentence for mention in town.mentions}
    beside = [
        chance
        for other, chance in towns.items()
        if other is not town and any(mention.sentence in named for mention in other.mentions)
    ]
    return {
        "first": 1,
        "town": log_odds(towns[town]),
        "main town": town is main,
        "main town's chance": log_odds(towns[main]),
        "other towns": log1p(sum(towns.values()) - towns[town]),
        "towns beside": sum(beside) / (0.5 + len(beside)),
        "suburb": town is not main and distance is not None and distance < _SUBURB_KM,
        "another country": town.place.country != main.place.country,
    }


def _further(
    story: Story, scenes: Scenes, occasions: Sequence[Occasion], days: dict[Occasion, float]
) -> Iterator[tuple[Occasion, float, dict[str, float]]]:
    """A town's other days, and a counter-protest, each with a rough chance and its features."""
    first = occasions[0]
    spent = set(first.mentions)
    for occasion in occasions[1:_MOST_DAYS]:
        is_day = bool(occasion.date and occasion.date.day)
        # One "Saturday" is not two events, and a day's month is not another one.
        if spent.isdisjoint(occasion.mentions) and (is_day or occasion.mentions):
            spent.update(occasion.mentions)
            gap = story.days_until(occasion.date)
            features = {
                "day": log_odds(days[occasion]),
                "all days": sum(days[each] for each in occasions),
                "unnamed": not occasion.mentions,
                "month": not is_day,
                "ahead": gap > 0,
                "again": log1p(sum("again" in story.wording[n] for n in first.town.sentences)),
            }
            yield occasion, days[occasion] * (1 if occasion.mentions else 0.5), features
    opposed = [scenes[n] for n in first.town.sentences if "counter" in story.wording[n]]
    if opposed:
        features = {"counter": 1, "counters": log1p(len(opposed)), "counter scene": max(opposed)}
        yield replace(first, is_counter=True), min(0.9, 0.3 + sum(opposed)), features


def line_up(score: float, slots: dict[Slot, float]) -> Lineup:
    chances: dict[Occasion, float] = {}
    ceilings: dict[Town, float] = {}
    for slot, chance in slots.items():  # a town's second event is no likelier than its first
        town = slot.occasion.town
        chances[slot.occasion] = ceilings[town] = min(chance, ceilings.get(town, 1))
    ranked = sorted(chances, key=lambda occasion: -chances[occasion])
    likely = sum(chance >= EVENT_FROM for chance in chances.values())
    count = min(len(ranked), max(1, likely)) if score >= HAS_EVENT_FROM else 0
    spare = [each for each in ranked[count:][:_MOST_SPARE] if score * chances[each] >= _SPARE_FROM]
    return Lineup({each: chances[each] for each in ranked[:count] + spare}, count)
