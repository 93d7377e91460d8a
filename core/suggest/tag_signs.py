"""What speaks for each tag: the codebook's cues, Count Love's headlines, precedents and marks."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import accumulate
from math import log1p

import numpy as np

from nightdesk.core.codebook.kinds.tags import Tag, TagsKind
from nightdesk.core.codebook.phrases import find_stems, has_stem
from nightdesk.core.places.areas import country_name
from nightdesk.core.suggest.drafts import Anchor, Answer
from nightdesk.core.suggest.headlines import TagSet, headline_tags, shipped_tagger, stems_in
from nightdesk.core.suggest.passes import Array
from nightdesk.core.suggest.reading import TITLE
from nightdesk.core.suggest.story import Story
from nightdesk.core.suggest.weighing import log_odds
from nightdesk.core.text import fold

Votes = Mapping[TagSet, float]
Signs = dict[str, dict[str, float]]
"""By tag, the features that speak for it."""

_SENTENCES_READ = 150
_LEADERS = {
    "cues": 10,
    "words": 10,
    "headlines": 12,
    "precedents": 10,
    "recent": 6,
    "close": 3,
    "named": 3,
}
"""So many of the tags that each sign favours are weighed."""
_FOR = "pro|for|support(?:ing| of)?|demand(?:ing)?|defend(?:ing)?"
_AGAINST = "anti|against|oppos(?:e|ed|ing)|end|stop|ban"


@dataclass(frozen=True, eq=False)
class Wording:
    """A story's words as they bear on tags. All of its anchors share this."""

    story: Story
    kind: TagsKind

    @cached_property
    def numbers(self) -> Sequence[int]:
        return self.story.reading.numbers[:_SENTENCES_READ]

    @cached_property
    def folded(self) -> list[str]:
        return [fold(self.story.reading.texts[number]) for number in self.numbers]

    @cached_property
    def text(self) -> str:
        return " ".join(self.folded)

    @cached_property
    def stems(self) -> list[set[str]]:
        return list(map(stems_in, self.folded))

    @cached_property
    def cues(self) -> dict[str, list[tuple[int, str]]]:
        """By tag: each cue that is there, with its sentence. A tag with none has its topic."""
        ends = list(accumulate(len(words) + 1 for words in self.folded))
        return {
            tag.name: [(self.numbers[bisect_right(ends, at)], stem) for at, stem in found]
            for tag in self.kind.known.values()
            if (found := list(find_stems(self.text, _cues_of(tag))))
        }


@dataclass(frozen=True)
class Demand:
    """The reader's answer to the field's question: what the people wanted."""

    words: str
    chance: float

    @cached_property
    def _pointed_to(self) -> dict[str, float]:
        return shipped_tagger().pointed_to(dict.fromkeys(stems_in(self.words), 1))

    def signs_of(self, tag: Tag | None, closeness: float) -> dict[str, float]:
        signs = {"close to the demand": 4 * closeness}
        if tag:
            signs["cue in the demand"] = has_stem(self.words, _cues_of(tag))
            signs["words of the demand"] = log1p(2 * self._pointed_to.get(tag.name, 0))
        return {name: self.chance * sign for name, sign in signs.items()}


def demand_of(anchor: Anchor, path: str) -> Demand:
    answer = anchor.answers.get(path, Answer())
    if not answer.spans:
        return Demand("", 0)
    return Demand(fold(anchor.story.reading.words_at(answer.spans[0][0])), answer.exists)


def sentence_weights(anchor: Anchor, path: str) -> Array:
    """By sentence number, how much it says of the anchor's cause. The first ones say most."""
    story = anchor.story
    told = np.array(story.told) + 0.25
    weights = 0.5 * told / (1 + np.arange(len(told)) / 5)
    own = sorted(anchor.sentences - {TITLE})
    weights[own] += 0.5 * told[own] / (1 + np.arange(len(own)) / 5)
    weights[TITLE] = 1.5 if TITLE in anchor.sentences else 0.8
    answer = anchor.answers.get(path, Answer())
    for mention, chance in answer.spans:
        weights[mention.sentence] += chance * answer.exists / 2
    return np.asarray(weights)


def tag_signs(
    anchor: Anchor,
    path: str,
    wording: Wording,
    weights: Array,
    polls: Mapping[str, Votes],
    closeness: Mapping[str, float],
) -> Signs:
    """For the tags that any sign favours."""
    kind = wording.kind
    shares = {name: _by_tag(votes) for name, votes in polls.items()}
    cues, words = _cue_scores(wording, weights), _word_scores(wording, weights)
    for tag in cues.keys() - headline_tags():  # a team's own tag has only its cues to speak for it
        if kind.known[tag].cues:
            words[tag], shares["headlines"][tag] = cues[tag], min(0.8, cues[tag] / 3)
    scores: dict[str, Mapping[str, float]] = {
        **shares,
        "cues": cues,
        "words": words,
        "named": {tag: log1p(wording.text.count(_topic(tag))) for tag in closeness},
        "close": {tag: 4 * close for tag, close in closeness.items()},
    }
    marks = _marks(anchor, path, list(closeness))
    tags = {tag for tag, mark in marks.items() if mark > 0.05}
    for name, count in _LEADERS.items():
        tags.update(t for t in nlargest(count, scores[name], key=scores[name].__getitem__))
    tags.update(each.category for t in list(tags) if (each := kind.known.get(t)) and each.category)
    rows = {}
    for tag in sorted(tags):
        signs = {name: each.get(tag, 0) for name, each in scores.items()}
        signs |= {name: log_odds(each[tag]) for name, each in shares.items()}
        signs["no cue"] = tag not in wording.cues
        rows[tag] = signs | ({"marked": 1, "mark": log_odds(marks[tag])} if tag in marks else {})
    country = anchor.place.country if anchor.place else None
    is_abroad = country not in (None, "US")
    for tag, row in rows.items():
        row |= {f"{name}, of a {kind.kind_of(tag)}": sign for name, sign in row.items()}
        row |= {
            **{f"{name} share": each[tag] for name, each in shares.items()},
            **{f"{name} cast": sum(votes.values()) for name, votes in polls.items()},
            kind.kind_of(tag): 1,
            f"is {tag}": 1,
            "has cues": bool(tag in kind.known and kind.known[tag].cues),
            "cue in title": any(number == TITLE for number, _ in wording.cues.get(tag, ())),
            "side taken": _side_taken(tag, wording.text),
            "is the country": tag == country_name(country or ""),
            "abroad": is_abroad,
            "headlines, abroad": is_abroad * row["headlines"],
            "foreign tag": (2 * is_abroad - 1) * (tag == "International" or "foreign" in tag),
        }
    return rows


def _cue_scores(wording: Wording, weights: Array) -> dict[str, float]:
    """Several cues say more than one that is repeated."""
    scores = {}
    for tag, found in wording.cues.items():
        by_stem: dict[str, float] = defaultdict(float)
        for number, stem in found:
            by_stem[stem] += weights[number]
        scores[tag] = 2 * log1p(sum(log1p(2 * weight) for weight in by_stem.values()))
    return scores


def _word_scores(wording: Wording, weights: Array) -> dict[str, float]:
    stems: dict[str, float] = defaultdict(float)
    for number, found in zip(wording.numbers, wording.stems, strict=True):
        for stem in found:
            stems[stem] += weights[number]
    scores = shipped_tagger().pointed_to({stem: log1p(weight) for stem, weight in stems.items()})
    return {tag: log1p(2 * score) for tag, score in scores.items() if tag in wording.kind.known}


def _marks(anchor: Anchor, path: str, tags: Sequence[str]) -> dict[str, float]:
    story = anchor.story
    telling = nlargest(5, anchor.sentences, key=story.told.__getitem__)
    return {
        tag: sum(story.mark(f"{path}.{tag}", story.reading.whole(n)) for n in telling)
        / len(telling)
        for tag in tags
        if story.has_mark(f"{path}.{tag}")
    }


def _side_taken(tag: str, text: str) -> int:
    """1 if the words say that people are on the tag's side of its topic, -1 if on the other."""
    topic = _topic(tag).split(" ")[0] if tag.startswith(("For ", "Against ")) else ""
    if not topic or topic not in text:
        return 0
    pro, anti = (len(re.findall(rf"\b(?:{side}) {topic}", text)) for side in (_FOR, _AGAINST))
    return ((pro > anti) - (anti > pro)) * (1 if tag.startswith("For ") else -1)


def _cues_of(tag: Tag) -> Sequence[str]:
    return tag.cues or [_topic(tag.name)]


def _topic(tag: str) -> str:
    """The topic of "For greater gun control" is "gun control"."""
    return re.sub("^(?:(?:for|against) )?(?:greater )?", "", fold(tag)) or tag


def _by_tag(votes: Votes) -> dict[str, float]:
    shares: dict[str, float] = defaultdict(float)
    for tags, share in votes.items():
        for tag in tags:
            shares[tag] = min(1, shares[tag] + share)
    return shares
