"""Shows that rows are possible, by finding for each some noise that gives all its values at once.

Observations that share noise can each be possible, and yet not together: U > 0.7 and U < 0.5.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from course.engines.rows import Random, Rows
from course.engines.worlds import Node, ancestors, compute
from course.equations.affine import slopes_of, substitute
from course.equations.values import take
from course.language.arrays import Mask, Value
from course.language.tolerances import agree

ATTEMPTS = 16
PROBES = (0, -1, *range(1, 63))
"""The extremes come first, since one of them passes most thresholds."""
FEWEST_TRIED = 4096

Trial = dict[Node, Value]
Test = Callable[[np.ndarray, Trial], Mask]
"""Whether some rows pass, given values for the noise that is still unknown."""


def feasible(rows: Rows, unsolved: Sequence[tuple[Node, Value]]) -> np.ndarray:
    """In which rows the solved noise can be in its range while the unsolved evidence holds."""
    fits, tests = rows.fits.copy(), []
    for node, where in rows.solved.items():
        assert node.noise
        if node.noise.allows_anything:
            continue
        if unknowns := list(slopes_of(rows.values[node])):
            tests.append((unknowns, partial(_in_range, rows, node)))
        else:
            fits &= ~where | node.noise.allows(rows.values[node])
    tests += [(unknowns_of(rows, x), partial(_holds, rows, x, seen)) for x, seen in unsolved]
    if not tests:
        return fits
    waiting = fits.copy()
    waiting[_search(tests, np.flatnonzero(waiting), None)] = False
    for attempt in range(ATTEMPTS):
        if not (count := waiting.sum()):
            break
        # The few rows that are left are each tried many times at once.
        tried = np.flatnonzero(waiting).repeat(1 + FEWEST_TRIED // count)
        waiting[_search(tests, tried, np.random.default_rng(attempt))] = False
        if waiting.sum() == count:
            break
    return fits & ~waiting


def unknowns_of(rows: Rows, node: Node) -> list[Node]:
    """The noise terms, still unknown, on which a node depends."""
    lines = (rows.values[each] for each in ancestors([node]) if each.noise)
    return sorted({u for line in lines for u in slopes_of(line)}, key=lambda u: u.name)


def _search(
    tests: Sequence[tuple[list[Node], Test]], tried: np.ndarray, random: Random
) -> np.ndarray:
    """The rows that pass every test. Each test keeps the noise that passed the ones before it."""
    kept: dict[Node, np.ndarray] = {}
    passing = np.arange(len(tried))
    for unknowns, test in tests:
        new = {u: u.noise for u in unknowns if u.noise and u not in kept}
        kept |= {u: np.empty(len(tried), noise.probes.dtype) for u, noise in new.items()}
        failing = passing
        for probe in PROBES if new else (0,):
            if not len(failing):
                break
            trial = {
                u: noise.draw(len(failing), random) if random else take(noise.probes, probe)
                for u, noise in new.items()
            }
            for u, value in trial.items():
                kept[u][failing] = value
            passed = test(tried[failing], {u: kept[u][failing] for u in unknowns} | trial)
            failing = failing[~np.broadcast_to(passed, len(failing))]
        passing = np.setdiff1d(passing, failing, assume_unique=True)
    return tried[passing]


def _in_range(rows: Rows, node: Node, tried: np.ndarray, trial: Trial) -> Value:
    assert node.noise
    return node.noise.allows(substitute(take(rows.values[node], tried), trial))


def _holds(rows: Rows, node: Node, seen: Value, tried: np.ndarray, trial: Trial) -> Value:
    known = (x for x in ancestors([node]) if x in rows.values and not x.parents)
    values = {x: substitute(take(rows.values[x], tried), trial) for x in known}
    return agree(compute(node, values), seen[tried])
