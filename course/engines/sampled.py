"""Importance sampling, for the questions that no exact engine can answer.

Evidence is never softened. A unit either fits an event or is dropped. A continuous value is met
exactly, by solving for one noise term (a pivot), whose density is the importance weight.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from course.engines.case import Case
from course.engines.finite import Evidence, Joint
from course.engines.linear import normalised
from course.engines.refusals import Impossible, describe, needs_inverse
from course.engines.rows import Rows
from course.engines.worlds import Node, ancestors, compute
from course.equations.affine import Affine, NotLinear
from course.equations.values import take
from course.language.arrays import Value, common_type, spread
from course.language.tolerances import agree, equal

MOST_ROUNDS = 20
"""With rare evidence, up to this many times as many units are drawn as were asked for."""
FEWEST_EFFECTIVE = 50
"""With fewer effective units than this, not even the standard error could be trusted."""
MOST_CELLS = 2**24
MOST_FAR_PIVOTS = 16
PILOT = 16  # Units on which a choice of pivots is tried.

Draws = dict[Node, Value]
Seed = int | np.random.Generator | None


@dataclass
class Sample:
    """Simulated units: a column for each target, and weights that sum to 1."""

    columns: list[np.ndarray]
    weights: np.ndarray

    @property
    def effective_size(self) -> float:
        return float(1 / (self.weights**2).sum())

    @property
    def has_heavy_tail(self) -> bool:
        """Whether the largest weights are still growing, so that larger ones were missed.

        This is Hill's estimate of their Pareto shape. Above a half, they have no variance.
        """
        logs = np.log(np.partition(self.weights, -FEWEST_EFFECTIVE)[-FEWEST_EFFECTIVE:])
        return bool(logs.mean() - logs.min() > 0.5)


def from_cases(
    cases: list[Case], targets: Sequence[Node], size: int, random: np.random.Generator
) -> Sample:
    """Draw from a posterior that is known exactly."""
    shares = normalised([case.log_weight for case in cases]) if len(cases) > 1 else [1.0]
    step = max(1000, MOST_CELLS // (len(ancestors(targets)) + len(cases[0].sources)))
    parts = []
    for case, count in zip(cases, random.multinomial(size, shares), strict=True):
        parts += [_draw_case(case, targets, min(step, n), random) for n in range(count, 0, -step)]
    return Sample([_join(x) for x in zip(*parts, strict=True)], np.full(size, 1 / size))


def _draw_case(
    case: Case, targets: Sequence[Node], size: int, random: np.random.Generator
) -> list[np.ndarray]:
    sources = {
        i: source.draw(size, random)
        for i, source in enumerate(case.sources)
        if source and case.loadings[:, i].any()
    }
    values = {}
    for node, value in case.values.items():
        if not isinstance(value, Affine):
            values[node] = value
        elif node.noise:
            constant, slopes = case.in_sources(value)
            terms = (slopes[i] * draws for i, draws in sources.items() if slopes[i])
            values[node] = sum(terms, constant)
    return [spread(compute(target, values), size) for target in targets]


class Sampler:
    """Draws the finite part from its exact posterior, and the unknown noise from its prior."""

    def __init__(
        self, joint: Joint, unknowns: list[Node], evidence: Evidence, random: np.random.Generator
    ) -> None:
        self.joint, self.unknowns, self.evidence, self.random = joint, unknowns, evidence, random
        self.events: Evidence = []
        self.measurements: Evidence = []
        self.pivots: list[Node] = []
        self.refusal: ValueError | None = None
        pilot = self._draw(1000 if evidence else 1)
        for node, seen in evidence:
            found = spread(compute(node, pilot), 1000)
            is_event = found.dtype.kind != "f" or equal(found, seen).any()
            (self.events if is_event else self.measurements).append((node, seen))
        self._choose_pivots(self._draw(PILOT), PILOT)

    def sample(self, targets: Sequence[Node], size: int, enough: float | None = None) -> Sample:
        """Draw `size` units, and more while their effective number is below `enough`."""
        enough = max(size / 10, FEWEST_EFFECTIVE) if enough is None else enough
        needed = ancestors([*targets, *(node for node, _ in self.evidence)])
        step = min(size, max(1000, MOST_CELLS // (len(needed) + len(self.unknowns) + 1)))
        batches, sample = [], None
        for drawn in range(step, MOST_ROUNDS * size + 1, step):
            batches += self._batch(targets, step)
            if batches and drawn >= size:
                sample = _combine(batches)
                if not (self.evidence and enough):
                    return sample
                if sample.effective_size >= enough and not sample.has_heavy_tail:
                    return sample
            if not batches and enough and drawn >= 4 * size:
                break  # The other rounds would not find enough.
        if sample and sample.effective_size >= FEWEST_EFFECTIVE:
            if sample.has_heavy_tail:
                raise ValueError(
                    "The evidence is too rare to sample: its best explanations lie further out "
                    "than any simulated unit, so even the standard error would mislead. "
                    "Raise samples=, or give less extreme evidence."
                )
            return sample
        if sample is None and self.refusal:
            raise self.refusal
        raise ValueError(
            f"The evidence is too rare to sample: {drawn:,} simulated units were worth fewer than "
            f"{FEWEST_EFFECTIVE} that fit it. Raise samples=, or give less extreme evidence."
        )

    def _draw(self, size: int) -> Draws:
        chances = self.joint.probabilities
        rows = self.random.choice(len(chances), size, p=chances) if len(chances) > 1 else 0
        values = {node: take(column, rows) for node, column in self.joint.columns.items()}
        return values | {u: u.noise.draw(size, self.random) for u in self.unknowns if u.noise}

    def _choose_pivots(self, drawn: Draws, size: int) -> None:
        """Find as many noise terms as can be left unknown and solved for, the nearest first."""
        measured = [node for node, _ in self.measurements]
        upstream = ancestors(measured)
        continuous = [u for u in self.unknowns if u.noise and not u.noise.discrete]
        declared = {n.parents[inverse.position] for n in upstream for inverse in n.inverses}
        direct = {parent for node in measured for parent in node.parents}
        near = [u for u in continuous if u in declared]
        near += [u for u in continuous if u in direct and u not in declared]
        far = [u for u in continuous if u in upstream and u not in near][:MOST_FAR_PIVOTS]
        self.pivots, waiting = [], [far, near]
        while waiting:  # Try a whole group; if that fails, try each half of it.
            group = waiting.pop()
            try:
                self._solve(drawn, size, self.pivots + group)
                self.pivots += group
            except NotLinear:
                half = len(group) // 2
                waiting += [group[half:], group[:half]] if half else []

    def _solve(self, drawn: Draws, size: int, pivots: list[Node]) -> tuple[Rows, np.ndarray]:
        rows = Rows(size, {node: x for node, x in drawn.items() if node not in pivots}, pivots)
        densities = np.zeros(size, int)
        for node, seen in self.measurements:
            solved = rows.observe(node, seen)
            densities += solved
            if size > PILOT and solved.any() and not solved.all():
                self._check_unsolved(node, seen, {n: take(x, ~solved) for n, x in drawn.items()})
            if not rows.fits.any():
                self._note_failure(node, seen, rows.values.get(node))
                break
        return rows, densities

    def _check_unsolved(self, node: Node, seen: Value, drawn: Draws) -> None:
        """Dropping the units that were not solved for is right only if noise cannot move them."""
        nudged = dict(drawn)
        for unknown in self.unknowns:
            if unknown.noise and not unknown.noise.discrete and unknown not in self.pivots:
                middle = unknown.noise.probes[32]
                nudged[unknown] = drawn[unknown] + 1e-8 * (middle - drawn[unknown])
        change = abs(compute(node, nudged) - compute(node, drawn))
        if np.any((change > 0) & (change < 1e-4 * (1 + abs(seen)))):
            raise needs_inverse(node, seen)

    def _batch(self, targets: Sequence[Node], size: int) -> list[list[np.ndarray]]:
        """The units that fit: their numbers of densities, log weights, and the targets' values."""
        drawn = self._draw(size)
        try:
            rows, densities = self._solve(drawn, size, self.pivots)
        except NotLinear:  # A rare unit took a branch that the first few did not.
            self._choose_pivots(drawn, size)
            rows, densities = self._solve(drawn, size, self.pivots)
        if not rows.fits.any():
            return []
        rows.fix({pivot: drawn[pivot] for pivot in self.pivots})
        logs = rows.log_weights()
        fits, values = logs != -np.inf, rows.values
        self._note_failure(None)
        for event in [*self.events, None]:
            if not fits.any():
                return []
            if not fits.all():
                values = {n: take(value, fits) for n, value in values.items()}
                logs, densities = logs[fits], densities[fits]
            if event:
                fits = np.broadcast_to(agree(compute(event[0], values), event[1]), len(logs))
                self._note_failure(*event)
        return [[densities, logs, *(spread(compute(x, values), len(logs)) for x in targets)]]

    def _note_failure(self, node: Node | None, seen: Value = None, found: Value = None) -> None:
        """Note what to say if no unit ever gets past this observation."""
        if node and isinstance(found, np.ndarray) and len(np.unique(found)) > math.sqrt(len(found)):
            self.refusal = needs_inverse(node, seen)
        else:
            detail = f"had {describe(node, seen)} together with the rest" if node else "fitted it"
            self.refusal = Impossible(
                f"The evidence is impossible, or too rare to sample: no simulated unit {detail}. "
                "Check the values, or raise samples=."
            )


def _combine(batches: list[list[np.ndarray]]) -> Sample:
    densities, logs, *columns = (_join(parts) for parts in zip(*batches, strict=True))
    keep = densities == densities.min()  # Beside these, the others have probability 0.
    weights = normalised(logs[keep])
    return Sample([column[keep] for column in columns], weights)


def _join(parts: Sequence[np.ndarray]) -> np.ndarray:
    return np.concatenate(parts, dtype=common_type(parts))
