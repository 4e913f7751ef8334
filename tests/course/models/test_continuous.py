import inspect
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.integrate import quad
from scipy.special import expit, logit
from scipy.stats import bernoulli, cauchy, expon, laplace, logistic, norm, poisson, t, uniform

from course import SCM, invertible, variables
from course.topics.fitting import Linear

X, M, Y, U = variables("X M Y U")


def mediation(noise):
    return SCM(
        U_X=noise,
        U_M=noise,
        U_Y=noise,
        X=lambda U_X: U_X,
        M=lambda X, U_M: 0.5 * X + U_M,
        Y=lambda X, M, U_Y: M + X + U_Y,
    )


def exactly(answer, value):
    return answer.exact and answer == approx(value, abs=1e-8)


def roughly(answer, value):
    return not answer.exact and answer == approx(value, abs=4 * answer.standard_error)


def average(function, density, low=-12, high=12):
    return quad(lambda x: function(x) * density(x), low, high)[0] / quad(density, low, high)[0]


def test_the_three_rungs():
    model = mediation(norm())
    assert exactly(model.see(M=1).E(Y), 1.4)
    assert exactly(model.do(M=1).E(Y), 1)
    assert exactly(model.see(X=2, M=1.5, Y=4).imagine(X=0).E(Y), 1)
    assert exactly(model.see(X=2, M=1.5, Y=4).imagine(X=X + 1).E(Y), 5.5)
    assert exactly(model.do(M=1).see(Y=3).E(X), 1)
    assert exactly(model.do(M=lambda X: -X).see(X=3).E(Y), 0)
    assert exactly(model.see(Y(X=0) == 2).E(M), 1)
    assert exactly(model.see(X + M == 3.25).E(X), 1.5)


def test_a_normal_answer():
    spread = mediation(norm()).see(X=2, Y=4).imagine(X=0).distribution(M)
    truth = norm(0.5, math.sqrt(0.5))
    assert exactly(spread.sd, truth.std())
    assert spread.interval(0.9) == approx(truth.interval(0.9))
    assert exactly(spread.cdf(0), truth.cdf(0))


def test_events_on_a_normal_variable():
    model, sd = mediation(norm()), math.sqrt(4.25)
    assert exactly(model.P(Y > -1, Y < 2), norm.cdf(2 / sd) - norm.cdf(-1 / sd))
    assert exactly(model.P(Y == 1), 0)
    assert exactly(model.P(Y(X=1) > Y(X=0)), 1)
    assert exactly(model.see(Y > 2).E(Y), sd * norm.pdf(2 / sd) / norm.sf(2 / sd))
    for cut in (2, 14):
        chance = lambda y: norm.sf(0, y * 2 / 4.25, math.sqrt(2 - 4 / 4.25))  # noqa: E731
        want = average(chance, lambda y: norm.pdf(y, 0, sd) * 1e9, cut, 30)
        assert roughly(model.see(cut < Y).P(Y(X=0) > 0), want)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.sets(st.integers(0, 6)), st.integers(0, 5))
def test_linear_normal_models_equal_matrix_algebra(seed, observed, cause):
    random = np.random.default_rng(seed)
    arrows = np.tril(random.normal(size=(7, 7)) * (random.random((7, 7)) < 0.5), -1)
    loads = random.normal(size=(7, 5)) * (random.random((7, 5)) < 0.4)
    means, sds = random.normal(size=5), random.uniform(0.1, 3, 5)
    parts = {f"U{j}": norm(means[j], sds[j]) for j in range(5)}
    for i in range(7):
        slopes = {f"V{j}": x for j, x in enumerate(arrows[i]) if x}
        parts[f"V{i}"] = Linear(0, slopes | {f"U{j}": x for j, x in enumerate(loads[i]) if x}, None)
    real = (np.linalg.solve(np.eye(7) - arrows, loads))[sorted(observed)]
    seen = real @ random.normal(means, sds)
    arrows[cause], loads[cause] = 0, 0
    effects = np.linalg.inv(np.eye(7) - arrows)[6]
    gain = np.linalg.pinv(real * sds, rcond=1e-11)
    asked = effects @ loads
    mean = 2 * effects[cause] + asked @ (means + sds * (gain @ (seen - real @ means)))
    sd = np.linalg.norm((asked * sds) @ (np.eye(5) - gain @ (real * sds)))

    evidence = {f"V{i}": value for i, value in zip(sorted(observed), seen, strict=True)}
    answer = SCM(**parts).see(**evidence).imagine(**{f"V{cause}": 2}).distribution("V6")
    assert answer.exact
    assert (answer.mean, answer.sd) == approx((mean, sd), abs=1e-7)


@pytest.mark.parametrize("noise", [uniform(-3, 6), laplace(), t(3), cauchy(), expon()])
def test_any_additive_noise_is_abducted_exactly(noise):
    model = SCM(
        U_X=noise, U=noise, X=lambda U_X: U_X, Y=lambda X, U: math.sin(X) + (1 if X > 1 else 2) * U
    )
    assert exactly(model.see(X=2, Y=3).imagine(X=0).E(Y), 2 * (3 - math.sin(2)))
    assert exactly(mediation(noise).see(X=2, Y=4).imagine(X=0).E(Y), 1)


def test_a_distant_kink_is_not_missed():
    model = SCM(X=norm(), U=norm(), Y=lambda X, U: U + (X if X < 1000 else 0))
    assert exactly(model.see(X=0, Y=1).imagine(X=2000).E(Y), 1)
    wide = SCM(X=norm(0, 1000), Y=lambda X: min(X, 1000))
    assert exactly(wide.E(Y), -1000 * (norm.pdf(1) - norm.sf(1)))


def test_partial_evidence_on_other_noise_is_sampled():
    answer = mediation(laplace()).see(X=2, Y=5).E(M**2)
    density = lambda m: laplace.pdf(m - 1) * laplace.pdf(3 - m)  # noqa: E731
    assert roughly(answer, average(np.square, density))
    assert 1000 < answer.effective_sample_size < 100_000


@pytest.mark.parametrize(
    "equation",
    [
        lambda X, U: np.where(X > 0, X**2 + U, 2 * U),
        lambda X, U: X**2 + U if X > 0 else 2 * U,
    ],
)
def test_a_hidden_cause_with_a_curved_effect(equation):
    density = lambda x: norm.pdf(x) * (norm.pdf(1 - x**2) if x > 0 else norm.pdf(0.5) / 2)  # noqa: E731
    answer = SCM(X=norm(), U=norm(), Y=equation).see(Y=1).E(X, samples=5000)
    assert roughly(answer, average(lambda x: x, density, -6, 6))


def test_evidence_on_a_variable_without_noise_of_its_own():
    model = SCM(A=expon(), B=expon(), X=lambda A: A, M=lambda B: B, Y=lambda X, M: X + M)
    assert roughly(model.see(Y=3).P(X < 1), 1 / 3)
    crossed = SCM(A=laplace(), B=uniform(), X=lambda A, B: A + B, Y=lambda A, B: A - B)
    assert exactly(crossed.see(X=2, Y=1).E("B"), 0.5)
    with pytest.raises(ValueError, match="impossible"):
        crossed.see(X=4, Y=1).E("B")


def test_a_long_chain_with_much_evidence():
    parts = dict.fromkeys((f"U{i}" for i in range(400)), norm()) | {"V0": lambda U0: U0}
    parts |= {f"V{i}": Linear(0, {f"V{i - 1}": 1}, f"U{i}") for i in range(1, 400)}
    seen = {f"V{i}": i for i in range(0, 400, 2)}
    assert exactly(SCM(**parts).see(**seen).distribution("V201").sd, math.sqrt(0.5))


def test_a_later_fact_can_make_an_earlier_one_easy():
    model = SCM(X=norm(), U=norm(), Y=lambda X, U: np.exp(X) + U, M=lambda X: 2 * X)
    assert exactly(model.see(Y=3, M=0).E(U), 2)


def test_a_probability_outweighs_a_density():
    model = SCM(X=bernoulli(0.9), U=norm(), Y=lambda X, U: X * U)
    assert exactly(model.see(Y=0).P(X == 0), 1)
    assert exactly(model.see(Y=0.1).P(X == 0), 0)
    assert model.see(Y=0).E(np.cos(U) * X + 1) == approx(1)


def test_an_explanation_that_cannot_be_solved_is_not_dropped():
    model = SCM(X=bernoulli(0.5), A=norm(), B=norm(), Y=lambda X, A, B: A if X else np.exp(B))
    with pytest.raises(ValueError, match="Declare the inverse"):
        model.see(Y=1).P(X == 1, samples=2000)


def test_a_censored_outcome():
    model = SCM(X=bernoulli(0.5), U=norm(), Y=lambda X, U: max(0, X + U))
    assert exactly(model.see(Y=0).P(X == 1), norm.cdf(-1) / (norm.cdf(-1) + 0.5))
    assert exactly(model.see(X=1, Y=1.5).imagine(X=0).E(Y), 0.5)
    spread = model.do(X=0).distribution(Y)
    assert spread.interval(0.9) == approx((0, norm.ppf(0.95)))


@pytest.mark.parametrize("noise", [norm(), logistic(), uniform(-2, 5)])
def test_thresholds(noise):
    model = SCM(X=bernoulli(0.5), U=noise, Y=lambda X, U: int(X + U > 0.5))
    assert exactly(model.pn(X, Y), 1 - noise.sf(0.5) / noise.sf(-0.5))
    assert model.see(X=0, Y=1).E(U) == approx(noise.expect(lb=0.5, conditional=True), abs=0.02)


def test_counts_mix_with_continuous_noise():
    model = SCM(X=poisson(3), U=norm(), Y=lambda X, U: X + U)
    counts = np.arange(100)
    want = np.average(counts, weights=poisson.pmf(counts, 3) * norm.pdf(30 - counts))
    assert exactly(model.see(Y=30).E(X), want)
    far = SCM(X=poisson(3), U=norm(0, 0.01), Y=lambda X, U: X + U).see(Y=500)
    with pytest.raises(ValueError, match="too rare"):
        far.E(X, samples=1000)


@pytest.mark.parametrize(
    ("equation", "inverse", "slope"),
    [
        (lambda X, U: np.exp(X * U), lambda X, Y: np.log(Y) / X, lambda x, u: x),
        (lambda X, U: math.exp(X * U), lambda X, Y: math.log(Y) / X, lambda x, u: x),
        (lambda X, U: X * U**3, lambda X, Y: np.cbrt(Y / X), lambda x, u: x * u**2),
        (lambda X, U: expit(9 * X * U), lambda X, Y: logit(Y) / 9 / X, lambda x, u: x),
    ],
)
def test_declared_inverses(equation, inverse, slope):
    density = lambda x: norm.pdf(inverse(x, 0.8)) / slope(x, inverse(x, 0.8))  # noqa: E731
    declared = invertible(equation, U=inverse)
    two = SCM(C=bernoulli(0.5), U=norm(), X=lambda C: 1 + C, Y=declared)
    assert exactly(two.see(Y=0.8).P(X == 1), density(1) / (density(1) + density(2)))
    assert exactly(two.see(X=2, Y=0.8).imagine(X=1).E(Y), equation(1, inverse(2, 0.8)))
    hidden = SCM(X=uniform(1, 3), U=norm(), Y=declared).see(Y=0.8)
    assert roughly(hidden.E(X, samples=3000), average(lambda x: x, density, 1, 4))


def test_sampling_is_seeded_and_its_standard_error_is_honest():
    query = SCM(X=norm(), U=norm(0, 0.5), Y=lambda X, U: np.tanh(X) + U).see(Y=1)
    want = average(lambda x: x, lambda x: norm.pdf(x) * norm.pdf(1, np.tanh(x), 0.5))
    answers = [query.E(X, samples=1000, seed=seed) for seed in range(100)]
    scores = [(answer - want) / answer.standard_error for answer in answers]
    assert np.mean(scores) == approx(0, abs=0.3)
    assert np.std(scores) == approx(1, abs=0.2)
    assert query.E(X, samples=1000) == answers[0] != answers[1]


def test_an_event_that_was_never_drawn_keeps_an_error():
    answer = SCM(X=norm(), U=norm(), Y=lambda X, U: X * U).P(Y > 50)
    assert (answer, answer.exact) == (approx(0, abs=1e-20), False)
    assert answer.standard_error > 0


def test_an_equation_that_takes_numbers_only_is_still_answered():
    def remote(**given):
        if not all(type(value) in (int, float, np.ndarray) for value in given.values()):
            raise TypeError("only numbers")
        return given["X"] + given["U"]

    remote.__signature__ = inspect.signature(lambda X, U: 0)
    assert roughly(SCM(X=norm(1), U=norm(), Y=remote).E(Y, samples=1000), 1)


@pytest.mark.parametrize("scale", [1e-15, 1e-9, 1, 1e9])
def test_a_sampled_probability_does_not_depend_on_the_units(scale):
    model = SCM(X=norm(0, scale), U=norm(0, scale), Y=lambda X, U: X * X + U * U)
    assert model.P(Y > scale**2, samples=10_000) == approx(np.exp(-0.5), abs=0.02)


def test_the_mean_of_an_event_that_never_came_up_still_has_an_error():
    assert SCM(X=norm(), U=norm(), Y=lambda X, U: X * U > 20).E(Y).standard_error > 0


def test_a_precise_measurement_is_not_mistaken_for_extreme_evidence():
    answer = SCM(X=norm(), U=norm(0, 3e-4), Y=lambda X, U: np.tanh(X) + U).see(Y=0.5).E(X)
    assert answer == approx(np.arctanh(0.5), abs=1e-4)


@pytest.mark.parametrize(
    "equation",
    [
        np.vectorize(lambda X, U: X + U if X > 0 else U),
        lambda X, U: np.clip(X + U, -5, 5),
        lambda X, U: X + U**1,
    ],
)
def test_other_spellings_of_added_noise_are_exact(equation):
    answer = SCM(X=norm(), U=norm(), Y=equation).see(X=1, Y=2.5).imagine(X=0).E(Y)
    assert answer.exact and answer == approx(1.5)


def test_a_truth_that_all_units_share_adds_to_one_that_varies():
    model = SCM(X=norm(), U=norm(), Y=lambda X, U: (X > 0) + (U > 0))
    assert set(model.imagine(X=1).sample(1000)["Y"]) == {1, 2}


@pytest.mark.parametrize("units", [3, 3000])
@pytest.mark.parametrize(
    "equation",
    [
        lambda A: np.logical_or(A > 0, A <= 0) + (A * A >= 0),
        lambda A: np.greater(A, -99) + np.less(A, 99),
        lambda A: (np.exp(A) > 0) + (np.abs(A) >= 0),
        lambda A: np.isfinite(A) + np.isfinite(A),
    ],
)
def test_numpys_sum_of_truths_is_refused_however_many_units_there_are(equation, units):
    with pytest.raises(ValueError, match="gives 1 .* seems to mean 2"):
        SCM(A=norm(), Y=equation).sample(units)
