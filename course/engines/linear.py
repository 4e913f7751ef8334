"""Exact answers from continuous noise, where equations are linear in it or invertible.

There is one case for each possibility of the finite part of the model. Abduction weighs the cases
and narrows their noise; prediction reads the answer off each one and mixes the results.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from course.distributions import Distribution, Piece
from course.engines.case import Case, Split
from course.engines.finite import Evidence, Joint
from course.engines.refusals import Inexact, impossible
from course.engines.worlds import Node
from course.equations.affine import Affine, NotLinear
from course.equations.values import take
from course.language.arrays import as_column
from course.language.tolerances import agree

MOST_CASES = 4096
MOST_SPLITS = 512
MOST_LOADINGS = 2**22


def abduct(joint: Joint, unknowns: list[Node], evidence: Evidence) -> list[Case]:
    """The cases that fit the evidence, with their weights."""
    _check_size(len(joint.probabilities), len(unknowns))
    cases = [
        Case(unknowns, {n: take(x, row) for n, x in joint.columns.items()}, math.log(chance))
        for row, chance in enumerate(joint.probabilities.tolist())
        if chance > 0
    ]
    waiting = list(evidence)
    # Linear observations go first: they may fix the values that make the others nonlinear.
    for may_split, may_abstract in ((False, False), (True, False), (True, True)):
        for case in cases:
            case.may_split, case.may_abstract = may_split, may_abstract
        while waiting:
            cases, left = _observe_all(cases, waiting)
            if len(left) == len(waiting):
                break
            waiting = left
    for case in cases:
        case.weigh_deferred()
    cases = [case for case in cases if case.log_weight != -math.inf]
    if not cases:
        raise impossible()
    if not has_weights(cases):
        return cases
    fewest = min(case.densities for case in cases)
    return [case for case in cases if case.densities == fewest]


def has_weights(cases: Sequence[Case]) -> bool:
    """Whether the posterior is known in full. If not, only what it fixes outright is known."""
    return not any(case.deferred for case in cases)


def normalised(logs: np.ndarray | list[float]) -> np.ndarray:
    """Weights that sum to 1, from their logs."""
    logs = np.asarray(logs)
    if not np.isfinite(logs).all():
        raise ValueError(
            "The evidence lies where a density is infinite, or an equation has no slope, so the "
            "explanations for it cannot be weighed. Give a range instead: see(Y > 0, Y < 0.01)."
        )
    shares = np.exp(logs - logs.max())
    return shares / shares.sum()


def predict(cases: list[Case], target: Node, moments_only: bool) -> Distribution:
    """The distribution of the target. For its mean and variance, a sum of sources will do."""
    weighted = has_weights(cases)
    starts = [case.copy() for case in cases]
    for case in starts:
        case.may_abstract, case.is_observing = not weighted, False
        if len(starts) == 1:
            case.log_weight = 0
    try:
        cases = _explore(starts, lambda case: case.value(target))
    except NotLinear:
        raise Inexact from None
    values = [case.value(target) for case in cases]
    fixed = [not isinstance(value, Affine) for value in values]
    if all(fixed) and all(agree(value, values[0]) for value in values):
        return Distribution(as_column(values[:1]), np.ones(1))
    if not weighted:
        raise Inexact
    shares = normalised([case.log_weight for case in cases])
    pieces = [
        _piece(case, value, share, moments_only)
        for case, value, share in zip(cases, values, shares, strict=True)
        if isinstance(value, Affine) and share > 0
    ]
    points = as_column([value for value in values if not isinstance(value, Affine)])
    return Distribution(points, shares[fixed], pieces)


def _piece(case: Case, line: Affine, share: float, moments_only: bool) -> Piece:
    constant, slopes = case.isolate(line)
    terms = [(slopes[i], source) for i, source in enumerate(case.sources) if source and slopes[i]]
    if any(source.moments is None for _, source in terms):
        raise Inexact
    if not moments_only and (len(terms) > 1 or terms[0][1].discrete):
        raise Inexact
    return Piece(share, constant, terms)


def _observe_all(cases: list[Case], evidence: Evidence) -> tuple[list[Case], Evidence]:
    """Condition on each observation that all cases can solve. Gives the cases, and the rest."""
    left = []
    for node, seen in evidence:
        try:
            step = partial(Case.observe, node=node, seen=seen)
            # Work on copies, so that a failure in one case leaves all of them unchanged.
            cases = _explore([case.copy() for case in cases] if len(cases) > 1 else cases, step)
        except NotLinear:
            left.append((node, seen))
        if not cases:
            raise impossible(node, seen)
    return cases, left


def _explore(cases: list[Case], step: Callable[[Case], object]) -> list[Case]:
    """Take a step in each case, splitting it as often as comparisons ask. Drops impossible ones."""
    done: list[Case] = []
    waiting, splits = cases[::-1], 0
    while waiting:
        case = waiting.pop()
        try:
            if case.log_weight != -math.inf:
                step(case)
        except Split as split:
            splits += 1
            _check_size(len(done) + len(waiting), len(case.sources))
            if splits > MOST_SPLITS:
                raise Inexact from None
            waiting += case.halves(split)
            continue
        if case.log_weight != -math.inf:
            done.append(case)
    return done


def _check_size(cases: int, sources: int) -> None:
    if cases > MOST_CASES or cases * sources**2 > MOST_LOADINGS:
        raise Inexact
