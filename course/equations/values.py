"""The forms in which values go into an equation and come out: for one unit, or as columns."""

import math
from collections.abc import Iterable
from numbers import Number

import numpy as np

from course.equations.affine import Affine, NotLinear, constant_of, partwise, slopes_of
from course.equations.truth import Watched
from course.language.arrays import Column, Mask, Value, as_column, widened

NUMBERS = {int, float, bool, np.float64, np.int64, np.bool_}


def size_of(values: Iterable[Value]) -> int | None:
    """The number of units, or None if every value is shared."""
    for value in map(constant_of, values):
        if isinstance(value, np.ndarray):
            return len(value)
    return None


def take(value: Value, rows: int | slice | Mask) -> Value:
    """The values of some rows, or the plain Python value of one."""
    if isinstance(value, Affine):
        return partwise(lambda parts: take(parts[0], rows), [value])
    if not isinstance(value, np.ndarray):
        return value
    return value.item(rows) if isinstance(rows, int) else value[rows]


def same(first: Value, second: Value, scale: float = 0) -> bool:
    """Whether two computations of one unit's value agree. `scale` is the size of typical values."""
    if isinstance(first, int | float) and isinstance(second, int | float):
        if isinstance(first, int) and isinstance(second, int):
            return first == second
        both_nan = first != first and second != second
        return both_nan or math.isclose(first, second, rel_tol=1e-11, abs_tol=1e-9 * scale)
    return bool(first == second)


def as_results(results: list[Value]) -> np.ndarray:
    """What some calls returned, as a column. Whatever is not one value becomes NaN."""
    kinds = set(map(type, results))
    if kinds == {float}:
        return np.fromiter(results, float, len(results))
    if kinds <= NUMBERS:
        column = np.array(results)
        return column.astype(int) if column.dtype == bool else column
    return as_column(results if kinds == {str} else list(map(_scalar_or_nan, results)))


def _scalar_or_nan(result: Value) -> Value:
    try:
        return as_scalar(result)
    except (ArithmeticError, TypeError, ValueError):
        return math.nan


def as_scalar(result: Value) -> Value:
    """One unit's result as a plain Python value. Refuses NaN, None and lists."""
    result = result.plain if isinstance(result, Watched) else result
    if isinstance(result, np.ndarray | np.generic):
        result = widened(result).item()
    if isinstance(result, Affine):
        parts = (result.constant, *result.slopes.values())
        numbers = [x if type(x) is float else as_scalar(x) for x in parts]
        if not all(map(math.isfinite, numbers)):
            raise NotLinear
        return Affine(numbers[0], dict(zip(result.slopes, numbers[1:], strict=True)))
    hash(result)  # A list is not one value.
    if result is None or isinstance(result, complex) or result != result:
        raise ArithmeticError(f"it gives {'NaN' if isinstance(result, Number) else None}")
    return int(result) if isinstance(result, bool) else result


def as_read_only(value: np.ndarray) -> Column:
    """A read-only `Column`, so that no equation can change the data."""
    column = np.asarray(value).view(Column)
    column.flags.writeable = False
    return column


def as_plain(part: Value, size: int) -> Value:
    """A plain array with a value for each unit, or one value for them all."""
    if not isinstance(part, np.ndarray) or not part.ndim:
        return as_scalar(part)
    column = np.asarray(part)
    if column.shape != (size,) or column.dtype.kind == "c" or slopes_of(column[0]):
        raise TypeError("not one value for each unit")
    if column.dtype.kind == "U":
        return column.astype(object)
    return column.astype(int, copy=False) if column.dtype.kind in "biu" else widened(column)
