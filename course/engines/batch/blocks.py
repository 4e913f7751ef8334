"""The three steps for any model, on a block of rows at a time."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from course.engines.batch import branches
from course.engines.batch.feasibility import feasible, unknowns_of
from course.engines.rows import Random, Rows
from course.engines.worlds import Mechanisms, Network, Node, ancestors, compute
from course.equations.affine import NotLinear, constant_of, slopes_of
from course.equations.values import size_of
from course.language.arrays import Columns, Value, store
from course.language.expressions import Action, Constant, Variable
from course.language.tolerances import agree

BLOCK = 2**16
"""The most rows worked on at once: few enough to stay in the processor's cache."""
MOST_VALUES = 256
"""Finite noise with up to this many values is solved for by trying each."""

Ranges = dict[Node, branches.Branch]


@dataclass(eq=False)
class Placeholder:
    """Stands for "this row's value of a column" while the network is built."""

    column: np.ndarray


def placeholders(settings: Action) -> dict[str, Placeholder]:
    values = {name: getattr(setting, "value", None) for name, setting in settings.items()}
    return {name: value for name, value in values.items() if isinstance(value, Placeholder)}


class Blocks:
    """One twin network for all rows. With `random`, noise that a row leaves open is drawn."""

    def __init__(
        self, model: Mechanisms, columns: Columns, settings: Action, random: Random
    ) -> None:
        seen = {name: Placeholder(column) for name, column in columns.items()}
        evidence = [Variable(name, {}) == Constant(cell) for name, cell in seen.items()]
        network = Network(model, evidence, asked=())
        real = {name: network.constant(cell) for name, cell in seen.items()}
        imagined = {name: network.node(Variable(name, settings)) for name in {**seen, **settings}}
        cells = (*seen.values(), *placeholders(settings).values())
        self.network, self.random = network, random
        self.given = {network.constant(cell): cell.column for cell in cells}
        self.changed = {name: x for name, x in imagined.items() if x is not real.get(name)}

    def run(self, size: int) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """The columns that change, and in which rows they are answered."""
        results = {name: np.empty(size, bool) for name in self.changed}
        answered = np.zeros(size, bool)
        # A block needs some 32 columns of working memory, which should not outgrow the table.
        step = min(BLOCK, max(2048, size * len(self.given) // 32))
        for start in range(0, size, step):
            block = slice(start, start + step)
            # If this fails, asking row by row finds the answer, or the row at fault.
            with suppress(NotLinear, ValueError):
                rows, ranges = self._abduct(block, self.random)
                if self.random and any(unknowns_of(rows, x) for x in self.changed.values()):
                    # Only some draws would answer their row, and keeping those would bias them.
                    rows, ranges = self._abduct(block, None)
                for name, node in self.changed.items():
                    results[name] = store(results[name], block, _predict(rows, node))
                for node in ancestors(self.changed.values()) if ranges else ():
                    for unknown in ranges.keys() & node.parents:
                        rows.fits &= branches.is_constant(rows, node, unknown, ranges[unknown])
                answered[block] = rows.fits
        return results, answered

    def _abduct(self, block: slice, random: Random) -> tuple[Rows, Ranges]:
        """Solve for the noise, and give the terms that are known only to lie in a range.

        `rows.fits` is left true for the rows that are known to be possible.
        """
        known = {node: column[block] for node, column in self.given.items()}
        unknowns = [node for node in self.network.nodes if node.noise]
        rows = Rows(size_of(known.values()) or 0, known, unknowns)
        nonlinear, unsolved = [], []
        ranges: Ranges = {}
        for node, cell in self.network.evidence:
            seen = rows.values[self.network.constant(cell)]
            try:
                rows.observe(node, seen)
            except NotLinear:
                nonlinear.append((node, seen))
        observed = [node for node, _ in self.network.evidence] if nonlinear else []
        uses = Counter(each for node in observed for each in ancestors([node]))
        for node, seen in nonlinear:
            try:
                ranges |= self._solve(rows, node, seen, uses, random)
            except NotLinear:
                unsolved.append((node, seen))
        rows.fits = feasible(rows, unsolved)
        return rows, ranges

    def _solve(
        self, rows: Rows, node: Node, seen: Value, uses: Counter[Node], random: Random
    ) -> Ranges:
        """Solve an equation that is not linear in its one unknown, such as X ^ U or U < p."""
        unknowns = unknowns_of(rows, node)
        if len(unknowns) != 1 or any(u in rows.solved for u in unknowns):
            raise NotLinear
        [unknown] = unknowns
        is_own = uses[unknown] == 1 and unknown in node.parents
        if unknown.noise and unknown.noise.discrete:
            _try_each(rows, node, seen, unknown, random if is_own else None)
            return {}
        users = {x.function for x in self.network.nodes if unknown in x.parents}
        if not is_own or len(users) > 1 or unknown in self.changed.values():
            raise NotLinear
        within = branches.solve(rows, node, seen, unknown, random)
        return {} if random else {unknown: within}


def _try_each(rows: Rows, node: Node, seen: Value, unknown: Node, random: Random) -> None:
    """Fix finite noise at the only value that fits each row or, with `random`, at one of them."""
    table = unknown.noise and unknown.noise.table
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
        chosen[fits & (random.random(rows.size) * total <= chance) if random else fits] = position
    rows.fits &= total > 0
    rows.fix({unknown: table[0][chosen]})


def _predict(rows: Rows, node: Node) -> Value:
    value = rows.value(node)
    for slope in slopes_of(value).values():
        rows.fits &= slope == 0
    return constant_of(value)
