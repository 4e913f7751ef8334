"""Every type that crosses as data, and which of them a class belongs to."""

import math
import sys
from collections.abc import Callable
from functools import cache
from inspect import isbuiltin
from typing import Any

import numpy as np

from course.checks import Mistake
from grading.sandbox.wire.codecs import NUMBERS, PLAIN, name_of
from grading.sandbox.wire.generators import GENERATORS
from grading.sandbox.wire.models import MODELS
from grading.sandbox.wire.tables import TABLES

CODECS = PLAIN | TABLES | MODELS | GENERATORS
MUTABLE = {name for name, codec in CODECS.items() if codec.refill}
# These hold their parts as they are, so a part may be shared.
CONTAINERS = {"builtins.tuple", *(MUTABLE & PLAIN.keys())}
# Both processes have these functions, so no call of them need cross.
MATHEMATICS = {
    **{f"numpy.{name}": each for name, each in vars(np).items() if isinstance(each, np.ufunc)},
    **{f"math.{name}": each for name, each in vars(math).items() if isbuiltin(each)},
}
MATHEMATICAL_NAMES = {id(function): name for name, function in MATHEMATICS.items()}


def _codec_of(kind: type) -> str | None:
    listed = (name for name in map(name_of, kind.__mro__) if name in CODECS)
    registered = (name for number, name in NUMBERS.items() if issubclass(kind, number))
    return next(listed, None) or next(registered, None)


codec_of: Callable[[type], str | None] = cache(_codec_of)


def refill(target: Any, fresh: Any) -> None:
    name = codec_of(type(target))
    if name and name == codec_of(type(fresh)) and (fill := CODECS[name].refill):
        fill(target, fresh)


def shared_class(module: str, name: str) -> type | None:
    """A library's data type or exception, which both processes have and either may name."""
    if module.partition(".")[0] in ("__main__", "grading", "unittest", "_pytest"):
        return None
    kind = getattr(sys.modules.get(module), name, None)
    if not isinstance(kind, type) or issubclass(kind, Mistake):
        return None
    is_data = name_of(kind) in CODECS or (
        kind.__module__ in ("builtins", "numpy") and codec_of(kind)
    )
    return kind if is_data or kind in (object, type) or issubclass(kind, BaseException) else None
