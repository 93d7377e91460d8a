"""Every decision goes to a judge, so that fitting and suggesting walk through the same steps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

import numpy as np

from nightdesk.core.records import Report
from nightdesk.core.suggest.heads import Heads
from nightdesk.core.suggest.linear import Features, Linear, fit_linear
from nightdesk.core.suggest.passes import Array
from nightdesk.core.suggest.reading import Reading
from nightdesk.core.suggest.trees import Trees, fit_trees

Option = TypeVar("Option")
_FOLDS = 5
_COPY_LIKENESS = 0.95
_MOST_ROWS = 20_000
"""A head learns from the latest ones, so that years of reviews refit as fast as a month's."""


@dataclass(frozen=True, eq=False)
class Candidate(Generic[Option]):
    option: Option
    features: Features
    vector: Array | None = None


@dataclass(frozen=True)
class Head(Generic[Option]):
    """A yes-or-no question about each of an article's candidates."""

    name: str
    truth: Callable[[Option, Sequence[Report]], bool | None]
    """The answer that the article's reports give; None if they do not say."""
    c: float
    trees: int = 0
    """If any, boosted trees vote beside the linear head."""


class Judge(Protocol):
    def weigh(
        self, head: Head[Option], articles: Sequence[Sequence[Candidate[Option]]]
    ) -> list[dict[Option, float]]:
        """For each article, the chance of each of its options."""


@dataclass(frozen=True)
class Fitted:
    heads: Heads

    def weigh(
        self, head: Head[Option], articles: Sequence[Sequence[Candidate[Option]]]
    ) -> list[dict[Option, float]]:
        candidates = [candidate for each in articles for candidate in each]
        linear, trees = self.heads.linear[head.name], self.heads.trees.get(head.name)
        return _by_article(articles, _chances(linear, trees, candidates))


@dataclass(frozen=True)
class Learner:
    """Fits each head as it is asked, and answers for each article as if it had not seen it."""

    reports: Sequence[Sequence[Report]]
    folds: Sequence[int]
    prior: Heads
    linear: dict[str, Linear] = field(default_factory=dict)
    trees: dict[str, Trees] = field(default_factory=dict)

    def weigh(
        self, head: Head[Option], articles: Sequence[Sequence[Candidate[Option]]]
    ) -> list[dict[Option, float]]:
        candidates = [candidate for each in articles for candidate in each]
        folds = np.repeat(self.folds, [len(each) for each in articles])
        lessons = [
            (candidate, truth, fold)
            for each, reports, fold in zip(articles, self.reports, self.folds, strict=True)
            for candidate in each
            if (truth := head.truth(candidate.option, reports)) is not None
        ][-_MOST_ROWS:]
        chances = np.zeros(len(candidates))
        for held_out in np.unique(folds):
            fitted = self._fit(head, [(c, truth) for c, truth, fold in lessons if fold != held_out])
            unseen = np.flatnonzero(folds == held_out)
            chances[unseen] = _chances(*fitted, [candidates[number] for number in unseen])
        self.linear[head.name], trees = self._fit(head, [lesson[:2] for lesson in lessons])
        if trees:
            self.trees[head.name] = trees
        return _by_article(articles, chances)

    def _fit(
        self, head: Head[Option], lessons: Sequence[tuple[Candidate[Option], bool]]
    ) -> tuple[Linear, Trees | None]:
        candidates, truths = [each for each, _ in lessons], [truth for _, truth in lessons]
        rows = [candidate.features for candidate in candidates]
        prior = self.prior.linear.get(head.name)
        linear = fit_linear(rows, truths, _vectors(candidates), c=head.c, prior=prior)
        if not head.trees:
            return linear, None
        return linear, fit_trees(
            rows,
            truths,
            trees=head.trees,
            rate=8 / head.trees,
            prior=self.prior.trees.get(head.name),
        )


def folds_of(readings: Sequence[Reading]) -> list[int]:
    """A fold for each article. A copy, or a rewrite, goes with the first of its kind."""
    gists = np.array([reading.embeddings.sum(axis=0) for reading in readings])
    gists /= np.linalg.norm(gists, axis=1, keepdims=True)
    folds: list[int] = []
    for number, gist in enumerate(gists):
        copies = np.flatnonzero(gists[:number] @ gist > _COPY_LIKENESS)
        folds.append(folds[copies[0]] if len(copies) else number % _FOLDS)
    return folds


def ranked(chances: Mapping[Option, float]) -> list[Option]:
    return sorted(chances, key=lambda option: -chances[option])


def log_odds(chance: float) -> float:
    """One head's chance as another's feature, scaled to about unit size."""
    return float(np.log((chance + 1e-3) / (1 - chance + 1e-3))) / 3


def _chances(linear: Linear, trees: Trees | None, candidates: Sequence[Candidate[Option]]) -> Array:
    rows = [candidate.features for candidate in candidates]
    if len(linear.classes) == 1:  # it has seen one answer only, or none
        return np.full(len(rows), 0.75 if linear.classes[0] else 0.05)
    chances = linear.chance(rows, _vectors(candidates))
    return (chances + trees.chance(rows)) / 2 if trees else chances


def _vectors(candidates: Sequence[Candidate[Option]]) -> Array | None:
    vectors = [each.vector for each in candidates if each.vector is not None]
    return np.array(vectors) if vectors else None


def _by_article(
    articles: Sequence[Sequence[Candidate[Option]]], chances: Array
) -> list[dict[Option, float]]:
    remaining = iter(chances.tolist())
    return [{candidate.option: next(remaining) for candidate in each} for each in articles]
