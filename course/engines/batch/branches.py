"""Equations that compare their noise with something, as max(0, X + U) and U < p do.

The equation is run on whole columns once for each way that its comparisons can turn out. Each run
gives a linear piece, and in each row the range of the noise over which that piece holds.
"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from course.engines.rows import Random, Rows
from course.engines.worlds import Node, ancestors, compute
from course.equations import examples
from course.equations.affine import (
    Affine,
    NotLinear,
    constant_of,
    has_unknowns,
    slopes_of,
    substitute,
)
from course.equations.values import take
from course.equations.vectorised import Vectorised
from course.language.arrays import Mask, Value, spread
from course.language.tolerances import agree

MOST_BRANCHES = 64
LEAST_CHANCE = 1e-9
"""A range that is less likely than this cannot be drawn from precisely, so its row is left open."""

Range = tuple[Value, Value]
Box = dict[Node, Range]


def solve(rows: Rows, node: Node, seen: Value, unknown: Node, random: Random) -> tuple[Range, Mask]:
    """Find the range of the noise that gives `seen`, and fix the noise at a value within it.

    Also says in which rows there are several such ranges or values. Those cease to fit.
    """
    noise = unknown.noise
    assert noise
    points, ranges = np.zeros((2, rows.size), int)
    point, low, high = np.full((3, rows.size), noise.probes[32])
    steepness = np.ones(rows.size)
    for path, line in _paths(rows, node, {unknown: (noise.low, noise.high)}):
        (start, end), slope = path.box[unknown], slopes_of(line).get(unknown, 0)
        flat = (slope == 0) & (start < end) & agree(constant_of(line), seen)
        low, high = np.where(flat, start, low), np.where(flat, end, high)
        ranges += flat
        if np.any(slope) and seen.dtype.kind in "if":
            found = (seen - line.constant) / slope
            inside = (start <= found) & (found <= end)
            point, points = np.where(inside, found, point), points + inside
            steepness = np.where(inside, slope, steepness)
    before = noise.distribution.cdf(low)
    chance = noise.distribution.cdf(high) - before
    # A single point has probability 0, so it counts only where there is no range.
    ranged, single = (ranges == 1) & (chance > LEAST_CHANCE), (ranges == 0) & (points == 1)
    share = random.random(rows.size) if random else 0.5
    value = np.where(ranged, noise.quantile(before + share * chance), point)
    rows.fix({unknown: value})
    rows.fits &= (ranged | single) & agree(rows.value(node), seen)
    rows.solved[unknown] = single
    rows.jacobians.append((ranged | single, np.where(ranged, 1 / chance, steepness)))
    rows.are_densities.append(single)
    within = np.where(ranged, low, value), np.where(ranged, high, value)
    return within, (ranges > 1) | ((ranges == 0) & (points > 1))


def is_constant(rows: Rows, node: Node, box: Box) -> Value:
    """In which rows the node has the same value over the whole range of the noise."""
    constant = np.ones(rows.size, bool)
    for path, line in _paths(rows, node, box):
        same = agree(constant_of(line), constant_of(rows.value(node)))
        constant &= (same & (sum(map(abs, slopes_of(line).values())) == 0)) | ~path.is_possible()
    return constant


def mean(rows: Rows, node: Node, box: Box) -> Value:
    """The node's mean, where each open term is independent, and may be confined to a range."""
    total = np.zeros(rows.size)
    for path, line in _paths(rows, node, box):
        if np.asarray(constant_of(line)).dtype.kind not in "biuf" or path.box.keys() & slopes_of(
            line
        ):
            raise NotLinear
        share = path.is_possible() * 1.0
        for u, ends in path.box.items():
            assert u.noise
            share = share * u.noise.mass(*ends) / (u.noise.mass(*box[u]) if u in box else 1)
        means = {u: (u.noise.moments or [math.nan])[0] for u in slopes_of(line)}
        total += np.where(share == 0, 0, share * substitute(line, means))
    return total


def _paths(rows: Rows, node: Node, box: Box) -> Iterator[tuple["_Path", Value]]:
    upstream = ancestors([node])
    moved = {x for x in upstream if box.keys() & ancestors([x])}
    known = {x: rows.values[x] for x in upstream - moved if x in rows.values}
    known |= {u: Affine(0, {u: 1}) for u in box.keys() & upstream}
    waiting: list[list[int]] = [[]]
    for _ in range(MOST_BRANCHES):
        path = _Path(waiting.pop(), {u: box[u] for u in box if u in upstream}, rows.size)
        yield path, path.follow(node, dict(known))
        if not (waiting := waiting + path.forks):
            return
    raise NotLinear


class _Path:
    """One run. It answers comparisons with the given signs, and notes where it could fork."""

    def __init__(self, signs: list[int], box: Box, size: int) -> None:
        self.signs, self.box, self.size = signs, box, size
        self.asked = 0
        self.forks: list[list[int]] = []
        self.traced: list[tuple[Vectorised, list[Value], Value]] = []

    def is_possible(self) -> np.ndarray:
        possible = np.ones(self.size, bool)
        for low, high in self.box.values():
            possible &= low < high
        return possible

    def follow(self, node: Node, values: dict[Node, Value]) -> Value:
        found = compute(node, values, partial(self._step, values))
        for traced in self.traced:
            self._confirm(*traced)
        return found

    def _step(self, values: dict[Node, Value], node: Node) -> Value:
        given = [values[parent] for parent in node.parents]
        given = [Affine(x.constant, x.slopes, self._sign) if slopes_of(x) else x for x in given]
        if not isinstance(node.function, Vectorised) or not has_unknowns(given):
            return node.function(*given)
        self.traced.append((node.function, given, node.function.trace(given, self.size)))
        return self.traced[-1][2]

    def _confirm(self, equation: Vectorised, given: list[Value], result: Value) -> None:
        """Real calls must agree at both ends of the ranges, in a sample of the rows."""
        if not len(rows := np.flatnonzero(self.is_possible())):
            return
        rows = rows[examples.rows([rows, *(take(x, rows) for x in (*given, result))], spread=12)]
        within = {
            u: u.noise.inside(*(take(x, rows) for x in r)) for u, r in self.box.items() if u.noise
        }
        for end in (0, 1):
            ends = {u: spread(pair[end], len(rows)) for u, pair in within.items()}
            points = examples.of_unknowns([*given, result], rows, ends)
            if not equation.confirms([points(x) for x in given], points(result), [0]):
                raise NotLinear

    def _sign(self, difference: Value) -> int:
        if len(slopes_of(difference)) != 1 or self.asked > MOST_BRANCHES:
            raise NotLinear
        [(u, slope)] = difference.slopes.items()
        if (
            not np.all(slope)
            or u.noise.discrete
            or np.shape(difference.constant) not in ((), (self.size,))
        ):
            raise NotLinear
        threshold = np.asarray(-difference.constant / slope)
        start, end = self.box.setdefault(u, (u.noise.low, u.noise.high))
        options = {}
        for sign in (1, -1):
            above = np.asarray(sign * slope > 0)
            low = np.where(above, np.maximum(start, threshold), start)[()]
            options[sign] = low, np.where(above, end, np.minimum(end, threshold))[()]
        if self.asked == len(self.signs):
            possible = self.is_possible()
            open_signs = [
                s for s, (low, high) in options.items() if np.any(possible & (low < high))
            ]
            first, *others = open_signs or [1]
            self.forks += [[*self.signs, sign] for sign in others]
            self.signs.append(first)
        sign, self.asked = self.signs[self.asked], self.asked + 1
        self.box[u] = options[sign]
        return sign
