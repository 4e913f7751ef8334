"""A study's data and assumptions, each as a fact about the shares of the kinds of people."""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from course.bounds.data import Share, Stratum
from course.bounds.population import TYPE, Y0, Y1, Population, X
from course.bounds.programme import Fact


def facts(population: Population, uncertain_arms: bool = False) -> list[Fact]:
    """All that is known. With a confidence level, each measurement becomes a band.

    The chance of a miss is split between the bands (Bonferroni), so that they all hold together.
    The sizes of a study's arms are taken as fixed, unless `uncertain_arms` says otherwise.
    """
    strata, weights = population.strata.values(), list(population.weights.values())
    bands = sum(each.measurements + uncertain_arms * len(each.tables) for each in strata)
    sample_size = weights[0].n  # None where the weights were given, and so are exact
    bands += len(weights) - 1 if sample_size else 0
    risk = (1 - population.level) / bands if population.level else 0.0

    # Kinds are numbered so that each row of eight is one level of one stratum.
    everyone = np.arange(len(population.groups) * len(X)).reshape(-1, len(X))
    ends = accumulate(max(1, len(stratum.tables)) for stratum in strata)
    members = np.split(everyone, list(ends)[:-1])
    sizes = [weight.value * (sample_size or 1) for weight in weights]
    found = list(_in_proportion([m.ravel() for m in members], sizes, risk if sample_size else 0))
    for stratum, groups in zip(strata, members, strict=True):
        found += _random_instrument(stratum, groups)
        found += _exogenous(stratum, groups, risk if uncertain_arms else 0)
        found += _limited_harm(groups, stratum.harm_limit)
        found += _measured(stratum, groups, risk)
    return [*found, *_limited_harm(everyone, population.max_harm)]


def _measured(stratum: Stratum, groups: np.ndarray, risk: float) -> Iterator[Fact]:
    """P(Y=1 | do(x)) from an experiment, and P(x, y) from observation."""
    outcome = Y0, Y1
    for x, share in stratum.experiment.items():
        yield Fact(groups.ravel(), np.tile(outcome[x] == 1, len(groups)), *share.band(risk))
    for group, table in zip(groups, stratum.tables.values(), strict=False):
        if "exogenous" in stratum.assume:
            for x, share in table.risks().items():
                yield Fact(group[x == X], outcome[x][x == X] == 1, *share.band(risk))
        else:
            for x, y in np.ndindex(2, 2):
                yield Fact(group, (x == X) & (outcome[x] == y), *table.share((x, y)).band(risk))


def _exogenous(stratum: Stratum, groups: np.ndarray, risk: float) -> Iterator[Fact]:
    """Every response type is treated equally often."""
    if "exogenous" in stratum.assume:
        for group, treated in zip(groups, stratum.treated, strict=True):
            for untreated_and_treated in group.reshape(2, 4).T:
                yield Fact(untreated_and_treated, np.array([False, True]), *treated.band(risk))


def _random_instrument(stratum: Stratum, groups: np.ndarray) -> Iterator[Fact]:
    """Every response type is spread over the levels in the same proportions."""
    sizes = [table.total for table in stratum.tables.values()]
    for of_one_type in groups.reshape(-1, 2, 4).transpose(2, 0, 1):
        yield from _in_proportion(list(of_one_type), sizes)


def _limited_harm(groups: np.ndarray, limit: float) -> Iterator[Fact]:
    if limit < 1:
        yield Fact(groups.ravel(), np.tile(TYPE == "harmed", len(groups)), 0, limit)


def _in_proportion(parts: list[np.ndarray], sizes: list[float], risk: float = 0) -> Iterator[Fact]:
    """The parts have these sizes: said by halves, which is sparser than each against everyone."""
    if half := len(sizes) // 2:
        whole, share = np.concatenate(parts), Share(sum(sizes[:half]) / sum(sizes), sum(sizes))
        yield Fact(whole, whole < parts[half][0], *share.band(risk))
        yield from _in_proportion(parts[:half], sizes[:half], risk)
        yield from _in_proportion(parts[half:], sizes[half:], risk)
