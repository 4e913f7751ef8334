"""Tests what a graph implies: given its parents, a variable is independent of earlier ones.

Both variables are regressed on those parents. If the graph is right, what is left of them is
uncorrelated. The test allows the spread to differ between rows.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import stats

from course.topics.fitting.columns import Observed, features_of
from course.topics.parents import Graph

LEVEL = 0.01
"""About how often a right graph has any of its independences refuted (Holm's correction)."""
ROWS_PER_TERM = 10


@dataclass(frozen=True)
class Independence:
    first: str
    second: str
    given: tuple[str, ...]
    p: float

    def __str__(self) -> str:
        given = f", given {', '.join(self.given)}" if self.given else ""
        return f"{self.first} and {self.second}{given} (p = {self.p:.1g})"


def refuted(graph: Graph, columns: Mapping[str, Observed]) -> list[Independence]:
    """The graph is in causal order. The clearest refutation comes first."""
    tested, names = [], list(graph)
    curves = {name: _curves(column) for name, column in columns.items()}
    for place, name in enumerate(names):
        others = [x for x in names[:place] if x not in graph[name]]
        if not others:
            continue
        basis = _basis([columns[x] for x in graph[name]], len(columns[name].values))
        own = _rest(columns[name].features, basis)
        for other in others:
            if (p := _p_value(own, _rest(curves[other], basis))) is not None:
                tested.append(Independence(other, name, tuple(graph[name]), p))
    tested.sort(key=lambda each: each.p)
    kept = (i for i, each in enumerate(tested) if each.p * (len(tested) - i) > LEVEL)
    return tested[: next(kept, len(tested))]


def _curves(column: Observed) -> np.ndarray:
    """A continuous variable by its rank and the square of that, to find a U shape too."""
    if column.kind != "continuous":
        return column.features
    ranks = stats.rankdata(column.values) / len(column.values) - 0.5
    return np.c_[ranks, ranks**2]


def _basis(parents: list[Observed], size: int) -> np.ndarray:
    """Orthonormal curves of the parents, so that a curved effect is not taken for a lost arrow."""
    plain = features_of(parents, size)
    plain = (plain - plain.mean(axis=0)) / np.where(plain.std(axis=0) > 0, plain.std(axis=0), 1)
    terms = [np.ones(size), *plain.T]
    for column in plain.T:
        if len(np.unique(column)) > 2:
            knots = np.quantile(column, [0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98])
            terms += [column**2, *(np.maximum(column - knot, 0) ** 2 for knot in knots)]
    terms += [first * second for first, second in combinations(plain.T[:12], 2)]
    most = max(1 + plain.shape[1], size // ROWS_PER_TERM)
    basis, lengths, _ = np.linalg.svd(np.array(terms[:most]).T, full_matrices=False)
    return basis[:, lengths > 1e-10 * lengths[0]]


def _rest(columns: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """What the parents do not explain, in standard units, of the columns where anything is left."""
    rest = columns - basis @ (basis.T @ columns)
    sds = rest.std(axis=0)
    left = sds > 1e-10 * abs(columns).max(axis=0, initial=0)
    return rest[:, left] / sds[left]


def _p_value(first: np.ndarray, second: np.ndarray) -> float | None:
    """A score test that the products have mean 0. None if the rows are too few for it."""
    count = first.shape[1] * second.shape[1]
    if not 0 < count <= min(len(first) / ROWS_PER_TERM, 400):
        return None
    products = (first[:, :, None] * second[:, None]).reshape(len(first), count)
    weights, _, rank, _ = np.linalg.lstsq(products, np.ones(len(first)), rcond=1e-10)
    return float(stats.chi2.sf(products.sum(axis=0) @ weights, rank))
