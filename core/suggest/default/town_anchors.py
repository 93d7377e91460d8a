"""The towns that an event may hang on, and the features that say whether one does.

They serve any codebook that is not anchored on its people, such as protests. Each town takes the
sentences that are set there.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from math import log1p, log10

from nightdesk.core.places.locations import distance_km
from nightdesk.core.records import Place
from nightdesk.core.suggest.default.heads import Features
from nightdesk.core.suggest.default.predicting import HeadConfig, log_odds
from nightdesk.core.suggest.default.proposals import Anchor
from nightdesk.core.suggest.labels import town_key
from nightdesk.core.suggest.mentions.analysis import Analysis, by_sentence
from nightdesk.core.suggest.mentions.places import PlaceMention, names_its_state
from nightdesk.core.suggest.mentions.values import as_written
from nightdesk.core.suggest.mentions.words import EVENT
from nightdesk.core.suggest.reading.reader import TITLE

IS_TOWN = HeadConfig(
    {
        "bias": -3,
        "told": 1,
        "share told": 2,
        "in": 0.7,
        "from": -1.5,
        "about": -1,
        "only": 1,
        "home": 1.5,
        "obscure": -1.5,
    },
    stiffness=6,
    trees=200,
)
_MOST_TOWNS = 40
_LOCAL_KM = 150
_LOCATION_FROM = 0.15
_SMALL_TOWN = 50_000
_ASIDE = {"from", "about"}
_BEFORE = {
    "in": r"\b(?:in|across|throughout|through|around|into)(?: the)?(?: [a-z]+)?(?: city of)? $",
    "opens": r"^\W*(?:And |Meanwhile,? )?[Ii]n (?:[a-z]+ )?$",
    "at": r"\b(?:at|outside|near|front of|on|toward|towards)(?: of)?(?: the)? $",
    "streets of": r"\b(?:streets of|downtown|central) $",
    "from": r"(?:\b(?:from|as far (?:away )?as)|[a-z0-9], of|[A-Z][a-z]+ of|lives? in|based in"
    r"|grew up in|headquartered in) (?:(?:[A-Z][\w.]+,? ){1,8}(?:and )?)?$",
    "about": r"\b(?:(?:war|fire|conflict|genocide|bombing|attacks?|deaths?|kill\w+|died"
    r"|shot|shootings?|custody|crisis|situation|governments?|officials) (?:\w+ ){0,2}(?:in|on)"
    r"|support (?:of|for)|solidarity with|[Ff]ree|against|by) $",
    "listed": r"(?:[A-Z][\w.]+[,;]|\band|including|such as|like) $",
    "to": r"\bto $",
}
_AFTER = {
    "describes": r" [A-Za-z]*(?:[Pp]olice|[Mm]ayor|officer|resident|native|man|woman|officials?)\b",
    "names": r" [A-Z]|-based",
    "owns": r"[’']s",
    "goes on": r",? and [A-Z]|[,;] [A-Z]",
}


def town_anchors(analysis: Analysis, field: str) -> list[Anchor]:
    """The towns that it names, and the outlet's. With neither, the whole article is the anchor."""
    mentions: dict[Place, list[PlaceMention]] = defaultdict(list)
    for mention in analysis.places if field else ():
        if mention.level == "city":
            mentions[mention.place].append(mention)
    if analysis.home:  # its own readers would be told where a small town far away is
        mentions = defaultdict(
            list, {p: m for p, m in mentions.items() if not _is_obscure(analysis, p, m)}
        )
    weights = {
        place: sum(
            analysis.event_chances[m.sentence] + 2 * analysis.mark(field, m) + 0.05 for m in each
        )
        for place, each in mentions.items()
    }
    places = sorted(weights, key=lambda place: -weights[place])[:_MOST_TOWNS]
    home = [analysis.home] if analysis.home and field else []
    # The opening is set in the outlet's town, or in the one that the article goes on to name.
    locations = [
        p for p in places[:1] if any(_is_event_location(analysis, m, field) for m in mentions[p])
    ]
    current = home + locations or places[:1] or [Place()]
    places = list(dict.fromkeys(current + places))
    towns_in = by_sentence(mention for each in mentions.values() for mention in each)
    sentences = defaultdict(set)
    for number in analysis.reading.numbers:
        named = towns_in[number]
        if number != TITLE:
            current = [m.place for m in named if _is_event_location(analysis, m, field)] or current
        for place in [mention.place for mention in named] + current:
            sentences[place].add(number)
    return [
        Anchor(
            analysis,
            (place.city or "") if mentions[place] else "",
            mentions[place],
            frozenset(sentences[place] or analysis.reading.numbers),
            place=(written := as_written(place, mentions[place])),
            reports=[
                report
                for report in analysis.reports or ()
                if town_key(report.values.get(field)) in (town_key(place), town_key(written))
            ],
        )
        for place in places
    ]


def place_cues(analysis: Analysis, mention: PlaceMention) -> set[str]:
    """What the words around a name make of it: "in Dayton", "Ana Ruiz of Dayton"."""
    before, after = analysis.reading.around(mention)
    cues = {name for name, words in _BEFORE.items() if re.search(words, before[-70:])}
    cues |= {name for name, words in _AFTER.items() if re.match(words, after)}
    if mention.form in ("landmark", "statehouse") and cues & {"at", "in", "to"}:
        cues.add(f"at {mention.form}")
    return cues - {"in"} if cues & _ASIDE else cues


def town_features(anchors: list[Anchor], field: str) -> list[Features]:
    """For all of one article's anchors."""
    analysis = anchors[0].analysis
    rows = [_own_town_features(anchor, field) for anchor in anchors]
    for name in ("weight", "told", "share told", "marked", "marked in all"):
        ordered = sorted((row[name] for row in rows), reverse=True)
        for row in rows:
            row[f"{name}, behind"] = row[name] - ordered[0]
            row[f"{name}, first"] = row[name] == ordered[0]
    marks = sorted((row["marked"] for row in rows), reverse=True)
    for row in rows:  # with no town marked, the event is in the outlet's
        row["best other mark"] = marks[row["marked"] == marks[0]] if len(marks) > 1 else 0
        row["home, and no other"] = row.get("home", 0) * (2 - row["best other mark"])
    for anchor, row in zip(anchors, rows, strict=True):  # towns in one list stand or fall together
        fellows = (
            other["marked"]
            for each, other in zip(anchors, rows, strict=True)
            if each is not anchor and anchor.key_sentence in each.named_in
        )
        row["listed with a marked town"] = max(fellows, default=0) * (
            row.get("listed", 0) or row.get("goes on", 0)
        )
    for anchor, row in zip(anchors, rows, strict=True):
        row |= _alone_features(anchor, anchors, field, bool(row.get("home")))
    shared = {
        "only": len(anchors) == 1,
        "towns": log1p(len(anchors)),
        "told in the article": log1p(sum(analysis.event_chances)),
        "best told": 2 * max(analysis.event_chances),
        "article": log_odds(analysis.article_mark) if analysis.marks else 0,
    }
    return [row | shared for row in rows]


def _is_event_location(analysis: Analysis, mention: PlaceMention, field: str) -> bool:
    """What follows "buses came from Akron" is not set in Akron."""
    cues = place_cues(analysis, mention)
    if not analysis.has_mark(field):
        return not _ASIDE & cues
    is_back_home = mention.place == analysis.home and "in" in cues
    return is_back_home or analysis.mark(field, mention) > (
        0.7 if "from" in cues else _LOCATION_FROM
    )


def _alone_features(
    anchor: Anchor, anchors: list[Anchor], field: str, is_home: bool
) -> dict[str, float]:
    """What is told of a town and of no other. The outlet's has all that comes before the others."""
    analysis = anchor.analysis
    others = [each for each in anchors if each is not anchor]
    locations = [
        m.sentence
        for each in others
        for m in each.mentions
        if m.sentence != TITLE and analysis.mark(field, m) > 0.4
    ]
    before = range(min(locations, default=len(analysis.reading.sentences)))
    alone = anchor.sentences.difference([TITLE], *(each.sentences for each in others))

    def gathered(numbers: Iterable[int]) -> float:
        return 2 * max(
            (
                analysis.event_chances[n]
                for n in numbers
                if {EVENT, "gathered"} & analysis.words_in[n].keys()
            ),
            default=0,
        )

    crowds = (analysis.mark("size", each) for each in analysis.sizes if each.sentence in alone)
    return {
        "told alone": log1p(sum(analysis.event_chances[number] ** 2 for number in alone)),
        "gathered alone": gathered(alone),
        "crowd alone": 2 * max(crowds, default=0),
        "home, gathered first": is_home * gathered(before),
        "home, another is first": is_home and bool(locations) and gathered(before) < 1,
    }


def _own_town_features(anchor: Anchor, field: str) -> dict[str, float]:
    analysis, place, key = anchor.analysis, anchor.place or Place(), anchor.key_sentence
    mentions = [each for each in anchor.mentions if isinstance(each, PlaceMention)]
    marks = [analysis.mark(field, mention) for mention in mentions]
    countries = Counter(mention.place.country for mention in analysis.places)
    told_there = sum(analysis.event_chances[number] ** 2 for number in anchor.sentences)
    features: dict[str, float] = defaultdict(float)
    for mention in mentions:
        for cue in (*place_cues(analysis, mention), mention.form):
            features[cue] = 1
            features[f"{cue}, told"] = max(
                features[f"{cue}, told"], analysis.event_chances[mention.sentence]
            )
    if analysis.home:
        is_home = town_key(place) == town_key(analysis.home)
        is_near = _is_near(place, analysis.home)
        where = "home" if is_home else "near home" if is_near else "far from home"
        features |= {
            where: 1,
            f"{where}, told": 2 * analysis.event_chances[key],
            f"{where}, marked": 2 * max(marks, default=0),
        }
    return {
        **features,
        **{f"says {name}": 1 for name in analysis.words_in[key]},
        "unnamed": not mentions,
        "obscure": _is_obscure(analysis, place, mentions),
        "only in a name": bool(mentions) and all(m.form == "within" for m in mentions),
        "only a landmark in passing": bool(mentions)
        and all(m.form == "landmark" for m in mentions)
        and "at landmark" not in features,
        "only where people are from": bool(mentions)
        and all(place_cues(analysis, m) & {"from", "describes"} for m in mentions),
        "only in title": anchor.named_in == [TITLE],
        "no town": not place.city,
        "mentions": log1p(len(mentions)),
        "weight": log1p(sum(analysis.event_chances[mention.sentence] for mention in mentions)),
        "told": 2 * analysis.event_chances[key],
        "told there": log1p(told_there),
        "share told": 2 * told_there / (0.01 + sum(told**2 for told in analysis.event_chances)),
        "mark": log_odds(max(marks)) if marks and analysis.marks else 0,
        "marked": 2 * max(marks, default=0),
        "marked in all": log1p(sum(marks)),
        "in title": TITLE in anchor.named_in,
        "early": 1 / (1 + max(0, min(anchor.sentences)) / 4),
        "dated": 2
        * max((analysis.mark("date", d) for d in analysis.dates if d.sentence == key), default=0),
        "sized": 2
        * max((analysis.mark("size", s) for s in analysis.sizes if s.sentence == key), default=0),
        "population": log10(1e4 + max((m.population for m in mentions), default=0)) / 3,
        "country": countries[place.country] / (1 + countries.total()),
        "capital": place.region == "DC",
    }


def _is_near(place: Place, home: Place) -> bool:
    distance = distance_km(place, home)
    return distance is not None and distance < _LOCAL_KM


def _is_obscure(analysis: Analysis, place: Place, mentions: list[PlaceMention]) -> bool:
    """A small town that nothing else points to is more likely a street, a firm or a person."""
    area = (place.country, place.region if place.country == "US" else None)
    return (
        bool(mentions)
        and not (analysis.home and _is_near(place, analysis.home))
        and all(m.form in ("name", "within") and m.population < _SMALL_TOWN for m in mentions)
        and not (analysis.home and area == (analysis.home.country, analysis.home.region))
        and not any(names_its_state(analysis.reading, mention) for mention in mentions)
        and not any(
            each.place != place
            and area in ((each.place.country, None), (each.place.country, each.place.region))
            for each in analysis.places
        )
    )
