"""The fitted equation of one variable: a regression plus noise, or the chances of its levels."""

from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import special, stats

from course.equations.categorical import GumbelMax, Ordered
from course.equations.parents import with_parents
from course.equations.vectorised import Elementwise
from course.language.arrays import Value, as_column, look_up
from course.topics.fitting.columns import Observed, features_of
from course.topics.parents import noise_names

ADDITIVE = "a unit keeps its residual (additive noise)"


class Linear(with_parents):
    """The equation `intercept + sum(slope * parent) + noise`.

    For a parent with levels, the slope is a dictionary of what each level adds.
    """

    def __init__(self, intercept: float, slopes: Mapping[str, Any], noise: str | None) -> None:
        super().__init__([*slopes, noise] if noise else slopes, self._value)
        self.intercept, self.slopes, self.noise = intercept, slopes, noise
        self.assumption = ADDITIVE if slopes and noise else ""

    def _value(self, *values: Value) -> Value:
        terms = [_term(slope, x) for slope, x in zip(self.slopes.values(), values, strict=False)]
        terms += [values[-1]] if self.noise else []
        terms += [self.intercept] if self.intercept or not terms else []
        return sum(terms[1:], terms[0])


class Predictor:
    """A function of a matrix of features, as a function of the parents' values or columns."""

    def __init__(
        self, predict: Callable[[np.ndarray], np.ndarray], causes: Sequence[Observed]
    ) -> None:
        self.predict, self.codings = predict, [cause.coding for cause in causes]

    def __call__(self, *values: Value) -> Value:
        if isinstance(values[0], Elementwise):  # An estimator takes each row on its own.
            return values[0]
        features = [
            x for code, value in zip(self.codings, values, strict=True) for x in code(value)
        ]
        if not any(isinstance(x, np.ndarray) for x in features):
            return self.predict(np.array([features], float))[0]
        return self.predict(np.array(np.broadcast_arrays(*features), float).T)


def fit_variable(
    column: Observed, causes: Sequence[Observed], estimator: Any, taken: Sequence[Container[str]]
) -> dict[str, Any]:
    """The variable's noise and its equation. The noise gets names that are not `taken`."""
    name, parents = column.name, [cause.name for cause in causes]
    features = features_of(causes, len(column.values))
    if estimator is not None:
        _check_estimator(column, parents, estimator)
    elif len(features) < features.shape[1] + 2:
        raise ValueError(
            f"Fitting {name} needs at least {features.shape[1] + 2} rows. Give more data."
        )
    is_unordered = column.kind == "unordered" and parents and len(column.levels) > 1
    noise = noise_names(name, len(column.levels) if is_unordered else 1, *taken)
    if column.kind == "continuous":
        if estimator is None:
            return _least_squares(column, causes, features, noise[0])
        return _regressor(column, causes, features, estimator, noise[0])
    codes = look_up({level: i for i, level in enumerate(column.levels)}, column.values)
    if not parents or len(column.levels) == 1:
        return _shares(column, np.bincount(codes) / len(codes), noise[0])
    if estimator is None:
        predict = _logistic(column, parents, features, codes)
    else:
        predict = _clone(estimator).fit(features, codes).predict_proba
    kind = GumbelMax if is_unordered else Ordered
    equation = kind(parents, noise, column.levels, Predictor(predict, causes))
    return dict.fromkeys(noise, getattr(stats, kind.family)()) | {name: equation}


def _shares(column: Observed, shares: np.ndarray, noise: str) -> dict[str, Any]:
    if column.levels == [0, 1]:
        return {noise: stats.bernoulli(shares[1]), column.name: Linear(0, {}, noise)}
    law, levels = stats.rv_discrete(values=(range(len(shares)), shares)), as_column(column.levels)
    return {noise: law, column.name: with_parents([noise], lambda position: levels[position])}


def _least_squares(
    column: Observed, causes: Sequence[Observed], features: np.ndarray, noise: str
) -> dict[str, Any]:
    outcome = column.values.astype(float)
    design, means, scales = _standardised(column, [cause.name for cause in causes], features)
    scaled = np.linalg.lstsq(design, outcome - outcome.mean())[0]
    residuals = outcome - outcome.mean() - design @ scaled
    sd = float(np.sqrt(residuals @ residuals / (len(outcome) - len(scaled) - 1)))
    each = iter((scaled / scales).tolist())
    slopes = {
        x.name: {level: next(each) if i else 0.0 for level, i in x.coding.positions.items()}
        if x.coding.positions
        else next(each)
        for x in causes
    }
    intercept = float(outcome.mean() - means @ (scaled / scales))
    if sd <= 1e-12 * abs(outcome).max():
        return {column.name: Linear(intercept, slopes, None)}
    return {noise: stats.norm(0, sd), column.name: Linear(intercept, slopes, noise)}


def _regressor(
    column: Observed, causes: Sequence[Observed], features: np.ndarray, estimator: Any, noise: str
) -> dict[str, Any]:
    from sklearn.model_selection import KFold, cross_val_predict

    # A flexible estimator's residuals on its own training rows would be far too small.
    folds = KFold(min(5, len(features)), shuffle=True, random_state=0)
    held_out = cross_val_predict(estimator, features, column.values, cv=folds)
    sd = float(np.sqrt(np.mean((column.values - held_out.ravel()) ** 2)))
    fitted = _clone(estimator).fit(features, column.values)
    mean = Predictor(lambda rows: fitted.predict(rows).ravel().astype(float), causes)
    parents = [cause.name for cause in causes]
    if not sd:
        return {column.name: with_parents(parents, mean)}
    equation = with_parents([*parents, noise], lambda *values: mean(*values[:-1]) + values[-1])
    equation.assumption = ADDITIVE
    return {noise: stats.norm(0, sd), column.name: equation}


def _logistic(
    column: Observed, parents: list[str], features: np.ndarray, codes: np.ndarray
) -> Callable[[np.ndarray], np.ndarray]:
    from sklearn.linear_model import LogisticRegression

    design, means, scales = _standardised(column, parents, features)
    # The slight penalty keeps the slopes finite where the parents predict a level perfectly.
    fitted = LogisticRegression(C=1e4, tol=1e-8, max_iter=2000).fit(design, codes)
    slopes, intercepts = fitted.coef_.T, fitted.intercept_
    if len(column.levels) == 2:  # It then gives the second level's score alone.
        slopes, intercepts = np.c_[0 * slopes, slopes], np.r_[0, intercepts]
    return lambda rows: special.softmax((rows - means) / scales @ slopes + intercepts, axis=1)


def _standardised(
    column: Observed, parents: list[str], features: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    means, scales = features.mean(axis=0), features.std(axis=0)
    design = (features - means) / np.where(np.ptp(features, axis=0) > 0, scales, np.inf)
    if design.size and np.linalg.matrix_rank(design, rtol=1e-10) < design.shape[1]:
        raise ValueError(
            f"The effects of {', '.join(parents)} on {column.name} cannot be told apart: one of "
            "them is constant, or a linear function of the others. Leave it out."
        )
    return design, means, scales


def _check_estimator(column: Observed, parents: list[str], estimator: Any) -> None:
    if not parents:
        raise ValueError(
            f"{column.name} has no parents to be predicted from. Leave out its estimator."
        )
    is_continuous, is_classifier = column.kind == "continuous", hasattr(estimator, "predict_proba")
    if (
        isinstance(estimator, type)
        or not hasattr(estimator, "fit")
        or is_continuous == is_classifier
    ):
        wanted = "regressor" if is_continuous else "classifier with predict_proba"
        example = "LinearRegression()" if is_continuous else "LogisticRegression()"
        raise ValueError(
            f"{column.name} is {column.kind}, so it needs a scikit-learn {wanted}, such as "
            f"{example}. If it is of another kind, say so with kinds={{{column.name!r}: ...}}."
        )


def _clone(estimator: Any) -> Any:
    from sklearn.base import clone

    return clone(estimator)


def _term(slope: Any, value: Value) -> Value:
    return look_up(slope, value) if isinstance(slope, dict) else slope * value
