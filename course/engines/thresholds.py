"""Continuous noise that is only compared with thresholds, as in `U < p`, is as good as finite.

Between two neighbouring thresholds every value of it acts alike, so one can stand for them all.
"""

import math
from collections import defaultdict
from itertools import product

import numpy as np

from course.engines.couplings import mechanism
from course.engines.worlds import Network, Node, compute
from course.equations.affine import Affine, NotLinear, constant_of, slopes_of
from course.equations.vectorised import Vectorised
from course.language.arrays import Value, as_column, spread

MOST_PIECES = 4096
"""The most combinations of the parents' values and the noise's ranges in one equation."""

Box = dict[Node, tuple[float, float]]  # A range for each noise term.


def discretise(network: Network) -> None:
    """Replace such noise in the network by finite noise."""
    users: dict[Node, list[Node]] = defaultdict(list)
    for node in network.nodes:
        for parent in filter(_is_continuous, node.parents):
            users[parent].append(node)
    for node in (*network.targets, *(node for node, _ in network.evidence)):
        users.pop(node, None)
    finder = _Finder()
    compared = [u for u in users if all(not mechanism(x) and finder.levels(x) for x in users[u])]
    for u in compared:
        if u.noise:
            cuts = sorted(finder.cuts[u] - {u.noise.low, u.noise.high})
            pairs = zip([-math.inf, *cuts], cuts, strict=False)
            u.noise = u.noise.in_steps([cut for last, cut in pairs if not _coincide(last, cut)])


class _Finder:
    """Finds the values that each node can take, and the thresholds that its noise meets."""

    def __init__(self) -> None:
        self.cuts: dict[Node, set[float]] = defaultdict(set)
        self._levels: dict[Node, list[Value]] = {}
        self._traced: dict[tuple[object, ...], list[Value]] = {}  # Worlds share many rows.

    def levels(self, node: Node) -> list[Value]:
        """Empty unless they are few."""
        return compute(node, self._levels, self._find)

    def _find(self, node: Node) -> list[Value]:
        if node.noise:
            return node.noise.table[0].tolist() if node.noise.table else []
        if function := mechanism(node):
            return function.levels.tolist()
        options = [[x] if _is_continuous(x) else self._levels[x] for x in node.parents]
        if not 0 < math.prod(map(len, options)) <= MOST_PIECES:
            return []
        rows, noise = list(product(*options)), list(filter(_is_continuous, node.parents))
        try:
            if not noise:
                columns = [as_column(values) for values in zip(*rows, strict=True)]
                found = spread(node.function(*columns), 1).tolist()
            elif isinstance(node.function, Vectorised):
                found = self._trace(node.function, rows, noise)
            else:
                return []
        except (NotLinear, ValueError):
            return []
        return list(dict.fromkeys(found))

    def _trace(self, equation: Vectorised, rows: list[tuple], noise: list[Node]) -> list[Value]:
        pieces: list[tuple[tuple, Box, Value]] = []
        for row in rows:
            waiting = [{u: (u.noise.low, u.noise.high) for u in noise if u.noise}]
            while waiting and (equation, row) not in self._traced:
                box = waiting.pop()
                pieces.append((row, box, _follow(equation, row, box, waiting)))
                if len(pieces) > MOST_PIECES:
                    raise NotLinear
        if pieces:
            _confirm(equation, pieces)
        for row, box, value in pieces:
            self._traced.setdefault((equation, row), []).append(value)
            for u, ends in box.items():
                self.cuts[u].update(ends)
        return [value for row in rows for value in self._traced[equation, row]]


def _follow(equation: Vectorised, row: tuple, box: Box, waiting: list[Box]) -> Value:
    """Run the equation once. At each comparison, go on below the threshold and keep the rest."""

    def side(u: Node, cut: float) -> int:
        low, high = box[u]
        if cut <= low or _coincide(cut, low):
            return 1
        if cut < high and not _coincide(cut, high):
            waiting.append(box | {u: (cut, high)})
            box[u] = low, cut
        return -1

    def sign(difference: Value) -> Value:
        if len(slopes_of(difference)) != 1 or np.ndim(constant_of(difference)) > 1:
            raise NotLinear
        [(u, slope)] = difference.slopes.items()
        cuts, up = -difference.constant / slope, 1 if slope > 0 else -1
        if isinstance(cuts, np.ndarray) and cuts.ndim:  # As in (U > cumulative).sum().
            return np.array([up * side(u, cut) for cut in cuts.tolist()])
        return up * side(u, float(cuts))

    value = equation.trace([Affine(0, {x: 1}, sign) if isinstance(x, Node) else x for x in row])
    if isinstance(value, Affine):
        raise NotLinear
    return value


def _confirm(equation: Vectorised, pieces: list[tuple[tuple, Box, Value]]) -> None:
    """Real calls at both ends of each piece must give its value."""
    rows, boxes, values = zip(*pieces, strict=True)
    lists = [list(column) * 2 for column in zip(*rows, strict=True)]
    for position, u in enumerate(rows[0]):
        if isinstance(u, Node) and u.noise:
            ends = np.array([box[u] for box in boxes]).T
            lists[position] = np.ravel(u.noise.inside(*ends)).tolist()
    if not equation.confirms(lists, list(values) * 2):
        raise NotLinear


def _coincide(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=1e-15)


def _is_continuous(node: Node) -> bool:
    return node.noise is not None and not node.noise.discrete
