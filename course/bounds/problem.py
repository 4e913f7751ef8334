"""One question as a linear programme, and its solution as an interval."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from course.bounds.constraints import constraints
from course.bounds.population import Population
from course.bounds.programme import extremes
from course.bounds.reading import read_level
from course.intervals import Interval, Populations


class Undefined(ValueError):
    """The question is about people who are in no population that fits."""


@dataclass(frozen=True, eq=False)
class Problem:
    """The mean of `values` among the kinds of people where `evidence` holds."""

    population: Population
    name: str
    values: np.ndarray
    evidence: np.ndarray

    def interval(self) -> Interval:
        lower, upper = map(self._mean, self._ends)
        assumptions, notes = self.population.assumptions, self.population.notes
        return Interval(lower, upper, self.name, assumptions, notes, source=self)

    def populations(self) -> Populations:
        return Populations(*map(self.population.table, self._ends))

    def confidence(self, level: float) -> Interval:
        population = replace(self.population, level=read_level(level, self.population.counted))
        return replace(self, population=population).interval()

    @cached_property
    def _ends(self) -> tuple[np.ndarray, np.ndarray]:
        """The shares of the kinds in a population that attains each end."""
        known = constraints(self.population, uncertain_arms=self._depends_on_sizes("X"))
        found = []
        for arm in self._arms():
            for shares in extremes(known, self.values, self.evidence & arm) or ():
                found.append(shares * arm / shares[arm].sum())
        if not found:
            raise Undefined
        return min(found, key=self._mean), max(found, key=self._mean)

    def _arms(self) -> list[np.ndarray]:
        """Everyone; or, if the answer depends on arms of unknown size, each arm alone.

        A mean over everyone lies between the means of the arms, and reaches one as its arm grows.
        """
        designs = {
            (each.unsized, frozenset(each.tables)) for each in self.population.strata.values()
        }
        unsized = {name for name, _ in designs if name}
        if unsized and len(designs) > 1 and not self._is_about_types():
            raise ValueError(
                f"{self.name} depends on the sizes of the arms, which the shares of some strata do "
                "not give. Give counts for every stratum."
            )
        for name in unsized:
            if self._depends_on_sizes(name):
                column = self.population.kinds[name]
                return [column == arm for arm in dict.fromkeys(column)]
        return [np.full(len(self.values), True)]

    def _depends_on_sizes(self, name: str) -> bool:
        """Whether the answer can change with how many people have each value of X, or of Z."""
        arms_asked_about = set(self.population.kinds[name][self.evidence])
        return len(arms_asked_about) > 1 and not self._is_about_types()

    def _is_about_types(self) -> bool:
        """Whether all that matters about someone is their stratum and response type."""
        seen: dict[object, tuple] = {}
        asked = np.stack([self.values, self.evidence], axis=1).reshape(-1, 2, 8)
        for (stratum, _), group in zip(self.population.groups, asked, strict=True):
            for arm in map(tuple, group.tolist()):
                if seen.setdefault(stratum, arm) != arm:
                    return False
        return True

    def _mean(self, shares: np.ndarray) -> float:
        """The answer for one population, without the last digits, which hold only rounding."""
        weights = shares * self.evidence / (shares @ self.evidence)
        mean = self.values @ weights
        return float(f"{mean:.13g}") if abs(mean) > 1e-13 * (abs(self.values) @ weights) else 0.0
