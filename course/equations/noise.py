"""Noise terms: what the engines need to know about a SciPy distribution."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cache, cached_property
from typing import Any, TypeAlias

import numpy as np

from course.language.arrays import Value
from course.language.tolerances import close

Frozen: TypeAlias = Any  # A SciPy distribution with its parameters, such as norm(0, 1).
MOST_VALUES = 2**18
"""Discrete noise with more values than this is not listed, but handled like continuous noise."""


class Noise:
    """A noise term, perhaps known to lie between `low` and `high`."""

    def __init__(self, distribution: Frozen, low: float, high: float) -> None:
        from scipy import stats

        self.distribution, self.low, self.high = distribution, float(low), float(high)
        self.family: Frozen = getattr(distribution, "dist", distribution)
        self.discrete = isinstance(self.family, stats.rv_discrete)
        self.normal = type(self.family) is type(stats.norm)
        self.uniform = type(self.family) is type(stats.uniform)
        self.restricted = False
        self.log_mass = 0.0

    def between(self, low: float, high: float) -> Noise:
        """The same continuous noise, given that it lies in this range."""
        part = Noise(self.distribution, low, high)
        # Of the two tails, the smaller one keeps its precision.
        below, above = self.distribution.logcdf([high, low]), self.distribution.logsf([low, high])
        outer, inner = below if below[0] < above[0] else above
        part.restricted = True
        part.log_mass = outer + math.log(-math.expm1(inner - outer)) if inner < outer else -math.inf
        return part

    @cached_property
    def table(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The values and their probabilities, if they can be listed.

        An endless tail, such as a Poisson's, is listed until its probabilities fall below 1e-300.
        """
        if not self.discrete:
            return None
        if hasattr(self.family, "xk"):
            shift = self.low - self.family.xk[0]
            values = self.family.xk + shift if shift else self.family.xk
            chances = self.family.pk.astype(float)
        elif (values := self._likely_values()) is None:
            return None
        else:
            chances = self.distribution.pmf(values)
        return values[chances > 1e-300], chances[chances > 1e-300]

    def _likely_values(self) -> np.ndarray | None:
        low, high, reach = self.low, self.high, 256
        middle = self.distribution.median() if high - low > reach else low
        while reach <= MOST_VALUES:
            first, last = max(low, middle - reach), min(high, middle + reach)
            cuts = [end for end in (first, last) if low < end < high]
            if not cuts or self.distribution.pmf(cuts).max() <= 1e-300:
                return np.arange(int(last - first) + 1) + (first if first % 1 else int(first))
            reach *= 4
        return None

    @cached_property
    def tail_is_cut(self) -> bool:
        if self.table is None or hasattr(self.family, "xk"):
            return False
        return self.high - self.low > 256 or self.table[1].min() < 1e-200

    @cached_property
    def moments(self) -> tuple[float, float] | None:
        """The mean and the variance, or None where there is no formula for them."""
        from scipy import stats

        if not self.restricted:
            mean, variance = self.distribution.stats()
        elif self.uniform:
            mean, variance = (self.low + self.high) / 2, (self.high - self.low) ** 2 / 12
        elif self.normal:
            mean, variance = stats.truncnorm.stats(self.low, self.high)
        else:
            return None
        return float(mean), float(variance)

    @cached_property
    def probes(self) -> np.ndarray:
        """Quantiles from all over the range, to try equations on."""
        values = self.quantile(np.r_[1e-9, 1e-4, np.linspace(0.01, 0.99, 60), 1 - 1e-4, 1 - 1e-9])
        return values.astype(self.table[0].dtype) if self.table else values

    def draw(self, size: int, random: np.random.Generator) -> np.ndarray:
        if self.restricted:
            return self.quantile(random.random(size))
        if self.table is not None:
            return random.choice(self.table[0], size, p=self.table[1] / self.table[1].sum())
        return self.distribution.rvs(size=size, random_state=random)

    def quantile(self, share: Value) -> Value:
        from scipy import stats

        if not self.restricted:
            return self.distribution.ppf(share)
        if self.normal:
            return stats.truncnorm.ppf(share, self.low, self.high)
        mass = math.exp(self.log_mass)
        if (before := self.distribution.cdf(self.low)) < 0.5:
            return self.distribution.ppf(before + share * mass)
        return self.distribution.isf(self.distribution.sf(self.low) - share * mass)

    def cdf(self, value: float) -> float:
        if not self.low < value < self.high:
            return float(value >= self.high)
        return math.exp(self.between(self.low, value).log_mass - self.log_mass)

    def log_density(self, value: Value) -> Value:
        """The log of the density at a computed value; for discrete noise, of the probability."""
        if self.normal and not self.restricted:
            mean, variance = self.moments or (0, 1)
            return -((value - mean) ** 2 / variance + math.log(2 * math.pi * variance)) / 2
        nearest = self.nearest(value)
        log = self.distribution.logpmf if self.discrete else self.distribution.logpdf
        return np.where(close(value, nearest), log(nearest) - self.log_mass, -np.inf)

    @property
    def allows_anything(self) -> bool:
        return not self.discrete and (self.low, self.high) == (-math.inf, math.inf)

    def allows(self, value: Value) -> Value:
        """Whether the noise can take each of these values. Quicker than finding densities."""
        if self.table and np.isin(value, self.table[0]).all():
            return True
        if self.discrete or hasattr(self.family, "_histogram"):
            return self.log_density(value) > -np.inf
        return self.allows_anything or close(value, self.nearest(value))

    def nearest(self, value: Value) -> Value:
        """The possible value that is nearest, since solving for noise leaves rounding errors."""
        if self.table is not None and hasattr(self.family, "xk"):
            values = self.table[0]
            return values[np.searchsorted((values[1:] + values[:-1]) / 2, value)]
        if self.discrete:
            shift = self.low % 1 if math.isfinite(self.low) else 0
            value = np.round(value - shift) + shift
        return np.clip(value, self.low, self.high)


@cache
def standard_normal() -> Noise:
    from scipy import stats

    return Noise(stats.norm, -math.inf, math.inf)


def as_noise(name: str, distribution: Frozen) -> Noise:
    """Check what was given as a noise term."""
    from scipy import stats

    family = getattr(distribution, "dist", distribution)
    if not isinstance(family, stats.rv_continuous | stats.rv_discrete):
        raise ValueError(
            f"{name} is neither noise nor an equation, but a {type(distribution).__name__}. Give "
            "a one-dimensional SciPy distribution such as norm(0, 1), or a function such as "
            "lambda X, U: X + U. A constant is lambda: 1. To correlate variables, let their "
            "equations share a noise term."
        )
    if family is distribution and family.numargs and not hasattr(family, "xk"):
        raise ValueError(f"{name} needs its parameters: write {family.name}({family.shapes}).")
    if family is not distribution:
        args, kwds = distribution.args, distribution.kwds
        if any(isinstance(value, Fraction) for value in (*args, *kwds.values())):
            distribution = family(*map(float, args), **{k: float(v) for k, v in kwds.items()})
    with np.errstate(invalid="ignore"):
        low, high = distribution.support()
    if np.ndim(low) or not low <= high:
        raise ValueError(
            f"The parameters of {name} are not valid for {family.name}. Each must be one number, "
            "not NaN; a probability lies between 0 and 1, and a scale is above 0."
        )
    if hasattr(family, "xk") and 0 < max(abs(low), abs(high)) < 1e-10:
        raise ValueError(
            f"The values of {name} are too near 0 to be told from rounding errors. "
            "Measure it in smaller units."
        )
    return Noise(distribution, low, high)
