"""Expressions compare and hash by structure, and an event never passes for true or false."""

from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import bernoulli

from course import SCM, variables

X, M, Y = variables("X M Y")


def different():
    """Python gives some of these constants the same hash: -1 and -2, or 0.5 and 2**60."""
    constants = [0, 1, -1, -2, 0.5, 2**60, np.inf, 314159, "", "1", "X", (-1, 0), (-2, 0), (1,)]
    others = [X, Y, Y(M=1), Y(X=X), Y(X=M(X=0)), Y(X=M(X=1)), X + Y, Y + X, X - Y, X == Y, ~X]
    return [*(Y(X=value) for value in constants), *others]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (Y, variables("Y")),
        (Y(X=1, M=M(X=0)), Y(M=M(X=0))(X=1)),
        (Y(X=1), Y(X=1.0)),
        (Y(X=True), Y(X=np.int64(1))),
        (Y > 0.5, Y > Fraction(1, 2)),
        (np.exp(X + 1), np.exp(np.add(X, 1))),
    ],
)
def test_expressions_that_are_written_alike_are_the_same(first, second):
    assert first.same_as(second)
    assert hash(first) == hash(second)
    assert first == second and not (first != second)  # noqa: SIM202
    assert {first: "found"}[second] == "found"


def test_different_expressions_are_different_keys():
    assert not any(a.same_as(b) for a, b in combinations(different(), 2))
    places = {expression: i for i, expression in enumerate(different())}
    assert [places[expression] for expression in different()] == list(range(len(different())))
    assert M not in places and "X" not in places
    assert not X.same_as("X")


@pytest.mark.parametrize(
    "slip",
    [
        lambda: Y(X=1) == Y(X=0) and X == 1,
        lambda: X != Y or X == 1,
        lambda: not Y(X=-1) == Y(X=-2),  # noqa: SIM201
        lambda: X <= X or None,
        lambda: Y in [X, Y],
    ],
)
def test_an_event_has_no_truth_value(slip):
    with pytest.raises(ValueError, match="neither true nor false.*same_as"):
        slip()


def test_comparing_an_expression_with_itself_is_still_an_event():
    assert SCM(Y=bernoulli(0.5)).P(Y == Y) == 1


def test_equal_numbers_do_not_hide_a_branch_from_the_working():
    model = SCM(X=bernoulli(0.5), M=bernoulli(0.5), Y=lambda X, M: 5 if X == M else 7)
    assert "5 if 1 == 1 else 7" in str(model.see(X=1, M=1).explain(Y))
