"""A study's data and assumptions, each as a constraint on the shares of the kinds of people."""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from course.bounds.data import Share, Stratum
from course.bounds.population import TYPE, Y0, Y1, Population, X
from course.bounds.programme import Constraint


def constraints(population: Population, uncertain_arms: bool = False) -> list[Constraint]:
    """All that is known. With a confidence level, each measurement becomes an interval.

    The error rate alpha is split between the intervals (Bonferroni), so that all hold together.
    The sizes of a study's arms are taken as fixed, unless `uncertain_arms` says otherwise.
    """
    strata, weights = population.strata.values(), list(population.weights.values())
    intervals = sum(each.measurements + uncertain_arms * len(each.tables) for each in strata)
    sample_size = weights[0].n  # None where the weights were given, and so are exact
    intervals += len(weights) - 1 if sample_size else 0
    alpha = (1 - population.level) / intervals if population.level else 0.0

    # Kinds are numbered so that each row of eight is one level of one stratum.
    everyone = np.arange(len(population.groups) * len(X)).reshape(-1, len(X))
    ends = accumulate(max(1, len(stratum.tables)) for stratum in strata)
    members = np.split(everyone, list(ends)[:-1])
    sizes = [weight.value * (sample_size or 1) for weight in weights]
    found = list(_in_proportion([m.ravel() for m in members], sizes, alpha if sample_size else 0))
    for stratum, groups in zip(strata, members, strict=True):
        found += _random_instrument(stratum, groups)
        found += _exogenous(stratum, groups, alpha if uncertain_arms else 0)
        found += _limited_harm(groups, stratum.harm_limit)
        found += _measured(stratum, groups, alpha)
    return [*found, *_limited_harm(everyone, population.max_harm)]


def _measured(stratum: Stratum, groups: np.ndarray, alpha: float) -> Iterator[Constraint]:
    """P(Y=1 | do(x)) from an experiment, and P(x, y) from observation."""
    outcome, everyone = (Y0, Y1), groups.ravel()
    for x, share in stratum.experiment.items():
        yield Constraint(everyone, np.tile(outcome[x] == 1, len(groups)), *share.limits(alpha))
    for group, table in zip(groups, stratum.tables.values(), strict=False):
        if "exogenous" in stratum.assume:
            for x, share in table.risks().items():
                yield Constraint(group[x == X], outcome[x][x == X] == 1, *share.limits(alpha))
        else:
            for x, y in np.ndindex(2, 2):
                share = table.share((x, y))
                yield Constraint(group, (x == X) & (outcome[x] == y), *share.limits(alpha))


def _exogenous(stratum: Stratum, groups: np.ndarray, alpha: float) -> Iterator[Constraint]:
    """Every response type is treated equally often."""
    if "exogenous" in stratum.assume:
        for group, treated in zip(groups, stratum.treated, strict=True):
            for of_one_type in group.reshape(2, 4).T:
                yield Constraint(of_one_type, np.array([False, True]), *treated.limits(alpha))


def _random_instrument(stratum: Stratum, groups: np.ndarray) -> Iterator[Constraint]:
    """Every response type is spread over the levels in the same proportions."""
    sizes = [table.total for table in stratum.tables.values()]
    for of_one_type in groups.reshape(-1, 2, 4).transpose(2, 0, 1):
        yield from _in_proportion(list(of_one_type), sizes, alpha=0)


def _limited_harm(groups: np.ndarray, limit: float) -> Iterator[Constraint]:
    if limit < 1:
        yield Constraint(groups.ravel(), np.tile(TYPE == "harmed", len(groups)), 0, limit)


def _in_proportion(parts: list, sizes: list[float], alpha: float) -> Iterator[Constraint]:
    """Fix the parts' relative sizes. Comparing half with half keeps the matrix sparse."""
    if half := len(sizes) // 2:
        whole, share = np.concatenate(parts), Share(sum(sizes[:half]) / sum(sizes), sum(sizes))
        yield Constraint(whole, whole < parts[half][0], *share.limits(alpha))
        yield from _in_proportion(parts[:half], sizes[:half], alpha)
        yield from _in_proportion(parts[half:], sizes[half:], alpha)
