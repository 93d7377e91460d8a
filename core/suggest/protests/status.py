"""Whether a protest has been held, or is only planned."""

import re
from collections.abc import Mapping, Sequence

from nightdesk.core.records import Report
from nightdesk.core.suggest.asking import Answer
from nightdesk.core.suggest.judges import Candidate, Head
from nightdesk.core.suggest.mentions.dates import looks_ahead
from nightdesk.core.suggest.protests.days import Occasion
from nightdesk.core.suggest.protests.events import Lineup
from nightdesk.core.suggest.protests.labels import reports_on
from nightdesk.core.suggest.protests.scenes import Scenes
from nightdesk.core.suggest.protests.story import TITLE, Story

_EVENT = r"\b(?:protest|rally|march|demonstration|walkout|strike|vigil)s?\b"
_CANCEL = r"\b(?:cancel+ed|cancels?|call(?:ed|s)? off|postpone[ds]?)\b"
_CALLED_OFF = re.compile(
    rf"{_EVENT}[^,;:]{{0,60}}{_CANCEL}|{_CANCEL}(?: \S+){{0,4}} {_EVENT}", re.IGNORECASE
)


def _is_planned(occasion: Occasion, reports: Sequence[Report]) -> bool | None:
    found = reports_on(occasion.town.place, occasion.date, reports)
    return found[0].values.get("status") == "planned" if found else None


IS_PLANNED = Head("planned", _is_planned, c=0.7)


def status_candidates(
    story: Story, scenes: Scenes, answer: Answer | None, lineup: Lineup
) -> list[Candidate[Occasion]]:
    return [Candidate(each, _features(story, scenes, answer, each)) for each in lineup.chances]


def _features(
    story: Story, scenes: Scenes, answer: Answer | None, occasion: Occasion
) -> dict[str, float]:
    def share(signs: Mapping[int, bool]) -> float:
        """Of these sentences, weighted by how well they describe a protest."""
        weights = {number: scenes[number] ** 2 for number in signs}
        return 2 * sum(weights[n] for n in signs if signs[n]) / (0.1 + sum(weights.values()))

    ahead = {number: looks_ahead(story.texts[number]) for number in occasion.town.sentences}
    gap = story.days_until(occasion.date)
    features: dict[str, float] = {
        "after today": gap > 0,
        "before today": gap < 0,
        "date ahead": share({each.sentence: each.ahead for each in occasion.mentions}),
        "town ahead": share({m.sentence: ahead[m.sentence] for m in occasion.town.mentions}),
        "scenes ahead": share(ahead),
        "scenes past": share({number: "gathered" in story.wording[number] for number in ahead}),
        "title ahead": "expected" in story.wording[TITLE],
    }
    if answer:
        will, was = (answer.log_chance("tense", word) for word in ("will", "was"))
        features["answer"] = (will - was) / 3
    return features


def is_called_off(story: Story, occasion: Occasion) -> bool:
    """No training article has a cancelled protest, so a rule decides, and is never sure."""
    leading = sorted(occasion.town.sentences)[:3]
    return any(_CALLED_OFF.search(story.texts[number]) for number in leading)
