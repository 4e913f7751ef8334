"""Run the cells that the judge sends, and answer its questions about what they defined."""

import copy
import functools
import inspect
import operator
import sys
import types
from collections import namedtuple
from typing import Any

from grading.sandbox.job import Loss
from grading.sandbox.seeding import reseed, seed_everything
from grading.sandbox.student.libraries import Libraries
from grading.sandbox.student.shell import Shell
from grading.sandbox.wire.channel import Channel, Uncrossable
from grading.sandbox.wire.codecs import Token
from grading.sandbox.wire.peer import Function, Peer, plain_call
from grading.sandbox.wire.proxies import SPECIAL_METHODS
from grading.sandbox.wire.registry import codec_of, is_mutable, refill

PRINTED = 2**16  # bytes of what a call prints reach the test, which may be capturing it
SMALL = 100  # items in a list that is followed from call to call
FUNCTIONS = (types.FunctionType, types.BuiltinFunctionType, types.MethodType, functools.partial)

tuple_class = functools.cache(namedtuple)


class Reference(list[Any]):
    """The name of one of the judge's references, and its parts."""


class Server(Peer):
    def __init__(self, channel: Channel, shell: Shell) -> None:
        super().__init__(channel)
        self.shell = shell
        names = shell.user_ns
        self.references |= {
            "error": lambda handle, kind: self.proxy(handle, lambda: kind.__new__(kind)),
            "iterator": lambda advance: iter(advance, object()),
            "named tuple": _named_tuple,
        }
        self.operations |= Libraries().operations | {
            "run": self._run,
            "has": names.__contains__,
            "look up": lambda name: [_kept(names[name])] if name in names else [],
            "bind": names.__setitem__,
            "unbind": lambda name: names.pop(name, None) and None,
            "refill": refill,
            "call": _call,
            "getattr": _attribute,
            "setattr": setattr,
            "delattr": delattr,
            "dir": dir,
            "deepcopy": copy.deepcopy,
            "special": lambda value, name, *rest: getattr(type(value), name)(value, *rest),
            "equal": operator.eq,
            "source": inspect.getsourcelines,
            "seed": reseed,
        }
        _hide_the_grader()
        sys.path.insert(0, "")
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
        outputs, notes = self.shell.outputs, self.shell.notes
        if outputs.left < PRINTED or notes:
            printed = [
                [each["name"], each["text"]] for each in outputs.finished() if "text" in each
            ]
            self.channel.send(["aside", printed, *notes])
            self.shell.capture(PRINTED)
        super().reply(message)

    def take_apart(self, value: Any) -> tuple[Any, ...]:
        kind = type(value)
        if kind is Reference:
            return tuple(value)
        if isinstance(value, type):
            bases = [base for base in value.__bases__ if base is not object]
            methods = [name for name in SPECIAL_METHODS if _defines(value, name)]
            fields = _fields(value), getattr(value, "_field_defaults", {})
            return (
                "class",
                self.export(value),
                value.__name__,
                value.__module__,
                bases,
                methods,
                *fields,
            )
        if isinstance(value, BaseException):
            if isinstance(value, AttributeError) and type(value.obj) is Function:
                raise Uncrossable(f"`{value.name}` of a function that the test passed")
            self.shell.notice_error(value)
            return "error", kind, value.args, {k: v for k, v in vars(value).items() if k[0] != "_"}
        if isinstance(value, types.ModuleType):
            return "module", self.export(value), value.__name__
        if _fields(kind):
            return "named tuple", kind, *value
        # A test that has named the student's own kind of list wants its methods too.
        if isinstance(value, FUNCTIONS) or (codec_of(kind) and not self.is_exported(kind)):
            return super().take_apart(value)
        return "object", self.export(value), kind, _equals_anything(value)

    def _run(self, code: str, allowance: int) -> tuple[Any, ...]:
        error, value = self.shell.execute(code, allowance)
        outputs, notes = self.shell.outputs, self.shell.notes
        self.shell.capture(PRINTED)
        kinds = [] if error is None else [kind.__name__ for kind in type(error).__mro__]
        number = value if isinstance(value, int | float) else None
        return outputs.finished(), outputs.cut, list(notes), kinds, number


def _hide_the_grader() -> None:
    """Its files are sealed off. This makes importing it fail as if it were not installed."""
    sys.modules["grading"] = None  # type: ignore[assignment]
    sys.argv[:] = [""]


def _call(function: Any, keywords: tuple[str, ...], *values: Any) -> Any:
    result, is_held = _and_if_held([plain_call(function, keywords, *values)])
    if isinstance(function, type) and not codec_of(type(result)):
        return Reference(["built", result, *((Token(v), v) for v in values if _is_small(v))])
    is_held = is_held and not any(result is value for value in values)
    return _kept(result) if is_held and _is_small(result) else result


def _attribute(owner: Any, name: str) -> Any:
    value, is_held = _and_if_held([getattr(owner, name)])
    return _kept(value) if is_held else value


def _and_if_held(box: list[Any]) -> tuple[Any, bool]:
    """The box's value, and whether anything else refers to it.

    Versions of Python count references differently, so it is compared with a new object.
    """
    box.append(object())
    is_held = sys.getrefcount(box[0]) > sys.getrefcount(box[1])
    return box[0], is_held


def _is_small(value: Any) -> bool:
    return type(value) in (list, dict, set) and len(value) <= SMALL


def _kept(value: Any) -> Any:
    return Reference(["kept", Token(value), value]) if is_mutable(value) else value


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
