"""One batch of weighted units, which meet the evidence in one stage or in several.

Each stage draws the noise that its evidence needs. Between stages the units are resampled, as in
a particle filter, so that a long series does not leave all the weight on one unit.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np

from course.engines.finite import Evidence, Joint
from course.engines.linear import normalised
from course.engines.refusals import Impossible, describe, needs_inverse
from course.engines.sampled import proposals, search
from course.engines.sampled.pivots import Draws, Pivots
from course.engines.sampled.units import MOST_CELLS, NEGLIGIBLE, Units
from course.engines.worlds import Node, ancestors, compute
from course.equations.values import take
from course.language.arrays import Value, spread
from course.language.tolerances import agree, equal

ISLANDS = 64
SMALLEST_ISLAND = 200


@dataclass
class Stage:
    noise: list[Node] = field(default_factory=list)
    events: Evidence = field(default_factory=list)
    measurements: Evidence = field(default_factory=list)
    # These are found on the first batch.
    pivots: Pivots | None = None
    solved: set[Node] = field(default_factory=set)
    roots: dict[Node, np.ndarray] = field(default_factory=dict)


class Stages:
    """Unless the evidence is taken `in_turn`, there is one stage."""

    def __init__(
        self,
        joint: Joint,
        unknowns: list[Node],
        evidence: Evidence,
        targets: Sequence[Node],
        random: np.random.Generator,
        in_turn: bool,
    ) -> None:
        self.joint, self.evidence, self.targets, self.random = joint, evidence, targets, random
        self.refusal: ValueError | None = None
        self.stages = self._divide(unknowns, in_turn)
        # Noise that no evidence bears on is drawn last, for the units that are left.
        staged = {node for stage in self.stages for node in stage.noise}
        self.rest = [node for node in unknowns if node not in staged]
        self._schedule()

    def batch_size(self, size: int) -> int:
        widest = max(len(nodes) for nodes in self.ready.values()) if self.ready else 0
        size = min(size, max(1000, MOST_CELLS // (widest + len(self.joint.columns) + 8)))
        return size if len(self.stages) < 2 else max(size, ISLANDS * SMALLEST_ISLAND)

    def run(self, size: int) -> list[Units]:
        """The units that fit, if any do."""
        rows, logs = proposals.every_row(self.joint.probabilities, size, self.random)
        if len(self.stages) > 1:  # Deal the rows out, so that every island has its share of each.
            order = np.argsort(np.arange(size) % ISLANDS, kind="stable")
            rows, logs = rows[order], logs[order]
        several = len(self.joint.probabilities) > 1
        units = Units(
            {n: take(x, rows if several else 0) for n, x in self.joint.columns.items()}, logs
        )
        units.islands = order % ISLANDS if len(self.stages) > 1 else None
        for number, stage in enumerate(self.stages):
            if number:
                units.resample(size // ISLANDS, self.random)
            if not self._observe(units, stage, number):
                return []
            self._advance(units, number)
        drawn, ratios = self._propose(len(units), Stage(self.rest))
        units.values |= drawn
        units.logs = units.logs + sum(ratios.values())
        self._advance(units, len(self.stages))
        return [units]

    def _divide(self, unknowns: list[Node], in_turn: bool) -> list[Stage]:
        """A new stage may begin where every later measurement has new noise to be solved for."""
        pilot = self._prior(unknowns, 1000) if self.evidence else {}
        rows = self.random.choice(len(self.joint.probabilities), 1000, p=self.joint.probabilities)
        pilot |= {node: column[rows] for node, column in self.joint.columns.items()}
        place = {node: i for i, node in enumerate(unknowns)}
        singles, reached = [], set(self.joint.columns)
        for node, seen in self.evidence:
            new = ancestors([node], known=reached) - reached
            reached |= new
            stage = Stage(sorted(new & place.keys(), key=place.__getitem__))
            found = spread(compute(node, pilot, strict=False), 1000)
            is_event = found.dtype.kind != "f" or equal(found, seen).sum() > 1
            (stage.events if is_event else stage.measurements).append((node, seen))
            singles.append(stage)
        free = [
            not x.measurements or any(u.noise and not u.noise.discrete for u in x.noise)
            for x in singles
        ]
        stages: list[Stage] = []
        for single, may_begin in zip(singles, [*accumulate(free[::-1], min)][::-1], strict=True):
            if not stages or (in_turn and may_begin and single.noise):
                stages.append(Stage())
            stages[-1].noise += single.noise
            stages[-1].events += single.events
            stages[-1].measurements += single.measurements
        return stages

    def _schedule(self) -> None:
        """After which stage each node can be computed, and after which it is no longer needed."""
        last = len(self.stages)
        when = {
            u: i for i, stage in enumerate([*self.stages, Stage(self.rest)]) for u in stage.noise
        }
        when |= dict.fromkeys(self.joint.columns, 0)
        needed = dict.fromkeys(when, 0)
        due = {
            x: i
            for i, stage in enumerate(self.stages)
            for x, _ in stage.events + stage.measurements
        }

        def after_parents(node: Node) -> int:
            number = max((when[parent] for parent in node.parents), default=0)
            for parent in node.parents:
                needed[parent] = max(needed.get(parent, 0), number)
            return number

        for node, number in (due | dict.fromkeys(self.targets, last + 1)).items():
            compute(node, when, after_parents)
            needed[node] = max(needed.get(node, 0), number)
        self.needed = needed
        self.ready: dict[int, list[Node]] = defaultdict(list)
        for node, number in when.items():
            self.ready[number].append(node)

    def _advance(self, units: Units, number: int) -> None:
        """Compute what can be, and forget what later stages do not need: resampling copies it."""
        for node in self.ready[number]:
            if self.needed.get(node, 0) > number:
                units.value(node)
        units.values = {n: x for n, x in units.values.items() if self.needed.get(n, 0) > number}

    def _prior(self, noise: Sequence[Node], size: int) -> Draws:
        return {u: u.noise.draw(size, self.random) for u in noise if u.noise}

    def _propose(self, size: int, stage: Stage) -> tuple[Draws, Draws]:
        """Values and log weights. About one term of each unit comes from outside its prior."""
        logs = {}
        terms = [u for u in stage.noise if u not in stage.solved]
        drawn = self._prior([u for u in stage.noise if u in stage.solved], size)
        for u in terms:
            assert u.noise
            share = 1 / (1 + len(terms))
            drawn[u], logs[u] = proposals.draw(
                u.noise, size, self.random, share, stage.roots.get(u)
            )
        return drawn, logs

    def _prepare(self, units: Units, stage: Stage, number: int) -> Pivots:
        """Choose the pivots and search for explanations, on a few of the units."""
        chances = normalised(units.logs)
        rows = self.random.choice(len(units), search.TRIALS, p=chances)
        known = {node: take(value, rows) for node, value in units.values.items()}
        known |= self._prior(stage.noise, search.TRIALS)
        pivots = Pivots(stage.measurements, stage.noise)
        solved = pivots.choose(known, search.TRIALS, Units({}, np.zeros(search.TRIALS)).step).solved
        stage.solved = {u for u, where in solved.items() if where.all()}
        terms = [u for u in stage.noise if u not in stage.solved]
        # The noise may be what explains later evidence. A long series looks less far ahead.
        for later in self.stages[number : number + max(1, 64 // len(self.stages))]:
            known = self._prior(later.noise, search.TRIALS) | known
            for node, seen in later.measurements + later.events:
                for u, roots in search.roots(known, terms, node, seen, self.random).items():
                    stage.roots[u] = np.r_[stage.roots.get(u, []), roots]
        stage.roots = {u: self.random.permutation(x)[:64] for u, x in stage.roots.items()}
        return pivots

    def _observe(self, units: Units, stage: Stage, number: int) -> bool:
        """Weigh the units by a stage's evidence, and drop those that do not fit. Are any left?"""
        pivots = stage.pivots = stage.pivots or self._prepare(units, stage, number)
        drawn, logs = self._propose(len(units), stage)
        before, units.logs = units.logs, units.logs + sum(logs.values())
        rows = pivots.solve(units.values | drawn, len(units), units.step)
        if pivots.unmet:
            self._note_failure(*pivots.unmet)
            return False
        likelihood = rows.log_weights()
        unweighable = ~(likelihood < math.inf)
        if (
            unweighable.any()
            and normalised(units.logs.clip(-1e300))[unweighable].sum() < NEGLIGIBLE
        ):
            likelihood[unweighable] = -math.inf
        own = (np.where(rows.solved.get(u, False), 0, x) for u, x in logs.items())
        units.values, units.logs = rows.values, before + sum(own) + likelihood
        units.densities = units.densities + sum(rows.are_densities)
        units.keep(units.logs != -math.inf)
        self._note_failure(None)
        for node, seen in stage.events:
            if len(units):
                units.keep(np.broadcast_to(agree(units.value(node), seen), len(units)))
                self._note_failure(node, seen)
        return len(units) > 0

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
