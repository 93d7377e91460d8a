"""Groups drafts into events, and gives each event its people."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import combinations
from math import log1p

from nightdesk.core.codebook import Field
from nightdesk.core.records import Person, Report, Value, Values
from nightdesk.core.suggest.drafts import Anchor, Draft, Odds, tie_features
from nightdesk.core.suggest.mentions.words import EVENT
from nightdesk.core.suggest.person_anchors import MENTIONS_READ
from nightdesk.core.suggest.ranking import Features
from nightdesk.core.suggest.reading import Mention
from nightdesk.core.suggest.story import Story
from nightdesk.core.suggest.weighing import Design, Weigher, log_odds, strongest, yes_or_no

ARE_TOGETHER = Design({"bias": -1.5, "same sentence": 2, "date": 1.5, "place": 0.5}, 3, trees=100)
IS_MEMBER = Design({"anchor": 2}, 3, trees=100)
IS_ROW = Design(
    {"bias": -3, "answer": 1, "sure answer": 2, "field's words": 2, "about it": 0.5, "group": -3}
)
TOGETHER_FROM = 0.42
ROW_FROM = 0.33
"""A person is listed from this chance up: removing a row takes one key, and adding one many."""


@dataclass(eq=False)
class Event:
    drafts: list[Draft]
    """The likeliest first."""
    rows: dict[Draft, float] = field(default_factory=dict)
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
    def story(self) -> Story:
        return self.drafts[0].story

    @property
    def report(self) -> Report | None:
        """The reviewed event that it stands for, while heads are being fitted."""
        drafts = [draft for draft in self.drafts if draft in self.listed] or self.drafts
        return next((draft.report for draft in drafts if draft.report), None)

    @cached_property
    def odds(self) -> dict[str, Odds]:
        """By field: the drafts' odds, in proportion to how likely each anchor is."""
        weights = [draft.anchor.chance**2 + 1e-6 for draft in self.drafts]
        pooled = {}
        for name in (name for name in self.drafts[0].odds if "." not in name):
            chances: dict[Value | None, float] = defaultdict(float)
            mentions: dict[Value | None, Sequence[Mention]] = {}
            for draft, weight in zip(self.drafts, weights, strict=True):
                mentions = {**draft.odds[name].mentions, **mentions}
                for value, chance in draft.odds[name].chances.items():
                    chances[value] += chance * weight / sum(weights)
            pooled[name] = Odds(dict(chances), mentions)
        return pooled

    @property
    def listed(self) -> list[Draft]:
        """Its people, in the article's order. One that hangs on people has at least one."""
        listed = [draft for draft, chance in self.rows.items() if chance >= ROW_FROM]
        if not listed and self.drafts[0].anchor.somebody:
            listed = list(self.rows)[:1]
        return sorted(listed, key=lambda draft: draft.anchor.mentions[0].span.start)


def person_of(draft: Draft, people: Field) -> Person:
    somebody = draft.anchor.somebody
    assert somebody
    own = (
        {"name": somebody.words}
        if somebody.is_named
        else {"keywords": somebody.words, "size": somebody.size}
    )
    values: Values = {}
    for column in people.fields:
        odds = draft.odds.get(f"{people.name}.{column.name}")
        value = odds.best if odds else own.get(column.name)
        if value is not None and column.kind.fits(value):
            values[column.name] = value
    return Person(values)


def grouped(stories: Sequence[Sequence[Draft]], weigher: Weigher) -> list[list[Event]]:
    """For each story's drafts, its events. People who agree on deed, day and place share one."""
    pairs = [
        pair
        for drafts in stories
        for pair in combinations([each for each in drafts if each.anchor.somebody], 2)
    ]
    asked = [yes_or_no(a.story, _pair_features(a, b), _share_an_event(a, b)) for a, b in pairs]
    chances = dict(zip(pairs, weigher.chance("together", ARE_TOGETHER, asked), strict=True))
    return [_clusters(drafts, chances) for drafts in stories]


def _share_an_event(a: Draft, b: Draft) -> bool | None:
    return a.report is b.report if a.report and b.report else None


def _pair_features(a: Draft, b: Draft) -> Features:
    story, ours, theirs = a.story, a.anchor, b.anchor
    shared = set(ours.named_in) & set(theirs.named_in)
    gap = min(
        abs(m.span.start - n.span.start)
        for m in ours.mentions[:MENTIONS_READ]
        for n in theirs.mentions[:MENTIONS_READ]
    )
    features: dict[str, float] = {
        "same sentence": bool(shared),
        "same sentences": 2 * len(shared) / min(len(ours.named_in), len(theirs.named_in)),
        "same telling": 2 * max((story.told[number] for number in shared), default=0),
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
    story = ours.story
    return any(
        not any(
            min(a.span.end, b.span.end) <= word.span.start < max(a.span.start, b.span.start)
            for word in story.words_in[a.sentence].get(EVENT, ())
        )
        for a in ours.mentions[:MENTIONS_READ]
        for b in theirs.mentions[:MENTIONS_READ]
        if a.sentence == b.sentence
    )


def _clusters(drafts: Sequence[Draft], chances: dict[tuple[Draft, Draft], float]) -> list[Event]:
    """Each draft, the likeliest first, joins the event that it fits best on average."""

    def together(a: Draft, b: Draft) -> float:
        return chances.get((a, b), chances.get((b, a), 0))

    def fit(draft: Draft, event: Event) -> float:
        weights = {each: each.anchor.chance + 1e-6 for each in event.drafts}
        return sum(w * together(each, draft) for each, w in weights.items()) / sum(weights.values())

    events: list[Event] = []
    for draft in sorted(drafts, key=lambda draft: -draft.anchor.chance):
        best = max(events, key=partial(fit, draft), default=None)
        if best and fit(draft, best) >= TOGETHER_FROM:
            draft.together = fit(draft, best)
            best.drafts.append(draft)
        else:
            events.append(Event([draft]))
    for event in events:
        others = [d for other in events if other is not event for d in other.drafts]
        splits = (together(a, b) * b.anchor.chance for a in event.drafts[:3] for b in others)
        event.split = max(splits, default=0)
    return events


def weigh_members(events: Sequence[Event], weigher: Weigher) -> None:
    """Which of an event's anchors are rows: "two reporters" are none, if both are named."""
    asked = []
    for event in events:
        for position, draft in enumerate(event.drafts):
            row, earlier = draft.anchor.row, event.drafts[:position]
            is_new = row is not None and all(each.anchor.row is not row for each in earlier)
            is_known = any(each.report for each in event.drafts)
            features = _member_features(draft, earlier, event.drafts)
            asked.append(yes_or_no(event.story, features, is_new if is_known else None))
    chances = iter(weigher.chance("member", IS_MEMBER, asked))
    for event in events:
        event.rows = _likeliest_first({draft: next(chances) for draft in event.drafts})


def _member_features(draft: Draft, earlier: Sequence[Draft], drafts: Sequence[Draft]) -> Features:
    somebody = draft.anchor.somebody
    assert somebody
    named = sum(d.anchor.chance for d in drafts if (who := d.anchor.somebody) and who.is_named)
    groups = [who for d in earlier if (who := d.anchor.somebody) and not who.is_named]
    features = {
        "anchor": log_odds(draft.anchor.chance),
        "first": not earlier,
        "best anchor": log_odds(drafts[0].anchor.chance),
        "drafts": log1p(len(drafts)),
        "with the first": log_odds(draft.together),
        "mentions": log1p(len(somebody.mentions)),
        **draft.anchor.answered,
    }
    if somebody.is_named:
        return features | {"one word": " " not in somebody.words}
    names = [m for d in drafts if (who := d.anchor.somebody) and who.is_named for m in who.mentions]
    return features | {
        "names follow": any(
            0 < name.span.start - mention.span.end < 25
            for mention in somebody.mentions[:MENTIONS_READ]
            for name in names[:50]
        ),
        "as many are named": somebody.size == round(named),
        "group": 1,
        "group's anchor": log_odds(draft.anchor.chance),
        "named": log1p(named),
        "all are named": somebody.size is not None and somebody.size <= named + 0.8,
        "uncounted": somebody.size is None,
        "single": somebody.size == 1,
        "earlier groups": log1p(len(groups)),
        "same size as earlier": any(each.size == somebody.size for each in groups),
        "same noun as earlier": any(each.words == somebody.words for each in groups),
    }


def weigh_rows(
    events: Sequence[Event], people: dict[Story, list[Draft]], name: str, weigher: Weigher
) -> None:
    """For events that do not hang on their people: which of the article's people each one has."""
    asked = [
        yes_or_no(event.story, features, is_right)
        for event in events
        for features, is_right in _row_questions(event, people[event.story], name)
    ]
    chances = iter(weigher.chance(f"{name} row", IS_ROW, asked))
    for event in events:
        event.rows = _likeliest_first({person: next(chances) for person in people[event.story]})


def _row_questions(
    event: Event, people: Sequence[Draft], name: str
) -> Iterator[tuple[Features, bool | None]]:
    draft = event.drafts[0]
    for person in people:
        anchor = person.anchor
        features = strongest(
            tie_features(draft.anchor, name, m) for m in anchor.mentions[:MENTIONS_READ]
        )
        features["mentions"] = log1p(len(anchor.mentions))
        features["group"] = not (anchor.somebody and anchor.somebody.is_named)
        yield (
            features,
            any(r is draft.report for r in anchor.reports) if draft.wanted(name) else None,
        )


def _likeliest_first(chances: dict[Draft, float]) -> dict[Draft, float]:
    return dict(sorted(chances.items(), key=lambda pair: -pair[1]))
