"""Drawing is slow, so a figure that nobody will see is drawn only if a test looks at it."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from weakref import WeakSet

import numpy as np


class Figures:
    def __init__(self) -> None:
        self._undrawn: WeakSet[Any] = WeakSet()

    def close(self) -> bool:
        """As the end of a cell would, but without drawing. Return whether any was open."""
        if not (pyplot := sys.modules.get("matplotlib.pyplot")) or not pyplot.get_fignums():
            return False
        self._undrawn.update(map(pyplot.figure, pyplot.get_fignums()))
        pyplot.close("all")
        return True

    def draw_those_in(self, values: Iterable[Any]) -> None:
        """Mapped colours, offsets and the layout are worked out only by drawing."""
        for value in values if self._undrawn else ():
            with suppress(Exception):  # most values are no part of a figure
                value = value.flat[0] if isinstance(value, np.ndarray) else value
                value = value[0] if isinstance(value, list | tuple) else value
                self._undrawn.remove(value.figure)
                value.figure.draw_without_rendering()
