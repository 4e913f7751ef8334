"""SciPy's newer random variables, such as `Normal` and `Mixture`, under the older names."""

from typing import Any

import numpy as np

RENAMED = {"ppf": "icdf", "isf": "iccdf", "sf": "ccdf", "logsf": "logccdf"}


class Renamed:
    """A random variable with the methods of a frozen distribution."""

    def __init__(self, variable: Any) -> None:
        self.name, self._variable = type(variable).__name__, variable
        for name in ("support", "cdf", "logcdf", "logpdf", *RENAMED):
            setattr(self, name, getattr(variable, RENAMED.get(name, name)))
        # Continuous ones have a `pmf` too, which is 0 everywhere.
        if hasattr(variable, "pmf") and np.all(variable.pmf(variable.median()) > 0):
            self.pmf, self.logpmf = variable.pmf, variable.logpmf

    def rvs(self, size: int, random_state: np.random.Generator) -> np.ndarray:
        return self._variable.sample(size, rng=random_state)

    def stats(self) -> tuple[float, float]:
        return self._variable.mean(), self._variable.variance()


def as_frozen(given: Any) -> Any:
    """A frozen distribution for a random variable. Anything else is returned as it is."""
    from scipy import stats

    if not hasattr(type(given), "iccdf"):
        return given
    if isinstance(given, stats.Normal):  # The engines know these two families.
        return stats.norm(given.mean(), given.standard_deviation())
    if isinstance(given, stats.Uniform):
        low, high = given.support()
        return stats.uniform(low, high - low)
    return Renamed(given)
