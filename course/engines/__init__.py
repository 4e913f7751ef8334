"""Chooses how to answer: exactly if any engine can, and otherwise by sampling.

`worlds` builds the twin network. `finite` sums over discrete noise, `linear` takes over from there
for continuous noise, and `sampled` does the rest. `batch` answers for every row of a table.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from course.distributions import Distribution
from course.engines import finite, linear, thresholds
from course.engines.case import Case
from course.engines.finite import Evidence, Joint
from course.engines.refusals import Impossible, Inexact
from course.engines.sampled import Sampler, Seed, generator
from course.engines.sampled.direct import from_cases, from_prior
from course.engines.sampled.units import Sample
from course.engines.worlds import Network, Node, ancestors

SAMPLES = 100_000
LOG_TINY = math.log(1e-250)
"""Evidence rarer than this may come from the tail that was cut off an endless list of values."""


@dataclass
class Reduction:
    """A question with its finite noise summed out: the posterior, and what is left to do."""

    joint: Joint
    unknowns: list[Node]
    evidence: Evidence
    tail_is_cut: bool = False

    @cached_property
    def cases(self) -> list[Case] | None:
        """The exact posterior, if there is one."""
        try:
            cases = linear.abduct(self.joint, self.unknowns, self.evidence)
        except Inexact:
            return None
        except Impossible:
            if self.tail_is_cut:
                return None
            raise
        best = self.joint.log_evidence + max(case.log_weight for case in cases)
        return None if self.tail_is_cut and best < LOG_TINY else cases

    def sampler(self, seed: Seed) -> Sampler:
        return Sampler(self.joint, self.unknowns, self.evidence, generator(seed))


@np.errstate(all="ignore")
def distribution(
    network: Network, samples: int = SAMPLES, seed: int | None = 0, moments_only: bool = False
) -> Distribution:
    """The distribution of the network's one target, given its evidence."""
    [target], tried = network.targets, []
    for reduced in _reductions(network):
        tried.append(reduced)
        if target in reduced.joint.columns and not reduced.evidence:
            return Distribution(reduced.joint.columns[target], reduced.joint.probabilities)
        if not reduced.cases:
            continue
        with suppress(Inexact):
            found = linear.predict(reduced.cases, target, moments_only)
            if not linear.has_weights(reduced.cases):
                # The evidence fixes the answer, provided that it can happen: find one such unit.
                tried[0].sampler(seed).sample([], min(samples, 10_000), enough=0)
            return found
    # With more rows than units, drawing each term on its own finds a rare one more surely.
    is_crowded = (
        len(tried[0].joint.probabilities) > samples and tried[0].evidence == network.evidence
    )
    sample = _sample(tried[-1 if is_crowded else 0], [target], samples, seed)
    return Distribution(
        sample.columns[0], sample.weights, (), sample.effective_size, sample.islands
    )


@np.errstate(all="ignore")
def joint(network: Network) -> Joint:
    """The exact joint distribution of targets that depend on finite noise alone."""
    reduced = next(_reductions(network))
    if reduced.unknowns or not all(x in reduced.joint.columns for x in network.targets):
        raise ValueError(
            "A joint table needs noise with a short list of values, such as bernoulli(0.5). "
            "For other models, ask P(...) about several variables at once, or use sample(...)."
        )
    return reduced.joint


@np.errstate(all="ignore")
def draw(network: Network, size: int, seed: Seed) -> list[np.ndarray]:
    """Equally likely units that fit the evidence: a column for each target."""
    targets = network.targets
    if not network.evidence:
        return from_prior(network, size, np.random.default_rng(seed))
    reduced, random = next(_reductions(network)), generator(seed)
    if reduced.cases and linear.has_weights(reduced.cases):
        sample, rows = (
            from_cases(reduced.cases, targets, size, random, False),
            random.permutation(size),
        )
        return [column[rows] for column in sample.columns]
    sample = reduced.sampler(random).sample(targets, max(10 * size, 10_000))
    rows = random.choice(len(sample.weights), size, p=sample.weights)
    return [column[rows] for column in sample.columns]


def _reductions(network: Network) -> Iterator[Reduction]:
    """First with the finite noise summed out; failing that, with all noise left unknown."""
    thresholds.discretise(network)
    targets, listed = network.targets, finite.finite_nodes(network)
    noise = [node.noise for node in listed if node.noise]
    is_coupled = any(listed.values())
    if noise or is_coupled or all(target in listed for target in targets):
        cut = any(each.tail_is_cut for each in noise)
        left = ancestors([*targets, *(node for node, _ in network.evidence)], known=listed)
        others = [x for x in network.nodes if x not in listed and (x in left or not is_coupled)]
        needed = [*targets, *(parent for node in others for parent in node.parents)]
        wanted = [node for node in dict.fromkeys(needed) if node in listed]
        evidence = [(x, seen) for x, seen in network.evidence if x in listed]
        try:
            found = finite.posterior(listed, evidence, wanted)
        except Inexact:
            pass
        except Impossible:
            if not cut:
                raise
        else:
            if not cut or found.log_evidence > LOG_TINY:
                rest = [(x, seen) for x, seen in network.evidence if x not in listed]
                found = found.merged() if others else found
                yield Reduction(found, [node for node in others if node.noise], rest, cut)
                if not noise and not is_coupled:
                    return
    yield _unreduced(network)


def _unreduced(network: Network) -> Reduction:
    unknowns = [node for node in network.nodes if node.noise]
    return Reduction(Joint({}, np.ones(1)), unknowns, network.evidence)


def _sample(reduced: Reduction, targets: Sequence[Node], size: int, seed: Seed) -> Sample:
    if reduced.cases and linear.has_weights(reduced.cases):
        return from_cases(reduced.cases, targets, size, generator(seed), weighted=True)
    return reduced.sampler(seed).sample(targets, size)
