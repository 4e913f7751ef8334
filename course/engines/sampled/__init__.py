"""Importance sampling, for the questions that no exact engine can answer.

Evidence is never softened. A unit either fits an event or is dropped. A continuous value is met
exactly, by solving for one noise term (a pivot), whose density is the importance weight.

`proposals` draws more often what is rare, `search` finds where each noise term would explain the
evidence, and `stages` takes a long list of evidence in turn, resampling as it goes.
"""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from course.engines.finite import Evidence, Joint
from course.engines.sampled.stages import ISLANDS, Stages
from course.engines.sampled.units import FEWEST_EFFECTIVE, Sample, Units, combine
from course.engines.worlds import Node

MOST_ROUNDS = 20
"""With rare evidence, up to this many times as many units are drawn as were asked for."""
FEW_OBSERVATIONS = 8
"""Up to this many are first tried all at once, since resampling can lose a rare explanation."""

Seed = int | np.random.Generator | None


def generator(seed: Seed) -> np.random.Generator:
    """Not the stream that `sample` takes from the same seed, as its rows may be the evidence."""
    return np.random.default_rng([seed, 1] if isinstance(seed, int | np.integer) else seed)


class Sampler:
    """Takes the finite part from its exact posterior, and draws the unknown noise."""

    def __init__(
        self, joint: Joint, unknowns: list[Node], evidence: Evidence, random: np.random.Generator
    ) -> None:
        self.joint, self.unknowns, self.evidence, self.random = joint, unknowns, evidence, random

    def sample(self, targets: Sequence[Node], size: int, enough: float | None = None) -> Sample:
        """Draw `size` units, and more while their effective number is below `enough`."""
        enough = max(size / 10, FEWEST_EFFECTIVE) if enough is None else enough
        parts = self.joint, self.unknowns, self.evidence, targets, self.random
        plans = [Stages(*parts, in_turn=False)]
        if len(self.evidence) > 1 and len((in_turn := Stages(*parts, in_turn=True)).stages) > 1:
            plans.insert(len(self.evidence) <= FEW_OBSERVATIONS, in_turn)
        for plan in plans[:-1]:
            with suppress(ValueError):
                return self._rounds(plan, size, enough, most=MOST_ROUNDS // 4)
        return self._rounds(plans[-1], size, enough, MOST_ROUNDS)

    def _rounds(self, plan: Stages, size: int, enough: float, most: int) -> Sample:
        step = plan.batch_size(size)
        batches: list[Units] = []
        sample = None
        for drawn in range(step, most * max(size, step) + 1, step):
            batches += plan.run(step)
            if batches and drawn >= size:
                sample = combine(batches, plan.targets)
                if not (self.evidence and enough) or sample.is_worth(enough, ISLANDS / 2):
                    return sample
            if not batches and enough and drawn >= 4 * size:
                break  # The other rounds would not find enough.
        if sample is None and plan.refusal:
            raise plan.refusal
        if sample and sample.is_worth(FEWEST_EFFECTIVE, ISLANDS / 2):
            return sample
        if sample and sample.effective_size >= FEWEST_EFFECTIVE:
            raise ValueError(
                "The evidence is too rare to sample: its best explanations lie further out "
                "than most simulated units, so even the standard error would mislead. "
                "Raise samples=, or give less extreme evidence."
            )
        raise ValueError(
            f"The evidence is too rare to sample: {drawn:,} simulated units were worth fewer than "
            f"{FEWEST_EFFECTIVE} that fit it. Raise samples=, or give less extreme evidence."
        )
