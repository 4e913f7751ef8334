"""Simulated units with their weights: while they are being made, and when they are done."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from course.engines.linear import normalised
from course.engines.worlds import Node, compute
from course.equations.affine import constant_of
from course.equations.values import take
from course.language.arrays import Mask, Value, common_type, spread

FEWEST_EFFECTIVE = 50
"""With fewer effective units than this, not even the standard error could be trusted."""
MOST_CELLS = 2**24
NEGLIGIBLE = 1e-5
"""An equation may fail for this share of the units, as log(X) does far out in a normal tail."""


class Units:
    """A column for each node that is known so far, and what else is kept for each unit."""

    def __init__(self, values: dict[Node, Value], logs: np.ndarray) -> None:
        self.values, self.logs = values, logs
        self.prior = logs.copy()
        """The part of the log weight that makes up for drawing rare finite noise more often."""
        self.densities = np.zeros(len(logs), int)
        self.islands: np.ndarray | None = None
        """Units are resampled within islands, which stay independent of each other."""
        self.bottleneck = math.inf  # The least effective size at any resampling.
        self.failures = np.full(len(logs), -1)
        """For a unit on which an equation failed, a position in `calls`, which fail likewise."""
        self.calls: list[partial] = []

    def __len__(self) -> int:
        return len(self.logs)

    def value(self, node: Node) -> Value:
        return compute(node, self.values, partial(self.step, self.values))

    def step(self, values: dict[Node, Value], node: Node) -> Value:
        """A unit for which the equation fails is marked, and goes on with another's value."""
        parents = [values[parent] for parent in node.parents]
        value = node.function(*parents, strict=False)
        failed = constant_of(value) != constant_of(value)
        if not np.any(failed):
            return value
        if np.all(failed):
            return node.function(*parents)
        likeliest = int(np.flatnonzero(failed)[self.logs[failed].argmax()])
        self.failures[failed & (self.failures < 0)] = len(self.calls)
        self.calls.append(
            partial(node.function, *(take(x, slice(likeliest, likeliest + 1)) for x in parents))
        )
        rows = np.arange(len(self))
        rows[failed] = np.resize(rows[~failed], failed.sum())
        return take(value, rows)

    def keep(self, rows: Mask) -> None:
        if rows.dtype == bool and rows.all():
            return
        self.values = {node: take(value, rows) for node, value in self.values.items()}
        self.logs, self.prior = self.logs[rows], self.prior[rows]
        self.densities, self.failures = self.densities[rows], self.failures[rows]
        self.islands = None if self.islands is None else self.islands[rows]

    def resample(self, each: int, random: np.random.Generator) -> None:
        """Once the weights are uneven, copy the heavy units in place of the light ones.

        Every island gets `each` units and keeps its total weight. Rare finite noise keeps its
        extra units, since later evidence may need them.
        """
        assert self.islands is not None
        logs = self.logs - self.prior
        _, starts, island = np.unique(self.islands, return_index=True, return_inverse=True)
        shares = np.exp(logs - np.maximum.reduceat(logs, starts)[island])
        shares /= np.add.reduceat(shares, starts)[island]
        effective = len(starts) ** 2 / (shares @ shares)
        if effective > each * len(starts) / 2:
            return
        # A tenth of the copies ignore the weights, so that an unlikely path is not lost at once.
        chances = 0.9 * shares + 0.1 / np.bincount(island)[island]
        ends = np.minimum(chances.cumsum(), island + 1)
        ends[np.r_[starts[1:], len(self)] - 1] = np.arange(len(starts)) + 1
        offsets = random.random(len(starts)).repeat(each)
        rows = np.searchsorted(ends, (np.arange(each * len(starts)) + offsets) / each)
        self.logs = self.logs - np.log(each * chances)
        self.bottleneck = min(self.bottleneck, effective)
        self.keep(rows)


@dataclass
class Sample:
    """Simulated units: a column for each target, and weights that sum to 1."""

    columns: list[np.ndarray]
    weights: np.ndarray
    islands: np.ndarray | None = None
    bottleneck: float = math.inf

    @property
    def effective_size(self) -> float:
        return min(float(1 / (self.weights**2).sum()), self.bottleneck)

    def is_worth(self, units: float, islands: float) -> bool:
        """Whether it is as good as this many independent units, in this many islands."""
        if self.effective_size < units:
            return False
        shares = self.weights if self.islands is None else np.bincount(self.islands, self.weights)
        if shares @ shares > 1 / islands:
            return False
        # Hill's estimate of the Pareto shape of the largest weights. Above a half, they have no
        # variance: they are still growing, so larger ones were missed.
        logs = np.log(np.partition(self.weights, -FEWEST_EFFECTIVE)[-FEWEST_EFFECTIVE:])
        return bool(logs.mean() - logs.min() <= 0.5)


def combine(batches: Sequence[Units], targets: Sequence[Node]) -> Sample:
    densities = join([x.densities for x in batches])
    keep = densities == densities.min()  # Beside these, the others have probability 0.
    weights = np.zeros(len(keep))
    weights[keep] = normalised(join([x.logs for x in batches])[keep])
    start = 0
    for batch in batches:
        failed, own = batch.failures >= 0, weights[start : start + len(batch)]
        if own[failed].sum() * len(batches) > NEGLIGIBLE:
            batch.calls[np.bincount(batch.failures[failed], own[failed]).argmax()]()
        own[failed], start = 0, start + len(batch)
    keep = weights > 0
    columns = [join([spread(x.values[node], len(x)) for x in batches])[keep] for node in targets]
    islands = [x.islands * len(batches) + i for i, x in enumerate(batches) if x.islands is not None]
    bottleneck = sum(x.bottleneck for x in batches)
    weights = weights[keep] / weights.sum()
    return Sample(columns, weights, join(islands)[keep] if islands else None, bottleneck)


def join(parts: Sequence[np.ndarray]) -> np.ndarray:
    return parts[0] if len(parts) == 1 else np.concatenate(parts, dtype=common_type(parts))
