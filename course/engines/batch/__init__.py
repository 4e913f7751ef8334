"""Counterfactuals for a whole table, by the quickest of three routes that applies.

`additive` takes models with additive noise, and `blocks` most others, many rows at a time. Each
row that they leave unanswered becomes a query of its own.
"""

from collections.abc import Hashable, Iterator, Mapping

import numpy as np
import pandas as pd

from course import engines
from course.engines.batch import additive
from course.engines.batch.blocks import Blocks, Placeholder, placeholders
from course.engines.rows import Random
from course.engines.worlds import Mechanisms, Network
from course.equations.affine import NotLinear
from course.equations.values import take
from course.language.arrays import Columns, Value, read_column, store
from course.language.expressions import Action, Constant, Expression, Variable, as_expression
from course.language.notation import unknown


@np.errstate(all="ignore")
def counterfactuals(
    model: Mechanisms, frame: pd.DataFrame, action: Mapping[str, Value], seed: int | None
) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame) or not frame.columns.is_unique:
        raise ValueError("Give a DataFrame with one column for each variable that was seen.")
    series = dict(frame.items())
    seen = {name: read_column(series[name], name) for name in _known(model, list(series))}
    settings = {name: _read_setting(name, value, frame) for name, value in action.items()}
    try:
        results = additive.counterfactuals(model, seen, settings, len(frame))
    except NotLinear:
        random = None if seed is None else np.random.default_rng(seed)
        results, answered = Blocks(model, seen, settings, random).run(len(frame))
        for rows, evidence, world in _queries(seen, settings, np.flatnonzero(~answered)):
            targets = [Variable(name, world) for name in results]
            try:
                answers = _ask(model, evidence, targets, len(rows), random)
            except ValueError as error:
                raise ValueError(f"Row {frame.index[rows[0]]}: {error}") from error
            for name, answer in zip(results, answers, strict=True):
                results[name] = store(results[name], rows, answer)
    columns = {k: results[k] if k in results else series[k].array.copy() for k in series | results}
    return pd.DataFrame(columns, index=frame.index, copy=False)


def _queries(
    seen: Columns, settings: Action, rows: np.ndarray
) -> Iterator[tuple[list[int], list[Expression], Action]]:
    """Each group of equal rows, with its evidence and its action."""
    by_row = {name: each.column for name, each in placeholders(settings).items()}
    columns = [column[rows].tolist() for column in (*seen.values(), *by_row.values())]
    alike: dict[tuple[Hashable, ...], list[int]] = {}
    for row, *values in zip(rows.tolist(), *columns, strict=True):
        alike.setdefault(tuple(values), []).append(row)
    for group in alike.values():
        evidence = [Variable(k, {}) == take(column, group[0]) for k, column in seen.items()]
        own = {name: Constant(take(column, group[0])) for name, column in by_row.items()}
        yield group, evidence, {**settings, **own}


def _ask(
    model: Mechanisms, evidence: list[Expression], targets: list[Variable], n: int, random: Random
) -> list[Value]:
    if random or not targets:
        return engines.draw(Network(model, evidence, targets), n, random)
    answers = []
    for target in targets:
        found = engines.distribution(Network(model, evidence, [target]), samples=10_000)
        if not (found.exact and found.discrete and len(found.probabilities) == 1):
            raise ValueError(
                f"its values do not fix {target}. Add seed=0 to draw one possibility for each row, "
                f"or ask for all of them: see(...).imagine(...).distribution({target.name})."
            )
        answers.append(take(found.values, 0))
    return answers


def _known(model: Mechanisms, columns: list[str]) -> list[str]:
    """The columns that the model knows. The others are carried over unchanged."""
    names = [name for name in columns if name in model.equations or name in model.noise]
    absent = [name for name in model.equations if name not in columns]
    others = [name for name in columns if name not in names]
    if not names or (absent and others):
        # A misspelt column would otherwise be lost as evidence, and be returned unchanged.
        error = unknown((absent or list(model.noise))[0], others, "column")
        raise ValueError(f"{error} Rename the column, or drop those that the model does not have.")
    return names


def _read_setting(name: str, value: Value, frame: pd.DataFrame) -> Expression:
    if isinstance(value, Expression) or np.ndim(value) == 0:
        return as_expression(value)
    if np.shape(value) != (len(frame),):
        raise ValueError(f"Set {name} to one value, or to one for each of the {len(frame)} rows.")
    return Constant(Placeholder(read_column(pd.Series(value, index=frame.index), name)))
