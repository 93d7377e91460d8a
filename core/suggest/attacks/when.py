"""When it happened: one of the dates that the article gives, or the day it came out."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from math import log1p

from msgspec.structs import astuple

from nightdesk.core.codebook.dates import MONTHS, from_date
from nightdesk.core.records import PartialDate, Report
from nightdesk.core.suggest.attacks.case import Case, strongest
from nightdesk.core.suggest.attacks.picks import ALTERNATIVES, Pick, coded, pick_first
from nightdesk.core.suggest.judges import Candidate, Head, Judge, ranked
from nightdesk.core.suggest.mentions.dates import DateMention, find_dates

Dates = dict[PartialDate, list[DateMention]]
_MOST_DATES = 60


def pick_dates(cases: Sequence[Case], judge: Judge) -> list[Pick]:
    dates = list(map(_dates, cases))
    candidates = [
        [Candidate(when, _features(case, when, each)) for when in each]
        for case, each in zip(cases, dates, strict=True)
    ]
    return list(map(_pick, dates, judge.weigh(DATE, candidates)))


def _is_coded(when: PartialDate, reports: Sequence[Report]) -> bool:
    return when == coded(reports, "date")


DATE = Head("date", _is_coded, c=0.3, trees=60)


def _widened(when: PartialDate) -> list[PartialDate]:
    """The date, its month and its year."""
    wider = [when, PartialDate(when.year, when.month), PartialDate(when.year)]
    return [each for each in dict.fromkeys(wider) if each != PartialDate()]


def _today(case: Case) -> date | None:
    return case.reading.article.published or case.reading.article.crawled


def _dates(case: Case) -> Dates:
    """Each date that could be meant, with the mentions that lie within it."""
    dates: Dates = defaultdict(list)
    if today := _today(case):
        dates |= {when: [] for when in _widened(from_date(today))}
    for mention in find_dates(case.reading):
        for when in _widened(mention.date):
            if when in dates or len(dates) < _MOST_DATES:
                dates[when].append(mention)
    return dates


def _features(case: Case, when: PartialDate, dates: Dates) -> dict[str, float]:
    precision = "day" if when.day else "month" if when.month else "year"
    own = [mention for mention in dates[when] if mention.date == when]
    features = {
        precision: 1.0,
        f"{precision} stated": bool(own),
        "mentions": log1p(len(dates[when])),
        "dates": log1p(len(dates)) / 2,
        "year answer": case.answer("year", str(when.year)),
        "month answer": case.answer("month", MONTHS[when.month - 1].title()) if when.month else 0,
        **strongest("within", (_mention_features(case, each) for each in dates[when])),
        **strongest("own", (_mention_features(case, each) for each in own)),
    }
    harmful = [each for each, said in dates.items() if any(case.harms(m.sentence) for m in said)]
    features["earliest"] = when.year == min((each.year or 0 for each in harmful), default=None)
    if (today := _today(case)) and when.year:
        months = (today.year - when.year) * 12 + today.month - (when.month or today.month)
        features |= {
            f"this {precision}": when in _widened(from_date(today)),
            "months ago": log1p(max(0, months)) / 2,
            "to come": (when.year, when.month or 0, when.day or 0) > today.timetuple()[:3],
        }
    return features


def _mention_features(case: Case, mention: DateMention) -> dict[str, float]:
    words = case.words(mention.sentence, mention.span)
    return {
        mention.form: 1,
        "ahead": mention.ahead,
        "answer": max(
            case.answer(cue, w) for cue in ("day", "month", "year") for w in words.split()
        ),
        **case.setting(mention.sentence, mention.span),
    }


def _pick(dates: Dates, chances: dict[PartialDate, float]) -> Pick:
    """The date with most parts right on average. Coders often leave out a day that is stated."""
    if not chances:
        return Pick(None, 0.5)
    likeliest = ranked(chances)[: ALTERNATIVES - 1]
    best = max(chances, key=lambda when: sum(p * _agreement(when, d) for d, p in chances.items()))
    in_text = [mention for mention in dates[best] if mention.sentence >= 0]
    span = min(in_text, key=lambda mention: mention.date != best).span if in_text else None
    return pick_first([best, *likeliest, None], chances[best], span)


def _agreement(a: PartialDate, b: PartialDate) -> int:
    parts = zip(astuple(a), astuple(b), strict=True)
    return (a == b) + sum(part is not None and part == other for part, other in parts)
