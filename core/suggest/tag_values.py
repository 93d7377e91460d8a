"""An event's tags: first each tag is weighed alone, then whole sets that go together."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from heapq import nlargest
from math import exp, log, log1p

import numpy as np

from nightdesk.core.codebook import Field
from nightdesk.core.codebook.countries import country_name
from nightdesk.core.codebook.kinds.tags import TagsKind
from nightdesk.core.suggest.drafts import Candidate, Draft
from nightdesk.core.suggest.headlines import TagSet, shipped_tagger
from nightdesk.core.suggest.reader import Reader
from nightdesk.core.suggest.weighing import Design, Rivals, Weigher, log_odds, terms_of, yes_or_no

Votes = Mapping[TagSet, float]

# Neither head has a weight for any one tag, so both serve tags that a team makes up later.
HAS_TAG = Design({"bias": -3, "close": 1.5, "named": 1.5, "precedents share": 4}, 2)
IS_SET = Design({"bias": 1, "fit": 3}, 3)
COUNTER_TAG = "Counter protest"
_SETS_WEIGHED = 12
_FOR = "pro|for|support(?:ing| of)?|demand(?:ing)?|defend(?:ing)?"
_AGAINST = "anti|against|oppos(?:e|ed|ing)|end|stop|ban"
_UNWEIGHED = 0.003
"""The chance of a tag that nothing pointed to."""


def tag_candidates(
    drafts: Sequence[Draft], field: Field, path: str, reader: Reader, weigher: Weigher
) -> list[list[Candidate]]:
    """For each draft, the sets of tags that it could have."""
    kind = field.kind
    assert isinstance(kind, TagsKind)
    polls = [_polls(draft, path, kind, weigher) for draft in drafts]
    names = sorted({*kind.known, *(t for p in polls for tags in p["precedents"] for t in tags)})
    if not names:
        return [[] for _ in drafts]
    meanings = reader.embed(names)
    rows = []
    asked: list[Rivals] = []
    for draft, its_polls in zip(drafts, polls, strict=True):
        closeness = dict(zip(names, (meanings @ draft.story.gist).tolist(), strict=True))
        rows.append(_tag_features(draft, path, kind, its_polls, closeness))
        wanted = terms_of((draft.wanted(path) or {}).get(field.name))
        asked += [
            yes_or_no(draft.story, features, tag in wanted if wanted else None)
            for tag, features in rows[-1].items()
        ]
    chances = iter(weigher.chance(f"{path} tag", HAS_TAG, asked))
    return [
        _set_candidates(kind, its_polls, {tag: next(chances) for tag in tags})
        for its_polls, tags in zip(polls, rows, strict=True)
    ]


def _polls(draft: Draft, path: str, kind: TagsKind, weigher: Weigher) -> dict[str, Votes]:
    """What Count Love's headlines and the likest reviewed articles say."""
    headlines = shipped_tagger().votes_on(draft.story.gist)
    precedents = weigher.precedents(draft.story, path)
    return {
        "headlines": {
            tags: share for tags, share in headlines.items() if tags <= kind.known.keys()
        },
        "precedents": {frozenset(tags): share for tags, share in precedents.items()},
    }


def _tag_features(
    draft: Draft, path: str, kind: TagsKind, polls: Mapping[str, Votes], closeness: dict[str, float]
) -> dict[str, dict[str, float]]:
    story = draft.story
    text, title = _plain(" ".join(story.reading.texts)), _plain(story.reading.article.title)
    shares = {name: _by_tag(votes) for name, votes in polls.items()}
    named = Counter({tag: text.count(_topic(tag)) for tag in closeness})
    telling = nlargest(5, draft.anchor.sentences, key=story.told.__getitem__)
    marks = {
        tag: sum(story.mark(f"{path}.{tag}", story.reading.whole(n)) for n in telling)
        / len(telling)
        for tag in closeness
        if story.has_mark(f"{path}.{tag}")
    }
    tags = {
        tag for each in (*shares.values(), marks) for tag, share in each.items() if share > 0.02
    }
    tags.update(nlargest(5, +named, key=closeness.__getitem__))
    tags.update(nlargest(3, closeness, key=closeness.__getitem__))
    country = draft.anchor.place.country if draft.anchor.place else None
    is_abroad = country not in (None, "US")
    rows = {}
    for tag in sorted(tags):
        signs = {name: log_odds(each[tag]) for name, each in shares.items()}
        signs |= {"named": log1p(named[tag]), "close": 4 * closeness[tag]}
        signs |= {"marked": 1, "mark": log_odds(marks[tag])} if tag in marks else {}
        rows[tag] = {
            **signs,
            **{f"{name}, of a {kind.kind_of(tag)}": sign for name, sign in signs.items()},
            **{f"{name} share": each[tag] for name, each in shares.items()},
            **{f"{name} cast": sum(votes.values()) for name, votes in polls.items()},
            kind.kind_of(tag): 1,
            "in title": _topic(tag) in title,
            "side taken": _side_taken(tag, text),
            "is the country": tag == country_name(country or ""),
            "abroad": is_abroad,
            "headlines, abroad": is_abroad * signs["headlines"],
            "foreign tag": (2 * is_abroad - 1) * (tag == "International" or "foreign" in tag),
        }
    return rows


def _set_candidates(
    kind: TagsKind, polls: Mapping[str, Votes], chances: dict[str, float]
) -> list[Candidate]:
    """The sets that the polls name or that the likeliest tags make, if the codebook allows them."""
    composed = [_composed(chances, kind, least) for least in (0.5, 0.3)]
    offered = [*composed, *(tags for votes in polls.values() for tags in votes)]
    fits = {
        tags: sum(2 * log_odds(chances.get(tag, _UNWEIGHED)) for tag in tags)
        for tags in offered
        if not (kind.needs and kind.problems(tuple(tags)))
    }
    best = nlargest(_SETS_WEIGHED, fits, key=fits.__getitem__)
    total = np.logaddexp.reduce([fits[tags] for tags in best])
    without_any = sum(log(1.001 - chance) for chance in chances.values())
    candidates = []
    for tags in best:
        shared = sum(chances.get(tag, 0) for tag in tags)
        features = {name: log_odds(votes.get(tags, 0)) for name, votes in polls.items()} | {
            "bias": 1,
            "fit": (fits[tags] + without_any) / 4,
            "fit among these": log_odds(exp(fits[tags] - total)),
            "overlap": 4 * shared / (len(tags) + sum(chances.values())),
            "composed": tags == composed[0],
            "size": len(tags) / 2,
        }
        candidates.append(Candidate(kind.in_order(sorted(tags)) or None, features))
    return candidates


def _side_taken(tag: str, text: str) -> int:
    """1 if the words say that people are on the tag's side of its topic, -1 if on the other."""
    topic = _topic(tag).split(" ")[0] if tag.startswith(("For ", "Against ")) else ""
    if not topic or topic not in text:
        return 0
    pro, anti = (
        len(re.findall(rf"\b(?:{side})[ -]{re.escape(topic)}", text)) for side in (_FOR, _AGAINST)
    )
    return ((pro > anti) - (anti > pro)) * (1 if tag.startswith("For ") else -1)


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


def _topic(tag: str) -> str:
    """The topic of "For greater gun control" is "gun control"."""
    return _plain(tag).removeprefix("for ").removeprefix("against ").removeprefix("greater ")


def _by_tag(votes: Votes) -> dict[str, float]:
    shares: dict[str, float] = defaultdict(float)
    for tags, share in votes.items():
        for tag in tags:
            shares[tag] = min(1, shares[tag] + share)
    return shares


def _composed(chances: dict[str, float], kind: TagsKind, least: float) -> TagSet:
    """The likely tags, with the likeliest of each kind that the codebook needs."""
    ranked = sorted(chances, key=lambda tag: -chances[tag])
    needed = {next((t for t in ranked if kind.kind_of(t) == need), None) for need in kind.needs}
    tags: list[str] = []
    for tag in ranked:
        if (chances[tag] > least or tag in needed) and not any(kind.opposed(tag, t) for t in tags):
            tags.append(tag)
    return frozenset(tags)
