"""Finds the events that articles may report, and scores each event and each article."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import log1p

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import PartialDate
from nightdesk.core.suggest.default.filling import FieldFiller
from nightdesk.core.suggest.default.grouping import EventCluster, grouped, score_members, score_rows
from nightdesk.core.suggest.default.heads import Features
from nightdesk.core.suggest.default.person_anchors import IS_PERSON, person_anchors, person_features
from nightdesk.core.suggest.default.predicting import HeadConfig, Predictor, log_odds, yes_or_no
from nightdesk.core.suggest.default.proposals import Anchor, Proposal
from nightdesk.core.suggest.default.town_anchors import IS_TOWN, town_anchors, town_features
from nightdesk.core.suggest.labels import is_background
from nightdesk.core.suggest.mentions.analysis import Analysis
from nightdesk.core.suggest.mentions.words import EVENT
from nightdesk.core.suggest.reading.pretrained import Array
from nightdesk.core.suggest.reading.reader import TITLE, Reader

IS_EVENT = HeadConfig({"anchor": 2, "later draft": -8, "unmentioned, behind": -3}, 4, trees=160)
IS_MAIN = HeadConfig({"bias": 4}, 4)
HAS_EVENT = HeadConfig(
    {"bias": -3.5, "event words": 1.5, "opening words": 1.5, "title words": 1, "likeness": 1.2},
    stiffness=4,
    trees=100,
)
HAS_EVENT_FROM = {"people": 0.4, "place": 0.3}
EVENT_FROM = {"people": 0.22, "place": 0.27}
"""By the anchor's kind. Removing an event takes one key, and adding an attack about thirteen."""
_MOST_ON_PEOPLE = 10
"""An article with more cases than this recalls most of them. The next few are spare."""
_ASKED_FROM = 0.07
_MOST_ASKED = 24
_ASKED_ANYWAY = 0.01
"""The likeliest anchor is asked about from this chance up, so that "new" has a start."""


@dataclass(frozen=True)
class Findings:
    """What one article may report."""

    analysis: Analysis
    score: float
    """The chance that it reports any event."""
    events: list[EventCluster]
    """The likeliest first."""
    count: int
    """So many are suggested, and the rest are spare."""


def find_events(
    analyses: Sequence[Analysis], codebook: Codebook, reader: Reader, predictor: Predictor
) -> list[Findings]:
    people = codebook.people_field
    on_people = people is not None and people.name == codebook.anchor
    filler = FieldFiller(codebook, reader, predictor)
    anchors = _scored_anchors(analyses, codebook.anchor, on_people, predictor)
    likely = dict.fromkeys(anchor for each in anchors for anchor in _likely(each))
    # A reviewed anchor that looks unlikely still teaches the fields' heads.
    proposals = filler.proposals([a for each in anchors for a in each if a in likely or a.reports])
    by_article = defaultdict(list)
    for proposal in proposals:
        if proposal.anchor in likely:
            by_article[proposal.analysis].append(proposal)
    events = grouped([by_article[analysis] for analysis in analyses], predictor)
    all_events = [event for each in events for event in each]
    if people and on_people:
        score_members(all_events, predictor)
        filler.fill_columns(proposals, people)
    elif people:
        rows = {each: list(map(Proposal, person_anchors(each, people.name))) for each in by_article}
        score_rows(all_events, rows, people.name, predictor)
        listed = {
            proposal for event in all_events for proposal in list(event.rows)[:3] + event.listed
        }
        taught = [p for each in rows.values() for p in each if p in listed or p.anchor.row]
        filler.fill_columns(taught, people)
    _score_events(events, predictor)
    meaning = reader.embed([f"{codebook.noun}. {codebook.definition}"])[0]
    asked = [
        yes_or_no(
            analysis,
            _article_features(analysis, its_anchors, its_events, meaning),
            _has_event(analysis),
        )
        for analysis, its_anchors, its_events in zip(analyses, anchors, events, strict=True)
    ]
    scores = predictor.predict_yes("article", HAS_EVENT, asked)
    least = HAS_EVENT_FROM["people" if on_people else "place"]
    return [
        Findings(analysis, score, each, _count(each, on_people) if is_likely else 0)
        for analysis, score, each in zip(analyses, scores, events, strict=True)
        for is_likely in [score >= least and not _is_off_topic(analysis)]
    ]


def _is_off_topic(analysis: Analysis) -> bool:
    """The codebook lists its event words, and the article has none, so its events are only spare.

    The crawl took such an article for another codebook, and the heads have learnt from few like it.
    """
    return EVENT in dict(analysis.codebook.words) and not analysis.words.get(EVENT)


def _scored_anchors(
    analyses: Sequence[Analysis], field: str, on_people: bool, predictor: Predictor
) -> list[list[Anchor]]:
    """For each article, the likeliest first."""
    find, describe, config, name = (
        (person_anchors, person_features, IS_PERSON, "person")
        if on_people
        else (town_anchors, town_features, IS_TOWN, "town")
    )
    anchors = [find(analysis, field) for analysis in analyses]
    asked = [
        yes_or_no(
            anchor.analysis, row, None if anchor.analysis.reports is None else bool(anchor.reports)
        )
        for each in anchors
        for anchor, row in zip(each, describe(each, field), strict=True)
    ]
    chances = iter(predictor.predict_yes(name, config, asked))
    for each in anchors:
        for anchor in each:
            anchor.chance = next(chances)
        each.sort(key=lambda anchor: -anchor.chance)
        for anchor in each:
            anchor.rivals = [other for other in _likely(each) if other is not anchor]
    return anchors


def _likely(anchors: list[Anchor]) -> list[Anchor]:
    likely = [anchor for anchor in anchors[:_MOST_ASKED] if anchor.chance >= _ASKED_FROM]
    return likely or [anchor for anchor in anchors[:1] if anchor.chance >= _ASKED_ANYWAY]


def _score_events(by_article: list[list[EventCluster]], predictor: Predictor) -> None:
    """Gives each event its chance, and puts each article's likeliest first."""
    is_real, is_main = [], []
    for events in by_article:
        for position, event in enumerate(events):
            analysis, report = event.analysis, event.report
            real = report is not None and all(e.report is not report for e in events[:position])
            main = bool(report and real and not is_background(report))
            features = event.features = _event_features(event, position, events)
            is_real.append(
                yes_or_no(analysis, features, None if analysis.reports is None else real)
            )
            is_main.append(yes_or_no(analysis, features, main if real else None))
    reals = iter(predictor.predict_yes("event", IS_EVENT, is_real))
    mains = iter(predictor.predict_yes("main event", IS_MAIN, is_main))
    for events in by_article:
        for event in events:
            event.real = next(reals)
            event.chance = event.real * next(mains)
        events.sort(key=lambda event: -event.chance)


def _event_features(event: EventCluster, position: int, events: Sequence[EventCluster]) -> Features:
    analysis, first = event.analysis, event.proposals[0]
    anchors = [proposal.anchor for proposal in event.listed if proposal in event.proposals] or [
        first.anchor
    ]
    sentences = frozenset().union(*(anchor.sentences for anchor in anchors))
    key = first.anchor.key_sentence
    features = {
        **first.features,
        **first.anchor.answered,
        **{f"says {name}": 1 for name in analysis.words_in[key]},
        "anchor": log_odds(first.anchor.chance),
        "anchors": log1p(sum(anchor.chance for anchor in anchors)),
        "best anchor": log_odds(events[0].proposals[0].anchor.chance),
        "later draft": first.rank > 0 and not analysis.marks,  # without marks, one is seldom right
        "first": position == 0,
        "split": 2 * event.split,
        "unmentioned, behind": first.anchor is not events[0].proposals[0].anchor
        and not first.anchor.mentions,
        "position": log1p(position),
        "rivals": log1p(
            sum(each.proposals[0].anchor.chance for each in events if each is not event)
        ),
        "mentions": log1p(max(len(anchor.mentions) for anchor in anchors)),
        "early": 1 / (1 + max(0, min(sentences)) / 4),
        "share told": 2
        * sum(analysis.event_chances[n] for n in sentences)
        / (0.1 + sum(analysis.event_chances)),
        "told": log1p(sum(analysis.event_chances[number] for number in sentences)),
        "unnamed": all(anchor.somebody and not anchor.somebody.is_named for anchor in anchors),
    }
    for name, odds in event.odds.items():
        features[f"{name} is stated"] = odds.chance * bool(odds.mentions.get(odds.best))
        agreements = (odds.agreement(each.odds[name]) for each in events[:position])
        features[f"{name} as before"] = max(agreements, default=0)
    if analysis.marks:
        name = f"{analysis.codebook.anchor}.main"
        mains = [analysis.mark(name, m) for anchor in anchors for m in anchor.mentions]
        features |= {
            "article": log_odds(analysis.article_mark),
            "main": log_odds(max(mains, default=0.5)),
            "main sentence": log_odds(analysis.mark("main", analysis.reading.whole(key))),
        }
    return features | _age_features(event)


def _age_features(event: EventCluster) -> dict[str, float]:
    field, today = event.analysis.codebook.date_field, event.analysis.today
    day = event.odds[field.name].best if field else None
    if not (today and isinstance(day, PartialDate) and day.year):
        return {"undated": 1}
    months = 12 * (today.year - day.year) + today.month - (day.month or 6)
    days = max(0, 30 * months + today.day - (day.day or 15))
    return {"age": log1p(days) / 3, "whole date": day.day is not None}


def _has_event(analysis: Analysis) -> bool | None:
    """An article that only recalls events may be coded either way."""
    if analysis.reports is None or (analysis.reports and all(map(is_background, analysis.reports))):
        return None
    return bool(analysis.reports)


def _article_features(
    analysis: Analysis, anchors: Sequence[Anchor], events: Sequence[EventCluster], meaning: Array
) -> Features:
    words = analysis.words.get(EVENT, ())
    likeness = analysis.reading.embeddings @ meaning
    features = {
        **{
            f"{name} share": log1p(30 * len(found) / len(analysis.event_chances)) / 2
            for name, found in analysis.words.items()
        },
        "event words": log1p(len({word.sentence for word in words})),
        "opening words": any(0 <= word.sentence < 3 for word in words),
        **{
            f"opens with {name}": 1
            for n in analysis.reading.numbers[:3]
            for name in analysis.words_in[n]
        },
        "title words": EVENT in analysis.words_in[TITLE],
        "likeness": 4 * float(max(likeness.max(), analysis.reading.title_embedding @ meaning)),
        "length": log1p(len(analysis.event_chances)) / 3,
        "best event": log_odds(events[0].chance if events else 0),
        "events": log1p(sum(event.chance for event in events)),
        "best anchor": log_odds(anchors[0].chance if anchors else 0),
    }
    if analysis.marks:
        features |= {
            "article": log_odds(analysis.article_mark),
            "best told": log_odds(max(analysis.event_chances)),
            "told": log1p(sum(told**2 for told in analysis.event_chances)),
        }
    return features


def _count(events: Sequence[EventCluster], on_people: bool) -> int:
    least = EVENT_FROM["people" if on_people else "place"]
    events = events[:_MOST_ON_PEOPLE] if on_people else events
    return min(len(events), max(1, sum(event.chance >= least for event in events)))
