"""When two values count as the same, given that floats are rounded."""

from numbers import Real

import numpy as np

from course.language.arrays import Value


def equal(left: Value, right: Value) -> Value:
    """Equality that allows for the rounding of floats, and nothing more.

    >>> bool(equal(0.1 + 0.2, 0.3)), bool(equal(1e-9, 0)), bool(equal("yes", 1))
    (True, False, False)
    """
    left, right = _comparable(left), _comparable(right)
    kinds = {left.dtype.kind, right.dtype.kind}
    if "f" in kinds and kinds <= set("biuf"):
        left, right = left.astype(float, copy=False), right.astype(float, copy=False)
        size = np.minimum(abs(left), abs(right))
        with np.errstate(invalid="ignore"):
            gaps = abs(left - right)
        tiny = (gaps <= 1e-12) & (size <= 1e-9)
        # Rounding leaves few distinct gaps near 0. Many mean that the values really are tiny.
        if gaps.size > 500 and tiny.any() and len(np.unique(gaps[tiny])) > max(500, tiny.sum() / 2):
            return (left == right) | (gaps <= 1e-13 * size)
        return (left == right) | (gaps <= 1e-12 + 1e-13 * size)
    return left == right


def close(computed: Value, seen: Value) -> Value:
    """Whether two numbers agree, after the rounding errors of solving equations."""
    return abs(computed - seen) <= 1e-10 * (1 + abs(seen))


def agree(computed: Value, seen: Value) -> Value:
    """`close` for a computed float, and `equal` for whole numbers and text."""
    kinds = np.asarray(computed).dtype.kind + np.asarray(seen).dtype.kind
    return close(computed, seen) if kinds in ("ff", "fi") else equal(computed, seen)


def within(value: float, lower: float, upper: float) -> bool:
    """Whether a number lies between two computed bounds, allowing for their rounding."""
    slack = 1e-9 * max(abs(lower), abs(upper)) + 1e-15
    return lower - slack <= value <= upper + slack


def _comparable(value: Value) -> np.ndarray:
    """An array in which a tuple is one value, and Fractions are floats."""
    if isinstance(value, tuple):
        return np.fromiter([value], object).reshape(())
    array = np.asarray(value)
    fractions = array.dtype == object and all(isinstance(x, Real) for x in array.flat)
    return array.astype(float) if fractions else array
