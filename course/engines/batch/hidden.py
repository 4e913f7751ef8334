"""Noise that a row leaves open, as it does a hidden confounder's or that of a missing cell."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from course.engines.batch.abduction import Abduction, Cells
from course.engines.batch.feasibility import unknowns_of
from course.engines.couplings import mechanism
from course.engines.rows import Rows
from course.engines.sampled.units import FEWEST_EFFECTIVE
from course.engines.worlds import Node, ancestors
from course.equations.affine import Affine, NotLinear, line, slopes_of
from course.equations.noise import Noise, standard_normal
from course.equations.values import take
from course.language.arrays import Value, spread, store

TRIALS = (256, 4096)
"""How many units are simulated for each row: first for all rows, then for those that need more."""
MOST_UNITS = 2**17


def untie(found: Abduction) -> set[Node]:
    """Rewrite normal noise that the rows tie together in terms of independent terms.

    Gives the open terms that stay tied to evidence. Each other one follows its own distribution.
    """
    rows = found.rows
    tied = {u for node, _ in found.unsolved for u in unknowns_of(rows, node)}
    solved = {u: rows.values[u] for u in rows.solved if slopes_of(rows.values[u]).keys() - {u}}
    free = list(dict.fromkeys(u for value in solved.values() for u in value.slopes))
    moments = {u: u.noise.moments for u in (*solved, *free) if u.noise and u.noise.normal}
    if not free or len(moments) < len(solved) + len(free) or tied.intersection(free):
        return tied.union(free)
    # In standard units, each solved term is `offsets + slopes @ free`, and all are normal.
    means = {u: x[0] for u, x in moments.items() if x}
    sds = {u: x[1] ** 0.5 for u, x in moments.items() if x}
    entries = [x.slopes.get(u, 0) * sds[u] / sds[s] for s, x in solved.items() for u in free]
    slopes = np.stack(np.broadcast_arrays(*entries), -1).reshape(-1, len(solved), len(free))
    at_means = {
        s: x.constant + sum(k * means[u] for u, k in x.slopes.items()) for s, x in solved.items()
    }
    offsets = np.stack(
        [spread((x - means[s]) / sds[s], rows.size) for s, x in at_means.items()], -1
    )
    identity = np.broadcast_to(np.eye(len(free)), (len(slopes), len(free), len(free)))
    q, r = np.linalg.qr(np.concatenate([slopes, identity], axis=1))
    root = q[:, len(solved) :]  # The inverse of r, and a square root of the posterior covariance.
    centres = -(root @ (q[:, : len(solved)].mT @ offsets[..., None]))[..., 0]
    terms = [Node(f"normal {i}", noise=standard_normal()) for i in range(len(free))]
    factors = root[0, ..., None] if len(r) == 1 else root.transpose(1, 2, 0)
    rewritten = {}
    for i, u in enumerate(free):
        loadings = {
            z: sds[u] * (x if len(x) > 1 else x[0]) for z, x in zip(terms, factors[i], strict=True)
        }
        rewritten[u] = line(means[u] + sds[u] * centres[:, i], loadings)
    rows.fix(rewritten)
    return tied


def draw(
    found: Abduction, evidence: Cells, targets: Sequence[Node], random: np.random.Generator
) -> None:
    """Fix all the noise that the targets need, at one draw from each row's posterior."""
    rows = found.rows
    if not any(unknowns_of(rows, target) for target in targets):
        return
    tied = untie(found)
    if wanted := {u for x in targets for u in unknowns_of(rows, x)} & tied:
        drawn = _by_importance(found, _linked(wanted, evidence), random)
        for node in [node for node in rows.values if node.parents]:
            del rows.values[node]
        rows.values.update(drawn)
    left = dict.fromkeys(u for target in targets for u in unknowns_of(rows, target))
    rows.fix({u: u.noise.draw(rows.size, random) for u in left if u.noise})


def _linked(noise: set[Node], evidence: Cells) -> Cells:
    """The evidence that bears on this noise, directly or through other noise."""
    behind = {node: {x for x in ancestors([node]) if x.noise} for node, _ in evidence}
    while (more := noise.union(*(x for x in behind.values() if x & noise))) != noise:
        noise = more
    return [(node, seen) for node, seen in evidence if behind[node] & noise]


def _by_importance(
    found: Abduction, evidence: Cells, random: np.random.Generator
) -> dict[Node, Value]:
    """Simulate units for each row, and pick one by its weight. Rows left in doubt cease to fit."""
    rows = found.rows
    uses = Counter(x for node, _ in evidence for x in ancestors([node]) if x.noise)
    noise = sorted(uses, key=lambda u: u.name)
    own = []  # For each observation, a term to solve for.
    for node, _ in evidence:
        options = [x for x in node.parents or [node] if uses[x] == 1]
        own += options[-1:] if len(options) == 1 or not mechanism(node) else []
    cells = {x: value for x, value in rows.values.items() if not x.parents and not x.noise}
    picked = {u: np.resize(u.noise.probes[32], rows.size) for u in noise if u.noise}
    waiting = rows.fits.copy()
    for trials in TRIALS:
        left = np.flatnonzero(waiting)
        for start in range(0, len(left), MOST_UNITS // trials):
            some = left[start : start + MOST_UNITS // trials]
            copies = some.repeat(trials)
            known = {x: take(value, copies) for x, value in cells.items()}
            known |= {
                u: u.noise.draw(len(copies), random) for u in noise if u.noise and u not in own
            }
            seen = [(node, column[copies]) for node, column in evidence]
            units = Abduction(Rows(len(copies), known, own), seen, found.shared, random)
            chosen, is_sure = _pick(units, own, trials, random)
            for u in noise:
                value = spread(units.rows.values[u], len(copies))[chosen[is_sure]]
                picked[u] = store(picked[u], some[is_sure], value)
            waiting[some[is_sure]] = False
    rows.fits &= ~waiting
    return picked


def _pick(
    units: Abduction, own: list[Node], trials: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """One of each row's units, and whether there were enough good ones to pick from."""
    rows = units.rows
    if units.unsolved:
        raise NotLinear
    open_terms = {u for x in rows.values.values() if isinstance(x, Affine) for u in x.slopes}
    rows.fix({u: u.noise.draw(rows.size, random) for u in sorted(open_terms, key=lambda u: u.name)})
    logs = rows.log_weights().reshape(-1, trials)
    densities = spread(sum(x * 1 for x in rows.are_densities), rows.size).reshape(-1, trials)
    fewest = np.where(logs > -np.inf, densities, np.inf).min(axis=1, keepdims=True)
    logs = np.where(densities == fewest, logs, -np.inf)
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    totals, starts = weights.sum(axis=1), np.arange(len(logs)) * trials
    is_sure = totals**2 >= FEWEST_EFFECTIVE * (weights**2).sum(axis=1)
    is_sure |= ((weights == 0) | (weights == 1)).all(axis=1) & (fewest[:, 0] == 0)  # An exact draw.
    is_sure &= ~units.unsure.reshape(-1, trials).any(axis=1)
    best = starts + logs.argmax(axis=1)
    for u in own:
        # If even the best unit needs rare noise, other rare noise may explain the row as well.
        assert u.noise
        is_sure &= _is_ordinary(u.noise, spread(rows.values[u], rows.size)[best], 2 / trials)
    below = weights.cumsum(axis=1)[:, :-1] <= (totals * random.random(len(logs)))[:, None]
    return starts + below.sum(axis=1), is_sure


def _is_ordinary(noise: Noise, values: np.ndarray, share: float) -> np.ndarray:
    """Whether they lie outside the rarest share of the noise."""
    if noise.discrete:
        return noise.log_density(values) >= noise.log_density(noise.probes).max() + np.log(share)
    low, high = noise.quantile(np.array([share, 1 - share]))
    return (low <= values) & (values <= high)
