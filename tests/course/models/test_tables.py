import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import bernoulli, expon, laplace, norm, poisson, uniform

from course import SCM, invertible, variables
from course.engines import batch
from course.engines.batch import additive, blocks

X, Y = variables("X Y")

MODELS = {
    "linear": SCM(
        A=norm(),
        B=laplace(),
        C=uniform(),
        X=lambda A: A,
        M=lambda X, B: 0.5 * X + B,
        Y=lambda X, M, C: M + X + C,
    ),
    "curved": SCM(
        A=norm(),
        B=norm(),
        C=expon(),
        X=lambda A: A,
        M=invertible(lambda X, B: np.exp(X + B), B=lambda X, M: np.log(M) - X),
        Y=lambda X, M, C: np.sqrt(M) + (2 + np.sin(X)) * C,
    ),
    "confounded": SCM(
        A=norm(),
        B=norm(),
        C=norm(),
        X=lambda A, B: A + B > 0,
        Y=lambda X, A, C: 3 + A + C if X else A + C,
    ),
    "finite": SCM(
        A=bernoulli(0.5),
        B=bernoulli(0.2),
        C=poisson(2),
        X=lambda A: A,
        M=lambda X, B: X ^ B,
        Y=lambda M, C: 2 * M + C,
    ),
    "text": SCM(
        A=uniform(),
        B=norm(),
        X=lambda A: A < 0.3,
        M=lambda X: "on" if X else "off",
        Y=lambda M, B: {"on": 1, "off": -1}[M] * B,
    ),
}


@pytest.mark.parametrize("size", [1, 30, 1500])
@pytest.mark.parametrize("name", MODELS)
def test_each_row_is_rerun_with_its_own_noise(name, size, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK", 700)
    model = MODELS[name]
    units = model.sample(size, seed=1, noise=True)
    frame = units[list(model.equations)]
    want = []
    for unit in units.to_dict("records"):
        for variable, equation in model.equations.items():
            parents = {parent: unit[parent] for parent in model.parents[variable]}
            unit[variable] = 1 if variable == "X" else equation(**parents)
        want.append(unit)
    got = model.counterfactuals(frame, X=1)
    pd.testing.assert_frame_equal(got, pd.DataFrame(want)[frame.columns], check_dtype=False)


def test_labels_and_other_columns_are_kept_and_the_input_is_not_touched():
    frame = pd.DataFrame({"Y": [4, 0.5], "id": ["a", "b"], "X": [2, 0], "M": [1.5, 0]}, [7, 7])
    before = frame.copy()
    got = MODELS["linear"].counterfactuals(frame, M=[0, 1])
    assert got.to_dict("list") == {"Y": [2.5, 1.5], "id": ["a", "b"], "X": [2, 0], "M": [0, 1]}
    assert list(got.index) == [7, 7]
    got.iloc[0, 2] = 99
    pd.testing.assert_frame_equal(frame, before)
    assert list(MODELS["linear"].counterfactuals(frame, X=X + 1)["Y"]) == [5.5, 2]
    assert MODELS["linear"].counterfactuals(frame[:0], X=0).shape == (0, 4)


def test_a_hidden_variable_need_not_matter():
    got = MODELS["linear"].counterfactuals(pd.DataFrame({"X": [2], "Y": [4]}), X=0)
    assert got.to_dict("list") == {"X": [0], "Y": [1]}


def test_an_open_counterfactual_is_refused_or_drawn():
    model = SCM(A=bernoulli(0.5), U=bernoulli(0.3), X=lambda A: A, Y=lambda X, U: X or U)
    fixed = pd.DataFrame({"X": [0, 0], "Y": [0, 1]})
    assert list(model.counterfactuals(fixed, X=1)["Y"]) == [1, 1]
    frame = pd.DataFrame({"X": [0] + [1] * 4000, "Y": 1})
    with pytest.raises(ValueError, match=r"Row 1: .* do not fix Y\(X=0\).*seed"):
        model.counterfactuals(frame, X=0)
    assert model.counterfactuals(frame, X=0, seed=0)["Y"].mean() == approx(0.3, abs=0.03)


@pytest.mark.parametrize(
    ("name", "rows", "message"),
    [
        ("linear", {"X": [0, 0], "M": [0, 0], "Y": [0.5, 3]}, "Row 1: .*impossible"),
        ("curved", {"X": [0, 0], "M": [1, -1], "Y": [3, 3]}, "Row 1: .*impossible"),
        ("finite", {"X": [0, 0], "M": [1, 1], "Y": [2, 2.5]}, "Row 1: .*impossible"),
        ("confounded", {"X": [0, 2], "Y": [1, 1]}, "Row 1: .*impossible"),
        ("linear", {"X": [0, None], "M": [0, 0], "Y": [0, 0]}, "Row 1: .*do not fix M"),
        ("linear", {"X": [0, np.inf], "M": [0, 0], "Y": [0, 0]}, "X is infinite in row 1"),
        ("linear", {"X": [0], "m": [0], "Y": [0]}, "Did you mean 'm'"),
        ("linear", {"X": ["1,5"], "M": [0], "Y": [0]}, "Row 0: .*impossible.*is text"),
    ],
)
def test_bad_rows_are_named(name, rows, message):
    with pytest.raises(ValueError, match=message):
        MODELS[name].counterfactuals(pd.DataFrame(rows), X=1)


def test_values_that_are_possible_only_apart_are_refused():
    model = SCM(U=poisson(1), X=lambda U: U > 0, M=lambda U: U > 1, Y=lambda X: 2 * X)
    with pytest.raises(ValueError, match="Row 1: .*impossible"):
        model.counterfactuals(pd.DataFrame({"X": [1, 0], "M": [0, 1], "Y": [2, 0]}), X=1)


SHARED = {
    "thresholds": (
        SCM(U=norm(), X=lambda U: U > 0, M=lambda U: U > 1, Y=lambda X: 2 * X),
        {"X": 0, "M": 1, "Y": 0},
    ),
    "a threshold on noise that is solved for later": (
        SCM(U=norm(), X=lambda U: U > 0, M=lambda U: U, Y=lambda X: 2 * X),
        {"X": 0, "M": 1, "Y": 0},
    ),
    "sums of bounded noise": (
        SCM(
            U=uniform(),
            V=uniform(0, 2),
            W=uniform(0, 2),
            X=lambda U, V: U + V,
            M=lambda U, W: U + W,
            Y=lambda X: 2 * X,
        ),
        {"X": 0.1, "M": 2.9, "Y": 0.2},
    ),
}


@pytest.fixture
def no_row_alone(monkeypatch):
    monkeypatch.setattr(batch, "_ask", lambda *_: pytest.fail("a row needed its own query"))


@pytest.mark.parametrize("name", SHARED)
def test_a_row_that_shared_continuous_noise_cannot_give_is_refused(name):
    model, row = SHARED[name]
    frame = pd.concat([model.sample(50), pd.DataFrame(row, [50])])
    with pytest.raises(ValueError, match="Row 50: .*impossible"):
        model.counterfactuals(frame, X=1)


@pytest.mark.parametrize("name", SHARED)
def test_rows_that_shared_noise_did_give_are_accepted_together(name, no_row_alone):
    model, _ = SHARED[name]
    assert set(model.counterfactuals(model.sample(3000), X=1)["Y"]) == {2}


@pytest.mark.parametrize(
    "equation",
    [
        lambda X, U: max(0, X + U),
        lambda X, U: np.maximum(0, X - 2 * U),
        lambda X, U: np.clip(X + U, 0, None),
        lambda X, U: X + U if U > 0 else X + 2 * U,
        lambda X, U: np.tanh(X) - U / 2,
        lambda X, U: (X > 0) + (X > -1) + U,
        lambda X, U: np.sin(X) + U + np.where(X > 2, U, 0),
        lambda X, U: U * np.exp(X) + np.float64(2) * U,
        lambda X, U: X - np.mean(X) + X**2 + U,
    ],
)
def test_curves_and_kinks_are_solved_for_all_rows_at_once(equation, no_row_alone):
    model = SCM(A=norm(), U=norm(), X=lambda A: A, Y=equation)
    units = model.sample(600, noise=True)
    want = [equation(x - 1, u) for x, u in zip(units["X"], units["U"], strict=True)]
    assert list(model.counterfactuals(units[["X", "Y"]], X=X - 1)["Y"]) == approx(want)


@pytest.mark.parametrize(
    ("noise", "equation"),
    [
        (norm(), lambda X, U: max(0, X + U)),
        (uniform(), lambda X, U: U > 0.8 - X / 2),
        (poisson(2), lambda X, U: X + U > 3),
    ],
)
def test_open_noise_is_drawn_from_its_posterior(noise, equation, request):
    model = SCM(X=uniform(), U=noise, Y=equation)
    frame = pd.DataFrame({"X": np.linspace(0.25, 0.25001, 4000), "Y": 0})
    with pytest.raises(ValueError, match="Row 0: .* do not fix"):
        model.counterfactuals(frame, X=1.2)
    request.getfixturevalue("no_row_alone")
    drawn = model.counterfactuals(frame, X=1.2, seed=0)["Y"]
    assert drawn.mean() == approx(model.see(X=0.25, Y=0).imagine(X=1.2).E(Y), abs=0.03)


def test_a_draw_that_leaves_its_row_open_is_not_drawn_less_often():
    model = SCM(X=norm(), A=bernoulli(0.5), U=norm(), M=lambda X, A: A < X, Y=lambda M, U: M * U)
    frame = pd.DataFrame({"X": [-1.0] * 2000, "M": 0, "Y": 0.0})
    assert model.counterfactuals(frame, X=1, seed=0)["M"].mean() == approx(0.5, abs=0.04)


def in_place(X, U):
    total = np.sin(X)
    total += 2 * U
    total /= 4
    return total


@pytest.mark.parametrize(
    "equation",
    [
        in_place,
        lambda X, U: 1 - (U - X**2) / 3,
        lambda X, U: np.where((X > 0) & (X < 1), np.round(X, 1), np.clip(X, -1, 2)) + U + U,
        lambda X, U: (X > 0) + (X > 1) - (X > 2) + (3 * X).astype(int) + U,
    ],
)
def test_curves_plus_noise_are_rerun_for_all_rows_at_once(equation, monkeypatch):
    monkeypatch.setattr(batch, "Blocks", None)
    monkeypatch.setattr(additive, "BLOCK", 700)
    model = SCM(A=norm(), U=expon(), X=lambda A: A, Y=equation)
    units = model.sample(5001, noise=True)
    want = model.imagine(X=X + 1).sample(5001, noise=True)
    assert units["U"].equals(want["U"])
    got = model.counterfactuals(units[["X", "Y"]], X=X + 1)
    np.testing.assert_allclose(got, want[["X", "Y"]], atol=1e-12)


def test_two_values_of_the_noise_that_give_one_row_leave_it_open():
    model = SCM(X=norm(), U=norm(), Y=lambda X, U: abs(X + U))
    with pytest.raises(ValueError, match="do not fix"):
        model.counterfactuals(pd.DataFrame({"X": [1.0], "Y": [2.0]}), X=0)


@pytest.mark.parametrize(
    ("row", "setting", "message"),
    [((1, 5), 1, "Row 0: .*impossible"), ((-1, 0), 1, "NaN"), ((1, 0.5), -1, "NaN")],
)
def test_a_curve_with_added_noise_still_refuses_bad_rows(row, setting, message):
    model = SCM(A=norm(), U=uniform(), X=lambda A: A, Y=lambda X, U: np.log(X) + U)
    with pytest.raises(ValueError, match=message):
        model.counterfactuals(pd.DataFrame([row], columns=["X", "Y"]), X=setting)


def test_whole_numbers_stay_whole_on_the_way_to_a_threshold():
    model = SCM(X=bernoulli(0.5), U=poisson(1), M=lambda X, U: X + 49 * U, Y=lambda M: M >= 49)
    frame = pd.DataFrame({"X": [1], "M": [50], "Y": [1]})
    assert model.counterfactuals(frame, X=0).to_dict("list") == {"X": [0], "M": [49], "Y": [1]}


def test_fit_recovers_a_linear_model():
    fitted = SCM.fit(MODELS["linear"].sample(20_000), {"M": ["X"], "Y": ["X", "M"]})
    assert fitted.equations["Y"].slopes == approx({"X": 1, "M": 1}, abs=0.02)
    assert fitted.equations["Y"].intercept == approx(0.5, abs=0.02)
    assert fitted.noise["U_M"].std() == approx(2**0.5, abs=0.05)
    assert fitted.see(X=2, M=1.5, Y=4).imagine(X=0).E(Y) == approx(1, abs=0.05)


def test_fit_keeps_a_coin_a_coin_and_an_exact_relation_exact():
    frame = pd.DataFrame({"X": [True, False, False, False], "Y": [5, 2, 2, 2]})
    fitted = SCM.fit(frame, {"Y": "X"})
    assert fitted.P(Y == 5) == approx(0.25)
    assert fitted.pns(X, Y > 3) == 1
    assert list(fitted.counterfactuals(frame, X=1)["Y"]) == approx([5] * 4)


@pytest.mark.parametrize(
    ("parents", "message"),
    [
        ({"Y": ["x"]}, "Did you mean 'X'"),
        ({"Y": ["X", "Twice"]}, "cannot be told apart"),
        ({"Y": None}, "and the parents"),
        ({"Y": ["Gap"]}, "NaN"),
        ({"Y": ["Word"]}, "at least 5 rows"),
        ({"Y": ["X"], "X": ["Y"]}, "cycle"),
    ],
)
def test_fit_refuses(parents, message):
    columns = {"X": [1, 2, 3, 4], "Twice": [2, 4, 6, 8], "Y": [1, 0, 4, 2]}
    frame = pd.DataFrame(columns | {"Gap": [None] * 4, "Word": list("abcd")})
    with pytest.raises(ValueError, match=message):
        SCM.fit(frame, parents)
