"""From stories to the events that they may report: anchor, ask, resolve, group and weigh."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import log1p

from nightdesk.core.codebook import Codebook
from nightdesk.core.records import PartialDate
from nightdesk.core.suggest.drafts import Anchor, Draft
from nightdesk.core.suggest.filling import Filler
from nightdesk.core.suggest.grouping import Event, grouped, weigh_members, weigh_rows
from nightdesk.core.suggest.labels import is_background
from nightdesk.core.suggest.mentions.words import EVENT
from nightdesk.core.suggest.passes import Array
from nightdesk.core.suggest.person_anchors import IS_PERSON, person_anchors, person_features
from nightdesk.core.suggest.ranking import Features
from nightdesk.core.suggest.reader import Reader
from nightdesk.core.suggest.reading import TITLE
from nightdesk.core.suggest.story import Story
from nightdesk.core.suggest.town_anchors import IS_TOWN, town_anchors, town_features
from nightdesk.core.suggest.weighing import Design, Weigher, log_odds, yes_or_no

IS_EVENT = Design({"anchor": 2, "later draft": -8, "unmentioned, behind": -3}, 4, trees=160)
IS_MAIN = Design({"bias": 4}, 4)
HAS_EVENT = Design(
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
    """What one story may report."""

    story: Story
    score: float
    """The chance that it reports any event."""
    events: list[Event]
    """The likeliest first."""
    count: int
    """So many are suggested, and the rest are spare."""


def find_events(
    stories: Sequence[Story], codebook: Codebook, reader: Reader, weigher: Weigher
) -> list[Findings]:
    people = codebook.people_field
    on_people = people is not None and people.name == codebook.anchor
    filler = Filler(codebook, reader, weigher)
    anchors = _weighed_anchors(stories, codebook.anchor, on_people, weigher)
    likely = dict.fromkeys(anchor for each in anchors for anchor in _likely(each))
    # A reviewed anchor that looks unlikely still teaches the fields' heads.
    drafts = filler.drafts([a for each in anchors for a in each if a in likely or a.reports])
    by_story = defaultdict(list)
    for draft in drafts:
        if draft.anchor in likely:
            by_story[draft.story].append(draft)
    events = grouped([by_story[story] for story in stories], weigher)
    all_events = [event for each in events for event in each]
    if people and on_people:
        weigh_members(all_events, weigher)
        filler.fill_columns(drafts, people)
    elif people:
        rows = {s: [Draft(a) for a in person_anchors(s, people.name)] for s in by_story}
        weigh_rows(all_events, rows, people.name, weigher)
        listed = {draft for event in all_events for draft in list(event.rows)[:3] + event.listed}
        taught = [d for each in rows.values() for d in each if d in listed or d.anchor.row]
        filler.fill_columns(taught, people)
    _weigh_events(events, weigher)
    meaning = reader.embed([f"{codebook.noun}. {codebook.definition}"])[0]
    asked = [
        yes_or_no(
            story, _article_features(story, its_anchors, its_events, meaning), _has_event(story)
        )
        for story, its_anchors, its_events in zip(stories, anchors, events, strict=True)
    ]
    scores = weigher.chance("article", HAS_EVENT, asked)
    least = HAS_EVENT_FROM["people" if on_people else "place"]
    return [
        Findings(story, score, each, _count(each, on_people) if score >= least else 0)
        for story, score, each in zip(stories, scores, events, strict=True)
    ]


def _weighed_anchors(
    stories: Sequence[Story], field: str, on_people: bool, weigher: Weigher
) -> list[list[Anchor]]:
    """For each story, the likeliest first."""
    find, describe, design, name = (
        (person_anchors, person_features, IS_PERSON, "person")
        if on_people
        else (town_anchors, town_features, IS_TOWN, "town")
    )
    anchors = [find(story, field) for story in stories]
    asked = [
        yes_or_no(anchor.story, row, None if anchor.story.reports is None else bool(anchor.reports))
        for each in anchors
        for anchor, row in zip(each, describe(each, field), strict=True)
    ]
    chances = iter(weigher.chance(name, design, asked))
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


def _weigh_events(stories: list[list[Event]], weigher: Weigher) -> None:
    """Gives each event its chance, and puts each story's likeliest first."""
    is_real, is_main = [], []
    for events in stories:
        for position, event in enumerate(events):
            story, report = event.story, event.report
            real = report is not None and all(e.report is not report for e in events[:position])
            main = bool(report and real and not is_background(report))
            features = event.features = _event_features(event, position, events)
            is_real.append(yes_or_no(story, features, None if story.reports is None else real))
            is_main.append(yes_or_no(story, features, main if real else None))
    reals = iter(weigher.chance("event", IS_EVENT, is_real))
    mains = iter(weigher.chance("main event", IS_MAIN, is_main))
    for events in stories:
        for event in events:
            event.real = next(reals)
            event.chance = event.real * next(mains)
        events.sort(key=lambda event: -event.chance)


def _event_features(event: Event, position: int, events: Sequence[Event]) -> Features:
    story, first = event.story, event.drafts[0]
    anchors = [draft.anchor for draft in event.listed if draft in event.drafts] or [first.anchor]
    sentences = frozenset().union(*(anchor.sentences for anchor in anchors))
    key = first.anchor.key_sentence
    features = {
        **first.features,
        **first.anchor.answered,
        **{f"says {name}": 1 for name in story.words_in[key]},
        "anchor": log_odds(first.anchor.chance),
        "anchors": log1p(sum(anchor.chance for anchor in anchors)),
        "best anchor": log_odds(events[0].drafts[0].anchor.chance),
        "later draft": first.rank > 0 and not story.marks,  # without marks, one is seldom right
        "first": position == 0,
        "split": 2 * event.split,
        "unmentioned, behind": first.anchor is not events[0].drafts[0].anchor
        and not first.anchor.mentions,
        "position": log1p(position),
        "rivals": log1p(sum(each.drafts[0].anchor.chance for each in events if each is not event)),
        "mentions": log1p(max(len(anchor.mentions) for anchor in anchors)),
        "early": 1 / (1 + max(0, min(sentences)) / 4),
        "share told": 2 * sum(story.told[n] for n in sentences) / (0.1 + sum(story.told)),
        "told": log1p(sum(story.told[number] for number in sentences)),
        "unnamed": all(anchor.somebody and not anchor.somebody.is_named for anchor in anchors),
    }
    for name, odds in event.odds.items():
        features[f"{name} is stated"] = odds.chance * bool(odds.mentions.get(odds.best))
        agreements = (odds.agreement(each.odds[name]) for each in events[:position])
        features[f"{name} as before"] = max(agreements, default=0)
    if story.marks:
        name = f"{story.codebook.anchor}.main"
        mains = [story.mark(name, m) for anchor in anchors for m in anchor.mentions]
        features |= {
            "article": log_odds(story.article_mark),
            "main": log_odds(max(mains, default=0.5)),
            "main sentence": log_odds(story.mark("main", story.reading.whole(key))),
        }
    return features | _age_features(event)


def _age_features(event: Event) -> dict[str, float]:
    field, today = event.story.codebook.date_field, event.story.today
    day = event.odds[field.name].best if field else None
    if not (today and isinstance(day, PartialDate) and day.year):
        return {"undated": 1}
    months = 12 * (today.year - day.year) + today.month - (day.month or 6)
    days = max(0, 30 * months + today.day - (day.day or 15))
    return {"age": log1p(days) / 3, "whole date": day.day is not None}


def _has_event(story: Story) -> bool | None:
    """An article that only recalls events may be coded either way."""
    if story.reports is None or (story.reports and all(map(is_background, story.reports))):
        return None
    return bool(story.reports)


def _article_features(
    story: Story, anchors: Sequence[Anchor], events: Sequence[Event], meaning: Array
) -> Features:
    words = story.words.get(EVENT, ())
    likeness = story.reading.embeddings @ meaning
    features = {
        **{
            f"{name} share": log1p(30 * len(found) / len(story.told)) / 2
            for name, found in story.words.items()
        },
        "event words": log1p(len({word.sentence for word in words})),
        "opening words": any(0 <= word.sentence < 3 for word in words),
        **{
            f"opens with {name}": 1 for n in story.reading.numbers[:3] for name in story.words_in[n]
        },
        "title words": EVENT in story.words_in[TITLE],
        "likeness": 4 * float(max(likeness.max(), story.reading.title_embedding @ meaning)),
        "length": log1p(len(story.told)) / 3,
        "best event": log_odds(events[0].chance if events else 0),
        "events": log1p(sum(event.chance for event in events)),
        "best anchor": log_odds(anchors[0].chance if anchors else 0),
    }
    if story.marks:
        features |= {
            "article": log_odds(story.article_mark),
            "best told": log_odds(max(story.told)),
            "told": log1p(sum(told**2 for told in story.told)),
        }
    return features


def _count(events: Sequence[Event], on_people: bool) -> int:
    least = EVENT_FROM["people" if on_people else "place"]
    events = events[:_MOST_ON_PEOPLE] if on_people else events
    return min(len(events), max(1, sum(event.chance >= least for event in events)))
