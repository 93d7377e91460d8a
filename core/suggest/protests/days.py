"""On which days a town saw its protests."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from heapq import nlargest
from math import log1p

from nightdesk.core.codebook.dates import as_date, from_date
from nightdesk.core.records import PartialDate, Report
from nightdesk.core.suggest.judges import Candidate, Head, log_odds
from nightdesk.core.suggest.mentions.dates import DateMention
from nightdesk.core.suggest.protests.datings import Dating
from nightdesk.core.suggest.protests.labels import date_of, reports_in
from nightdesk.core.suggest.protests.scenes import Scenes
from nightdesk.core.suggest.protests.story import Story
from nightdesk.core.suggest.protests.towns import Town

Support = dict[Dating, float]
"""The mentions of one date, each with the chance that it dates a protest."""
_MOST_DATES = 12
_IN_PASSING = ("full", "weight", "same sentence", "nearness", "town has another date")
_CONTESTED = ("best", "weight", "weight there", "same sentence", "nearness")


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


IS_THE_DAY = Head("day", _is_reported, c=0.3)


def day_candidates(
    story: Story, scenes: Scenes, datings: dict[Dating, float], towns: dict[Town, float]
) -> list[Candidate[Occasion]]:
    dates = _dates(story, datings)
    alone = {date: _date_features(story, date, dates[date], datings) for date in dates}
    candidates = []
    for town, chance in towns.items():
        rows = {d: alone[d] | _town_features(story, scenes, town, dates[d]) for d in dates}
        strongest = {name: max(row[name] for row in rows.values()) for name in _CONTESTED}
        is_main = chance == max(towns.values())
        for date, row in rows.items():
            if not is_main:  # the article's own date says less of a town that it names in passing
                row |= {f"{name}, in passing": row[name] for name in _IN_PASSING}
            row |= {
                "town": log_odds(chance),
                "main town": is_main,
                "town's scenes": log1p(sum(scenes[number] for number in town.sentences)),
            }
            for name, most in strongest.items():
                row[f"{name}, behind"] = (row[name] - most) * row["full"]
                row[f"{name}, first"] = row[name] == most > 0
                row[f"{name}, if vague"] = most * (1 - row["full"])
            mentions = tuple(dating.mention for dating in dates[date])
            candidates.append(Candidate(Occasion(town, date, mentions), row))
    return candidates


def _dates(story: Story, datings: dict[Dating, float]) -> dict[PartialDate | None, Support]:
    """The likeliest dates that are mentioned, and those that need no mention."""
    support: dict[PartialDate | None, Support] = defaultdict(dict)
    for dating, chance in datings.items():
        support[dating.date][dating] = chance
    dates = nlargest(_MOST_DATES, support, key=lambda date: max(support[date].values()))
    if today := story.today:
        dates += [from_date(today), from_date(today - timedelta(1))]
        dates.append(PartialDate(today.year, today.month))
    return {date: support[date] for date in [*dates, None]}


def _date_features(
    story: Story, date: PartialDate | None, support: Support, datings: dict[Dating, float]
) -> dict[str, float]:
    day, gap = date and as_date(date), story.days_until(date)
    features = {
        "full": bool(day),
        "unknown": date is None,
        "unnamed": not support,
        "mentions": log1p(len(support)) * bool(day),
        "best": 2 * max(support.values(), default=0),
        "weight": log1p(sum(support.values())),
        "share": 2 * sum(support.values()) / (0.1 + sum(datings.values())),
        "distance": log1p(abs(gap)) / 2,
    }
    if day:
        features[f"{max(-3, min(1, gap))} days away"] = 1
        features["on a weekend"] = day.isoweekday() > 5
        features["the night before"] = any(
            each.is_small_hours and as_date(each.date) == day + timedelta(1) for each in datings
        )
    return features


def _town_features(story: Story, scenes: Scenes, town: Town, support: Support) -> dict[str, float]:
    dated = {dating.mention.sentence: chance for dating, chance in support.items()}
    named = {mention.sentence for mention in town.mentions}
    best = max(named, key=scenes.__getitem__, default=0)
    return {
        "same sentence": 2 * max((dated[n] for n in dated.keys() & named), default=0),
        "weight there": log1p(sum(dated[n] for n in dated.keys() & town.sentences)),
        "nearness": 2 * max((dated[n] / (1 + abs(n - best)) for n in dated), default=0),
        "last named": any(story.last_day_named[best] == dating.date for dating in support),
        "town has another date": bool(story.dates_in[best]) and best not in dated,
        "another town's": bool(dated) and all(story.towns_in[n] and n not in named for n in dated),
        "just after town": max((dated[n] for n in dated if n - 1 in named), default=0),
    }
