"""Which of an article's events a sentence is about."""

from nightdesk.core.suggest.protests.days import Occasion
from nightdesk.core.suggest.protests.events import Lineup
from nightdesk.core.suggest.protests.story import Story


def ties(story: Story, occasion: Occasion, lineup: Lineup, sentence: int) -> dict[str, float]:
    towns = {mention.place for mention in story.towns_in[sentence]}
    dates = {mention.date for mention in story.dates_in[sentence]}
    return {
        "there": sentence in occasion.town.sentences,
        "names the town": occasion.town.place in towns,
        "another town": bool(towns) and occasion.town.place not in towns,
        "names several towns": len(towns) > 1,
        "names the day": occasion.date in dates,
        "another day": bool(dates) and occasion.date not in dates,
        "follows the day": story.last_day_named[sentence] == occasion.date,
        "town's first": lineup.rank(occasion) == 0,
        "main occasion": next(iter(lineup.chances)) is occasion,
        "other side": occasion.is_counter != ("counter" in story.wording[sentence]),
    }


def pull(tie: dict[str, float]) -> float:
    """Roughly how strongly an occasion draws a sentence away from the others."""
    town = 0.1 + 0.9 * tie["there"] + 2 * tie["names the town"]
    day = 0.3 + 3 * tie["names the day"] + 0.7 * (tie["follows the day"] + tie["town's first"])
    return town * day * (0.3 if tie["another day"] else 1) * (0.3 if tie["other side"] else 1)
