"""Chooses how to answer: exactly if any engine can, and otherwise by sampling.

worlds    lays out every world that a question mentions as one network
finite    sums over the noise that has a list of values
linear    takes over from there for continuous noise, one `Case` at a time
sampled   simulates units, solving for their noise in `Rows`
refusals  words the ways of giving up
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from course.distributions import Distribution
from course.engines import finite, linear, sampled
from course.engines.case import Case
from course.engines.finite import Evidence, Joint
from course.engines.refusals import Impossible, Inexact
from course.engines.worlds import Mechanisms, Network, Node
from course.language.expressions import Expression

SAMPLES = 100_000
LOG_TINY = math.log(1e-250)
"""Evidence rarer than this could be better explained by a tail that was cut off."""


@dataclass
class Start:
    """The finite part's posterior, and the noise and evidence that remain."""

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


@np.errstate(all="ignore")
def answer(
    model: Mechanisms,
    evidence: Sequence[Expression],
    quantity: Expression,
    samples: int = SAMPLES,
    seed: int | None = 0,
    moments_only: bool = False,
) -> Distribution:
    """The distribution of a quantity, given the evidence."""
    network = Network(model, evidence)
    found = _distribution(network, network.node(quantity), samples, seed, moments_only)
    found.name = str(quantity)
    return found


def _distribution(
    network: Network, target: Node, samples: int, seed: int | None, moments_only: bool
) -> Distribution:
    starts = []
    for start in _starts(network, [target]):
        starts.append(start)
        if target in start.joint.columns and not start.evidence:
            return Distribution(start.joint.columns[target], start.joint.probabilities)
        if not start.cases:
            continue
        with suppress(Inexact):
            found = linear.predict(start.cases, target, moments_only)
            if not linear.is_weighed(start.cases):
                # The evidence fixes the answer, provided that it can happen: find one such unit.
                _sampler(starts[0], seed).sample([], min(samples, 10_000), enough=0)
            return found
    sample = _sample(starts[0], [target], samples, seed)
    return Distribution(sample.columns[0], sample.weights, sampled=True)


@np.errstate(all="ignore")
def joint(network: Network, targets: Sequence[Node]) -> Joint:
    """The exact joint distribution of targets that depend on finite noise alone."""
    start = next(_starts(network, targets))
    if start.unknowns or not all(target in start.joint.columns for target in targets):
        raise ValueError(
            "A joint table needs noise with a short list of values, such as bernoulli(0.5). "
            "For other models, ask P(...) about several variables at once, or use sample(...)."
        )
    return start.joint


@np.errstate(all="ignore")
def draw(
    network: Network, targets: Sequence[Node], size: int, seed: sampled.Seed
) -> list[np.ndarray]:
    """Equally likely units that fit the evidence: a column for each target."""
    random = np.random.default_rng(seed)
    if not network.evidence:
        sampler = _sampler(_without_finite_part(network), random)
        return [column[:size] for column in sampler.sample(targets, size).columns]
    start = next(_starts(network, targets))
    exact = start.cases and linear.is_weighed(start.cases)
    sample = _sample(start, targets, size if exact else max(10 * size, 10_000), random)
    count = len(sample.weights)
    rows = random.permutation(size) if exact else random.choice(count, size, p=sample.weights)
    return [column[rows] for column in sample.columns]


def _starts(network: Network, targets: Sequence[Node]) -> Iterator[Start]:
    """First with the finite noise summed out; failing that, with all noise left unknown."""
    listed = finite.finite_nodes(network)
    noise = [node.noise for node in listed if node.noise]
    if noise or all(target in listed for target in targets):
        cut = any(each.tail_is_cut for each in noise)
        others = [node for node in network.nodes if node not in listed]
        needed = [*targets, *(parent for node in others for parent in node.parents)]
        wanted = [node for node in dict.fromkeys(needed) if node in listed]
        evidence = [fact for fact in network.evidence if fact[0] in listed]
        try:
            found = finite.posterior(list(listed), evidence, wanted)
        except Inexact:
            pass
        except Impossible:
            if not cut:
                raise
        else:
            if not cut or found.log_evidence > LOG_TINY:
                rest = [fact for fact in network.evidence if fact[0] not in listed]
                found = found.merged() if others else found
                yield Start(found, [node for node in others if node.noise], rest, cut)
                if not noise:
                    return
    yield _without_finite_part(network)


def _without_finite_part(network: Network) -> Start:
    unknowns = [node for node in network.nodes if node.noise]
    return Start(Joint({}, np.ones(1)), unknowns, network.evidence)


def _sample(start: Start, targets: Sequence[Node], size: int, seed: sampled.Seed) -> sampled.Sample:
    if start.cases and linear.is_weighed(start.cases):
        return sampled.from_cases(start.cases, targets, size, np.random.default_rng(seed))
    return _sampler(start, seed).sample(targets, size)


def _sampler(start: Start, seed: sampled.Seed) -> sampled.Sampler:
    return sampled.Sampler(start.joint, start.unknowns, start.evidence, np.random.default_rng(seed))
