"""Values for many units. Each is an array, an `Affine` of arrays, or one value shared by all."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from course.equations.affine import Affine, constant_of, partwise, slopes_of


def size_of(values: Iterable[Any]) -> int | None:
    """The number of units, or None if every value is shared."""
    for value in map(constant_of, values):
        if isinstance(value, np.ndarray):
            return len(value)
    return None


def take(value: Any, rows: Any) -> Any:
    """The values of some rows, or the plain Python value of one."""
    if isinstance(value, Affine):
        return partwise(lambda parts: take(parts[0], rows), [value])
    if not isinstance(value, np.ndarray):
        return value
    return value.item(rows) if isinstance(rows, int) else value[rows]


def same(first: Any, second: Any) -> bool:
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
