"""When two values count as the same, given that floats are rounded."""

from numbers import Real

import numpy as np

from course.language.arrays import Value


def equal(left: Value, right: Value) -> Value:
    """Equality that allows for the rounding of floats, and nothing more.

    >>> bool(equal(0.1 + 0.2, 0.3)), bool(equal(0.1 + 0.2 - 0.3, 0)), bool(equal(1e-20, 0))
    (True, True, False)
    """
    left, right = _comparable(left), _comparable(right)
    kinds = {left.dtype.kind, right.dtype.kind}
    if "f" in kinds and kinds <= set("biuf"):
        left, right = left.astype(float, copy=False), right.astype(float, copy=False)
        near = _near(left, right, 1e-13, 1e-12)
        if not np.any(unsure := near & (left != right)):
            return near
        # Rounding seldom leads from one whole number to another, while floats hold all of them.
        return near & ~(unsure & (left % 1 == 0) & (right % 1 == 0) & (abs(left) < 2.0**51))
    return left == right


def close(computed: Value, seen: Value) -> Value:
    """Whether two numbers agree, after the rounding errors of solving equations."""
    return _near(np.asarray(computed, float), np.asarray(seen, float), 1e-11, 1e-10)


def agree(computed: Value, seen: Value) -> Value:
    """`close` for a computed float, and `equal` for whole numbers and text."""
    kinds = np.asarray(computed).dtype.kind + np.asarray(seen).dtype.kind
    return close(computed, seen) if kinds in ("ff", "fi") else equal(computed, seen)


def within(value: float, lower: float, upper: float) -> bool:
    """Whether a number lies between two computed bounds, allowing for their rounding."""
    slack = 1e-9 * max(abs(lower), abs(upper)) + 1e-15
    return lower - slack <= value <= upper + slack


@np.errstate(invalid="ignore", over="ignore")
def _near(left: np.ndarray, right: np.ndarray, relative: float, absolute: float) -> Value:
    """The absolute tolerance is for numbers of ordinary size, and for what is left of them."""
    gaps, size = abs(left - right), np.minimum(abs(left), abs(right))
    near = (left == right) | (gaps <= relative * size + np.minimum(absolute, 1e-9 * size))
    doubtful = ~near & (gaps <= absolute)
    return near | (doubtful & (_is_coarse(left) | _is_coarse(right))) if doubtful.any() else near


def _is_coarse(value: np.ndarray) -> Value:
    """When ordinary numbers cancel, the rest has no digits below theirs. A tiny number has."""
    return (value != 0) & (value * 2.0**64 % 1 == 0)


def _comparable(value: Value) -> np.ndarray:
    """An array in which a tuple is one value, and Fractions are floats."""
    if isinstance(value, tuple):
        return np.fromiter([value], object).reshape(())
    array = np.asarray(value)
    fractions = array.dtype == object and all(isinstance(x, Real) for x in array.flat)
    fractions = fractions and not all(isinstance(x, int) for x in array.flat)
    return array.astype(float) if fractions else array
