"""Whether an article reports a protest at all."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from nightdesk.core.records import Report
from nightdesk.core.suggest.asking import STATE_SIZE, Answer
from nightdesk.core.suggest.judges import Candidate, Head, log_odds
from nightdesk.core.suggest.protests.days import Occasion
from nightdesk.core.suggest.protests.scenes import Scenes
from nightdesk.core.suggest.protests.story import TITLE, Story
from nightdesk.core.suggest.protests.towns import Town
from nightdesk.core.suggest.protests.wording import tells_of_protest


def _has_event(_: None, reports: Sequence[Report]) -> bool:
    return bool(reports)


HAS_EVENT = Head("article", _has_event, c=0.3)
_STATE_WEIGHT = 14
"""The large model's states differ only slightly from one article to the next."""
_DENIED = 0.45
_PASTIMES = ("market", "sport", "festive")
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
    for town in towns:  # a story that opens in a town stays there until it names another
        is_dateline = any(each.form == "dateline" for each in town.mentions)
        if is_dateline or town.place == story.home or not town.mentions:
            placed |= town.sentences
    dated = {each.sentence for each in story.dates if each.form in ("weekday", "relative")}
    protests = {n for n in scenes if tells_of_protest(story.wording[n])}
    old = {number for number in scenes if story.is_old_news(number)}

    def best_of(numbers: set[int]) -> float:
        return log_odds(max((scenes[number] for number in numbers), default=0.02))

    features = {
        **{topic: story.shares[topic] for topic in _TOPICS},
        "best scene": log_odds(best[0]),
        "best scenes": log_odds(fmean(best[: min(4, 1 + len(best) // 5)])),
        "title": log_odds(scenes[TITLE]),
        "lead": best_of({0, 1, 2} & scenes.keys()),
        "placed scene": best_of(placed - old),
        "placed protest": best_of(placed & protests - old),
        "dated protest": best_of(dated & protests),
        "protest scene": best_of(protests - old),
        "old news": 4 * sum(scenes[n] for n in old) / (0.5 + sum(best)),
        "town": log_odds(max(towns.values(), default=0)),
        "day": max((chance * towns[each.town] for each, chance in days.items()), default=0),
        "no protest told of": not protests,
        "pastime": max(story.shares[each] for each in _PASTIMES) * (1 if protests else 2),
        "asked": answer is not None,
    }
    if answer is None:
        return Candidate(None, features, np.zeros(STATE_SIZE))
    features["answer"] = _lean_to_yes(answer) / 2
    return Candidate(None, features, _STATE_WEIGHT * (answer.state("size") + answer.state("cause")))


def score_of(story: Story, answer: Answer | None, chance: float) -> float:
    """The head's chance, held below even odds if nobody protests and the large model says no.

    National news has too few parades, pep rallies and charity walks to teach the head about them.
    """
    is_denied = answer is not None and _lean_to_yes(answer) < 0 and not story.shares["protesters"]
    return chance * _DENIED if is_denied else chance


def _lean_to_yes(answer: Answer) -> float:
    yes, no = (
        max(answer.log_chance("whether", word), answer.log_chance("whether", word.title()))
        for word in ("yes", "no")
    )
    return yes - no
