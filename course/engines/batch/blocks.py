"""The three steps for any model, on a block of rows at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from course.engines.batch import branches, hidden
from course.engines.batch.abduction import Abduction
from course.engines.batch.feasibility import feasible, unknowns_of
from course.engines.batch.frames import Placeholder
from course.engines.rows import Random, Rows
from course.engines.worlds import Mechanisms, Network, Node, ancestors
from course.equations.affine import NotLinear, constant_of, slopes_of
from course.language.arrays import Columns, Value, store
from course.language.expressions import Constant, Expression, Variable

BLOCK = 2**16
"""The most rows worked on at once: few enough to stay in the processor's cache."""

# After one of these, asking row by row finds the answer, or the row at fault.
GIVING_UP = (NotLinear, ValueError)


class Blocks:
    """One twin network for all rows. Each method also says which rows it could answer."""

    def __init__(self, model: Mechanisms, columns: Columns, asked: Sequence[Expression]) -> None:
        seen = {name: Placeholder(column) for name, column in columns.items()}
        evidence = [Variable(name, {}) == Constant(cell) for name, cell in seen.items()]
        self.network = network = Network(model, evidence, asked)
        self.targets = network.targets
        self.real = {name: network.constant(cell) for name, cell in seen.items()}
        constants = {x: x.function() for x in network.nodes if not x.parents and not x.noise}
        self.given = {node: x.column for node, x in constants.items() if isinstance(x, Placeholder)}
        self.noise = [node for node in network.nodes if node.noise]
        users = defaultdict(set)
        for node in network.nodes:
            for parent in node.parents:
                users[parent].add(node.function)
        self.shared = {u for u in self.noise if len(users[u]) > 1 or u in self.targets}

    def values(
        self, targets: Sequence[Node], size: int, random: Random
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """Each target's value where a row fixes it or, with `random`, a draw of it."""
        columns, answered = [np.empty(size, bool) for _ in targets], np.zeros(size, bool)
        for block in self._blocks(size):
            with suppress(*GIVING_UP):
                found = self._abduct(block, random)
                if random:
                    hidden.draw(found, self._cells(found.rows), targets, random)
                values = [_fixed(found, target) for target in targets]
                columns = [store(x, block, value) for x, value in zip(columns, values, strict=True)]
                answered[block] = found.rows.fits
        return columns, answered

    def means(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """The exact mean of the one target."""
        [target] = self.targets
        [column], answered = self.values([target], size, None)
        if column.dtype.kind not in "biuf":
            column, answered = np.zeros(size), np.zeros(size, bool)
        means, left = column.astype(float), np.flatnonzero(~answered)
        for block in self._blocks(len(left)):
            with suppress(*GIVING_UP):
                found = self._abduct(left[block], None)
                if hidden.untie(found) & set(unknowns_of(found.rows, target)):
                    raise NotLinear
                means[left[block]] = branches.mean(found.rows, target, found.ranges)
                answered[left[block]] = found.rows.fits
        return means, answered & np.isfinite(means)

    def _blocks(self, size: int) -> Iterator[slice]:
        # A block needs some 32 columns of working memory, which should not outgrow the table.
        step = min(BLOCK, max(2048, size * len(self.given) // 32))
        return (slice(start, min(start + step, size)) for start in range(0, size, step))

    def _abduct(self, block: slice | np.ndarray, random: Random) -> Abduction:
        """`rows.fits` is left true for the rows that are known to be possible."""
        size = block.stop - block.start if isinstance(block, slice) else len(block)
        rows = Rows(size, {node: column[block] for node, column in self.given.items()}, self.noise)
        found = Abduction(rows, self._cells(rows), self.shared, random)
        rows.fits = feasible(rows, found.unsolved)
        return found

    def _cells(self, rows: Rows) -> list[tuple[Node, Value]]:
        return [(x, rows.values[self.network.constant(cell)]) for x, cell in self.network.evidence]


def _fixed(found: Abduction, target: Node) -> Value:
    """The target's value. The rows that leave it open no longer count as fitting."""
    rows = found.rows
    value = rows.value(target)
    for slope in slopes_of(value).values():
        rows.fits &= slope == 0
    for node in ancestors([target]) if found.ranges else ():
        for unknown in found.ranges.keys() & node.parents:
            rows.fits &= branches.is_constant(rows, node, {unknown: found.ranges[unknown]})
    return constant_of(value)
