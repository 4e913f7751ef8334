"""Abduction for many units at once: each observation is solved for one noise term, row by row."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from course.engines.worlds import Node, compute
from course.equations.affine import Affine, NotLinear, line, substitute
from course.language.arrays import Mask, Value, spread
from course.language.tolerances import agree

Random = np.random.Generator | None  # None where open noise is not to be drawn.


class Rows:
    """Units of which some values are known, while some noise terms are still unknown."""

    def __init__(
        self,
        size: int,
        known: dict[Node, Value],
        unknowns: Iterable[Node],
        step: Callable[[dict[Node, Value], Node], Value] | None = None,
    ) -> None:
        self.size = size
        self.values: dict[Node, Value] = {node: Affine(0, {node: 1}) for node in unknowns} | known
        self.fits = np.ones(size, bool)
        self.solved: dict[Node, Mask] = {}
        """For each noise term that was solved for, the rows in which it was."""
        self.jacobians: list[tuple[Mask, Value]] = []
        """For each change of variable: the rows, and its Jacobian or a function that finds it."""
        self.are_densities: list[Mask] = []  # What `observe` said, for a caller that keeps it.
        self._step = step and partial(step, self.values)

    def value(self, node: Node) -> Value:
        return compute(node, self.values, self._step)

    def observe(self, node: Node, seen: Value) -> Mask:
        """Condition on one value. Says in which rows its likelihood is a density."""
        parents = [self.value(parent) for parent in node.parents]
        inverse = next((each for each in node.inverses if each.applies(parents)), None)
        try:
            value = self.value(node)
        except NotLinear:
            if inverse is None:
                raise
            found = inverse.solve(parents, seen)
            self.fits &= ~np.isnan(found)
            # Rows without a solution borrow another row's, so that no equation is given NaN.
            found = np.nan_to_num(found, nan=np.nan_to_num(np.fmax.reduce(np.ravel(found))))
            is_density = self.observe(node.parents[inverse.position], found)
            self.jacobians.append((is_density, partial(inverse.slope, parents, found)))
            return is_density
        if inverse:
            inverse.verify(parents, seen)
        if node.parents and isinstance(value, Affine):
            del self.values[node]  # Its children use what was seen, so this only takes up room.
        return self._equate(value, seen)

    def log_weights(self) -> np.ndarray:
        """The log of each row's importance weight, once all of its noise is known."""
        logs = np.zeros(self.size)
        for where, slope in self.jacobians:
            slope = np.asarray(slope() if callable(slope) else slope, float)
            logs -= np.where(where, np.log(abs(slope)), 0)
        fits = self.fits
        for node, where in self.solved.items():
            assert node.noise
            density = np.where(where, node.noise.log_density(self.values[node]), 0)
            logs, fits = logs + density, fits & (density > -np.inf)
        return np.where(fits, logs, -np.inf)

    def fix(self, known: dict[Node, Value]) -> None:
        for node, value in self.values.items():
            if isinstance(value, Affine) and not known.keys().isdisjoint(value.slopes):
                self.values[node] = substitute(value, known)

    def _equate(self, value: Value, seen: Value) -> Mask:
        if not isinstance(value, Affine):
            self.fits &= agree(value, seen)
            return np.False_
        if np.asarray(seen).dtype.kind not in "biuf":
            self.fits[:] = False
            return np.False_
        unsolved: Mask = np.True_
        is_density: Mask = np.False_
        for unknown in sorted(value.slopes, key=lambda u: _preference(u, value)):
            slope = value.slopes[unknown]
            here = unsolved & (slope != 0)
            if not here.any():
                continue
            rest = line(value.constant, {u: s for u, s in value.slopes.items() if u is not unknown})
            if here.all():
                here, solution = np.True_, seen - rest
                solution = solution if np.all(slope == 1) else solution / slope
            else:
                solution = (seen - rest) / np.where(here, slope, np.inf)
                solution += Affine(0, {unknown: 1}) * ~here
            if unknown.noise.discrete and not isinstance(solution, Affine):
                # Its own value, not one that is off by rounding, or a float for a whole number.
                nearest = unknown.noise.nearest(solution)
                is_exact = np.all(unknown.noise.allows(solution))
                solution = nearest.astype(unknown.noise.probes.dtype) if is_exact else solution
            self.fix({unknown: solution})
            self.solved[unknown] = self.solved.get(unknown, False) | here
            unsolved = unsolved & ~here
            if not unknown.noise.discrete:
                is_density = is_density | here
                self.jacobians.append((here, slope))
        if unsolved.any():
            self.fits &= ~unsolved | agree(value.constant, seen)
        return is_density


def _preference(unknown: Node, value: Affine) -> tuple[bool, float]:
    """Solve for the noise that moves the value most: it can explain the widest range."""
    assert unknown.noise
    if len(value.slopes) == 1:
        return False, 0
    return unknown.noise.discrete, -unknown.noise.width * abs(
        spread(value.slopes[unknown], 1)
    ).mean()
