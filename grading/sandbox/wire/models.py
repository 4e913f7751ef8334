"""The codecs of SciPy's distributions and of what `course` hands out."""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from course import SCM, invertible, with_parents
from course.answers import Estimate
from course.equations.affine import Affine
from course.equations.values import as_results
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


def _tracer_parts(tracer: Elementwise) -> tuple[()]:
    tracer.was_tested = None
    return ()


def _model_parts(model: SCM) -> tuple[dict, dict, dict]:
    """With each equation goes a way to call it for many units in one round trip."""
    batches = {name: _batch(each.for_units) for name, each in model.mechanisms.equations.items()}
    return dict(model.noise), dict(model.equations), batches


def _batch(for_units: Callable[..., np.ndarray]) -> Callable[..., tuple]:
    return lambda *arguments: tuple(for_units(*arguments).tolist())


def _model(noise: dict, equations: dict, batches: dict) -> SCM:
    model = SCM(**noise, **equations)
    for name, equation in model.mechanisms.equations.items():
        # Both are proxies only if the equation is the sender's own. Ours are never run for us.
        if type(equation.function) is type(batches.get(name)):
            equation.for_units = partial(_for_units, batches[name])  # type: ignore[method-assign]
    return model


def _for_units(
    batch: Callable[..., tuple], lists: list[list], audit: Iterable[int] = (), strict: bool = True
) -> np.ndarray:
    """The equation is checked where it lives, since only there can its generators be seen."""
    results = list(batch(tuple(map(tuple, lists)), tuple(audit), strict))
    if len(results) != (len(lists[0]) if lists else 1):
        raise ValueError("An equation must give one value for each unit.")
    return as_results(results)


MODELS = {
    "scipy.rv_generic": Codec(_family_parts, _family),
    "scipy.rv_sample": Codec(lambda d: (tuple(d.xk.tolist()), tuple(d.pk.tolist())), _table),
    "scipy.rv_frozen": Codec(lambda frozen: (frozen.dist, frozen.args, frozen.kwds), _freeze),
    "course.SCM": Codec(_model_parts, _model),
    "course.with_parents": attributes(with_parents, "parents", "function"),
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
    "course.Elementwise": Codec(_tracer_parts, Elementwise),
    "course.Column": Codec(lambda column: [np.asarray(column)], lambda array: array.view(Column)),
    "course.Affine": Codec(
        lambda line: (line.constant, [(Token(k), v) for k, v in line.slopes.items()], line.sign),
        lambda constant, slopes, sign: Affine(constant, dict(slopes), sign),
    ),
}
