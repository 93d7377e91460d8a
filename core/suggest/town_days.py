"""The several events that one town may have: on other days, or against the first."""

from collections.abc import Sequence
from math import log1p

from nightdesk.core.codebook.dates import as_date
from nightdesk.core.records import PartialDate, Report
from nightdesk.core.suggest.drafts import Anchor, Draft, Odds
from nightdesk.core.suggest.mentions.dates import DateMention
from nightdesk.core.suggest.mentions.words import COUNTER, EVENT
from nightdesk.core.suggest.reading import Mention
from nightdesk.core.suggest.story import Story
from nightdesk.core.suggest.tag_values import COUNTER_TAG
from nightdesk.core.suggest.weighing import log_odds, terms_of

_MOST_DAYS = 4
_ANOTHER_DAY_FROM = 0.015


def drafts_by_day(first: Draft, name: str) -> list[Draft]:
    """A town's draft, one for each other day it may have had, and one for a counter-protest."""
    anchor, odds = first.anchor, first.odds[name]
    if anchor.somebody:
        return [first]
    marked = {
        day: max(_claim(anchor, name, mention) for mention in odds.mentions[day])
        for day in odds.ranked[1:]
        if isinstance(day, PartialDate) and any(_means(each, day) for each in odds.mentions[day])
    }
    promise = {day: odds.chances[day] + marked[day] / 5 for day in marked}
    likely = sorted(
        (d for d in marked if promise[d] > _ANOTHER_DAY_FROM), key=lambda d: -promise[d]
    )
    drafts = [first]
    for rank, day in enumerate(likely[: _MOST_DAYS - 1], start=1):
        chances = {**odds.chances, odds.best: 0, day: odds.chance + odds.chances[day]}
        features = _day_features(anchor, name, odds, day)
        drafts.append(
            Draft(anchor, rank, None, {name: Odds(chances, odds.mentions)}, features=features)
        )
    if features := _counter_features(anchor):
        drafts.append(Draft(anchor, len(drafts), None, {name: odds}, True, features=features))
    _deal_out_reports(drafts, name)
    return drafts


def one_crowd_each(drafts: Sequence[Draft], name: str) -> None:
    """A figure counts one crowd, so the draft with the best claim takes it from the others."""

    def claim(draft: Draft) -> float:
        return draft.odds[name].chance * draft.anchor.chance / (1 + draft.rank / 4)

    taken: set[tuple[Story, Mention]] = set()
    for draft in sorted((d for d in drafts if not d.anchor.somebody), key=claim, reverse=True):
        odds = draft.odds[name]
        spent = {v for v, m in odds.mentions.items() if m and (draft.story, m[0]) in taken}
        chances = {v: c / 10 if v in spent else c for v, c in odds.chances.items()}
        draft.odds[name] = odds = Odds(chances, odds.mentions)
        taken.update((draft.story, mention) for mention in odds.mentions.get(odds.best, ())[:1])


def _claim(anchor: Anchor, name: str, mention: Mention) -> float:
    return anchor.story.mark(name, mention) * anchor.closeness(mention.sentence)


def _means(mention: Mention, day: PartialDate) -> bool:
    """One "Friday" is not two days, but a weekend is."""
    return isinstance(mention, DateMention) and (mention.date == day or mention.form == "weekend")


def _day_features(anchor: Anchor, name: str, odds: Odds, day: PartialDate) -> dict[str, float]:
    """What speaks for an event on this day besides the one on the likeliest."""
    story, mentions = anchor.story, odds.mentions[day]
    best = max(mentions, key=lambda mention: _claim(anchor, name, mention))
    assert isinstance(best, DateMention)
    number, of_first = best.sentence, odds.mentions.get(odds.best, ())
    ours, theirs = as_date(day), as_date(odds.best) if isinstance(odds.best, PartialDate) else None
    return {
        "another day": 1,
        "day's chance": log_odds(odds.chances[day]),
        "day's mark": 2 * _claim(anchor, name, best),
        "day's marks": log1p(2 * sum(_claim(anchor, name, mention) for mention in mentions)),
        "day's mentions": min(4, len(mentions)) / 2,
        "day's telling": 2 * story.told[number],
        "day's crowd": 2
        * max((story.mark("size", s) for s in story.sizes if s.sentence == number), default=0),
        "day is with the town": number in anchor.named_in,
        "day is with another town": any(number in rival.named_in for rival in anchor.rivals)
        and number not in anchor.named_in,
        "day is with the first": any(mention.sentence == number for mention in of_first),
        "day's words may mean the first": sum(each in of_first for each in mentions)
        / len(mentions),
        "day has the first's weekday": bool(ours and theirs and ours.weekday() == theirs.weekday()),
        "day is past": bool(ours and story.today and ours < story.today),
        "day is the article's": ours is not None and ours == story.today,
        "day is after the first": bool(ours and theirs and ours > theirs),
        "day's gathering": 2
        * _claim(anchor, name, best)
        * story.told[number]
        * (EVENT in story.words_in[number]),
        "first day's chance": log_odds(odds.chance),
        "first day is unstated": not of_first,
        "day is ahead": best.ahead,
        f"day is a {best.form}": 1,
        "first day's mark": 2 * max((_claim(anchor, name, m) for m in of_first), default=0),
        "days apart": log1p(abs((ours - theirs).days)) / 2 if ours and theirs else 0,
        "whole day": day.day is not None,
        **{f"day says {words}": words in story.words_in[number] for words in (EVENT, "gathered")},
    }


def _counter_features(anchor: Anchor) -> dict[str, float]:
    """Empty if nothing tells of a counter-protest."""
    story = anchor.story
    against = [m for m in story.words.get(COUNTER, ()) if m.sentence in anchor.sentences]
    if not against:
        return {}
    return {
        "counter": 1,
        "counter words": log1p(len(against)),
        "counter told": 2 * max(story.told[each.sentence] for each in against),
        "counter is called so": any("ounter" in story.reading.words_at(m) for m in against),
        "counter counted": any(
            0 <= m.span.start - s.span.end < 30 for m in against[:9] for s in story.sizes
        ),
    }


def _deal_out_reports(drafts: list[Draft], name: str) -> None:
    """While fitting, each reviewed event goes to the draft of its day, or else to the first."""
    unclaimed = sorted(drafts[0].anchor.reports, key=_is_counter)
    for draft in drafts:
        then = [report for report in unclaimed if report.values.get(name) == draft.odds[name].best]
        draft.report = then[0] if then else None
        unclaimed = [report for report in unclaimed if report is not draft.report]
    drafts[0].report = drafts[0].report or next(iter(unclaimed), None)


def _is_counter(report: Report) -> bool:
    return any(COUNTER_TAG in terms_of(value) for value in report.values.values())
