"""The judge's copies of lists and the like that the student's code holds on to."""

from collections import deque
from collections.abc import Callable
from typing import Any

from grading.sandbox.wire.registry import refill

WATCHED = 8  # only the latest are kept in step, since each costs time at every call


class Borrowed:
    """Keep one local copy of each remote container, so that `is` works."""

    def __init__(self, ask: Callable[..., Any], pack: Callable[[Any], list[Any]]) -> None:
        self._ask, self._pack = ask, pack
        self._copies: dict[object, tuple[Any, list[Any]]] = {}  # with how each was last packed
        self._arguments: deque[tuple[object, Any]] = deque(maxlen=WATCHED)

    def result(self, token: object, fresh: Any) -> Any:
        value = self._copies.pop(token, (fresh,))[0]
        if value is not fresh:
            refill(value, fresh)
        self._copies[token] = value, self._pack(value)
        if len(self._copies) > WATCHED:
            del self._copies[next(iter(self._copies))]
        return value

    def built(self, made: Any, *arguments: tuple[object, Any]) -> Any:
        """An object may keep the very list that it was built from."""
        self._arguments.extend((token, self.result(token, value)) for token, value in arguments)
        return made

    def send_changes(self) -> None:
        """For a test that changes a copy in place, as in `stack.items.append(1)`."""
        for token, (value, before) in list(self._copies.items()):
            if (now := self._pack(value)) != before:
                self._copies[token] = value, now
                self._ask("refill", token, value)

    def fetch_changes(self) -> None:
        for token, value in list(self._arguments):
            if token in self._copies:
                self._ask("refill", value, token)

    def forget(self) -> None:
        self._copies.clear()
        self._arguments.clear()
