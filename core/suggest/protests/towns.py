"""Which of the towns that an article names saw a protest."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import log1p, log10

import numpy as np

from nightdesk.core.records import Place, Report
from nightdesk.core.suggest.asking import Answer
from nightdesk.core.suggest.judges import Candidate, Head
from nightdesk.core.suggest.mentions.places import PlaceMention, outlet_town
from nightdesk.core.suggest.protests.labels import reports_in
from nightdesk.core.suggest.protests.scenes import Scenes
from nightdesk.core.suggest.protests.story import TITLE, Story
from nightdesk.core.suggest.protests.wording import GATHERING, GROUPS

MOST_TOWNS = 40
_BEFORE = {
    "in": r"\b(?:in|across|throughout|through|around|into)(?: the)?(?: [a-z]+)?(?: city of)? $",
    "opens": r"^\W*(?:And |Meanwhile,? )?[Ii]n (?:[a-z]+ )?$",
    "at": r"\b(?:at|outside|near|front of|on|toward|towards)(?: of)?(?: the)? $",
    "streets of": r"\b(?:streets of|downtown|central) $",
    "from": r"(?:\bfrom|[a-z], of|[0-9], of|[A-Z][a-z]+ of|lives in|based in) $",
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
_DEATH = re.compile(r"\b(?:death|died|kill\w+|shot|shooting|murder\w*|custody)\b")


@dataclass(frozen=True, eq=False)
class Town:
    place: Place
    mentions: tuple[PlaceMention, ...]
    """Empty for the outlet's town, if the article does not name it."""
    sentences: frozenset[int]
    """Those that name it, and those that follow until another town is named."""


def _has_protest(town: Town, reports: Sequence[Report]) -> bool | None:
    return bool(reports_in(town.place, reports)) if reports else None


HAS_PROTEST = Head("town", _has_protest, c=0.4)


def towns_of(story: Story, scenes: Scenes) -> list[Town]:
    mentions = defaultdict(list)
    for number in story.numbers:
        for mention in story.towns_in[number]:
            mentions[mention.place].append(mention)
    weights = {
        place: sum(scenes[m.sentence] + 0.05 for m in each) for place, each in mentions.items()
    }
    home = outlet_town(story.reading.article)
    places = sorted(weights, key=lambda place: -weights[place])[:MOST_TOWNS]
    places += [home] if home and home not in places else []
    sentences, current = defaultdict(set), places[:1]
    for number in story.numbers:
        named = [mention.place for mention in story.towns_in[number]]
        setting = [m.place for m in story.towns_in[number] if _sets_scene(story, m)]
        current = setting or current
        for place in named + current:
            sentences[place].add(number)
    return [Town(place, tuple(mentions[place]), frozenset(sentences[place])) for place in places]


def _sets_scene(story: Story, mention: PlaceMention) -> bool:
    """ "Ana Ruiz of Dayton" leaves the story where it was."""
    before, _ = story.around(mention.sentence, mention.span)
    return not re.search(_BEFORE["from"], before[-40:]) or "streets of" in before[-12:]


def town_candidates(story: Story, scenes: Scenes, answer: Answer | None) -> list[Candidate[Town]]:
    towns = towns_of(story, scenes)
    rows = [_features(story, town, scenes, answer) for town in towns]
    for name in ("weight", "best scene", "answer", "scenes there"):
        values = sorted((row[name] for row in rows), reverse=True)
        for row in rows:
            row[f"{name}, behind"] = row[name] - values[0]
            row[f"{name}, first"] = row[name] == values[0]
    shared = {"towns": log1p(len(towns)), "scenes": log1p(sum(scenes.values()))}
    shared["elsewhere"] = log1p(sum("elsewhere" in wording for wording in story.wording))
    return [
        Candidate(town, row | shared, _context(story, town, scenes))
        for town, row in zip(towns, rows, strict=True)
    ]


def _features(story: Story, town: Town, scenes: Scenes, answer: Answer | None) -> dict[str, float]:
    numbers = sorted({mention.sentence for mention in town.mentions}) or [TITLE]
    best = max(numbers, key=scenes.__getitem__)
    countries = Counter(mention.place.country for mention in story.places)
    names = {mention.name for mention in town.mentions if mention.form != "statehouse"}
    features: dict[str, float] = defaultdict(float)
    for mention in town.mentions:
        for cue in _cues(story, mention):
            features[cue] = 1
            features[f"{cue} a scene"] = max(features[f"{cue} a scene"], scenes[mention.sentence])
        features[f"share {mention.form}"] += 1 / len(town.mentions)
    return {
        **features,
        **{f"says {group}": group in story.wording[best] for group in GROUPS},
        "mentions": log1p(len(town.mentions)),
        "weight": log1p(sum(scenes[number] for number in numbers)),
        "best scene": scenes[best],
        "next scene": scenes.get(best + 1, 0),
        "scenes there": log1p(sum(scenes[number] for number in town.sentences)),
        "gatherings": log1p(sum(bool(story.wording[number] & GATHERING) for number in numbers)),
        "in title": bool(town.mentions) and numbers[0] == TITLE,
        "early": 1 / (1 + max(0, numbers[0]) / 4),
        "towns beside": log1p(len(story.towns_in[best])),
        "death": bool(_DEATH.search(story.texts[best])),
        "dated": any(d.form in ("weekday", "relative") for d in story.dates_in[best]),
        "old news": story.is_old_news(best),
        "sized": bool(story.sizes_in[best]),
        "population": log10(100 + max((m.population for m in town.mentions), default=0)) / 3,
        "country": countries[town.place.country] / (1 + countries.total()),
        "capital": town.place.region == "DC",
        "answer": max([answer.log_chance("town", n) for n in names] or [-15]) / 5 if answer else -3,
    }


def _cues(story: Story, mention: PlaceMention) -> list[str]:
    before, after = story.around(mention.sentence, mention.span)
    cues = [name for name, words in _BEFORE.items() if re.search(words, before[-40:])]
    cues += [name for name, words in _AFTER.items() if re.match(words, after)]
    if mention.form in ("landmark", "statehouse") and {"at", "in", "to"} & set(cues):
        cues.append(f"at {mention.form}")
    return [*cues, mention.form]


def _context(story: Story, town: Town, scenes: Scenes) -> np.ndarray:
    """How the name reads where it stands nearest to a protest."""
    states = story.reading.entity_states
    rows = [(m.entity, scenes[m.sentence] ** 2) for m in town.mentions if m.entity is not None]
    total = sum((weight * states[row] for row, weight in rows), np.zeros(states.shape[1]))
    return np.asarray(3 * total / (np.linalg.norm(total) + 1e-9))
