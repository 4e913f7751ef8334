"""What a block of rows says about its noise: a value, a range, or nothing to solve for."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from course.engines.batch import branches
from course.engines.batch.feasibility import unknowns_of
from course.engines.rows import Random, Rows
from course.engines.worlds import Node, ancestors, compute
from course.equations.affine import NotLinear, slopes_of
from course.language.arrays import Value
from course.language.tolerances import agree

MOST_VALUES = 256
"""Finite noise with up to this many values is solved for by trying each."""

Cells = Sequence[tuple[Node, Value]]  # Each node that was seen, with its column.


class Abduction:
    """With `random`, an equation's own noise is drawn from the values that fit."""

    def __init__(self, rows: Rows, evidence: Cells, shared: set[Node], random: Random) -> None:
        """`shared` is the noise that is used by several equations, or is asked about."""
        self.rows, self.random, self.shared = rows, random, shared
        self.ranges: branches.Box = {}
        """The terms that are known only to lie in a range. `rows` has a value within it."""
        self.unsolved: list[tuple[Node, Value]] = []
        self.unsure = np.zeros(rows.size, bool)
        """The rows that do not fit only because they have several explanations."""
        nonlinear = []
        for node, seen in evidence:
            try:
                rows.are_densities.append(rows.observe(node, seen))
            except NotLinear:
                nonlinear.append((node, seen))
        observed = [node for node, _ in evidence] if nonlinear else []
        self.uses = Counter(each for node in observed for each in ancestors([node]))
        for node, seen in nonlinear:
            try:
                self._solve(node, seen)
            except NotLinear:
                self.unsolved.append((node, seen))

    def _solve(self, node: Node, seen: Value) -> None:
        """Solve an equation that is not linear in its one unknown, such as X ^ U or U < p."""
        unknowns = unknowns_of(self.rows, node)
        if not unknowns:  # Later evidence has fixed what made it nonlinear.
            self.rows.observe(node, seen)
            return
        if len(unknowns) != 1 or unknowns[0] in self.rows.solved:
            raise NotLinear
        [unknown] = unknowns
        is_tied = any(unknown in slopes_of(self.rows.values[x]) for x in self.rows.solved)
        is_own = self.uses[unknown] == 1 and unknown in node.parents and not is_tied
        if unknown.noise and unknown.noise.discrete:
            self._try_each(node, seen, unknown, self.random if is_own else None)
        elif not is_own or unknown in self.shared:
            raise NotLinear
        else:
            within, unsure = branches.solve(self.rows, node, seen, unknown, self.random)
            self.unsure |= unsure
            self.ranges |= {} if self.random else {unknown: within}

    def _try_each(self, node: Node, seen: Value, unknown: Node, random: Random) -> None:
        """Fix finite noise at the only value that fits each row or, with `random`, at any."""
        rows, table = self.rows, unknown.noise and unknown.noise.table
        if not table or len(table[0]) > MOST_VALUES:
            raise NotLinear
        known = {x: rows.value(x) for x in ancestors([node]) if not x.parents}
        if any(slopes_of(value) for x, value in known.items() if x is not unknown):
            raise NotLinear
        chosen, total = np.zeros(rows.size, int), np.zeros(rows.size)
        for position, (value, chance) in enumerate(zip(table[0].tolist(), table[1], strict=True)):
            fits = agree(compute(node, known | {unknown: value}), seen)
            if not random and np.any(fits & (total > 0)):
                raise NotLinear
            total += chance * fits
            # Weighted reservoir sampling: switch to this value with probability chance / total.
            switches = random.random(rows.size) * total <= chance if random else True
            chosen[np.broadcast_to(fits & switches, rows.size)] = position
        rows.fits &= total > 0
        rows.jacobians.append((total > 0, 1 / total))
        rows.fix({unknown: table[0][chosen]})
