"""The names that a test sees: the judge's own first, and then the student's."""

import builtins
import marshal
import sys
import types
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from grading.sandbox.judge.student import Student
from grading.sandbox.script import LAST_VALUE, Reading
from grading.sandbox.wire.proxies import FunctionProxy


class Fallback(dict[str, Any]):
    """The built-in names. Python looks here last, so a miss can go on to the student."""

    look_up: Callable[[str], Any]

    def __missing__(self, name: str) -> Any:
        return self.look_up(name)


class Namespace:
    """What a test binds or deletes never reaches the student's process."""

    def __init__(self, student: Student) -> None:
        self._student = student
        self._builtins = Fallback(vars(builtins), display=lambda *_, **__: None)
        self._builtins.look_up = self._look_up
        module = sys.modules["__main__"] = types.ModuleType("__main__")
        self.names = vars(module)
        self.names["__builtins__"] = self._builtins
        self._functions: dict[str, FunctionProxy] = {}  # looked up once in a test

    def follow(self, reading: Reading) -> None:
        """Keep up with a cell that ran in the student's process."""
        for name in reading.theirs:
            self.names.pop(name, None)
            self._builtins.pop(name, None)
        for name in reading.inputs:  # a student may choose another value, such as a finer grid
            if isinstance(self.names.get(name), int | float | str | tuple):
                del self.names[name]
        new = reading.earned - self.names.keys()
        for statement in reading.copied:
            with suppress(Exception):  # then the name is looked up in the student's process
                exec(marshal.loads(statement), self.names)
        for name in new:
            with suppress(Exception):
                if not self._student.ask("has", name):
                    del self.names[name]

    def run(self, reading: Reading) -> object:
        """Run a test, and return its last value."""
        self._functions.clear()
        exec(marshal.loads(reading.test), self.names)
        return self.names.pop(LAST_VALUE, None)

    def _look_up(self, name: str) -> Any:
        if name in self._functions:
            return self._functions[name]
        for value in self._student.ask("look up", name):
            if type(value) is FunctionProxy:
                self._functions[name] = value
            return value
        raise KeyError(name)
