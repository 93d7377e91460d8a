"""A logistic head, which can be refitted on a few reviews without forgetting."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nightdesk.core.records import Record
from nightdesk.core.suggest.passes import Array

Features = Mapping[str, float]
"""Named measurements of about unit size. A missing one is 0."""
Label = bool | str


class Linear(Record, frozen=True):
    features: tuple[str, ...]
    classes: tuple[Label, ...]
    weights: np.ndarray
    """A row a class. The columns are the features, then the vector, then a constant."""
    stiffness: np.ndarray
    """How much evidence stands behind each weight, and so how hard a refit finds it to move."""

    def chances(self, rows: Sequence[Features], vectors: Array | None = None) -> Array:
        """For each row, the probability of each of `classes`."""
        if not rows:
            return np.zeros((0, len(self.classes)))
        return _softmax(_design(rows, self.features, vectors) @ self.weights.T)

    def chance(
        self, rows: Sequence[Features], vectors: Array | None = None, of: Label = True
    ) -> Array:
        """For each row, the probability of one class."""
        if of not in self.classes:
            return np.zeros(len(rows))
        return self.chances(rows, vectors)[:, self.classes.index(of)]


def fit_linear(
    rows: Sequence[Features],
    labels: Sequence[Label],
    vectors: Array | None = None,
    *,
    c: float = 1.0,
    prior: Linear | None = None,
) -> Linear:
    """Logistic regression with scikit-learn's `C`, or a Bayesian update of `prior`."""
    if not rows:
        return prior or Linear((), (False,), np.zeros((1, 1)), np.ones((1, 1)))
    if prior and len(prior.classes) < 2:
        prior = None
    known = prior.features if prior else ()
    features = tuple(dict.fromkeys([*known, *sorted({name for row in rows for name in row})]))
    labels = np.asarray(labels).tolist()
    classes = tuple(dict.fromkeys([*(prior.classes if prior else ()), *sorted(set(labels))]))
    design = _design(rows, features, vectors)
    targets = np.array([classes.index(label) for label in labels])
    # With two classes scikit-learn fits one row, which is the difference of the two here.
    stiffness = np.full((len(classes), design.shape[1]), (2 if len(classes) == 2 else 1) / c)
    weights = np.zeros_like(stiffness)
    if prior:
        columns = np.r_[: len(known), len(features) : design.shape[1]]
        weights[: len(prior.classes), columns] = prior.weights
        stiffness[: len(prior.classes), columns] = prior.stiffness
        weights[len(prior.classes) :, -1] = prior.weights[:, -1].min()
        weights = _updated(weights, stiffness, design, targets)
    elif len(classes) > 1:
        weights = _fitted(design, targets, c)
    chances = _softmax(design @ weights.T)
    curvature = (chances * (1 - chances)).T @ design**2 * (2 if len(classes) == 2 else 1)
    return Linear(
        features, classes, weights.astype(np.float32), (stiffness + curvature).astype(np.float32)
    )


def feature_table(rows: Sequence[Features], features: Sequence[str]) -> Array:
    columns = {name: column for column, name in enumerate(features)}
    table = np.zeros((len(rows), len(features)), dtype=np.float32)
    for number, row in enumerate(rows):
        for name, value in row.items():
            if name in columns:
                table[number, columns[name]] = value
    return table


def _design(rows: Sequence[Features], features: Sequence[str], vectors: Array | None) -> Array:
    parts = [feature_table(rows, features), vectors, np.ones((len(rows), 1))]
    return np.hstack([part for part in parts if part is not None], dtype=np.float64)


def _fitted(design: Array, targets: Array, c: float) -> Array:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(C=c, max_iter=1000).fit(design, targets)
    weights: Array = model.coef_
    weights[:, -1] += model.intercept_
    return np.vstack([-weights, weights]) / 2 if len(weights) == 1 else weights


def _updated(start: Array, stiffness: Array, design: Array, targets: Array) -> Array:
    """scikit-learn can only pull weights towards zero; these are pulled towards `start`."""
    from scipy.optimize import minimize

    wanted = np.eye(len(start))[targets]
    give = stiffness**-0.5

    def loss_and_slope(moves: Array) -> tuple[Any, Array]:
        chances = _softmax(design @ (start + give * moves.reshape(start.shape)).T)
        loss = moves @ moves / 2 - np.log((chances * wanted).sum(axis=1) + 1e-12).sum()
        return loss, moves + (give * ((chances - wanted).T @ design)).ravel()

    best = minimize(loss_and_slope, np.zeros(start.size), jac=True, method="L-BFGS-B")
    return np.asarray(start + give * best.x.reshape(start.shape))


def _softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
