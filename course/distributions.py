"""The whole distribution of an answer: single values with probabilities, and continuous pieces."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np

from course.answers import Estimate
from course.language.arrays import Value, distinct
from course.language.expressions import apply
from course.language.notation import plain
from course.language.tolerances import equal

if TYPE_CHECKING:
    from course.plots.canvas import Picture


class NoiseTerm(Protocol):
    """What a piece needs to know of its noise."""

    @property
    def moments(self) -> tuple[float, float] | None: ...
    def cdf(self, value: float) -> float: ...
    def quantile(self, share: float) -> float: ...
    def log_density(self, value: np.ndarray) -> np.ndarray: ...


@dataclass
class Piece:
    """A component of a mixture: `constant + sum(slope * noise)`, with probability `share`."""

    share: float
    constant: float
    terms: Sequence[tuple[float, NoiseTerm]]

    def moments(self) -> tuple[float, float]:
        terms = [(slope, *(noise.moments or (math.nan, math.nan))) for slope, noise in self.terms]
        mean = self.constant + sum(slope * mean for slope, mean, _ in terms)
        return mean, sum(slope**2 * variance for slope, _, variance in terms)

    def cdf(self, value: float) -> float:
        [(slope, noise)] = self.terms
        below = noise.cdf((value - self.constant) / slope)
        return below if slope > 0 else 1 - below

    def quantile(self, share: float) -> float:
        [(slope, noise)] = self.terms
        return self.constant + slope * noise.quantile(share if slope > 0 else 1 - share)

    def density(self, values: np.ndarray) -> np.ndarray:
        [(slope, noise)] = self.terms
        return np.exp(noise.log_density((values - self.constant) / slope)) / abs(slope)


class Distribution:
    """What `distribution(Y)` returns. Partial evidence leaves a spread that a mean would hide.

    >>> die = Distribution(np.arange(1, 7), np.full(6, 1 / 6))
    >>> die.mean, die.interval(0.5), round(die.cdf(3), 3)
    (3.5 (exact), (2, 5), 0.5)
    """

    def __init__(
        self,
        values: np.ndarray,
        weights: np.ndarray,
        pieces: Sequence[Piece] = (),
        effective_sample_size: float = math.inf,
        islands: np.ndarray | None = None,
    ) -> None:
        """Sampled values are independent, or else in `islands` that are independent."""
        self.values, self.weights, self.pieces = values[weights > 0], weights[weights > 0], pieces
        self.exact, self.effective_sample_size = (
            effective_sample_size == math.inf,
            effective_sample_size,
        )
        self._islands = None if islands is None else islands[weights > 0]
        self.name = "the answer"

    @cached_property
    @np.errstate(all="ignore")
    def mean(self) -> Estimate:
        """The expected value."""
        numbers = self._numbers()
        parts = self.weights * numbers
        mean = parts.sum() + sum(piece.share * piece.moments()[0] for piece in self.pieces)
        if not self.exact and np.isin(numbers, (0, 1)).all():
            return self._probability(mean, numbers)
        if not math.isfinite(mean) or self._diverges(mean, numbers):
            raise ValueError(
                f"{self.name} has no finite mean that can be found: it can be infinite, or "
                "its tails are too heavy. "
                "Ask for a probability, or for distribution(...).quantile(0.5)."
                + ("" if self.exact else " If it rests on rare outcomes, raise samples=.")
            )
        return self._estimate(mean, numbers)

    @cached_property
    def sd(self) -> Estimate:
        """The standard deviation."""
        squares = (self._numbers() - self.mean) ** 2
        variance = self.weights @ squares
        if self._diverges(variance, squares):
            return Estimate(math.inf, 0 if self.exact else math.inf, self.effective_sample_size)
        for piece in self.pieces:
            mean, within = piece.moments()
            variance += piece.share * (within + (mean - self.mean) ** 2)
        sd, error = math.sqrt(variance), self._estimate(variance, squares).standard_error
        return Estimate(sd, error / (2 * sd) if sd else 0, self.effective_sample_size)

    @cached_property
    def discrete(self) -> bool:
        if self.exact or self.values.dtype.kind != "f":
            return not self.pieces
        return len(self.points[0]) <= math.sqrt(len(self.values))

    @property
    def probabilities(self) -> dict[Value, float]:
        """The probability of each value, for a discrete answer."""
        if not self.discrete:
            raise ValueError(f"{self.name} is continuous: use cdf(), interval() or plot().")
        return dict(zip(*(column.tolist() for column in self.points), strict=True))

    def chance_of(self, value: Value) -> Estimate:
        hits = self.values == value
        return self._probability(self.weights @ hits, hits)

    def cdf(self, value: float) -> Estimate:
        """The probability of this value or less."""
        below = apply("<=", self._numbers(), value)
        share = self.weights @ below + sum(piece.share * piece.cdf(value) for piece in self.pieces)
        return self._probability(share, below)

    def quantile(self, share: float) -> float:
        """The smallest value whose `cdf` reaches this share."""
        if not 0 <= share <= 1:
            raise ValueError(f"A share lies between 0 and 1, and {share} does not.")
        numbers = self._numbers()
        if not self.pieces:
            values, weights = self.points
            position = np.searchsorted(weights.cumsum(), share - 1e-12)
            return values.item(min(int(position), len(values) - 1))
        ends = [*(piece.quantile(share) for piece in self.pieces), *numbers]
        low, high = min(ends), max(ends)
        if share == 0 or self.cdf(low) >= share or low == high:
            return float(low)
        if share == 1 or self.cdf(high) <= share:
            return float(high)
        from scipy.optimize import brentq

        return brentq(lambda x: self.cdf(x) - share, low, high, xtol=1e-14 * (high - low))

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The central range that holds this share of the probability."""
        if not 0 < level <= 1:
            raise ValueError(f"The level is a share such as 0.95, and {level} is not.")
        return self.quantile((1 - level) / 2), self.quantile((1 + level) / 2)

    def curve(self) -> tuple[np.ndarray, np.ndarray]:
        """Values and the density at each, for drawing."""
        low, high = self.interval(0.998)
        if self.pieces:
            values = np.linspace(low - (high - low) / 10, high + (high - low) / 10, 400)
            return values, np.sum([x.share * x.density(values) for x in self.pieces], axis=0)
        shares, edges = np.histogram(self._numbers(), 60, (low, high), weights=self.weights)
        return (edges[1:] + edges[:-1]) / 2, shares / np.diff(edges)

    def plot(self, alt: str | None = None) -> Picture:
        from course.plots.distributions import distribution

        return distribution(self, alt)

    def summary(self) -> str:
        """The value if there is only one; otherwise a few words on the spread."""
        if self.discrete and len(self.points[0]) == 1:
            return plain(self.points[0][0])
        if self.discrete and (len(self.points[0]) <= 6 or self.values.dtype.kind in "OU"):
            shares = self.probabilities.items()
            return ", ".join(f"{plain(value)} with probability {p:.3g}" for value, p in shares)
        try:
            return f"mean {self.mean.figure()}, sd {self.sd:.3g}"
        except ValueError:
            return "no finite mean"

    def __repr__(self) -> str:
        size = f"sampled; effective sample size {self.effective_sample_size:,.0f}"
        return f"{self.name}: {self.summary()} ({'exact' if self.exact else size})"

    @cached_property
    def points(self) -> tuple[np.ndarray, np.ndarray]:
        """The different values, in order if they are numbers, and their probabilities."""
        values, codes = distinct(self.values)
        if values.dtype.kind in "iuf" and len(values):
            order = values.argsort()
            is_new = np.r_[True, ~equal(values[order][1:], values[order][:-1])]
            values, codes = values[order][is_new], (is_new.cumsum() - 1)[order.argsort()][codes]
        return values, np.bincount(codes, self.weights)

    def _numbers(self) -> np.ndarray:
        if self.values.dtype.kind in "biuf" or all(hasattr(x, "real") for x in self.values):
            return self.values.astype(float)
        example = next(x for x in self.values.tolist() if not hasattr(x, "real"))
        raise ValueError(
            f"{self.name} is not a number: it can be {example!r}. Ask for the probability of a "
            f"value, as in P(... == {example!r}), or for distribution(...).probabilities."
        )

    def _probability(self, share: float, hits: np.ndarray) -> Estimate:
        """An event that no simulated unit met may still be possible, so its error is not 0."""
        error = max(self._estimate(share, hits).standard_error, 1 / self.effective_sample_size)
        return Estimate(min(max(share, 0), 1), error, self.effective_sample_size)

    def _estimate(self, mean: float, numbers: np.ndarray) -> Estimate:
        return Estimate(mean, self._error(mean, numbers), self.effective_sample_size)

    def _error(self, mean: float, numbers: np.ndarray) -> float:
        if self.exact:
            return 0
        parts = self.weights * (numbers - mean)
        if self._islands is None:
            return float(np.linalg.norm(parts))
        # An island pulls the mean towards itself, so leave each out in turn (the jackknife).
        shares = np.bincount(self._islands, self.weights)
        return float(np.linalg.norm(np.bincount(self._islands, parts) / (1 - shares)))

    def _diverges(self, mean: float, numbers: np.ndarray) -> bool:
        """Whether the least likely values still add to the mean, or its largest terms stand out."""
        if self.exact:
            parts = abs(self.weights * numbers)
            return bool(parts[self.weights < 1e-250].sum() > 1e-12 * parts.sum())
        parts = abs(self.weights * (numbers - mean))
        far = parts[self.weights < 1e-13 / len(parts)].sum()
        if not far <= self._error(mean, numbers) + 1e-9 * abs(mean):
            return True
        count = min(200, len(parts) // 10)
        if count < 20 or not (top := np.sort(np.partition(parts, -count)[-count:]))[
            0
        ] > 1e-13 * abs(mean):
            return False
        # Hill's estimate of their Pareto shape. Well above a half, no standard error holds.
        return bool(np.log(top / top[0]).mean() > 0.65 and top[-1] > 3 * top[-20])
