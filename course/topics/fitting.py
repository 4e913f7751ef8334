"""Linear equations with additive noise, fitted to a table."""

import inspect
import keyword
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from course.language.arrays import Value, read_column
from course.language.notation import unknown


class Linear:
    """The equation `intercept + sum(slope * parent) + noise`."""

    def __init__(self, intercept: float, slopes: dict[str, float], noise: str | None) -> None:
        self.intercept, self.slopes, self.noise = intercept, slopes, noise
        names = [*slopes, noise] if noise else slopes
        kind = inspect.Parameter.KEYWORD_ONLY
        self.__signature__ = inspect.Signature([inspect.Parameter(name, kind) for name in names])

    def __call__(self, /, **parents: Value) -> Value:
        terms = [slope * parents[name] for name, slope in self.slopes.items()]
        terms += [parents[self.noise]] if self.noise else []
        terms += [self.intercept] if self.intercept or not terms else []
        return sum(terms[1:], terms[0])


def fit_linear(frame: pd.DataFrame, parents: Mapping[str, Sequence[str]]) -> dict[str, object]:
    """The noise and the equations of the fitted model."""
    is_graph = isinstance(parents, Mapping) and all(map(np.iterable, parents.values()))
    if not is_graph or not hasattr(frame, "columns"):
        raise ValueError('Give a DataFrame and the parents: SCM.fit(frame, {"Y": ["X", "M"]}).')
    graph = {str(k): [v] if isinstance(v, str) else list(map(str, v)) for k, v in parents.items()}
    names = list(dict.fromkeys(name for child in graph for name in (*graph[child], child)))
    columns = {name: _numbers(frame, name) for name in names}
    parts: dict[str, object] = {}
    for name, column in columns.items():
        noise, causes = f"U_{name}", graph.get(name, [])
        while noise in columns or noise in parts:
            noise += "_"
        intercept, slopes, sd = _regress(name, column, {cause: columns[cause] for cause in causes})
        if not causes and np.isin(column, (0, 1)).all():  # A coin is not a normal variable.
            parts[noise], intercept = stats.bernoulli(column.mean()), 0
        elif sd > 1e-12 * abs(column).max():
            parts[noise] = stats.norm(0, sd)
        parts[name] = Linear(intercept, slopes, noise if noise in parts else None)
    return parts


def _numbers(frame: pd.DataFrame, name: str) -> np.ndarray:
    if name not in frame.columns:
        raise unknown(name, frame.columns, "column")
    if not name.isidentifier() or keyword.iskeyword(name):
        raise ValueError(f"{name!r} cannot be an argument of an equation. Rename that column.")
    column = read_column(frame[name], name)
    if column.dtype.kind not in "iuf":
        raise ValueError(f"{name} is not numeric. Code it as numbers, as pd.get_dummies does.")
    return column.astype(float, copy=False)


def _regress(
    name: str, outcome: np.ndarray, causes: dict[str, np.ndarray]
) -> tuple[float, dict[str, float], float]:
    """The intercept, the slopes, and the standard deviation of what is left."""
    spare = len(outcome) - len(causes) - 1
    if spare < 1:
        raise ValueError(f"Fitting {name} needs at least {len(causes) + 2} rows. Give more data.")
    design = np.array(list(causes.values())).reshape(len(causes), len(outcome)).T
    means, scales = design.mean(axis=0), np.ptp(design, axis=0)
    design = (design - means) / np.where(scales > 0, scales, np.inf)
    scaled, _, rank, _ = np.linalg.lstsq(design, outcome - outcome.mean(), rcond=1e-10)
    if rank < len(causes):
        raise ValueError(
            f"The effects of {', '.join(causes)} on {name} cannot be told apart: one of them is "
            "constant, or a linear function of the others. Leave it out."
        )
    residuals = outcome - outcome.mean() - design @ scaled
    slopes = scaled / scales
    intercept = float(outcome.mean() - means @ slopes)
    sd = float(np.sqrt(residuals @ residuals / spare))
    return intercept, dict(zip(causes, slopes.tolist(), strict=True)), sd
