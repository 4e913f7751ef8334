"""The forms in which values go into an equation and come out: for one unit, or as columns."""

import math
from collections.abc import Iterable
from numbers import Number

import numpy as np

from course.equations.affine import Affine, NotLinear, constant_of, partwise, slopes_of
from course.language.arrays import Column, Mask, Value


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


def same(first: Value, second: Value) -> bool:
    """Whether two computations of one unit's value agree."""
    if isinstance(first, Affine) or isinstance(second, Affine):
        ours, theirs = slopes_of(first), slopes_of(second)
        return same(constant_of(first), constant_of(second)) and all(
            same(ours.get(unknown, 0), theirs.get(unknown, 0)) for unknown in ours | theirs
        )
    if isinstance(first, int | float) and isinstance(second, int | float):
        both_nan = first != first and second != second
        return both_nan or math.isclose(first, second, rel_tol=1e-11, abs_tol=1e-12)
    return bool(first == second)


def as_scalar(result: Value) -> Value:
    """One unit's result as a plain Python value. Refuses NaN, None and lists."""
    if isinstance(result, np.ndarray | np.generic):
        result = result.item()
    if isinstance(result, Affine):
        parts = (result.constant, *result.slopes.values())
        numbers = [x if type(x) is float else as_scalar(x) for x in parts]
        if not all(map(math.isfinite, numbers)):
            raise NotLinear
        return Affine(numbers[0], dict(zip(result.slopes, numbers[1:], strict=True)), result.sign)
    hash(result)  # A list is not one value.
    if result is None or isinstance(result, complex) or result != result:
        raise ArithmeticError(f"it gives {'NaN' if isinstance(result, Number) else None}")
    return int(result) if isinstance(result, bool) else result


def as_read_only(value: Value) -> Value:
    """A read-only `Column`, so that no equation can change the data."""
    if not isinstance(value, np.ndarray | int | float):
        return value
    column = np.asarray(value).view(Column)
    column.flags.writeable = False
    return column


def as_plain(part: Value, size: int) -> Value:
    """A plain array with a value for each unit, or one value for them all."""
    if np.ndim(part) == 0:
        return as_scalar(part)
    column = np.asarray(part)
    if column.shape != (size,) or column.dtype.kind == "c" or slopes_of(column[0]):
        raise TypeError("not one value for each unit")
    return column.astype(int) if column.dtype == bool else column
