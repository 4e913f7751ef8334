"""The forms in which values go into an equation, and come out of it."""

import math
from fractions import Fraction
from numbers import Number
from typing import Any

import numpy as np

from course.equations.affine import Affine, NotLinear, slopes_of
from course.equations.tracers import Column
from course.language.arrays import as_column


def as_scalar(result: Any) -> Any:
    """One unit's result as a plain Python value. Refuses what is no value, such as NaN."""
    if isinstance(result, np.ndarray | np.generic):
        result = result.item()
    if isinstance(result, Affine):
        numbers = [
            x if type(x) is float else as_scalar(x)
            for x in (result.constant, *result.slopes.values())
        ]
        if not all(map(math.isfinite, numbers)):
            raise NotLinear
        return Affine(numbers[0], dict(zip(result.slopes, numbers[1:], strict=True)), result.sign)
    hash(result)  # A list is not one value.
    if result is None or isinstance(result, complex) or result != result:
        raise ArithmeticError(f"it gives {'NaN' if isinstance(result, Number) else None}")
    return int(result) if isinstance(result, bool) else result


def as_whole(value: Any) -> Any:
    if isinstance(value, float | Fraction):
        return int(value) if value % 1 == 0 else float(value)
    return value


def as_truth(value: Any) -> Any:
    return bool(value) if isinstance(value, int) and value in (0, 1) else value


def as_array(value: Any) -> Any:
    return value if isinstance(value, Affine) else as_guarded(as_column([value]))


def as_guarded(value: Any) -> Any:
    """A read-only `Column`, so that no equation can change the data."""
    if not isinstance(value, np.ndarray | int | float):
        return value
    column = np.asarray(value).view(Column)
    column.flags.writeable = False
    return column


def as_plain(part: Any, size: int) -> Any:
    """A plain array with a value for each unit, or one value for them all."""
    if np.ndim(part) == 0:
        return as_scalar(part)
    column = np.asarray(part)
    if column.shape != (size,) or column.dtype.kind == "c" or slopes_of(column[0]):
        raise TypeError("not one value for each unit")
    return column.astype(int) if column.dtype == bool else column
