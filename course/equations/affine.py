"""A tracer that finds out whether an equation is linear in its unknown noise.

Passed through an equation in place of a number, it records sums and scaling, and refuses anything
else. That finds a distant kink, which trying a few numbers could miss. But an equation can tell a
tracer from a number, so real calls must still confirm the result.

>>> line = (lambda X, U: 2 * X + U / 4)(X=3, U=Affine(0, {"U": 1}))
>>> line.constant, line.slopes
(6.0, {'U': 0.25})
"""

from __future__ import annotations

import bisect
import operator
from collections.abc import Callable, Sequence
from functools import reduce
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from course.language.arrays import Column, Value
from course.language.tracing import Signal

Slopes = dict[Any, Value]  # By unknown: a name, or a node of the twin network.
Sign = Callable[[Value], Value]


class NotLinear(Signal):
    """The result is not linear."""


def _comparison(compare: Callable[[int, int], bool]) -> Callable[..., Value]:
    def method(self: Affine, other: Value) -> Value:
        if self.sign is None:
            raise NotLinear
        if not _is_numeric(other):
            return NotImplemented
        return np.asarray(compare(self.sign(self - other), 0)).view(Column)

    return method


class Affine:
    """`constant + sum(slope * unknown)`, for one unit, or with arrays for many.

    A comparison needs the sign of a difference. It is refused unless `sign` can tell.
    """

    def __init__(self, constant: Value, slopes: Slopes, sign: Sign | None = None) -> None:
        self.constant, self.slopes, self.sign = constant, slopes, sign

    def __add__(self, other: Value) -> Value:
        if not _is_numeric(other):
            raise NotLinear
        slopes = dict(self.slopes)
        for unknown, slope in slopes_of(other).items():
            slopes[unknown] = _sum(slopes[unknown], slope) if unknown in slopes else slope
        return line(_plus(self.constant, constant_of(other)), slopes, self.sign)

    def __mul__(self, other: Value) -> Value:
        return self._scaled(operator.mul, other)

    def __truediv__(self, other: Value) -> Value:
        return self._scaled(operator.truediv, other)

    def _scaled(self, scale: Callable[[Value, Value], Value], by: Value) -> Value:
        if isinstance(by, Affine) or not _is_numeric(by):
            raise NotLinear
        if type(by) is int and by == 1:
            return self
        slopes = {unknown: scale(slope, by) for unknown, slope in self.slopes.items()}
        return line(scale(self.constant, by), slopes, self.sign)

    def __sub__(self, other: Value) -> Value:
        return self + -1 * other

    def __rsub__(self, other: Value) -> Value:
        return -self + other

    def __neg__(self) -> Value:
        return self * -1

    def __pow__(self, power: object) -> Value:
        return self if isinstance(power, Real) and power == 1 else self._refuse()

    def __pos__(self) -> Value:
        return self

    def __abs__(self) -> Value:
        return self if self > 0 else -self

    def __bool__(self) -> bool:
        return bool(self != 0)

    def _refuse(self, *_: object) -> NoReturn:
        raise NotLinear

    def __getattr__(self, name: str) -> NoReturn:
        if not name.startswith("__"):
            NotLinear()  # A number may have this attribute, so record that the tracer does not.
        raise AttributeError(name)

    def __array_ufunc__(self, function: np.ufunc, method: str, *inputs: Value, **_: Value) -> Value:
        if method != "__call__" or function not in _UFUNCS:
            raise NotLinear
        # With the tracer on the left, NumPy's own operators are not called again.
        first, reflected = _UFUNCS[function]
        return first(*inputs) if isinstance(inputs[0], Affine) else reflected(*inputs[::-1])

    def __array_function__(self, function: object, _: object, args: tuple, kwargs: dict) -> Value:
        if function is np.searchsorted and len(args) == 2:
            search = bisect.bisect_right if kwargs.get("side") == "right" else bisect.bisect_left
            return search(*args)
        if function is np.clip and len(args) == 3 and not kwargs:
            above = args[0] if args[1] is None else max(args[0], args[1])
            return above if args[2] is None else min(above, args[2])
        if function is not np.where or isinstance(args[0], Affine):
            raise NotLinear
        if np.ndim(args[0]) == 0:
            return args[1] if args[0] else args[2]
        return partwise(lambda parts: np.where(args[0], *parts), args[1:])

    __radd__, __rmul__ = __add__, __mul__
    __float__ = __int__ = __index__ = __str__ = __format__ = __hash__ = __round__ = _refuse
    __trunc__ = __mod__ = __floordiv__ = __divmod__ = __invert__ = _refuse
    __rtruediv__ = __rmod__ = __rfloordiv__ = __rdivmod__ = __rpow__ = _refuse
    __and__ = __or__ = __xor__ = __rand__ = __ror__ = __rxor__ = _refuse
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)


_UFUNCS: dict[np.ufunc, tuple[Callable[..., Value], Callable[..., Value]]] = {
    np.add: (operator.add, operator.add),
    np.subtract: (operator.sub, Affine.__rsub__),
    np.multiply: (operator.mul, operator.mul),
    np.divide: (operator.truediv, Affine.__rtruediv__),
    np.negative: (operator.neg, operator.neg),
    np.absolute: (abs, abs),
    np.maximum: (max, max),
    np.minimum: (min, min),
    np.less: (operator.lt, operator.gt),
    np.less_equal: (operator.le, operator.ge),
    np.greater: (operator.gt, operator.lt),
    np.greater_equal: (operator.ge, operator.le),
    np.equal: (operator.eq, operator.eq),
    np.not_equal: (operator.ne, operator.ne),
}
"""Each of NumPy's functions as an operator, and the same with its operands swapped."""


def line(constant: Value, slopes: Slopes, sign: Sign | None = None) -> Value:
    """An `Affine`, or a plain number if no unknown is left in it."""
    slopes = {
        unknown: slope
        for unknown, slope in slopes.items()
        if (slope.any() if isinstance(slope, np.ndarray) else slope)
    }
    return Affine(constant, slopes, sign) if slopes else constant


def constant_of(value: Value) -> Value:
    return value.constant if isinstance(value, Affine) else value


def slopes_of(value: Value) -> Slopes:
    return value.slopes if isinstance(value, Affine) else {}


def has_unknowns(values: Sequence[Value]) -> bool:
    return any(isinstance(value, Affine) for value in values)


def substitute(value: Value, known: Slopes) -> Value:
    """Put values, which may be `Affine` themselves, in place of some unknowns."""
    slopes = slopes_of(value)
    terms = [_times(slope, known[unknown]) for unknown, slope in slopes.items() if unknown in known]
    if not terms:
        return value
    rest = {unknown: slope for unknown, slope in slopes.items() if unknown not in known}
    return reduce(_plus, terms, line(value.constant, rest))


def partwise(combine: Callable[[list[Value]], Value], values: Sequence[Value]) -> Value:
    """Combine the constants of several values, and likewise their slopes on each unknown."""
    unknowns = {unknown: None for value in values for unknown in slopes_of(value)}
    slopes = {u: combine([slopes_of(value).get(u, 0) for value in values]) for u in unknowns}
    return line(combine([constant_of(value) for value in values]), slopes)


def _times(factor: Value, value: Value) -> Value:
    """A product that does not copy a column to multiply it by 1."""
    return value if isinstance(factor, int | float) and factor == 1 else factor * value


def _plus(first: Value, second: Value) -> Value:
    """A sum that does not copy a column to add 0 to it."""
    if type(first) is int and first == 0:
        return second
    return first if type(second) is int and second == 0 else first + second


def _sum(first: Value, second: Value) -> Value:
    """Add two slopes. What is left when they cancel is rounding, so it becomes 0."""
    total = first + second
    return total * (abs(total) > 1e-13 * abs(first))


def _is_numeric(value: object) -> bool:
    if isinstance(value, (np.ndarray, np.generic)):
        return value.dtype.kind in "biuf"
    return isinstance(value, (Affine, float, int, Real))
