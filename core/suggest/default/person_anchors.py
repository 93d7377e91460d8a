"""The people and groups that an event may hang on, and the features that say whether one does.

They serve a codebook whose `anchor` is its field of people, as it is for attacks.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from heapq import nlargest
from math import log1p

from nightdesk.core.codebook import ChoicesKind
from nightdesk.core.suggest.default.heads import Features
from nightdesk.core.suggest.default.predicting import HeadConfig, log_odds
from nightdesk.core.suggest.default.proposals import MENTIONS_READ, Anchor
from nightdesk.core.suggest.labels import is_background, rows_of
from nightdesk.core.suggest.mentions.analysis import Analysis
from nightdesk.core.suggest.mentions.people import PersonOrGroup
from nightdesk.core.suggest.mentions.words import EVENT
from nightdesk.core.suggest.reading.reader import TITLE

IS_PERSON = HeadConfig({"bias": -3, "named": 1, f"near {EVENT}": 2.5, "told": 1.5}, 6, trees=200)
_MOST_PEOPLE = 80
_UNLIKELY = 0.015
_PRONOUN = re.compile(
    r"\b(?:he|him|his|she|her|they|their|the (?:two|pair|three))\b", re.IGNORECASE
)
_PRONOUN_REACH = 4  # sentences
_AGE = re.compile(r",? \(?\d\d?[,.)]|, an? \d+-year-old")
_LISTED = re.compile(r"(?:including|namely|identified as|named|among them|, and|,| and) $")


def person_anchors(analysis: Analysis, field: str) -> list[Anchor]:
    """Without those whom the marks rule out, unless the article is about them."""
    rows = rows_of(analysis, sorted(analysis.reports or (), key=is_background), field)
    marks = {each: max(analysis.mark(field, m) for m in each.mentions) for each in analysis.people}
    named = (each for each in analysis.people if each.is_named)
    prominent = nlargest(2, named, key=lambda somebody: len(somebody.mentions))
    likely = [
        each
        for each in analysis.people
        if marks[each] > _UNLIKELY or each in prominent or not analysis.has_mark(field)
    ]
    likely = sorted(likely, key=lambda somebody: -marks[somebody])[:_MOST_PEOPLE]
    names_in = {m.sentence for each in analysis.people if each.is_named for m in each.mentions}
    return [
        Anchor(
            analysis,
            _called(somebody),
            somebody.mentions,
            frozenset(_sentences_about(analysis, somebody, names_in)),
            somebody=somebody,
            reports=[report for report, _ in rows.get(somebody, ())],
            row=rows[somebody][0][1] if somebody in rows else None,
        )
        for somebody in likely
    ]


def person_features(anchors: list[Anchor], field: str) -> list[Features]:
    """For all of one article's anchors."""
    rows = [_own_person_features(anchor, field) for anchor in anchors]
    marks = [row.get("marked", 0) for row in rows]
    for anchor, row in zip(anchors, rows, strict=True):
        others = [n for n, other in enumerate(anchors) if other is not anchor]
        beside = [n for n in others if not set(anchors[n].named_in).isdisjoint(anchor.named_in[:3])]
        named = [marks[n] for n in beside if (who := anchors[n].somebody) and who.is_named]
        row |= {
            "best other": max((marks[n] for n in others), default=0),
            "others": log1p(sum(marks[n] for n in others)),
            "best beside": max((marks[n] for n in beside), default=0),
            "named beside": log1p(sum(named)),
        }
    return [row | ({} if row["named"] else _of_a_group(row)) for row in rows]


def _called(somebody: PersonOrGroup) -> str:
    if somebody.is_named:
        return somebody.words
    return (
        f"the {somebody.words}"
        if somebody.size in (None, 1)
        else f"{somebody.size} {somebody.words}"
    )


def _sentences_about(
    analysis: Analysis, somebody: PersonOrGroup, names_in: set[int]
) -> Iterator[int]:
    """Those that mention them, and those that go on with a pronoun and name nobody else."""
    for mention in somebody.mentions:
        yield mention.sentence
        following = analysis.reading.numbers[mention.sentence + 2 :][:_PRONOUN_REACH]
        for number in following if mention.sentence != TITLE else ():
            if number in names_in or not _PRONOUN.search(analysis.reading.texts[number]):
                break
            yield number


def _of_a_group(row: Features) -> dict[str, float]:
    names = ("mark", "main", "article", "told", "mentions", "named beside", "best other", "early")
    return {f"group's {name}": row.get(name, 0) for name in names}


def _has_role(analysis: Analysis, field: str, sentences: Iterable[int]) -> bool:
    """Whether they have a word for a role: an option of a column that takes several."""
    roles = tuple(
        f"{field}.{column.name}."
        for column in analysis.codebook.field(field).fields
        if isinstance(column.kind, ChoicesKind)
    )
    lists = (
        name
        for number in sentences
        if number in analysis.reading.numbers
        for name in analysis.words_in[number]
    )
    return any(name.startswith(roles) for name in lists)


def _own_person_features(anchor: Anchor, field: str) -> dict[str, float]:
    analysis, somebody = anchor.analysis, anchor.somebody
    assert somebody
    mentions = anchor.mentions[:MENTIONS_READ]
    sides = [analysis.reading.around(mention) for mention in mentions]
    near = Counter(name for mention in mentions for name in analysis.words_near(mention, 50, 60))
    title = set(re.findall(r"\w{3,}", analysis.reading.article.title.casefold()))
    is_in_role = _has_role(analysis, field, anchor.sentences)
    is_first_named = somebody is next((each for each in analysis.people if each.is_named), None)
    features = {
        **{f"near {name}": log1p(count) for name, count in near.items()},
        "named": somebody.is_named,
        "in its role": is_in_role,
        "in its role, in an event": is_in_role
        and any(EVENT in analysis.words_in[n] for n in anchor.sentences),
        "the lead's subject": is_first_named and _has_role(analysis, field, range(TITLE, 2)),
        "one word": somebody.is_named and " " not in somebody.words,
        "untagged": not somebody.is_tagged,
        "counted": (somebody.size or 0) > 1,
        "single": somebody.size == 1,
        "size": log1p(somebody.size or 0) / 3,
        "mentions": log1p(len(anchor.mentions)),
        "early": 1 / (1 + max(0, anchor.named_in[0]) / 4),
        "in title": not title.isdisjoint(re.findall(r"\w+", somebody.words.casefold())),
        "age given": any(_AGE.match(after) for _, after in sides),
        "listed": any(_LISTED.search(before[-20:]) for before, _ in sides),
        "told": 2 * max(analysis.event_chances[number] for number in anchor.sentences),
        "told in all": log1p(sum(analysis.event_chances[number] for number in anchor.sentences)),
    }
    if analysis.has_mark(field):
        marks = [analysis.mark(field, mention) for mention in mentions]
        key = analysis.reading.whole(anchor.key_sentence)
        dates = [date for date in analysis.dates if date.sentence in anchor.sentences]
        features |= {
            "mark": log_odds(max(marks)),
            "marked": 2 * max(marks),
            "mean mark": log_odds(sum(marks) / len(marks)),
            "first mark": log_odds(marks[0]),
            "main": log_odds(max(analysis.mark(f"{field}.main", mention) for mention in mentions)),
            "main sentence": log_odds(analysis.mark("main", key)),
            "article": log_odds(analysis.article_mark),
            "passage": log_odds(analysis.mark("article", key)),
            "dated": 2 * max((analysis.mark("date", date) for date in dates), default=0),
        }
    return features
