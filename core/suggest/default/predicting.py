"""Puts questions to the heads.

Suggesting and fitting take the same path through the engine: one with a `Predictor`, and the other
with a `CrossFitter`.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import log

import numpy as np

from nightdesk.core.suggest.default.heads import (
    Features,
    FeatureTable,
    Head,
    Heads,
    NeighbourIndex,
    refitted,
    unfitted_head,
)
from nightdesk.core.suggest.mentions.analysis import Analysis
from nightdesk.core.suggest.reading.pretrained import Array

_NEIGHBOURS = 12
_MOST_INDEXED = 3000


@dataclass(frozen=True)
class HeadConfig:
    """How a head is fitted."""

    initial_weights: Features
    """The weights that it has until it is fitted, as in a team's own codebook."""
    stiffness: float = 3.0
    trees: int = 0


@dataclass(frozen=True)
class HeadInput:
    """One question to a head: the features of each candidate."""

    analysis: Analysis
    candidates: Sequence[Features]
    right: Sequence[bool] | None = None
    """Which of them the review agrees with. None if there is no review, or it cannot say."""


def yes_or_no(analysis: Analysis, features: Features, right: bool | None) -> HeadInput:
    row = {"bias": 1, "fiction": analysis.is_fiction and analysis.reports is not None, **features}
    return HeadInput(analysis, [row], None if right is None else [right])


@dataclass
class Predictor:
    """Answers with fitted heads."""

    heads: Heads

    def predict(
        self, name: str, config: HeadConfig, asked: Sequence[HeadInput]
    ) -> list[list[float]]:
        """For each question, the chance of each candidate."""
        head = self.heads.by_name.get(name) or unfitted_head(
            config.initial_weights, config.stiffness
        )
        table = FeatureTable.of([each.candidates for each in asked], head.features)
        if not len(table.questions):
            return [[] for _ in asked]
        chances = iter(self._chances(name, config, head, table, asked).tolist())
        return [[next(chances) for _ in each.candidates] for each in asked]

    def predict_yes(self, name: str, config: HeadConfig, asked: Sequence[HeadInput]) -> list[float]:
        """For each yes-or-no question, the chance of yes."""
        return [chances[0] for chances in self.predict(name, config, asked)]

    def _chances(
        self,
        name: str,
        config: HeadConfig,
        head: Head,
        table: FeatureTable,
        asked: Sequence[HeadInput],
    ) -> Array:
        return head.chances(table)

    def threshold(self, name: str, found: float | None, default: float) -> float:
        """`found` is what the reviews at hand suggest, which matters only when fitting."""
        return self.heads.thresholds.get(name, default)

    def neighbour_votes(
        self, analysis: Analysis, field: str, within_days: int | None = None
    ) -> dict[tuple[str, ...], float]:
        """The options or tags that the likest reviewed articles were given, with their votes."""
        known = self._neighbours()
        if known is None:
            return {}
        likeness = np.where(self._may_consult(analysis), known.embeddings @ analysis.embedding, -1)
        if within_days is not None:
            likeness[(abs(known.days - _day(analysis)) > within_days) | (known.days == 0)] = -1
        votes: dict[tuple[str, ...], float] = defaultdict(float)
        rows = [row for row in np.argsort(-likeness)[:_NEIGHBOURS] if field in known.terms[row]]
        weights = np.exp(12 * (likeness[rows] - 0.5))
        for row, weight in zip(rows, weights / (1 + weights.sum()), strict=True):
            votes[known.terms[row][field]] += float(weight)
        return dict(votes)

    def _neighbours(self) -> NeighbourIndex | None:
        return self.heads.neighbours

    def _may_consult(self, analysis: Analysis) -> Array | bool:
        return True


@dataclass
class CrossFitter(Predictor):
    """Fits each head as it is asked, starting from `heads`.

    It answers for each article with a head that was fitted without that article's fold. So every
    later head, and the calibration, learns from chances that are as fallible as they will be.
    """

    folds: Mapping[Analysis, int]
    fitted: dict[str, Head] = field(default_factory=dict)
    thresholds: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        known, new = self.heads.neighbours, [each for each in self.folds if each.reports]
        embeddings = [*(known.embeddings if known else ()), *(each.embedding for each in new)]
        terms = [*(known.terms if known else ()), *map(_terms, new)]
        folds = [-1] * (len(embeddings) - len(new)) + [self.folds[each] for each in new]
        days = [*(known.days if known else ()), *map(_day, new)]
        latest = slice(-_MOST_INDEXED, None)
        self._folds = np.array(folds[latest])
        self._known = (
            NeighbourIndex(
                np.array(embeddings[latest]), tuple(terms[latest]), np.array(days[latest])
            )
            if embeddings
            else None
        )

    def result(self) -> Heads:
        known = self._known
        return Heads(
            self.heads.by_name | self.fitted,
            self.heads.thresholds | self.thresholds,
            known and NeighbourIndex(known.embeddings.astype(np.float16), known.terms, known.days),
        )

    def threshold(self, name: str, found: float | None, default: float) -> float:
        if found is not None:
            self.thresholds[name] = found
        return (self.heads.thresholds | self.thresholds).get(name, default)

    def _chances(
        self,
        name: str,
        config: HeadConfig,
        head: Head,
        table: FeatureTable,
        asked: Sequence[HeadInput],
    ) -> Array:
        right = np.array([r for q in asked for r in q.right or [False] * len(q.candidates)])
        is_known = np.array([each.right is not None for each in asked])[table.questions]
        folds = np.array([self.folds[each.analysis] for each in asked])[table.questions]

        def fitted_on(rows: Array) -> Head:
            return refitted(head, table.only(rows), right[rows], config.stiffness, config.trees)

        self.fitted[name] = fitted_on(is_known)
        chances = np.zeros(len(right))
        for fold in np.unique(folds):
            held = folds == fold
            chances[held] = fitted_on(is_known & ~held).chances(table.only(held))
        return chances

    def _neighbours(self) -> NeighbourIndex | None:
        return self._known

    def _may_consult(self, analysis: Analysis) -> Array | bool:
        return np.asarray(self._folds != self.folds[analysis])


def _day(analysis: Analysis) -> int:
    return analysis.today.toordinal() if analysis.today else 0


def _terms(analysis: Analysis) -> dict[str, tuple[str, ...]]:
    """The options and tags of the review's first event. Nothing that could name a person."""
    values = analysis.reports[0].values if analysis.reports else {}
    return {
        each.name: tuple(sorted(terms_of(values.get(each.name))))
        for each in analysis.codebook.fields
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
