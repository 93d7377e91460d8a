"""How reviewed articles were tagged, so that one like them can be tagged alike."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nightdesk.core.records import Report
from nightdesk.core.suggest.asking import STATE_SIZE, Answer
from nightdesk.core.suggest.heads import Heads
from nightdesk.core.suggest.passes import Array
from nightdesk.core.suggest.protests.headlines import TagSet
from nightdesk.core.suggest.protests.labels import tags_of
from nightdesk.core.suggest.protests.scenes import Scenes
from nightdesk.core.suggest.protests.story import Story

MOST_PRECEDENTS = 2000
_VOTERS = 30
_TITLE_SHARE = 0.3
_FADING_DAYS = 14

Votes = dict[TagSet, float]


@dataclass(frozen=True, eq=False)
class Subject:
    """What an article is about, and when."""

    gist: Array
    """Its meaning, with most weight on its title and its protests."""
    cause: Array
    """What the large model takes the protest to be against; zeros if it was not asked."""
    day: int
    """As an ordinal; 0 if unknown."""


@dataclass(frozen=True, eq=False)
class Precedent:
    subject: Subject
    sets: tuple[TagSet, ...]
    """One for each of its reports."""


def subject_of(story: Story, scenes: Scenes, answer: Answer | None) -> Subject:
    reading = story.reading
    weights = np.array([0.3 + scenes[number] for number in range(len(reading.sentences))])
    gist = weights @ reading.embeddings / weights.sum() + _TITLE_SHARE * reading.title_embedding
    cause = answer.state("cause") if answer else np.zeros(STATE_SIZE)
    return Subject(_unit(gist), cause, story.today.toordinal() if story.today else 0)


def precedent_of(subject: Subject, reports: Sequence[Report]) -> Precedent | None:
    sets = tuple(filter(None, (tags_of(report.values) for report in reports)))
    return Precedent(subject, sets) if sets else None


class Precedents:
    def __init__(self, precedents: Sequence[Precedent]) -> None:
        self.all = list(precedents[-MOST_PRECEDENTS:])
        self.uses = Counter(tags for each in self.all for tags in set(each.sets))
        self.tag_uses = Counter(tag for each in self.all for tag in frozenset().union(*each.sets))
        self._gists = np.array([each.subject.gist for each in self.all], dtype=np.float32)
        self._causes = np.array([each.subject.cause for each in self.all], dtype=np.float32)
        self._days = np.array([each.subject.day for each in self.all], dtype=np.int32)
        # The model's states are all much alike until what they share is taken away.
        self._usual_cause = self._causes.sum(axis=0) / max(1, len(self.all))
        self._distinct_causes = _unit(self._causes - self._usual_cause)

    @classmethod
    def stored_in(cls, heads: Heads) -> "Precedents":
        subjects = map(
            Subject, *(heads.arrays.get(name, ()) for name in ("gists", "causes", "days"))
        )
        sets = (tuple(map(frozenset, each)) for each in heads.notes.get("tags", ()))
        return cls(list(map(Precedent, subjects, sets)))

    def stored(self) -> Heads:
        arrays = {
            "gists": self._gists.astype(np.float16),
            "causes": self._causes.astype(np.float16),
        }
        return Heads(
            arrays=arrays | {"days": self._days},
            notes={"tags": [list(map(sorted, each.sets)) for each in self.all]},
        )

    def votes_on(self, subject: Subject) -> dict[str, Votes]:
        """Three polls: of like articles, of those with a like cause, and of the last weeks'."""
        if not self.all:
            return {"like": {}, "cause": {}, "recent": {}}
        likeness = self._gists @ subject.gist
        cause = self._distinct_causes @ _unit(subject.cause - self._usual_cause)
        age = subject.day - self._days
        freshness = (subject.day > 0) * (age >= 0) * np.exp(-abs(age) / _FADING_DAYS)
        return {
            "like": self._poll(np.exp((likeness - 0.6) / 0.05)),
            "cause": self._poll(np.exp((cause - 0.3) / 0.08) * subject.cause.any()),
            "recent": self._poll(np.exp((likeness - 0.45) / 0.08) * freshness),
        }

    def _poll(self, weights: Array) -> Votes:
        """Each set's share. Weights that are all small leave most of the vote uncast."""
        votes: Votes = defaultdict(float)
        voters = np.argsort(-weights)[:_VOTERS]
        for number in voters:
            sets = self.all[number].sets
            for tags in sets:
                votes[tags] += float(weights[number] / (1 + weights[voters].sum()) / len(sets))
        return {tags: share for tags, share in votes.items() if share > 1e-3}


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9))
