"""Whether an article reports a protest at all."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from nightdesk.core.records import Report
from nightdesk.core.suggest.asking import STATE_SIZE, Answer
from nightdesk.core.suggest.judges import Candidate, Head, log_odds
from nightdesk.core.suggest.protests.days import Occasion
from nightdesk.core.suggest.protests.scenes import Scenes
from nightdesk.core.suggest.protests.story import TITLE, Story
from nightdesk.core.suggest.protests.towns import Town


def _has_event(_: None, reports: Sequence[Report]) -> bool:
    return bool(reports)


HAS_EVENT = Head("article", _has_event, c=0.5)
_TOPICS = ("protest", "protesters", "gathered", "acted", "clash", "outdoors", "campaign", "opinion")


def article_candidate(
    story: Story,
    scenes: Scenes,
    answer: Answer | None,
    towns: dict[Town, float],
    days: dict[Occasion, float],
) -> Candidate[None]:
    best = sorted(scenes.values(), reverse=True)
    counts = Counter(group for wording in story.wording for group in wording)
    placed = [scenes[mention.sentence] for town in towns for mention in town.mentions]
    features = {
        **{topic: (counts[topic] / (5 + len(scenes))) ** 0.5 * 2 for topic in _TOPICS},
        "best scene": log_odds(best[0]),
        "best scenes": log_odds(sum(best[:4]) / 4),
        "title": log_odds(scenes[TITLE]),
        "placed scene": log_odds(max(placed, default=0)),
        "town": log_odds(max(towns.values(), default=0)),
        "day": max((chance * towns[each.town] for each, chance in days.items()), default=0),
        "asked": answer is not None,
    }
    vector = np.zeros(2 * STATE_SIZE)
    if answer:
        features["answer"] = (_says(answer, "yes") - _says(answer, "no")) / 2
        vector = 3 * np.concatenate([answer.state("whether"), answer.state("town")])
    return Candidate(None, features, vector)


def _says(answer: Answer, word: str) -> float:
    return max(answer.log_chance("whether", each) for each in (word, word.title()))
