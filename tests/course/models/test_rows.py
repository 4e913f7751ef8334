"""Each row's mean, missing cells and hidden causes, against one query for each row."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit
from scipy.stats import bernoulli, laplace, norm, t, uniform

from course import SCM, variables
from course.engines import batch

X, M, Y = variables("X M Y")
NORMALS = dict.fromkeys("HAU", norm(0.5, 2))
MODELS = {
    "normal": SCM(**NORMALS, X=lambda H, A: H + A, Y=lambda X, H, U: X * H + U),
    "thresholds": SCM(
        X=norm(),
        A=uniform(),
        U=uniform(),
        M=lambda X, A: A < expit(X),
        Y=lambda X, M, U: U < expit(M - X),
    ),
    "curved": SCM(
        H=laplace(),
        A=norm(),
        U=norm(),
        X=lambda H, A: H + A > 0,
        Y=lambda X, H, U: 3 * X * np.tanh(H) + U,
    ),
    "coin": SCM(
        H=bernoulli(0.3), A=norm(), U=norm(), X=lambda H, A: H + A, Y=lambda X, H, U: 3 * X * H + U
    ),
    "censored": SCM(**NORMALS, X=lambda H, A: H + A, Y=lambda X, H, U: max(0, X + H + U)),
}


@pytest.mark.parametrize("name", MODELS)
def test_means_and_draws_equal_the_answers_for_single_units(name):
    model = MODELS[name]
    frame = model.sample(4, seed=3, noise=True)[["X", "Y"]].astype(float)
    frame.loc[2, "X"] = frame.loc[3, "Y"] = np.nan
    means = model.each_row(frame).imagine(X=1).E(Y)
    drawn = model.counterfactuals(frame.loc[frame.index.repeat(500)], X=1, seed=0)["Y"]
    for label, row in frame.iterrows():
        want = model.see(**row.dropna()).imagine(X=1).distribution(Y, samples=20_000, seed=1)
        error = 1e-9 + 4 * (want.mean.standard_error + means["standard_error"][label])
        assert means["estimate"][label] == approx(want.mean, abs=error)
        assert drawn[label].mean() == approx(want.mean, abs=error + 4 * want.sd / 500**0.5)
        cut = want.mean + want.sd / 2 + 1e-6
        assert (drawn[label] <= cut).mean() == approx(want.cdf(cut), abs=0.07)


@pytest.mark.parametrize("name", ["normal", "thresholds"])
def test_common_models_need_no_query_for_each_row(name, monkeypatch):
    monkeypatch.setattr(batch, "_mean", lambda *_: pytest.fail("a row needed its own query"))
    model = MODELS[name]
    frame = model.sample(3000, noise=True)[["X", *model.equations.keys() - {"X"}]]
    effects = model.each_row(frame).E(Y(X=1) - Y(X=0))
    assert effects["exact"].all()
    assert effects["estimate"].mean() == approx(model.E(Y(X=1) - Y(X=0)), abs=0.1)


def test_whom_it_would_have_helped():
    model = SCM(X=bernoulli(0.5), Z=uniform(), U=uniform(), Y=lambda X, Z, U: U < Z * (1 + X) / 2)
    frame = pd.DataFrame({"X": [0, 0, 1], "Z": [0.4, 0.4, 0.8], "Y": [0, 1, 1]}, list("abc"))
    helped = model.each_row(frame).P(Y(X=1) == 1, Y(X=0) == 0)
    assert helped["estimate"].to_dict() == approx({"a": 0.25, "b": 0, "c": 0.5})


def test_a_far_row_keeps_both_of_its_explanations():
    model = SCM(H=t(5), U=t(5), X=lambda: 1, Y=lambda X, H, U: X * H + U)
    drawn = model.counterfactuals(pd.DataFrame({"X": [1] * 100, "Y": 40.0}), X=0, seed=0)
    assert (drawn["Y"] > 20).mean() == approx(0.5, abs=0.2)


@pytest.mark.parametrize("own", [bernoulli(1e-9), norm(0, 0.2)])
def test_a_rare_hidden_cause_is_drawn_where_it_is_the_best_explanation(own):
    model = SCM(H=bernoulli(1e-5), U=own, X=lambda: 1, Y=lambda X, H, U: 2 * X * H + U > 0.99)
    drawn = model.counterfactuals(pd.DataFrame({"X": [1] * 200, "Y": 1}), X=0, seed=0)
    assert drawn["Y"].mean() == approx(model.see(Y=1).imagine(X=0).E(Y), abs=0.05)


def test_a_missing_cell_stays_missing_unless_it_is_drawn():
    model = SCM(X=norm(), A=norm(), U=norm(), M=lambda X, A: X + A, Y=lambda M, U: 2 * M + U)
    frame = pd.DataFrame({"X": [1, 1, 1], "M": pd.array([1, None, 2], "Int64"), "Y": [3, 4, None]})
    want = pd.DataFrame({"X": 0, "M": [0, None, 1], "Y": [1, 2, None]})
    pd.testing.assert_frame_equal(model.counterfactuals(frame, X=0), want, check_dtype=False)
    drawn = model.counterfactuals(frame, X=0, seed=0)
    assert drawn.notna().all(axis=None) and list(drawn["Y"][:2]) == approx([1, 2])
    assert frame["M"].isna().sum() == 1
