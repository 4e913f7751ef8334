"""Models from conditional probability tables, and the same written with thresholds."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import norm, uniform

from benchmarks.networks import random_tables, with_thresholds
from course import SCM, variables

X, M, Y = variables("X M Y")
COUPLINGS = ["ordered", "gumbel-max", "independent"]
TABLES = {
    "X": {"no": 0.5, "yes": 0.5},
    "M": {"no": [0.2, 0.3, 0.5], "yes": [0.6, 0.4, 0]},
    "Y": np.random.default_rng(0).dirichlet([1] * 4, (2, 3)),
}
PARENTS = {"M": ["X"], "Y": ["X", "M"]}


@pytest.mark.parametrize("coupling", COUPLINGS)
def test_exact_counterfactuals_equal_those_of_units_drawn_from_the_equations(coupling):
    model = SCM.from_tables(TABLES, PARENTS, coupling=coupling)
    assert model.do(X="no").distribution(M).probabilities == approx({0: 0.2, 1: 0.3, 2: 0.5})
    units = model.sample(100_000, noise=True)
    worlds = [model.counterfactuals(units, X=x)["Y"] for x in ("no", "yes")]
    shares = worlds[0].astype(int).to_frame("a").assign(b=worlds[1]).value_counts(normalize=True)
    for pair, chance in model.joint(Y(X="no"), Y(X="yes")).items():
        assert chance == approx(shares.get(pair, 0), abs=4 * (chance / len(units)) ** 0.5)
    answer = model.see(Y=1).P(Y(X="no") < Y(X="yes"))
    want = (worlds[0] < worlds[1])[units["Y"] == 1].mean()
    assert answer.exact == (coupling != "gumbel-max")  # That is exact in up to two worlds.
    assert answer == approx(want, abs=0.02)


def test_the_model_says_which_coupling_it_assumes():
    model = SCM.from_tables(TABLES, PARENTS, coupling={"M": "ordered", "Y": "gumbel-max"})
    assert "of M assume that a unit keeps its rank" in repr(model.do(X="no"))
    assert "Gumbel-max" in model._repr_latex_()


def test_a_large_network_is_exact_however_it_is_written():
    tables, parents = random_tables(37, seed=1)
    answers = [
        model.see(V5=1, V20=0, V36=1).imagine(V5=0).P(V36=1)
        for model in (
            with_thresholds(tables, parents),
            *(SCM.from_tables(tables, parents, coupling=coupling) for coupling in COUPLINGS),
        )
    ]
    assert all(answer.exact for answer in answers)
    assert answers[0] == approx(answers[1])


@pytest.mark.parametrize(
    "equation",
    [
        lambda X, U, V: U < 0.2 + 0.3 * X,
        lambda X, U, V: U < 0.2 or (X and V > norm.ppf(0.625)),
        lambda X, U, V: (np.array([0.8 - 0.3 * X, 1]) < U).sum(),
        lambda X, U, V: np.searchsorted([0.8 - 0.3 * X], U),
    ],
)
def test_ways_to_compare_noise(equation):
    model = SCM(W=uniform(), U=uniform(), V=norm(), X=lambda W: W < 0.5, Y=equation)
    assert model.joint(Y(X=0), Y(X=1)) == approx({(0, 0): 0.5, (0, 1): 0.3, (1, 1): 0.2})
    assert model.see(X=1).E("W") == approx(0.25)


@pytest.mark.parametrize(
    ("table", "coupling", "message"),
    [
        ({0: 0.2, 1: 0.6}, None, "does not fix its counterfactuals"),
        ({0: 0.2, 1: 0.6}, "gumbel", "Did you mean 'gumbel-max'"),
        ({0: 0.2}, "ordered", r"no row for \(X\) = \(1,\)"),
        ({0: 0.2, 1: 0.6, 2: 0.1}, "ordered", "a row that cannot occur"),
        ({0: [0.2, 0.2], 1: 0.6}, "ordered", "sum to 1"),
        ({0: 1.2, 1: 0.6}, "ordered", "between 0 and 1"),
        ([0.1, 0.2, 0.3], "ordered", "needs an axis"),
    ],
)
def test_bad_tables(table, coupling, message):
    with pytest.raises(ValueError, match=message):
        SCM.from_tables({"X": 0.5, "Y": table}, {"Y": "X"}, coupling=coupling)
