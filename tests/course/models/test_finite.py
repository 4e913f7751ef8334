import inspect
import math
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import bernoulli, binom, geom, norm, poisson, randint, rv_discrete, zipf

from course import SCM, core, variables
from course.engines import finite

X, M, Y = variables("X M Y")


class Table:
    """An equation with a signature and no code, which takes plain numbers only."""

    def __init__(self, parents, values):
        self.parents, self.values = parents, values
        kind = inspect.Parameter.KEYWORD_ONLY
        self.__signature__ = inspect.Signature([inspect.Parameter(p, kind) for p in parents])

    def __call__(self, **given):
        if not all(type(value) in (int, float, np.ndarray) for value in given.values()):
            raise TypeError("only numbers")
        return self.values[tuple(given[parent] for parent in self.parents)]


def random_model(seed):
    random = np.random.default_rng(seed)
    noise = {f"U{i}": random.dirichlet(np.ones(random.integers(2, 4))) for i in range(4)}
    equations = {}
    for i in range(5):
        pool = [*noise, *equations]
        parents = random.choice(pool, random.integers(1, 4), replace=False).tolist()
        equations[f"V{i}"] = Table(parents, random.integers(0, 3, [3] * len(parents)))
    laws = {name: rv_discrete(values=(range(len(p)), p)) for name, p in noise.items()}
    return SCM(**laws, **equations), noise, equations


def listed(noise, equations):
    """The same model for the core, with the exact value of each float as a probability."""
    chances = {name: dict(enumerate(map(Fraction, p))) for name, p in noise.items()}
    functions = {
        name: lambda w, table=table: table.values[tuple(w[p] for p in table.parents)].item()
        for name, table in equations.items()
    }
    return core.worlds(chances, functions)


@pytest.mark.parametrize("few_units", [0, 256])
@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sets(st.integers(0, 4)), st.permutations(range(4)))
def test_answers_equal_brute_force(few_units, seed, observed, order):
    model, noise, equations = random_model(seed)
    real = model.sample(1, seed).iloc[0]
    seen = {f"V{i}": real[f"V{i}"] for i in observed}
    cause, mediator = f"V{order[0]}", f"V{order[1]}"
    fitting = core.given(listed(noise, equations), lambda w: all(w[k] == seen[k] for k in seen))

    def quantity(w):
        natural = w.do(**{cause: 0})[mediator]
        return w.do(**{cause: 1, mediator: natural})["V4"] - 2 * w["V3"]

    V3, V4, middle = variables(["V3", "V4", mediator])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finite, "FEW_UNITS", few_units)
        answer = model.see(**seen).E(V4(**{cause: 1, mediator: middle(**{cause: 0})}) - 2 * V3)
    assert answer.exact
    assert answer == approx(float(core.mean(fitting, quantity)))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.permutations(range(3)))
def test_probabilities_of_causation_equal_brute_force(seed, values):
    model, noise, equations = random_model(seed)
    treated, untreated, outcome = values
    V1, V4 = variables("V1 V4")
    everyone = listed(noise, equations)

    def is_decisive(w):
        return w.do(V1=treated)["V4"] == outcome != w.do(V1=untreated)["V4"]

    for question, evidence in (
        (model.pns, lambda w: True),
        (model.pn, lambda w: w["V1"] == treated and w["V4"] == outcome),
        (model.ps, lambda w: w["V1"] == untreated and w["V4"] != outcome),
    ):
        ask = partial(question, V1, V4 == outcome, treated=treated, untreated=untreated)
        if core.mean(everyone, evidence):
            assert ask() == approx(float(core.mean(core.given(everyone, evidence), is_decisive)))
        else:
            pytest.raises(ValueError, ask).match("undefined")


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 10**6))
def test_consistency(seed):
    model, _, _ = random_model(seed)
    V1, V4 = variables("V1 V4")
    value = model.sample(1, seed)["V1"][0]
    assert model.see(value <= V1, value >= V1).P(V4(V1=value) == V4) == approx(1)
    assert model.P(V4(V1=V1) == V4) == approx(1)


def chain(length, flip=0.1, **more):
    parts = {f"U{i}": bernoulli(flip) for i in range(1)}
    parts |= {f"U{i}": parts["U0"] for i in range(length)}
    parts["V0"] = lambda U0: U0
    for i in range(1, length):
        parts[f"V{i}"] = Table([f"V{i - 1}", f"U{i}"], np.array([[0, 1], [1, 0]]))
    return SCM(**parts, **more)


def test_a_long_chain_is_exact():
    model = chain(60, 0.02)
    assert model.do(V0=1).P(V59=1) == approx((1 + 0.96**59) / 2)
    answer = model.see(V0=1, V59=1).imagine(V0=0).P(V59=1)
    assert answer.exact
    assert answer == 0


def test_very_unlikely_evidence_is_not_impossible():
    seen = {f"V{i}": i // 2 % 2 for i in range(0, 400, 2)}
    assert chain(400, 0.001).see(**seen).P(V1=1) == approx(0.5)


def test_a_long_chain_mixes_with_continuous_noise():
    model = chain(60, 0.02, U=norm(), Y=lambda V59, U: V59 + U)
    prior = (1 - 0.96**60) / 2
    odds = prior / (1 - prior) * norm.pdf(0) / norm.pdf(1)
    answer = model.see(Y=1).P(V59=1)
    assert answer.exact
    assert answer == approx(odds / (1 + odds))


def test_a_wide_equation_is_sampled_and_its_mean_is_exact():
    def total(**coins):
        return sum(coins.values())

    names = [f"U{i}" for i in range(40)]
    total.__signature__ = Table(names, None).__signature__
    model = SCM(**dict.fromkeys(names, bernoulli(0.5)), Y=total)
    answer = model.P(Y == 20, samples=20_000)
    assert not answer.exact
    assert answer == approx(binom.pmf(20, 40, 0.5), abs=4 * answer.standard_error)
    assert model.E(Y).exact
    assert model.E(Y) == 20


def test_counts():
    model = SCM(U_X=poisson(2), U=poisson(3), X=lambda U_X: U_X, Y=lambda X, U: X + U)
    assert model.P(Y == 4) == approx(poisson.pmf(4, 5), rel=1e-12)
    assert model.see(Y=10).E(X) == approx(4)
    assert model.see(Y=100).imagine(X=0).E(Y) == approx(60)
    assert model.see(Y=10).E(X).exact


@pytest.mark.parametrize("noise", [poisson(3), binom(5000, 0.5), zipf(2), randint(0, 10**9)])
def test_additive_discrete_noise_is_abducted_however_far_in_its_tail(noise):
    model = SCM(X=noise, A=noise, B=noise, M=lambda X, A: X + A, Y=lambda M, B: 2 * M + B)
    answer = model.see(X=2, M=900, Y=2500).imagine(X=5).E(Y)
    assert answer.exact
    assert answer == 2506


def test_a_sum_that_does_not_settle_is_refused():
    with pytest.raises(ValueError, match="no finite mean"):
        SCM(N=geom(0.5), Y=lambda N: 2.0**N).E(Y)


def test_text_values():
    model = SCM(
        U=rv_discrete(values=([0, 1, 2], [0.5, 0.3, 0.2])),
        X=lambda U: ["sun", "rain", "snow"][U],
        Y=lambda X: "walk" if X == "sun" else 0,
    )
    assert model.see(Y=0).distribution(X).probabilities == approx({"rain": 0.6, "snow": 0.4})
    assert model.see(X="rain").imagine(X="sun").P(Y == "walk") == 1
    assert model.pn(X, Y == "walk", treated="sun", untreated="snow") == 1
    assert set(model.sample(1000)["Y"]) == {"walk", 0}


def test_awkward_numbers():
    tenths = rv_discrete(values=([0.1, 0.2], [0.5, 0.5]))
    model = SCM(A=tenths, B=tenths, Y=lambda A, B: A + B, M=lambda Y: Fraction(1, 3))
    assert model.P(Y == 0.3) == model.see(Y=0.3).P(A=0.1) == 0.5
    assert model.P(Y > 0.3) == 0.25
    assert model.E(M) == approx(1 / 3)
    xor = SCM(X=bernoulli(0.5), U=bernoulli(0.5), Y=lambda X, U: X ^ U)
    assert xor.see(X=1.0, Y=np.float32(1)).imagine(X=False).E(Y) == 0


def test_fractions_and_tuples():
    third = Fraction(1, 3)
    table = rv_discrete(values=([0, 1], [1 - third, third]))
    model = SCM(A=bernoulli(third), B=table, M=lambda A, B: (A, B), Y=lambda M: third * sum(M))
    assert model.P(Y == third) == approx(4 / 9)
    assert model.see(Y=third).P(M == (1, 0)) == approx(0.5)
    assert model.see(M=(1, 1)).E(Y) == approx(2 / 3)
    line = SCM(X=norm(), U=norm(), Y=lambda X, U: np.exp(X) + third * U)
    assert line.see(X=third, Y=2).imagine(X=Fraction(0)).E(Y) == approx(3 - math.exp(third))


def test_an_equation_need_not_cover_parents_that_never_occur_together(monkeypatch):
    monkeypatch.setattr(finite, "FEW_UNITS", 0)
    table = {(0, 0): 3, (1, 1): 5}
    model = SCM(U=bernoulli(0.5), X=lambda U: U, M=lambda U: U, Y=lambda X, M: table[X, M])
    assert model.E(Y) == 4


def test_joint_table_and_rebuilding():
    model = SCM(Y=lambda X, U: X or U, X=lambda U: U, U=bernoulli(0.25))
    rebuilt = SCM(**model.noise, **model.equations)
    assert rebuilt.parents == {"X": ("U",), "Y": ("X", "U")}
    assert list(rebuilt.equations) == ["X", "Y"]
    assert rebuilt.joint(X, Y(X=0), Y(X=1)) == approx({(0, 0, 1): 0.75, (1, 1, 1): 0.25})
