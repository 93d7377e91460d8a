"""The candidates for an event's tags: each tag is scored alone, and then whole sets of them.

A tag's signals are the codebook's cues, Count Love's headlines, the tags of the nearest reviewed
articles, and the marks.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import accumulate, combinations
from math import exp, log, log1p

import numpy as np

from nightdesk.core.codebook import Field
from nightdesk.core.codebook.kinds.tags import Tag, TagsKind
from nightdesk.core.codebook.phrases import find_stems, has_stem
from nightdesk.core.places.areas import country_name
from nightdesk.core.suggest.default.headlines import (
    TagSet,
    headline_counts,
    headline_tags,
    shipped_tagger,
    stems_in,
)
from nightdesk.core.suggest.default.predicting import (
    HeadConfig,
    HeadInput,
    Predictor,
    log_odds,
    terms_of,
    yes_or_no,
)
from nightdesk.core.suggest.default.proposals import Anchor, AnswerSpans, Candidate, Proposal
from nightdesk.core.suggest.mentions.analysis import Analysis
from nightdesk.core.suggest.reading.pretrained import Array
from nightdesk.core.suggest.reading.reader import TITLE, Reader
from nightdesk.core.text import fold

HAS_TAG = HeadConfig({"bias": -3, "close": 1.5, "named": 1, "cues": 0.5, "precedents share": 4}, 2)
IS_SET = HeadConfig({"bias": 1, "fit": 3}, 3, trees=60)
COUNTER_TAG = "Counter protest"
_DEMAND_SHARE = 0.25
_RECENT_DAYS = 14
_SETS_SCORED = 16
_TAGS_COMBINED = 7
_UNSCORED = 0.003
"""The chance of a tag that nothing pointed to."""

Votes = Mapping[TagSet, float]
TagSignals = dict[str, dict[str, float]]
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
"""So many of the tags that each signal favours are scored."""
_FOR = "pro|for|support(?:ing| of)?|demand(?:ing)?|defend(?:ing)?"
_AGAINST = "anti|against|oppos(?:e|ed|ing)|end|stop|ban"


def tag_candidates(
    proposals: Sequence[Proposal], field: Field, path: str, reader: Reader, predictor: Predictor
) -> list[list[Candidate]]:
    """For each proposal, the sets of tags that it could have."""
    kind = field.kind
    assert isinstance(kind, TagsKind)
    firsts = {proposal.anchor: proposal for proposal in reversed(proposals)}
    words_by_article = {anchor.analysis: TagWords(anchor.analysis, kind) for anchor in firsts}
    neighbours = {analysis: _neighbours(analysis, path, predictor) for analysis in words_by_article}
    used = (tags for each in neighbours.values() for votes in each.values() for tags in votes)
    names = sorted(set(kind.known).union(*used))
    if not names:
        return [[] for _ in proposals]
    meanings = reader.embed(names)
    votes_by_source, signals, taught = {}, {}, set()
    asked: list[HeadInput] = []
    demands = [_demand_of(anchor, path) for anchor in firsts]
    embeddings = reader.embed([demand.words for demand in demands])
    for (anchor, proposal), demand, embedding in zip(
        firsts.items(), demands, embeddings, strict=True
    ):
        analysis, weights = anchor.analysis, _sentence_weights(anchor, path)
        cause = _cause(anchor, weights, demand.chance * embedding)
        votes = shipped_tagger().votes_on(cause)
        votes_by_source[anchor] = {
            "headlines": {tags: v for tags, v in votes.items() if tags <= kind.known.keys()},
            **neighbours[analysis],
        }
        closeness = dict(zip(names, (meanings @ cause).tolist(), strict=True))
        signals[anchor] = _tag_signals(
            anchor, path, words_by_article[analysis], weights, votes_by_source[anchor], closeness
        )
        likeness = dict(zip(names, (meanings @ embedding).tolist(), strict=True))
        for tag, features in signals[anchor].items():
            features |= demand.signals_of(kind.known.get(tag), likeness[tag])
        wanted = frozenset(terms_of((proposal.wanted(path) or {}).get(field.name)))
        # A round-up counts as one example, not twenty.
        teaches = wanted and (analysis, wanted) not in taught
        taught.add((analysis, wanted))
        asked += [
            yes_or_no(analysis, features, tag in wanted if teaches else None)
            for tag, features in signals[anchor].items()
        ]
    predicted = iter(predictor.predict_yes(f"{path} tag", HAS_TAG, asked))
    chances = {anchor: {tag: next(predicted) for tag in tags} for anchor, tags in signals.items()}
    sets = {
        anchor: _set_candidates(kind, votes_by_source[anchor], chances[anchor]) for anchor in firsts
    }
    return [
        _set_candidates(kind, {}, _countered(chances[proposal.anchor], kind))
        if proposal.is_counter
        else sets[proposal.anchor]
        for proposal in proposals
    ]


@dataclass(frozen=True, eq=False)
class TagWords:
    """An article's words as they bear on tags. All of its anchors share this."""

    analysis: Analysis
    kind: TagsKind

    @cached_property
    def numbers(self) -> Sequence[int]:
        return self.analysis.reading.numbers[:_SENTENCES_READ]

    @cached_property
    def folded(self) -> list[str]:
        return [fold(self.analysis.reading.texts[number]) for number in self.numbers]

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

    def signals_of(self, tag: Tag | None, closeness: float) -> dict[str, float]:
        signals = {"close to the demand": 4 * closeness}
        if tag:
            signals["cue in the demand"] = has_stem(self.words, _cues_of(tag))
            signals["words of the demand"] = log1p(2 * self._pointed_to.get(tag.name, 0))
        return {name: self.chance * signal for name, signal in signals.items()}


def _neighbours(analysis: Analysis, path: str, predictor: Predictor) -> dict[str, Votes]:
    """The likest reviewed articles of any time, and of the same weeks, which share their causes."""
    return {
        name: {
            frozenset(tags): v
            for tags, v in predictor.neighbour_votes(analysis, path, days).items()
        }
        for name, days in (("precedents", None), ("recent", _RECENT_DAYS))
    }


def _cause(anchor: Anchor, weights: Array, demand: Array) -> Array:
    """An embedding of length 1 of what the anchor's event is about."""
    reading = anchor.analysis.reading
    total = weights @ np.vstack([*reading.embeddings, reading.title_embedding])
    total = total / np.linalg.norm(total) + _DEMAND_SHARE * demand
    return np.asarray(total / np.linalg.norm(total), dtype=np.float32)


def _countered(chances: Mapping[str, float], kind: TagsKind) -> dict[str, float]:
    """Those who turn out against an event take the other side of its positions."""
    turned = {tag: c for tag, c in chances.items() if kind.kind_of(tag) != "position"}
    for tag, chance in chances.items():
        if tag in kind.known and (opposite := kind.known[tag].opposite):
            turned[opposite] = chance
    if kind.no_position:
        turned[kind.no_position] = 0.05
    return turned | ({COUNTER_TAG: 0.99} if COUNTER_TAG in kind.known else {})


def _set_candidates(
    kind: TagsKind, votes_by_source: Mapping[str, Votes], chances: Mapping[str, float]
) -> list[Candidate]:
    """The sets that have votes or that the likeliest tags make, if the codebook allows them."""
    offered = {
        *_combined(chances, kind),
        *(tags for votes in votes_by_source.values() for tags in votes),
    }
    counts = headline_counts()
    fits = {tags: sum(2 * log_odds(chances.get(t, _UNSCORED)) for t in tags) for tags in offered}

    def promise(tags: TagSet) -> tuple[float, list[str]]:
        return fits[tags] + log1p(counts.get(tags, 0)) / 2, sorted(tags)

    ranked = sorted(offered, key=promise, reverse=True)
    best = [tags for tags in ranked if not (kind.needs and kind.problems(tuple(tags)))]
    best = best[:_SETS_SCORED]
    total = np.logaddexp.reduce([fits[tags] for tags in best])
    without_any = sum(log(1.001 - chance) for chance in chances.values())
    candidates = []
    for tags in best:
        shared = sum(chances.get(tag, 0) for tag in tags)
        kinds = [kind.kind_of(tag) for tag in tags]
        categories = {tag for tag in tags if kind.kind_of(tag) == "category"}
        usual = {kind.known[tag].category for tag in tags - categories if tag in kind.known}
        features = {
            name: log_odds(votes.get(tags, 0)) for name, votes in votes_by_source.items()
        } | {
            "bias": 1,
            "fit": (fits[tags] + without_any) / 4,
            "fit among these": log_odds(exp(fits[tags] - total)),
            "overlap": 4 * shared / (len(tags) + sum(chances.values())),
            "in headlines": tags in counts,
            "headlines with it": log1p(counts.get(tags, 0)) / 3,
            "usual categories": categories <= usual,
            **{
                f"{each} tags": kinds.count(each) - 1 for each in ("category", "position", "detail")
            },
        }
        candidates.append(Candidate(kind.in_order(sorted(tags)) or None, features))
    return candidates


def _combined(chances: Mapping[str, float], kind: TagsKind) -> Iterator[TagSet]:
    """Every choice among the likeliest tags, and the likeliest of each kind that is needed."""
    likely = set(nlargest(_TAGS_COMBINED, chances, key=chances.__getitem__))
    for need in kind.needs:
        of_kind = (tag for tag in chances if kind.kind_of(tag) == need)
        likely.update(nlargest(2, of_kind, key=chances.__getitem__))
    for size in range(6):
        yield from map(frozenset, combinations(likely, size))


def _demand_of(anchor: Anchor, path: str) -> Demand:
    answer = anchor.answers.get(path, AnswerSpans())
    if not answer.spans:
        return Demand("", 0)
    return Demand(fold(anchor.analysis.reading.words_at(answer.spans[0][0])), answer.exists)


def _sentence_weights(anchor: Anchor, path: str) -> Array:
    """By sentence number, how much it says of the anchor's cause. The first ones say most."""
    analysis = anchor.analysis
    told = np.array(analysis.event_chances) + 0.25
    weights = 0.5 * told / (1 + np.arange(len(told)) / 5)
    own = sorted(anchor.sentences - {TITLE})
    weights[own] += 0.5 * told[own] / (1 + np.arange(len(own)) / 5)
    weights[TITLE] = 1.5 if TITLE in anchor.sentences else 0.8
    answer = anchor.answers.get(path, AnswerSpans())
    for mention, chance in answer.spans:
        weights[mention.sentence] += chance * answer.exists / 2
    return np.asarray(weights)


def _tag_signals(
    anchor: Anchor,
    path: str,
    tag_words: TagWords,
    weights: Array,
    votes_by_source: Mapping[str, Votes],
    closeness: Mapping[str, float],
) -> TagSignals:
    """For the tags that any signal favours."""
    kind = tag_words.kind
    shares = {name: _by_tag(votes) for name, votes in votes_by_source.items()}
    cues, words = _cue_scores(tag_words, weights), _word_scores(tag_words, weights)
    for tag in cues.keys() - headline_tags():  # a team's own tag has only its cues to speak for it
        if kind.known[tag].cues:
            words[tag], shares["headlines"][tag] = cues[tag], min(0.8, cues[tag] / 3)
    scores: dict[str, Mapping[str, float]] = {
        **shares,
        "cues": cues,
        "words": words,
        "named": {tag: log1p(tag_words.text.count(_topic(tag))) for tag in closeness},
        "close": {tag: 4 * close for tag, close in closeness.items()},
    }
    marks = _marks(anchor, path, list(closeness))
    tags = {tag for tag, mark in marks.items() if mark > 0.05}
    for name, count in _LEADERS.items():
        tags.update(t for t in nlargest(count, scores[name], key=scores[name].__getitem__))
    tags.update(each.category for t in list(tags) if (each := kind.known.get(t)) and each.category)
    rows = {}
    for tag in sorted(tags):
        signals = {name: each.get(tag, 0) for name, each in scores.items()}
        signals |= {name: log_odds(each[tag]) for name, each in shares.items()}
        signals["no cue"] = tag not in tag_words.cues
        rows[tag] = signals | ({"marked": 1, "mark": log_odds(marks[tag])} if tag in marks else {})
    country = anchor.place.country if anchor.place else None
    is_abroad = country not in (None, "US")
    for tag, row in rows.items():
        row |= {f"{name}, of a {kind.kind_of(tag)}": signal for name, signal in row.items()}
        row |= {
            **{f"{name} share": each[tag] for name, each in shares.items()},
            **{f"{name} cast": sum(votes.values()) for name, votes in votes_by_source.items()},
            kind.kind_of(tag): 1,
            f"is {tag}": 1,
            "has cues": bool(tag in kind.known and kind.known[tag].cues),
            "cue in title": any(number == TITLE for number, _ in tag_words.cues.get(tag, ())),
            "side taken": _side_taken(tag, tag_words.text),
            "is the country": tag == country_name(country or ""),
            "abroad": is_abroad,
            "headlines, abroad": is_abroad * row["headlines"],
            "foreign tag": (2 * is_abroad - 1) * (tag == "International" or "foreign" in tag),
        }
    return rows


def _cue_scores(tag_words: TagWords, weights: Array) -> dict[str, float]:
    """Several cues say more than one that is repeated."""
    scores = {}
    for tag, found in tag_words.cues.items():
        by_stem: dict[str, float] = defaultdict(float)
        for number, stem in found:
            by_stem[stem] += weights[number]
        scores[tag] = 2 * log1p(sum(log1p(2 * weight) for weight in by_stem.values()))
    return scores


def _word_scores(tag_words: TagWords, weights: Array) -> dict[str, float]:
    stems: dict[str, float] = defaultdict(float)
    for number, found in zip(tag_words.numbers, tag_words.stems, strict=True):
        for stem in found:
            stems[stem] += weights[number]
    scores = shipped_tagger().pointed_to({stem: log1p(weight) for stem, weight in stems.items()})
    return {tag: log1p(2 * score) for tag, score in scores.items() if tag in tag_words.kind.known}


def _marks(anchor: Anchor, path: str, tags: Sequence[str]) -> dict[str, float]:
    analysis = anchor.analysis
    telling = nlargest(5, anchor.sentences, key=analysis.event_chances.__getitem__)
    return {
        tag: sum(analysis.mark(f"{path}.{tag}", analysis.reading.whole(n)) for n in telling)
        / len(telling)
        for tag in tags
        if analysis.has_mark(f"{path}.{tag}")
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
