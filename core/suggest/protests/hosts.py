"""Which of an article's towns saw a protest."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log1p, log10

import numpy as np

from nightdesk.core.records import Report
from nightdesk.core.suggest.asking import UNLIKELY, Answer
from nightdesk.core.suggest.judges import Candidate, Head
from nightdesk.core.suggest.passes import Array
from nightdesk.core.suggest.protests.labels import reports_in
from nightdesk.core.suggest.protests.scenes import Scenes
from nightdesk.core.suggest.protests.story import TITLE, Story
from nightdesk.core.suggest.protests.towns import Town, cues_of, towns_of
from nightdesk.core.suggest.protests.wording import GATHERING, GROUPS

_DEATH = re.compile(r"\b(?:death|died|kill\w+|shot|shooting|murder\w*|custody)\b")


def _has_protest(town: Town, reports: Sequence[Report]) -> bool | None:
    return bool(reports_in(town.place, reports)) if reports else None


HAS_PROTEST = Head("town", _has_protest, c=0.4)


def town_candidates(story: Story, scenes: Scenes, answer: Answer | None) -> list[Candidate[Town]]:
    towns = towns_of(story, scenes)
    rows = [_features(story, town, scenes) | {"answer": _answered(town, answer)} for town in towns]
    for name in ("weight", "best scene", "answer", "scenes there"):
        most = max(row[name] for row in rows)
        for row in rows:
            row[f"{name}, behind"] = row[name] - most
            row[f"{name}, first"] = row[name] == most
    shared = {
        "towns": log1p(len(towns)),
        "scenes": log1p(sum(scenes.values())),
        "elsewhere": log1p(sum("elsewhere" in wording for wording in story.wording)),
    }
    return [
        Candidate(town, row | shared, _context(story, town, scenes))
        for town, row in zip(towns, rows, strict=True)
    ]


def _features(story: Story, town: Town, scenes: Scenes) -> dict[str, float]:
    numbers = sorted({mention.sentence for mention in town.mentions}) or [0]
    best = max(numbers, key=scenes.__getitem__)
    countries = Counter(mention.place.country for mention in story.places)
    features: dict[str, float] = defaultdict(float)
    for mention in town.mentions:
        for cue in (*cues_of(story, mention), mention.form):
            features[cue] = 1
            features[f"{cue} a scene"] = max(features[f"{cue} a scene"], scenes[mention.sentence])
        features[f"share {mention.form}"] += 1 / len(town.mentions)
    return {
        **features,
        **{f"says {group}": group in story.wording[best] for group in GROUPS},
        "mentions": log1p(len(town.mentions)),
        "weight": log1p(sum(scenes[mention.sentence] for mention in town.mentions)),
        "best scene": scenes[best] if town.mentions else 0,
        "next scene": scenes.get(best + 1, 0),
        "scenes there": log1p(sum(scenes[number] for number in town.sentences)),
        "gatherings": log1p(sum(bool(story.wording[number] & GATHERING) for number in numbers)),
        "in title": numbers[0] == TITLE,
        "early": 1 / (1 + max(0, numbers[0]) / 4),
        "towns beside": log1p(len(story.towns_in[best])),
        "death": bool(_DEATH.search(story.texts[best])),
        "dated": any(each.form in ("weekday", "relative") for each in story.dates_in[best]),
        "old news": story.is_old_news(best),
        "sized": bool(story.sizes_in[best]),
        "population": log10(1e4 + max((m.population for m in town.mentions), default=0)) / 3,
        "country": countries[town.place.country] / (1 + countries.total()),
        "capital": town.place.region == "DC",
    }


def _answered(town: Town, answer: Answer | None) -> float:
    """How readily the large model names the town, or a landmark in it."""
    names = {
        ("venue" if each.form in ("landmark", "statehouse") else "town", each.name)
        for each in town.mentions
    }
    chances = [answer.log_chance(cue, name) for cue, name in names] if answer else []
    return max(chances, default=UNLIKELY) / 5


def _context(story: Story, town: Town, scenes: Scenes) -> Array:
    """How the name reads where it stands nearest to a protest."""
    states = story.reading.entity_states
    rows = [(m.entity, scenes[m.sentence] ** 2) for m in town.mentions if m.entity is not None]
    total = sum((weight * states[row] for row, weight in rows), np.zeros(states.shape[1]))
    return np.asarray(3 * total / (np.linalg.norm(total) + 1e-9))
