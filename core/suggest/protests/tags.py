"""A protest's tags: first each tag is weighed alone, then whole sets that go together."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nlargest
from math import exp, log, log1p

import numpy as np

from nightdesk.core.codebook.countries import country_name
from nightdesk.core.codebook.kinds.tags import TagsKind
from nightdesk.core.records import Report
from nightdesk.core.suggest.judges import Candidate, Head, log_odds
from nightdesk.core.suggest.protests.headlines import TagSet
from nightdesk.core.suggest.protests.labels import tags_of
from nightdesk.core.suggest.protests.precedents import Precedents, Votes
from nightdesk.core.suggest.protests.story import TITLE, Story

_SETS_WEIGHED = 12
_COUNTER = "Counter protest"
_FOR = "pro|for|support(?:ing| of)?|demand(?:ing)?|defend(?:ing)?"
_AGAINST = "anti|against|oppos(?:e|ed|ing)|end|stop|ban"
_UNWEIGHED = 0.003
"""The chance of a tag that nothing pointed to."""


@dataclass(frozen=True, eq=False)
class Leads:
    """What points to an article's tags, before any head has a say."""

    story: Story
    country: str | None
    polls: dict[str, Votes]
    closeness: dict[str, float]
    """Between the article and the name of every tag that may be used."""
    precedents: Precedents


def _usual_tags(reports: Sequence[Report]) -> TagSet:
    counts = Counter(filter(None, (tags_of(report.values) for report in reports)))
    return max(counts, key=counts.__getitem__, default=frozenset())


def _has_tag(tag: str, reports: Sequence[Report]) -> bool | None:
    return tag in tags if (tags := _usual_tags(reports)) else None


def _has_set(wanted: TagSet, reports: Sequence[Report]) -> bool | None:
    return wanted == tags if (tags := _usual_tags(reports)) else None


# Neither head has a weight for any one tag, so both serve tags that a team makes up later.
HAS_TAG = Head("tag", _has_tag, c=0.5)
HAS_SET = Head("tag set", _has_set, c=0.3)


def tag_candidates(leads: Leads, kind: TagsKind) -> list[Candidate[str]]:
    text, title = (_plain(each) for each in (" ".join(leads.story.texts), leads.story.texts[TITLE]))
    closeness = leads.closeness
    polls = {name: _by_tag(votes) for name, votes in leads.polls.items()}
    named = Counter({tag: text.count(_topic(tag)) for tag in closeness})
    tags = {tag for shares in polls.values() for tag, share in shares.items() if share > 0.01}
    tags.update(nlargest(5, +named, key=closeness.__getitem__))
    tags.update(nlargest(3, closeness, key=closeness.__getitem__))
    is_abroad = leads.country not in (None, "US")
    candidates = []
    for tag in sorted(tags & closeness.keys()):
        signs = {name: log_odds(shares[tag]) for name, shares in polls.items()}
        signs |= {"named": log1p(named[tag]), "close": 4 * closeness[tag]}
        features = {
            **signs,
            **{f"{name}, of a {kind.kind_of(tag)}": sign for name, sign in signs.items()},
            **{f"{name} share": shares[tag] for name, shares in polls.items()},
            **{f"{name} cast": sum(votes.values()) for name, votes in leads.polls.items()},
            kind.kind_of(tag): 1,
            "in title": _topic(tag) in title,
            "side taken": _side_taken(tag, text),
            "uses": log1p(leads.precedents.tag_uses[tag]) / 2,
            "is the country": tag == country_name(leads.country or ""),
            "abroad": is_abroad,
            "headlines, abroad": is_abroad * signs["headlines"],
            "foreign tag": (2 * is_abroad - 1) * (tag == "International" or "foreign" in tag),
        }
        candidates.append(Candidate(tag, features))
    return candidates


def set_candidates(
    leads: Leads, chances: dict[str, float], kind: TagsKind
) -> list[Candidate[TagSet]]:
    """The sets that the polls name or that the likeliest tags make, if the codebook allows them."""
    composed = [_composed(chances, kind, least) for least in (0.5, 0.3)]
    offered = [*composed, *(tags for votes in leads.polls.values() for tags in votes)]
    fits = {
        tags: sum(_logit(chances.get(tag, _UNWEIGHED)) for tag in tags)
        for tags in offered
        if tags and tags <= leads.closeness.keys() and not kind.problems(tuple(tags))
    }
    best = nlargest(_SETS_WEIGHED, fits, key=fits.__getitem__)
    total = np.logaddexp.reduce([fits[tags] for tags in best])
    without_any = sum(log(1.001 - chance) for chance in chances.values())
    candidates = []
    for tags in best:
        shared = sum(chances.get(tag, 0) for tag in tags)
        features = {name: log_odds(votes.get(tags, 0)) for name, votes in leads.polls.items()} | {
            "fit": (fits[tags] + without_any) / 4,
            "fit among these": log_odds(exp(fits[tags] - total)),
            "overlap": 4 * shared / (len(tags) + sum(chances.values())),
            "uses": log1p(leads.precedents.uses[tags]) / 2,
            "composed": tags == composed[0],
            "size": len(tags) / 2,
        }
        candidates.append(Candidate(tags, features))
    return candidates


def countered(chances: Votes, kind: TagsKind) -> Votes:
    """The tags of those who turn out against a protest: the other side of its positions."""
    turned: Votes = defaultdict(float)
    for tags, chance in chances.items():
        known = [kind.known[tag] for tag in tags if tag in kind.known]
        sides = [tag.opposite for tag in known if tag.opposite] or [kind.no_position or ""]
        others = [tag.name for tag in known if tag.kind != "position"]
        names = [*sides, *others, _COUNTER]
        turned[frozenset(name for name in names if name in kind.known)] += chance / 2
    return turned


def _side_taken(tag: str, text: str) -> int:
    """1 if the words say that people are on the tag's side of its topic, -1 if on the other."""
    topic = re.escape(_topic(tag).split(" ")[0]) if tag.startswith(("For ", "Against ")) else ""
    if not topic or topic not in text:
        return 0
    pro, anti = (len(re.findall(rf"\b(?:{side})[ -]{topic}", text)) for side in (_FOR, _AGAINST))
    return ((pro > anti) - (anti > pro)) * (1 if tag.startswith("For ") else -1)


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


def _topic(tag: str) -> str:
    """The topic of "For greater gun control" is "gun control"."""
    return _plain(tag).removeprefix("for ").removeprefix("against ").removeprefix("greater ")


def _logit(chance: float) -> float:
    return log((chance + 1e-3) / (1.001 - chance))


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
