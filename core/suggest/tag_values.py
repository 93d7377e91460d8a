"""An event's tags: first each tag is weighed alone, then whole sets that go together."""

from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import combinations
from math import exp, log, log1p

import numpy as np

from nightdesk.core.codebook import Field
from nightdesk.core.codebook.kinds.tags import TagsKind
from nightdesk.core.suggest.drafts import Anchor, Candidate, Draft
from nightdesk.core.suggest.headlines import TagSet, headline_counts, shipped_tagger
from nightdesk.core.suggest.passes import Array
from nightdesk.core.suggest.reader import Reader
from nightdesk.core.suggest.story import Story
from nightdesk.core.suggest.tag_signs import Votes, Wording, demand_of, sentence_weights, tag_signs
from nightdesk.core.suggest.weighing import Design, Rivals, Weigher, log_odds, terms_of, yes_or_no

HAS_TAG = Design({"bias": -3, "close": 1.5, "named": 1, "cues": 0.5, "precedents share": 4}, 2)
IS_SET = Design({"bias": 1, "fit": 3}, 3, trees=60)
COUNTER_TAG = "Counter protest"
_DEMAND_SHARE = 0.25
_RECENT_DAYS = 14
_SETS_WEIGHED = 16
_TAGS_COMBINED = 7
_UNWEIGHED = 0.003
"""The chance of a tag that nothing pointed to."""


def tag_candidates(
    drafts: Sequence[Draft], field: Field, path: str, reader: Reader, weigher: Weigher
) -> list[list[Candidate]]:
    """For each draft, the sets of tags that it could have."""
    kind = field.kind
    assert isinstance(kind, TagsKind)
    firsts = {draft.anchor: draft for draft in reversed(drafts)}
    wordings = {anchor.story: Wording(anchor.story, kind) for anchor in firsts}
    precedents = {story: _precedents(story, path, weigher) for story in wordings}
    used = (tags for each in precedents.values() for votes in each.values() for tags in votes)
    names = sorted(set(kind.known).union(*used))
    if not names:
        return [[] for _ in drafts]
    meanings = reader.embed(names)
    polls, signs, taught = {}, {}, set()
    asked: list[Rivals] = []
    demands = [demand_of(anchor, path) for anchor in firsts]
    embeddings = reader.embed([demand.words for demand in demands])
    for (anchor, draft), demand, embedding in zip(firsts.items(), demands, embeddings, strict=True):
        story, weights = anchor.story, sentence_weights(anchor, path)
        cause = _cause(anchor, weights, demand.chance * embedding)
        votes = shipped_tagger().votes_on(cause)
        polls[anchor] = {
            "headlines": {tags: v for tags, v in votes.items() if tags <= kind.known.keys()},
            **precedents[story],
        }
        closeness = dict(zip(names, (meanings @ cause).tolist(), strict=True))
        signs[anchor] = tag_signs(anchor, path, wordings[story], weights, polls[anchor], closeness)
        likeness = dict(zip(names, (meanings @ embedding).tolist(), strict=True))
        for tag, features in signs[anchor].items():
            features |= demand.signs_of(kind.known.get(tag), likeness[tag])
        wanted = frozenset(terms_of((draft.wanted(path) or {}).get(field.name)))
        teaches = wanted and (story, wanted) not in taught  # a round-up is one lesson, not twenty
        taught.add((story, wanted))
        asked += [
            yes_or_no(story, features, tag in wanted if teaches else None)
            for tag, features in signs[anchor].items()
        ]
    weighed = iter(weigher.chance(f"{path} tag", HAS_TAG, asked))
    chances = {anchor: {tag: next(weighed) for tag in tags} for anchor, tags in signs.items()}
    sets = {anchor: _set_candidates(kind, polls[anchor], chances[anchor]) for anchor in firsts}
    return [
        _set_candidates(kind, {}, _countered(chances[draft.anchor], kind))
        if draft.is_counter
        else sets[draft.anchor]
        for draft in drafts
    ]


def _precedents(story: Story, path: str, weigher: Weigher) -> dict[str, Votes]:
    """The likest reviewed articles of any time, and of the same weeks, which share their causes."""
    return {
        name: {frozenset(tags): v for tags, v in weigher.precedents(story, path, days).items()}
        for name, days in (("precedents", None), ("recent", _RECENT_DAYS))
    }


def _cause(anchor: Anchor, weights: Array, demand: Array) -> Array:
    """An embedding of length 1 of what the anchor's event is about."""
    reading = anchor.story.reading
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
    kind: TagsKind, polls: Mapping[str, Votes], chances: Mapping[str, float]
) -> list[Candidate]:
    """The sets that the polls name or that the likeliest tags make, if the codebook allows them."""
    offered = {*_combined(chances, kind), *(tags for votes in polls.values() for tags in votes)}
    counts = headline_counts()
    fits = {tags: sum(2 * log_odds(chances.get(t, _UNWEIGHED)) for t in tags) for tags in offered}

    def promise(tags: TagSet) -> tuple[float, list[str]]:
        return fits[tags] + log1p(counts.get(tags, 0)) / 2, sorted(tags)

    ranked = sorted(offered, key=promise, reverse=True)
    best = [tags for tags in ranked if not (kind.needs and kind.problems(tuple(tags)))]
    best = best[:_SETS_WEIGHED]
    total = np.logaddexp.reduce([fits[tags] for tags in best])
    without_any = sum(log(1.001 - chance) for chance in chances.values())
    candidates = []
    for tags in best:
        shared = sum(chances.get(tag, 0) for tag in tags)
        kinds = [kind.kind_of(tag) for tag in tags]
        categories = {tag for tag in tags if kind.kind_of(tag) == "category"}
        usual = {kind.known[tag].category for tag in tags - categories if tag in kind.known}
        features = {name: log_odds(votes.get(tags, 0)) for name, votes in polls.items()} | {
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
