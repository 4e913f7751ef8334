"""Run the cells that the judge sends, and answer its questions about what they defined."""

import copy
import functools
import operator
import os
import sys
import types
from collections import namedtuple
from contextlib import suppress
from numbers import Number
from typing import Any

from grading.sandbox.imports import import_from
from grading.sandbox.job import Loss
from grading.sandbox.seeding import reseed, seed_everything
from grading.sandbox.student.shell import Shell
from grading.sandbox.wire.channel import Channel, Uncrossable
from grading.sandbox.wire.peer import Function, Peer
from grading.sandbox.wire.proxies import SPECIAL_METHODS
from grading.sandbox.wire.registry import codec_of

PRINTED = 2**16  # bytes of what a call prints reach the test, which may be capturing it
FUNCTIONS = (types.FunctionType, types.BuiltinFunctionType, types.MethodType, functools.partial)

tuple_class = functools.cache(namedtuple)


class Server(Peer):
    def __init__(self, channel: Channel, shell: Shell) -> None:
        super().__init__(channel)
        self.shell = shell
        self.references |= {
            "error": lambda handle, kind: self.proxy(handle, lambda: kind.__new__(kind)),
            "iterator": lambda advance: iter(advance, object()),
            "named tuple": _named_tuple,
        }
        self.operations |= {
            "run": self._run,
            "has": shell.user_ns.__contains__,
            "look up": self._look_up,
            "close figures": shell.figures.close,
            "modules": self._new_modules,
            "getattr": getattr,
            "setattr": setattr,
            "dir": dir,
            "deepcopy": copy.deepcopy,
            "special": lambda value, name, *rest: getattr(type(value), name)(value, *rest),
            "equal": operator.eq,
            "seed": reseed,
        }
        _hide_the_grader()
        import_from("")
        self._preloaded = len(sys.modules)
        shell.take_over()
        seed_everything(0)

    def serve(self) -> None:
        self.shell.capture(PRINTED)
        self.channel.send(["ready"])
        try:
            while True:
                self.answer(self.channel.receive())
        except MemoryError:
            # What filled the memory may still be there, and would cost later answers theirs.
            self.channel.send(["lost", Loss.MEMORY])

    def reply(self, message: list[Any]) -> None:
        outputs, events = self.shell.outputs, self.shell.obstacles.events
        if outputs.left < PRINTED or events:
            printed = [
                [each["name"], each["text"]] for each in outputs.finished() if "text" in each
            ]
            self.channel.send(["aside", printed, list(events)])
            self.shell.capture(PRINTED)
        super().reply(message)

    def take_apart(self, value: Any) -> tuple[Any, ...]:
        kind = type(value)
        if isinstance(value, type):
            bases = [base for base in value.__bases__ if base is not object]
            methods = [name for name in SPECIAL_METHODS if _defines(value, name)]
            fields = _fields(value), getattr(value, "_field_defaults", {})
            names = value.__name__, value.__module__
            return "class", self.export(value), *names, bases, methods, *fields
        if isinstance(value, BaseException):
            if isinstance(value, AttributeError) and type(value.obj) is Function:
                raise Uncrossable(f"`{value.name}` of a function that the test passed")
            self.shell.obstacles.explain(value)
            return "error", kind, value.args, {k: v for k, v in vars(value).items() if k[0] != "_"}
        if isinstance(value, types.ModuleType):
            return "module", self.export(value), value.__name__
        if _fields(kind):
            return "named tuple", kind, *value
        # A test that has named the student's own kind of list wants its methods too.
        if isinstance(value, FUNCTIONS) or (codec_of(kind) and not self.is_exported(kind)):
            return super().take_apart(value)
        return "object", self.export(value), kind, _equals_anything(value)

    def _look_up(self, name: str) -> list[object]:
        if name not in (names := self.shell.user_ns):
            self.shell.obstacles.explain(NameError(name=name))
        return [names[name]] if name in names else []

    def _new_modules(self) -> list[str]:
        """What the notebook has imported, apart from the files beside it."""
        new = list(sys.modules.items())[self._preloaded :]
        files = {name: getattr(module, "__file__", None) for name, module in new}
        return [name for name, file in files.items() if file and not file.startswith(os.getcwd())]

    def _run(self, code: str, owner: str, allowance: int, stop_at: int | None) -> tuple[Any, ...]:
        error, value = self.shell.execute(code, owner, allowance, stop_at)
        outputs, events = self.shell.outputs, self.shell.obstacles.events
        self.shell.capture(PRINTED)
        kinds = [] if error is None else [kind.__name__ for kind in type(error).__mro__]
        return outputs.finished(), outputs.cut, list(events), kinds, _as_printed(value)


def _as_printed(value: object) -> float | None:
    """nbgrader reads partial credit from the text of a test's last value."""
    with suppress(Exception):
        return float(repr(value)) if isinstance(value, Number) else None
    return None


def _hide_the_grader() -> None:
    """Its files are sealed off. This makes importing it fail as if it were not installed."""
    sys.modules["grading"] = None  # type: ignore[assignment]
    sys.argv[:] = [""]


def _named_tuple(own: Any, name: str, fields: tuple[str, ...], values: tuple) -> tuple:
    return tuple.__new__(own or tuple_class(name, fields), values)


def _fields(kind: type) -> tuple[str, ...]:
    return getattr(kind, "_fields", ()) if issubclass(kind, tuple) else ()


def _defines(kind: type, method: str) -> bool:
    return any(method in vars(base) for base in kind.__mro__[:-1])


def _equals_anything(value: Any) -> bool:
    try:
        return any(value == stranger for stranger in (object(), -7.25e97))
    except Exception:
        return False
