"""Columns: NumPy arrays with an entry for each unit, which may hold numbers, text or both."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

Value: TypeAlias = Any
"""What a variable holds: one number or text, a column of them, or a tracer in their place."""
Columns = dict[str, Value]
Mask = np.ndarray | np.bool_  # True or false for each unit, or for all of them at once.


class Column(np.ndarray):
    """Many units' values, where True + True is 2, ~1 is 0, and += leaves the original alone."""

    def __add__(self, other: Value) -> Value:
        return np.ndarray.__add__(self * 1 if self.dtype.kind == "b" else self, other)

    def __radd__(self, other: Value) -> Value:
        return np.ndarray.__radd__(self * 1 if self.dtype.kind == "b" else self, other)

    def __invert__(self) -> Value:
        return self == 0

    def _not_in_place(self, other: object) -> Value:
        return NotImplemented

    __iadd__ = __isub__ = __imul__ = __itruediv__ = _not_in_place


def as_column(values: Sequence[Value]) -> np.ndarray:
    """An array in which numbers stay numbers, even beside strings."""
    if set(map(type, values)) <= {int, float}:
        return np.array(values)
    return np.fromiter(values, object, len(values))


def spread(value: Value, size: int) -> np.ndarray:
    """An array with an entry for each unit, even if they all share one value."""
    return value if isinstance(value, np.ndarray) else as_column([value]).repeat(size)


def distinct(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different values, and for each row the position of its value among them."""
    if column.dtype != object:
        return np.unique(column, return_inverse=True)
    positions: dict[Value, int] = {}
    codes = [positions.setdefault(value, len(positions)) for value in column]
    return as_column(list(positions)), np.array(codes)


def read_column(series: pd.Series, name: str) -> np.ndarray:
    """A column as NumPy values with full precision. Missing values are refused."""
    column = series.to_numpy()
    if column.dtype == object and not series.hasnans:
        column = as_column(column.tolist())
    kind = column.dtype.kind
    if not (np.isfinite(column).all() if kind in "biuf" else series.notna().all()):
        bad = ~np.isfinite(column) if kind in "biuf" else series.isna().to_numpy()
        raise ValueError(
            f"{name} is missing (NaN) or infinite in {bad.sum():,} of the rows, first in row "
            f"{series.index[bad.argmax()]}. Fill those in, or drop them with frame.dropna()."
        )
    return column.astype(float if kind == "f" else int, copy=False) if kind in "biuf" else column


def common_type(columns: Sequence[np.ndarray]) -> np.dtype:
    """A type that holds them all, without turning numbers into text."""
    types = {column.dtype for column in columns}
    return np.result_type(*types) if all(x.kind in "biuf" for x in types) else np.dtype(object)


def merge(groups: list[np.ndarray], parts: list[Value]) -> np.ndarray:
    """One column, from groups of rows and the values of each group."""
    columns = [x if isinstance(x, np.ndarray) else as_column([x]) for x in parts]
    merged = np.empty(sum(map(len, groups)), common_type(columns))
    for column, rows in zip(columns, groups, strict=True):
        merged[rows] = column
    return merged


def store(column: np.ndarray, rows: slice | list[int], values: Value) -> np.ndarray:
    """Write into a column, first widening its type if the values need that."""
    values = values if isinstance(values, np.ndarray) else as_column([values])
    kind = common_type([column, values])
    if kind != column.dtype:  # A column starts as booleans, before anything is written.
        column = np.empty(len(column), kind) if column.dtype == bool else column.astype(kind)
    column[rows] = values
    return column
