"""Evaluating an equation for many units, on whole columns wherever that gives the same values."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from course.equations.affine import (
    Affine,
    NotLinear,
    constant_of,
    has_unknowns,
    partwise,
    slopes_of,
)
from course.equations.columns import same, size_of, take
from course.equations.conversions import as_guarded, as_plain, as_truth
from course.equations.equation import Equation
from course.equations.tracers import Elementwise
from course.language.arrays import as_column, distinct, merge, spread

FEW_ROWS = 256
"""Up to this many units, a function that may not suit columns is called one unit at a time."""


class Vectorised(Equation):
    """An equation that takes one unit's values, or columns of them.

    >>> wet = Vectorised("The equation for Wet", lambda Rain, Hose: Rain or Hose, ["Rain", "Hose"])
    >>> wet(0, 1), wet(np.array([0, 0, 1]), np.array([0, 1, 0]))
    (1, array([0, 1, 1]))
    """

    def __call__(self, *values: Any) -> Any:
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

    def on_columns(self, values: Mapping[str, Any]) -> Any:
        """One plain call, for a caller that checks the result itself."""
        try:
            return self.function(**{parent: values[parent] for parent in self.parents})
        except Exception:
            raise NotLinear from None

    def _all_at_once(self, values: Sequence[Any], size: int) -> Any:
        """Pass whole columns, and trust the result only if single units agree with it."""
        try:
            result = self._run([as_guarded(x) if size_of([x]) else x for x in values])
            slopes = {
                unknown: as_plain(slope, size) for unknown, slope in slopes_of(result).items()
            }
            column = spread(as_plain(constant_of(result), size), size)
        except Exception:
            return None
        result = Affine(column, slopes) if slopes else column
        for row in self._rows_to_check(values, column):
            if not same(self.for_unit([take(x, row) for x in values]), take(result, row)):
                return None
        return result

    def _rows_to_check(self, values: Sequence[Any], result: np.ndarray) -> set[int]:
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

    def _group_by_group(self, values: Sequence[Any], size: int) -> Any:
        """For `a if X else b`: the units that share a value of X can go together."""
        for switch in values:
            if not isinstance(switch, np.ndarray) or len(set(switch[:64].tolist())) > 8:
                continue
            levels = dict.fromkeys(
                (switch if switch.dtype == object else np.unique(switch)).tolist()
            )
            if len(levels) > 32 or not all(np.isscalar(x) and x == x for x in levels):
                continue
            groups = [np.flatnonzero(switch == level) for level in levels]
            results = [
                self(*(level if x is switch else take(x, rows) for x in values))
                for level, rows in zip(levels, groups, strict=True)
            ]
            return partwise(partial(merge, groups), results)
        return None

    def _row_by_row(self, values: Sequence[Any], size: int) -> Any:
        if has_unknowns(values):
            lines = [self.for_unit([take(x, row) for x in values]) for row in range(size)]
            return partwise(as_column, lines)
        columns = [x.tolist() if isinstance(x, np.ndarray) else [x] * size for x in values]
        rows = list(zip(*columns, strict=True))
        results = {row: self.for_unit(row) for row in dict.fromkeys(rows)}
        return as_column([results[row] for row in rows])

    @cached_property
    def _is_elementwise(self) -> bool:
        token = Elementwise()
        try:
            return self._code is not None and self._run([token] * len(self.parents)) is token
        except Exception:
            return False
