"""Groups proposals into events, and gives each event its people."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import combinations
from math import log1p

from nightdesk.core.codebook import Field
from nightdesk.core.records import Person, Report, Value, Values
from nightdesk.core.suggest.default.heads import Features
from nightdesk.core.suggest.default.predicting import (
    HeadConfig,
    Predictor,
    log_odds,
    strongest,
    yes_or_no,
)
from nightdesk.core.suggest.default.proposals import (
    MENTIONS_READ,
    Anchor,
    Odds,
    Proposal,
    link_features,
)
from nightdesk.core.suggest.mentions.analysis import Analysis
from nightdesk.core.suggest.mentions.words import EVENT
from nightdesk.core.suggest.reading.reader import Mention

ARE_TOGETHER = HeadConfig(
    {"bias": -1.5, "same sentence": 2, "date": 1.5, "place": 0.5}, 3, trees=100
)
IS_MEMBER = HeadConfig({"anchor": 2}, 3, trees=100)
IS_ROW = HeadConfig(
    {"bias": -3, "answer": 1, "sure answer": 2, "field's words": 2, "about it": 0.5, "group": -3}
)
TOGETHER_FROM = 0.42
ROW_FROM = 0.33
"""A person is listed from this chance up: removing a row takes one key, and adding one many."""


@dataclass(eq=False)
class EventCluster:
    """The proposals that tell of one event."""

    proposals: list[Proposal]
    """The likeliest first."""
    rows: dict[Proposal, float] = field(default_factory=dict)
    """Who may be among its people, with the chance of each, the likeliest first."""
    split: float = 0.0
    """The chance that it is only a part of another event."""
    features: Features = field(default_factory=dict)
    """What speaks for it."""
    real: float = 0.0
    """The chance that the article tells of it."""
    chance: float = 0.0
    """That it is also one to code, and not only recalled in passing."""

    @property
    def analysis(self) -> Analysis:
        return self.proposals[0].analysis

    @property
    def report(self) -> Report | None:
        """The reviewed event that it stands for, while heads are being fitted."""
        proposals = [
            proposal for proposal in self.proposals if proposal in self.listed
        ] or self.proposals
        return next((proposal.report for proposal in proposals if proposal.report), None)

    @cached_property
    def odds(self) -> dict[str, Odds]:
        """By field: the proposals' odds, in proportion to how likely each anchor is."""
        weights = [proposal.anchor.chance**2 + 1e-6 for proposal in self.proposals]
        pooled = {}
        for name in (name for name in self.proposals[0].odds if "." not in name):
            chances: dict[Value | None, float] = defaultdict(float)
            mentions: dict[Value | None, Sequence[Mention]] = {}
            for proposal, weight in zip(self.proposals, weights, strict=True):
                mentions = {**proposal.odds[name].mentions, **mentions}
                for value, chance in proposal.odds[name].chances.items():
                    chances[value] += chance * weight / sum(weights)
            pooled[name] = Odds(dict(chances), mentions)
        return pooled

    @property
    def listed(self) -> list[Proposal]:
        """Its people, in the article's order. One that hangs on people has at least one."""
        listed = [proposal for proposal, chance in self.rows.items() if chance >= ROW_FROM]
        if not listed and self.proposals[0].anchor.somebody:
            listed = list(self.rows)[:1]
        return sorted(listed, key=lambda proposal: proposal.anchor.mentions[0].span.start)


def person_of(proposal: Proposal, people: Field) -> Person:
    somebody = proposal.anchor.somebody
    assert somebody
    own = (
        {"name": somebody.words}
        if somebody.is_named
        else {"keywords": somebody.words, "size": somebody.size}
    )
    values: Values = {}
    for column in people.fields:
        odds = proposal.odds.get(f"{people.name}.{column.name}")
        value = odds.best if odds else own.get(column.name)
        if value is not None and column.kind.fits(value):
            values[column.name] = value
    return Person(values)


def grouped(
    by_article: Sequence[Sequence[Proposal]], predictor: Predictor
) -> list[list[EventCluster]]:
    """Each article's events. People who agree on deed, day and place share one."""
    pairs = [
        pair
        for proposals in by_article
        for pair in combinations([each for each in proposals if each.anchor.somebody], 2)
    ]
    asked = [yes_or_no(a.analysis, _pair_features(a, b), _share_an_event(a, b)) for a, b in pairs]
    chances = dict(zip(pairs, predictor.predict_yes("together", ARE_TOGETHER, asked), strict=True))
    return [_clusters(proposals, chances) for proposals in by_article]


def _share_an_event(a: Proposal, b: Proposal) -> bool | None:
    return a.report is b.report if a.report and b.report else None


def _pair_features(a: Proposal, b: Proposal) -> Features:
    analysis, ours, theirs = a.analysis, a.anchor, b.anchor
    shared = set(ours.named_in) & set(theirs.named_in)
    gap = min(
        abs(m.span.start - n.span.start)
        for m in ours.mentions[:MENTIONS_READ]
        for n in theirs.mentions[:MENTIONS_READ]
    )
    features: dict[str, float] = {
        "same sentence": bool(shared),
        "same sentences": 2 * len(shared) / min(len(ours.named_in), len(theirs.named_in)),
        "same telling": 2 * max((analysis.event_chances[number] for number in shared), default=0),
        "same key sentence": ours.key_sentence == theirs.key_sentence,
        "first together": ours.named_in[0] == theirs.named_in[0],
        "key sentences apart": log1p(abs(ours.key_sentence - theirs.key_sentence)),
        "same paragraph": bool(ours.paragraphs & theirs.paragraphs),
        "apart": log1p(gap) / 3,
        "side by side": gap < 45,
        "listed together": _only_names_between(ours, theirs),
        "unequal": abs(log1p(len(ours.mentions)) - log1p(len(theirs.mentions))),
        "weaker": min(ours.chance, theirs.chance),
        "same answers": sum(
            max((chance * their.chance_of(mention) for mention, chance in our.spans), default=0)
            for our, their in zip(ours.answers.values(), theirs.answers.values(), strict=True)
        ),
        "groups": sum(not (each.somebody and each.somebody.is_named) for each in (ours, theirs)),
    }
    for name in a.odds:
        one, other = a.odds[name], b.odds[name]
        features[name] = 2 * one.agreement(other)
        features[f"{name} is the same"] = one.best == other.best
        features[f"{name} differs"] = 2 * one.chance * other.chance * (one.best != other.best)
    return features


def _only_names_between(ours: Anchor, theirs: Anchor) -> bool:
    """No word for an event parts them, as it does in "A was held and B was shot"."""
    analysis = ours.analysis
    return any(
        not any(
            min(a.span.end, b.span.end) <= word.span.start < max(a.span.start, b.span.start)
            for word in analysis.words_in[a.sentence].get(EVENT, ())
        )
        for a in ours.mentions[:MENTIONS_READ]
        for b in theirs.mentions[:MENTIONS_READ]
        if a.sentence == b.sentence
    )


def _clusters(
    proposals: Sequence[Proposal], chances: dict[tuple[Proposal, Proposal], float]
) -> list[EventCluster]:
    """Each proposal, the likeliest first, joins the event that it fits best on average."""

    def together(a: Proposal, b: Proposal) -> float:
        return chances.get((a, b), chances.get((b, a), 0))

    def fit(proposal: Proposal, event: EventCluster) -> float:
        weights = {each: each.anchor.chance + 1e-6 for each in event.proposals}
        return sum(w * together(each, proposal) for each, w in weights.items()) / sum(
            weights.values()
        )

    events: list[EventCluster] = []
    for proposal in sorted(proposals, key=lambda proposal: -proposal.anchor.chance):
        best = max(events, key=partial(fit, proposal), default=None)
        if best and fit(proposal, best) >= TOGETHER_FROM:
            proposal.together = fit(proposal, best)
            best.proposals.append(proposal)
        else:
            events.append(EventCluster([proposal]))
    for event in events:
        others = [p for other in events if other is not event for p in other.proposals]
        splits = (together(a, b) * b.anchor.chance for a in event.proposals[:3] for b in others)
        event.split = max(splits, default=0)
    return events


def score_members(events: Sequence[EventCluster], predictor: Predictor) -> None:
    """Which of an event's anchors are rows: "two reporters" are none, if both are named."""
    asked = []
    for event in events:
        for position, proposal in enumerate(event.proposals):
            row, earlier = proposal.anchor.row, event.proposals[:position]
            is_new = row is not None and all(each.anchor.row is not row for each in earlier)
            is_known = any(each.report for each in event.proposals)
            features = _member_features(proposal, earlier, event.proposals)
            asked.append(yes_or_no(event.analysis, features, is_new if is_known else None))
    chances = iter(predictor.predict_yes("member", IS_MEMBER, asked))
    for event in events:
        event.rows = _likeliest_first({proposal: next(chances) for proposal in event.proposals})


def _member_features(
    proposal: Proposal, earlier: Sequence[Proposal], proposals: Sequence[Proposal]
) -> Features:
    somebody = proposal.anchor.somebody
    assert somebody
    named = sum(p.anchor.chance for p in proposals if (who := p.anchor.somebody) and who.is_named)
    groups = [who for p in earlier if (who := p.anchor.somebody) and not who.is_named]
    features = {
        "anchor": log_odds(proposal.anchor.chance),
        "first": not earlier,
        "best anchor": log_odds(proposals[0].anchor.chance),
        "drafts": log1p(len(proposals)),
        "with the first": log_odds(proposal.together),
        "mentions": log1p(len(somebody.mentions)),
        **proposal.anchor.answered,
    }
    if somebody.is_named:
        return features | {"one word": " " not in somebody.words}
    names = [
        m for p in proposals if (who := p.anchor.somebody) and who.is_named for m in who.mentions
    ]
    return features | {
        "names follow": any(
            0 < name.span.start - mention.span.end < 25
            for mention in somebody.mentions[:MENTIONS_READ]
            for name in names[:50]
        ),
        "as many are named": somebody.size == round(named),
        "group": 1,
        "group's anchor": log_odds(proposal.anchor.chance),
        "named": log1p(named),
        "all are named": somebody.size is not None and somebody.size <= named + 0.8,
        "uncounted": somebody.size is None,
        "single": somebody.size == 1,
        "earlier groups": log1p(len(groups)),
        "same size as earlier": any(each.size == somebody.size for each in groups),
        "same noun as earlier": any(each.words == somebody.words for each in groups),
    }


def score_rows(
    events: Sequence[EventCluster],
    people: dict[Analysis, list[Proposal]],
    name: str,
    predictor: Predictor,
) -> None:
    """For events that do not hang on their people: which of the article's people each one has."""
    asked = [
        yes_or_no(event.analysis, features, is_right)
        for event in events
        for features, is_right in _row_questions(event, people[event.analysis], name)
    ]
    chances = iter(predictor.predict_yes(f"{name} row", IS_ROW, asked))
    for event in events:
        event.rows = _likeliest_first({person: next(chances) for person in people[event.analysis]})


def _row_questions(
    event: EventCluster, people: Sequence[Proposal], name: str
) -> Iterator[tuple[Features, bool | None]]:
    proposal = event.proposals[0]
    for person in people:
        anchor = person.anchor
        features = strongest(
            link_features(proposal.anchor, name, m) for m in anchor.mentions[:MENTIONS_READ]
        )
        features["mentions"] = log1p(len(anchor.mentions))
        features["group"] = not (anchor.somebody and anchor.somebody.is_named)
        yield (
            features,
            any(r is proposal.report for r in anchor.reports) if proposal.wanted(name) else None,
        )


def _likeliest_first(chances: dict[Proposal, float]) -> dict[Proposal, float]:
    return dict(sorted(chances.items(), key=lambda pair: -pair[1]))
