"""Abduction for many units at once: each fact is solved for one noise term, row by row."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from course.engines.worlds import Node, compute
from course.equations.affine import Affine, NotLinear, line, substitute
from course.language.arrays import spread
from course.language.tolerances import agree


class Rows:
    """Units of which some values are known, while some noise terms are still unknown."""

    def __init__(self, size: int, known: dict[Node, Any], unknowns: Iterable[Node]) -> None:
        self.size = size
        self.values: dict[Node, Any] = {node: Affine(0, {node: 1}) for node in unknowns} | known
        self.fits = np.ones(size, bool)
        self.solved: dict[Node, Any] = {}
        """For each noise term that was solved for, the rows in which it was."""
        self.slopes: list[tuple[Any, Any]] = []
        """For each change of variable: the rows, and its slope or a function that finds it."""

    def value(self, node: Node) -> Any:
        return compute(node, self.values)

    def observe(self, node: Node, seen: Any) -> Any:
        """Take in one fact. Says in which rows it had a density, rather than a probability."""
        parents = [self.value(parent) for parent in node.parents]
        inverse = next((each for each in node.inverses if each.applies(parents)), None)
        try:
            value = self.value(node)
        except NotLinear:
            if inverse is None:
                raise
            found = inverse.solve(parents, seen)
            self.fits &= ~np.isnan(found)
            # Rows without a solution go on with another row's, which equations can digest.
            found = np.nan_to_num(found, nan=np.nan_to_num(np.fmax.reduce(np.ravel(found))))
            dense = self.observe(node.parents[inverse.position], found)
            self.slopes.append((dense, partial(inverse.slope, parents, found)))
            return dense
        if inverse:
            inverse.verify(parents, seen)
        if node.parents and isinstance(value, Affine):
            del self.values[node]  # Its children use what was seen, so this only takes up room.
        return self._equate(value, seen)

    def log_weights(self) -> np.ndarray:
        """How well each row explains the evidence, once all of its noise is known."""
        logs = np.zeros(self.size)
        for where, slope in self.slopes:
            slope = np.asarray(slope() if callable(slope) else slope, float)
            logs -= np.where(where, np.log(abs(slope)), 0)
        fits = self.fits
        for node, where in self.solved.items():
            assert node.noise
            density = np.where(where, node.noise.log_density(self.values[node]), 0)
            logs, fits = logs + density, fits & (density > -np.inf)
        return np.where(fits, logs, -np.inf)

    def fix(self, known: dict[Node, Any]) -> None:
        for node, value in self.values.items():
            if isinstance(value, Affine) and not known.keys().isdisjoint(value.slopes):
                self.values[node] = substitute(value, known)

    def _equate(self, value: Any, seen: Any) -> Any:
        if not isinstance(value, Affine):
            self.fits &= agree(value, seen)
            return np.False_
        if np.asarray(seen).dtype.kind not in "biuf":
            self.fits[:] = False
            return np.False_
        unsolved: Any = np.True_
        dense: Any = np.False_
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
            self.fix({unknown: solution})
            self.solved[unknown] = self.solved.get(unknown, False) | here
            unsolved = unsolved & ~here
            if not unknown.noise.discrete:
                dense = dense | here
                self.slopes.append((here, slope))
        if unsolved.any():
            self.fits &= ~unsolved | agree(value.constant, seen)
        return dense


def _preference(unknown: Node, value: Affine) -> tuple[bool, float]:
    """Solve for the noise that moves the value most: it can explain the widest range."""
    assert unknown.noise
    if len(value.slopes) == 1:
        return False, 0
    width = unknown.noise.probes[-3] - unknown.noise.probes[2]
    return unknown.noise.discrete, -width * abs(spread(value.slopes[unknown], 1)).mean()
