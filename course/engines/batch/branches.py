"""Equations that compare their one noise term with something, as max(0, X + U) and U < p do.

The equation is run on whole columns once for each way that its comparisons can turn out. Each run
gives a linear piece, and in each row the range of the noise over which that piece holds.
"""

from dataclasses import dataclass

import numpy as np

from course.engines.rows import Random, Rows
from course.engines.worlds import Node
from course.equations.affine import Affine, NotLinear, constant_of, slopes_of
from course.equations.values import as_plain, as_read_only
from course.equations.vectorised import Vectorised
from course.language.arrays import Value
from course.language.tolerances import agree

MOST_BRANCHES = 32
LEAST_CHANCE = 1e-9
"""A range that is less likely than this cannot be drawn from precisely, so its row is left open."""


@dataclass
class Branch:
    """While the noise lies between `low` and `high`, the value is `constant + slope * noise`."""

    low: Value
    high: Value
    constant: Value = 0
    slope: Value = 0


def solve(rows: Rows, node: Node, seen: Value, unknown: Node, random: Random) -> Branch:
    """Find the range of the noise that gives `seen`, and fix the noise at a value within it."""
    assert unknown.noise
    law, everywhere = unknown.noise.distribution, Branch(unknown.noise.low, unknown.noise.high)
    points, ranges = np.zeros((2, rows.size), int)
    point, low, high = np.full((3, rows.size), unknown.noise.probes[32])
    for branch in _branches(rows, node, unknown, everywhere):
        flat = (branch.slope == 0) & (branch.low < branch.high) & agree(branch.constant, seen)
        low, high = np.where(flat, branch.low, low), np.where(flat, branch.high, high)
        ranges += flat
        if np.any(branch.slope):
            found = (seen - branch.constant) / branch.slope
            inside = (branch.low <= found) & (found <= branch.high)
            point, points = np.where(inside, found, point), points + inside
    start, chance = law.cdf(low), law.cdf(high) - law.cdf(low)
    # A single point has probability 0, so it counts only where there is no range.
    ranged = (ranges == 1) & (chance > LEAST_CHANCE)
    share = random.random(rows.size) if random else 0.5
    value = np.where(ranged, law.ppf(start + share * chance), point)
    rows.fix({unknown: value})
    rows.fits &= ranged | ((ranges == 0) & (points == 1) & unknown.noise.allows(point))
    rows.fits &= agree(rows.value(node), seen)
    return Branch(np.where(ranged, low, value), np.where(ranged, high, value))


def is_constant(rows: Rows, node: Node, unknown: Node, within: Branch) -> Value:
    """In which rows the node has the same value over the whole range of the noise."""
    constant = np.ones(rows.size, bool)
    for branch in _branches(rows, node, unknown, within):
        same = (branch.slope == 0) & agree(branch.constant, rows.value(node))
        constant &= same | (branch.low >= branch.high)
    return constant


def _branches(rows: Rows, node: Node, unknown: Node, within: Branch) -> list[Branch]:
    found: list[Branch] = []
    waiting: list[list[int]] = [[]]
    while waiting:
        path = _Path(waiting.pop(), within)
        found.append(path.follow(rows, node, unknown))
        waiting += path.forks
        if len(found) + len(waiting) > MOST_BRANCHES:
            raise NotLinear
    return found


class _Path:
    """One run. It answers comparisons with the given signs, and notes where it could fork."""

    def __init__(self, signs: list[int], within: Branch) -> None:
        self.signs, self.low, self.high = signs, within.low, within.high
        self.asked = 0
        self.forks: list[list[int]] = []

    def follow(self, rows: Rows, node: Node, unknown: Node) -> Branch:
        assert isinstance(node.function, Vectorised)
        if any(slopes_of(rows.value(x)) for x in node.parents if x is not unknown):
            raise NotLinear
        noise = Affine(0, {unknown: 1}, self._sign)
        values = [noise if x is unknown else as_read_only(rows.value(x)) for x in node.parents]
        try:
            line = node.function.function(**dict(zip(node.function.parents, values, strict=True)))
            parts = [as_plain(x, rows.size) for x in (constant_of(line), *slopes_of(line).values())]
        except Exception:
            raise NotLinear from None
        return Branch(self.low, self.high, *parts)

    def _sign(self, difference: Value) -> int:
        [slope] = slopes_of(difference).values() or [0]
        if not np.all(slope) or self.asked > MOST_BRANCHES:
            raise NotLinear
        threshold = np.asarray(-difference.constant / slope)
        options = {}
        for sign in (1, -1):
            above = np.asarray(sign * slope > 0)
            low = np.where(above, np.maximum(self.low, threshold), self.low)
            options[sign] = low, np.where(above, self.high, np.minimum(self.high, threshold))
        if self.asked == len(self.signs):
            first, *others = [s for s, (low, high) in options.items() if np.any(low < high)] or [1]
            self.forks += [[*self.signs, sign] for sign in others]
            self.signs.append(first)
        sign, self.asked = self.signs[self.asked], self.asked + 1
        self.low, self.high = options[sign]
        return sign
