"""The candidates for a value that the article states: a date, place, size, number or text."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta
from math import log1p, log10

from msgspec.structs import replace

from nightdesk.core.codebook import Field, SizeKind
from nightdesk.core.codebook.dates import as_date, from_date, iso
from nightdesk.core.codebook.sizes import counts_people, specificity
from nightdesk.core.records import PartialDate, Place, Size, Value
from nightdesk.core.suggest.default.heads import Features
from nightdesk.core.suggest.default.predicting import HeadConfig, log_odds, strongest
from nightdesk.core.suggest.default.proposals import (
    AnswerSpans,
    Candidate,
    Proposal,
    link_features,
    link_strength,
)
from nightdesk.core.suggest.default.town_anchors import place_cues
from nightdesk.core.suggest.labels import country_key
from nightdesk.core.suggest.mentions.dates import DateMention
from nightdesk.core.suggest.mentions.places import PlaceMention
from nightdesk.core.suggest.mentions.values import values_at, values_mentioned
from nightdesk.core.suggest.mentions.words import COUNTER
from nightdesk.core.suggest.reading.reader import Mention

_LINKED = {"answer": 0.7, "sure answer": 1.5, "told of it": 1, "field's words": 2.5}
IS_DATE = HeadConfig(
    _LINKED | {"stated": -0.5, "other reading": -3, "unstated": -2, "blank": 1}, 4, 200
)
IS_PLACE = HeadConfig(
    _LINKED | {"stated": -0.5, "in": 0.5, "blank": 1.5, "unknown town": -1}, 4, trees=200
)
IS_COUNTRY = HeadConfig({"share": 2, "told of it": 1, "blank": -1}, 4, trees=100)
IS_AMOUNT = HeadConfig(_LINKED | {"stated": -1.5, "blank": 2}, 4, trees=200)
IS_TEXT = HeadConfig({"answer": 1, "sure answer": 2.5, "stated": -1, "blank": 2})

_MOST_CANDIDATES = 14
_CONTESTED = ("answer", "marked", "marked for it", "told of it")
_DAY_FROM = 0.3
_DATE_CUES = {
    "since": re.compile(r"(?:since|from) (?:\w+ )?$"),
    "until": re.compile(r"(?:after|until|by|before) (?:\w+ )?$"),
    "small hours": re.compile(r"(?:[Ee]arly|a\.m\.|overnight|hours of) (?:on )?$"),
    "opens": re.compile(r"^\W*(?:\w+ ){0,2}$"),
}
_BEFORE_AMOUNT = {
    "opens": re.compile(r"^\W*$|[,—–”-] $|\b(?:as|when|where|after|while|said|that|but|and) $"),
    "is a label": re.compile(r"[A-Z][a-z]+\.?,? $"),
}
_AFTER_AMOUNT = {
    "is an age": re.compile(","),
    "is a part": re.compile(r" (?:of (?:the|them|those)|others?|more)\b"),
    "were": re.compile(r"(?: \S+){0,3} (?:were|have been|had been) \w+ed\b"),
}
_SITE = re.compile(
    r"\b(?:park|square|plaza|hall|capitol|statehouse|courthouse|center|centre|school|university"
    r"|college|mall|embassy|airport|building|tower|station|memorial|monument|church|common"
    r"|headquarters|house|bridge|library|hospital|hotel|office|offices|court|campus)\b",
    re.IGNORECASE,
)
_TRAILING = re.compile(r"""(?:(?<=\w{5})\.|["”;:!?])+$""")
"""Punctuation that ends the sentence and not the venue. `Main St.` keeps its full stop."""
_LEADING = re.compile(r"(?:(?:in front of|outside(?: of)?|at|in|on|near|the|steps of) )*", re.I)


def date_candidates(proposal: Proposal, field: Field, path: str) -> list[Candidate]:
    """The dates that are mentioned, and those that need no mention, such as the day before."""
    analysis, key = proposal.analysis, proposal.anchor.key_sentence
    told_days = [each for each in analysis.dates if analysis.mark(path, each) > _DAY_FROM]
    governing = next((each for each in reversed(told_days) if 0 <= each.sentence <= key), None)

    def cues(value: Value, mention: Mention) -> Features:
        assert isinstance(mention, DateMention)
        before = analysis.reading.around(mention)[0][-30:]
        found = {name: 1.0 for name, words in _DATE_CUES.items() if words.search(before)}
        return found | {
            mention.form: 1,
            "ahead": mention.ahead,
            "last before its telling": mention == governing,
            "first told": mention in told_days[:1],
            "another anchor's": mention.sentence not in proposal.anchor.sentences
            and any(mention.sentence in rival.named_in for rival in proposal.anchor.rivals),
            "first reading": value == mention.date,
        }

    candidates = _mentioned(proposal, path, values_mentioned(analysis, field), cues)
    best = _best_of(candidates)
    if today := analysis.today:
        usual = from_date(today), from_date(today - timedelta(1))
        unstated = [*usual, PartialDate(today.year, today.month), PartialDate(today.year)]
        stated = {each.value for each in candidates}
        rivals = {f"unstated, {name}": value for name, value in best.items()}
        candidates += [Candidate(d, {"unstated": 1, **rivals}) for d in unstated if d not in stated]
    linked = {each.value: each.features.get("marked for it", 0) for each in candidates}
    described = [
        Candidate(each.value, {**each.features, **_of_date(each, today, linked)}, each.mentions)
        for each in candidates
    ]
    return [*described, _blank(proposal, path, best)]


def _of_date(
    candidate: Candidate, today: date | None, linked: Mapping[Value | None, float]
) -> Features:
    """An event is dated by when it began, and as exactly as the article allows."""
    value = candidate.value
    assert isinstance(value, PartialDate)
    precision = "day" if value.day else "month" if value.month else "year"
    state = "stated" if candidate.mentions else "unstated"
    features: dict[str, float] = {
        f"{state} {precision}": 1,
        "other reading": bool(candidate.mentions) and not candidate.features["first reading"],
        "no year": value.year is None,
    }
    ours = iso(value) or ""
    others = {iso(day) or "": link for day, link in linked.items() if isinstance(day, PartialDate)}
    for theirs, link in others.items():
        if ours and theirs and ours != theirs:
            is_inside = theirs.startswith(ours) or ours.startswith(theirs)
            kinds = ("a vaguer", "a more exact") if is_inside else ("an earlier", "a later")
            name = f"{kinds[theirs > ours]} date, {state}"
            features[name] = max(features.get(name, 0), link)
    start = as_date(PartialDate(value.year, value.month or 1, value.day or 1))
    if today and start:
        gap = (start - today).days
        features |= {"age": log1p(abs(gap)) / 3, "to come": gap > 0}
        if value.day:
            features[f"{state}, {max(-3, min(1, gap))} days away"] = 1
            features["on a weekend"] = start.isoweekday() > 5
    return features


def amount_candidates(proposal: Proposal, field: Field, path: str) -> list[Candidate]:
    """For a size or a number."""
    analysis = proposal.analysis
    days = proposal.odds.get("date")
    dated = {m.sentence for m in days.mentions.get(days.best, ())} if days else set()
    other_days = {each.sentence for each in analysis.dates} - dated
    towns_in = {each.sentence for each in analysis.places if each.level == "city"}
    told_days = [each for each in analysis.dates if analysis.mark("date", each) > _DAY_FROM]

    def cues(value: Value, mention: Mention) -> Features:
        size = value if isinstance(value, Size) else Size(value if isinstance(value, int) else None)
        number, (before, after) = mention.sentence, analysis.reading.around(mention)
        is_counter = COUNTER in analysis.words_near(mention, 20, 45)
        marked = 2 * analysis.mark(path, mention)
        last_day = next((d for d in reversed(told_days) if d.sentence <= number), None)
        is_then = last_day is None or last_day.sentence in dated
        sharing = sum(r.chance for r in proposal.anchor.rivals if number in r.sentences)
        is_ours = (
            is_then and number in proposal.anchor.sentences and is_counter == proposal.is_counter
        )
        return {
            **{f"counts {name}": 1 for name in analysis.words_near(mention, 0, 18)},
            **{f"right after {name}": 1 for name in analysis.words_near(mention, 16, 0)},
            "counts people": counts_people(re.findall("[a-z]+", after[:80].lower())),
            "is the subject": "gathered" in analysis.words_near(mention, 0, 120),
            "in its day's part": is_then,
            "shared with rivals": log1p(sharing),
            "marked, shared": marked * min(1, sharing),
            "marked, its own": marked * is_ours / (1 + 3 * sharing),
            **{name: 1 for name, words in _BEFORE_AMOUNT.items() if words.search(before[-90:])},
            **{name: 1 for name, words in _AFTER_AMOUNT.items() if words.match(after)},
            "the other side's": is_counter != proposal.is_counter,
            "counts the counter-protest": is_counter and proposal.is_counter,
            "hedged": " " in (size.phrase or ""),
            "exact": specificity(size) / 3,
            "magnitude": log10(1 + (size.number or 0)) / 3,
            "few": (size.number or 0) < 10,
            "on its day": number in dated,
            "on another day": number in other_days,
            "in another town": number in towns_in and number not in proposal.anchor.named_in,
            "later draft": proposal.rank > 0 and number not in dated,
        }

    # "200" and "about 200" are one candidate, under the first of their phrases.
    merged: dict[Value, list[Mention]] = {}
    firsts: dict[object, Value] = {}
    for value, mentions in values_mentioned(analysis, field).items():
        first = firsts.setdefault(field.kind.identity(value), value)
        merged.setdefault(first, []).extend(mentions)
    candidates = _mentioned(proposal, path, merged, cues)
    if isinstance(field.kind, SizeKind):
        candidates = _with_count_loves_rule(field, candidates)
    own = max((each.features["marked, its own"] for each in candidates), default=0)
    return [*candidates, _blank(proposal, path, {**_best_of(candidates), "marked, its own": own})]


def _with_count_loves_rule(field: Field, candidates: list[Candidate]) -> list[Candidate]:
    """Of the figures that may count one crowd, the most specific is coded, and then the lowest."""
    links = {c.value: c.features.get("marked for it", c.features["answer"]) for c in candidates}
    least = max(0.3, max(links.values(), default=0) / 2)
    plausible = [value for value, link in links.items() if value is not None and link >= least]
    chosen = field.kind.combine(plausible) if plausible else None

    def standing(ours: Candidate) -> Features:
        better = (
            links[c.value] for c in candidates if c.features["exact"] > ours.features["exact"]
        )
        return {"by the rule": ours.value == chosen, "a more exact one": max(better, default=0)}

    return [Candidate(c.value, {**c.features, **standing(c)}, c.mentions) for c in candidates]


def text_candidates(proposal: Proposal, field: Field, path: str) -> list[Candidate]:
    answer = proposal.anchor.answers.get(path, AnswerSpans())
    candidates = [
        Candidate(value, _of_answer(answer, mention, chance), [mention])
        for mention, chance in answer.spans[:4]
        for value in values_at(proposal.analysis, field, mention)
    ]
    return [*candidates, _blank(proposal, path, {})]


def venue_candidates(proposal: Proposal, field: Field, path: str) -> list[Candidate]:
    """The anchor's town, with each venue that the reader points to, and with none."""
    town, answer = (
        proposal.anchor.place or Place(),
        proposal.anchor.answers.get(path, AnswerSpans()),
    )
    areas = {each.name for each in proposal.analysis.places if each.form in ("name", "dateline")}
    candidates = []
    for mention, chance in answer.spans[:5] if town.city else ():
        words = proposal.analysis.reading.words_at(mention)
        venue = words[_LEADING.match(words).end() :].partition(",")[0].partition(" in ")[0]  # type: ignore[union-attr]
        venue = _TRAILING.sub("", venue)
        if (venue not in areas and not venue.islower()) or _SITE.search(venue):
            features = {**_of_answer(answer, mention, chance), "site": bool(_SITE.search(venue))}
            candidates.append(Candidate(replace(town, venue=venue), features, [mention]))
    bare = town if town != Place() else None
    return [
        *candidates,
        Candidate(bare, _blank(proposal, path, {}).features, proposal.anchor.mentions),
    ]


def _of_answer(answer: AnswerSpans, mention: Mention, chance: float) -> Features:
    return {
        "stated": 1,
        "answer": 2 * chance,
        "sure answer": 2 * chance * answer.exists,
        "length": log1p(mention.span.end - mention.span.start) / 3,
    }


def country_candidates(proposal: Proposal, field: Field, path: str) -> list[Candidate]:
    analysis = proposal.analysis
    countries: dict[Value, list[Mention]] = defaultdict(list)
    for mention in analysis.places:
        if country := country_key(mention.place):
            countries[Place(country=country)].append(mention)

    def cues(value: Value, mention: Mention) -> Features:
        assert isinstance(mention, PlaceMention)
        marked = analysis.mark(f"{path}.country", mention)
        return dict.fromkeys([*place_cues(analysis, mention), mention.form, mention.level], 1.0) | {
            "country mark": 2 * marked,
            "country mark for it": 2 * marked * proposal.anchor.closeness(mention.sentence),
            "share": 2 * len(countries[value]) / len(analysis.places),
            "US": mention.place.country == "US",
        }

    candidates = _mentioned(proposal, path, countries, cues)
    return [*candidates, _blank(proposal, path, _best_of(candidates))]


def place_candidates(proposal: Proposal, field: Field, path: str) -> list[Candidate]:
    """Towns and regions, and the likely countries with neither. The country is scored first."""
    analysis, odds = proposal.analysis, proposal.odds[f"{path} country"]
    countries = {country_key(place): chance for place, chance in odds.chances.items()}
    likeliest = country_key(odds.best)
    mentioned: dict[Value, list[Mention]] = {
        place if place.country else replace(place, country=likeliest): mentions
        for place, mentions in values_mentioned(analysis, field).items()
        if isinstance(place, Place) and (place.city or place.region)
    }

    def cues(value: Value, mention: Mention) -> Features:
        assert isinstance(mention, PlaceMention)
        return dict.fromkeys([*place_cues(analysis, mention), mention.form, mention.level], 1.0) | {
            "its country": log_odds(countries.get(country_key(value), 0)),
            "unknown town": not mention.place.country,
            "population": log10(mention.population + 100) / 4,
            "city state": mention.place.country in ("HK", "SG"),
        }

    candidates = _mentioned(proposal, path, mentioned, cues)
    blank = _blank(proposal, path, _best_of(candidates)).features
    return candidates + [
        Candidate(
            country,
            {**blank, "its country": log_odds(odds.chances.get(country, 1))},
            odds.mentions.get(country, ()),
        )
        for country in odds.ranked[:2]
    ]


def _mentioned(
    proposal: Proposal,
    path: str,
    values: Mapping[Value, Sequence[Mention]],
    cues: Callable[[Value, Mention], Features],
) -> list[Candidate]:
    """A candidate for each of the best-linked values, with the best that its mentions offer."""
    links = {m: link_features(proposal.anchor, path, m) for each in values.values() for m in each}
    strengths = {mention: link_strength(features) for mention, features in links.items()}
    ordered = {v: sorted(each, key=lambda m: -strengths[m]) for v, each in values.items()}
    kept = sorted(ordered, key=lambda value: -strengths[ordered[value][0]])[:_MOST_CANDIDATES]
    rows = [
        strongest({**links[mention], **cues(value, mention)} for mention in ordered[value][:4])
        | {
            "stated": 1,
            "mentions": log1p(len(ordered[value])),
            "strength": log1p(sum(max(0, strengths[m]) ** 2 for m in ordered[value]) / 8),
        }
        for value in kept
    ]
    best = strongest(rows)
    for row in rows:
        row |= {f"{name}, behind": row[name] - best[name] for name in _CONTESTED if name in row}
    return [Candidate(value, row, ordered[value]) for value, row in zip(kept, rows, strict=True)]


def _best_of(candidates: Sequence[Candidate]) -> Features:
    return {
        name: max((each.features.get(name, 0) for each in candidates), default=0)
        for name in _CONTESTED
    }


def _blank(proposal: Proposal, path: str, best: Features) -> Candidate:
    features = {
        "blank": 1,
        "blank, answer exists": proposal.anchor.answers.get(path, AnswerSpans()).exists,
        "blank, anchor": proposal.anchor.chance,
        "blank, anchor's mentions": log1p(len(proposal.anchor.mentions)) / 2,
        "blank, at home": bool(proposal.analysis.home)
        and proposal.anchor.place == proposal.analysis.home,
        "blank, counter": proposal.is_counter,
        "blank, rivals": log1p(sum(rival.chance for rival in proposal.anchor.rivals)),
        "blank, later draft": proposal.rank > 0,
        **{f"blank, {name}": value for name, value in best.items()},
    }
    return Candidate(None, features)
