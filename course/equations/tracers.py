"""What an equation is handed in place of one unit's number, when there are many units."""

from typing import Any, NoReturn

import numpy as np


class Column(np.ndarray):
    """Many units' values, where True + True is 2, ~1 is 0, and += leaves the original alone."""

    def __add__(self, other: Any) -> Any:
        return np.ndarray.__add__(self * 1 if self.dtype.kind == "b" else self, other)

    def __radd__(self, other: Any) -> Any:
        return np.ndarray.__radd__(self * 1 if self.dtype.kind == "b" else self, other)

    def __invert__(self) -> Any:
        return self == 0

    def _not_in_place(self, other: Any) -> Any:
        return NotImplemented

    __iadd__ = __isub__ = __imul__ = __itruediv__ = _not_in_place


class Elementwise(np.lib.mixins.NDArrayOperatorsMixin):
    """Comes out of a function only if all that was done to it treats each unit by itself.

    >>> token = Elementwise()
    >>> np.where(token > 0, np.exp(token), 1) is token
    True
    >>> np.max([token, token])  # On columns, this would be one maximum for all units.
    Traceback (most recent call last):
    TypeError: not elementwise
    """

    def __array_ufunc__(self, function: np.ufunc, method: str, *inputs: Any, **_: Any) -> Any:
        return self if method == "__call__" and not function.signature else self._refuse()

    def __array_function__(self, function: Any, *_: Any) -> Any:
        return self if function in (np.where, np.clip, np.round) else self._refuse()

    def astype(self, kind: Any) -> Any:
        return self

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("not elementwise")

    __array__ = __bool__ = __str__ = __format__ = _refuse
