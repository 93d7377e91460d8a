"""Whether a protest has been held, or is only planned."""

import re
from collections.abc import Sequence

from nightdesk.core.records import Report
from nightdesk.core.suggest.asking import Answer
from nightdesk.core.suggest.judges import Candidate, Head
from nightdesk.core.suggest.mentions.dates import looks_ahead
from nightdesk.core.suggest.protests.days import Occasion
from nightdesk.core.suggest.protests.labels import reports_on
from nightdesk.core.suggest.protests.scenes import Scenes
from nightdesk.core.suggest.protests.story import TITLE, Story
from nightdesk.core.suggest.protests.wording import GATHERING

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
    story: Story, scenes: Scenes, answer: Answer | None, occasions: Sequence[Occasion]
) -> list[Candidate[Occasion]]:
    return [Candidate(each, _features(story, scenes, answer, each)) for each in occasions]


def _features(
    story: Story, scenes: Scenes, answer: Answer | None, occasion: Occasion
) -> dict[str, float]:
    def share(numbers: Sequence[int], of: Sequence[bool]) -> float:
        weights = [scenes[number] ** 2 for number in numbers]
        return (
            2
            * sum(w for w, counts in zip(weights, of, strict=True) if counts)
            / (0.1 + sum(weights))
        )

    there = sorted(occasion.town.sentences)
    named = [mention.sentence for mention in occasion.town.mentions]
    dated = [mention.sentence for mention in occasion.mentions]
    gap = story.days_until(occasion.date)
    features: dict[str, float] = {
        "after today": gap > 0,
        "before today": gap < 0,
        "date ahead": share(dated, [mention.ahead for mention in occasion.mentions]),
        "town ahead": share(named, [looks_ahead(story.texts[number]) for number in named]),
        "scenes ahead": share(there, [looks_ahead(story.texts[number]) for number in there]),
        "scenes past": share(there, ["gathered" in story.wording[number] for number in there]),
        "title ahead": "expected" in story.wording[TITLE],
    }
    if answer:
        will, was = (answer.log_chance("tense", word) for word in ("will", "was"))
        features["answer"] = (will - was) / 3
    return features


def is_called_off(story: Story, occasion: Occasion) -> bool:
    """No training article has a cancelled protest, so a rule decides, and is never sure."""
    leading = [
        number
        for number in sorted(occasion.town.sentences)[:3]
        if story.wording[number] & GATHERING
    ]
    return any(_CALLED_OFF.search(story.texts[number]) for number in leading)
