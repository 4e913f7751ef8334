"""Counting a DataFrame with a row for each person into the tables of a study."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from course.bounds.data import Stratum, Table
from course.bounds.reading import require_few_groups
from course.language.notation import unknown

if TYPE_CHECKING:
    from pandas import DataFrame

KINDS = ("experiment", "observed", "instrument")
WORDS = dict.fromkeys(("yes", "y", "true", "1"), 1) | dict.fromkeys(("no", "n", "false", "0"), 0)


def complete_rows(frame: DataFrame, columns: list[str]) -> DataFrame:
    """These columns of the rows that have a value in all of them."""
    if not hasattr(frame, "dropna") or not hasattr(frame, "columns"):
        raise ValueError(f"Expected a pandas DataFrame, not a {type(frame).__name__}.")
    for column in columns:
        if column not in frame.columns:
            raise unknown(column, frame.columns, "column")
        if columns.count(column) > 1 or list(frame.columns).count(column) > 1:
            raise ValueError(f"The column {column!r} occurs twice. Give each role its own column.")
    rows = frame[columns].dropna()
    if rows.empty:
        raise ValueError(f"No row has a value in all of {columns}. Check for missing values (NaN).")
    return rows


def read_row_weights(rows: DataFrame, column: str) -> np.ndarray:
    weights = rows[column].to_numpy()
    if (
        weights.dtype.kind not in "iuf"
        or not np.isfinite(weights.sum())
        or weights.min() < 0
        or not weights.any()
    ):
        raise ValueError(f"The weights in {column!r} must be finite numbers from 0 up, not all 0.")
    return weights.astype(float) / weights.sum()


def count(
    rows: DataFrame, x: str, y: str, z: str | None, by: list[str], weights: np.ndarray | None
) -> dict[Hashable, dict]:
    """For each stratum, a table of counts for each level of z. None stands for "no such column".

    With weights, the tables hold shares of the whole.
    """
    if weights is not None:
        rows, weights = rows[weights > 0], weights[weights > 0]
    cell = 2 * _binary(rows, x) + _binary(rows, y)
    keys = by + ([] if z is None else [z])
    if not keys:
        return {None: {None: _table(cell, weights)}}
    groups = rows.groupby(keys, observed=True)
    require_few_groups(groups.ngroups)
    strata: dict[Hashable, dict] = {}
    for key, positions in groups.indices.items():
        values = [_native(value) for value in (key if len(keys) > 1 else [key])]
        level = None if z is None else values.pop()
        label = tuple(values) if len(values) > 1 else next(iter(values), None)
        own = None if weights is None else weights[positions]
        strata.setdefault(label, {})[level] = _table(cell[positions], own)
    return strata


def as_stratum(tables: dict, kind: str, assume: frozenset[str]) -> Stratum:
    if kind == "experiment":
        return Stratum(tables[None].risks(), {}, assume)
    return Stratum({}, tables, assume)


def read_kind(kind: str | None, z: str | None) -> str:
    if kind is None:
        return "observed" if z is None else "instrument"
    if kind not in KINDS:
        raise unknown(kind, KINDS, "kind of study")
    if (kind == "instrument") != (z is not None):
        raise ValueError('kind="instrument" and z=, its column, go together. Give both or neither.')
    return kind


def _binary(rows: DataFrame, column: str) -> np.ndarray:
    values = rows[column]
    if values.dtype.kind not in "biuf":
        values = values.astype(object).map(
            lambda x: WORDS.get(x.strip().lower(), x) if isinstance(x, str) else x
        )
    ones, zeros = values == 1, values == 0
    others = rows[column][~(ones | zeros)]
    if len(others):
        example = _native(others.iloc[0])
        raise ValueError(
            f"The column {column!r} holds {example!r}, but must hold only 0 and 1, or yes and no. "
            f"Recode it, as in frame[{column!r}].map({{...}}), keeping missing values missing."
        )
    return ones.to_numpy(dtype=int)


def _table(cell: np.ndarray, weights: np.ndarray | None) -> Table:
    cells = np.bincount(cell, weights, minlength=4).reshape(2, 2)
    return Table(cells.astype(float), counted=weights is None)


def _native(value: Hashable) -> Hashable:
    return value.item() if isinstance(value, np.number | np.bool_) else value
