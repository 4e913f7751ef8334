"""Evaluating an equation for many units, on whole columns wherever that gives the same values."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import NoReturn, Self

import numpy as np

from course.equations.affine import Affine, constant_of, has_unknowns, partwise, slopes_of
from course.equations.equation import Equation, as_truth
from course.equations.values import as_plain, as_read_only, same, size_of, take
from course.language.arrays import Value, as_column, distinct, merge, spread

FEW_ROWS = 256
"""Up to this many units, a function that may not be elementwise is called on each in turn."""


class Elementwise(np.lib.mixins.NDArrayOperatorsMixin):
    """A tracer that a function returns only if each of its steps treats every unit separately.

    >>> tracer = Elementwise()
    >>> np.where(tracer > 0, np.exp(tracer), 1) is tracer
    True
    >>> np.max([tracer, tracer])  # On columns, this would be one maximum for all units.
    Traceback (most recent call last):
    TypeError: not elementwise
    """

    def __array_ufunc__(self, function: np.ufunc, method: str, *_: object, **__: object) -> Self:
        return self if method == "__call__" and not function.signature else self._refuse()

    def __array_function__(self, function: object, *_: object) -> Self:
        return self if function in (np.where, np.clip, np.round) else self._refuse()

    def astype(self, kind: object) -> Self:
        return self

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("not elementwise")

    __array__ = __bool__ = __str__ = __format__ = _refuse


class Vectorised(Equation):
    """An equation that takes one unit's values, or columns of them.

    >>> wet = Vectorised("The equation for Wet", lambda Rain, Hose: Rain or Hose, ["Rain", "Hose"])
    >>> wet(0, 1), wet(np.array([0, 0, 1]), np.array([0, 1, 0]))
    (1, array([0, 1, 1]))
    """

    def __call__(self, *values: Value) -> Value:
        size = size_of(values)
        with np.errstate(all="ignore"):
            if size is None:
                return self.for_unit(values)
            if self._truth_conversion is as_truth:
                return self._row_by_row(values, size)
            if size > FEW_ROWS or (size > 8 and (self._is_elementwise or has_unknowns(values))):
                for attempt in (self._all_at_once, self._group_by_group):
                    if (result := attempt(values, size)) is not None:
                        return result
            return self._row_by_row(values, size)

    def _all_at_once(self, values: Sequence[Value], size: int) -> Value:
        """Pass whole columns, and trust the result only if single units agree with it."""
        try:
            result = self._run([as_read_only(x) if size_of([x]) else x for x in values])
            slopes = {u: as_plain(slope, size) for u, slope in slopes_of(result).items()}
            column = spread(as_plain(constant_of(result), size), size)
        except Exception:
            return None
        result = Affine(column, slopes) if slopes else column
        for row in self._rows_to_check(values, column):
            if not same(self.for_unit([take(x, row) for x in values]), take(result, row)):
                return None
        return result

    def _rows_to_check(self, values: Sequence[Value], result: np.ndarray) -> set[int]:
        rows = set() if self._is_deterministic else {0}
        if result.dtype.kind == "f" and np.isnan(result.min()):
            rows.add(int(result.argmin()))
        extreme = [x for x in values if isinstance(x, np.ndarray) and x.dtype.kind in "iu"]
        if not self._is_elementwise:
            rows.update(range(0, len(result), 1 + len(result) // 32))
            extreme += [result] if result.dtype.kind in "iuf" else []
            levels, codes = distinct(result[:4096])
            for code in range(len(levels)) if len(levels) <= 8 else ():  # Rare outcomes too.
                rows.update(np.flatnonzero(codes == code)[:32].tolist())
        # NumPy's whole numbers overflow in silence, at their extremes first.
        return rows.union(*({int(x.argmin()), int(x.argmax())} for x in extreme))

    def _group_by_group(self, values: Sequence[Value], size: int) -> Value:
        """For `a if X else b`: the units that share a value of X can go together."""
        for switch in values:
            if not isinstance(switch, np.ndarray) or len(set(switch[:64].tolist())) > 8:
                continue
            found = switch if switch.dtype == object else np.unique(switch)
            levels = dict.fromkeys(found.tolist())
            if len(levels) > 32 or not all(np.isscalar(x) and x == x for x in levels):
                continue
            groups = [np.flatnonzero(switch == level) for level in levels]
            results = [
                self(*(level if x is switch else take(x, rows) for x in values))
                for level, rows in zip(levels, groups, strict=True)
            ]
            return partwise(partial(merge, groups), results)
        return None

    def _row_by_row(self, values: Sequence[Value], size: int) -> Value:
        if has_unknowns(values):
            lines = [self.for_unit([take(x, row) for x in values]) for row in range(size)]
            return partwise(as_column, lines)
        columns = [x.tolist() if isinstance(x, np.ndarray) else [x] * size for x in values]
        rows = list(zip(*columns, strict=True))
        results = {row: self.for_unit(row) for row in dict.fromkeys(rows)}
        return as_column([results[row] for row in rows])

    @cached_property
    def _is_elementwise(self) -> bool:
        tracer = Elementwise()
        try:
            return self._code is not None and self._run([tracer] * len(self.parents)) is tracer
        except Exception:
            return False
