"""Finds the random generators that an equation can reach, to see whether a call moves them.

Comparing the values of repeated calls would miss a draw that seldom changes the value.
"""

import random
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from types import BuiltinMethodType, CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

MOST_OBJECTS = 500
"""How many objects are searched, the nearest first."""
SIMPLE = {int, float, str, bool, type(None), np.ndarray, np.ufunc}

Generator = Any  # One of Python's or NumPy's.


def shared() -> list[Generator]:
    """The generators behind `random.random()`, `np.random.random()` and SciPy's `rvs()`."""
    return [random.random.__self__, np.random.get_bit_generator()]  # type: ignore[attr-defined]


def reachable(function: Callable[..., object]) -> list[Generator]:
    """The generators in a function's closure, defaults and globals, and in those of its helpers.

    If it can make its own, the function or class that makes them is given too.
    """
    found: list[Generator] = []
    kinds = np.random.BitGenerator, np.random.RandomState, random.Random
    makers = np.random.default_rng, np.random.Generator, np.random.RandomState, random.SystemRandom
    names: set[str] = set()
    waiting: deque[Any] = deque([function])
    seen: dict[int, object] = {}
    while waiting and len(seen) < MOST_OBJECTS:
        if id(each := waiting.popleft()) in seen:
            continue
        seen[id(each)] = each
        if issubclass(type(each), np.random.Generator):
            found.append(each.bit_generator)
        elif issubclass(type(each), kinds) or any(each is maker for maker in makers):
            found.append(each)
        else:
            waiting += [x for x in _held_by(each, names) if type(x) not in SIMPLE]
    return [type(x) if isinstance(x, random.SystemRandom) else x for x in found]


def states(generators: Iterable[Generator]) -> list[object]:
    return [_state(each) for each in generators if not callable(each)]


def takes_entropy(call: Callable[[], object]) -> bool:
    """Whether a call asks the system for random bits, as `default_rng()` without a seed does."""
    asked = []

    def note(frame: FrameType, *_: object) -> None:
        if frame.f_code in _ENTROPY:
            asked.append(True)

    if sys.getprofile() is None:  # There is only one hook, and a running profiler keeps it.
        sys.setprofile(note)
    try:
        call()
    finally:
        if sys.getprofile() is note:
            sys.setprofile(None)
    return bool(asked)


_ENTROPY = {random.SystemRandom.getrandbits.__code__, random.SystemRandom.random.__code__}


def _state(generator: Generator) -> object:
    if isinstance(generator, random.Random):
        return generator.getstate()
    legacy = isinstance(generator, np.random.RandomState)
    return _comparable(generator.get_state(legacy=False) if legacy else generator.state)


def _comparable(state: Any) -> object:
    if isinstance(state, dict):
        return [_comparable(part) for part in state.values()]
    return state.tobytes() if isinstance(state, np.ndarray) else state


def _held_by(each: Any, names: set[str]) -> Iterator[Any]:
    """What an object refers to. Of a module or class, only what a function has named so far."""
    kind = type(each)  # Not `isinstance`, which a proxy would answer for another process.
    if kind is FunctionType:
        names.update(own := _names_in(each.__code__))
        yield from _named(each.__globals__, own)
        yield from (*(each.__defaults__ or ()), *(each.__kwdefaults__ or {}).values())
        for cell in each.__closure__ or ():
            with suppress(ValueError):  # It is still empty.
                yield cell.cell_contents
    elif kind in (MethodType, BuiltinMethodType):
        yield from (each.__self__, getattr(each, "__func__", None))
    elif kind is partial:
        yield from (each.func, each.args, each.keywords)
    elif kind in (list, tuple, dict):
        if len(each) <= 32:
            yield from each.values() if kind is dict else each
    elif issubclass(kind, (ModuleType, type)):
        yield from _named(vars(each), names | {"__call__"})
    else:
        with suppress(AttributeError):
            yield from (*object.__getattribute__(each, "__dict__").values(), kind)


def _names_in(code: CodeType) -> set[str]:
    inner = (_names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def _named(namespace: Any, names: set[str]) -> list[Any]:
    return [namespace[name] for name in sorted(names) if name in namespace]
