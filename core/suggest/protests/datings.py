"""Which of an article's dates say when a protest was, and not when somebody spoke of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import log1p

from nightdesk.core.codebook.dates import WEEKDAYS, as_date
from nightdesk.core.records import PartialDate, Report
from nightdesk.core.suggest.asking import Answer
from nightdesk.core.suggest.judges import Candidate, Head, log_odds
from nightdesk.core.suggest.mentions.dates import DateMention
from nightdesk.core.suggest.protests.labels import date_of
from nightdesk.core.suggest.protests.scenes import Scenes
from nightdesk.core.suggest.protests.story import Story
from nightdesk.core.suggest.protests.wording import GATHERING, wording_of

_RECENT_DAYS = 75
_BEFORE = {
    "since": r"(?:since|after|until|by|before) (?:\w+ )?$",
    "small hours": r"(?:[Ee]arly|a\.m\.|overnight|hours of) (?:on )?$",
    "opens": r"^\W*(?:\w+ ){0,2}$",
}
_AFTER = {"night": r" (?:night|evening|afternoon)", "owns": r"[’']s", "aftermath": r",? after"}


@dataclass(frozen=True, eq=False)
class Dating:
    """One way to read a mention."""

    mention: DateMention
    date: PartialDate
    paragraph: int
    is_small_hours: bool


def _dates_a_protest(dating: Dating, reports: Sequence[Report]) -> bool | None:
    """The right date in a paragraph that is not cited may be there by chance."""
    then = [report for report in reports if date_of(report.values) == dating.date]
    if any(not report.evidence or dating.paragraph in report.evidence for report in then):
        return True
    return None if then or not reports else False


DATES_A_PROTEST = Head("dating", _dates_a_protest, c=0.3)


def dating_candidates(
    story: Story, scenes: Scenes, answer: Answer | None
) -> list[Candidate[Dating]]:
    candidates = []
    for mention in story.dates:
        cues = _cues(story, mention)
        for date in _readings(story, mention):
            gap = story.days_until(date)
            features = dict.fromkeys(cues, 1.0) | {
                f"{max(-3, min(1, gap))} days away" if date.day else "month only": 1,
                "distance": log1p(abs(gap)) / 2,
                "scene": log_odds(scenes[mention.sentence]),
                "early": 1 / (1 + max(0, mention.sentence) / 4),
                "other reading": date != mention.date,
                "rivals": len({each.date for each in story.dates_in[mention.sentence]}) - 1,
                "answer": _answered(date, answer) if abs(gap) < 7 else 0,
            }
            dating = Dating(mention, date, story.paragraph(mention.sentence), "small hours" in cues)
            candidates.append(Candidate(dating, features))
    return candidates


def _readings(story: Story, mention: DateMention) -> list[PartialDate]:
    if mention.form == "weekend":
        others = list(mention.others[:1])
    else:  # a story is often updated overnight, and then its tenses disagree with its date
        others = [each for each in mention.others if -1 <= story.days_until(each) <= 2]
    dates = (mention.date, *others)
    return [each for each in dates if each.month and abs(story.days_until(each)) <= _RECENT_DAYS]


def _cues(story: Story, mention: DateMention) -> set[str]:
    before, after = story.around(mention.sentence, mention.span)
    cues = {mention.form, *(f"says {group}" for group in story.wording[mention.sentence])}
    cues |= {name for name, words in _BEFORE.items() if re.search(words, before[-30:])}
    cues |= {name for name, words in _AFTER.items() if re.match(words, after)}
    for side, text in (("after", before), ("close to", f"{before[-45:]} {after[:30]}")):
        wording = wording_of(text)
        cues |= {f"{side} {group}" for group in wording & {"said", "gathered", "clash", "again"}}
        cues |= {f"{side} gathering" for _ in wording & GATHERING}
    return cues | {"ahead"} if mention.ahead else cues


def _answered(date: PartialDate, answer: Answer | None) -> float:
    """How readily the large model names the weekday, from about -1 to 1."""
    day = as_date(date)
    return (
        1 + answer.log_chance("day", WEEKDAYS[day.weekday()].title()) / 4 if answer and day else 0
    )
