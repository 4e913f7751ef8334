"""The judge's proxies for a student's objects, which stay in the student's process.

No comparison or sum with one of the judge's values is sent over: it could be the expected one.
"""

import types
from collections import namedtuple
from collections.abc import Callable
from typing import Any

from grading.sandbox.wire.peer import Function


def _special(*groups: str) -> list[str]:
    return [f"__{name}__" for group in groups for name in group.split()]


FORWARDED = _special(
    "bool len iter next reversed getitem setitem delitem hash format repr str",
    "int float complex index abs neg pos invert round floor ceil",
)
GUARDED = _special(
    "lt le gt ge add sub mul matmul truediv floordiv mod pow and or xor",
    "radd rsub rmul rmatmul rtruediv rfloordiv rmod rpow rand ror rxor iadd isub imul",
)
DESCRIPTIONS = _special("doc dict annotations")  # the proxy has these too, but not the real ones
OF_A_CLASS = {*DESCRIPTIONS, *_special("init iter len getitem")}
SPECIAL_METHODS = [*FORWARDED, *GUARDED, *_special("eq contains call")]


def _attribute(self: Any, name: str) -> Any:
    if name.startswith(("__array", "__wrapped__", "_peer")) or self._peer is None:
        raise AttributeError(name)
    return self._peer.ask("getattr", self, name)


def _described(name: str) -> Any:
    return property(lambda self: _attribute(self, name))


class FunctionProxy(Function):
    __getattr__ = _attribute
    __class__ = types.FunctionType  # type: ignore[assignment]
    __doc__ = _described("__doc__")


class ClassProxy(type):
    _peer: Any
    __getattr__ = _attribute
    __signature__ = property(lambda cls: cls._peer.signature_of(cls))

    def __getattribute__(cls, name: str) -> Any:
        if name in OF_A_CLASS and cls._peer and cls._peer.is_proxy(cls):
            return _attribute(cls, name)
        if name in ("__repr__", "__str__", "__eq__") and name not in cls._methods:
            return getattr(object, name)
        return super().__getattribute__(name)

    def __setattr__(cls, name: str, value: Any) -> None:
        cls._peer.ask("setattr", cls, name, value)

    def __dir__(cls) -> list[str]:
        return cls._peer.ask("dir", cls)

    def __call__(cls, /, *arguments: Any, **keywords: Any) -> Any:
        return cls._peer.call(cls, arguments, keywords)


class Proxy(metaclass=ClassProxy):
    """An object. Its class mirrors the student's, so `type` and `isinstance` work as usual."""

    _peer: Any = None
    _methods: tuple[str, ...] = ()  # the special ones that the original has
    __getattr__ = _attribute

    def __dir__(self) -> list[str]:
        return self._peer.ask("dir", self)

    def __deepcopy__(self, _: Any) -> Any:
        return self._peer.ask("deepcopy", self)

    def __setattr__(self, name: str, value: Any) -> None:
        self._peer.ask("setattr", self, name, value)

    def __repr__(self) -> str:
        return self._peer.ask("special", self, "__repr__")

    def __str__(self) -> str:
        return self._peer.ask("special", self, "__str__")

    def __eq__(self, other: object) -> bool:
        if "__eq__" in self._methods and other is not None:
            self._peer.allow_only_between_theirs(self, other)
            return bool(self._peer.ask("equal", self, other))
        return self is other

    __hash__ = object.__hash__
    __signature__ = property(lambda self: self._peer.signature_of(self))


def mirror(
    peer: Any,
    name: str,
    module: str,
    bases: list[type],
    methods: list[str],
    fields: tuple[str, ...],
    defaults: dict[str, Any],
) -> type:
    """A class of the judge's that stands for one of the student's."""
    if fields:
        return namedtuple(name, fields, rename=True, defaults=defaults.values(), module=module)
    if errors := tuple(base for base in bases if issubclass(base, BaseException)):
        return type(name, errors, {"__module__": module})
    body = {method: _method(method) for method in SPECIAL_METHODS if method in methods}
    body.pop("__eq__", None)
    body |= {name: _described(name) for name in DESCRIPTIONS}
    facts = {"__module__": module, "_peer": peer, "_methods": tuple(methods)}
    parents = tuple(base for base in bases if isinstance(base, ClassProxy))
    return ClassProxy(name, parents or (Proxy,), body | facts)


def _method(name: str) -> Callable[..., Any]:
    def method(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if name == "__call__":
            return self._peer.call(self, arguments, keywords)
        if name == "__contains__" and "__iter__" in self._methods:
            return any(item == arguments[0] for item in self)
        if name in (*GUARDED, "__contains__"):
            self._peer.allow_only_between_theirs(self, arguments[0])
        return self._peer.ask("special", self, name, *arguments)

    return method
