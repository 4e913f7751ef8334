"""However an equation is written, a column of units gets what each unit would get alone."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy.stats import bernoulli, norm

from course import SCM, variables

Y = variables("Y")


def in_place(A, B, U):
    U += A
    U *= 2
    return U


def swallowing(A, B, U):
    try:
        return math.exp(U)
    except Exception:
        return 0


SPELLINGS = [
    (lambda A, B, U: A + B, lambda a, b, u: a + b),
    (lambda A, B, U: (U > 0) + (U > 1), lambda a, b, u: 1 * (u > 0) + (u > 1)),
    (lambda A, B, U: (U > 0) - (U > 1), lambda a, b, u: 1 * (u > 0) - (u > 1)),
    (lambda A, B, U: (not A) | B, lambda a, b, u: (1 - a) | b),
    (lambda A, B, U: ~(U > 0) & A, lambda a, b, u: (u <= 0) * a),
    (lambda A, B, U: A and not B, lambda a, b, u: a * (1 - b)),
    (lambda A, B, U: U if A else -2 * U + B, lambda a, b, u: np.where(a, u, b - 2 * u)),
    (lambda A, B, U: np.max([A, B]) + U, lambda a, b, u: (a | b) + u),
    (lambda A, B, U: np.sum([A, B]) * U, lambda a, b, u: (a + b) * u),
    (lambda A, B, U: np.any([A, B]) & (U > 2), lambda a, b, u: (a | b) * (u > 2)),
    (lambda A, B, U: (U > A).astype(int), lambda a, b, u: 1 * (u > a)),
    (lambda A, B, U: np.where(A == 0, 0, U / A), lambda a, b, u: a * u),
    (lambda A, B, U: np.select([A == 1, B == 1], [1, 2], 3), lambda a, b, u: 3 - a - (a | b)),
    (lambda A, B, U: np.clip(U, -1, B), lambda a, b, u: np.clip(u, -1, b)),
    (lambda A, B, U: 2 ** (A - 1), lambda a, b, u: 2.0 ** (a - 1)),
    (lambda A, B, U: len(f"{A}{B * 10}"), lambda a, b, u: 2 + b),
    (lambda A, B, U, slope=3: slope * A, lambda a, b, u: 3 * a),
    (lambda A, B, U: np.select([A], [3], 1), lambda a, b, u: 1 + 2 * a),
    (in_place, lambda a, b, u: 2 * (u + a)),
    (swallowing, lambda a, b, u: np.exp(u)),
]


@pytest.mark.parametrize(("equation", "meaning"), SPELLINGS)
def test_spellings(equation, meaning):
    model = SCM(C=norm(), B=bernoulli(0.3), U=norm(), A=lambda C: C > 0, Y=equation)
    for size in (20, 2000):
        units = model.sample(size, noise=True)
        assert units["Y"].to_numpy() == approx(meaning(units["A"], units["B"], units["U"]))
    grid = norm.ppf((np.arange(20_000) + 0.5) / 20_000)
    want = sum(
        chance / 2 * np.mean(meaning(np.int64(a), np.int64(b), grid))
        for a in (0, 1)
        for b, chance in ((0, 0.7), (1, 0.3))
    )
    answer = model.E(Y, samples=4000)
    assert answer == approx(want, abs=1e-3 + 4 * answer.standard_error)


def test_building_a_model_calls_no_equation():
    calls = []
    SCM(U=norm(), Y=lambda U: calls.append(U)).see(Y=1).imagine(U=0)
    assert not calls
