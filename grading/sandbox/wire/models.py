"""The codecs of SciPy's distributions and of what `course` hands out."""

from functools import lru_cache
from importlib import import_module
from typing import Any

import numpy as np

from course import SCM, invertible
from course.answers import Estimate
from course.equations.affine import Affine
from course.equations.vectorised import Elementwise
from course.intervals import Interval
from course.language.arrays import Column
from course.language.expressions import Constant, Operation, Variable
from grading.sandbox.wire.codecs import Codec, Token, attributes


def _family_parts(family: Any) -> list[str]:
    name = family.name
    if type(getattr(import_module("scipy.stats"), name, None)) is not type(family):
        raise TypeError("a distribution that is not one of SciPy's")
    return [name]


def _family(name: str) -> Any:
    stats = import_module("scipy.stats")
    if not isinstance(family := getattr(stats, name), stats.rv_discrete | stats.rv_continuous):
        raise TypeError(f"{name} is no distribution")
    return family


@lru_cache(maxsize=256)
def _table(values: tuple, shares: tuple) -> Any:
    return import_module("scipy.stats").rv_discrete(values=(values, shares))


def _freeze(family: Any, arguments: tuple, keywords: dict[str, Any]) -> Any:
    """Freezing takes SciPy half a millisecond, and models often share their noise."""
    if all(type(each) in (int, float) for each in (*arguments, *keywords.values())):
        return _freeze_once(family, *arguments, **keywords)
    return family.freeze(*arguments, **keywords)


@lru_cache(maxsize=256, typed=True)
def _freeze_once(family: Any, *arguments: float, **keywords: float) -> Any:
    return family.freeze(*arguments, **keywords)


def _operation(symbol: str, operands: tuple) -> Operation:
    """A named operation is looked up in NumPy, which also has functions that run files."""
    if hasattr(np, symbol) and not isinstance(getattr(np, symbol), np.ufunc):
        raise TypeError(f"{symbol} is not an elementwise function")
    return Operation(symbol, operands)


MODELS = {
    "scipy.rv_generic": Codec(_family_parts, _family),
    "scipy.rv_sample": Codec(lambda d: (tuple(d.xk.tolist()), tuple(d.pk.tolist())), _table),
    "scipy.rv_frozen": Codec(lambda frozen: (frozen.dist, frozen.args, frozen.kwds), _freeze),
    "course.SCM": Codec(
        lambda model: (dict(model.noise), dict(model.equations)),
        lambda noise, equations: SCM(**noise, **equations),
    ),
    "course.invertible": Codec(
        lambda equation: (equation.__wrapped__, equation.inverses),
        lambda equation, inverses: invertible(equation, **inverses),
    ),
    "course.Estimate": attributes(Estimate, "real", "standard_error", "effective_sample_size"),
    "course.Interval": attributes(Interval, "lower", "upper", "question", "assumptions"),
    "course.Variable": attributes(Variable, "name", "action"),
    "course.Constant": attributes(Constant, "value"),
    "course.Operation": attributes(_operation, "symbol", "operands"),
    # What the solvers pass through an equation, which may be the other process's.
    "course.Elementwise": attributes(Elementwise),
    "course.Column": Codec(lambda column: [np.asarray(column)], lambda array: array.view(Column)),
    "course.Affine": Codec(
        lambda line: (line.constant, [(Token(k), v) for k, v in line.slopes.items()], line.sign),
        lambda constant, slopes, sign: Affine(constant, dict(slopes), sign),
    ),
}
