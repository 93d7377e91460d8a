"""The towns in which an article's protests could have been, each with its part of the text."""

import re
from collections import defaultdict
from dataclasses import dataclass

from nightdesk.core.codebook.places import distance_km
from nightdesk.core.records import Place
from nightdesk.core.suggest.mentions.places import PlaceMention
from nightdesk.core.suggest.protests.scenes import Scenes
from nightdesk.core.suggest.protests.story import Story

_MOST_TOWNS = 40
_LOCAL_KM = 150
_AT_HOME = 0.97
_ASIDE = {"from", "about"}
_BEFORE = {
    "in": r"\b(?:in|across|throughout|through|around|into)(?: the)?(?: [a-z]+)?(?: city of)? $",
    "opens": r"^\W*(?:And |Meanwhile,? )?[Ii]n (?:[a-z]+ )?$",
    "at": r"\b(?:at|outside|near|front of|on|toward|towards)(?: of)?(?: the)? $",
    "streets of": r"\b(?:streets of|downtown|central) $",
    "from": r"(?:\bfrom|[a-z0-9], of|[A-Z][a-z]+ of|lives in|based in) $",
    "about": r"\b(?:(?:war|fire|conflict|genocide|bombing|attacks?|strikes|deaths?|kill\w+|died"
    r"|shot|shootings?|custody|crisis|situation|governments?|officials) (?:\w+ ){0,2}(?:in|on)"
    r"|support (?:of|for)|solidarity with|[Ff]ree|against|by) $",
    "listed": r"(?:[A-Z][\w.]+[,;]|\band|including|such as|like) $",
    "to": r"\bto $",
}
_AFTER = {
    "describes": r" [A-Za-z]*(?:[Pp]olice|[Mm]ayor|officer|resident|native|man|woman|officials?)\b",
    "names": r" [A-Z]|-based",
    "owns": r"[’']s",
    "hosts": r" (?:protest|rall|march|demonstrat|streets)",
    "goes on": r",? and [A-Z]|[,;] [A-Z]",
}


@dataclass(frozen=True, eq=False)
class Town:
    place: Place
    """Blank if neither the article nor its outlet gives any town."""
    mentions: tuple[PlaceMention, ...]
    """Empty for the outlet's town, if the article does not name it."""
    sentences: frozenset[int]
    """Those that name it, and those that follow until the scene moves to another town."""


def towns_of(story: Story, scenes: Scenes) -> list[Town]:
    mentions: dict[Place, list[PlaceMention]] = defaultdict(list)
    for mention in story.places:
        if mention.level == "city":
            mentions[mention.place].append(mention)
    weights = {
        place: sum(scenes[m.sentence] + 0.05 for m in each) for place, each in mentions.items()
    }
    places = sorted(weights, key=lambda place: -weights[place])[:_MOST_TOWNS]
    current = [story.home] if story.home else places[:1] or [Place()]
    places = list(dict.fromkeys(current + places))
    sentences = defaultdict(set)
    for number in story.numbers:
        named = story.towns_in[number]
        current = [m.place for m in named if not _ASIDE & cues_of(story, m)] or current
        for place in [mention.place for mention in named] + current:
            sentences[place].add(number)
    return [
        Town(place, tuple(mentions[place]), frozenset(sentences[place] or story.numbers))
        for place in places
    ]


def cues_of(story: Story, mention: PlaceMention) -> set[str]:
    """What the words around a name make of it: "in Dayton", "Ana Ruiz of Dayton"."""
    before, after = story.around(mention.sentence, mention.span)
    cues = {name for name, words in _BEFORE.items() if re.search(words, before[-40:])}
    cues |= {name for name, words in _AFTER.items() if re.match(words, after)}
    if mention.form in ("landmark", "statehouse") and cues & {"at", "in", "to"}:
        cues.add(f"at {mention.form}")
    return cues - {"in"} if cues & _ASIDE else cues


def leaning_home(story: Story, towns: dict[Town, float]) -> dict[Town, float]:
    """A local paper's protest is in its own town unless it says otherwise.

    The training articles are national and have no outlet's town, so this is a rule.
    """
    home = story.home
    if home is None:
        return {town: chance if town.mentions else _AT_HOME for town, chance in towns.items()}

    away = {
        town: _with_odds(chance, _local_odds(story, town, home))
        for town, chance in towns.items()
        if town.place != home
    }
    at_home = _AT_HOME * (1 - max(away.values(), default=0))
    return {town: away.get(town, max(towns[town], at_home)) for town in towns}


def _local_odds(story: Story, town: Town, home: Place) -> float:
    cues = [cues_of(story, mention) for mention in town.mentions]
    if any("at statehouse" in each for each in cues):
        return 4
    if all(each & _ASIDE for each in cues):
        return 1 / 16
    distance = distance_km(town.place, home)
    is_near = town.place.region == home.region or (distance is not None and distance < _LOCAL_KM)
    return 1 if is_near else 1 / 4


def _with_odds(chance: float, odds: float) -> float:
    return odds * chance / (odds * chance + 1 - chance)
