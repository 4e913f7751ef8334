"""The names that a test sees: the judge's own first, and then the student's."""

import builtins
import marshal
import sys
import types
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from grading.sandbox.judge.libraries import ABSENT, Libraries
from grading.sandbox.judge.student import Student
from grading.sandbox.script import Reading
from grading.sandbox.wire.proxies import ClassProxy, FunctionProxy, library_class


class Fallback(dict[str, Any]):
    """The built-in names. Python looks here last, so a miss can go on to the student."""

    look_up: Callable[[str], Any]

    def __missing__(self, name: str) -> Any:
        return self.look_up(name)


class Namespace:
    """A test's own variables never reach the student. A student's name that it rebinds does."""

    def __init__(self, student: Student) -> None:
        self._student = student
        self._builtins = Fallback(vars(builtins), display=lambda *_, **__: None)
        self._builtins |= {"isinstance": _is_instance, "issubclass": _is_subclass}
        self._builtins.look_up = self._look_up
        module = sys.modules["__main__"] = types.ModuleType("__main__")
        self.names = vars(module)
        self.names |= {"__builtins__": self._builtins, "__getattr__": self._module_attribute}
        self._public: set[str] = set()  # what the author's cells bind in the student's process
        self._copies: set[str] = set()  # those of them that the judge has for itself
        self._consulted: set[str] = set()
        self._mirrored: dict[str, Any] = {}  # with the value here when both last agreed
        self._functions: dict[str, Any] = {}  # looked up once in a test, not for each call
        self._libraries = Libraries(student, self.names)
        student.before_asking = self._mirror

    def follow(self, reading: Reading) -> None:
        """Keep up with a cell that ran in the student's process."""
        for name in reading.theirs:
            self.names.pop(name, None)
            self._builtins.pop(name, None)
        before = dict(self.names) if reading.copied else self.names
        for statement in reading.copied:
            with suppress(Exception):  # then the name is looked up in the student's process
                exec(marshal.loads(statement), self.names)
        for name in reading.earned - before.keys():
            with suppress(Exception):
                if not self._student.ask("has", name):
                    del self.names[name]
        copies = {name for name, value in self.names.items() if before.get(name) is not value}
        self._copies = (self._copies - reading.theirs) | copies
        self._public |= reading.theirs | copies
        self._student.multiplies |= reading.multiplies
        self._consulted |= reading.consulted
        self._mirrored.clear()

    def run(self, reading: Reading) -> None:
        self._functions.clear()
        shared = self._public & self._consulted
        self._mirrored = {name: self.names.get(name, ABSENT) for name in shared}
        for name in reading.fetched:
            with suppress(KeyError):
                value = self.names[name] if name in self.names else self._look_up(name)
                self.names[name] = value
                if name in self._mirrored or name in self._copies:
                    self._mirrored[name] = value
        self._libraries.watch(reading)
        exec(marshal.loads(reading.test), self.names)

    def settle(self) -> None:
        """After a test, hand back what it changed, so that later cells see it as in one kernel."""
        with suppress(Exception):
            self._mirror()
            self._student.borrowed.send_changes()
            self._libraries.settle()
        self._student.borrowed.forget()
        for name in self._mirrored.keys() - self._copies:
            self.names.pop(name, None)
        self._mirrored.clear()

    def _look_up(self, name: str) -> Any:
        self._mirror()
        if name in self._functions:
            return self._functions[name]
        for value in self._student.ask("look up", name):
            if type(value) is FunctionProxy:
                self._functions[name] = value
            self._mirrored.setdefault(name, ABSENT)
            return value
        raise KeyError(name)

    def _module_attribute(self, name: str) -> Any:
        with suppress(KeyError):
            if not name.startswith("__"):
                return self._look_up(name)
        raise AttributeError(name)

    def _mirror(self) -> None:
        for name, agreed in self._mirrored.items():
            if (value := self.names.get(name, ABSENT)) is not agreed:
                self._mirrored[name] = value
                self._functions.pop(name, None)
                request = ("unbind", name) if value is ABSENT else ("bind", name, value)
                self._student.ask_now(*request)
        self._libraries.mirror()


def _is_subclass(kind: Any, wanted: Any) -> bool:
    """A student's class may descend from a library's, of which the judge has its own copy."""
    bases = kind.__mro__ if isinstance(kind, ClassProxy) else ()
    return any(issubclass(each, wanted) for each in (kind, *map(library_class, bases)))


def _is_instance(value: Any, wanted: Any) -> bool:
    return isinstance(value, wanted) or (
        isinstance(type(value), ClassProxy) and _is_subclass(type(value), wanted)
    )
