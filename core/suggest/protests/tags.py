"""A protest's tags: first each tag is weighed alone, then whole sets that go together."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import exp, log, log1p

import numpy as np

from nightdesk.core.codebook.countries import country_name
from nightdesk.core.codebook.kinds.tags import TagsKind
from nightdesk.core.records import Report
from nightdesk.core.suggest.judges import Candidate, Head, log_odds
from nightdesk.core.suggest.passes import Array
from nightdesk.core.suggest.protests.headlines import TagSet, shipped_tagger
from nightdesk.core.suggest.protests.labels import tags_of
from nightdesk.core.suggest.protests.precedents import Precedents
from nightdesk.core.suggest.protests.scenes import Scenes
from nightdesk.core.suggest.protests.story import Story

_SETS_FROM_HEADLINES = 20
_SETS_WEIGHED = 12
_TITLE_SHARE = 0.3


def _usual_tags(reports: Sequence[Report]) -> TagSet:
    counts = Counter(filter(None, (tags_of(report.values) for report in reports)))
    return max(counts, key=counts.__getitem__, default=frozenset())


def _has_tag(tag: str, reports: Sequence[Report]) -> bool | None:
    return tag in tags if (tags := _usual_tags(reports)) else None


def _has_set(wanted: TagSet, reports: Sequence[Report]) -> bool | None:
    return wanted == tags if (tags := _usual_tags(reports)) else None


HAS_TAG = Head("tag", _has_tag, c=1.0, trees=100)
HAS_SET = Head("tag set", _has_set, c=0.5)


@dataclass(frozen=True, eq=False)
class Leads:
    """What points to each set of tags, before any head has a say."""

    headlines: dict[TagSet, float]
    votes: dict[TagSet, float]
    likeness: dict[TagSet, float]
    """That of the nearest precedent with the set."""
    precedents: Precedents


def gist_of(story: Story, scenes: Scenes) -> Array:
    """The article's meaning, with most weight on its title and its protests."""
    reading = story.reading
    weights = np.array([0.3 + scenes[number] for number in range(len(reading.sentences))])
    gist = weights @ reading.embeddings / weights.sum() + _TITLE_SHARE * reading.title_embedding
    return np.asarray(gist / np.linalg.norm(gist))


def leads_for(gist: Array, precedents: Precedents) -> Leads:
    tagger = shipped_tagger()
    chances = np.exp(tagger.log_chances(gist))
    headlines = {tagger.sets[n]: chances[n] for n in np.argsort(-chances)[:_SETS_FROM_HEADLINES]}
    votes: dict[TagSet, float] = defaultdict(float)
    likeness: dict[TagSet, float] = {}
    for precedent, like in precedents.nearest(gist):
        for tags in precedent.sets:
            votes[tags] += exp((like - 0.6) / 0.05) / len(precedent.sets)
            likeness.setdefault(tags, like)
    total = 1 + sum(votes.values())  # far precedents leave most of the vote uncast
    return Leads(headlines, {tags: v / total for tags, v in votes.items()}, likeness, precedents)


def tag_candidates(
    story: Story,
    gist: Array,
    country: str | None,
    leads: Leads,
    kind: TagsKind,
    meanings: dict[str, Array],
) -> list[Candidate[str]]:
    text = " ".join(story.texts).lower().replace("’", "'")
    title = story.reading.article.title.lower().replace("’", "'")
    headlines, votes = _by_tag(leads.headlines), _by_tag(leads.votes)
    closeness = {tag: float(meaning @ gist) for tag, meaning in meanings.items()}
    named = {tag: text.count(subject) for tag in meanings if (subject := _subject(tag)) in text}
    tags = {
        *(tag for tag, chance in headlines.items() if chance > 0.01),
        *(tag for tag, share in votes.items() if share > 0.005),
        *sorted(named, key=lambda tag: -closeness[tag])[:5],
        *sorted(closeness, key=lambda tag: -closeness[tag])[:3],
    }
    is_abroad = country not in (None, "US")
    candidates = []
    for tag in sorted(tags & meanings.keys()):
        likeness = max((like for s, like in leads.likeness.items() if tag in s), default=0.3)
        common = {
            "headlines": log_odds(headlines[tag]),
            "votes": log_odds(votes[tag]),
            "named": log1p(named.get(tag, 0)),
            "close": 4 * closeness[tag],
        }
        features = common | {f"{kind.kind_of(tag)} {name}": v for name, v in common.items()}
        features |= {
            kind.kind_of(tag): 1,
            "headlines' share": headlines[tag],
            "votes' share": votes[tag],
            "votes cast": sum(leads.votes.values()),
            "likeness": 4 * likeness - 2,
            "likeness, behind": 4 * (likeness - max(leads.likeness.values(), default=0.3)),
            "in title": _subject(tag) in title,
            "uses": log1p(leads.precedents.tag_uses[tag]) / 2,
            "is the country": bool(country) and tag == country_name(country or ""),
            "abroad": is_abroad,
            "headlines, abroad": is_abroad * common["headlines"],
            "foreign tag": (2 * is_abroad - 1) * (tag == "International" or "foreign" in tag),
        }
        candidates.append(Candidate(tag, features))
    return candidates


def _subject(tag: str) -> str:
    return tag.lower().removeprefix("for ").removeprefix("against ").removeprefix("greater ")


def _by_tag(weights: dict[TagSet, float]) -> dict[str, float]:
    totals: dict[str, float] = defaultdict(float)
    for tags, weight in weights.items():
        for tag in tags:
            totals[tag] = min(1, totals[tag] + weight)
    return totals


def set_candidates(
    chances: dict[str, float], leads: Leads, kind: TagsKind
) -> list[Candidate[TagSet]]:
    def fit(tags: Iterable[str]) -> float:
        return sum(3 * log_odds(chances.get(tag, 0.003)) for tag in tags)

    composed = [_composed(chances, kind, least) for least in (0.5, 0.3)]
    offered = dict.fromkeys([*composed, *leads.headlines, *leads.votes])
    allowed = [tags for tags in offered if tags and not kind.problems(tuple(tags))]
    best = sorted(allowed, key=fit, reverse=True)[:_SETS_WEIGHED]
    total = np.logaddexp.reduce([fit(tags) for tags in best])
    none = sum(log(1.001 - chance) for chance in chances.values())
    expected = sum(chances.values())
    return [
        Candidate(
            tags,
            {
                "fit": (fit(tags) + none) / 4,
                "fit, behind": log_odds(exp(fit(tags) - total)),
                "overlap": 4 * sum(chances.get(t, 0) for t in tags) / (len(tags) + expected),
                "headlines": log_odds(leads.headlines.get(tags, 0)),
                "votes": log_odds(leads.votes.get(tags, 0)),
                "likeness": 4 * leads.likeness.get(tags, 0.3) - 2,
                "uses": log1p(leads.precedents.uses[tags]) / 2,
                "composed": tags == composed[0],
                "size": len(tags) / 2,
            },
        )
        for tags in best
    ]


def _composed(chances: dict[str, float], kind: TagsKind, least: float) -> TagSet:
    """The likely tags, with the likeliest of each kind that the codebook needs."""
    ranked = sorted(chances, key=lambda tag: -chances[tag])
    needed = {next((t for t in ranked if kind.kind_of(t) == need), None) for need in kind.needs}
    tags: list[str] = []
    for tag in ranked:
        if (chances[tag] > least or tag in needed) and not any(kind.opposed(tag, t) for t in tags):
            tags.append(tag)
    return frozenset(tags)
