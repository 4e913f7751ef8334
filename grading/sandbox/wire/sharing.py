"""Keep track of which lists, arrays and the like are one and the same, within one call."""

import operator
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from math import inf
from typing import Any

import numpy as np

from grading.sandbox.wire.codecs import PLAIN


class Shared:
    """Both ends number the changeable values as they pass, so a second mention is a number."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self.numbers: dict[int, int] = {}  # from the id of the value
        self._before: list[Any] = []

    def sent(self, value: Any, packed: list[Any]) -> list[Any]:
        """What to send for a value: an array that is part of a received one says where."""
        if type(value) is np.ndarray and self.numbers.get(id(value.base), inf) < len(self._before):
            offset = value.ctypes.data - np.asarray(value.base).ctypes.data
            return ["view", packed, self.numbers[id(value.base)], offset, *value.strides]
        self._add(value)
        return packed

    def received(self, value: Any, packed: list[Any]) -> None:
        self._add(value)
        self._before.append(tuple(_members(value)) if packed[0] in PLAIN else packed)

    def view(self, copied: np.ndarray, number: int, offset: int, *strides: int) -> np.ndarray:
        """The same part of our own array, if that is laid out as the other end's is."""
        whole = self.values[number]
        if whole.flags.c_contiguous and whole.dtype == copied.dtype and not whole.dtype.hasobject:
            with suppress(ValueError):  # NumPy refuses what reaches outside
                return np.ndarray(copied.shape, whole.dtype, whole, offset, strides)
        return copied

    def changes(self, pack: Callable[[Any], list[Any]]) -> tuple[tuple[Any, Any], ...]:
        """Each received value that has changed since, with a copy of it as it is now."""
        return tuple(
            (value, copy(value))
            for value, before in zip(self.values, self._before, strict=True)
            if not (_holds(value, before) if type(before) is tuple else pack(value) == [before])
        )

    def _add(self, value: Any) -> None:
        self.numbers[id(value)] = len(self.values)
        self.values.append(value)


def _members(container: Any) -> list[Any]:
    return [*container, *container.values()] if isinstance(container, dict) else [*container]


def _holds(container: Any, members: tuple) -> bool:
    now = _members(container)
    return len(now) == len(members) and all(map(operator.is_, now, members))
