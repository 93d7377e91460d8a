"""On which days a town saw its protests."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from math import log1p

from nightdesk.core.codebook.dates import WEEKDAYS, as_date, from_date
from nightdesk.core.records import PartialDate, Report
from nightdesk.core.suggest.asking import Answer
from nightdesk.core.suggest.judges import Candidate, Head, log_odds
from nightdesk.core.suggest.mentions.dates import DateMention
from nightdesk.core.suggest.protests.labels import date_of, reports_in
from nightdesk.core.suggest.protests.scenes import Scenes
from nightdesk.core.suggest.protests.story import Story
from nightdesk.core.suggest.protests.towns import Town
from nightdesk.core.suggest.protests.wording import GATHERING, wording_of

_MOST_DATES = 12
_RECENT_DAYS = 75
_WEIGHTS = ("mentions", "weight", "gatherings", "best scene", "early", "close to gathering")


@dataclass(frozen=True, eq=False)
class Occasion:
    """A town and a date: an event that the article may report."""

    town: Town
    date: PartialDate | None
    mentions: tuple[DateMention, ...]
    """Empty if the date is only inferred from the article's own."""
    is_counter: bool = False
    """It answers another protest in the same town on the same day."""


def _is_reported(occasion: Occasion, reports: Sequence[Report]) -> bool | None:
    dates = [date_of(report.values) for report in reports_in(occasion.town.place, reports)]
    return occasion.date in dates if dates else None


IS_THE_DAY = Head("day", _is_reported, c=0.1, trees=80)


def day_candidates(
    story: Story, scenes: Scenes, answer: Answer | None, towns: dict[Town, float]
) -> list[Candidate[Occasion]]:
    dates = _dates(story, scenes)
    alone = {each: _date_features(story, scenes, answer, each, dates[each]) for each in dates}
    candidates = []
    for town, chance in towns.items():
        rows = [alone[each] | _link_features(story, scenes, town, dates[each]) for each in dates]
        shared = {
            "town": log_odds(chance),
            "main town": chance == max(towns.values()),
            "town's scenes": log1p(sum(scenes[number] for number in town.sentences)),
        }
        for name in ("weight", "weight there", "same sentence", "nearness"):
            most = max(row.get(name, 0) * row["full"] for row in rows)
            for row in rows:
                row[f"{name}, behind"] = (row.get(name, 0) - most) * row["full"]
                row[f"{name}, first"] = row["full"] and row[name] == most > 0
                row[f"{name}, if vague"] = most * (1 - row["full"])
        candidates += [
            Candidate(Occasion(town, each, tuple(dates[each])), row | shared)
            for each, row in zip(dates, rows, strict=True)
        ]
    return candidates


def _dates(story: Story, scenes: Scenes) -> dict[PartialDate | None, list[DateMention]]:
    """The recent dates that are mentioned, and those that need no mention."""
    mentioned = defaultdict(list)
    for mention in story.dates:
        # A story updated overnight tells of a weekday that its date has not reached.
        near = [other for other in mention.others if story.days_until(other) in (1, 2)]
        near = [*mention.others[:1]] if mention.form == "weekend" else near
        for each in (mention.date, *near):
            if each.month and abs(story.days_until(each)) <= _RECENT_DAYS:
                mentioned[each].append(mention)
    best = sorted(mentioned, key=lambda each: -sum(scenes[m.sentence] for m in mentioned[each]))
    implied = []
    if today := story.today:
        implied = [from_date(today), from_date(today - timedelta(1))]
        implied.append(PartialDate(today.year, today.month))
    return {
        each: mentioned.get(each, []) if each else []
        for each in [*best[:_MOST_DATES], *implied, None]
    }


def _date_features(
    story: Story,
    scenes: Scenes,
    answer: Answer | None,
    value: PartialDate | None,
    mentions: Sequence[DateMention],
) -> dict[str, float]:
    day = value and as_date(value)
    gap = story.days_until(value)
    numbers = sorted({mention.sentence for mention in mentions})
    features: dict[str, float] = {
        "full": bool(day),
        "unknown": value is None,
        "mentions": log1p(len(mentions)),
        "weight": log1p(sum(scenes[number] for number in numbers)),
        "gatherings": log1p(sum(bool(story.wording[number] & GATHERING) for number in numbers)),
        "distance": log1p(abs(gap)) / 2,
        "days named": log1p(sum(each.form in ("weekday", "relative") for each in story.dates)),
    }
    if day:
        features[f"{max(-3, min(1, gap))} days away"] = 1
        features["on a weekend"] = day.isoweekday() > 5
        features["the night before"] = any(
            as_date(each.date) == day + timedelta(1) and "small hours" in _cues(story, each)
            for each in story.dates
        )
        weekday = WEEKDAYS[day.weekday()].title()
        features["answer"] = (
            answer.log_chance("day", weekday) / 4 if answer and abs(gap) < 7 else -2
        )
    if mentions:
        best = max(mentions, key=lambda mention: scenes[mention.sentence])
        features |= {f"says {group}": 1 for group in story.wording[best.sentence]}
        features |= {mention.form: 1 for mention in mentions}
        features |= {
            "best scene": scenes[best.sentence],
            "early": 1 / (1 + max(0, numbers[0]) / 4),
            "ahead": best.ahead,
            "other reading": all(mention.date != value for mention in mentions),
            "rivals": len({each.date for each in story.dates_in[best.sentence]}) - 1,
        }
        for mention in mentions:
            for cue in _cues(story, mention):
                features[cue] = max(features.get(cue, 0), scenes[mention.sentence])
    if not day:  # "last week" says far less for its month than "Friday" does for its day
        features |= {f"{name}, of a month": features.pop(name) for name in _WEIGHTS if name in features}
    return features


def _cues(story: Story, mention: DateMention) -> list[str]:
    before, after = story.around(mention.sentence, mention.span)
    close = wording_of(f"{before[-45:]} {after[:30]}")
    cues = [f"close to {group}" for group in close & {"said", "gathered", "clash", "again"}]
    cues += ["close to gathering"] * bool(close & GATHERING)
    cues += ["after gathering"] * bool(wording_of(before) & (GATHERING | {"gathered"}))
    cues += ["since"] * bool(re.search(r"(?:since|after|until|by|before) (?:\w+ )?$", before[-20:]))
    cues += ["night"] * bool(re.match(r" (?:night|evening|afternoon)", after))
    cues += ["small hours"] * bool(re.search(r"(?:[Ee]arly|a\.m\.|overnight|hours of) (?:on )?$", before))
    return cues


def _link_features(
    story: Story, scenes: Scenes, town: Town, mentions: Sequence[DateMention]
) -> dict[str, float]:
    dated = {mention.sentence for mention in mentions}
    named = {mention.sentence for mention in town.mentions}
    best = max(named, key=scenes.__getitem__, default=0)
    earlier = [each.sentence for each in story.dates if each.sentence <= best and each.date.day]
    return {
        "same sentence": max((scenes[number] for number in dated & named), default=0),
        "weight there": log1p(sum(scenes[number] for number in dated & town.sentences)),
        "nearness": max((scenes[n] / (1 + abs(n - best)) for n in dated), default=0),
        "last named": bool(earlier) and earlier[-1] in dated,
        "town has another date": bool(story.dates_in[best]) and best not in dated,
        "another town's": bool(dated) and all(story.towns_in[n] and n not in named for n in dated),
        "just after town": max((scenes[n] for n in dated if n - 1 in named), default=0),
    }


def ties(
    story: Story, occasion: Occasion, others: Sequence[Occasion], sentence: int
) -> dict[str, float]:
    """How closely a sentence belongs to this occasion, among the article's others."""
    towns = {mention.place for mention in story.towns_in[sentence]}
    dates = {mention.date for mention in story.dates_in[sentence]}
    same_town = [each for each in others if each.town is occasion.town]
    last_date = story.last_day_named[sentence]
    return {
        "there": sentence in occasion.town.sentences,
        "names the town": occasion.town.place in towns,
        "another town": bool(towns) and occasion.town.place not in towns,
        "several towns": len(towns) > 1,
        "names the day": occasion.date in dates,
        "another day": bool(dates) and occasion.date not in dates,
        "follows the day": last_date == occasion.date,
        "town's main day": same_town[0] is occasion,
        "main occasion": others[0] is occasion,
        "counter, unlike": occasion.is_counter != ("counter" in story.wording[sentence]),
    }
