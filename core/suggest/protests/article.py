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


HAS_EVENT = Head("article", _has_event, c=0.4)
_TOPICS = ("protest", "protesters", "gathered", "acted", "clash", "outdoors", "campaign", "opinion")


def article_candidate(
    story: Story,
    scenes: Scenes,
    answer: Answer | None,
    towns: dict[Town, float],
    days: dict[Occasion, float],
) -> Candidate[None]:
    best = sorted(scenes.values(), reverse=True)
    placed = {mention.sentence for town in towns for mention in town.mentions}
    dated = {each.sentence for each in story.dates if each.form in ("weekday", "relative")}
    protests = {n for n in scenes if story.wording[n] & {"protest", "protesters", "counter"}}
    old = {number for number in scenes if story.is_old_news(number)}

    def best_of(numbers: set[int]) -> float:
        return log_odds(max((scenes[number] for number in numbers), default=0.02))

    features = {
        **{topic: story.shares[topic] for topic in _TOPICS},
        "best scene": log_odds(best[0]),
        "best scenes": log_odds(sum(best[:4]) / 4),
        "title": log_odds(scenes[TITLE]),
        "lead": best_of({0, 1, 2} & scenes.keys()),
        "placed scene": best_of(placed - old),
        "placed protest": best_of(placed & protests - old),
        "dated protest": best_of(dated & protests),
        "protest scene": best_of(protests - old),
        "old news": 4 * sum(scenes[n] for n in old) / (0.5 + sum(best)),
        "town": log_odds(max(towns.values(), default=0)),
        "day": max((chance * towns[each.town] for each, chance in days.items()), default=0),
        "asked": answer is not None,
    }
    if answer is None:
        return Candidate(None, features, np.zeros(STATE_SIZE))
    features["answer"] = (_says(answer, "yes") - _says(answer, "no")) / 2
    state = sum(answer.state(cue) for cue in ("whether", "size", "tense"))
    return Candidate(None, features, 8 * state)


def _says(answer: Answer, word: str) -> float:
    return max(answer.log_chance("whether", each) for each in (word, word.title()))
