"""A yes-or-no head of boosted trees, for features that matter only in combination."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nightdesk.core.records import Record
from nightdesk.core.suggest.linear import Features, feature_table
from nightdesk.core.suggest.passes import Array

_LEAF_DAMPING = 1.0
_ROWS_AT_ONCE = 1024


class Trees(Record, frozen=True):
    """Each tree is full to `depth`, and laid out as a heap: node n leads to 2n+1 and 2n+2."""

    features: tuple[str, ...]
    rows_seen: int
    bias: float
    columns: np.ndarray
    thresholds: np.ndarray
    leaves: np.ndarray

    def chance(self, rows: Sequence[Features]) -> Array:
        return _sigmoid(self.log_odds(feature_table(rows, self.features)))

    def log_odds(self, table: Array) -> Array:
        trees, forks = np.arange(len(self.leaves)), self.columns.shape[1]
        totals = np.full(len(table), self.bias)
        for start in range(0, len(table) if len(trees) else 0, _ROWS_AT_ONCE):
            part = table[start : start + _ROWS_AT_ONCE]
            nodes = np.zeros((len(part), len(trees)), dtype=np.intp)
            for _ in range(forks.bit_length()):
                values = np.take_along_axis(part, self.columns[trees, nodes], axis=1)
                nodes = 2 * nodes + 1 + (values > self.thresholds[trees, nodes])
            totals[start : start + len(part)] += self.leaves[trees, nodes - forks].sum(axis=1)
        return totals


def fit_trees(
    rows: Sequence[Features],
    labels: Sequence[bool],
    *,
    trees: int = 200,
    depth: int = 3,
    rate: float = 0.05,
    min_leaf: int = 10,
    prior: Trees | None = None,
) -> Trees:
    """Gradient boosting. A `prior` keeps its trees, and gains more in step with the new rows."""
    from sklearn.tree import DecisionTreeRegressor

    wanted = np.array(labels, dtype=float)
    if prior is None:
        bias = float(np.log((wanted.sum() + 0.5) / ((1 - wanted).sum() + 0.5)))
        forks = np.zeros((0, 2**depth - 1), dtype=np.int16)
        prior = Trees((), 0, bias, forks, forks.astype(np.float32), np.zeros((0, 2**depth)))
    features = tuple(dict.fromkeys([*prior.features, *sorted({n for row in rows for n in row})]))
    if not rows or not features:
        return prior
    table = feature_table(rows, features)
    log_odds = prior.log_odds(table)
    depth = prior.columns.shape[1].bit_length()
    random = np.random.RandomState(0)
    grown = [(prior.columns, prior.thresholds, prior.leaves)]
    for _ in range(round(trees * len(rows) / (len(rows) + prior.rows_seen))):
        chances = _sigmoid(log_odds)
        drawn = random.permutation(len(rows))[: max(1, len(rows) * 4 // 5)]
        slopes, curvatures = (wanted - chances)[drawn], (chances * (1 - chances))[drawn]
        tree = DecisionTreeRegressor(
            max_depth=depth, min_samples_leaf=min_leaf, max_features=0.3, random_state=random
        ).fit(table[drawn], slopes)
        landed = tree.apply(table)
        pulls, weights = (
            np.bincount(landed[drawn], each, tree.tree_.node_count) for each in (slopes, curvatures)
        )
        steps = rate * pulls / (weights + _LEAF_DAMPING)
        log_odds += steps[landed]
        grown.append(_as_heap(tree.tree_, steps, depth))
    columns, thresholds, leaves = map(np.vstack, zip(*grown, strict=True))
    return Trees(
        features,
        prior.rows_seen + len(rows),
        prior.bias,
        columns.astype(np.int16),
        thresholds.astype(np.float32),
        leaves.astype(np.float32),
    )


def _as_heap(tree: Any, steps: Array, depth: int) -> tuple[Array, Array, Array]:
    """A leaf that comes early is repeated below itself."""
    nodes = [0]
    for fork in range(2**depth - 1):
        node = nodes[fork]
        left, right = tree.children_left[node], tree.children_right[node]
        nodes += [node, node] if left < 0 else [left, right]
    forks, leaves = nodes[: 2**depth - 1], nodes[2**depth - 1 :]
    return tree.feature[forks].clip(min=0), tree.threshold[forks], steps[leaves]


def _sigmoid(log_odds: Array) -> Array:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
