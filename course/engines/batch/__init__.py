"""Counterfactuals for a whole table, by the quickest of three routes that applies.

shifts       every variable is a function of the others plus noise of its own
blocks       any model, many rows at a time, with the help of
  branches   for equations that compare their noise with something, and
  witnesses  to show that each row is possible
(here)       the rows that are left are put to the engines one by one
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from course import engines
from course.engines.batch import additive
from course.engines.batch.blocks import Blocks, Cell, cells_in
from course.engines.worlds import Mechanisms, Network
from course.equations.affine import NotLinear
from course.equations.columns import take
from course.language.arrays import read_column, store
from course.language.expressions import (
    Constant,
    Expression,
    Variable,
    as_expression,
    evaluate,
    mentioned,
)
from course.language.spelling import unknown

if TYPE_CHECKING:
    import pandas as pd


@np.errstate(all="ignore")
def counterfactuals(
    model: Mechanisms, frame: pd.DataFrame, action: Mapping[str, Any], seed: int | None
) -> pd.DataFrame:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame) or not frame.columns.is_unique:
        raise ValueError("Give a DataFrame with one column for each variable that was seen.")
    series = dict(frame.items())
    seen = {name: Cell(read_column(series[name], name)) for name in _known(model, list(series))}
    settings = {name: _read_setting(name, value, frame) for name, value in action.items()}
    try:
        results = _additive(model, seen, settings, len(frame))
    except NotLinear:
        random = None if seed is None else np.random.default_rng(seed)
        results, settled = Blocks(model, seen, settings, random).run(len(frame))
        _one_by_one(model, seen, settings, results, np.flatnonzero(~settled), frame.index, random)
    columns = {k: results[k] if k in results else series[k].array.copy() for k in series | results}
    return pd.DataFrame(columns, index=frame.index, copy=False)


def _additive(
    model: Mechanisms, seen: dict[str, Cell], settings: dict[str, Expression], size: int
) -> dict[str, np.ndarray]:
    columns = {name: cell.column for name, cell in seen.items()}
    if any(x.action or x.name not in seen for value in settings.values() for x in mentioned(value)):
        raise NotLinear
    values = {k: evaluate(value, lambda name, _: columns[name]) for k, value in settings.items()}
    values = {k: value.column if isinstance(value, Cell) else value for k, value in values.items()}
    if any(np.any(value != value) for value in values.values()):
        raise NotLinear
    results = additive.counterfactuals(model, columns, values, size)
    return results | {name: np.full(size, value) for name, value in values.items()}


def _one_by_one(
    model: Mechanisms,
    seen: dict[str, Cell],
    settings: dict[str, Expression],
    results: dict[str, np.ndarray],
    rows: np.ndarray,
    labels: pd.Index,
    random: np.random.Generator | None,
) -> None:
    cells = cells_in(settings)
    columns = [cell.column[rows].tolist() for cell in (*seen.values(), *cells.values())]
    alike: dict[tuple[Any, ...], list[int]] = {}
    for row, *values in zip(rows.tolist(), *columns, strict=True):
        alike.setdefault(tuple(values), []).append(row)
    for group in alike.values():
        evidence = [Variable(k, {}) == take(cell.column, group[0]) for k, cell in seen.items()]
        action = settings | {k: Constant(take(x.column, group[0])) for k, x in cells.items()}
        targets = [Variable(name, action) for name in results]
        try:
            answers = _ask(model, evidence, targets, len(group), random)
        except ValueError as error:
            raise ValueError(f"Row {labels[group[0]]}: {error}") from error
        for name, answer in zip(results, answers, strict=True):
            results[name] = store(results[name], group, answer)


def _ask(
    model: Mechanisms,
    evidence: list[Expression],
    targets: list[Variable],
    count: int,
    random: np.random.Generator | None,
) -> list[Any]:
    if random or not targets:
        network = Network(model, evidence)
        return engines.draw(network, [network.node(x) for x in targets], count, random)
    answers = []
    for target in targets:
        found = engines.answer(model, evidence, target, samples=10_000)
        if not (found.exact and found.discrete and len(found.probabilities) == 1):
            raise ValueError(
                f"its values do not fix {target}. Add seed=0 to draw one possibility for each row, "
                f"or ask for all of them: see(...).imagine(...).distribution({target.name})."
            )
        answers.append(take(found.values, 0))
    return answers


def _known(model: Mechanisms, columns: list[Any]) -> list[str]:
    """The columns that the model knows. The others are carried over unchanged."""
    names = [name for name in columns if name in model.equations or name in model.noise]
    absent = [name for name in model.equations if name not in columns]
    others = [name for name in columns if name not in names]
    if not names or (absent and others):
        # A misspelt column would otherwise be lost as evidence, and be returned unchanged.
        error = unknown((absent or list(model.noise))[0], others, "column")
        raise ValueError(f"{error} Rename the column, or drop those that the model does not have.")
    return names


def _read_setting(name: str, value: Any, frame: pd.DataFrame) -> Expression:
    import pandas as pd

    if isinstance(value, Expression) or np.ndim(value) == 0:
        return as_expression(value)
    if np.shape(value) != (len(frame),):
        raise ValueError(f"Set {name} to one value, or to one for each of the {len(frame)} rows.")
    return Constant(Cell(read_column(pd.Series(value, index=frame.index), name)))
