"""Meets continuous evidence exactly, by solving each measurement for a noise term (a pivot)."""

from collections.abc import Callable

import numpy as np

from course.engines.finite import Evidence
from course.engines.refusals import needs_inverse
from course.engines.rows import Rows
from course.engines.worlds import Node, ancestors, compute
from course.equations.affine import NotLinear
from course.equations.values import take
from course.language.arrays import Value

MOST_FAR_PIVOTS = 16

Draws = dict[Node, Value]
Step = Callable[[Draws, Node], Value]


class Pivots:
    """Some measurements, and which of the noise terms can be left unknown and solved for."""

    def __init__(self, measurements: Evidence, noise: list[Node]) -> None:
        self.measurements = measurements
        self.continuous = [u for u in noise if u.noise and not u.noise.discrete]
        self.chosen: list[Node] = []
        self.unmet: tuple[Node, Value, Value] | None = None
        """A measurement that no unit met: the node, what was seen, and what the units had."""

    def choose(self, drawn: Draws, size: int, step: Step) -> Rows:
        """Find as many pivots as work for these units, the nearest first. Gives them solved."""
        measured = [node for node, _ in self.measurements]
        upstream = ancestors(measured, known=drawn)
        declared = {n.parents[inverse.position] for n in upstream for inverse in n.inverses}
        direct = {parent for node in measured for parent in node.parents}
        near = [u for u in self.continuous if u in declared]
        near += [u for u in self.continuous if u in direct and u not in declared]
        far = [u for u in self.continuous if u in upstream and u not in near][-MOST_FAR_PIVOTS:]
        self.chosen, waiting, rows = [], [far, near], None
        while waiting:  # Try a whole group; if that fails, try each half of it.
            if not (group := waiting.pop()):
                continue
            try:
                rows = self._solve(drawn, size, self.chosen + group, step)
                self.chosen += group
            except NotLinear:
                half = len(group) // 2
                waiting += [group[half:], group[:half]] if half else []
        return rows or self._solve(drawn, size, [], step)

    def solve(self, drawn: Draws, size: int, step: Step) -> Rows:
        """A pivot that no measurement needs keeps the value that was drawn for it."""
        try:
            rows = self._solve(drawn, size, self.chosen, step)
        except NotLinear:  # A rare unit took a branch that the first few did not.
            rows = self.choose(drawn, size, step)
        for (node, seen), solved in zip(self.measurements, rows.are_densities, strict=False):
            if solved.any() and not solved.all():
                self._check_unsolved(node, seen, {n: take(x, ~solved) for n, x in drawn.items()})
        rows.fix({pivot: drawn[pivot] for pivot in self.chosen})
        return rows

    def _solve(self, drawn: Draws, size: int, pivots: list[Node], step: Step) -> Rows:
        known = {node: x for node, x in drawn.items() if node not in pivots}
        rows, self.unmet = Rows(size, known, pivots, step), None
        for node, seen in self.measurements:
            rows.are_densities.append(rows.observe(node, seen))
            if not rows.fits.any():
                self.unmet = node, seen, rows.values.get(node)
                break
        return rows

    def _check_unsolved(self, node: Node, seen: Value, drawn: Draws) -> None:
        """Dropping the units that were not solved for is right only if noise cannot move them."""
        nudged = dict(drawn)
        for unknown in self.continuous:
            if unknown.noise and unknown not in self.chosen:
                nudged[unknown] = drawn[unknown] + 1e-8 * (
                    unknown.noise.probes[32] - drawn[unknown]
                )
        before = compute(node, drawn, strict=False)
        change = abs(compute(node, nudged, strict=False) - before)
        if np.any((change > 0) & (change < 1e-4 * (abs(before) + abs(seen)))):
            raise needs_inverse(node, seen)
