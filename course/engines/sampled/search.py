"""Finds where one noise term would explain an observation, while the others are ordinary.

If Y = X + U is far out, then either X or U is. Solving for U alone would meet the first
explanation only when such an X happened to be drawn. So every term is solved for, numerically.
"""

from collections.abc import Sequence

import numpy as np

from course.engines.worlds import Node, ancestors, compute
from course.equations.noise import Noise
from course.equations.values import take
from course.language.arrays import Value, spread

TRIALS = 24
"""On how many units the search is run."""
MOST_LIGHT_TAILED = 8
"""Of noise with light tails, which seldom explains anything alone, the nearest are searched."""
PARTS, ROUNDS = 16, 7  # A range with a root in it is cut into parts, again and again.


def roots(
    units: dict[Node, Value],
    terms: Sequence[Node],
    node: Node,
    seen: Value,
    random: np.random.Generator,
) -> dict[Node, np.ndarray]:
    """For each noise term, values at which the node crosses `seen` in one of `TRIALS` units."""
    upstream = ancestors([node], known=units)
    noise = {x: x.noise for x in terms if x in upstream and x.noise and not x.noise.table}
    light = [x for x in noise if not _has_heavy_tail(noise[x])][-MOST_LIGHT_TAILED:]
    chosen = [x for x in noise if x in light or _has_heavy_tail(noise[x])]
    units = {x: value for x, value in units.items() if x in upstream}
    found: dict[Node, np.ndarray] = {}
    for start in range(0, len(chosen), 16):
        group = {x: noise[x] for x in chosen[start : start + 16]}
        found |= _search(
            units, group, node, seen, TRIALS if len(chosen) <= 4 else TRIALS // 3, random
        )
    return found


def _search(
    units: dict[Node, Value],
    terms: dict[Node, Noise],
    node: Node,
    seen: Value,
    trials: int,
    random: np.random.Generator,
) -> dict[Node, np.ndarray]:
    def crossings(term: np.ndarray, unit: np.ndarray, grid: np.ndarray) -> np.ndarray:
        """Between which neighbours in each row of the grid the node changes sides."""
        values = {x: take(value, unit.repeat(grid.shape[1])) for x, value in units.items()}
        for i, (x, noise) in enumerate(terms.items()):
            tried = noise.nearest(grid.ravel()).astype(values[x].dtype)
            values[x] = np.where(term.repeat(grid.shape[1]) == i, tried, values[x])
        found = spread(compute(node, values, strict=False), grid.size).reshape(grid.shape)
        is_number = found.dtype.kind in "if" and isinstance(seen, int | float)
        side = np.sign(found - seen) if is_number else 1 * (found == seen)
        return abs(np.diff(side)) > 0

    grids = [_grid(noise) for noise in terms.values()]
    width = max(map(len, grids))
    grid = np.repeat([np.pad(x, (0, width - len(x)), "edge") for x in grids], trials, axis=0)
    term, unit = np.divmod(np.arange(len(grid)), trials)
    row, cell = crossings(term, unit, grid).nonzero()
    kept = random.permutation(len(row))[: 2 * len(grid)]
    row, cell = row[kept], cell[kept]
    term, unit, low, high = term[row], unit[row], grid[row, cell], grid[row, cell + 1]
    for _ in range(ROUNDS if len(row) else 0):
        grid = np.linspace(low, high, PARTS + 1, axis=1)
        row, cell = np.arange(len(grid)), crossings(term, unit, grid).argmax(axis=1)
        low, high = grid[row, cell], grid[row, cell + 1]
    return {x: high[term == i] for i, x in enumerate(terms)}


def _grid(noise: Noise) -> np.ndarray:
    far = noise.probes[32] + np.outer([-1, 1], (noise.width or 1) * 8.0 ** np.arange(1, 11))
    points = np.r_[noise.probes[::2], *(ends[::2] for ends in noise.tails), far.ravel()]
    return np.unique(points.clip(noise.low, noise.high))


def _has_heavy_tail(noise: Noise) -> bool:
    """Heavier than normal: that reaches 1.3 widths from its middle at one in a billion."""
    return abs(noise.probes[[0, -1]] - noise.probes[32]).max() > 2 * noise.width
