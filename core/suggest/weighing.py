"""Puts questions to the heads. Fitting and suggesting take the same path, with another weigher."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import log

import numpy as np

from nightdesk.core.suggest.heads import Heads, Precedents
from nightdesk.core.suggest.passes import Array
from nightdesk.core.suggest.ranking import Features, Head, Table, refitted, unfitted_head
from nightdesk.core.suggest.story import Story

_NEIGHBOURS = 12
_MOST_PRECEDENTS = 3000


@dataclass(frozen=True)
class Design:
    """How a head is fitted."""

    first_day: Features
    """The weights that it has until it is fitted, as in a team's own codebook."""
    stiffness: float = 3.0
    trees: int = 0


@dataclass(frozen=True)
class Rivals:
    """One question to a head: the features of each candidate."""

    story: Story
    candidates: Sequence[Features]
    right: Sequence[bool] | None = None
    """Which of them the review agrees with. None if there is no review, or it cannot say."""


def yes_or_no(story: Story, features: Features, right: bool | None) -> Rivals:
    row = {"bias": 1, "fiction": story.is_fiction and story.reports is not None, **features}
    return Rivals(story, [row], None if right is None else [right])


@dataclass
class Weigher:
    """Answers with fitted heads."""

    heads: Heads

    def weigh(self, name: str, design: Design, asked: Sequence[Rivals]) -> list[list[float]]:
        """For each question, the chance of each candidate."""
        head = self.heads.by_name.get(name) or unfitted_head(design.first_day, design.stiffness)
        table = Table.of([each.candidates for each in asked], head.features)
        if not len(table.questions):
            return [[] for _ in asked]
        chances = iter(self._chances(name, design, head, table, asked).tolist())
        return [[next(chances) for _ in each.candidates] for each in asked]

    def chance(self, name: str, design: Design, asked: Sequence[Rivals]) -> list[float]:
        """For each yes-or-no question, the chance of yes."""
        return [chances[0] for chances in self.weigh(name, design, asked)]

    def _chances(
        self, name: str, design: Design, head: Head, table: Table, asked: Sequence[Rivals]
    ) -> Array:
        return head.chances(table)

    def threshold(self, name: str, found: float | None, default: float) -> float:
        """`found` is what the reviews at hand suggest, which matters only when fitting."""
        return self.heads.thresholds.get(name, default)

    def precedents(
        self, story: Story, field: str, within_days: int | None = None
    ) -> dict[tuple[str, ...], float]:
        """The options or tags that the likest reviewed articles were given, with their votes."""
        known = self._precedents()
        if known is None:
            return {}
        likeness = np.where(self._may_consult(story), known.gists @ story.gist, -1)
        if within_days is not None:
            likeness[(abs(known.days - _day(story)) > within_days) | (known.days == 0)] = -1
        votes: dict[tuple[str, ...], float] = defaultdict(float)
        rows = [row for row in np.argsort(-likeness)[:_NEIGHBOURS] if field in known.terms[row]]
        weights = np.exp(12 * (likeness[rows] - 0.5))
        for row, weight in zip(rows, weights / (1 + weights.sum()), strict=True):
            votes[known.terms[row][field]] += float(weight)
        return dict(votes)

    def _precedents(self) -> Precedents | None:
        return self.heads.precedents

    def _may_consult(self, story: Story) -> Array | bool:
        return True


@dataclass
class Fitter(Weigher):
    """Fits each head as it is asked, starting from `heads`.

    It answers for each story with a head that was fitted without that story's fold. So every
    later head, and the calibration, learns from chances that are as fallible as they will be.
    """

    folds: Mapping[Story, int]
    fitted: dict[str, Head] = field(default_factory=dict)
    thresholds: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        known, stories = self.heads.precedents, [story for story in self.folds if story.reports]
        gists = [*(known.gists if known else ()), *(story.gist for story in stories)]
        terms = [*(known.terms if known else ()), *map(_terms, stories)]
        folds = [-1] * (len(gists) - len(stories)) + [self.folds[story] for story in stories]
        days = [*(known.days if known else ()), *map(_day, stories)]
        latest = slice(-_MOST_PRECEDENTS, None)
        self._folds = np.array(folds[latest])
        self._known = (
            Precedents(np.array(gists[latest]), tuple(terms[latest]), np.array(days[latest]))
            if gists
            else None
        )

    def result(self) -> Heads:
        known = self._known
        return Heads(
            self.heads.by_name | self.fitted,
            self.heads.thresholds | self.thresholds,
            known and Precedents(known.gists.astype(np.float16), known.terms, known.days),
        )

    def threshold(self, name: str, found: float | None, default: float) -> float:
        if found is not None:
            self.thresholds[name] = found
        return (self.heads.thresholds | self.thresholds).get(name, default)

    def _chances(
        self, name: str, design: Design, head: Head, table: Table, asked: Sequence[Rivals]
    ) -> Array:
        right = np.array([r for q in asked for r in q.right or [False] * len(q.candidates)])
        is_known = np.array([each.right is not None for each in asked])[table.questions]
        folds = np.array([self.folds[each.story] for each in asked])[table.questions]

        def fitted_on(rows: Array) -> Head:
            return refitted(head, table.only(rows), right[rows], design.stiffness, design.trees)

        self.fitted[name] = fitted_on(is_known)
        chances = np.zeros(len(right))
        for fold in np.unique(folds):
            held = folds == fold
            chances[held] = fitted_on(is_known & ~held).chances(table.only(held))
        return chances

    def _precedents(self) -> Precedents | None:
        return self._known

    def _may_consult(self, story: Story) -> Array | bool:
        return np.asarray(self._folds != self.folds[story])


def _day(story: Story) -> int:
    return story.today.toordinal() if story.today else 0


def _terms(story: Story) -> dict[str, tuple[str, ...]]:
    """The options and tags of the review's first event. Nothing that could name a person."""
    values = story.reports[0].values if story.reports else {}
    return {
        each.name: tuple(sorted(terms_of(values.get(each.name))))
        for each in story.codebook.fields
        if each.kind.options or each.kind.is_list
    }


def terms_of(value: object) -> list[str]:
    """The names of the options or tags in a value. A flag's is "yes"."""
    if isinstance(value, tuple):
        return [term for term in value if isinstance(term, str)]
    return ["yes"] if value is True else [value] if isinstance(value, str) else []


def log_odds(chance: float) -> float:
    """Scaled to lie between about -3 and 3."""
    return log((chance + 2e-3) / (1.002 - min(chance, 1))) / 2


def strongest(rows: Iterable[Features], prefix: str = "") -> dict[str, float]:
    """Each feature's greatest value."""
    best: dict[str, float] = {}
    for row in rows:
        for name, value in row.items():
            if value > best.get(name, -np.inf):
                best[name] = value
    return {prefix + name: value for name, value in best.items()} if prefix else best
