"""Heads: the small models that the default engine fits, and the file that holds a codebook's.

A head scores rival candidates against each other, and against "none of them". A yes-or-no question
has one candidate. A head is a conditional logit, averaged with boosted trees where there are
examples enough. Both parts can be refitted on a few reviews without forgetting.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from scipy import sparse

from nightdesk.core.files import replacing
from nightdesk.core.records import Record
from nightdesk.core.suggest import SHIPPED
from nightdesk.core.suggest.model import ModelLoadError
from nightdesk.core.suggest.reading.pretrained import Array, Arrays

Features = Mapping[str, float]
"""Named measurements of about unit size. A missing one is 0.

A head stores its features by name, so renaming one takes a refit of the shipped heads.
"""

_DEPTH = 4
_FORKS = 2**_DEPTH - 1
_RATE = 0.06
_LEAF_DAMPING = 2.0
_FEWEST_FOR_TREES = 200
_ROWS_AT_ONCE = 1024

Fitted = TypeVar("Fitted", bound=Record)

FORMAT = "2"
"""Stands for the release of a codebook with no shipped heads. Raise it when features change."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class FeatureTable:
    """The candidates of many questions, a row each."""

    features: tuple[str, ...]
    values: Any
    """A sparse matrix."""
    questions: Array
    """Which question each row answers, counted from 0."""

    @classmethod
    def of(
        cls, questions: Sequence[Sequence[Features]], known: Sequence[str] = ()
    ) -> "FeatureTable":
        """The `known` features come first, so that a head's weights line up with them."""
        columns = {name: column for column, name in enumerate(known)}
        rows = [row for candidates in questions for row in candidates]
        places = [columns.setdefault(name, len(columns)) for row in rows for name in row]
        numbers = np.array([number for row in rows for number in row.values()], dtype=np.float32)
        starts = np.cumsum([0, *map(len, rows)])
        values = sparse.csr_array((numbers, places, starts), shape=(len(rows), len(columns)))
        values.eliminate_zeros()
        owners = np.repeat(np.arange(len(questions)), [len(each) for each in questions])
        return cls(tuple(columns), values, owners)

    def only(self, rows: Array) -> "FeatureTable":
        return FeatureTable(self.features, self.values[np.flatnonzero(rows)], self.questions[rows])

    def chances(self, scores: Array) -> Array:
        """ "None of them" always scores 0."""
        odds = np.exp(scores.clip(-30, 30))
        return np.asarray(odds / (1 + self.totals(odds)))

    def totals(self, numbers: Array) -> Array:
        """For each row, the sum over its question's rows."""
        return np.bincount(self.questions, numbers)[self.questions]


class Trees(Record, frozen=True):
    """Each tree is full, and laid out as a heap: node n leads to 2n+1 and 2n+2."""

    questions_seen: int
    columns: np.ndarray
    thresholds: np.ndarray
    leaves: np.ndarray

    def scores(self, table: FeatureTable) -> Array:
        trees, totals = np.arange(len(self.leaves)), np.zeros(len(table.questions))
        for start in range(0, len(totals), _ROWS_AT_ONCE):
            part = table.values[start : start + _ROWS_AT_ONCE].toarray()
            nodes = np.zeros((len(part), len(trees)), dtype=np.intp)
            for _ in range(_DEPTH):
                values = np.take_along_axis(part, self.columns[trees, nodes], axis=1)
                nodes = 2 * nodes + 1 + (values > self.thresholds[trees, nodes])
            totals[start : start + len(part)] = self.leaves[trees, nodes - _FORKS].sum(axis=1)
        return totals


class Head(Record, frozen=True):
    """A small fitted model that gives each of a question's candidates its chance."""

    features: tuple[str, ...]
    weights: np.ndarray
    stiffness: np.ndarray
    """How much evidence stands behind each weight, and so how hard a refit finds it to move."""
    trees: Trees | None = None

    def chances(self, table: FeatureTable) -> Array:
        """The table's features must begin with the head's."""
        scores = table.values[:, : len(self.weights)] @ self.weights
        return table.chances((scores + self.trees.scores(table)) / 2 if self.trees else scores)


def unfitted_head(weights: Features, stiffness: float) -> Head:
    numbers = np.array(list(weights.values()), dtype=np.float32)
    return Head(tuple(weights), numbers, np.full(len(numbers), stiffness, dtype=np.float32))


def refitted(prior: Head, table: FeatureTable, right: Array, stiffness: float, trees: int) -> Head:
    """A Bayesian update of the weights; the trees stay, and gain more in step with the new rows.

    Any of a question's `right` rows will do. `stiffness` is for features that `prior` lacks.
    """
    from scipy.optimize import minimize

    if not len(right):
        return prior
    new = (0, len(table.features) - len(prior.features))
    start = np.pad(prior.weights, new).astype(float)
    firmness = np.pad(prior.stiffness, new, constant_values=stiffness).astype(float)
    values = table.values.astype(float)
    give = (firmness + 0.02 * (values**2).sum(axis=0)) ** -0.5  # only speeds the search

    def loss_and_slope(moves: Array) -> tuple[float, Array]:
        moved = give * moves
        loss, slopes = _loss(table, values @ (start + moved), right)
        return loss + moved @ (firmness * moved) / 2, give * (firmness * moved - slopes @ values)

    options = {"maxiter": 200, "ftol": 1e-6}
    best = minimize(loss_and_slope, 0 * start, jac=True, method="L-BFGS-B", options=options)
    weights = start + give * best.x
    chances = table.chances(values @ weights)
    firmness += (chances * (1 - chances)) @ values**2
    grown = _boosted(prior.trees, table, right, trees)
    return Head(table.features, weights.astype(np.float32), firmness.astype(np.float32), grown)


class NeighbourIndex(Record, frozen=True):
    """Reviewed articles with their options and tags, in which to find the nearest neighbours."""

    embeddings: np.ndarray = msgspec.field(name="gists")
    terms: tuple[dict[str, tuple[str, ...]], ...]
    """By field."""
    days: np.ndarray
    """The ordinal of each one's day of publication, or 0."""


class Heads(Record, frozen=True):
    """Everything that was fitted for one codebook."""

    by_name: dict[str, Head] = {}
    thresholds: dict[str, float] = {}
    neighbours: NeighbourIndex | None = msgspec.field(default=None, name="precedents")
    learnt: frozenset[str] = frozenset()
    """The fingerprints of the reviews behind these heads, which must never be used to test them."""
    fits_with: str = ""
    """The `release` that a team's heads were trained under."""


def heads_path(folder: Path, codebook: str) -> Path:
    return folder / codebook / "heads.safetensors"


def heads_in(folder: Path, codebook: str = "*") -> dict[str, Heads]:
    """Whatever has been trained into a folder, by codebook."""
    pattern = str(heads_path(Path(), codebook))
    return {path.parent.name: load_heads(path) for path in sorted(folder.glob(pattern))}


def release(codebook: str) -> str:
    """Changes with the shipped heads, and so whenever the features do."""
    path = heads_path(SHIPPED, codebook)
    return blake2b(path.read_bytes(), digest_size=6).hexdigest() if path.exists() else FORMAT


def is_stale(heads: Heads, codebook: str) -> bool:
    return heads.fits_with != release(codebook)


def usable_heads_in(folder: Path, codebook: str = "*") -> dict[str, Heads]:
    """Without those that an upgrade has left behind, which would misread its features."""
    found = heads_in(folder, codebook)
    for name in [name for name, heads in found.items() if is_stale(heads, name)]:
        log.warning("The %s heads in %s are for another release. Train them again.", name, folder)
        del found[name]
    return found


def save_heads(heads: Record, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(_packed(heads))


def load_heads(path: Path) -> Heads:
    return load_fitted(path, Heads)


def load_fitted(path: Path, shape: type[Fitted]) -> Fitted:
    try:
        with safe_open(path, framework="numpy") as file:
            layout = (file.metadata() or {}).get("heads", "")
            return msgspec.json.decode(
                layout, type=shape, dec_hook=lambda _, name: file.get_tensor(name)
            )
    except (SafetensorError, msgspec.DecodeError, OSError) as error:
        raise ModelLoadError(
            f"Could not read {path}: {error}. Delete it and train again."
        ) from None


def _loss(table: FeatureTable, scores: Array, right: Array) -> tuple[float, Array]:
    """The negative log likelihood, and how much higher each score should be."""
    chances = table.chances(scores)
    earned, rivals = table.totals(chances * right), table.totals(np.ones(len(right)))
    likelihoods = np.where(table.totals(right) > 0, earned, 1 - table.totals(chances))
    loss = -(np.log(likelihoods.clip(1e-15)) / rivals).sum()
    return float(loss), right * chances / earned.clip(1e-30) - chances


def _boosted(prior: Trees | None, table: FeatureTable, right: Array, count: int) -> Trees | None:
    from sklearn import config_context
    from sklearn.tree import ExtraTreeRegressor

    questions = len(np.unique(table.questions))
    if prior is None and not (count and questions >= _FEWEST_FOR_TREES):
        return None
    seen = questions + (prior.questions_seen if prior else 0)
    scores = prior.scores(table) if prior else np.zeros(len(right))
    grown = [(prior.columns, prior.thresholds, prior.leaves)] if prior else []
    values, random = table.values.toarray(order="F"), np.random.RandomState(0)
    for _ in range(round(count * questions / seen)):
        chances, slopes = table.chances(scores), _loss(table, scores, right)[1]
        tree = ExtraTreeRegressor(
            max_depth=_DEPTH, min_samples_leaf=8, max_features=0.5, random_state=random
        )
        with config_context(skip_parameter_validation=True):
            landed = tree.fit(values, slopes, check_input=False).apply(values, check_input=False)
        pulls, curves = (
            np.bincount(landed, each, tree.tree_.node_count)
            for each in (slopes, chances * (1 - chances))
        )
        steps = _RATE * pulls / (curves + _LEAF_DAMPING)
        scores += steps[landed]
        grown.append(_as_heap(tree.tree_, steps))
    columns, thresholds, leaves = map(np.vstack, zip(*grown, strict=True))
    return Trees(
        seen, columns.astype(np.int32), thresholds.astype(np.float32), leaves.astype(np.float32)
    )


def _as_heap(tree: Any, steps: Array) -> tuple[Array, Array, Array]:
    """A leaf that comes early is repeated below itself."""
    nodes = [0]
    for fork in range(_FORKS):
        node = nodes[fork]
        left, right = tree.children_left[node], tree.children_right[node]
        nodes += [node, node] if left < 0 else [left, right]
    forks, leaves = nodes[:_FORKS], nodes[_FORKS:]
    return tree.feature[forks].clip(min=0), tree.threshold[forks], steps[leaves]


def _packed(heads: Record) -> bytes:
    """safetensors, with the rest as JSON in its header. Never a pickle, which could run code."""
    tensors: Arrays = {}

    def set_aside(value: np.ndarray | np.generic) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        tensors[str(len(tensors))] = np.ascontiguousarray(value)
        return str(len(tensors) - 1)

    layout = msgspec.json.encode(heads, enc_hook=set_aside, order="deterministic").decode()
    return save(tensors, metadata={"heads": layout})
