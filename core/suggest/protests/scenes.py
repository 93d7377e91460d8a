"""Which sentences describe a protest, learnt from the paragraphs that reports cite."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nightdesk.core.records import Report
from nightdesk.core.suggest.judges import Candidate, Head
from nightdesk.core.suggest.protests.story import TITLE, Story
from nightdesk.core.suggest.protests.wording import GATHERING, SCENE, tells_of_protest

Scenes = dict[int, float]
"""For each sentence, the chance that it describes one."""


class Line(NamedTuple):
    number: int
    paragraph: int
    is_likely: bool
    """By its wording alone, which stands in where reports cite no paragraphs."""


def _is_cited(line: Line, reports: Sequence[Report]) -> bool:
    return any(
        line.paragraph in report.evidence if report.evidence else line.is_likely
        for report in reports
    )


_SETTING = ("protest", "protesters", "rally", "march", "acted", "campaign", "opinion", "market")
IS_SCENE = Head("scene", _is_cited, c=0.1)


def sentence_candidates(story: Story) -> list[Candidate[Line]]:
    reading = story.reading
    vectors = 2 * np.vstack([reading.embeddings, reading.title_embedding])
    return [
        Candidate(_line(story, number), _features(story, number), vectors[number])
        for number in story.numbers
    ]


def _line(story: Story, number: int) -> Line:
    wording = story.wording[number]
    has_facts = story.towns_in[number] or story.dates_in[number] or wording & SCENE
    return Line(number, story.paragraph(number), tells_of_protest(wording) and bool(has_facts))


def _features(story: Story, number: int) -> dict[str, float]:
    wording = story.wording[number]
    is_gathering = bool(wording & GATHERING)
    facts = {
        "town": bool(story.towns_in[number]),
        "day": any(date.form in ("weekday", "relative") for date in story.dates_in[number]),
        "date": any(date.form == "calendar" for date in story.dates_in[number]),
        "size": bool(story.sizes_in[number]),
        "scene": len(wording & SCENE) / 2,
    }
    neighbours = [story.wording[n] for n in (number - 1, number + 1) if n in story.numbers]
    return {
        **dict.fromkeys(wording, 1.0),
        **facts,
        **{f"gathering with {name}": value * is_gathering for name, value in facts.items()},
        **{f"article has {group}": story.shares[group] for group in _SETTING},
        "gathering": is_gathering,
        "old news": story.is_old_news(number),
        "old news before": any(story.is_old_news(n) for n in (number - 1, number - 2) if n >= 0),
        "rally, not protest": "rally" in wording and not tells_of_protest(wording),
        "tells of protest": tells_of_protest(wording),
        "rare protesters": ("protesters" in wording) * (1 - story.shares["protesters"]),
        "title": number == TITLE,
        "early": 1 / (1 + max(0, number) / 4),
        "length": min(2.0, len(story.texts[number]) / 150),
        "gathering beside": sum(bool(each & GATHERING) for each in neighbours) / 2,
        "scene beside": sum(len(each & SCENE) for each in neighbours) / 4,
    }
